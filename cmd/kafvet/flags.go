package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/config"
	"github.com/kafvet/kafvet/internal/interrupt"
	"github.com/kafvet/kafvet/internal/quote"
	"github.com/kafvet/kafvet/internal/spell"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value *string
	words []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return "NAME" }

func (c choice) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("not one of %s%s", strings.Join(c.words, ", "), spell.Hint(word, c.words))
	}
	*c.value = word
	return nil
}

// choiceFlag adds a flag that the shell can complete. Its default is the current content of value.
func choiceFlag(cmd *cobra.Command, value *string, name, short, usage string, words ...string) {
	cmd.Flags().VarP(choice{value, words}, name, short, usage+": "+strings.Join(words, ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
}

// globs is a repeatable flag of patterns.
type globs []config.Glob

func (g *globs) String() string { return "" }
func (g *globs) Type() string   { return "GLOB" }

func (g *globs) Set(text string) error {
	var pattern config.Glob
	err := pattern.UnmarshalText([]byte(text))
	*g = append(*g, pattern)
	return err
}

// match reports whether a name fits one of the patterns. With none, every name does.
func (g *globs) match(name string) bool {
	return *g == nil || slices.ContainsFunc(*g, func(pattern config.Glob) bool { return pattern.Match(name) })
}

// nodeIDs is a repeatable flag of comma-separated node ids.
type nodeIDs []int32

func (n *nodeIDs) String() string { return quote.List(*n, ",") }
func (n *nodeIDs) Type() string   { return "ID[,ID]" }

func (n *nodeIDs) Set(text string) error {
	for _, field := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' }) {
		id, err := strconv.ParseInt(field, 10, 32)
		if err != nil {
			return fmt.Errorf("%q is not a node id", field)
		}
		*n = append(*n, int32(id))
	}
	return nil
}

// configFlags say which config file to read, and what to add to it.
type configFlags struct {
	path           string
	policies, data []string
}

func (c *configFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.path, "config", "", "config `FILE` (default .kafvet.yaml, here or above)")
}

func (c *configFlags) registerPolicies(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&c.policies, "policy", nil, "`DIR` of your own Rego rules; repeatable")
	cmd.Flags().StringArrayVar(&c.data, "data", nil, "YAML or JSON `FILE` for your rules, as data.user; repeatable")
	cobra.CheckErr(cmd.MarkFlagDirname("policy"))
}

func (c *configFlags) read(cmd *cobra.Command) (*config.File, error) {
	if err := refuseEmpty(cmd, "config"); err != nil {
		return nil, err
	}
	cfg, err := interrupt.Wait(cmd.Context(), func() (*config.File, error) { return audit.ReadConfig(c.path) })
	if err != nil {
		return nil, err
	}
	cfg.Policies = append(cfg.Policies, c.policies...)
	cfg.Data = append(cfg.Data, c.data...)
	return cfg, nil
}

// refuseEmpty returns an error if one of the flags was given an empty value. That is most likely an unset variable, and
// ignoring it would check something else, which might pass.
func refuseEmpty(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flag(name); flag != nil && flag.Changed && strings.Trim(flag.Value.String(), `[]"`) == "" {
			return fmt.Errorf("-%s is empty", cmp.Or(flag.Shorthand, "-"+name))
		}
	}
	return nil
}

// newAuditor loads the policies and their data, which may come from pipes, so Ctrl-C must be able to end the wait.
func newAuditor(ctx context.Context, cfg *config.File) (*audit.Auditor, error) {
	return interrupt.Wait(ctx, func() (*audit.Auditor, error) { return audit.New(cfg) })
}
