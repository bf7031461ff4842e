package live

import (
	"cmp"
	"context"
	"maps"
	"sync"

	"github.com/kafvet/kafvet/cluster"
)

func idOf(p *cluster.GroupPartition) partitionID { return partitionID{p.Topic, p.ID} }

// readLogOffsets reads the end offsets and, if the scan needs them, the start offsets. It runs after the commits were
// read, so that no lag can be negative.
func (s *groupScan) readLogOffsets(ctx context.Context) {
	var ids, withoutStart []partitionID
	for _, p := range s.partitions() {
		ids = append(ids, idOf(p))
		if start, ok := s.starts[idOf(p)]; s.starts != nil && (!ok || start.err != nil) {
			withoutStart = append(withoutStart, idOf(p))
		}
	}
	var stable offsetResults
	var wg sync.WaitGroup
	wg.Go(func() { maps.Copy(s.starts, s.listOffsetsAt(ctx, withoutStart, earliestOffset, readUncommitted)) })
	ends := s.listOffsetsAt(ctx, ids, latestOffset, readUncommitted)
	if s.mayHaveTransactions() { // after the ends, or a new record would look like an open transaction
		stable = s.listOffsetsAt(ctx, ids, latestOffset, readCommitted)
	}
	wg.Wait()

	for _, group := range s.groups {
		kept := group.Partitions[:0]
		for _, p := range group.Partitions {
			id := idOf(&p)
			start, end := s.starts[id], ends[id]
			err := cmp.Or(end.err, start.err, stable[id].err)
			if s.isDeleted(id, err) {
				continue // its commits will soon be deleted too
			}
			if err != nil {
				s.addPendingGap(pendingGap{
					group: group.Name, what: "the offsets of topic " + p.Topic, err: asDenial(err, aclDescribeTopics),
				})
			} else {
				p.End = &end.value.offset
				if s.starts != nil {
					p.Start = &start.value.offset
				}
			}
			if first, ok := stable[id]; ok && err == nil && first.value.offset < end.value.offset {
				p.OpenTransaction = &first.value.offset
			}
			kept = append(kept, p)
		}
		group.Partitions = kept
	}
}
