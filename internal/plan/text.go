package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/quote"
)

// maxNames is how many items a list names before it counts the rest.
const maxNames = 10

func toolCommand(kafka cluster.Kafka, tool string, args ...string) string {
	return quote.Command(slices.Concat([]string{tool}, kafka.Connection(tool), args)...)
}

func nameSome[T any](items []T) string {
	names := make([]string, 0, maxNames+1)
	for _, item := range items[:min(len(items), maxNames)] {
		names = append(names, quote.Printable(fmt.Sprint(item)))
	}
	if len(items) > maxNames {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(items)-maxNames)
	}
	return strings.Join(names, ", ")
}

// formatRange returns the lowest and the highest of the brokers' figures, as "3 to 5", or just "3".
func formatRange[T int | float64](figures map[int32]T) string {
	values := slices.Sorted(maps.Values(figures))
	if len(values) == 0 {
		return "no"
	}
	format := func(figure T) string { return fmt.Sprintf("%.0f", float64(max(figure, 0))) }
	return strings.Join(slices.Compact([]string{format(values[0]), format(values[len(values)-1])}), " to ")
}

// withNoun returns "broker 1" or "brokers 1, 2".
func withNoun[T any](noun string, items []T) string {
	if len(items) != 1 {
		noun += "s"
	}
	return noun + " " + nameSome(items)
}

// Advice says how to apply the election, and what it leaves out.
func (e Election) Advice(kafka cluster.Kafka) string {
	var out strings.Builder
	if len(e.Partitions) == 0 {
		fmt.Fprintln(&out, "No partition can be returned to its preferred replica: there is nothing to run.")
	} else {
		fmt.Fprintf(&out,
			"Partitions to return to their preferred replicas: %d. Save the plan as election.json, and run\n  %s\n",
			len(e.Partitions),
			toolCommand(kafka, "kafka-leader-election.sh",
				"--election-type", "PREFERRED", "--path-to-json-file", "election.json"))
	}
	if e.NotReady != nil {
		fmt.Fprintf(&out, "Left out, as the preferred replica is not in sync: %s\n", nameSome(e.NotReady))
	}
	if e.Moving != nil {
		fmt.Fprintf(&out, "Left out, as they are being moved: %s\n", nameSome(e.Moving))
	}
	if e.Offline != nil {
		recoverCommand := quote.Command(append([]string{"kafvet", "plan", "recover"}, kafka.Connection("kafvet")...)...)
		fmt.Fprintf(&out, "Left out, as they are offline: %s\nTo recover them with the least data loss, run\n  %s\n",
			nameSome(e.Offline), recoverCommand)
	}
	return out.String()
}

// Text returns the batches, a line each.
func (r *Restart) Text() string {
	var out strings.Builder
	for i, batch := range r.Batches {
		names := make([]string, len(batch))
		for j, id := range batch {
			names[j] = r.describe(id)
		}
		fmt.Fprintf(&out, "batch %d: %s\n", i+1, quote.Printable(strings.Join(names, ", ")))
	}
	if len(r.Nodes) == 0 {
		fmt.Fprintln(&out, "There is no node left to restart.")
	}
	return out.String()
}

func (r *Restart) describe(id int32) string {
	node := r.Nodes[slices.IndexFunc(r.Nodes, func(n Node) bool { return n.ID == id })]
	facts := []string{node.Host}
	if node.Rack != "" {
		facts = append(facts, "rack "+node.Rack)
	}
	if r.ActiveController != nil && id == *r.ActiveController {
		facts = append(facts, "active controller")
	}
	facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
	if len(facts) == 0 {
		return fmt.Sprint(id)
	}
	return fmt.Sprintf("%d (%s)", id, strings.Join(facts, ", "))
}

// Caveats returns what blocks the plan, and what it leaves out.
func (r *Restart) Caveats() string {
	var out strings.Builder
	list := func(nodes []Blocked, fate string) {
		for _, b := range nodes {
			fmt.Fprintf(&out, "node %d %s\n", b.Node, fate)
			if len(b.Topics) > 0 {
				fmt.Fprintf(&out, "  topics: %s\n", nameSome(b.Topics))
			}
			for _, reason := range b.Reasons {
				fmt.Fprintf(&out, "  %s\n", quote.Printable(reason))
			}
		}
	}
	list(r.Skipped, "is left out: it is only a controller, and cannot be spared")
	list(r.Blocked, "is blocked")
	for _, note := range r.Notes {
		fmt.Fprintf(&out, "note: %s\n", quote.Printable(note))
	}
	if len(r.Blocked) > 0 {
		fmt.Fprintln(&out, "There is no safe plan.")
	}
	return out.String()
}
