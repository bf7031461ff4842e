package live

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/kafvet/kafvet/cluster"
)

// sample watches the traffic and the groups, in one window.
func (r *reader) sample(ctx context.Context) {
	r.Progress(fmt.Sprintf("watching the cluster for %s", r.Sample))
	var wg sync.WaitGroup
	known := r.initialLayout()
	if r.wants(cluster.Groups) && r.requireGroupAPIs() {
		wg.Go(func() { r.watchGroups(ctx, known) })
	}
	if r.wants(cluster.Traffic) {
		r.sampleTraffic(ctx, known)
	}
	wg.Wait()
}

// sampleTraffic measures how fast each partition grows, from its leader's end
// offset at both ends of the window. No record is fetched.
func (r *reader) sampleTraffic(ctx context.Context, known layout) {
	before := known.endOffsets(ctx, slices.Collect(maps.Keys(known.leaders)))
	if err := sleep(ctx, r.Sample); err != nil {
		r.fail(cluster.Traffic, "the traffic", err)
		return
	}
	for id, last := range known.endOffsets(ctx, slices.Collect(maps.Keys(before))) {
		first := before[id]
		rate := float64(max(0, last.offset-first.offset)) / last.receivedAt.Sub(first.receivedAt).Seconds()
		r.partitionAt(id.topic, id.id).RecordsPerSecond = new(math.Round(rate*10) / 10)
	}
	r.markObserved(cluster.Traffic)
}

// endOffsets reads the partitions' end offsets, and follows leaders that move. It leaves out partitions that are
// offline or deleted. It also leaves out those that fail, and records a gap for them.
func (l layout) endOffsets(ctx context.Context, ids []partitionID) map[partitionID]listedOffset {
	ctx, cancel := context.WithTimeout(ctx, l.Timeout)
	defer cancel()
	ends := map[partitionID]listedOffset{}
	stale := false
	failed, _ := retry(ctx, func() (failed map[partitionID]error, err error) {
		if stale {
			l = l.refreshed(ctx)
		}
		answers := l.listOffsetsAt(ctx, ids, latestOffset, readUncommitted)
		failed = map[partitionID]error{}
		stale = true
		for _, id := range ids {
			if end := answers[id]; end.err == nil {
				ends[id] = end.value
			} else if !l.isDeleted(id, end.err) && !isUnknowable(end.err) {
				failed[id] = end.err
				err = moreRetriable(err, end.err)
			}
		}
		ids = slices.Collect(maps.Keys(failed))
		return failed, err
	})
	for id, err := range failed {
		l.fail(cluster.Traffic, fmt.Sprintf("the traffic of broker %d", l.leaders[id]), asDenial(err, aclDescribeTopics))
	}
	return ends
}
