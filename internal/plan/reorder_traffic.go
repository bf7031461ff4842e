package plan

import (
	"cmp"
	"slices"
)

// A sample of traffic is rough, so small differences are not worth a change of leader.
const (
	// trafficTolerance is how far above the mean a broker may stay.
	trafficTolerance = 0.1
	// minRelief is the share of a broker's traffic that must be movable for any of its leaders to move.
	minRelief = 0.05
)

// evenOutTraffic takes leaders off the busiest brokers, until each is near the mean or cannot be helped.
// It is greedy, as an exact answer would mean solving the NP-hard partition problem. It then evens out the counts again
// by moving quiet partitions.
func (l leaderLoad) evenOutTraffic(list brokerIndex, partitions []*reorderable) {
	var staying []int
	total := 0.0
	for i, b := range list.brokers {
		if b.up && !b.leaving {
			staying = append(staying, i)
			total += l.rates[i]
		}
	}
	limit := total / float64(len(staying)) * (1 + trafficTolerance)
	before := slices.Clone(l.counts)

	mayLead := make([][]*reorderable, len(list.brokers))
	for _, p := range partitions {
		for _, b := range p.brokers {
			mayLead[b] = append(mayLead[b], p)
		}
	}
	for relieved := true; relieved; {
		relieved = false
		slices.SortStableFunc(staying, func(a, b int) int { return cmp.Compare(l.rates[b], l.rates[a]) })
		for _, b := range staying {
			if l.rates[b] > limit && l.relieve(b, mayLead[b], limit) {
				relieved = true
			}
		}
	}
	l.repairCounts(partitions, before, limit)
}

// relieve moves the leaders that help the most off a broker, until it has lost minRelief of its traffic or is down to
// the limit. If it cannot get that far, it moves none and returns false.
func (l leaderLoad) relieve(broker int, partitions []*reorderable, limit float64) bool {
	type offer struct {
		*reorderable
		gain float64
	}
	var offers []offer
	for _, p := range partitions {
		if to, ok := l.quietest(p); ok && p.leader == broker {
			// This is half of what the move takes off the sum of the squared rates.
			offers = append(offers, offer{p, p.rate * (l.rates[broker] - l.rates[to] - p.rate)})
		}
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(b.gain, a.gain) })
	enough := max(limit, l.rates[broker]*(1-minRelief))
	for _, o := range offers {
		if to, ok := l.quietest(o.reorderable); ok {
			l.move(o.reorderable, to)
		}
		if l.rates[broker] <= enough {
			return true
		}
	}
	for _, o := range offers {
		l.move(o.reorderable, broker)
	}
	return false
}

// quietest returns the candidate with the least traffic, and whether moving the leader there would help.
func (l leaderLoad) quietest(p *reorderable) (broker int, helps bool) {
	broker = slices.MinFunc(p.brokers, func(a, b int) int { return cmp.Compare(l.rates[a], l.rates[b]) })
	return broker, p.rate > 0 && l.rates[broker]+p.rate < l.rates[p.leader]*(1-minRelief)
}

// repairCounts moves the quietest partitions off the brokers that gained leaders, or to those that lost some,
// until the counts are as even as they were before. It takes no broker's traffic over the limit.
func (l leaderLoad) repairCounts(partitions []*reorderable, before []int, limit float64) {
	excess := 0 // how much the sum of the squared counts has grown
	for b, n := range l.counts {
		excess += n*n - before[b]*before[b]
	}
	partitions = slices.Clone(partitions)
	slices.SortStableFunc(partitions, func(a, b *reorderable) int { return cmp.Compare(a.rate, b.rate) })
	for moved := true; moved; {
		moved = false
		for _, p := range partitions {
			for _, to := range p.brokers {
				difference := l.counts[p.leader] - l.counts[to]
				repairs := difference >= 2 && (l.counts[p.leader] > before[p.leader] || l.counts[to] < before[to])
				if excess > 0 && repairs && (p.rate == 0 || l.rates[to]+p.rate <= limit) {
					l.move(p, to)
					excess -= 2 * (difference - 1)
					moved = true
				}
			}
		}
	}
}
