package plan

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/cluster"
)

func anyTopic(string) bool { return true }

// randomCluster returns a healthy cluster. The higher the bias, the more partitions prefer their lowest broker.
func randomCluster(r *rand.Rand, brokers, topics, partitions int, replicas func() int, bias float64) *cluster.Document {
	doc := &cluster.Document{Observed: []cluster.Section{cluster.Partitions}}
	for id := range int32(brokers) {
		doc.Nodes = append(doc.Nodes, cluster.Node{
			ID: &id, Name: fmt.Sprint(id), Roles: []cluster.Role{cluster.Broker}, State: cluster.Up,
			Rack: fmt.Sprint("rack-", id%3),
		})
	}
	for i := range topics {
		topic := cluster.Topic{Name: fmt.Sprint("topic-", i), Config: cluster.Config{}}
		count := min(brokers, replicas())
		topic.Config[cluster.MinISRKey] = cluster.ValueOf(int64(max(1, count-1-r.IntN(2))))
		for id := range int32(partitions) {
			var list []int32
			for _, broker := range r.Perm(brokers)[:count] {
				list = append(list, int32(broker))
			}
			if r.Float64() < bias {
				slices.Sort(list)
			}
			topic.Partitions = append(topic.Partitions, cluster.Partition{ID: id, Leader: list[0], Replicas: list, ISR: list})
		}
		doc.Topics = append(doc.Topics, topic)
	}
	doc.Derive()
	return doc
}

func sumOfSquares(counts map[int32]int) (sum int) {
	for _, n := range counts {
		sum += n * n
	}
	return sum
}

// clusterOf returns a healthy cluster with a broker for each letter of racks, where "-" is no rack. Broker ids count
// from 0. It has a topic of one partition for each list of replicas.
func clusterOf(racks string, replicas ...[]int32) *cluster.Document {
	doc := &cluster.Document{Observed: []cluster.Section{cluster.Partitions}}
	for i, rack := range strings.Split(racks, "") {
		doc.Nodes = append(doc.Nodes, cluster.Node{
			ID: new(int32(i)), Name: fmt.Sprint(i), Roles: []cluster.Role{cluster.Broker}, State: cluster.Up,
			Rack: strings.Trim(rack, "-"),
		})
	}
	for i, list := range replicas {
		doc.Topics = append(doc.Topics, cluster.Topic{
			Name:       fmt.Sprint("t", i),
			Config:     cluster.Config{cluster.MinISRKey: cluster.ValueOf(int64(1))},
			Partitions: []cluster.Partition{{Leader: list[0], Replicas: list, ISR: list}},
		})
	}
	doc.Derive()
	return doc
}

func randomRacks(r *rand.Rand, brokers int) (racks string) {
	names := []string{"-", "ab", "abc", "abc", "abcd"}[r.IntN(5)]
	for range brokers {
		racks += string(names[r.IntN(len(names))])
	}
	return racks
}

func randomReplicas(r *rand.Rand, brokers, partitions, most int) (lists [][]int32) {
	for range partitions {
		var list []int32
		for _, id := range r.Perm(brokers)[:1+r.IntN(min(most, brokers))] {
			list = append(list, int32(id))
		}
		lists = append(lists, list)
	}
	return lists
}

// applied returns each topic's replicas once a reassignment has ended, and checks that the rollback undoes it.
func applied(t *testing.T, doc *cluster.Document, forward, rollback Reassignment) (lists [][]int32) {
	t.Helper()
	for _, topic := range doc.Topics {
		replicas := topic.Partitions[0].Replicas
		if at := slices.IndexFunc(forward.Partitions, func(a Assignment) bool { return a.Topic == topic.Name }); at >= 0 {
			if back := rollback.Partitions[at]; back.Topic != topic.Name || !slices.Equal(back.Replicas, replicas) {
				t.Fatalf("the way back to %v is %v", replicas, back.Replicas)
			}
			replicas = forward.Partitions[at].Replicas
		}
		lists = append(lists, replicas)
	}
	return lists
}
