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

// addCautions tries the findings' remedies on a copy of each cluster. If a remedy would break something, its fix gets a
// caution in front, which says what would break and what to do first. Environments that ask for the same edit share it.
func addCautions(ctx context.Context, audits []*clusterAudit) {
	type edit struct {
		fix.Setting
		file string
		line int
	}
	editOf := func(c fix.Change) edit { return edit{c.Setting(), c.File, c.Origin.Line} }
	cautionByEdit := map[edit]string{}
	var withoutCaution []*Finding
	cautions := parallel.Map(audits, func(ca *clusterAudit) map[string]*fix.Cautions { return ca.tryRemedies(ctx) })
	for i, ca := range audits {
		for _, f := range ca.findingsWithChanges() {
			change, caution := firstCaution(f, func(c fix.Change) string { return cautions[i][c.Key].For(c) })
			if caution == "" {
				withoutCaution = append(withoutCaution, f)
				continue
			}
			f.Fix = caution + "\n" + f.Fix
			if change.File != "" && len(audits) > 1 {
				heading := quote.Printable("the line also reaches cluster " + ca.Name + "; there:")
				cautionByEdit[editOf(change)] = heading + "\n" + caution
			}
		}
	}
	for _, f := range withoutCaution {
		if _, caution := firstCaution(f, func(c fix.Change) string { return cautionByEdit[editOf(c)] }); caution != "" {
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
func (ca *clusterAudit) tryRemedies(ctx context.Context) map[string]*fix.Cautions {
	findings := ca.findingsWithChanges()
	if len(findings) == 0 {
		return nil
	}
	all := distinctChanges(findings)
	byKey := map[string][]fix.Change{}
	for _, change := range all {
		byKey[change.Key] = append(byKey[change.Key], change)
	}
	before := ca.asJudged()
	try := func(changes []fix.Change, rules []*rule) []fix.Harm {
		changed := fix.Apply(ca.Document, changes)
		changed.Previous = nil
		// An error on the copy must not fail the check of the cluster itself.
		after, _ := ca.auditor.judgeWithRules(ctx, changed, rules)
		return fix.Harms(before, after)
	}

	// All the changes are tried at once. Only the rules that object run again, to find the key that is to blame.
	harms := try(all, ca.applicableRules())
	objecting := map[string]bool{}
	for _, harm := range harms {
		objecting[harm.Rule] = true
	}
	rules := slices.DeleteFunc(ca.applicableRules(), func(r *rule) bool { return !objecting[r.ID] })
	cautions := map[string]*fix.Cautions{}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		switch {
		case len(byKey) == 1:
			cautions[key] = fix.NewCautions(byKey[key], harms)
		case len(rules) > 0 || key == cluster.MinISRKey: // a higher min ISR can stop writes, though no rule objects
			cautions[key] = fix.NewCautions(byKey[key], try(byKey[key], rules))
		}
	}
	return cautions
}

// findingsWithChanges returns the findings whose remedies change a setting.
// It leaves out those of review rules, whose remedy only restores what was there.
func (ca *clusterAudit) findingsWithChanges() (findings []*Finding) {
	for _, rr := range ca.results {
		for i := range rr.findings {
			if f := &rr.findings[i]; f.Remedy != nil && len(f.Remedy.Changes) > 0 && !rr.rule.isReview() {
				findings = append(findings, f)
			}
		}
	}
	return findings
}

// distinctChanges returns each change once. Every topic that inherits a default asks for the same change to it.
func distinctChanges(findings []*Finding) (changes []fix.Change) {
	seen := map[fix.Setting]bool{}
	for _, f := range findings {
		for _, change := range f.Remedy.Changes {
			if !seen[change.Setting()] {
				seen[change.Setting()] = true
				changes = append(changes, change)
			}
		}
	}
	return changes
}

// applicableRules returns the rules that have judged the cluster without an error.
func (ca *clusterAudit) applicableRules() (rules []*rule) {
	for _, rr := range ca.results {
		if rr.skipReason == "" && rr.err == nil {
			rules = append(rules, rr.rule)
		}
	}
	return rules
}
