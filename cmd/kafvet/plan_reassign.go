package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/atomicfile"
	"github.com/kafvet/kafvet/internal/fix"
	"github.com/kafvet/kafvet/internal/plan"
	"github.com/kafvet/kafvet/internal/quote"
)

// reassignFlags are what the plans for kafka-reassign-partitions.sh share.
type reassignFlags struct {
	leaderPlanFlags
	rollback string
}

func (r *reassignFlags) register(cmd *cobra.Command) {
	r.leaderPlanFlags.register(cmd)
	r.registerPolicies(cmd)
	cmd.Flags().StringVar(&r.rollback, "rollback", "", "write the rollback plan to `FILE`")
}

// checkBrokers checks that a flag's ids are those of brokers. An empty list is most likely an unset variable.
func checkBrokers(cmd *cobra.Command, flag string, ids []int32, doc *cluster.Document) error {
	if cmd.Flags().Changed(flag) && len(ids) == 0 {
		return fmt.Errorf("--%s is empty", flag)
	}
	for _, id := range ids {
		if node := doc.Node(fmt.Sprint(id)); node == nil || !node.Is(cluster.Broker) {
			return fmt.Errorf("--%s: the input shows no broker %d", flag, id)
		}
	}
	return nil
}

// refuseIfHarmful refuses a plan that would add findings of severity error, and prints them.
func refuseIfHarmful(cmd *cobra.Command, harms []fix.Harm) error {
	errs := describeHarms(harms, fix.Error)
	if errs == "" {
		return nil
	}
	fmt.Fprint(cmd.ErrOrStderr(), "The plan is withheld, as it would add these errors:\n", errs,
		"Mend their cause first, or leave their topics out with --topic.\n")
	return errRefused
}

// describeHarms lists the harms of one severity. Those with the same rule and summary share a line.
func describeHarms(harms []fix.Harm, severity fix.Severity) (lines string) {
	type cause struct{ rule, summary string }
	var causes []cause
	resources := map[cause][]cluster.Resource{}
	for _, harm := range harms {
		if harm.Severity != severity {
			continue
		}
		c := cause{harm.Rule, harm.Summary}
		if resources[c] == nil {
			causes = append(causes, c)
		}
		resources[c] = append(resources[c], harm.Resource)
	}
	for _, c := range causes {
		where := resources[c][0].String()
		if more := len(resources[c]) - 1; more > 0 {
			where += fmt.Sprintf(" and %d more", more)
		}
		if c.rule != "" {
			where += " (" + c.rule + ")"
		}
		lines += "  " + quote.Printable(where+": "+c.summary) + "\n"
	}
	return lines
}

// print writes the rollback to its file, the advice to stderr and the plan to stdout.
func (r *reassignFlags) print(cmd *cobra.Command, forward, rollback plan.Reassignment, advice string) error {
	// Once a plan is applied, a second run plans nothing. It must not overwrite the first run's rollback.
	_, statErr := os.Stat(r.rollback)
	keepExisting := len(forward.Partitions) == 0 && statErr == nil
	if r.rollback != "" && !keepExisting {
		text, _ := json.Marshal(rollback) // it holds only numbers and strings
		if err := atomicfile.Write(r.rollback, append(text, '\n')); err != nil {
			return err
		}
	}
	fmt.Fprint(cmd.ErrOrStderr(), advice)
	return printJSON(cmd, forward)
}
