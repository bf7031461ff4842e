package patch

import (
	"cmp"
	"slices"
)

// Outcome is a change that was made, or the reason why one was not, with all the findings that it covers.
type Outcome struct {
	Text  string
	Rules []string
	// Subjects are the findings' resources and files, each once.
	Subjects []string
}

// outcomes groups the candidates' findings by their refusal or, where there is none, by their remedy.
func outcomes(candidates []*candidate) (all []Outcome) {
	index, named := map[string]int{}, map[[2]string]bool{}
	for _, c := range candidates {
		for _, g := range c.goals {
			text := cmp.Or(c.refusal, g.describe())
			if _, ok := index[text]; !ok {
				index[text] = len(all)
				all = append(all, Outcome{Text: text})
			}
			o := &all[index[text]]
			if !slices.Contains(o.Rules, g.Rule) {
				o.Rules = append(o.Rules, g.Rule)
			}
			subject := g.Resource.String()
			if g.At.File != "" && g.At.File != g.Resource.Name {
				subject += " in " + g.At.File
			}
			if id := [2]string{text, subject}; !named[id] {
				named[id] = true
				o.Subjects = append(o.Subjects, subject)
			}
		}
	}
	return all
}

func (p *planner) countWithoutRemedy() (n int) {
	for g := range p.goals() {
		if !g.hasRemedy() {
			n++
		}
	}
	return n
}
