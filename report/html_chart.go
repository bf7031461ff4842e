package report

import (
	"fmt"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
)

// htmlBar is a broker in the chart.
// Width shows its leaders and Mark its preferred partitions, as percentages of the largest figure.
type htmlBar struct {
	audit.Broker
	Away        bool
	Width, Mark string
}

func htmlBars(brokers []audit.Broker) []htmlBar {
	most := 1
	for _, b := range brokers {
		most = max(most, b.Leaders, b.Preferred)
	}
	percent := func(n int) string { return fmt.Sprintf("%.1f%%", 100*float64(n)/float64(most)) }
	bars := make([]htmlBar, len(brokers))
	for i, b := range brokers {
		bars[i] = htmlBar{b, b.State == cluster.Down || b.State == cluster.Silent, percent(b.Leaders), percent(b.Preferred)}
	}
	return bars
}
