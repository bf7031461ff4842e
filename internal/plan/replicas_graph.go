package plan

import (
	"cmp"
	"slices"
)

// evenOutReplicas moves replicas of some partitions until the brokers' counts are as even as the racks allow.
// Unless mayCopy is set, it makes no move that would add to the number of copies.
func (l *layout) evenOutReplicas(movable []*placement, mayCopy bool) {
	n := len(l.brokers)
	g := &replicaGraph{layout: l, mayCopy: mayCopy, held: make([][]*placement, n), offers: make([]offers, n)}
	for b := range n {
		g.offers[b] = offers{
			toRack: make([]countByCost, n), toBroker: make([]countByCost, n), searches: make([][3]search, n),
		}
	}

	// Small partitions move first. Among equals, going by their number keeps a topic from landing on one broker.
	slices.SortStableFunc(movable, func(a, b *placement) int {
		return cmp.Or(cmp.Compare(a.bytes, b.bytes), cmp.Compare(a.partition.ID, b.partition.ID))
	})
	for _, p := range movable {
		p.maxCrowding = l.crowding(p.now)
		for _, b := range p.now {
			g.held[b] = append(g.held[b], p)
		}
		g.count(p, 1)
	}
	evenOutLoad(slices.Clone(l.load), g) // the layout keeps its own counts
}

// replicaGraph is the [handoverGraph] whose items are replicas. A handover costs what it adds to the number of copies.
type replicaGraph struct {
	*layout
	mayCopy bool
	held    [][]*placement // by broker; also holds some that have since left
	offers  []offers       // by giver
}

// offers counts the replicas that one broker could hand to each other broker. The count for a taker is the sum of
// toAny, toRack and toBroker. That way a replica updates only a few counters, however many brokers there are.
type offers struct {
	toAny countByCost
	// toRack corrects toAny for the racks that have a replica of the partition.
	toRack []countByCost
	// toBroker corrects both for the brokers that have a replica of it, or had one before the plan.
	toBroker []countByCost
	searches [][3]search // by taker, and by [costIndex]
}

// countByCost has a count for each of the costs -1, 0 and 1.
type countByCost [3]int32

func costIndex(cost int) int { return cost + 1 }

// search is the state of the search for a replica that can go to one broker at one cost.
type search struct {
	// next is the index in the giver's list at which the search resumes.
	next int32
	// full means that none of those replicas fits on the taker's disk.
	full bool
}

// emptyRack stands for any rack that has no replica of a partition.
const emptyRack = -1

// count adds a partition's replicas to the offers of their brokers or, with a delta of -1, takes them out.
func (g *replicaGraph) count(p *placement, delta int32) {
	for _, from := range p.now {
		if !g.brokers[from].usable {
			continue
		}
		ifAllowed := func(rack int) int32 {
			if g.racksAllow(p, from, rack) {
				return delta
			}
			return 0
		}
		// The taker must copy the replica, unless it had one before the plan. If the giver's was itself a new copy, the
		// handover saves that copy.
		offers := &g.offers[from]
		asCopy, asReturn := costIndex(1-p.cost(from)), costIndex(0-p.cost(from))
		toAny := ifAllowed(emptyRack)
		offers.toAny[asCopy] += toAny
		for i, holder := range p.now {
			rack := g.rack[holder]
			toRack := ifAllowed(rack)
			if g.inRack(p.now[:i], rack) == 0 {
				offers.toRack[rack][asCopy] += toRack - toAny
			}
			offers.toBroker[holder][asCopy] -= toRack
		}
		for _, former := range p.old {
			if !slices.Contains(p.now, former) {
				back := ifAllowed(g.rack[former])
				offers.toBroker[former][asCopy] -= back
				offers.toBroker[former][asReturn] += back
			}
		}
	}
}

// racksAllow reports whether a replica may move to a rack.
func (g *replicaGraph) racksAllow(p *placement, from, rack int) bool {
	if g.rack[from] == rack {
		return true
	}
	growth := func(n int) int { return (n+1)*(n+1)*(n+1) - n*n*n }
	change := growth(g.inRack(p.now, rack)) - growth(g.inRack(p.now, g.rack[from])-1)
	return g.crowding(p.now)+change <= p.maxCrowding
}

func (g *replicaGraph) cheapest(from, to int) (cost int, ok bool) {
	if !g.brokers[to].usable {
		return 0, false
	}
	offers := &g.offers[from]
	for i, toAny := range offers.toAny {
		if toAny+offers.toRack[g.rack[to]][i]+offers.toBroker[to][i] > 0 && !offers.searches[to][i].full {
			cost = i - 1
			return cost, cost <= 0 || g.mayCopy
		}
	}
	return 0, false
}

func (g *replicaGraph) handOver(from, to int) (others []int, ok bool) {
	cost, ok := g.cheapest(from, to)
	if !ok {
		return nil, false
	}
	search := &g.offers[from].searches[to][costIndex(cost)]
	held := g.held[from]
	for range held {
		p := held[search.next]
		search.next = (search.next + 1) % int32(len(held))
		movable := slices.Contains(p.now, from) && !slices.Contains(p.now, to) && g.racksAllow(p, from, g.rack[to])
		if movable && p.cost(to)-p.cost(from) == cost && g.fits(p, to) {
			g.count(p, -1)
			g.replace(p, from, to)
			g.count(p, 1)
			g.held[to] = append(g.held[to], p)
			return p.now, true
		}
	}
	search.full = true
	return nil, false
}
