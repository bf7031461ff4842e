package leaders

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/quote"
)

const barWidth = 20

// Text returns the report for a terminal.
func (r *Report) Text() string {
	var out strings.Builder
	fmt.Fprintf(&out, "cluster %s\n\n", quote.Printable(r.Cluster))
	var rows []row
	for _, b := range r.Brokers {
		name := fmt.Sprint(b.ID)
		if b.State != cluster.Up {
			name += " (" + string(b.State) + ")"
		}
		rows = append(rows, row{name, b.Rack, b.Load})
	}
	writeTable(&out, "broker", rows)
	// With one broker per rack, the rack table would repeat the broker table.
	if len(r.Racks) > 0 && len(r.Racks) < len(r.Brokers) {
		rows = nil
		for _, rack := range r.Racks {
			rows = append(rows, row{name: rack.Name, Load: rack.Load})
		}
		writeTable(&out, "rack", rows)
	}
	fmt.Fprintf(&out, "cause: %s\n", r.Cause)
	for _, sentence := range r.Why {
		fmt.Fprintf(&out, "  %s\n", quote.Printable(sentence))
	}
	for _, p := range r.Hot {
		fmt.Fprintf(&out, "  hot: %s-%d, %.0f records/s on broker %d\n",
			quote.Printable(p.Topic), p.Partition, p.RecordsPerSecond, p.Leader)
	}
	for _, sentence := range r.Remedy {
		fmt.Fprintf(&out, "  fix: %s\n", sentence)
	}
	return out.String()
}

type row struct {
	name, rack string
	cluster.Load
}

// column is left out of a table in which no row has a value for it.
type column struct {
	title string
	cell  func(row) string
}

func writeTable(out *strings.Builder, title string, rows []row) {
	var mostLeaders, mostTraffic float64
	for _, r := range rows {
		mostLeaders = max(mostLeaders, float64(r.Leaders))
		mostTraffic = max(mostTraffic, *cmp.Or(r.RecordsPerSecond, new(float64)))
	}
	columns := []column{
		{title, func(r row) string { return r.name }},
		{"rack", func(r row) string { return r.rack }},
		{"leaders", func(r row) string { return fmt.Sprint(r.Leaders) }},
		{"", func(r row) string { return bar(float64(r.Leaders), mostLeaders) }},
		{"preferred", func(r row) string { return fmt.Sprint(r.Preferred) }},
		{"replicas", func(r row) string { return fmt.Sprint(r.Replicas) }},
		{"bytes led", func(r row) string {
			return formatOptional(r.BytesLed, func(n int64) string { return humanize.IBytes(uint64(n)) })
		}},
		{"records/s", func(r row) string {
			return formatOptional(r.RecordsPerSecond, func(n float64) string { return fmt.Sprintf("%.0f", n) })
		}},
		{"", func(r row) string {
			return formatOptional(r.RecordsPerSecond, func(n float64) string { return bar(n, mostTraffic) })
		}},
	}
	columns = slices.DeleteFunc(columns, func(c column) bool {
		return !slices.ContainsFunc(rows, func(r row) bool { return c.cell(r) != "" })
	})

	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, c := range columns {
		fmt.Fprint(table, c.title, "\t")
	}
	for _, r := range rows {
		fmt.Fprintln(table)
		for _, c := range columns {
			fmt.Fprint(table, quote.Printable(c.cell(r)), "\t")
		}
	}
	fmt.Fprintln(table)
	_ = table.Flush() // a Builder cannot fail
	for line := range strings.Lines(text.String()) {
		fmt.Fprintln(out, strings.TrimRight(line, " \n"))
	}
	fmt.Fprintln(out)
}

func formatOptional[T any](value *T, format func(T) string) string {
	if value == nil {
		return ""
	}
	return format(*value)
}

func bar(value, most float64) string {
	if most == 0 {
		return ""
	}
	return strings.Repeat("█", int(math.Ceil(value/most*barWidth)))
}
