package serverlog

import (
	"cmp"
	"math"
	"slices"
)

const (
	sampleSize = 1024
	// Events within burstTime of the first count as one burst. When a process dies, all its consumers
	// time out within one heartbeat.
	burstTime = 3 * second
)

// sample counts distinct line events in bounded memory. It keeps the ones with the smallest identities. Those are
// hashes, so the sample is fair and does not depend on the order of the lines. The share of copies in the sample then
// estimates the share among all the lines.
type sample struct {
	lines int
	kept  []sampledLine
	// limit, once some have been dropped, is the greatest identity that is still kept.
	limit uint64
}

type sampledLine struct {
	identity uint64
	time     millis
	copies   int
}

func (s *sample) add(identity uint64, time millis) {
	s.lines++
	if s.limit != 0 && identity > s.limit {
		return
	}
	s.kept = append(s.kept, sampledLine{identity, time, 1})
	if len(s.kept) >= sampleSize*3/2 {
		s.compact()
	}
}

func (s *sample) compact() {
	slices.SortFunc(s.kept, func(a, b sampledLine) int { return cmp.Compare(a.identity, b.identity) })
	merged := s.kept[:0]
	for _, k := range s.kept {
		if last := len(merged) - 1; last >= 0 && merged[last].identity == k.identity {
			merged[last].time = min(merged[last].time, k.time)
			merged[last].copies += k.copies
		} else {
			merged = append(merged, k)
		}
	}
	s.kept = merged
	if len(merged) > sampleSize {
		s.kept = merged[:sampleSize]
		s.limit = merged[sampleSize-1].identity
	}
}

// count returns the number of distinct line events. It is exact if none was dropped, or if all the
// kept ones have the same number of copies.
func (s *sample) count() (n int, exact bool) {
	s.compact()
	copies, even := 0, true
	for _, k := range s.kept {
		copies += k.copies
		even = even && k.copies == s.kept[0].copies
	}
	return int(math.Round(float64(s.lines) * float64(len(s.kept)) / float64(copies))), even || s.limit == 0
}

// busiestHour returns the most bursts in any one hour. It may be too low if some line events were dropped.
func (s *sample) busiestHour() int {
	times := make([]millis, len(s.kept))
	for i, k := range s.kept {
		times[i] = k.time
	}
	slices.Sort(times)
	var bursts []millis
	most := 0
	for _, time := range times {
		if len(bursts) > 0 && time-bursts[len(bursts)-1] <= burstTime {
			continue
		}
		bursts = append(bursts, time)
		for time-bursts[0] > hour {
			bursts = bursts[1:]
		}
		most = max(most, len(bursts))
	}
	return most
}
