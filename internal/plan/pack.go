package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// searchSteps bounds each try at one batch fewer. Small clusters are searched in full well within it.
const searchSteps = 200_000

// limit says how many of some nodes may be in one batch.
type limit struct {
	nodes []int32
	spare int
}

// limits foresees what the gate will say, so that it need not be asked about every set of nodes.
func limits(doc *cluster.Document, gate Gate) []limit {
	var all []limit
	index := map[string]int{}
	add := func(nodes []int32, spare int) {
		// Where none can be spared, the gate refuses the node whatever its batch, or has its reasons not to.
		if spare < 1 {
			return
		}
		nodes = slices.Sorted(slices.Values(nodes))
		key := fmt.Sprint(nodes)
		if at, ok := index[key]; ok {
			all[at].spare = min(all[at].spare, spare)
		} else {
			index[key], all = len(all), append(all, limit{nodes, spare})
		}
	}
	for i := range doc.Topics {
		if topic := &doc.Topics[i]; !gate.Exempts(topic) {
			for _, p := range topic.Partitions {
				kept := slices.DeleteFunc(slices.Clone(p.Replicas), func(id int32) bool { return slices.Contains(p.Removing, id) })
				add(kept, len(kept)-max(1, topic.StrictestMinISR))
			}
		}
	}
	if doc.Quorum != nil {
		var voters []int32
		for _, voter := range doc.Quorum.Voters {
			voters = append(voters, voter.ID)
		}
		add(voters, (len(voters)-1)/2)
	}
	return all
}

// packer puts nodes into batches by a depth-first search.
type packer struct {
	nodes    []*cluster.Node
	opts     RestartOptions
	limitsOf map[int32][]*limit
	batchOf  map[int32]int // from 1; 0 for a node that is not placed yet
	batches  [][]*cluster.Node
	steps    int
}

// pack returns as few batches as it can find.
func pack(nodes []*cluster.Node, limits []limit, opts RestartOptions) [][]int32 {
	p := &packer{nodes: slices.Clone(nodes), opts: opts, limitsOf: map[int32][]*limit{}}
	for i := range limits {
		for _, id := range limits[i].nodes {
			p.limitsOf[id] = append(p.limitsOf[id], &limits[i])
		}
	}
	// A rack's nodes tend to fit together, and those with the most limits are the hardest to place late.
	slices.SortStableFunc(p.nodes, func(a, b *cluster.Node) int {
		return cmp.Or(cmp.Compare(b.Rack, a.Rack), len(p.limitsOf[*b.ID])-len(p.limitsOf[*a.ID]))
	})
	var best [][]int32
	for most, least := len(nodes), leastBatches(nodes, opts); most >= least; most = len(best) - 1 {
		p.batchOf, p.batches, p.steps = map[int32]int{}, nil, searchSteps
		if !p.place(0, most) {
			break
		}
		best = make([][]int32, len(p.batches))
		for i, batch := range p.batches {
			for _, node := range batch {
				best[i] = append(best[i], *node.ID)
			}
		}
	}
	return best
}

// leastBatches returns a number below which there is no use in searching.
func leastBatches(nodes []*cluster.Node, opts RestartOptions) int {
	least := 1
	if opts.MaxBatch > 0 {
		least = max(least, (len(nodes)+opts.MaxBatch-1)/opts.MaxBatch)
	}
	if opts.ByRack {
		racks := map[string]bool{}
		for _, node := range nodes {
			racks[node.Rack] = true
		}
		least = max(least, len(racks))
	}
	return least
}

// place reports whether the nodes from next on fit into at most so many batches.
func (p *packer) place(next, most int) bool {
	if next == len(p.nodes) {
		return true
	}
	node := p.nodes[next]
	for batch := 0; batch <= len(p.batches) && batch < most; batch++ {
		fresh := batch == len(p.batches)
		if !fresh && !p.fits(node, batch) {
			continue
		}
		if fresh {
			p.batches = append(p.batches, nil)
		}
		p.batches[batch], p.batchOf[*node.ID] = append(p.batches[batch], node), batch+1
		if p.place(next+1, most) {
			return true
		}
		p.batches[batch], p.batchOf[*node.ID] = p.batches[batch][:len(p.batches[batch])-1], 0
		if fresh {
			p.batches = p.batches[:batch]
		}
		// Only going back uses up steps, so the first try, which never has to, always succeeds.
		if p.steps -= 1 + len(p.limitsOf[*node.ID])/64; p.steps < 0 {
			return false
		}
	}
	return false
}

func (p *packer) fits(node *cluster.Node, batch int) bool {
	members := p.batches[batch]
	if len(members) == p.opts.MaxBatch || p.opts.ByRack && members[0].Rack != node.Rack {
		return false
	}
	return !slices.ContainsFunc(p.limitsOf[*node.ID], func(l *limit) bool {
		taken := 0
		for _, id := range l.nodes {
			if p.batchOf[id] == batch+1 {
				taken++
			}
		}
		return taken >= l.spare
	})
}
