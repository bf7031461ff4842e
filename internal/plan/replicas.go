package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// ReplicaGoal says what a move of replicas must achieve.
type ReplicaGoal struct {
	// Replicas is the least number of replicas, by topic.
	Replicas map[string]int
	// Spread are the topics whose replicas are to be spread over the racks.
	Spread map[string]bool
	// Even asks for the brokers' counts of replicas to be evened out.
	Even bool
	// Drain are the brokers to empty. If the others' counts are even, they stay so.
	Drain []int32
	// Chosen reports whether a topic may be changed.
	Chosen func(topic string) bool
	// MaxDiskPercent is how full a disk may become.
	MaxDiskPercent float64
}

// ReplicaPlan is a reassignment that copies data.
type ReplicaPlan struct {
	Forward, Rollback Reassignment
	// Copies counts the new replicas. Bytes is their size, or nil if that is not known.
	Copies int
	Bytes  *int64
	// Unmet is what the goal asked for and the plan does not do.
	Unmet []Unmet
	// Skipped are the partitions that could not be moved to even out the counts, and had no other reason to move.
	Skipped LeftOut
	// Stalls are the topics whose min ISR is above their number of replicas. Kafka caps the min ISR at that number, and a
	// move raises the number at once. So they refuse acks=all writes until the new replicas have caught up.
	Stalls []string
	// Mixed are those of the Stalls in which some partitions have more replicas than others. A lower min ISR during the
	// move weakens those partitions.
	Mixed []string
	// UnknownMinISR are the topics of one or two replicas that may stall too, as their min ISR is not known.
	UnknownMinISR []string
	// Grown are the topics that get more replicas.
	Grown []string
	// UnknownDisks are the brokers that get replicas, and whose free space is not known.
	UnknownDisks []int32
	// DownSources are the drained brokers that lose replicas and are not up. Kafka's tool fails to throttle those.
	DownSources []int32
	// NeedsElection means that some partition keeps its present leader, but gets another preferred one.
	NeedsElection bool
	// Before and After count the replicas of each broker that is up and stays.
	Before, After map[int32]int
	// Remaining counts the replicas that are left on the drained brokers.
	Remaining int
}

// Unmet is a topic that falls short of the goal, with the reason as a phrase.
type Unmet struct{ Topic, Reason string }

// Replicas plans the moves that reach a goal. A new replica goes to a rack that has the fewest replicas of its
// partition. Within that rule, the plan first copies as few replicas as possible, and then leaves the counts as even as
// possible. If the goal asks for even counts, those two priorities are swapped. If a disk is too full for a replica,
// the plan may not be optimal.
func Replicas(doc *cluster.Document, goal ReplicaGoal) ReplicaPlan {
	l := newLayout(doc, goal)
	plan := ReplicaPlan{Before: stayingByID(l.brokerIndex, l.load), Skipped: LeftOut{}}
	even := goal.Even || len(goal.Drain) > 0 && countGap(plan.Before) <= 1

	var required, optional []*placement
	for i := range doc.Topics {
		topic := &doc.Topics[i]
		if !goal.Chosen(topic.Name) {
			continue
		}
		replicas, spread := goal.Replicas[topic.Name], goal.Spread[topic.Name]
		for j := range topic.Partitions {
			p := &topic.Partitions[j]
			drains := slices.ContainsFunc(p.Replicas, func(id int32) bool { return slices.Contains(goal.Drain, id) })
			needsReplicas := len(p.Replicas)-len(p.Observers) < replicas
			if drains || needsReplicas || spread && l.isRackExposed(topic, l.indexes(p.Replicas)) {
				required = append(required, l.newPlacement(topic, p, goal.Drain))
			} else if even {
				optional = append(optional, l.newPlacement(topic, p, goal.Drain))
			}
		}
	}

	// The largest go first, while the disks have the most room.
	slices.SortStableFunc(required, func(a, b *placement) int { return cmp.Compare(b.bytes, a.bytes) })
	var movable []*placement
	for _, p := range required {
		if p.unmet == "" && l.place(p, goal.Replicas[p.topic.Name], goal.Spread[p.topic.Name]) {
			movable = append(movable, p)
		}
	}
	for _, p := range optional {
		switch {
		case p.unmet != "":
			plan.Skipped.add(p.unmet, p.topic.Name, p.partition.ID)
		case p.stalls():
			plan.Skipped.add("a move would stall acks=all writes", p.topic.Name, p.partition.ID)
		default:
			movable = append(movable, p)
		}
	}
	l.evenOutReplicas(movable, even)

	moved := slices.DeleteFunc(movable, func(p *placement) bool { return p.copies() == 0 })
	slices.SortFunc(moved, comparePlacements)
	l.chooseLeaders(moved, goal.Even)
	plan.Unmet = unmetOf(required)
	plan.fillIn(l, moved)
	return plan
}

// countGap returns how far apart the highest and the lowest count are.
func countGap(counts map[int32]int) int {
	if len(counts) == 0 {
		return 0
	}
	values := slices.Collect(maps.Values(counts))
	return slices.Max(values) - slices.Min(values)
}

// unmetOf gathers the partitions of a topic that fall short for the same reason.
func unmetOf(placements []*placement) (unmet []Unmet) {
	short := slices.DeleteFunc(slices.Clone(placements), func(p *placement) bool { return p.unmet == "" })
	slices.SortFunc(short, comparePlacements)
	partitions := map[Unmet][]int32{}
	for _, p := range short {
		key := Unmet{p.topic.Name, p.unmet}
		if partitions[key] == nil {
			unmet = append(unmet, key)
		}
		partitions[key] = append(partitions[key], p.partition.ID)
	}
	for i, key := range unmet {
		unmet[i].Reason += " (" + withNoun("partition", partitions[key]) + ")"
	}
	return unmet
}

// fillIn sets the reassignment, and the fields that follow from it. moved must be sorted by topic.
func (r *ReplicaPlan) fillIn(l *layout, moved []*placement) {
	r.Forward, r.Rollback, r.Bytes = newReassignment(), newReassignment(), new(int64)
	r.After = stayingByID(l.brokerIndex, l.load)
	unknownDisks := map[int32]bool{}
	for _, p := range moved {
		name, replicas := Partition{p.topic.Name, p.partition.ID}, l.ids(p.now)
		r.Forward.Partitions = append(r.Forward.Partitions, Assignment{name, replicas})
		r.Rollback.Partitions = append(r.Rollback.Partitions, Assignment{name, p.partition.Replicas})
		r.Copies += p.copies()
		if p.partition.Bytes == nil {
			r.Bytes = nil
		} else if r.Bytes != nil {
			*r.Bytes += p.bytes * int64(p.copies())
		}
		if p.stalls() {
			r.addStall(p.topic)
		} else if p.topic.StrictestMinISR == 0 && len(p.old) <= safeMinISR {
			r.UnknownMinISR = append(r.UnknownMinISR, name.Topic)
		}
		if len(p.now) > len(p.old) {
			r.Grown = append(r.Grown, name.Topic)
		}
		if leader := p.partition.Leader; p.now[0] != p.old[0] && slices.Contains(replicas[1:], leader) {
			r.NeedsElection = true
		}
		for _, b := range p.now {
			if !slices.Contains(p.old, b) && len(l.brokers[b].node.LogDirs) == 0 {
				unknownDisks[l.brokers[b].id] = true
			}
		}
	}
	r.UnknownMinISR = slices.Compact(r.UnknownMinISR)
	r.Grown = slices.Compact(r.Grown)
	r.UnknownDisks = slices.Sorted(maps.Keys(unknownDisks))
	for i, b := range l.brokers {
		if b.leaving {
			r.Remaining += l.load[i]
		}
		if !b.up && slices.ContainsFunc(moved, func(p *placement) bool { return slices.Contains(p.old, i) }) {
			r.DownSources = append(r.DownSources, b.id)
		}
	}
}

// addStall records that a partition of a topic stalls. The partitions must come in the order of their topics.
func (r *ReplicaPlan) addStall(topic *cluster.Topic) {
	if n := len(r.Stalls); n > 0 && r.Stalls[n-1] == topic.Name {
		return
	}
	r.Stalls = append(r.Stalls, topic.Name)
	hasMore := func(p cluster.Partition) bool { return len(p.Replicas)-len(p.Observers) > topic.ReplicationFactor }
	if slices.ContainsFunc(topic.Partitions, hasMore) {
		r.Mixed = append(r.Mixed, topic.Name)
	}
}
