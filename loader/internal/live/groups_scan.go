package live

import (
	"context"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/kafvet/kafvet/cluster"
)

// groupScan is the state of all the groups at one moment.
type groupScan struct {
	layout
	at time.Time
	// starts holds the log start offsets. It is nil if the scan does not need them.
	starts     offsetResults
	hasDetails bool

	// resultsMu guards groups and pendingGaps.
	resultsMu   sync.Mutex
	groups      map[string]*cluster.Group
	pendingGaps []pendingGap
}

// scanGroups scans the groups, and tries again while a retry might clear an error. Only the last scan of a run reads
// the start offsets and adds the details.
func scanGroups(ctx context.Context, known layout, isLast bool) *groupScan {
	var starts offsetResults
	if isLast {
		starts = offsetResults{}
	}
	stale := false
	s, _ := retry(ctx, func() (*groupScan, error) { // the scan holds its own errors
		if stale {
			known = known.refreshed(ctx)
		}
		stale = true
		s := scanOnce(ctx, known, starts)
		// Kafka Streams deletes the records that it has committed. If it did both after the commits were read, the commit
		// only seems to be before the start. So compare newer commits with the same start offsets.
		if s.hasCommitBeforeStart() {
			if again := scanOnce(ctx, known, starts); ctx.Err() == nil {
				s = again
			}
		}
		if isLast && retryClassOf(s.mostRetriableError()) == noRetry {
			s.addDetails(ctx)
		}
		return s, s.mostRetriableError()
	})
	if isLast && !s.hasDetails {
		s.addDetails(ctx)
	}
	return s
}

func scanOnce(ctx context.Context, known layout, starts offsetResults) *groupScan {
	s := &groupScan{layout: known, at: time.Now(), starts: starts, groups: map[string]*cluster.Group{}}
	s.readCoordinators(ctx)
	s.readLogOffsets(ctx)
	return s
}

func (s *groupScan) mostRetriableError() (err error) {
	for _, gap := range s.pendingGaps {
		err = moreRetriable(err, gap.err)
	}
	return err
}

func (s *groupScan) hasCommitBeforeStart() bool {
	for _, p := range s.partitions() {
		if p.Start != nil && p.Committed != nil && *p.Committed < *p.Start {
			return true
		}
	}
	return false
}

func (s *groupScan) partitions() iter.Seq2[*cluster.Group, *cluster.GroupPartition] {
	return func(yield func(*cluster.Group, *cluster.GroupPartition) bool) {
		for _, group := range s.groups {
			for i := range group.Partitions {
				if !yield(group, &group.Partitions[i]) {
					return
				}
			}
		}
	}
}

func (s *groupScan) addPendingGap(gap pendingGap) {
	s.resultsMu.Lock()
	defer s.resultsMu.Unlock()
	s.pendingGaps = append(s.pendingGaps, gap)
	if group := s.groups[gap.group]; group != nil && gap.key == "" {
		group.Incomplete = true
	}
}

// mayLackGroups reports whether some groups may be missing altogether.
func (s *groupScan) mayLackGroups() bool {
	return slices.ContainsFunc(s.pendingGaps, func(gap pendingGap) bool { return gap.group == "" })
}
