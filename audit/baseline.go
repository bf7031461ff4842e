package audit

import (
	"slices"

	"github.com/kafvet/kafvet/internal/baseline"
)

// UseBaseline makes [Auditor.Check] suppress the findings that match the entries, unless they have worsened.
func (a *Auditor) UseBaseline(entries []baseline.Entry) { a.baseline = entries }

// Baseline returns an entry for every finding that no waiver accepts.
func (r *Result) Baseline() []baseline.Entry {
	var entries []baseline.Entry
	for _, f := range r.Findings {
		entries = append(entries, entryOf(f))
	}
	for _, f := range r.Suppressed {
		if f.InBaseline {
			entries = append(entries, entryOf(f))
		}
	}
	return entries
}

func identityOf(f Finding) baseline.Identity {
	return baseline.Identity{Rule: f.Rule, Cluster: f.Cluster, Resource: f.Resource, Key: f.Key}
}

func entryOf(f Finding) baseline.Entry {
	return baseline.Entry{Identity: identityOf(f), Severity: string(f.Severity), Measure: f.Measure}
}

// applyBaseline suppresses the findings that are in the baseline. It matches current names before former ones, because
// a cluster may have the name that another once had, and its entries must not accept the other's findings.
func applyBaseline(entries []baseline.Entry, audits []*clusterAudit) {
	known := knownFindings{}
	for _, entry := range entries {
		known.add(entry)
	}
	for _, ca := range audits {
		ca.suppressInBaseline(known.consume)
	}
	for _, ca := range audits {
		if len(ca.FormerNames) == 0 || len(entries) == 0 {
			continue
		}
		// If a cluster was split into several, each of them may match its old entries, so each gets its own copy.
		unused := knownFindings{}
		ca.suppressInBaseline(func(f Finding) bool {
			return slices.ContainsFunc(ca.formerNames(f.Resource), func(name fullName) bool {
				f.Cluster, f.Resource = name.cluster, name.resource
				if id := identityOf(f); unused[id] == nil {
					unused[id] = append([]baseline.Entry{}, known[id]...)
				}
				return unused.consume(f)
			})
		})
	}
}

func (ca *clusterAudit) suppressInBaseline(accepts func(Finding) bool) {
	for _, rr := range ca.results {
		rr.suppress(func(f *Finding) string {
			f.InBaseline = accepts(*f)
			if f.InBaseline {
				return "it is in the baseline"
			}
			return ""
		})
	}
}

// knownFindings holds findings that were seen before. Each entry matches only once, so a second finding like it is new.
type knownFindings map[baseline.Identity][]baseline.Entry

func (k knownFindings) add(entry baseline.Entry) {
	k[entry.Identity] = append(k[entry.Identity], entry)
}

// consume removes an entry that covers the finding, and reports whether there was one.
// It picks the entry with the lowest measure, to leave the higher ones for worse findings.
func (k knownFindings) consume(f Finding) bool {
	id := identityOf(f)
	best := -1
	for i, old := range k[id] {
		if !hasWorsened(old, f) && (best < 0 || isLower(old.Measure, k[id][best].Measure)) {
			best = i
		}
	}
	if best < 0 {
		return false
	}
	k[id] = slices.Delete(k[id], best, best+1)
	return true
}

func hasWorsened(old baseline.Entry, f Finding) bool {
	return f.Severity.Compare(Severity(old.Severity)) > 0 || isLower(old.Measure, f.Measure)
}

// isLower reports whether both measures are known, and a is below b.
func isLower(a, b *float64) bool { return a != nil && b != nil && *a < *b }
