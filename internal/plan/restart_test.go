package plan

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kafvet/kafvet/cluster"
)

// countingGate refuses what would leave a partition under its min ISR.
type countingGate struct{ doc *cluster.Document }

func (countingGate) Exempts(*cluster.Topic) bool { return false }

func (g countingGate) Objections(stop []int32) (*Blocked, error) {
	for _, topic := range g.doc.Topics {
		for _, p := range topic.Partitions {
			left := slices.DeleteFunc(slices.Clone(p.Replicas), func(id int32) bool { return slices.Contains(stop, id) })
			if len(left) < topic.MinISR {
				return &Blocked{Topics: []string{topic.Name}}, nil
			}
		}
	}
	return nil, nil
}

// fewestBatches tries every way to split the brokers.
func fewestBatches(doc *cluster.Document, opts RestartOptions) int {
	fewest := make([]int, 1<<len(doc.Nodes))
	for set := 1; set < len(fewest); set++ {
		fewest[set] = len(doc.Nodes)
		for subset := set; subset > 0; subset = (subset - 1) & set {
			var batch []int32
			for id := range int32(len(doc.Nodes)) {
				if subset&(1<<id) != 0 {
					batch = append(batch, id)
				}
			}
			if isBatchAllowed(doc, batch, opts) {
				fewest[set] = min(fewest[set], 1+fewest[set&^subset])
			}
		}
	}
	return fewest[len(fewest)-1]
}

func isBatchAllowed(doc *cluster.Document, batch []int32, opts RestartOptions) bool {
	mixed := slices.ContainsFunc(batch, func(id int32) bool { return doc.Nodes[id].Rack != doc.Nodes[batch[0]].Rack })
	objection, _ := countingGate{doc}.Objections(batch)
	return objection == nil && (opts.MaxBatch == 0 || len(batch) <= opts.MaxBatch) && (!opts.ByRack || !mixed)
}

func TestRestartsMatchBruteForce(t *testing.T) {
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 1))
		doc := randomCluster(r, 3+r.IntN(5), 1+r.IntN(5), 1, func() int { return 2 + r.IntN(3) }, 0)
		doc.ActiveController = doc.Nodes[r.IntN(len(doc.Nodes))].ID
		opts := RestartOptions{MaxBatch: r.IntN(5), ByRack: seed%3 == 0}
		plan, err := RollingRestart(doc, countingGate{doc}, opts)
		if err != nil {
			t.Fatal(err)
		}
		order := slices.Concat(plan.Batches...)
		distinct := slices.Compact(slices.Sorted(slices.Values(order)))
		if len(distinct) != len(doc.Nodes) || len(order) != len(doc.Nodes) || order[len(order)-1] != *doc.ActiveController {
			t.Fatalf("seed %d: %v must have each node once, and %d last", seed, plan.Batches, *doc.ActiveController)
		}
		if slices.ContainsFunc(plan.Batches, func(batch []int32) bool { return !isBatchAllowed(doc, batch, opts) }) {
			t.Fatalf("seed %d: %v has a batch that is not allowed with %+v", seed, plan.Batches, opts)
		}
		if want := fewestBatches(doc, opts); len(plan.Batches) != want {
			t.Fatalf("seed %d: %v with %+v, where %d batches would do", seed, plan.Batches, opts, want)
		}
	}
}
