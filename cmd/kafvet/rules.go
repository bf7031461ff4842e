package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cmd/kafvet/internal/manual"
	"github.com/kafvet/kafvet/internal/spell"
)

func rulesCommand() *cobra.Command {
	var flags configFlags
	format := "text"
	load := func(cmd *cobra.Command) (rules []audit.Rule, ids []string, err error) {
		cfg, err := flags.read(cmd)
		if err != nil {
			return nil, nil, err
		}
		auditor, err := newAuditor(cmd.Context(), cfg)
		if err != nil {
			return nil, nil, err
		}
		rules = auditor.Rules()
		for _, rule := range rules {
			ids = append(ids, rule.ID)
		}
		return rules, ids, nil
	}
	cmd := &cobra.Command{
		Use:   "rules [ID]",
		Short: "List the rules, or show one with its examples and fix",
		Example: `  kafvet rules
  kafvet rules min-isr
  kafvet rules --policy policy/ --format json`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
			_, ids, _ := load(cmd) // a broken config completes nothing
			return ids, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			rules, ids, err := load(cmd)
			if err != nil {
				return err
			}
			if len(args) == 0 {
				return printRules(cmd, rules, format)
			}
			at := slices.Index(ids, args[0])
			switch {
			case at < 0:
				return fmt.Errorf("unknown rule %q%s", args[0], spell.Hint(args[0], ids))
			case format == "json":
				return printJSON(cmd, rules[at])
			}
			return printText(cmd, manual.Entry(rules[at]))
		},
	}
	flags.register(cmd)
	flags.registerPolicies(cmd)
	choiceFlag(cmd, &format, "format", "f", "format of stdout", "text", "json", "markdown")
	return cmd
}

func printRules(cmd *cobra.Command, rules []audit.Rule, format string) error {
	switch format {
	case "json":
		return printJSON(cmd, rules)
	case "markdown":
		return printText(cmd, manual.Page(rules))
	}
	return printText(cmd, manual.Table(rules))
}
