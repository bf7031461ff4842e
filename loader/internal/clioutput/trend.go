package clioutput

import (
	"cmp"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/state"
)

// groupListing is a group as one command printed it.
type groupListing struct {
	cluster.Group
	output *Output
	line   int
	// servers are the command's bootstrap servers, if it was pasted.
	servers []string
}

// Compatible reports whether several files can be read as one cluster. They cannot if two list the same topic, or if
// their listings of a group do not fit one group over time.
func Compatible(outputs []*Output) bool {
	listedIn := map[string]*Output{}
	for _, o := range outputs {
		for _, t := range o.topics {
			if cmp.Or(listedIn[t.name], o) != o {
				return false
			}
			listedIn[t.name] = o
		}
	}
	for _, listings := range listingsByGroup(outputs) {
		if !sortByOffsets(listings) {
			return false
		}
	}
	return true
}

func listingsByGroup(outputs []*Output) map[string][]*groupListing {
	byName := map[string][]*groupListing{}
	for _, o := range outputs {
		for name, listings := range o.groups.listings {
			byName[name] = append(byName[name], listings...)
		}
	}
	return byName
}

// sortByOffsets puts a group's listings in the order in which they were taken. It returns false if no order fits.
func sortByOffsets(listings []*groupListing) bool {
	if slices.ContainsFunc(listings, func(l *groupListing) bool { return l.output != listings[0].output }) {
		slices.SortStableFunc(listings, func(a, b *groupListing) int { return cmp.Compare(a.offsetSum(), b.offsetSum()) })
	}
	return isOneGroup(listings) && len(sinceLastReset(listings)) == len(listings)
}

// sinceLastReset drops the listings from before an offset went backwards, which happens when a topic is recreated.
func sinceLastReset(listings []*groupListing) []*groupListing {
	for i := len(listings) - 1; i > 0; i-- {
		if !listings[i].isNoEarlierThan(listings[i-1]) {
			return listings[i:]
		}
	}
	return listings
}

// isOneGroup reports whether some listings, in order, can be of the same group: they come from the same servers,
// and no partition disappears.
func isOneGroup(listings []*groupListing) bool {
	var servers []string
	for i, l := range listings {
		isKnown := func(server string) bool { return slices.Contains(servers, server) }
		if servers != nil && l.servers != nil && !slices.ContainsFunc(l.servers, isKnown) {
			return false
		}
		servers = append(servers, l.servers...)
		if i > 0 && !l.hasPartitionsOf(listings[i-1]) {
			return false
		}
	}
	return true
}

// offsetSum adds up the committed and end offsets. The sum only grows with time, so it orders the listings.
func (l *groupListing) offsetSum() (sum int64) {
	for _, p := range l.Partitions {
		sum += *cmp.Or(p.Committed, new(int64)) + *cmp.Or(p.End, new(int64))
	}
	return sum
}

// hasPartitionsOf reports whether a listing has each partition that an earlier one has a commit for.
func (l *groupListing) hasPartitionsOf(earlier *groupListing) bool {
	now := l.partitionsByName()
	isLost := func(before cluster.GroupPartition) bool {
		_, listed := now[before.Name()]
		return !listed && before.Committed != nil // one without a commit disappears when its member leaves
	}
	return len(earlier.Partitions) > 0 && !slices.ContainsFunc(earlier.Partitions, isLost)
}

// isNoEarlierThan reports whether a listing's offsets show that it was taken no earlier than another.
func (l *groupListing) isNoEarlierThan(earlier *groupListing) bool {
	// If the offsets are equal and the states differ, only their order within one file can tell which is later.
	if l.offsetSum() == earlier.offsetSum() && l.State != earlier.State && l.output != earlier.output {
		return false
	}
	notBelow := func(now, before *int64) bool { return before == nil || now != nil && *now >= *before }
	now := l.partitionsByName()
	return !slices.ContainsFunc(earlier.Partitions, func(before cluster.GroupPartition) bool {
		p, listed := now[before.Name()]
		return listed && (!notBelow(p.Committed, before.Committed) || !notBelow(p.End, before.End))
	})
}

func (l *groupListing) partitionsByName() map[string]cluster.GroupPartition {
	byName := make(map[string]cluster.GroupPartition, len(l.Partitions))
	for _, p := range l.Partitions {
		byName[p.Name()] = p
	}
	return byName
}

// latestWithTrends returns the group from the last of its sorted listings, with the trends across all of them.
func latestWithTrends(listings []*groupListing) cluster.Group {
	group := listings[len(listings)-1].Group
	group.Partitions = slices.Clone(group.Partitions)
	if len(listings) == 1 || slices.ContainsFunc(listings, func(l *groupListing) bool { return l.Incomplete }) {
		return group
	}
	var totals []int64
	lags := map[string][]int64{}
	for _, l := range listings {
		var total int64
		var hasLag, lacksEnd bool
		for _, p := range l.Partitions {
			if lag, known := p.Behind(); known {
				total += lag
				hasLag = true
				lags[p.Name()] = append(lags[p.Name()], lag)
			} else {
				lacksEnd = lacksEnd || p.Committed != nil
			}
		}
		if hasLag && !lacksEnd {
			totals = append(totals, total)
		}
	}
	if len(totals) == len(listings) {
		group.Trend = state.Trend(totals)
	}
	for i := range group.Partitions {
		if p := &group.Partitions[i]; len(lags[p.Name()]) == len(listings) {
			p.Trend = state.Trend(lags[p.Name()])
		}
	}
	return group
}
