package plan

import (
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// Election is a preferred election. As JSON it is what kafka-leader-election.sh takes.
type Election struct {
	Partitions []Partition `json:"partitions"`

	// These are left out of the election. Offline partitions have no leader, NotReady ones have a preferred replica that
	// is not up and in sync, and Moving ones are being reassigned.
	Offline  []Partition `json:"-"`
	NotReady []Partition `json:"-"`
	Moving   []Partition `json:"-"`
}

// Elect returns the election that gives the chosen topics' partitions back to their preferred replicas.
func Elect(doc *cluster.Document, chosen func(topic string) bool) Election {
	up := map[int32]bool{}
	for _, node := range doc.Nodes {
		if node.State == cluster.Up {
			up[*node.ID] = true
		}
	}
	e := Election{Partitions: []Partition{}}
	for _, topic := range doc.Topics {
		for _, p := range topic.Partitions {
			list := &e.Partitions
			switch preferred := p.Replicas[0]; {
			case !chosen(topic.Name) || p.Leader == preferred:
				continue
			case p.Leader == cluster.NoLeader:
				list = &e.Offline
			case p.Moving():
				list = &e.Moving
			case !up[preferred] || !slices.Contains(p.ISR, preferred):
				list = &e.NotReady
			}
			*list = append(*list, Partition{topic.Name, p.ID})
		}
	}
	return e
}
