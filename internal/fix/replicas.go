package fix

import (
	"context"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/plan"
)

// ReplicaGoal returns what the findings ask of plan replicas, for all topics. The caller sets MaxDiskPercent.
// A topic that is to get more replicas or a higher min ISR is also spread over the racks, as the higher min ISR would
// otherwise let the loss of one rack stop its writes.
func ReplicaGoal(judged Judged) plan.ReplicaGoal {
	goal := plan.ReplicaGoal{Replicas: map[string]int{}, Spread: map[string]bool{}, Chosen: anyTopic}
	topics := topicsByName(judged.Document)
	for i := range judged.Findings {
		f := &judged.Findings[i]
		wantsMove := f.Remedy.Plan == PlanReplicas
		if f.Resource.Kind != cluster.KindTopic {
			goal.Even = goal.Even || wantsMove && f.Resource.Kind == cluster.KindNode
			continue
		}
		name := f.Resource.Name
		if wantsMove && f.Remedy.Replicas > goal.Replicas[name] {
			goal.Replicas[name] = f.Remedy.Replicas
		}
		if topic := topics[name]; wantsMove || topic != nil && raisesMinISR(f.Remedy, topic) {
			goal.Spread[name] = true
		}
	}
	return goal
}

func anyTopic(string) bool { return true }

func raisesMinISR(remedy Remedy, topic *cluster.Topic) bool {
	return slices.ContainsFunc(remedy.Changes, func(c Change) bool {
		value, _ := c.Value.Int()
		return c.Key == cluster.MinISRKey && int(value) > topic.MinISR
	})
}

// ReassignmentTrial runs the rules on a cluster as a reassignment would leave it.
type ReassignmentTrial struct {
	Judge    Judge
	Document *cluster.Document
	// UnevenOnPurpose lets brokers become uneven, as they must when some are drained or demoted.
	UnevenOnPurpose bool

	before *Judged
}

// Before judges the cluster as it is now, and caches the result.
func (t *ReassignmentTrial) Before(ctx context.Context) (Judged, error) {
	if t.before == nil {
		judged, err := t.Judge(ctx, t.Document)
		if err != nil {
			return Judged{}, err
		}
		t.before = &judged
	}
	return *t.before, nil
}

// Harms returns the findings that the moves, and the election after them, would add or make worse.
func (t *ReassignmentTrial) Harms(ctx context.Context, moves plan.Reassignment) ([]Harm, error) {
	if len(moves.Partitions) == 0 {
		return nil, nil
	}
	after, err := t.Judge(ctx, electMoved(Reassign(t.Document, moves), moves))
	if err != nil {
		return nil, err
	}
	after.Findings = slices.DeleteFunc(after.Findings, func(f Finding) bool {
		return t.UnevenOnPurpose && (f.Rule == "leader-skew" || f.Rule == "replica-skew")
	})
	if Harms(Judged{Document: t.Document}, after) == nil { // nothing is wrong, so it does not matter what was before
		return nil, nil
	}
	before, err := t.Before(ctx)
	if err != nil {
		return nil, err
	}
	return Harms(before, after), nil
}

// electMoved returns a document in which the reassigned partitions are led by their preferred replicas.
func electMoved(doc *cluster.Document, moves plan.Reassignment) *cluster.Document {
	moved := make(map[plan.Partition]bool, len(moves.Partitions))
	for _, move := range moves.Partitions {
		moved[move.Partition] = true
	}
	election := plan.Elect(doc, anyTopic)
	election.Partitions = slices.DeleteFunc(election.Partitions, func(p plan.Partition) bool { return !moved[p] })
	if len(election.Partitions) == 0 {
		return doc
	}
	return Elect(doc, election)
}
