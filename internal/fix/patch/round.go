package patch

import (
	"context"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/fix/edit"
)

// round tries candidates whose edits were all worked out for the same state of the files.
type round struct {
	*planner
	accepted, refused []*candidate
	// result is the inputs with the accepted edits.
	result *Loaded
}

func (r *round) refuse(c *candidate, reason string) {
	c.refusal = reason
	r.refused = append(r.refused, c)
}

// try accepts the candidates that are safe, and refuses the others. It loads them all at once, and splits them only
// if that fails. One that conflicts with an accepted edit is left for the next round.
func (r *round) try(ctx context.Context, candidates []*candidate) error {
	batch, later := r.withoutConflicts(candidates)
	if len(batch) == 0 {
		return nil
	}
	result, faults, err := r.prove(ctx, slices.Concat(r.accepted, batch))
	if err != nil {
		return err
	}
	var first, second []*candidate // the parts of the batch to try again
	switch blamed := blame(batch, faults); {
	case len(faults) == 0:
		r.accepted = append(r.accepted, batch...)
		r.result = result
	case len(blamed) == len(batch):
		for _, c := range batch {
			r.refuse(c, blamed[c].explain(c))
		}
	case len(blamed) > 0: // the blame is a guess, so the blamed ones are tried again by themselves
		first, second = partition(batch, func(c *candidate) bool { return blamed[c] == nil })
	default:
		first, second = split(batch)
	}
	for _, part := range [][]*candidate{first, second, later} {
		if err := r.try(ctx, part); err != nil {
			return err
		}
	}
	return nil
}

// withoutConflicts returns the candidates that can be made together with the accepted ones, and the rest.
func (r *round) withoutConflicts(candidates []*candidate) (batch, later []*candidate) {
	var taken editSet
	taken.add(editsOf(r.accepted))
	return partition(candidates, func(c *candidate) bool { return taken.add(c.edits) })
}

// split separates the first rule's candidates from the others. If all are for one rule, it halves them.
func split(batch []*candidate) (first, second []*candidate) {
	if sameRule, others := splitOffFirstRule(batch); len(others) > 0 {
		return sameRule, others
	}
	return batch[:len(batch)/2], batch[len(batch)/2:]
}

// splitOffFirstRule returns the candidates that are for the same rule as the first one, and the others.
func splitOffFirstRule(candidates []*candidate) (sameRule, others []*candidate) {
	return partition(candidates, func(c *candidate) bool { return c.rule() == candidates[0].rule() })
}

// partition returns the candidates that pass a test, and those that do not.
func partition(candidates []*candidate, test func(*candidate) bool) (passed, failed []*candidate) {
	for _, c := range candidates {
		if test(c) {
			passed = append(passed, c)
		} else {
			failed = append(failed, c)
		}
	}
	return passed, failed
}

// blame finds the faults that only one candidate can have caused. It returns the first such fault of each candidate.
func blame(batch []*candidate, faults []fault) map[*candidate]*fault {
	byTopic := map[cluster.Resource][]*candidate{}
	for _, c := range batch {
		for _, g := range c.goals {
			if g.onTopic() && !slices.Contains(byTopic[g.Resource], c) {
				byTopic[g.Resource] = append(byTopic[g.Resource], c)
			}
		}
	}
	blamed := map[*candidate]*fault{}
	for i, f := range faults {
		suspects := byTopic[f.resource]
		if suspects == nil {
			suspects = batch
		}
		suspects = narrow(suspects, func(g goal) bool { return g.Finding == f.goal })
		suspects = narrow(suspects, func(g goal) bool { return g.cluster == f.cluster })
		suspects = narrow(suspects, func(g goal) bool { return slices.Contains(g.keys(), f.key) })
		if len(suspects) == 1 && blamed[suspects[0]] == nil {
			blamed[suspects[0]] = &faults[i]
		}
	}
	return blamed
}

// narrow returns the suspects with a goal that passes a test. If there are none, it returns all the suspects.
func narrow(suspects []*candidate, test func(goal) bool) []*candidate {
	if len(suspects) == 1 {
		return suspects
	}
	if kept := withGoal(suspects, test); kept != nil {
		return kept
	}
	return suspects
}

// withGoal returns the candidates with a goal that passes a test.
func withGoal(candidates []*candidate, test func(goal) bool) []*candidate {
	kept, _ := partition(candidates, func(c *candidate) bool { return slices.ContainsFunc(c.goals, test) })
	return kept
}

// editSet holds edits that do not conflict.
type editSet struct{ byFile map[string][]edit.Edit }

// add adds all the edits and returns true. If any of them conflicts, it adds none and returns false.
func (s *editSet) add(edits []edit.Edit) bool {
	for i, e := range edits {
		if slices.ContainsFunc(s.byFile[e.File], e.Conflicts) || i > 0 && e.Conflicts(edits[i-1]) {
			return false
		}
	}
	if s.byFile == nil {
		s.byFile = map[string][]edit.Edit{}
	}
	for _, e := range edits {
		s.byFile[e.File] = append(s.byFile[e.File], e)
	}
	return true
}
