package plan

import "slices"

// candidates are the brokers that may be a partition's preferred leader. The search starts with the first as leader.
type candidates struct {
	brokers []int
	// displaced means that today's preferred leader is not a candidate, so every choice is a change and costs the same.
	displaced bool
}

// balanceLeaders picks one of each partition's candidates, and updates load.
// It minimises first the sum of squared loads, and then the number of partitions that change.
func balanceLeaders(load []int, choices []candidates) (leaders []int) {
	n := len(load)
	g := &leaderGraph{
		choices: choices, holder: make([]int, len(choices)), counts: make([][][3]int32, n), items: make([][][3][]int, n),
	}
	for u := range n {
		g.counts[u], g.items[u] = make([][3]int32, n), make([][3][]int, n)
	}
	// Backwards, since the last item offered is the first taken.
	for item, c := range slices.Backward(choices) {
		g.place(item, c.brokers[0])
	}
	evenOutLoad(load, g)
	return g.holder
}

// leaderGraph is the [handoverGraph] whose items are the partitions' leaderships.
type leaderGraph struct {
	choices []candidates
	holder  []int
	// items are the partitions that could be handed over, by giver, taker and [costIndex]. A list may still hold
	// partitions that the giver has since handed on.
	items [][][3][]int
	// counts says how many of each list of items the giver still holds.
	counts [][][3]int32
}

func (g *leaderGraph) cheapest(from, to int) (cost int, ok bool) {
	for i, count := range &g.counts[from][to] {
		if count > 0 {
			return i - 1, true
		}
	}
	return 0, false
}

func (g *leaderGraph) cost(item, from, to int) int {
	switch c := g.choices[item]; {
	case !c.displaced && c.brokers[0] == from:
		return 1
	case !c.displaced && c.brokers[0] == to:
		return -1
	}
	return 0
}

func (g *leaderGraph) place(item, at int) {
	g.holder[item] = at
	for _, to := range g.choices[item].brokers {
		if to != at {
			class := costIndex(g.cost(item, at, to))
			g.counts[at][to][class]++
			g.items[at][to][class] = append(g.items[at][to][class], item)
		}
	}
}

func (g *leaderGraph) handOver(from, to int) (others []int, ok bool) {
	cost, _ := g.cheapest(from, to)
	items := &g.items[from][to][costIndex(cost)]
	item := -1
	for item < 0 || g.holder[item] != from {
		last := len(*items) - 1
		item = (*items)[last]
		*items = (*items)[:last]
	}
	for _, other := range g.choices[item].brokers {
		if other != from {
			g.counts[from][other][costIndex(g.cost(item, from, other))]--
		}
	}
	g.place(item, to)
	return nil, true
}
