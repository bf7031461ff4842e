// Package lag reports how far behind consumer groups are. It judges nothing: the caller supplies each group's status.
package lag

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// Report is what kafvet lag prints.
type Report struct {
	Cluster string  `json:"cluster"`
	Groups  []Group `json:"groups"`
	// Unknown says why some groups, or parts of them, may be missing.
	Unknown []string `json:"unknown,omitempty"`

	sampled    bool
	gapReasons map[string][]string // by group, why parts of it could not be read
}

// Group is a group and its status.
type Group struct {
	Name    string             `json:"name"`
	Status  string             `json:"status"`
	Type    string             `json:"type,omitempty"`
	State   cluster.GroupState `json:"state,omitempty"`
	Members *int               `json:"members,omitempty"`
	Distance
	Notes      []string    `json:"notes,omitempty"`
	Partitions []Partition `json:"partitions,omitempty"`
}

// Partition is where a group stands in one partition.
type Partition struct {
	Topic     string `json:"topic"`
	ID        int32  `json:"partition"`
	Member    string `json:"member,omitempty"`
	Committed *int64 `json:"committed,omitempty"`
	Start     *int64 `json:"start,omitempty"`
	End       *int64 `json:"end,omitempty"`
	Distance
}

// Distance is how far behind a group or a partition is and, after a sample, how that is changing.
type Distance struct {
	Lag *int64 `json:"lag,omitempty"`
	// Seconds is the age of the oldest unread record.
	Seconds *int64 `json:"seconds,omitempty"`
	*cluster.Rates
	// Trend comes from the rates or, for saved output, from comparing several listings.
	Trend cluster.Trend `json:"trend,omitempty"`
	// BacklogSeconds is how long the current lag takes to read, and is absent if nothing is being read. CatchUpSeconds
	// also counts the records that arrive meanwhile, and is absent if there is a backlog that is not falling.
	BacklogSeconds *int64 `json:"backlog_seconds,omitempty"`
	CatchUpSeconds *int64 `json:"catch_up_seconds,omitempty"`
}

// New returns a report with no groups yet.
func New(doc *cluster.Document) *Report {
	r := &Report{
		Cluster: doc.Name, Groups: []Group{}, sampled: doc.Has(cluster.Window),
		gapReasons: map[string][]string{},
	}
	for _, gap := range doc.Gaps {
		isAboutGroup := gap.Resource.Kind == cluster.KindGroup
		if isAboutGroup && (gap.Section != "" || gap.Cause == cluster.Unreadable) {
			r.gapReasons[gap.Resource.Name] = append(r.gapReasons[gap.Resource.Name], gap.Reason)
		}
		if !isAboutGroup && mayHideCommits(gap) && !slices.Contains(r.Unknown, gap.Reason) {
			r.Unknown = append(r.Unknown, gap.Reason)
		}
	}
	return r
}

// Add adds a group, with its partitions if they are wanted.
func (r *Report) Add(g *cluster.Group, status string, notes []string, withPartitions bool) {
	notes = slices.Concat(notes, commitPastEndNote(g), r.gapReasons[g.Name])
	group := Group{Name: g.Name, Status: status, Type: g.Type, State: g.State, Members: g.Members, Notes: notes}
	group.Lag, group.Trend = g.Lag, g.Trend
	if g.Lag != nil && g.Oldest != nil {
		group.Seconds = &g.Oldest.Value
	}
	if g.Lag != nil && g.Window != nil {
		group.setForecast(g.Backlog, &g.Window.Rates)
	}
	for i := 0; withPartitions && i < len(g.Partitions); i++ {
		p := &g.Partitions[i]
		distance := Distance{Lag: p.Lag, Seconds: p.Seconds, Trend: p.Trend}
		partition := Partition{p.Topic, p.ID, p.Member, p.Committed, p.Start, p.End, distance}
		if p.Rates != nil {
			partition.setForecast(p.Backlog(), p.Rates)
		}
		group.Partitions = append(group.Partitions, partition)
	}
	r.Groups = append(r.Groups, group)
}

func (d *Distance) setForecast(backlog int64, rates *cluster.Rates) {
	d.Rates, d.Trend = rates, rates.Trend
	d.BacklogSeconds = secondsToRead(backlog, rates.Consumed)
	if rates.Trend == cluster.Falling || backlog == 0 {
		d.CatchUpSeconds = secondsToRead(backlog, rates.Consumed-rates.Produced)
	}
}

func (d *Distance) lagOrZero() int64 {
	if d.Lag == nil {
		return 0
	}
	return *d.Lag
}

func secondsToRead(records int64, perSecond float64) *int64 {
	switch {
	case records == 0:
		return new(int64)
	case perSecond <= 0:
		return nil
	}
	return new(int64(math.Ceil(float64(records) / perSecond)))
}

// sortByUrgency puts the groups that need attention first, and then those with the most lag.
func sortByUrgency(groups []Group) []Group {
	order := []string{"data-loss", "stalled", "lagging", "stopped", "unknown", "ok"}
	return slices.SortedStableFunc(slices.Values(groups), func(a, b Group) int {
		return cmp.Or(
			cmp.Compare(slices.Index(order, a.Status), slices.Index(order, b.Status)),
			cmp.Compare(b.lagOrZero(), a.lagOrZero()),
		)
	})
}

// commitPastEndNote returns a note about the first commit that is past the end of its log. Its lag shows as 0.
func commitPastEndNote(group *cluster.Group) []string {
	for _, p := range group.Partitions {
		if p.Committed != nil && p.End != nil && *p.Committed > *p.End {
			const note = "Its commit in %s is %d, past the log's end at %d: the log may have been truncated or recreated."
			return []string{fmt.Sprintf(note, p.Name(), *p.Committed, *p.End)}
		}
	}
	return nil
}
