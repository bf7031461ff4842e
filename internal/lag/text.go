package lag

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/quote"
)

var distanceTitles = []string{"lag", "behind", "in/s", "out/s", "trend", "backlog", "catch-up"}

// Text returns the report for a terminal.
func (r *Report) Text() string {
	var out strings.Builder
	fmt.Fprintf(&out, "cluster %s\n\n", quote.Printable(r.Cluster))
	groups := sortByUrgency(r.Groups)
	rows := [][]string{slices.Concat([]string{"group", "status", "members"}, distanceTitles)}
	for _, g := range groups {
		members := formatOptional(g.Members, strconv.Itoa)
		rows = append(rows, slices.Concat([]string{g.Name, g.Status, members}, g.cells()))
	}
	if len(groups) == 0 {
		fmt.Fprintln(&out, "no consumer groups were found")
	}
	writeTable(&out, rows)
	for _, g := range groups {
		if len(g.Partitions) > 0 {
			fmt.Fprintf(&out, "\ngroup %s\n", quote.Printable(g.Name))
			writeTable(&out, g.partitionRows())
		}
	}
	if notes := r.notes(groups); len(notes) > 0 {
		fmt.Fprintf(&out, "\n%s\n", strings.Join(notes, "\n"))
	}
	return out.String()
}

func (r *Report) notes(groups []Group) []string {
	var notes []string
	for _, g := range groups {
		for _, note := range g.Notes {
			notes = append(notes, quote.Printable(g.Name+": "+note))
		}
	}
	for _, reason := range r.Unknown {
		notes = append(notes, "unknown: "+quote.Printable(reason))
	}
	isActiveAndBehind := func(g Group) bool { return g.Status != "stopped" && g.lagOrZero() > 0 }
	if !r.sampled && slices.ContainsFunc(groups, isActiveAndBehind) {
		note := "To see trends and stalls, use -b with --sample 2m."
		if slices.ContainsFunc(groups, func(g Group) bool { return g.Trend != "" }) {
			note = "Saved listings have no timestamps, so they show no rate and no stall; -b with --sample 2m does."
		}
		notes = append(notes, note)
	}
	return notes
}

func (g *Group) partitionRows() [][]string {
	rows := [][]string{slices.Concat([]string{"  partition", "committed", "end"}, distanceTitles, []string{"member"})}
	for _, p := range g.Partitions {
		name := fmt.Sprintf("  %s-%d", p.Topic, p.ID)
		committed, end := formatOptional(p.Committed, formatCount), formatOptional(p.End, formatCount)
		rows = append(rows, slices.Concat([]string{name, committed, end}, p.cells(), []string{p.Member}))
	}
	return rows
}

// cells returns a cell for each of distanceTitles.
func (d *Distance) cells() []string {
	lag := cmp.Or(formatOptional(d.Lag, formatCount), "-")
	behind := formatOptional(d.Seconds, formatDuration)
	var produced, consumed, backlog, catchUp string
	if d.Rates != nil {
		produced, consumed = formatRate(d.Produced), formatRate(d.Consumed)
		backlog = formatOptional(d.BacklogSeconds, formatDuration)
		catchUp = formatOptional(d.CatchUpSeconds, formatDuration)
		if d.Trend == cluster.Rising || d.Consumed == 0 {
			catchUp = cmp.Or(catchUp, "never")
		}
	}
	return []string{lag, behind, produced, consumed, string(d.Trend), backlog, catchUp}
}

// writeTable writes rows, of which the first holds the titles. It leaves out columns that have nothing but a title.
func writeTable(out *strings.Builder, rows [][]string) {
	used := make([]bool, len(rows[0]))
	for _, row := range rows[1:] {
		for i, cell := range row {
			used[i] = used[i] || cell != ""
		}
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		var cells []string
		for i, cell := range row {
			if used[i] {
				cells = append(cells, quote.Printable(cmp.Or(cell, "-")))
			}
		}
		if cells != nil {
			fmt.Fprintln(table, strings.Join(cells, "\t"))
		}
	}
	_ = table.Flush() // a Builder cannot fail
	out.WriteString(text.String())
}

func formatOptional[T any](value *T, format func(T) string) string {
	if value == nil {
		return ""
	}
	return format(*value)
}

func formatCount(n int64) string { return strconv.FormatInt(n, 10) }

func formatRate(perSecond float64) string {
	if perSecond >= 10 {
		return fmt.Sprintf("%.0f", perSecond)
	}
	return humanize.FtoaWithDigits(perSecond, 2)
}

// formatDuration gives the two largest units.
func formatDuration(seconds int64) string {
	switch minutes, hours := seconds/60, seconds/3600; {
	case minutes == 0:
		return fmt.Sprintf("%ds", seconds)
	case hours == 0:
		return fmt.Sprintf("%dm%02ds", minutes, seconds%60)
	case hours < 24:
		return fmt.Sprintf("%dh%02dm", hours, minutes%60)
	default:
		return fmt.Sprintf("%dd%02dh", hours/24, hours%24)
	}
}
