package patch

import (
	"context"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/fix"
	"github.com/kafvet/kafvet/internal/fix/edit"
)

// Suggested is a finding with the edits that mend it.
type Suggested struct {
	Finding    *fix.Finding
	Suggestion *fix.Suggestion
}

// Suggest returns edits for a reader who picks them one by one, so it proves each rule's edits without those of the
// other rules. A higher default min ISR is safe only with more replicas, so it comes with the edits that add them.
func Suggest(ctx context.Context, opts Options) ([]Suggested, error) {
	p, err := newPlanner(ctx, opts)
	if err != nil {
		return nil, err
	}
	all := &round{planner: p}
	accepted, refused, err := p.tryEachRule(ctx, slices.Concat(all.candidates(false), all.candidates(true)))
	if err != nil {
		return nil, err
	}
	suggested := p.appendSuggestions(nil, accepted, nil)

	var combined []*candidate
	ownGoals := map[*candidate][]goal{}
	for _, c := range refused {
		if joined := withMoreReplicas(c, accepted); joined != nil {
			combined = append(combined, joined)
			ownGoals[joined] = c.goals
		}
	}
	accepted, _, err = p.tryEachRule(ctx, combined)
	return p.appendSuggestions(suggested, accepted, ownGoals), err
}

func (p *planner) tryEachRule(ctx context.Context, rest []*candidate) (accepted, refused []*candidate, err error) {
	for len(rest) > 0 {
		sameRule, others := splitOffFirstRule(rest)
		r := &round{planner: p}
		if err := r.try(ctx, sameRule); err != nil {
			return nil, nil, err
		}
		for _, c := range r.accepted {
			c.notes = p.notes(p.loaded, r.result, c.goals)
		}
		accepted = append(accepted, r.accepted...)
		refused = append(refused, r.refused...)
		rest = others
	}
	return accepted, refused, nil
}

// withMoreReplicas joins a candidate for a default min ISR with those for its cluster's replication factors.
// It returns nil for any other candidate.
func withMoreReplicas(c *candidate, others []*candidate) *candidate {
	first := c.goals[0]
	if first.onTopic() || !slices.Contains(first.keys(), cluster.MinISRKey) {
		return nil
	}
	addsReplicas := func(g goal) bool {
		return g.cluster == first.cluster &&
			(slices.Contains(g.keys(), defaultReplicasKey) || slices.Contains(g.keys(), offsetsReplicasKey))
	}
	needed := withGoal(others, addsReplicas)
	joined := &candidate{goals: slices.Clone(c.goals), edits: editsOf(append(needed, c))}
	for _, other := range needed {
		joined.goals = append(joined.goals, other.goals...)
	}
	if needed == nil || !new(editSet).add(joined.edits) {
		return nil
	}
	return joined
}

// appendSuggestions appends a suggestion for each goal of the candidates. If ownGoals has an entry for a candidate,
// only those goals get one.
func (p *planner) appendSuggestions(
	all []Suggested, candidates []*candidate, ownGoals map[*candidate][]goal,
) []Suggested {
	for _, c := range candidates {
		var changes []string
		for _, o := range outcomes([]*candidate{c}) {
			changes = append(changes, o.Text)
		}
		description := append([]string{strings.Join(changes, "; ")}, c.notes...)
		suggestion := &fix.Suggestion{Description: strings.Join(description, "\nnote: ")}
		for _, e := range c.edits {
			suggestion.Replacements = append(suggestion.Replacements, p.files.byPath[e.File].replacement(e))
		}
		goals, ok := ownGoals[c]
		if !ok {
			goals = c.goals
		}
		for _, g := range goals {
			all = append(all, Suggested{g.Finding, suggestion})
		}
	}
	return all
}

// replacement converts an edit of the original file from offsets to a line and columns.
func (f *file) replacement(e edit.Edit) fix.Replacement {
	line := f.lineOf(e)
	// Insert new lines before the line end of the line above, as tools disagree on where the position after a file's last
	// line end is.
	if above := f.text[f.starts[line]:e.Start]; strings.HasSuffix(above, "\n") {
		lineEnd := above[len(strings.TrimRight(above, "\r\n")):]
		e.Start -= len(lineEnd)
		e.End -= len(lineEnd)
		e.Text = lineEnd + strings.TrimSuffix(e.Text, lineEnd)
	}
	column := func(offset int) int {
		return 1 + len(utf16.Encode([]rune(strings.TrimPrefix(f.text[f.starts[line]:offset], "\ufeff"))))
	}
	return fix.Replacement{File: f.path, Line: line + 1, Column: column(e.Start), EndColumn: column(e.End), Text: e.Text}
}
