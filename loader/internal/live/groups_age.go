package live

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/kafvet/kafvet/cluster"
)

// Kafka gives a record's timestamp only to a client that fetches the record. ListOffsets does the reverse: it finds the
// offset for a time, and takes one time for each partition. So the age of a record is found by a search, in waves of
// requests that all the groups share.
const (
	probesPerAge     = 6
	probesPerWave    = 16 // for each partition; all are used when its groups are far apart
	maxWaves         = 8
	firstProbeMillis = 1000.0
	probeRatio       = 4.0 // how much older each probe is than the last, until there is an upper bound
	agePrecision     = 0.03
)

// ageSearch holds the lower and upper bounds on the age of the record at an offset, in milliseconds.
type ageSearch struct {
	partition *cluster.GroupPartition
	group     *cluster.Group
	offset    int64
	low       float64
	high      float64
	err       error
}

func (a *ageSearch) isSettled() bool {
	return a.err != nil || a.high-a.low <= max(firstProbeMillis, a.low*agePrecision)
}

func (a *ageSearch) boundsRatio() float64 { return a.high / max(a.low, firstProbeMillis) }

// narrow tightens the bounds with a probe's answer, which is the first record at or after the time asked.
func (a *ageSearch) narrow(now, asked int64, first listedOffset) {
	recordAge := float64(now - first.timestamp)
	switch {
	case first.offset < 0 && asked == 0:
		a.err = errNoTimestamps
	case first.offset == a.offset,
		first.offset > a.offset && asked == 0: // compaction has removed every earlier record
		a.low, a.high = recordAge, recordAge
	case first.offset < 0, first.offset > a.offset:
		a.low = max(a.low, float64(now-asked))
	default:
		a.high = min(a.high, recordAge)
	}
}

// probe returns the i-th of n ages, counted from 1, that divide the range between the bounds in equal ratios.
func (a *ageSearch) probe(i, n int) float64 {
	from := max(a.low, firstProbeMillis/probeRatio)
	if math.IsInf(a.high, 1) {
		return from * math.Pow(probeRatio, float64(i))
	}
	return from * math.Pow(a.high/from, float64(i)/float64(n+1))
}

// nextProbes returns the ages to probe next in one partition. The searches with the widest bounds come first.
func nextProbes(ages []*ageSearch) []float64 {
	open := slices.DeleteFunc(slices.Clone(ages), (*ageSearch).isSettled)
	slices.SortFunc(open, func(a, b *ageSearch) int {
		return cmp.Or(cmp.Compare(b.boundsRatio(), a.boundsRatio()), cmp.Compare(a.low, b.low))
	})
	open = slices.CompactFunc(open, func(a, b *ageSearch) bool { return a.low == b.low && a.high == b.high })
	open = open[:min(len(open), probesPerWave)]
	var list []float64
	for _, a := range open {
		probesEach := min(probesPerAge, probesPerWave/len(open))
		for i := range probesEach {
			list = append(list, a.probe(i+1, probesEach))
		}
	}
	return list
}

// timestampOf converts an age to a timestamp. It never returns a negative one, as those are special to ListOffsets.
func timestampOf(age float64, now int64) int64 { return now - int64(min(age, float64(now))) }

// findAges gives each partition the age of its oldest unread record.
func (s *groupScan) findAges(ctx context.Context) {
	ages := map[partitionID][]*ageSearch{}
	for group, p := range s.partitions() {
		lag, known := p.Behind()
		switch {
		case !known:
		case lag == 0, p.OnlyMarkers && lag == p.Readable():
			p.Seconds = new(int64)
		default:
			// Skip the possible markers: one at the committed offset may be days older than the first unread record.
			if offset := max(*p.Committed+p.MaxMarkers, *p.Start); offset < *p.End {
				search := &ageSearch{partition: p, group: group, offset: offset, high: math.Inf(1)}
				ages[idOf(p)] = append(ages[idOf(p)], search)
			}
		}
	}
	for range maxWaves {
		s.probeAges(ctx, ages)
	}
	for _, list := range ages {
		for _, a := range list {
			if a.err != nil {
				s.addPendingGap(pendingGap{
					group: a.group.Name, key: cluster.SecondsKey, what: "the age of unread records", err: a.err,
				})
			} else {
				a.partition.Seconds = new(int64(max(0, a.low)) / 1000)
			}
		}
	}
}

// probeAges sends one wave of probes. It sends nothing once all the searches are settled.
func (s *groupScan) probeAges(ctx context.Context, ages map[partitionID][]*ageSearch) {
	now := s.at.UnixMilli()
	var questions [probesPerWave]map[partitionID]int64
	for id, list := range ages {
		for i, probe := range nextProbes(list) {
			if questions[i] == nil {
				questions[i] = map[partitionID]int64{}
			}
			questions[i][id] = timestampOf(probe, now)
		}
	}
	var answers [probesPerWave]offsetResults
	var wg sync.WaitGroup
	for i := range questions {
		wg.Go(func() { answers[i] = s.listOffsets(ctx, questions[i], readUncommitted) })
	}
	wg.Wait()
	for i := range questions {
		for id, asked := range questions[i] {
			for _, a := range ages[id] {
				switch first := answers[i][id]; {
				case a.isSettled():
				case first.err != nil:
					a.err = first.err
				default:
					a.narrow(now, asked, first.value)
				}
			}
		}
	}
}
