package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/quote"
)

func testCommand() *cobra.Command {
	var flags configFlags
	cmd := &cobra.Command{
		Use:   "test [DIR...]",
		Short: "Run the Rego tests of your own rules",
		Long: `Test runs the files that end in _test.rego among your policies: those in DIR, or else those of the config.
The library, your data and kafvet.judge(rule, document) are there for them.`,
		Example: `  kafvet test
  kafvet test policy/ --data owners.yaml`,
		RunE: func(cmd *cobra.Command, dirs []string) error {
			cfg, err := flags.read(cmd)
			if err != nil {
				return err
			}
			cfg.Policies = append(cfg.Policies, dirs...)
			if len(cfg.Policies) == 0 {
				return errors.New("name a folder of policies, here or in the config")
			}
			auditor, err := newAuditor(cmd.Context(), cfg)
			if err != nil {
				return err
			}
			results, err := auditor.Test(cmd.Context())
			if err != nil {
				return err
			}
			return printTests(cmd, results)
		},
	}
	flags.register(cmd)
	flags.registerPolicies(cmd)
	return cmd
}

func printTests(cmd *cobra.Command, results []audit.TestResult) error {
	if len(results) == 0 {
		return errors.New("the test files have no rule whose name starts with test_")
	}
	var out strings.Builder
	failed := 0
	for _, r := range results {
		if r.Passed {
			continue
		}
		failed++
		fmt.Fprintf(&out, "FAIL  %s  %s:%d\n", quote.Printable(r.Name), quote.Printable(r.Location.File), r.Location.Line)
		for line := range strings.Lines(r.Output) {
			fmt.Fprintf(&out, "  %s\n", quote.Printable(strings.TrimSuffix(line, "\n")))
		}
	}
	fmt.Fprintf(&out, "tests: %d passed, %d failed\n", len(results)-failed, failed)
	if err := printText(cmd, out.String()); err != nil || failed == 0 {
		return err
	}
	return errRefused
}
