package plan

import (
	"fmt"
	"strings"

	"github.com/kafvet/kafvet/internal/quote"
)

// Text returns what is known of each partition, and then the steps.
func (r *Recovery) Text() string {
	var lines []string
	for _, p := range r.Partitions {
		lines = append(append(lines, p.lines()...), "")
	}
	if len(r.Partitions) == 0 {
		lines = append(lines, "No partition is offline: there is nothing to recover.")
	}
	if len(r.Rounds) > 0 {
		lines = append(lines,
			"Go on only if the brokers that were last in sync are gone for good. An unclean election loses for ever what",
			"the new leader lacks, which cannot be counted while they are down. If one returns later, it drops those records.",
			"",
		)
	}
	step := 1
	for _, round := range r.Rounds {
		lines = append(append(lines, round.lines(step)...), "")
		step += len(round.Steps)
	}
	for _, note := range r.Notes {
		lines = append(lines, "note: "+note)
	}
	for i, line := range lines {
		lines[i] = quote.Printable(line)
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n") + "\n"
}

func (o *OfflinePartition) lines() []string {
	lines := []string{o.String() + " is offline", "  " + o.firstAdvice()}
	for _, replica := range o.Replicas {
		lines = append(lines, "  "+o.describe(replica))
	}
	if len(o.Replicas) == 0 && o.logsRead {
		lines = append(lines, "  No replica is live, so no election can help.")
	}
	if len(o.StopFirst) > 0 {
		first, best := o.Replicas[0], o.replica(*o.Best)
		if first.EndOffset != nil && *first.EndOffset < *best.EndOffset {
			lines = append(lines, fmt.Sprintf("  The log of broker %d is shorter than that of broker %d, by %d.",
				first.ID, best.ID, *best.EndOffset-*first.EndOffset))
		}
	}
	for _, warning := range o.Warnings {
		lines = append(lines, "  warning: "+warning)
	}
	return lines
}

func (o *OfflinePartition) firstAdvice() string {
	switch {
	case o.inSyncIsLive:
		return fmt.Sprintf("Broker %d was last in sync and is live, so Kafka should elect it by itself. "+
			"If it does not, check the controller.", *o.Best)
	case len(o.LastInSync) == 0:
		return "Bring back the brokers that are down. The input does not show which was last in sync."
	case len(o.LastInSync) == 1:
		return fmt.Sprintf("Bring back broker %d. It was last in sync, so its return loses nothing.", o.LastInSync[0])
	}
	return fmt.Sprintf("Bring back %s. They were last in sync, and each has every committed record.",
		withNoun("broker", o.LastInSync))
}

func (o *OfflinePartition) describe(replica LiveReplica) string {
	text := fmt.Sprintf("broker %d: end offset unknown", replica.ID)
	if replica.EndOffset != nil {
		text = fmt.Sprintf("broker %d: end offset %d", replica.ID, *replica.EndOffset)
	}
	if replica.Newest != nil {
		text += fmt.Sprintf(", leader epoch %d", replica.Newest.LeaderEpoch)
	}
	var marks []string
	if o.Best != nil && *o.Best == replica.ID {
		marks = append(marks, "best")
	}
	if *o.KafkaWouldElect == replica.ID {
		marks = append(marks, "Kafka would elect it")
	}
	if marks != nil {
		text += " (" + strings.Join(marks, "; ") + ")"
	}
	return text
}

// lines returns the round, with its steps numbered from first.
func (r *RecoveryRound) lines(first int) []string {
	heading := "For " + nameSome(r.Partitions)
	if len(r.Stop) > 0 {
		heading += ", with " + withNoun("broker", r.Stop) + " stopped"
	}
	lines := []string{heading + ":"}
	if r.Objections != nil {
		lines = append(lines, "  warning: The gate does not pass this stop.")
		for _, objection := range r.Objections {
			lines = append(lines, "    "+objection)
		}
		if len(r.HarmedTopics) > 0 {
			lines = append(lines, "    topics: "+nameSome(r.HarmedTopics))
		}
		if r.losesQuorum {
			return append(lines, "  There are no steps: Kafka holds no election without a quorum. Mend that, and plan again.")
		}
		lines = append(lines, "  Mend that first, or go past the gate only if you accept that harm.")
	}
	for i, step := range r.Steps {
		lines = append(lines, fmt.Sprintf("  %d. %s", first+i, step.Text))
		if step.Command != "" {
			lines = append(lines, "       "+step.Command)
		}
	}
	return lines
}
