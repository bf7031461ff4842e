package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/quote"
	"github.com/kafvet/kafvet/internal/spell"
)

// IgnoredTrailer is a Kafvet-Accept trailer that accepts nothing.
type IgnoredTrailer struct {
	cluster.Trailer
	Reason string `json:"reason"`
}

const trailerAdvice = "or accept it in a commit's message, with the reason at the end of the line:"

// trailer is a trailer's text in its three parts.
type trailer struct{ rule, target, reason string }

func parseTrailer(text string) (t trailer) {
	t.rule, text, _ = strings.Cut(text, " ")
	if quoted, err := strconv.QuotedPrefix(text); err == nil {
		t.target, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
		t.reason = strings.TrimSpace(text[len(quoted):])
	} else {
		t.target, t.reason, _ = strings.Cut(text, " ")
	}
	return t
}

// line returns the trailer as it is written in a commit's message, without the reason.
func (t trailer) line() string {
	if strings.ContainsAny(t.target, " \"'`") || quote.Printable(t.target) != t.target {
		t.target = strconv.Quote(t.target)
	}
	return "Kafvet-Accept: " + t.rule + " " + t.target
}

// trailerMatcher matches a review's trailers with its findings.
type trailerMatcher struct {
	*Auditor
	// byTarget holds the findings by their rule and the name of their resource.
	byTarget map[trailer][]*Finding
	edited   []string
}

// applyTrailers suppresses the findings that the commits accept. Every other finding of a review rule is given the
// trailer that would accept it. It returns the trailers that accept nothing.
func (a *Auditor) applyTrailers(review *cluster.Review, audits []*clusterAudit) (ignored []IgnoredTrailer) {
	m := trailerMatcher{a, findingsByTarget(audits), review.Edited}
	for _, given := range review.Trailers {
		if why := m.accept(parseTrailer(given.Text), given.Commit); why != "" {
			ignored = append(ignored, IgnoredTrailer{given, why})
		}
	}
	for key, findings := range m.byTarget {
		for _, f := range findings {
			if f.AcceptedIn == "" && a.rule(f.Rule).isReview() {
				f.Trailer = trailer{rule: key.rule, target: m.targetOf(f)}.line()
				f.Fix += "\n" + trailerAdvice + "\n" + f.Trailer
			}
		}
	}
	for _, ca := range audits {
		for _, rr := range ca.results {
			rr.suppress(func(f *Finding) string { return f.Reason })
		}
	}
	return ignored
}

func findingsByTarget(audits []*clusterAudit) map[trailer][]*Finding {
	found := map[trailer][]*Finding{}
	for _, ca := range audits {
		for _, rr := range ca.results {
			for i, f := range rr.findings {
				key := trailer{rule: f.Rule, target: f.Resource.Name}
				found[key] = append(found[key], &rr.findings[i])
			}
		}
	}
	return found
}

// accept marks the findings that a trailer accepts, or returns why it accepts none.
func (m trailerMatcher) accept(t trailer, commit string) (whyNot string) {
	findings, namesClusters := m.lookUp(t)
	switch {
	case m.set.Program(t.rule) == nil:
		return fmt.Sprintf("it names the unknown rule %q%s", t.rule, spell.Hint(t.rule, m.ruleIDs()))
	case t.reason == "":
		return "it needs a rule, a name and then a reason"
	case len(findings) == 0:
		return fmt.Sprintf("%s has no finding on %q", t.rule, t.target)
	case !namesClusters && !m.haveOneCause(findings):
		example := findings[0].Cluster + ":" + t.target
		return "several clusters have such a finding; name those that you mean, as in " + example
	}
	// A topic and a pool may share a name. The trailer then means the topic.
	isTopic := func(f *Finding) bool { return f.Resource.Kind == cluster.KindTopic }
	if slices.ContainsFunc(findings, isTopic) {
		findings = slices.DeleteFunc(slices.Clone(findings), func(f *Finding) bool { return !isTopic(f) })
	}
	for _, f := range findings {
		for _, same := range append(m.sameFaultFindings(f), f) {
			same.Reason, same.AcceptedIn = t.reason, commit
		}
	}
	return ""
}

// lookUp returns the findings of a target, which is NAME or CLUSTER[,CLUSTER...]:NAME. Either part may hold a colon.
func (m trailerMatcher) lookUp(t trailer) (findings []*Finding, namesClusters bool) {
	if findings = m.byTarget[trailer{rule: t.rule, target: t.target}]; findings != nil {
		return findings, false
	}
	for key, candidates := range m.byTarget {
		clusters, isNamed := strings.CutSuffix(t.target, ":"+key.target)
		for _, f := range candidates {
			if isNamed && key.rule == t.rule && strings.Contains(","+clusters+",", ","+f.Cluster+",") {
				findings = append(findings, f)
			}
		}
	}
	return findings, true
}

// targetOf returns how a trailer names a finding. If the resource's name is ambiguous, it is prefixed with the
// clusters that have the finding at the same line.
func (m trailerMatcher) targetOf(f *Finding) string {
	all := m.byTarget[trailer{rule: f.Rule, target: f.Resource.Name}]
	if m.haveOneCause(all) {
		return f.Resource.Name
	}
	var clusters []string
	for _, other := range all {
		atSameLine := f.Location != nil && other.Location != nil && *f.Location == *other.Location
		if (other == f || atSameLine) && !slices.Contains(clusters, other.Cluster) {
			clusters = append(clusters, other.Cluster)
		}
	}
	return strings.Join(clusters, ",") + ":" + f.Resource.Name
}

// haveOneCause reports whether the findings are all in one cluster, or at the same lines of edited files in each.
// A line in an unedited file is not a shared cause: each environment may have deleted its topic by an edit of its own.
func (m trailerMatcher) haveOneCause(findings []*Finding) bool {
	places := map[string][]Location{} // by cluster
	allEdited := true
	for _, f := range findings {
		at := *cmp.Or(f.Location, &Location{})
		places[f.Cluster] = append(places[f.Cluster], at)
		allEdited = allEdited && slices.Contains(m.edited, at.File)
	}
	differs := func(f *Finding) bool { return !slices.Equal(places[f.Cluster], places[findings[0].Cluster]) }
	return len(places) == 1 || (allEdited && !slices.ContainsFunc(findings, differs))
}

// sameFaultFindings returns the review rules' findings about the same fault, which a report shows as one.
func (m trailerMatcher) sameFaultFindings(f *Finding) (same []*Finding) {
	for _, r := range m.rules {
		for _, other := range m.byTarget[trailer{rule: r.ID, target: f.Resource.Name}] {
			isSameFault := other.Cluster == f.Cluster && other.Resource == f.Resource && other.Cause == f.Cause
			if r.isReview() && isSameFault {
				same = append(same, other)
			}
		}
	}
	return same
}
