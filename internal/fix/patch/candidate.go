package patch

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/fix"
	"github.com/kafvet/kafvet/internal/fix/edit"
)

// goal is a finding to mend.
type goal struct {
	*fix.Finding
	// cluster is an index of [Loaded.Clusters].
	cluster int
}

// candidate is a set of edits that are made together or not at all, and the findings that they should mend.
type candidate struct {
	goals []goal
	edits []edit.Edit
	// refusal says why they are not made.
	refusal string
	// notes say what the proof of a suggestion could not see.
	notes []string
}

func (c *candidate) rule() string { return c.goals[0].Rule }

func editsOf(candidates []*candidate) []edit.Edit {
	var edits []edit.Edit
	for _, c := range candidates {
		edits = append(edits, c.edits...)
	}
	return edit.Sorted(edits)
}

// goals returns the findings that the user asked to have mended.
func (p *planner) goals() iter.Seq[goal] {
	return func(yield func(goal) bool) {
		for i, c := range p.loaded.Clusters {
			for j := range c.Findings {
				f := &c.Findings[j]
				if c.Picked && p.wantsRule(f.Rule) && !yield(goal{f, i}) {
					return
				}
			}
		}
	}
}

func (g goal) hasRemedy() bool {
	return len(g.Remedy.Changes) > 0 || g.Remedy.Rename != "" || g.Remedy.Plan != ""
}

// onTopic reports whether the remedy is for one topic, and not for a node or a default.
func (g goal) onTopic() bool {
	isElsewhere := func(c fix.Change) bool { return c.Resource.Kind != cluster.KindTopic }
	return g.Resource.Kind == cluster.KindTopic && !slices.ContainsFunc(g.Remedy.Changes, isElsewhere)
}

// keys returns the keys that the remedy gives a value.
func (g goal) keys() []string {
	if g.Remedy.Rename != "" {
		return []string{g.Remedy.Rename}
	}
	var keys []string
	for _, c := range g.Remedy.Changes {
		keys = append(keys, c.Key)
	}
	return keys
}

func (g goal) describe() string {
	if g.Remedy.Rename != "" {
		return "rename " + g.Key + " to " + g.Remedy.Rename
	}
	var settings []string
	for _, c := range g.Remedy.Changes {
		if setting := c.Key + "=" + c.Value.String(); !slices.Contains(settings, setting) {
			settings = append(settings, setting)
		}
	}
	return "set " + strings.Join(settings, ", ")
}

// candidates returns the candidates for the findings on topics or, if onTopics is false, for all other findings. It
// refuses those for which it finds no edit. All the nodes of a cluster get a setting in one candidate, and findings
// that need the same edits share one.
func (r *round) candidates(onTopics bool) []*candidate {
	type cause struct {
		cluster   int
		rule, key string
		topic     string
	}
	var all []*candidate
	byCause := map[cause]*candidate{}
	for g := range r.goals() {
		if !g.hasRemedy() || g.onTopic() != onTopics {
			continue
		}
		id := cause{cluster: g.cluster, rule: g.Rule, key: g.Key}
		if onTopics {
			id.topic = g.Resource.Name
		}
		if byCause[id] == nil {
			byCause[id] = &candidate{}
			all = append(all, byCause[id])
		}
		byCause[id].goals = append(byCause[id].goals, g)
	}

	var distinct []*candidate
	byEdits := map[string]*candidate{}
	finder := r.newEditFinder()
	for _, c := range all {
		if err := finder.findEdits(c); err != nil {
			r.refuse(c, err.Error())
			continue
		}
		id := fmt.Sprintf("%#v", c.edits)
		if same := byEdits[id]; same != nil {
			same.goals = append(same.goals, c.goals...)
			continue
		}
		byEdits[id] = c
		distinct = append(distinct, c)
	}
	return distinct
}

var noEditReasons = map[fix.Means]string{
	fix.ByCommand:  "no file gives the value; kafvet plan fixes has the command",
	fix.ByOperator: "no file among the inputs gives the value",
	fix.ByPlatform: "only the platform's console or API can change it",
	fix.Stated:     "kafvet's config only states this default, so an edit there would change nothing in Kafka",
	fix.ReadOnly:   "the platform does not allow this change",
}

// checkEditable returns an error unless a remedy can be carried out by editing files, with no person's help.
func checkEditable(remedy fix.Remedy) error {
	switch {
	case remedy.First != "":
		return errors.New("first " + remedy.First)
	case len(remedy.Changes) == 0 && remedy.Rename == "":
		return fmt.Errorf("an edit cannot move replicas or leaders; see kafvet plan %s", remedy.Plan)
	}
	for _, c := range remedy.Changes {
		if reason, ok := noEditReasons[c.By]; ok {
			return errors.New(reason)
		}
		if c.Value.IsZero() {
			return errors.New("the key must be removed, and kafvet fix never deletes lines")
		}
	}
	return nil
}
