package impact

import (
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// Retiree is a node that is to go for good, and what it still holds.
type Retiree struct {
	ID int32 `json:"id"`
	// Replicas counts its replicas, and Leaving those of them that a reassignment is moving away.
	Replicas int `json:"replicas"`
	Leaving  int `json:"leaving"`
	// Topics are those of which it has a replica.
	Topics []string `json:"topics"`
}

// Retirees returns what each of some nodes holds. The cluster need not list a node, as it may omit one that is down.
func Retirees(doc *cluster.Document, ids []int32) []Retiree {
	retirees := make([]Retiree, len(ids))
	for i, id := range ids {
		r := &retirees[i]
		r.ID = id
		for _, topic := range doc.Topics {
			before := r.Replicas
			for _, p := range topic.Partitions {
				if slices.Contains(p.Replicas, id) {
					r.Replicas++
				}
				if slices.Contains(p.Removing, id) {
					r.Leaving++
				}
			}
			if r.Replicas > before {
				r.Topics = append(r.Topics, topic.Name)
			}
		}
	}
	return retirees
}
