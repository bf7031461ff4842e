package serverlog

import (
	"cmp"
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

const (
	// The first maxParties parties of a kind each get an entry. As many again get one if they recur soon.
	maxParties = 500
	maxListed  = 10
)

// tally reduces line events to a bounded number of events.
type tally struct {
	entries map[uint64]*tallyEntry // by party
	kinds   map[cluster.LogKind]*kindTally
}

type kindTally struct {
	parties int
	others  *tallyEntry
	// recent remembers the last line of some parties that have no entry. That way a party that recurs gets an entry, even
	// among millions that do not.
	recent *recentParties
}

type recentParties [1 << 16]struct{ party, identity uint64 }

type tallyEntry struct {
	event       cluster.LogEvent
	first, last place
	resolved    place
	sample      sample
}

func newTally() tally {
	return tally{entries: map[uint64]*tallyEntry{}, kinds: map[cluster.LogKind]*kindTally{}}
}

func (t *tally) add(line *lineEvent) {
	if line.at.position != inWindow {
		return
	}
	party := line.partyHash()
	identity := line.identity(party)
	e := t.entries[party]
	if e == nil {
		e = t.entryFor(line, party, identity)
	}
	if line.at.time < e.first.time {
		e.first = line.at
	}
	if line.at.time > e.last.time {
		e.last = line.at
	}
	e.sample.add(identity, line.at.time)
	if !e.event.Others {
		e.addDetails(line)
	}
}

func (t *tally) entryFor(line *lineEvent, party, identity uint64) *tallyEntry {
	k := t.kinds[line.kind]
	if k == nil {
		k = &kindTally{}
		t.kinds[line.kind] = k
	}
	late := k.parties >= maxParties
	if late && k.others == nil {
		k.others = &tallyEntry{event: cluster.LogEvent{Kind: line.kind, Others: true}, first: line.at, last: line.at}
		k.recent = new(recentParties)
	}
	if late {
		last := &k.recent[party%uint64(len(k.recent))]
		if k.parties >= 2*maxParties || last.party != party || last.identity == identity {
			last.party, last.identity = party, identity
			return k.others
		}
	}
	e := &tallyEntry{event: line.event(), first: line.at, last: line.at}
	e.event.Approximate = late // its earlier lines are among the others
	t.entries[party] = e
	k.parties++
	return e
}

// addDetails adds a line's details to the event's lists.
func (e *tallyEntry) addDetails(line *lineEvent) {
	if line.cause != "" {
		addSorted(&e.event.Causes, line.cause)
	}
	if line.node != noNode {
		addSorted(&e.event.Nodes, line.node)
	}
	if line.leader != 0 {
		addSorted(&e.event.Leaders, line.leader.id())
	}
	for _, name := range line.names {
		addSorted(&e.event.Names, name)
	}
	if line.resolved.time > e.resolved.time {
		e.resolved = line.resolved
		e.event.Resolved = new(line.resolved.logLine())
	}
	addText(&e.event.Partitions, line.partition)
	addText(&e.event.Hosts, line.host)
	addText(&e.event.Dirs, line.dir)
}

// addSorted adds a value to a sorted list. It keeps the smallest maxListed values, so the result does
// not depend on the order of the lines.
func addSorted[T cmp.Ordered](list *[]T, value T) {
	if at, found := slices.BinarySearch(*list, value); !found && at < maxListed {
		*list = slices.Insert((*list)[:min(len(*list), maxListed-1)], at, value)
	}
}

func addText(list *[]string, text []byte) {
	if len(text) == 0 || len(*list) == maxListed && string(text) >= (*list)[maxListed-1] {
		return
	}
	// Most are there already, and need not be copied.
	if !slices.ContainsFunc(*list, func(have string) bool { return have == string(text) }) {
		addSorted(list, clip(text))
	}
}

func (t *tally) events() []cluster.LogEvent {
	events := []cluster.LogEvent{}
	for _, e := range t.entries {
		events = append(events, e.finish())
	}
	for _, k := range t.kinds {
		if k.others != nil {
			events = append(events, k.others.finish())
		}
	}
	slices.SortFunc(events, func(a, b cluster.LogEvent) int {
		return cmp.Or(
			cmp.Compare(a.Kind, b.Kind),
			cmp.Compare(a.First.Time, b.First.Time),
			cmp.Compare(a.First.File, b.First.File),
			cmp.Compare(a.First.Line, b.First.Line),
			cmp.Compare(brokerOf(a), brokerOf(b)),
			cmp.Compare(a.Count, b.Count),
			cmp.Compare(a.Topic, b.Topic),
		)
	})
	return events
}

// brokerOf is a sort key for events from the same line, which can drop several brokers from an ISR.
func brokerOf(e cluster.LogEvent) int32 {
	if e.Broker == nil {
		return noNode
	}
	return *e.Broker
}

func (e *tallyEntry) finish() cluster.LogEvent {
	event := e.event
	count, exact := e.sample.count()
	event.Count = count
	event.Approximate = event.Approximate || !exact
	event.BusiestHour = e.sample.busiestHour()
	event.First, event.Last = e.first.logLine(), e.last.logLine()
	return event
}
