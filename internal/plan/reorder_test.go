package plan

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kafvet/kafvet/cluster"
)

// bestDemotion tries every choice of leaders but broker 0, and returns the least sum of squares and the fewest changes.
func bestDemotion(lists [][]int32, counts map[int32]int, changes int) [2]int {
	if len(lists) == 0 {
		return [2]int{sumOfSquares(counts), changes}
	}
	best := [2]int{math.MaxInt}
	for i, id := range lists[0] {
		if id == 0 && len(lists[0]) > 1 {
			continue
		}
		counts[id]++
		if score := bestDemotion(lists[1:], counts, changes+min(i, 1)); slices.Compare(score[:], best[:]) < 0 {
			best = score
		}
		counts[id]--
	}
	return best
}

func TestDemoteMatchesBruteForce(t *testing.T) {
	for seed := range uint64(1000) {
		r := rand.New(rand.NewPCG(seed, 6))
		old := randomReplicas(r, 5, 3+r.IntN(7), 3)
		doc := clusterOf("-----", old...)
		plan := Reorder(doc, ReorderGoal{Demote: []int32{0}, Chosen: anyTopic})
		counts, changes := map[int32]int{}, 0
		for i, list := range applied(t, doc, plan.Forward, plan.Rollback) {
			if setOf(list) != setOf(old[i]) || slices.Contains(list[:len(list)-1], 0) {
				t.Fatalf("seed %d: %v may not become %v", seed, old[i], list)
			}
			counts[list[0]]++
			if list[0] != old[i][0] {
				changes++
			}
		}
		if got, want := [2]int{sumOfSquares(counts), changes}, bestDemotion(old, map[int32]int{}, 0); got != want {
			t.Fatalf("seed %d: squares and changes are %v, and the best is %v", seed, got, want)
		}
		if stuck := slices.Concat(slices.Collect(maps.Values(plan.Stuck))...); len(stuck) != counts[0] {
			t.Fatalf("seed %d: %d stay on the broker, and it lists %v", seed, counts[0], stuck)
		}
	}
}

func TestReorderTakesASilentBrokerForUp(t *testing.T) {
	doc := clusterOf("---", slices.Repeat([][]int32{{0, 1, 2}}, 6)...)
	doc.Nodes[1].State = cluster.Silent
	if got := Reorder(doc, ReorderGoal{Chosen: anyTopic}).After; !maps.Equal(got, map[int32]int{0: 2, 1: 2, 2: 2}) {
		t.Errorf("evened out: %v", got)
	}
	demote := ReorderGoal{Demote: []int32{0}, Chosen: anyTopic}
	if got := Reorder(doc, demote).After; !maps.Equal(got, map[int32]int{1: 0, 2: 6}) {
		t.Errorf("after a demotion: %v", got)
	}
}

func TestByTrafficMovesTheHotPartitionsAndRepairsTheCounts(t *testing.T) {
	doc := clusterOf("---", slices.Repeat([][]int32{{0, 1, 2}, {1, 2, 0}, {2, 0, 1}}, 10)...)
	for i := range doc.Topics {
		doc.Topics[i].Partitions[0].RecordsPerSecond = new(1.0)
	}
	for _, i := range []int{0, 3, 6} {
		doc.Topics[i].Partitions[0].RecordsPerSecond = new(500.0)
	}
	plan := Reorder(doc, ReorderGoal{ByTraffic: true, Chosen: anyTopic})
	if formatRange(plan.TrafficAfter) != "509" || formatRange(plan.After) != "10" || len(plan.Forward.Partitions) != 4 {
		t.Errorf("got %+v", plan)
	}

	// A partition that is hot alone is as hot anywhere.
	doc.Topics[3].Partitions[0].RecordsPerSecond, doc.Topics[6].Partitions[0].RecordsPerSecond = nil, nil
	if plan := Reorder(doc, ReorderGoal{ByTraffic: true, Chosen: anyTopic}); len(plan.Forward.Partitions) > 0 {
		t.Errorf("got %+v", plan.Forward)
	}
}

func TestByTrafficNeverRaisesThePeakAndSettles(t *testing.T) {
	helped := 0
	for seed := range uint64(500) {
		r := rand.New(rand.NewPCG(seed, 7))
		lists := randomReplicas(r, 5, 10+r.IntN(60), 3)
		rates := make([]float64, len(lists))
		for i := range rates {
			rates[i] = math.Floor(math.Pow(r.Float64(), 6) * 1000)
		}
		reorder := func() (plan Reordering, peak float64) {
			doc := clusterOf("-----", lists...)
			for i := range rates {
				doc.Topics[i].Partitions[0].RecordsPerSecond = &rates[i]
			}
			plan = Reorder(doc, ReorderGoal{ByTraffic: true, Chosen: anyTopic})
			lists = applied(t, doc, plan.Forward, plan.Rollback)
			traffic := make([]float64, 5)
			for i, list := range lists {
				traffic[list[0]] += rates[i]
			}
			return plan, slices.Max(traffic)
		}
		plan, peak := reorder()
		before := slices.Max(slices.Collect(maps.Values(plan.TrafficBefore)))
		if peak > before {
			t.Fatalf("seed %d: the peak rises from %v to %v", seed, before, peak)
		} else if peak < before {
			helped++
		}
		if again, _ := reorder(); len(again.Forward.Partitions) > 0 {
			t.Fatalf("seed %d: a second run changes %v", seed, again.Forward.Partitions)
		}
	}
	if helped < 300 {
		t.Errorf("the peak fell in only %d cases", helped)
	}
}

// bestReordering tries every choice of leaders, and returns the least sum of squares and the fewest changes for it.
func bestReordering(doc *cluster.Document, chosen func(string) bool) (best [2]int) {
	var options [][]int32
	for _, topic := range doc.Topics {
		for _, p := range topic.Partitions {
			if !chosen(topic.Name) || p.Moving() {
				p.Replicas = p.Replicas[:1]
			}
			options = append(options, p.Replicas)
		}
	}
	best = [2]int{math.MaxInt}
	counts := map[int32]int{}
	var try func(next, changes int)
	try = func(next, changes int) {
		if next == len(options) {
			if score := [2]int{sumOfSquares(counts), changes}; slices.Compare(score[:], best[:]) < 0 {
				best = score
			}
			return
		}
		for i, id := range options[next] {
			counts[id]++
			try(next+1, changes+min(i, 1))
			counts[id]--
		}
	}
	try(0, 0)
	return best
}

func TestReorderMatchesBruteForce(t *testing.T) {
	changed := 0
	for seed := range uint64(2000) {
		r := rand.New(rand.NewPCG(seed, 0))
		doc := randomCluster(r, 2+r.IntN(5), 3+r.IntN(8), 1, func() int { return 1 + r.IntN(3) }, r.Float64())
		chosen := func(name string) bool { return seed%3 != 0 || name != "topic-1" }
		if p := &doc.Topics[0].Partitions[0]; seed%4 == 0 {
			p.Adding = p.Replicas[:1]
		}
		want, plan := bestReordering(doc, chosen), Reorder(doc, ReorderGoal{Chosen: chosen})

		counts := map[int32]int{}
		for _, topic := range doc.Topics {
			old := topic.Partitions[0]
			replicas := old.Replicas
			at := slices.IndexFunc(plan.Forward.Partitions, func(a Assignment) bool { return a.Topic == topic.Name })
			if at >= 0 {
				replicas = plan.Forward.Partitions[at].Replicas
				sameBrokers := slices.Equal(slices.Sorted(slices.Values(replicas)), slices.Sorted(slices.Values(old.Replicas)))
				mayChange := !old.Moving() && chosen(topic.Name)
				if !sameBrokers || !mayChange || !slices.Equal(plan.Rollback.Partitions[at].Replicas, old.Replicas) {
					t.Fatalf("seed %d: %s may not go from %+v to %v", seed, topic.Name, old, replicas)
				}
			}
			counts[replicas[0]]++
		}
		got := [2]int{sumOfSquares(counts), len(plan.Forward.Partitions)}
		if got != want || sumOfSquares(plan.After) != want[0] {
			t.Fatalf("seed %d: squares and changes are %v, and the best is %v", seed, got, want)
		}
		changed += want[1]
	}
	if changed < 2000 {
		t.Errorf("only %d changes in all: the cases are too easy", changed)
	}
}

func BenchmarkReorder(b *testing.B) {
	doc := randomCluster(rand.New(rand.NewPCG(1, 2)), 60, 20_000, 10, func() int { return 3 }, 0.5)
	for b.Loop() {
		Reorder(doc, ReorderGoal{Chosen: anyTopic})
	}
}
