package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/fix/patch"
	"github.com/kafvet/kafvet/internal/quote"
)

type fixFlags struct {
	in    inputFlags
	rules []string
	write bool
}

func fixCommand() *cobra.Command {
	flags := &fixFlags{}
	cmd := &cobra.Command{
		Use:   "fix [PATH...]",
		Short: "Print a patch that mends findings in files, or write it",
		Long: `Fix prints a diff that git applies. It sets a value, renames a key or adds a line, and changes nothing else.
Each edit is first loaded in memory, in every environment, and is kept only if it mends its finding and breaks nothing.
With -b, --live or a snapshot among the paths, the running topics count too. No cluster is ever changed.
PATH is a file or a folder; by default the working folder. What was left alone, and why, goes to stderr.

Exit codes: 0 done, with or without edits, 2 the job was not fully done. If an input is broken, nothing is edited.
Whether findings remain is for check to say.`,
		Example: `  kafvet fix | git apply --allow-empty
  kafvet fix config/ --write
  kafvet fix config/ -b kafka:9092 --rule min-isr-default`,
		RunE: flags.run,
	}
	flags.in.register(cmd)
	flags.in.registerPolicies(cmd)
	cmd.Flags().BoolVar(&flags.write, "write", false, "edit the files in place, and print no diff")
	cmd.Flags().StringArrayVar(&flags.rules, "rule", nil, "mend only the findings of the rule `ID`; repeatable")
	return cmd
}

func (f *fixFlags) run(cmd *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	src, auditor, err := f.in.sourceAndAuditor(cmd, paths)
	if err != nil {
		return err
	}
	if err := auditor.Narrow(audit.Narrowing{Rules: f.rules}); err != nil { // only to check the ids
		return err
	}
	inputs := &fixInputs{options: src.options, auditor: auditor}
	if inputs.running, err = readRunning(cmd, src); err != nil {
		return err
	}
	opts, err := inputs.patchOptions(cmd.Context())
	if err != nil {
		return err
	}
	opts.Rules, opts.HideSecrets = f.rules, !f.write
	planned, err := patch.Plan(cmd.Context(), opts)
	if err != nil {
		return err
	}
	printOutcomes(cmd.ErrOrStderr(), planned)
	if f.write {
		return writePatch(cmd, planned)
	}
	return printPatch(cmd, planned)
}

// readRunning reads the clusters of -b or --live, without the files. Any read failure is an error, because an edit
// cannot be proven safe against part of a cluster.
func readRunning(cmd *cobra.Command, src *source) ([]*cluster.Document, error) {
	if src.liveClusters() == nil {
		return nil, nil
	}
	live := *src
	live.options.Paths, live.options.Values = nil, nil
	live.skipAllBut(cluster.Reassignments)
	docs, inputErrs := live.loadClusters(cmd.Context())
	return docs, append(inputErrs, readFailures(docs)...).orNil()
}

func printPatch(cmd *cobra.Command, planned *patch.Patch) error {
	diff, applyIn, err := planned.Diff()
	if err != nil {
		return err
	}
	if applyIn != "" {
		fmt.Fprintln(cmd.ErrOrStderr(), "note: the patch reaches outside the working folder; apply it with",
			quote.Command("git", "-C", applyIn, "apply"))
	}
	return printText(cmd, diff)
}

func writePatch(cmd *cobra.Command, planned *patch.Patch) error {
	written, err := planned.Write()
	for _, path := range written {
		fmt.Fprintln(cmd.ErrOrStderr(), "wrote", quote.Printable(path))
	}
	return err
}

func printOutcomes(w io.Writer, planned *patch.Patch) {
	if len(planned.Mended) == 0 {
		fmt.Fprintln(w, "nothing to edit")
	}
	printSection(w, "edits:", planned.Mended)
	printSection(w, "left alone:", planned.Left)
	if planned.WithoutRemedy > 0 {
		fmt.Fprintf(w, "findings that need more than an edit: %d; kafvet check has their advice\n", planned.WithoutRemedy)
	}
	for _, note := range planned.Notes {
		fmt.Fprintln(w, "note:", note)
	}
}

func printSection(w io.Writer, title string, outcomes []patch.Outcome) {
	const maxSubjects = 3
	if len(outcomes) > 0 {
		fmt.Fprintln(w, title)
	}
	for _, o := range outcomes {
		subjects := strings.Join(o.Subjects[:min(maxSubjects, len(o.Subjects))], ", ")
		if more := len(o.Subjects) - maxSubjects; more > 0 {
			subjects += fmt.Sprintf(" and %d more", more)
		}
		fmt.Fprintf(w, "  %s: %s\n    %s\n", strings.Join(o.Rules, ", "), quote.Printable(o.Text), quote.Printable(subjects))
	}
}
