package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// searchSteps bounds each attempt to save one more batch. It is ample for a full search of a small cluster.
const searchSteps = 200_000

// batchLimit says that at most spare of its nodes may be in one batch.
type batchLimit struct {
	nodes []int32
	spare int
}

// batchLimits predicts what the gate will allow, so that the search need not ask it about every set of nodes.
func batchLimits(doc *cluster.Document, gate Gate) []batchLimit {
	var all []batchLimit
	index := map[string]int{}
	add := func(nodes []int32, spare int) {
		// If no node can be spared, the batch makes no difference: the gate either refuses each node alone, or has a reason
		// to allow it.
		if spare < 1 {
			return
		}
		nodes = slices.Sorted(slices.Values(nodes))
		key := fmt.Sprint(nodes)
		if at, ok := index[key]; ok {
			all[at].spare = min(all[at].spare, spare)
		} else {
			index[key] = len(all)
			all = append(all, batchLimit{nodes, spare})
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
	limitsOf map[int32][]*batchLimit
	batchOf  map[int32]int // from 1; 0 for a node that is not placed yet
	batches  [][]*cluster.Node
	steps    int
}

// pack returns as few batches as it can find.
func pack(nodes []*cluster.Node, limits []batchLimit, opts RestartOptions) [][]int32 {
	p := &packer{nodes: slices.Clone(nodes), opts: opts, limitsOf: map[int32][]*batchLimit{}}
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
	for maxBatches, least := len(nodes), minBatches(nodes, opts); maxBatches >= least; maxBatches = len(best) - 1 {
		p.batchOf, p.batches, p.steps = map[int32]int{}, nil, searchSteps
		if !p.place(0, maxBatches) {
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

// minBatches returns a lower bound on the number of batches.
func minBatches(nodes []*cluster.Node, opts RestartOptions) int {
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

// place puts the nodes from index next on into batches, and reports whether they fit into maxBatches.
func (p *packer) place(next, maxBatches int) bool {
	if next == len(p.nodes) {
		return true
	}
	node := p.nodes[next]
	for batch := 0; batch <= len(p.batches) && batch < maxBatches; batch++ {
		isNewBatch := batch == len(p.batches)
		if !isNewBatch && !p.fits(node, batch) {
			continue
		}
		if isNewBatch {
			p.batches = append(p.batches, nil)
		}
		p.batches[batch] = append(p.batches[batch], node)
		p.batchOf[*node.ID] = batch + 1
		if p.place(next+1, maxBatches) {
			return true
		}
		p.batches[batch] = p.batches[batch][:len(p.batches[batch])-1]
		p.batchOf[*node.ID] = 0
		if isNewBatch {
			p.batches = p.batches[:batch]
		}
		// Only backtracking uses up steps. The first attempt never backtracks, so it always succeeds.
		p.steps -= 1 + len(p.limitsOf[*node.ID])/64
		if p.steps < 0 {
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
	return !slices.ContainsFunc(p.limitsOf[*node.ID], func(l *batchLimit) bool {
		taken := 0
		for _, id := range l.nodes {
			if p.batchOf[id] == batch+1 {
				taken++
			}
		}
		return taken >= l.spare
	})
}
