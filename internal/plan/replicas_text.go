package plan

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/quote"
)

// Advice says what the plan copies, how to apply it, and what it leaves undone.
// throttle is in bytes a second, and rollback is the file that undoes the plan, or "".
func (r ReplicaPlan) Advice(doc *cluster.Document, goal ReplicaGoal, throttle int64, rollback string) string {
	var out strings.Builder
	switch {
	case r.Copies > 0:
		r.writeSummary(&out, doc, goal)
		r.writeSteps(&out, doc, throttle, rollback)
	case len(r.Unmet) > 0:
		fmt.Fprintln(&out, "No replica can be moved: there is nothing to run.")
	case goal.Drain != nil:
		fmt.Fprintf(&out, "No replica is to be taken off %s: there is nothing to run.\n", withNoun("broker", goal.Drain))
	case goal.Even:
		fmt.Fprintf(&out,
			"Replicas per broker: %s. No move that racks and disks allow does better: there is nothing to run.\n",
			formatRange(r.Before))
	default:
		fmt.Fprintln(&out, "No rule asks for replicas to be moved: there is nothing to run.")
	}

	if len(r.Unmet) > 0 {
		fmt.Fprintln(&out, "The plan falls short for these topics:")
	}
	for _, unmet := range r.Unmet[:min(len(r.Unmet), maxNames)] {
		fmt.Fprintf(&out, "  %s: %s\n", quote.Printable(unmet.Topic), unmet.Reason)
	}
	if len(r.Unmet) > maxNames {
		fmt.Fprintf(&out, "  and %d more\n", len(r.Unmet)-maxNames)
	}
	r.Skipped.write(&out, "Partitions not used to even out the counts:")
	if r.Remaining > 0 {
		fmt.Fprintf(&out, "The drain is incomplete. Replicas that stay on %s: %d.\n",
			withNoun("broker", goal.Drain), r.Remaining)
	}
	return out.String()
}

func (r ReplicaPlan) writeSummary(out io.Writer, doc *cluster.Document, goal ReplicaGoal) {
	size := "of unknown size"
	if r.Bytes != nil {
		size = humanize.IBytes(uint64(*r.Bytes)) + " in all"
	}
	fmt.Fprintf(out, "Partitions to reassign: %d. Replicas to copy: %d, %s.\n", len(r.Forward.Partitions), r.Copies, size)
	fmt.Fprintf(out, "Replicas per broker: %s now, %s after this.", formatRange(r.Before), formatRange(r.After))
	if !goal.Even && countGap(r.Before) > 1 && countGap(r.After) > 1 {
		fmt.Fprint(out, " --even would also even them out, where racks allow.")
	}
	fmt.Fprintln(out)
	switch {
	case r.Bytes == nil:
		fmt.Fprintln(out, "warning: without the partitions' sizes, it is unknown whether the disks have room.")
	case r.UnknownDisks != nil:
		fmt.Fprintf(out, "warning: it is unknown whether there is disk space on %s.\n", withNoun("broker", r.UnknownDisks))
	default:
		fmt.Fprintf(out, "At today's sizes, it takes no disk over %g%% full.\n", goal.MaxDiskPercent)
	}
	if !slices.ContainsFunc(doc.Nodes, func(n cluster.Node) bool { return n.Rack != "" }) {
		fmt.Fprintln(out, "note: the input shows no racks, so the plan takes no account of them.")
	}
}

func (r ReplicaPlan) writeSteps(out io.Writer, doc *cluster.Document, throttle int64, rollback string) {
	const file = "replicas.json"
	topics := make(map[string]*cluster.Topic, len(doc.Topics))
	for i := range doc.Topics {
		topics[doc.Topics[i].Name] = &doc.Topics[i]
	}
	if r.UnknownMinISR != nil {
		fmt.Fprintf(out, "warning: the min ISR of %s is unknown. If it is above the number of replicas,\n"+
			"acks=all writes stall until the copies have caught up.\n", withNoun("topic", r.UnknownMinISR))
	}
	if r.Stalls != nil {
		fmt.Fprintln(out, "warning: these topics have a min ISR above their number of replicas. "+
			"Once the move starts, their acks=all\n"+
			"writes stall until the copies have caught up. To prevent that, first run")
	}
	for _, name := range r.Stalls {
		fmt.Fprintf(out, "  %s\n", minISRCommand(doc.Kafka, name, cluster.ValueOf(int64(topics[name].ReplicationFactor))))
	}
	if r.Mixed != nil {
		fmt.Fprintf(out, "careful: some partitions of %s have more replicas than the others. Until you restore\n"+
			"the min ISR, they accept acks=all writes on fewer replicas than now.\n", withNoun("topic", r.Mixed))
	}

	throttled := []string{"--throttle", fmt.Sprint(throttle)}
	fmt.Fprintf(out, "Save the plan as %s, and run\n  %s\n", file, executeCommand(doc, file, throttled...))
	if r.DownSources != nil {
		fmt.Fprintf(out,
			"That throttles the brokers that are up, then times out on %s and moves nothing. Start the move with\n  %s\n",
			withNoun("broker", r.DownSources), executeCommand(doc, file))
	}
	fmt.Fprintf(out, "Repeat this until every partition is complete; it then clears the throttle:\n  %s\n",
		toolCommand(doc.Kafka, "kafka-reassign-partitions.sh", "--verify", "--reassignment-json-file", file))

	if r.Stalls != nil {
		fmt.Fprintln(out, "Then restore the min ISR:")
	}
	for _, name := range r.Stalls {
		fmt.Fprintf(out, "  %s\n", minISRCommand(doc.Kafka, name, topics[name].Config[cluster.MinISRKey]))
	}
	if r.NeedsElection {
		fmt.Fprintln(out, electionAdvice)
	}
	for _, name := range r.Grown {
		if declared := topics[name].Declared; declared != nil {
			fmt.Fprintf(out, "note: %s declares %s, and must then be given the new number of replicas.\n",
				quote.Printable(declared.Replicas.File), quote.Printable(name))
		}
	}
	if rollback != "" {
		fmt.Fprintf(out, "To roll back, with all the original brokers up, run\n  %s\n",
			executeCommand(doc, rollback, throttled...))
	}
}

// minISRCommand returns the command that gives a topic a min ISR of its own or, for the zero value, takes that away.
func minISRCommand(kafka cluster.Kafka, topic string, value cluster.Value) string {
	args := []string{"--alter", "--entity-type", "topics", "--entity-name", topic}
	if value.IsZero() {
		return toolCommand(kafka, "kafka-configs.sh", append(args, "--delete-config", cluster.MinISRKey)...)
	}
	return toolCommand(kafka, "kafka-configs.sh", append(args, "--add-config", cluster.MinISRKey+"="+value.String())...)
}
