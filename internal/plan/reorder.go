package plan

import (
	"cmp"
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// ReorderGoal says what a change of preferred leaders must achieve.
type ReorderGoal struct {
	// ByTraffic evens out records per second, in place of the counts.
	ByTraffic bool
	// Demote are the brokers that are to lead nothing.
	Demote []int32
	// Chosen reports whether a topic may be changed.
	Chosen func(topic string) bool
}

// Reordering is a change of preferred leaders that moves no data.
type Reordering struct {
	Forward, Rollback Reassignment
	// Before and After count the partitions that prefer each broker that is up and not demoted.
	Before, After map[int32]int
	// TrafficBefore and TrafficAfter add up the records per second of those partitions, if the goal is ByTraffic.
	TrafficBefore, TrafficAfter map[int32]float64
	// LeftOut are the partitions that cannot be reassigned.
	LeftOut LeftOut
	// Stuck are the partitions that a demoted broker goes on leading, or that go on preferring one.
	Stuck LeftOut
	// Leaving counts the partitions that demoted brokers lead now, and lose at the election.
	Leaving int
}

// reorderable is a partition whose replicas may change places.
type reorderable struct {
	Assignment
	candidates
	rate   float64
	leader int
}

// Reorder evens out preferred leaders over the whole cluster, changing only the chosen topics. Every new preferred
// leader is in sync. When it evens out counts, the result has the lowest possible sum of squares, and changes as few
// leaders as that allows.
func Reorder(doc *cluster.Document, goal ReorderGoal) Reordering {
	r := Reordering{Forward: newReassignment(), Rollback: newReassignment(), LeftOut: LeftOut{}, Stuck: LeftOut{}}
	list := listBrokers(doc, goal.Demote)
	for i, b := range list.brokers {
		// Kafka still sees a broker that did not answer kafvet as up, so it may get leaders. The exception is a demotion,
		// whose purpose is safety.
		if b.isSilent() {
			list.brokers[i].up = true
			list.brokers[i].usable = goal.Demote == nil
		}
	}
	load := leaderLoad{counts: make([]int, len(list.brokers)), rates: make([]float64, len(list.brokers))}
	var free []*reorderable
	for i := range doc.Topics {
		topic := &doc.Topics[i]
		chosen := goal.Chosen(topic.Name)
		for j := range topic.Partitions {
			p := &topic.Partitions[j]
			first := list.index[p.Replicas[0]]
			rate := *cmp.Or(p.RecordsPerSecond, new(float64))
			load.counts[first]++
			load.rates[first] += rate
			if c, ok := r.candidatesOf(list, topic.Name, p, chosen); ok {
				free = append(free, &reorderable{Assignment{Partition{topic.Name, p.ID}, p.Replicas}, c, rate, first})
			}
		}
	}

	r.Before = stayingByID(list, load.counts)
	if goal.ByTraffic {
		r.TrafficBefore = stayingByID(list, load.rates)
		load.balance(slices.DeleteFunc(slices.Clone(free), func(p *reorderable) bool { return !p.displaced }))
		load.evenOutTraffic(list, free)
		r.TrafficAfter = stayingByID(list, load.rates)
	} else {
		load.balance(free)
	}
	r.After = stayingByID(list, load.counts)

	for _, p := range free {
		if replicas := list.reordered(p); !slices.Equal(replicas, p.Replicas) {
			r.Forward.Partitions = append(r.Forward.Partitions, Assignment{p.Partition, replicas})
			r.Rollback.Partitions = append(r.Rollback.Partitions, p.Assignment)
		}
	}
	return r
}

// candidatesOf returns the brokers that a partition may prefer. If it cannot be reordered, it notes why.
func (r *Reordering) candidatesOf(
	list brokerIndex, topic string, p *cluster.Partition, chosen bool,
) (c candidates, ok bool) {
	demoted := func(id int32) bool { return id != cluster.NoLeader && list.brokers[list.index[id]].leaving }
	mustLeave := demoted(p.Leader) || demoted(p.Replicas[0])
	reason := list.whyUnmovable(p, nil)
	for i, id := range p.Replicas {
		b := list.index[id]
		mayStay := i == 0 && !mustLeave
		if mayStay || list.brokers[b].usable && slices.Contains(p.ISR, id) {
			c.brokers = append(c.brokers, b)
		}
	}
	switch {
	case !chosen && mustLeave:
		r.Stuck.add("not among the chosen topics", topic, p.ID)
	case !chosen:
	case reason != "" && mustLeave:
		r.Stuck.add(reason, topic, p.ID)
	case reason != "":
		r.LeftOut.add(reason, topic, p.ID)
	case c.brokers == nil:
		r.Stuck.add("no other broker has a replica in sync and can lead", topic, p.ID)
	default:
		if demoted(p.Leader) {
			r.Leaving++
		}
		c.displaced = c.brokers[0] != list.index[p.Replicas[0]]
		return c, true
	}
	return c, false
}

// reordered returns a partition's replicas with its new leader first and the demoted brokers last. The order matters
// because, when a leader fails, Kafka takes the first replica that is in sync.
func (l brokerIndex) reordered(p *reorderable) []int32 {
	rank := func(id int32) int {
		switch b := l.index[id]; {
		case b == p.leader:
			return -1
		case l.brokers[b].leaving:
			return 1
		}
		return 0
	}
	replicas := slices.Clone(p.Replicas)
	slices.SortStableFunc(replicas, func(a, b int32) int { return rank(a) - rank(b) })
	return replicas
}

// leaderLoad is, by broker, the number of partitions that prefer it and their records per second.
type leaderLoad struct {
	counts []int
	rates  []float64
}

func (l leaderLoad) move(p *reorderable, to int) {
	l.counts[p.leader]--
	l.counts[to]++
	l.rates[p.leader] -= p.rate
	l.rates[to] += p.rate
	p.leader = to
}

// balance chooses the leaders of some partitions so that the counts are as even as can be.
func (l leaderLoad) balance(partitions []*reorderable) {
	choices := make([]candidates, len(partitions))
	for i, p := range partitions {
		l.move(p, p.brokers[0])
		choices[i] = p.candidates
	}
	for i, leader := range balanceLeaders(slices.Clone(l.counts), choices) {
		l.move(partitions[i], leader)
	}
}
