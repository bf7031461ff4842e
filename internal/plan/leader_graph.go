package plan

import "slices"

// candidates are the brokers that may be a partition's preferred leader. The first is counted as that now.
type candidates struct {
	brokers []int
	// displaced means that today's preferred leader is not among them, so that each is as much of a change.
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
	evenOut(load, g)
	return g.holder
}

// leaderGraph is the [graph] whose items are the partitions' leaderships.
type leaderGraph struct {
	choices []candidates
	holder  []int
	// items are the partitions that could be handed over, by giver, taker and cost plus one. Some have since left.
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
		if class := g.cost(item, at, to) + 1; to != at {
			g.counts[at][to][class]++
			g.items[at][to][class] = append(g.items[at][to][class], item)
		}
	}
}

func (g *leaderGraph) hand(from, to int) (others []int, ok bool) {
	cost, _ := g.cheapest(from, to)
	items := &g.items[from][to][cost+1]
	item := -1
	for item < 0 || g.holder[item] != from {
		item, *items = (*items)[len(*items)-1], (*items)[:len(*items)-1]
	}
	for _, other := range g.choices[item].brokers {
		if other != from {
			g.counts[from][other][g.cost(item, from, other)+1]--
		}
	}
	g.place(item, to)
	return nil, true
}
