package plan

import (
	"maps"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/cluster"
)

// brokerSet has a bit for each broker.
type brokerSet uint

func setOf(ids []int32) (set brokerSet) {
	for _, id := range ids {
		set |= 1 << id
	}
	return set
}

func (s brokerSet) size() int { return bits.OnesCount(uint(s)) }

// fullestRack returns the most brokers of a set that share a rack.
func (s brokerSet) fullestRack(racks string) int {
	counts, most := map[rune]int{}, 1
	for id, rack := range racks {
		if s&(1<<id) != 0 && rack != '-' {
			counts[rack]++
			most = max(most, counts[rack])
		}
	}
	return most
}

// allowedSets returns the sets of brokers on which a partition of up to three replicas may end. If it is to be spread,
// those are the sets with the best spread over racks. Otherwise they are spread as well as is possible while keeping
// the replicas that are not drained.
func allowedSets(racks string, old, drained brokerSet, replicas int, spread bool) (sets []brokerSet) {
	limit := replicas
	for set := range brokerSet(1 << len(racks)) {
		if set.size() == replicas && set&drained == 0 {
			sets = append(sets, set)
			if spread || old&^drained&^set == 0 {
				limit = min(limit, set.fullestRack(racks))
			}
		}
	}
	return slices.DeleteFunc(sets, func(set brokerSet) bool { return set.fullestRack(racks) > limit })
}

type outcome struct{ copies, squares int }

// outcomes tries every choice of sets. For each load that the brokers can end with, it returns the fewest copies.
func outcomes(old [][]int32, options [][]brokerSet) (results []outcome) {
	fewest := map[[8]int8]int{{}: 0}
	for i, sets := range options {
		next := map[[8]int8]int{}
		for load, copies := range fewest {
			for _, set := range sets {
				load, copies := load, copies+(set&^setOf(old[i])).size()
				for id := range load {
					load[id] += int8(set >> id & 1)
				}
				if known, ok := next[load]; !ok || copies < known {
					next[load] = copies
				}
			}
		}
		fewest = next
	}
	for load, copies := range fewest {
		o := outcome{copies: copies}
		for _, n := range load {
			o.squares += int(n) * int(n)
		}
		results = append(results, o)
	}
	return results
}

// bestOutcome returns the outcome with the fewest copies and then the most even counts, or the other way round.
func bestOutcome(results []outcome, evenFirst bool) outcome {
	return slices.MinFunc(results, func(a, b outcome) int {
		if a.squares != b.squares && evenFirst || a.copies == b.copies {
			return a.squares - b.squares
		}
		return a.copies - b.copies
	})
}

func TestReplicasMatchesBruteForce(t *testing.T) {
	copied := 0
	for seed := range uint64(1500) {
		r := rand.New(rand.NewPCG(seed, 2))
		racks := randomRacks(r, 4+r.IntN(3))
		old := randomReplicas(r, len(racks)-r.IntN(2), 2+r.IntN(6), 3) // the last broker may be new
		doc := clusterOf(racks, old...)
		goal := ReplicaGoal{Replicas: map[string]int{}, Spread: map[string]bool{}, Even: seed%2 == 0, Chosen: anyTopic}
		if seed%3 == 0 {
			goal.Drain = []int32{r.Int32N(int32(len(racks)))}
		}
		var options [][]brokerSet
		for i, topic := range doc.Topics {
			if goal.Drain == nil {
				goal.Replicas[topic.Name], goal.Spread[topic.Name] = r.IntN(4), r.IntN(2) == 0
			}
			replicas := max(len(old[i]), goal.Replicas[topic.Name])
			options = append(options, allowedSets(racks, setOf(old[i]), setOf(goal.Drain), replicas, goal.Spread[topic.Name]))
		}

		plan := Replicas(doc, goal)
		var got outcome
		counts := map[int32]int{}
		for i, list := range applied(t, doc, plan.Forward, plan.Rollback) {
			if !slices.Contains(options[i], setOf(list)) || setOf(list).size() != len(list) {
				t.Fatalf("seed %d: with racks %s and %+v, t%d may not go from %v to %v", seed, racks, goal, i, old[i], list)
			}
			if slices.Contains(list[1:], old[i][0]) && !goal.Even {
				t.Fatalf("seed %d: %v needlessly loses its preferred leader in %v", seed, old[i], list)
			}
			got.copies += (setOf(list) &^ setOf(old[i])).size()
			for _, id := range list {
				counts[id]++
			}
		}
		got.squares = sumOfSquares(counts)
		evenFirst := goal.Even || goal.Drain != nil && countGap(plan.Before) <= 1
		want := bestOutcome(outcomes(old, options), evenFirst)
		if got != want || plan.Copies != want.copies || sumOfSquares(plan.After) != want.squares {
			t.Fatalf("seed %d: with racks %s, %v and %+v, it gets %+v, and the best is %+v", seed, racks, old, goal, got, want)
		}
		copied += got.copies
	}
	if copied < 3000 {
		t.Errorf("only %d copies in all: the cases are too easy", copied)
	}
}

// A partition with more replicas than there are racks can survive the loss of one without the widest possible spread.
func TestSpreadCopiesNoMoreThanItMust(t *testing.T) {
	for seed := range uint64(1000) {
		r := rand.New(rand.NewPCG(seed, 3))
		racks := randomRacks(r, 7)
		old := randomReplicas(r, len(racks), 1, 6)
		survives := func(set brokerSet) bool {
			return set.fullestRack(racks) == 1 || set.size()-set.fullestRack(racks) >= 2
		}
		fewest := len(racks)
		for set := range brokerSet(1 << len(racks)) {
			if set.size() == len(old[0]) && survives(set) {
				fewest = min(fewest, (set &^ setOf(old[0])).size())
			}
		}
		doc := clusterOf(racks, old...)
		plan := Replicas(doc, ReplicaGoal{Spread: map[string]bool{"t0": true}, Chosen: anyTopic})
		got, possible := setOf(applied(t, doc, plan.Forward, plan.Rollback)[0]), fewest < len(racks)
		if survives(got) != possible || (plan.Unmet == nil) != possible || possible && plan.Copies != fewest {
			t.Fatalf("seed %d: with racks %s, %v needs %d copies; got %+v", seed, racks, old, fewest, plan)
		}
	}
}

// Where each partition has a replica in each rack, racks allow even counts only within a rack.
func TestDrainLeavesCountsEven(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 4))
		racks := strings.Repeat([]string{"---", "abc"}[seed%2], 2+r.IntN(3))
		lists := randomReplicas(r, len(racks), 20+r.IntN(100), 3)
		if seed%2 == 1 {
			for i := range lists {
				lists[i] = nil
				for _, rack := range r.Perm(3) {
					lists[i] = append(lists[i], int32(rack+3*r.IntN(len(racks)/3)))
				}
			}
		}
		doc, goal := clusterOf(racks, lists...), ReplicaGoal{Even: true, Chosen: anyTopic}
		if seed%4 < 2 { // a cluster that is even stays so unasked
			plan := Replicas(doc, goal)
			doc = clusterOf(racks, applied(t, doc, plan.Forward, plan.Rollback)...)
			goal.Even = false
		}
		goal.Drain = []int32{r.Int32N(int32(len(racks)))}
		plan := Replicas(doc, goal)
		after := clusterOf(racks, applied(t, doc, plan.Forward, plan.Rollback)...)
		for _, a := range after.Nodes {
			for _, b := range after.Nodes {
				if *b.ID != goal.Drain[0] && a.Rack == b.Rack && a.Load.Replicas > b.Load.Replicas+1 {
					t.Fatalf("seed %d: with racks %s, the counts go from %v to %v", seed, racks, plan.Before, plan.After)
				}
			}
		}
		if left := after.Nodes[goal.Drain[0]].Load.Replicas; left > 0 || plan.Remaining > 0 {
			t.Fatalf("seed %d: %d replicas are left", seed, left)
		}
	}
}

func TestReplicasFillNoDisk(t *testing.T) {
	short := 0
	for seed := range uint64(1000) {
		r := rand.New(rand.NewPCG(seed, 5))
		racks := randomRacks(r, 4+r.IntN(4))
		old := randomReplicas(r, len(racks)-1, 5+r.IntN(30), 3)
		doc := clusterOf(racks, old...)
		goal := ReplicaGoal{
			Replicas: map[string]int{"t0": 3}, Even: seed%2 == 0, Drain: []int32{0}, Chosen: anyTopic, MaxDiskPercent: 80,
		}
		for i := range doc.Topics {
			doc.Topics[i].Partitions[0].Bytes = new(r.Int64N(100))
		}
		for i := range doc.Nodes {
			for range 1 + r.IntN(2) {
				dir := cluster.LogDir{TotalBytes: 1000, UsableBytes: 150 + r.Int64N(400)}
				doc.Nodes[i].LogDirs = append(doc.Nodes[i].LogDirs, dir)
			}
		}
		plan := Replicas(doc, goal)
		added, total := map[int32]int64{}, int64(0)
		for i, list := range applied(t, doc, plan.Forward, plan.Rollback) {
			for _, id := range list {
				if !slices.Contains(old[i], id) {
					added[id] += *doc.Topics[i].Partitions[0].Bytes
					total += *doc.Topics[i].Partitions[0].Bytes
				}
			}
		}
		for id, bytes := range added {
			if slices.ContainsFunc(doc.Nodes[id].LogDirs, func(d cluster.LogDir) bool { return d.UsableBytes-bytes < 200 }) {
				t.Fatalf("seed %d: %d bytes go to %+v", seed, bytes, doc.Nodes[id].LogDirs)
			}
		}
		if *plan.Bytes != total || plan.UnknownDisks != nil || plan.Remaining > 0 && plan.Unmet == nil {
			t.Fatalf("seed %d: it copies %d bytes, and says %+v", seed, total, plan)
		}
		short += min(plan.Remaining, 1)
	}
	if short < 100 || short > 900 {
		t.Errorf("%d drains ran out of space: the cases are too alike", short)
	}
}

func TestReplicasLeaveRoomForAMoveInFlight(t *testing.T) {
	doc := clusterOf("---", []int32{0}, []int32{1, 2})
	for i := range doc.Topics {
		doc.Topics[i].Partitions[0].Bytes = new(int64(400))
	}
	doc.Nodes[1].LogDirs = []cluster.LogDir{{TotalBytes: 1000}}
	doc.Nodes[2].LogDirs = []cluster.LogDir{{TotalBytes: 1000, UsableBytes: 700}}
	goal := ReplicaGoal{Drain: []int32{0}, Chosen: anyTopic, MaxDiskPercent: 80}
	if plan := Replicas(doc, goal); plan.Copies != 1 {
		t.Errorf("with no move in flight: %+v", plan)
	}
	doc.Topics[1].Partitions[0].Adding = []int32{2}
	if plan := Replicas(doc, goal); plan.Copies != 0 || plan.Remaining != 1 {
		t.Errorf("with one: %+v", plan)
	}
}

func TestEvenMovesSmallPartitionsAndSomeLeaders(t *testing.T) {
	doc := clusterOf("----", slices.Repeat([][]int32{{0, 1, 2}, {1, 2, 0}, {2, 0, 1}}, 4)...)
	for i := range doc.Topics {
		doc.Topics[i].Partitions[0].Bytes = new([]int64{1000, 1, 1, 1}[i/3])
	}
	plan := Replicas(doc, ReplicaGoal{Even: true, Chosen: anyTopic})
	if plan.Copies != 9 || *plan.Bytes != 9 || !slices.Equal(plan.UnknownDisks, []int32{3}) {
		t.Errorf("it copies %d replicas and %d bytes, to %v", plan.Copies, *plan.Bytes, plan.UnknownDisks)
	}
	for _, node := range clusterOf("----", applied(t, doc, plan.Forward, plan.Rollback)...).Nodes {
		if node.Load.Preferred != 3 {
			t.Errorf("broker %s is preferred by %d", node.Name, node.Load.Preferred)
		}
	}
}

func TestReplicasPicksOnlyBrokersThatCanTakeThem(t *testing.T) {
	cordon := func(dirs ...string) func(*cluster.Node) {
		return func(n *cluster.Node) {
			n.Config = cluster.Config{
				"log.dirs":          cluster.ValueOf([]string{"/a", "/b"}),
				"cordoned.log.dirs": cluster.ValueOf(dirs),
			}
		}
	}
	for name, c := range map[string]struct {
		change func(*cluster.Node)
		want   int32
	}{
		"healthy":             {func(*cluster.Node) {}, 1},
		"down":                {func(n *cluster.Node) { n.State = cluster.Down }, 2},
		"silent":              {func(n *cluster.Node) { n.State = cluster.Silent }, 2},
		"only a controller":   {func(n *cluster.Node) { n.Roles = []cluster.Role{cluster.Controller} }, 2},
		"a folder is offline": {func(n *cluster.Node) { n.OfflineLogDirs = []string{"/a"} }, 2},
		"already too full":    {func(n *cluster.Node) { n.LogDirs = []cluster.LogDir{{TotalBytes: 100, UsableBytes: 5}} }, 2},
		"cordoned":            {cordon("*"), 2},
		"all are cordoned":    {cordon("/b", "/a"), 2},
		"one is cordoned":     {cordon("/a"), 1},
	} {
		doc := clusterOf("---", []int32{0}, []int32{2})
		c.change(&doc.Nodes[1])
		plan := Replicas(doc, ReplicaGoal{Drain: []int32{0}, Chosen: anyTopic, MaxDiskPercent: 85})
		if got := applied(t, doc, plan.Forward, plan.Rollback)[0]; !slices.Equal(got, []int32{c.want}) {
			t.Errorf("%s: the replica goes to %v", name, got)
		}
	}
}

func TestEvenSparesTopicsThatWouldStall(t *testing.T) {
	doc := clusterOf("--", []int32{0}, []int32{0})
	doc.Topics[0].StrictestMinISR = 2
	plan := Replicas(doc, ReplicaGoal{Even: true, Chosen: anyTopic})
	skipped := slices.Concat(slices.Collect(maps.Values(plan.Skipped))...)
	if plan.Stalls != nil || plan.Forward.Partitions[0].Topic != "t1" || !slices.Equal(skipped, []Partition{{"t0", 0}}) {
		t.Errorf("got %+v", plan)
	}
}

func BenchmarkReplicas(b *testing.B) {
	doc := randomCluster(rand.New(rand.NewPCG(1, 2)), 60, 20_000, 10, func() int { return 3 }, 0)
	for name, even := range map[string]bool{"drain": false, "drain-even": true} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Replicas(doc, ReplicaGoal{Drain: []int32{7}, Even: even, Chosen: anyTopic})
			}
		})
	}
}
