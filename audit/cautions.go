package audit

import (
	"context"
	"maps"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/fix"
	"github.com/kafvet/kafvet/internal/parallel"
	"github.com/kafvet/kafvet/internal/quote"
)

// addCautions tries the findings' remedies on a copy of each cluster. Where one would break something, the finding's
// fix then starts by saying what, and what to do first. Environments that ask for the same edit share its caution.
func addCautions(ctx context.Context, subjects []*subject) {
	type edit struct {
		fix.Setting
		file string
		line int
	}
	editOf := func(c fix.Change) edit { return edit{c.Setting(), c.File, c.Origin.Line} }
	elsewhere := map[edit]string{}
	var unharmed []*Finding
	tried := parallel.Map(subjects, func(s *subject) map[string]*fix.Cautions { return s.tryRemedies(ctx) })
	for i, s := range subjects {
		for _, f := range s.findingsWithChanges() {
			change, caution := firstCaution(f, func(c fix.Change) string { return tried[i][c.Key].For(c) })
			if caution == "" {
				unharmed = append(unharmed, f)
				continue
			}
			if f.Fix = caution + "\n" + f.Fix; change.File != "" && len(subjects) > 1 {
				elsewhere[editOf(change)] = quote.Line("the line also reaches cluster "+s.Name+"; there:") + "\n" + caution
			}
		}
	}
	for _, f := range unharmed {
		if _, caution := firstCaution(f, func(c fix.Change) string { return elsewhere[editOf(c)] }); caution != "" {
			f.Fix = caution + "\n" + f.Fix
		}
	}
}

// firstCaution returns the first of a finding's changes that has a caution, and that caution.
func firstCaution(f *Finding, cautionFor func(fix.Change) string) (fix.Change, string) {
	for _, change := range f.Remedy.Changes {
		if caution := cautionFor(change); caution != "" {
			return change, caution
		}
	}
	return fix.Change{}, ""
}

// tryRemedies returns the cautions for the findings' changes, by key.
func (s *subject) tryRemedies(ctx context.Context) map[string]*fix.Cautions {
	findings := s.findingsWithChanges()
	if len(findings) == 0 {
		return nil
	}
	var all []fix.Change
	byKey := map[string][]fix.Change{}
	for _, change := range distinctChanges(findings) {
		all, byKey[change.Key] = append(all, change), append(byKey[change.Key], change)
	}
	before := s.judged()
	try := func(changes []fix.Change, rules []*rule) []fix.Harm {
		changed := fix.Apply(s.Document, changes)
		changed.Previous = nil
		after, _ := s.auditor.judge(ctx, changed, rules) // an error on a copy must not fail the check of the cluster itself
		return fix.Harms(before, after)
	}

	// All the changes are tried at once. Only the rules that object run again, to find the key that is to blame.
	harms := try(all, s.applicableRules())
	objecting := map[string]bool{}
	for _, harm := range harms {
		objecting[harm.Rule] = true
	}
	rules := slices.DeleteFunc(s.applicableRules(), func(r *rule) bool { return !objecting[r.ID] })
	cautions := map[string]*fix.Cautions{}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		switch {
		case len(byKey) == 1:
			cautions[key] = fix.NewCautions(byKey[key], harms)
		case len(rules) > 0 || key == cluster.MinISRKey: // it can stop writes that no rule objects to
			cautions[key] = fix.NewCautions(byKey[key], try(byKey[key], rules))
		}
	}
	return cautions
}

// findingsWithChanges leaves out those of a review, whose remedy is only to put back what was there.
func (s *subject) findingsWithChanges() (findings []*Finding) {
	for _, v := range s.rulings {
		for i := range v.findings {
			if f := &v.findings[i]; f.Remedy != nil && len(f.Remedy.Changes) > 0 && !v.rule.reviews() {
				findings = append(findings, f)
			}
		}
	}
	return findings
}

// distinctChanges returns each change once, though a default is asked for by every topic that inherits it.
func distinctChanges(findings []*Finding) (changes []fix.Change) {
	seen := map[fix.Setting]bool{}
	for _, f := range findings {
		for _, change := range f.Remedy.Changes {
			if !seen[change.Setting()] {
				seen[change.Setting()], changes = true, append(changes, change)
			}
		}
	}
	return changes
}

// applicableRules returns the rules that have judged the cluster without an error.
func (s *subject) applicableRules() (rules []*rule) {
	for _, v := range s.rulings {
		if v.skipped == "" && v.err == nil {
			rules = append(rules, v.rule)
		}
	}
	return rules
}
