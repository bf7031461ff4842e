package cluster

import "slices"

// deriveGroups recomputes everything that follows from the groups' offsets.
func (d *Document) deriveGroups() {
	if len(d.Groups) == 0 {
		return
	}
	topics := make(map[string]*Topic, len(d.Topics))
	for i := range d.Topics {
		topics[d.Topics[i].Name] = &d.Topics[i]
	}
	for i := range d.Groups {
		d.Groups[i].derive()
		if d.Has(Topics) {
			d.deriveRetention(&d.Groups[i], topics)
		}
	}
}

func (g *Group) derive() {
	*g = Group{
		Name: g.Name, Type: g.Type, State: g.State, Members: g.Members, Incomplete: g.Incomplete,
		Partitions: g.Partitions, Window: g.Window, Trend: g.Trend,
	}
	var total int64
	for i := range g.Partitions {
		p := &g.Partitions[i]
		p.Lag = nil
		if p.Member != "" {
			g.Assigned++
		}
		g.checkCommit(p)
		lag, known := p.Behind()
		if !known {
			continue
		}
		p.Lag = &lag
		total += lag
		if !g.Incomplete {
			g.Lag = &total
		}
		g.Backlog += p.Backlog()
		if p.Seconds != nil {
			g.Oldest = g.Oldest.add(p, *p.Seconds)
		}
		// Every partition stands still between two commits, so only the longest standstills count.
		switch readable := p.Readable(); {
		case p.StillSeconds <= 0:
		case p.mustHoldRecord(readable):
			g.Still = g.Still.addIfHighest(p, p.StillSeconds)
		case p.mayHoldRecord(readable):
			g.MaybeStill = g.MaybeStill.addIfHighest(p, p.StillSeconds)
		}
		if p.Start == nil {
			continue
		}
		switch deleted := *p.Start - *p.Committed; {
		case p.mustHoldRecord(deleted):
			g.Lost = g.Lost.add(p, deleted)
		case p.mayHoldRecord(deleted):
			g.MaybeLost = g.MaybeLost.add(p, deleted)
		}
	}
}

// mustHoldRecord reports whether the next n offsets from the commit are too many to all be transaction markers.
func (p *GroupPartition) mustHoldRecord(n int64) bool { return n > p.MaxMarkers }

// mayHoldRecord reports whether the next n offsets from the commit could include a record.
func (p *GroupPartition) mayHoldRecord(n int64) bool { return n > 0 && !p.OnlyMarkers }

// addIfHighest is like add, but counts only the partitions that share the highest value.
func (w *Worst) addIfHighest(p *GroupPartition, value int64) *Worst {
	switch {
	case w != nil && value < w.Value:
		return w
	case w != nil && value > w.Value:
		w = nil
	}
	return w.add(p, value)
}

// add counts a partition, and makes it the worst if its value is the highest so far. The receiver may be nil.
func (w *Worst) add(p *GroupPartition, value int64) *Worst {
	if w == nil {
		w = &Worst{Value: -1}
	}
	w.Partitions++
	if value > w.Value {
		w.Value, w.Partition, w.Member = value, p.Name(), p.Member
		w.HeldAt = nil
		if p.Committed != nil && p.Readable() <= p.MaxMarkers {
			w.HeldAt = p.OpenTransaction
		}
	}
	return w
}

// checkCommit sets PastEnd if the commit is beyond the log's end, and Uncommitted if a member has never committed.
func (g *Group) checkCommit(p *GroupPartition) {
	switch {
	case p.End == nil:
	case p.Committed != nil && *p.Committed > *p.End:
		g.PastEnd = g.PastEnd.add(p, *p.Committed-*p.End)
		if g.PastEnd.Partition == p.Name() {
			g.PastEnd.End = p.End
		}
	case p.Committed == nil && p.Member != "" && !g.Incomplete:
		records := *p.End
		if p.Start != nil {
			records -= *p.Start
		}
		if records > 0 {
			g.Uncommitted = g.Uncommitted.add(p, records)
		}
	}
}

// deriveRetention finds the partition whose oldest unread record is the closest to being deleted.
func (d *Document) deriveRetention(g *Group, topics map[string]*Topic) {
	for i := range g.Partitions {
		p := &g.Partitions[i]
		if p.Backlog() == 0 || p.OnlyMarkers {
			continue
		}
		if percent, known := d.retentionUsed(topics[p.Topic], p); !known {
			g.UnknownRetention = p.Topic
		} else if percent > 0 {
			g.RetentionUsed = g.RetentionUsed.addIfHighest(p, percent)
		}
	}
}

// retentionUsed returns how close a group's oldest unread record in a partition is to deletion, by age or by size,
// in percent. It returns false if the topic's retention is not known.
func (d *Document) retentionUsed(t *Topic, p *GroupPartition) (percent int64, known bool) {
	if t == nil {
		return 0, false
	}
	policy := d.TopicSetting(t, "cleanup.policy").Value
	if !policy.IsZero() && !slices.Contains(policy.List(), "delete") {
		return 0, true
	}
	maxAge, known := d.TopicSetting(t, "retention.ms").Value.Int()
	if policy.IsZero() || !known {
		return 0, false
	}
	var used float64
	if maxAge > 0 && p.Seconds != nil {
		used = float64(*p.Seconds) * 1000 / float64(maxAge)
	}
	if maxBytes, _ := d.TopicSetting(t, "retention.bytes").Value.Int(); maxBytes > 0 {
		used = max(used, p.unreadBytes(t)/float64(maxBytes))
	}
	return int64(100 * min(used, 1)), true
}

// unreadBytes estimates the size of the unread records, assuming that all are the same size. Without sizes it is 0.
func (p *GroupPartition) unreadBytes(t *Topic) float64 {
	if p.ID < 0 || int(p.ID) >= len(t.Partitions) || p.Start == nil || *p.End <= *p.Start {
		return 0
	}
	partition := t.Partitions[p.ID]
	if partition.ID != p.ID || partition.Bytes == nil {
		return 0
	}
	return float64(*partition.Bytes) * float64(p.Backlog()) / float64(*p.End-*p.Start)
}
