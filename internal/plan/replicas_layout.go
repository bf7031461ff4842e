package plan

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// safeMinISR is the lowest min ISR that replicas are spread for. If a topic's own is lower, it will be raised next.
const safeMinISR = 2

// layout is the state of the brokers with the moves planned so far. Its slices are indexed by broker.
type layout struct {
	brokerIndex
	// rack numbers the racks. A broker with none is a rack of its own, as it is for the rules.
	rack []int
	// load counts the replicas. preferred counts the preferred leaders before the plan.
	load, preferred []int
	// room is how many more bytes may be copied to a broker. A replica that moves away frees none, as it stays until the
	// reassignment ends.
	room []int64
}

// placement is one partition's replicas, as indexes of brokers.
type placement struct {
	topic     *cluster.Topic
	partition *cluster.Partition
	bytes     int64 // 0 if unknown
	old, now  []int
	// maxCrowding is what evening out must not exceed; see [layout.crowding].
	maxCrowding int
	// unmet says why the partition cannot reach the goal, or is "".
	unmet string
}

func newLayout(doc *cluster.Document, goal ReplicaGoal) *layout {
	l := &layout{brokerIndex: listBrokers(doc, goal.Drain)}
	n := len(l.brokers)
	l.rack, l.load, l.preferred, l.room = make([]int, n), make([]int, n), make([]int, n), make([]int64, n)
	racks := map[string]int{}
	for i, b := range l.brokers {
		l.rack[i] = i
		if b.node == nil {
			continue
		}
		if first, known := racks[b.node.Rack]; known && b.node.Rack != "" {
			l.rack[i] = first
		}
		racks[b.node.Rack] = l.rack[i]
		l.room[i] = diskRoom(b.node, goal.MaxDiskPercent)
		l.brokers[i].usable = b.usable && !isCordoned(b.node)
	}
	for i := range doc.Topics {
		for _, p := range doc.Topics[i].Partitions {
			l.preferred[l.index[p.Replicas[0]]]++
			for _, id := range p.Replicas {
				l.load[l.index[id]]++
				if p.Bytes != nil && slices.Contains(p.Adding, id) { // its copy may have only just begun
					l.room[l.index[id]] -= *p.Bytes
				}
			}
		}
	}
	return l
}

// diskRoom returns how many bytes a broker can take. Kafka picks a new replica's folder without regard to its space,
// and folders may share a volume, so all must fit in the folder that has the least room.
func diskRoom(node *cluster.Node, maxPercent float64) int64 {
	least := int64(math.MaxInt64)
	for _, dir := range node.LogDirs {
		reserve := int64(math.Ceil(float64(dir.TotalBytes) * (100 - maxPercent) / 100))
		least = min(least, dir.UsableBytes-max(reserve, 0))
	}
	return least
}

// isCordoned reports whether a broker has closed all its folders to new replicas, as it can from Kafka 4.3.
func isCordoned(node *cluster.Node) bool {
	closed := node.Config["cordoned.log.dirs"].List()
	dirs := node.Config["log.dirs"].List()
	if len(dirs) == 0 {
		dirs = []string{node.Config["log.dir"].String()}
	}
	open := slices.ContainsFunc(dirs, func(dir string) bool { return !slices.Contains(closed, dir) })
	return !open || slices.Contains(closed, "*")
}

func (l *layout) newPlacement(topic *cluster.Topic, partition *cluster.Partition, drain []int32) *placement {
	old := l.indexes(partition.Replicas)
	p := &placement{topic: topic, partition: partition, old: old, now: old, unmet: l.whyUnmovable(partition, drain)}
	if partition.Bytes != nil {
		p.bytes = *partition.Bytes
	}
	return p
}

func comparePlacements(a, b *placement) int {
	return cmp.Or(cmp.Compare(a.topic.Name, b.topic.Name), cmp.Compare(a.partition.ID, b.partition.ID))
}

// cost is 1 if a replica on a broker has to be copied there, and else 0.
func (p *placement) cost(broker int) int {
	if slices.Contains(p.old, broker) {
		return 0
	}
	return 1
}

func (p *placement) copies() (n int) {
	for _, b := range p.now {
		n += p.cost(b)
	}
	return n
}

// stalls reports whether a new replica raises the min ISR that is in effect.
func (p *placement) stalls() bool { return p.topic.StrictestMinISR > len(p.old) }

// set gives a partition other replicas, and updates the brokers' load and room.
func (l *layout) set(p *placement, replicas []int) {
	for _, b := range p.now {
		l.load[b]--
		l.room[b] += p.bytes * int64(p.cost(b))
	}
	for _, b := range replicas {
		l.load[b]++
		l.room[b] -= p.bytes * int64(p.cost(b))
	}
	p.now = replicas
}

// replace moves one of a partition's replicas. The new one takes its place in the list.
func (l *layout) replace(p *placement, from, to int) {
	replicas := slices.Clone(p.now)
	replicas[slices.Index(replicas, from)] = to
	l.set(p, replicas)
}

func (l *layout) fits(p *placement, broker int) bool {
	return p.cost(broker) == 0 || p.bytes <= l.room[broker]
}

// inRack counts the replicas that are in a rack.
func (l *layout) inRack(replicas []int, rack int) (n int) {
	for _, b := range replicas {
		if l.rack[b] == rack {
			n++
		}
	}
	return n
}

// crowding measures how badly replicas are spread. It is the sum of the cubes of the racks' counts, so that the fullest
// rack matters most.
func (l *layout) crowding(replicas []int) (sum int) {
	for _, b := range replicas {
		n := l.inRack(replicas, l.rack[b])
		sum += n * n
	}
	return sum
}

// isRackExposed reports whether a rack holds several of the replicas, and its loss would leave too few for acks=all.
func (l *layout) isRackExposed(topic *cluster.Topic, replicas []int) bool {
	return slices.ContainsFunc(replicas, func(b int) bool {
		inside := l.inRack(replicas, l.rack[b])
		return inside > 1 && len(replicas)-inside < max(topic.StrictestMinISR, safeMinISR)
	})
}

// place moves a partition off the drained brokers, gives it at least the given number of replicas, and spreads them if
// asked. If the partition cannot have all its replicas, it sets p.unmet, moves nothing and returns false.
func (l *layout) place(p *placement, replicas int, spread bool) bool {
	replicas = max(replicas, len(p.old))
	l.set(p, slices.DeleteFunc(slices.Clone(p.old), func(b int) bool { return l.brokers[b].leaving }))
	for len(p.now) < replicas {
		to, exists := l.target(p, len(p.now))
		if to < 0 {
			p.unmet = noRoom
			if !exists {
				p.unmet = fmt.Sprintf("too few brokers can take replicas for it to have %d", replicas)
			}
			l.set(p, p.old)
			return false
		}
		l.set(p, append(slices.Clone(p.now), to))
	}
	for spread && l.isRackExposed(p.topic, p.now) {
		from := l.mostCrowded(p)
		to, exists := l.target(p, l.inRack(p.now, l.rack[from])-2)
		if to < 0 {
			p.unmet = noRoom
			if !exists {
				p.unmet = "too few racks can take replicas for it to survive the loss of one"
			}
			break
		}
		l.replace(p, from, to)
	}
	return true
}

const noRoom = "no broker in a suitable rack has the disk space"

// target returns the broker for a partition's next replica. It looks in the racks with the fewest replicas of this
// partition, which must be at most maxInRack, and picks the least loaded broker that has room. If there is none it
// returns -1, and exists says whether disk space was the only obstacle.
func (l *layout) target(p *placement, maxInRack int) (best int, exists bool) {
	best = -1
	for b := range l.brokers {
		n := l.inRack(p.now, l.rack[b])
		if n > maxInRack || !l.brokers[b].usable || slices.Contains(p.now, b) {
			continue
		}
		exists = true
		if n < maxInRack {
			best, maxInRack = -1, n
		}
		if l.fits(p, b) && (best < 0 || l.load[b] < l.load[best]) {
			best = b
		}
	}
	return best, exists
}

// mostCrowded returns a replica in the partition's fullest rack. It takes the last, so that the preferred leader stays.
func (l *layout) mostCrowded(p *placement) int {
	most := p.now[0]
	for _, b := range p.now {
		if l.inRack(p.now, l.rack[b]) >= l.inRack(p.now, l.rack[most]) {
			most = b
		}
	}
	return most
}

// chooseLeaders picks the preferred leaders of the partitions that move. A partition that loses its preferred leader
// gets the one that leaves the brokers most even. The others keep theirs unless rebalanceAll is set, as a new broker
// needs its share of leaders too.
func (l *layout) chooseLeaders(moved []*placement, rebalanceAll bool) {
	var free []*placement
	var choices []candidates
	for _, p := range moved {
		keepsLeader := slices.Contains(p.now, p.old[0])
		if keepsLeader {
			p.now = moveToFront(p.now, p.old[0])
			if !rebalanceAll {
				continue
			}
		}
		ready := slices.DeleteFunc(slices.Clone(p.now), func(b int) bool {
			lags := p.cost(b) == 0 && !slices.Contains(p.partition.ISR, l.brokers[b].id)
			return b != p.old[0] && (lags || !l.brokers[b].usable)
		})
		l.preferred[p.old[0]]--
		l.preferred[ready[0]]++
		free = append(free, p)
		choices = append(choices, candidates{ready, !keepsLeader})
	}
	for i, leader := range balanceLeaders(l.preferred, choices) {
		free[i].now = moveToFront(free[i].now, leader)
	}
}
