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
	move := p.safeMove()
	if len(move.Forward.Partitions) == 0 {
		return nil
	}
	var lowered []Step
	for _, name := range move.Stalls {
		topic := p.topics[name]
		lowered = append(lowered, minISRStep(topic, topic.ReplicationFactor, "or writes would stall until the copy ends"))
	}
	if lowered != nil { // Kafka caps the min ISR at the number of replicas anyway, so this costs no safety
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

// safeMove plans the move. A topic that would stall needs a lower min ISR meanwhile, so it is left out if that would
// weaken any of its partitions, or could not be undone afterwards.
func (p *planner) safeMove() plan.ReplicaPlan {
	goal, leftOut := p.replicaGoal(), map[string]bool{}
	goal.Chosen = func(topic string) bool { return !leftOut[topic] }
	for {
		move := plan.Replicas(p.After.Document, goal)
		isUnmet := map[string]bool{}
		for _, unmet := range move.Unmet {
			p.unmoved[unmet.Topic], isUnmet[unmet.Topic] = unmet.Reason, true
		}
		count := len(leftOut)
		for _, name := range move.Stalls {
			switch {
			case isUnmet[name]:
				leftOut[name] = true
			case slices.Contains(move.Mixed, name):
				leftOut[name] = true
				p.unmoved[name] = "the move needs a lower min ISR, which would weaken the partitions that have more " +
					"replicas; see kafvet plan replicas"
			}
		}
		if len(leftOut) == count {
			return move
		}
	}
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
