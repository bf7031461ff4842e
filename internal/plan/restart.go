package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// Restart is a rolling restart.
type Restart struct {
	// Batches is empty if any node is blocked.
	Batches [][]int32 `json:"batches"`
	Nodes   []Node    `json:"nodes"`
	Blocked []Blocked `json:"blocked"`
	// Skipped are dedicated controllers that the quorum can never spare.
	Skipped []Blocked `json:"skipped"`
	// ActiveController ends the last batch, if it is in the plan.
	ActiveController *int32   `json:"active_controller,omitempty"`
	Notes            []string `json:"notes,omitempty"`
}

// Node is a node that is to be restarted.
type Node struct {
	ID   int32  `json:"id"`
	Host string `json:"host"`
	Rack string `json:"rack"`
}

// Blocked is a node that cannot stop even alone.
type Blocked struct {
	Node    int32    `json:"node"`
	Topics  []string `json:"topics"`
	Reasons []string `json:"reasons"`
	// LosesQuorum means that too few controllers would be left.
	LosesQuorum bool `json:"-"`
}

// Gate judges stops on the cluster that [Recovered] returns.
type Gate interface {
	// Objections returns why nodes may not stop together, or nil if they may. It returns an error if it cannot tell.
	Objections(stop []int32) (*Blocked, error)
	// Exempts reports whether the gate never refuses a stop because of this topic.
	Exempts(topic *cluster.Topic) bool
}

// RestartOptions say what batches are wanted.
type RestartOptions struct {
	MaxBatch int  // 0 for no limit
	ByRack   bool // never mix racks in a batch
	Done     []int32
}

// Recovered returns the cluster as it will be once every node is back, every
// move has ended and every replica has caught up. Each batch waits for that.
func Recovered(doc *cluster.Document) *cluster.Document {
	recovered := *doc
	recovered.Nodes, recovered.Topics = slices.Clone(doc.Nodes), slices.Clone(doc.Topics)
	for i, node := range recovered.Nodes {
		if node.State == cluster.Down || node.State == cluster.Silent {
			recovered.Nodes[i].LogDirs = []cluster.LogDir{} // the gate reads its disks once it is back
		}
		if node.State != "" {
			recovered.Nodes[i].State = cluster.Up
		}
	}
	for i, topic := range recovered.Topics {
		recovered.Topics[i].Partitions = make([]cluster.Partition, len(topic.Partitions))
		for j, p := range topic.Partitions {
			if p.Moving() && len(p.Removing) < len(p.Replicas) {
				leaves := func(id int32) bool { return slices.Contains(p.Removing, id) }
				p.Replicas = slices.DeleteFunc(slices.Clone(p.Replicas), leaves)
			}
			inSync := p.Replicas
			if len(p.Observers) > 0 {
				inSync = slices.DeleteFunc(slices.Clone(inSync), func(id int32) bool { return slices.Contains(p.Observers, id) })
			}
			recovered.Topics[i].Partitions[j] = cluster.Partition{
				ID: p.ID, Leader: p.Replicas[0], Replicas: p.Replicas, ISR: inSync, Observers: p.Observers,
			}
		}
	}
	if doc.Quorum != nil {
		recovered.Quorum = &cluster.Quorum{Leader: doc.Quorum.Leader}
		for _, voter := range doc.Quorum.Voters {
			recovered.Quorum.Voters = append(recovered.Quorum.Voters, cluster.Voter{ID: voter.ID, LagSeconds: new(int64)})
		}
	}
	recovered.Derive()
	return &recovered
}

// RollingRestart plans a rolling restart of a cluster. The batches are built here, and each is then proven by the gate.
func RollingRestart(doc *cluster.Document, gate Gate, opts RestartOptions) (*Restart, error) {
	nodes, err := nodesToRestart(doc, opts)
	if err != nil {
		return nil, err
	}
	r := &Restart{
		Batches: [][]int32{}, Nodes: []Node{}, Blocked: []Blocked{}, Skipped: []Blocked{},
		ActiveController: doc.ActiveController, Notes: RetiredNotes(doc),
	}
	for _, node := range nodes {
		r.Nodes = append(r.Nodes, Node{*node.ID, node.Host, node.Rack})
		if opts.ByRack && node.Rack == "" && node.State == cluster.Up {
			r.Notes = append(r.Notes, fmt.Sprintf("broker %s shows no rack", node.Name))
		}
	}
	var limits []batchLimit
	if opts.MaxBatch != 1 {
		limits = batchLimits(doc, gate)
	}
	for _, batch := range pack(nodes, limits, opts) {
		if err := r.prove(doc, gate, batch); err != nil {
			return nil, err
		}
	}
	if len(r.Blocked) > 0 {
		r.Batches = [][]int32{}
	}
	slices.SortFunc(r.Blocked, func(a, b Blocked) int { return cmp.Compare(a.Node, b.Node) })
	r.order(doc)
	return r, nil
}

func nodesToRestart(doc *cluster.Document, opts RestartOptions) ([]*cluster.Node, error) {
	for _, id := range opts.Done {
		if doc.Node(fmt.Sprint(id)) == nil {
			return nil, fmt.Errorf("--done: the cluster has no node %d", id)
		}
	}
	if opts.ByRack && !slices.ContainsFunc(doc.Nodes, func(n cluster.Node) bool { return n.Rack != "" }) {
		return nil, errors.New("--by-rack: the input shows no racks")
	}
	var nodes []*cluster.Node
	for i := range doc.Nodes {
		node := &doc.Nodes[i]
		if node.ID == nil || slices.Contains(opts.Done, *node.ID) {
			continue
		}
		if node.State != "" && !isRetired(node) || doc.Votes(*node.ID) {
			nodes = append(nodes, node)
		}
	}
	return nodes, nil
}

func isRetired(node *cluster.Node) bool { return node.State == cluster.Down && node.Load.Replicas == 0 }

// RetiredNotes returns a note on each broker that is taken to be retired. Neither a restart nor the gate waits for one.
func RetiredNotes(doc *cluster.Document) (notes []string) {
	for _, node := range doc.Nodes {
		if isRetired(&node) && !doc.Votes(*node.ID) {
			notes = append(notes,
				fmt.Sprintf("broker %s is down and holds no replicas, so kafvet assumes that it is retired", node.Name))
		}
	}
	return notes
}

// prove adds a batch that the gate accepts. One that it refuses is tried a node at a time.
func (r *Restart) prove(doc *cluster.Document, gate Gate, batch []int32) error {
	objection, err := gate.Objections(batch)
	switch {
	case err != nil:
		return err
	case objection == nil:
		r.Batches = append(r.Batches, batch)
	case len(batch) > 1:
		for _, id := range batch {
			if err := r.prove(doc, gate, []int32{id}); err != nil {
				return err
			}
		}
	case objection.LosesQuorum && !doc.Node(fmt.Sprint(batch[0])).Is(cluster.Broker):
		r.Skipped = append(r.Skipped, Blocked{Node: batch[0], Topics: objection.Topics, Reasons: objection.Reasons})
	default:
		r.Blocked = append(r.Blocked, Blocked{Node: batch[0], Topics: objection.Topics, Reasons: objection.Reasons})
	}
	return nil
}

// order sorts the batches. Nodes that are down or silent go first, as the others would have to wait for them. The
// active controller goes last, so that the role moves only once.
func (r *Restart) order(doc *cluster.Document) {
	const (
		rankAway = iota
		rankOther
		rankController
	)
	rank := func(id int32) int {
		switch node := doc.Node(fmt.Sprint(id)); {
		case doc.ActiveController != nil && id == *doc.ActiveController:
			return rankController
		case node.State == cluster.Down || node.State == cluster.Silent:
			return rankAway
		}
		return rankOther
	}
	for _, batch := range r.Batches {
		slices.SortFunc(batch, func(a, b int32) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b)) })
	}
	controllerLast := func(batch []int32) int {
		if rank(batch[len(batch)-1]) == rankController {
			return 1
		}
		return 0
	}
	slices.SortFunc(r.Batches, func(a, b []int32) int {
		return cmp.Or(controllerLast(a)-controllerLast(b), rank(a[0])-rank(b[0]), cmp.Compare(a[0], b[0]))
	})
}
