package script

import (
	"context"
	"slices"

	"github.com/kafvet/kafvet/internal/fix"
	"github.com/kafvet/kafvet/internal/plan"
)

func anyTopic(string) bool { return true }

// planMove adds the reassignment that the findings ask for.
func (p *planner) planMove(ctx context.Context) (err error) {
	before := p.After
	move := plan.Replicas(before.Document, p.replicaGoal())
	for _, unmet := range move.Unmet {
		p.unmoved[unmet.Topic] = unmet.Reason
	}
	if len(move.Forward.Partitions) == 0 {
		return nil
	}
	var lowered []Step
	for _, name := range move.Stalls {
		topic := p.topics[name]
		lowered = append(lowered, minISRStep(topic, topic.ReplicationFactor, "or writes would stall until the copy ends"))
	}
	// Kafka caps the min ISR at a partition's number of replicas. So this weakens only the partitions that have more
	// replicas than others of their topic.
	if lowered != nil {
		if p.After, err = p.judge(ctx, fix.Apply(before.Document, changesOf(lowered))); err != nil {
			return err
		}
	}
	judged, harms, err := p.try(ctx, fix.Reassign(p.After.Document, move.Forward))
	if len(harms) == 0 {
		p.DuringMove, p.Move, p.After = lowered, move, judged
		return err
	}
	p.After = before
	for _, a := range move.Forward.Partitions {
		p.unmoved[a.Topic] = "the move is left out, as " + harms[0].String()
	}
	return nil
}

// replicaGoal returns what the findings ask for, without the replica counts that a file or an operator owns.
func (p *planner) replicaGoal() plan.ReplicaGoal {
	goal := fix.ReplicaGoal(p.After)
	goal.MaxDiskPercent = p.maxDiskPercent
	for i := range p.After.Document.Topics {
		if topic := &p.After.Document.Topics[i]; goal.Replicas[topic.Name] > 0 && p.hasOwner(topic) {
			delete(goal.Replicas, topic.Name)
			p.unmoved[topic.Name] = "a file or an operator owns the number of replicas; " +
				"change it there, and see kafvet plan replicas"
		}
	}
	return goal
}

// planLeaders adds a preferred election, and first a reordering if the election alone leaves the leaders uneven.
func (p *planner) planLeaders(ctx context.Context) error {
	if !p.asksFor(fix.PlanElection) && !p.asksFor(fix.PlanReorder) {
		return nil
	}
	doc := p.After.Document
	election := plan.Elect(doc, anyTopic)
	judged, harms, err := p.try(ctx, fix.Elect(doc, election))
	if err != nil || len(harms) > 0 {
		return err
	}
	p.Election, p.After = election, judged
	if !p.asksFor(fix.PlanReorder) {
		return nil
	}
	reordering := plan.Reorder(doc, plan.ReorderGoal{Chosen: anyTopic})
	doc = fix.Reassign(doc, reordering.Forward)
	election = plan.Elect(doc, anyTopic)
	if judged, harms, err = p.try(ctx, fix.Elect(doc, election)); err != nil || len(harms) > 0 {
		return err
	}
	p.Election, p.After = election, judged
	// Merge the reordering into the move. If they were separate, a second run of the script would see the reordered
	// partitions and take the move to have failed.
	p.Move.Forward = overlay(p.Move.Forward, reordering.Forward)
	p.Move.Rollback = overlay(reordering.Rollback, p.Move.Rollback)
	return nil
}

// overlay merges two reassignments. Where both have a partition, upper wins.
func overlay(lower, upper plan.Reassignment) plan.Reassignment {
	inUpper := map[plan.Partition]bool{}
	for _, a := range upper.Partitions {
		inUpper[a.Partition] = true
	}
	rest := slices.DeleteFunc(slices.Clone(lower.Partitions), func(a plan.Assignment) bool { return inUpper[a.Partition] })
	return plan.Reassignment{Version: 1, Partitions: append(rest, upper.Partitions...)}
}
