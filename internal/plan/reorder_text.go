package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
)

// Advice says what the reordering achieves, and how to apply it. rollback is the file that undoes it, or "".
func (r Reordering) Advice(doc *cluster.Document, goal ReorderGoal, rollback string) string {
	var out strings.Builder
	changes := len(r.Forward.Partitions)
	switch {
	case changes > 0:
		if goal.ByTraffic {
			fmt.Fprintf(&out, "Brokers take %s records a second now, and %s after this.\n",
				formatRange(r.TrafficBefore), formatRange(r.TrafficAfter))
		}
		fmt.Fprintf(&out,
			"Preferred leaders per broker: %s now, %s after this. Partitions to reorder: %d. No data moves.\n",
			formatRange(r.Before), formatRange(r.After), changes)
		fmt.Fprintf(&out, "Save the plan as reorder.json, and run\n  %s\n", executeCommand(doc, "reorder.json"))
	case r.Leaving > 0:
		fmt.Fprintln(&out, "The replicas are in the right order already.")
	case goal.Demote != nil:
		fmt.Fprintf(&out, "No leader can be taken off %s: there is nothing to run.\n", withNoun("broker", goal.Demote))
	case goal.ByTraffic:
		fmt.Fprintf(&out, "Brokers take %s records a second, and no change of leader helps much: there is nothing to run.\n",
			formatRange(r.TrafficBefore))
	default:
		fmt.Fprintf(&out, "Preferred leaders per broker: %s. No reordering does better: there is nothing to run.\n",
			formatRange(r.Before))
	}

	if goal.Demote != nil && changes+r.Leaving > 0 {
		fmt.Fprintf(&out, "Leaders to take off %s: %d. They move when you run\n  %s\n",
			withNoun("broker", goal.Demote), r.Leaving,
			toolCommand(doc.Kafka, "kafka-leader-election.sh", "--election-type", "PREFERRED", "--all-topic-partitions"))
	} else if changes > 0 {
		fmt.Fprintln(&out, electionAdvice)
	}
	if changes > 0 && rollback != "" {
		fmt.Fprintf(&out, "To roll back, run this and then another election:\n  %s\n", executeCommand(doc, rollback))
	} else if changes > 0 && goal.Demote != nil {
		fmt.Fprintln(&out, "To be able to roll back, first plan again with --rollback FILE. A rollback needs an election.")
	}
	r.Stuck.write(&out, "Partitions that cannot leave a demoted broker:")
	r.LeftOut.write(&out, "Partitions left out:")
	return out.String()
}

const electionAdvice = "Leaders then move at the next preferred election; see kafvet plan election."

// executeCommand returns the command that starts the reassignment in a file.
func executeCommand(doc *cluster.Document, file string, flags ...string) string {
	args := append([]string{"--execute", "--reassignment-json-file", file}, flags...)
	if slices.ContainsFunc(doc.Topics, func(t cluster.Topic) bool { return len(t.Reassigning) > 0 }) {
		args = append(args, "--additional") // without it, the tool refuses while any other move runs
	}
	return toolCommand(doc.Kafka, "kafka-reassign-partitions.sh", args...)
}
