package audit

import (
	"fmt"
	"slices"

	"github.com/kafvet/kafvet/audit/internal/policy"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/config"
	"github.com/kafvet/kafvet/internal/spell"
)

// waiverSet applies waivers, and remembers which of them matched.
type waiverSet struct {
	list     []*waiver
	comments map[cluster.Waiver]*waiver
	// exempt, if set, returns why a resource is exempt without a waiver, or "".
	exempt func(cluster.Resource) string
}

// waiver is one from the config, or from a comment in a cluster's file.
type waiver struct {
	config.Waiver
	// owners and target are set for a comment: the clusters that have its file, and the line that it stands above.
	owners  []*clusterAudit
	target  Location
	matched bool
}

func newWaiverSet(cfg *config.File) *waiverSet {
	w := &waiverSet{comments: map[cluster.Waiver]*waiver{}}
	for _, given := range cfg.Waivers {
		w.list = append(w.list, &waiver{Waiver: given})
	}
	return w
}

// addComments adds the waiver comments in a cluster's files. It returns a message for each that is invalid.
func (w *waiverSet) addComments(ca *clusterAudit, ruleIDs []string) (problems []string) {
	for _, c := range ca.Waivers {
		switch {
		case !slices.Contains(ruleIDs, c.Rule):
			problems = append(problems, fmt.Sprintf("%s:%d: kafvet:ignore names the unknown rule %q%s",
				c.File, c.Line, c.Rule, spell.Hint(c.Rule, ruleIDs)))
		case c.Reason == "":
			problems = append(problems, fmt.Sprintf("%s:%d: kafvet:ignore needs a reason after the rule", c.File, c.Line))
		default:
			comment := w.forComment(c)
			comment.owners = append(comment.owners, ca)
		}
	}
	return problems
}

// forComment returns the waiver for a comment. Clusters that share the file share the waiver.
func (w *waiverSet) forComment(c cluster.Waiver) *waiver {
	if w.comments[c] == nil {
		w.comments[c] = &waiver{
			Waiver: config.Waiver{File: c.File, Line: c.Line, Rule: c.Rule, Reason: c.Reason},
			target: Location{File: c.File, Line: c.Above},
		}
		w.list = append(w.list, w.comments[c])
	}
	return w.comments[c]
}

// hasWaiversIn reports whether a file is a config that has waivers.
func (a *Auditor) hasWaiversIn(file string) bool {
	return slices.ContainsFunc(a.config.Waivers, func(w config.Waiver) bool { return w.File == file })
}

// covers reports whether the waiver is for a cluster, under today's name or a former one.
func (w *waiver) covers(ca *clusterAudit) bool {
	if w.owners != nil {
		return slices.Contains(w.owners, ca)
	}
	matchesFormer := func(former cluster.FormerName) bool { return w.Cluster.Match(former.Name) }
	return w.Cluster.Match(ca.Name) || slices.ContainsFunc(ca.FormerNames, matchesFormer)
}

func (w *waiver) matches(ca *clusterAudit, f *Finding) bool {
	if w.Rule != f.Rule || !w.Key.Match(f.Key) {
		return false
	}
	if w.owners != nil {
		return slices.Contains(w.owners, ca) && f.Location != nil && *f.Location == w.target
	}
	fits := func(name fullName) bool { return w.Cluster.Match(name.cluster) && w.Resource.Match(name.resource.Name) }
	return fits(fullName{ca.Name, f.Resource}) || slices.ContainsFunc(ca.formerNames(f.Resource), fits)
}

func (w *waiverSet) apply(ca *clusterAudit, results []*ruleResult) {
	for _, rr := range results {
		rr.suppress(func(f *Finding) string { return w.accept(ca, f) })
		for i, u := range rr.unknown {
			rr.unknown[i].Waived = w.accept(ca, &Finding{Rule: u.Rule, Resource: u.Resource})
		}
	}
}

// accept returns the reason of the first unexpired waiver that matches, or "", and sets the finding's Expires.
// It goes by the document's time, so that a snapshot is judged as it was when taken.
func (w *waiverSet) accept(ca *clusterAudit, f *Finding) (reason string) {
	if w.exempt != nil {
		reason = w.exempt(f.Resource)
	}
	for _, waiver := range w.list {
		if !waiver.matches(ca, f) {
			continue
		}
		waiver.matched = true
		if reason == "" && !waiver.Expires.Passed(ca.CollectedAt) {
			reason, f.Expires = waiver.Reason, waiver.Expires.String()
		}
	}
	return reason
}

// usesFor returns how the waivers were used. Each is reported only under the first cluster that it applies to.
func (w *waiverSet) usesFor(ca *clusterAudit, all []*clusterAudit) []policy.WaiverUse {
	var uses []policy.WaiverUse
	for _, waiver := range w.list {
		covered := slices.DeleteFunc(slices.Clone(all), func(other *clusterAudit) bool { return !waiver.covers(other) })
		if len(covered) == 0 || covered[0] != ca {
			continue
		}
		use := policy.WaiverUse{
			Rule: waiver.Rule, Resource: waiver.Resource.String(), File: waiver.File, Line: waiver.Line,
			Expires: waiver.Expires.String(), Expired: waiver.Expires.Passed(ca.CollectedAt),
			Matched: waiver.matched, Judged: wasFullyJudged(waiver.Rule, covered),
		}
		if waiver.owners != nil {
			use.Resource = "the line below"
		}
		uses = append(uses, use)
	}
	return uses
}

// wasFullyJudged reports whether a rule ran on some cluster, and left nothing unknown on any.
func wasFullyJudged(id string, audits []*clusterAudit) bool {
	ran := false
	for _, ca := range audits {
		for _, rr := range ca.results {
			if rr.rule.ID != id {
				continue
			}
			if len(rr.unknown) > 0 {
				return false
			}
			ran = ran || rr.skipReason == ""
		}
	}
	return ran
}
