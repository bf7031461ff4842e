package plan

import (
	"cmp"
	"math"
	"slices"
)

// handoverGraph says which brokers can hand an item to which others. An item is a partition's leadership or a replica.
// A handover costs 1 if the item leaves the broker that has it today, -1 if it returns there, and 0 otherwise.
type handoverGraph interface {
	// cheapest returns the lowest cost at which an item can go from one broker to another, if any can.
	cheapest(from, to int) (cost int, ok bool)
	// handOver moves one item at that cost. If it turns out that none can move, cheapest must not offer that cost again.
	// It returns the other brokers whose offers may have changed.
	handOver(from, to int) (others []int, ok bool)
}

// evenOutLoad hands items between brokers, and updates load.
// It minimises first the sum of squared loads, and then the cost.
//
// This is a minimum-cost flow on a graph whose nodes are the brokers. Moving items only along shortest paths keeps the
// graph free of negative cycles. So the only improvements left are paths to a broker with at least two items fewer, and
// paths of negative cost to a broker with one fewer. When there is no such path, the result is optimal.
func evenOutLoad(load []int, g handoverGraph) {
	f := flow{g, load, make([][]hop, len(load))}
	for f.improve() {
	}
}

type flow struct {
	handoverGraph
	load []int
	// hops caches the hops that start at each broker. An entry is nil until it is needed, and is reset when it changes.
	hops [][]hop
}

// hop is one handover of a path.
type hop struct{ from, to, cost int }

func (f flow) hopsFrom(from int) []hop {
	if f.hops[from] == nil {
		f.hops[from] = []hop{}
		for to := range f.load {
			if cost, ok := f.cheapest(from, to); ok {
				f.hops[from] = append(f.hops[from], hop{from, to, cost})
			}
		}
	}
	return f.hops[from]
}

// improve makes one improvement, and reports whether there was any to make.
func (f flow) improve() bool {
	givers := make([]int, len(f.load))
	total := 0
	for u := range givers {
		givers[u] = u
		total += f.load[u]
	}
	slices.SortStableFunc(givers, func(a, b int) int { return cmp.Compare(f.load[b], f.load[a]) })
	for _, from := range givers {
		if f.load[from] == f.load[givers[len(givers)-1]] {
			break // no broker has fewer
		}
		distance, previous := f.shortestPaths(from)
		to := -1
		for v, d := range distance {
			gap := f.load[from] - f.load[v]
			helps := d != math.MaxInt && (gap >= 2 || gap == 1 && d < 0)
			if helps && (to < 0 || cmp.Or(cmp.Compare(f.load[v], f.load[to]), cmp.Compare(d, distance[to])) < 0) {
				to = v
			}
		}
		if to >= 0 {
			f.augment(from, to, previous, total/len(f.load))
			return true
		}
	}
	return false
}

// augment moves items along a path for as long as its cost stays the same, until its two ends are even. If the mean
// load lies between theirs, it stops when either reaches the mean.
func (f flow) augment(from, to int, previous []int, mean int) {
	n := (f.load[from] - f.load[to]) / 2
	if f.load[from] > mean && f.load[to] < mean {
		n = min(f.load[from]-mean, mean-f.load[to])
	}
	var path []hop // from the far end, so that no item is handed on twice
	for v := to; v != from; v = previous[v] {
		cost, _ := f.cheapest(previous[v], v)
		path = append(path, hop{previous[v], v, cost})
	}
	for range max(n, 1) {
		if slices.ContainsFunc(path, f.usedUp) {
			return
		}
		for _, h := range path {
			others, ok := f.handOver(h.from, h.to)
			f.hops[h.from], f.hops[h.to] = nil, nil
			for _, broker := range others {
				f.hops[broker] = nil
			}
			if !ok {
				return
			}
			f.load[h.from]--
			f.load[h.to]++
		}
	}
}

// usedUp reports whether no item can make a hop at its cost any more.
func (f flow) usedUp(h hop) bool {
	cost, ok := f.cheapest(h.from, h.to)
	return !ok || cost != h.cost
}

// shortestPaths is Bellman-Ford with a queue, as some edges have a negative cost. Of two paths with the same cost it
// takes the one with fewer hops: a longer one might move two replicas of a partition into one rack.
func (f flow) shortestPaths(from int) (distance, previous []int) {
	n := len(f.load)
	distance, previous = slices.Repeat([]int{math.MaxInt}, n), slices.Repeat([]int{-1}, n)
	queued := make([]bool, n)
	distance[from] = 0
	for queue := []int{from}; len(queue) > 0; queue = queue[1:] {
		u := queue[0]
		queued[u] = false
		for _, h := range f.hopsFrom(u) {
			if v, d := h.to, distance[u]+h.cost*n+1; d < distance[v] && !onPath(previous, u, v) {
				distance[v], previous[v] = d, u
				if !queued[v] {
					queue = append(queue, v)
					queued[v] = true
				}
			}
		}
	}
	return distance, previous
}

// onPath reports whether the path to end passes through v. The search must check, as a full disk rules out some
// handovers, and that can leave a negative cycle.
func onPath(previous []int, end, v int) bool {
	for end >= 0 && end != v {
		end = previous[end]
	}
	return end == v
}
