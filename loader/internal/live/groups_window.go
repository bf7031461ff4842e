package live

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/state"
)

// The sample window is divided into at most maxSteps steps, each at least minStep long.
const (
	maxSteps = 10
	minStep  = 500 * time.Millisecond
)

// groupHistory is what the scans so far have shown of a group.
type groupHistory struct {
	since       time.Time
	lags        []int64
	rebalancing bool
	partitions  map[partitionID]*partitionHistory
}

// partitionHistory is what the scans so far have shown of one of a group's partitions.
type partitionHistory struct {
	since                    time.Time
	firstCommitted, firstEnd int64
	lags                     []int64
	// The fields below are reset whenever the commit moves or the partition has no member.
	committed int64
	assigned  bool
	backlog   []backlogSample
}

// backlogSample says how many offsets were waiting to be read at one scan.
type backlogSample struct {
	since   time.Time
	offsets int64
}

// watchGroups scans the groups several times, from the start of the window to its end.
func (r *reader) watchGroups(ctx context.Context, known layout) {
	histories := map[string]*groupHistory{}
	var previous *groupScan
	steps := min(max(1, r.Sample/minStep), maxSteps)
	var start time.Time
	for step := time.Duration(0); step < steps && ctx.Err() == nil; step++ {
		if step > 0 && time.Since(start) > r.Sample*(step+1)/steps {
			continue // a slow scan must not stretch the window
		}
		_ = sleep(ctx, time.Until(start.Add(r.Sample*step/steps))) // the last scan reports an interruption
		scanCtx, cancel := context.WithTimeout(ctx, r.Timeout)
		s := scanGroups(scanCtx, known, false)
		cancel()
		if step == 0 {
			start = s.at
		}
		s.addToHistories(histories, previous)
		previous = s
		known = s.layout
		r.forgetHung()
	}
	_ = sleep(ctx, time.Until(start.Add(r.Sample)))
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	// Refresh the layout: a broker that joined meanwhile may have taken over groups, and no error would show that.
	last := scanGroups(ctx, known.refreshed(ctx), true)
	last.addToHistories(histories, previous)
	for name, group := range last.groups {
		if h := histories[name]; h != nil && h.since.Before(last.at) {
			h.applyWindow(group, last.at)
		} else if !group.Incomplete {
			r.recordGap(cluster.Gap{
				Resource: group.Resource(), Section: cluster.Window, Cause: cluster.Unreadable,
				Reason: "a group could be read only at the end of the window",
			})
		}
	}
	r.applyGroups(last)
	r.markObserved(cluster.Window)
}

func (s *groupScan) addToHistories(histories map[string]*groupHistory, previous *groupScan) {
	for name, group := range s.groups {
		if group.State == "" {
			continue
		}
		h := histories[name]
		if h == nil {
			h = &groupHistory{since: s.at, rebalancing: true, partitions: map[partitionID]*partitionHistory{}}
			if previous != nil && previous.groups[name] == nil && !previous.mayLackGroups() {
				// The group is new, so it had no lag at the previous scan.
				h.since = previous.at
				h.lags = []int64{0}
				h.rebalancing = false
			}
			histories[name] = h
		}
		h.add(group, s.at)
	}
}

func (h *groupHistory) add(group *cluster.Group, at time.Time) {
	rebalancing := group.State == cluster.GroupRebalancing
	var total int64
	for i := range group.Partitions {
		p := &group.Partitions[i]
		lag, known := p.Behind()
		if !known {
			continue
		}
		total += lag
		ph := h.partitions[idOf(p)]
		if ph == nil {
			ph = &partitionHistory{since: at, firstCommitted: *p.Committed, firstEnd: *p.End, committed: *p.Committed}
			h.partitions[idOf(p)] = ph
		}
		ph.lags = append(ph.lags, lag)
		// A rebalance does not count as having no member. It hides the assignments, and a consumer that is stuck on a record
		// causes one rebalance after another.
		unowned := p.Member == "" && !rebalancing
		if ph.committed != *p.Committed || unowned {
			ph.committed = *p.Committed
			ph.assigned = false
			ph.backlog = nil
		}
		ph.assigned = ph.assigned || p.Member != ""
		if !unowned {
			ph.backlog = append(ph.backlog, backlogSample{at, p.Readable()})
		}
	}
	h.rebalancing = h.rebalancing && rebalancing
	if !group.Incomplete {
		h.lags = append(h.lags, total)
	}
}

// applyWindow adds the rates and trends of the whole window to the group from the last scan.
func (h *groupHistory) applyWindow(group *cluster.Group, end time.Time) {
	group.Window = &cluster.GroupWindow{Seconds: wholeSeconds(end.Sub(h.since)), Rebalancing: h.rebalancing}
	if len(h.lags) > 1 {
		group.Window.LowestLag = slices.Min(h.lags)
	}
	var allConsumed, allProduced float64
	for i := range group.Partitions {
		p := &group.Partitions[i]
		ph := h.partitions[idOf(p)]
		if _, known := p.Behind(); !known || ph == nil || !ph.since.Before(end) {
			continue
		}
		watched := end.Sub(ph.since)
		consumed := float64(max(0, *p.Committed-ph.firstCommitted)) / watched.Seconds()
		produced := float64(max(0, *p.End-ph.firstEnd)) / watched.Seconds()
		allConsumed += consumed
		allProduced += produced
		p.Rates = new(ratesOf(consumed, produced, ph.lags))
		p.StillSeconds = ph.stillSeconds(p, end)
		// Every unread record arrived during the window, so none is older, whatever timestamp its producer set.
		if p.Seconds != nil && *p.Committed >= ph.firstEnd {
			p.Seconds = new(min(*p.Seconds, wholeSeconds(watched)))
		}
	}
	group.Window.Rates = ratesOf(allConsumed, allProduced, h.lags)
}

// stillSeconds returns how long a record has waited for the commit to move. If all the unread offsets may be markers,
// it returns how long those have waited.
func (ph *partitionHistory) stillSeconds(p *cluster.GroupPartition, end time.Time) int64 {
	var markers int64
	if p.Readable() > p.MaxMarkers {
		markers = p.MaxMarkers
	}
	first := slices.IndexFunc(ph.backlog, func(b backlogSample) bool { return b.offsets > markers })
	if first < 0 || !ph.assigned || p.OnlyMarkers {
		return 0
	}
	return wholeSeconds(end.Sub(ph.backlog[first].since))
}

func wholeSeconds(d time.Duration) int64 { return int64(d / time.Second) }

// ratesOf rounds the rates and adds the trend. A healthy lag is a sawtooth, so it rises or falls only if the lags in
// the first and last thirds of the scans do not overlap.
func ratesOf(consumed, produced float64, lags []int64) cluster.Rates {
	return cluster.Rates{
		Consumed: math.Round(consumed*1000) / 1000,
		Produced: math.Round(produced*1000) / 1000,
		Trend:    state.Trend(lags),
	}
}
