package audit

import (
	"context"
	"reflect"
	"slices"

	"github.com/kafvet/kafvet/audit/internal/policy"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/config"
	"github.com/kafvet/kafvet/internal/diff"
	"github.com/kafvet/kafvet/internal/sections"
)

// OnlyChanges makes [Auditor.Check] leave out the findings that were just as bad in a document's Previous.
func (a *Auditor) OnlyChanges() { a.onlyChanges = true }

// applyReview applies the commits' trailers, and returns what the clusters were compared with.
// It returns nil if no change is under review.
func (a *Auditor) applyReview(audits []*clusterAudit) *Review {
	if len(audits) == 0 || audits[0].Review == nil {
		return nil
	}
	given := audits[0].Review
	review := &Review{Since: given.Since, Against: given.Against}
	if given.Since != "" {
		review.IgnoredTrailers = a.applyTrailers(given, audits)
	}
	return review
}

// dropPreexisting judges the cluster as it was before the change, and drops the findings and unknowns that it had then.
func (a *Auditor) dropPreexisting(ctx context.Context, ca *clusterAudit) {
	earlier := a.newClusterAudit(ca.Previous)
	renamed := diff.Renamed(ca.Previous, ca.Document)
	currentName := func(resource cluster.Resource) cluster.Resource {
		if name, ok := renamed[resource]; ok {
			return name
		}
		return resource
	}
	// Only the earlier files' own waivers apply, so that a change which removes a waiver brings its finding back.
	waivers := newWaiverSet(&config.File{})
	waivers.addComments(earlier, a.ruleIDs())
	run := policy.Run{}
	// What a running cluster never shows is not new, so the review rules' results on the unchanged cluster count as old.
	if earlier.Has(cluster.Partitions) {
		run.Previous = ca.Previous
	}
	waivers.apply(earlier, earlier.judge(ctx, a.checkRules(), run))

	old, oldUnknowns := knownFindings{}, map[unknownKey]bool{}
	for _, rr := range earlier.results {
		for _, f := range rr.findings {
			f.Resource = currentName(f.Resource)
			old.add(entryOf(f))
		}
		for _, u := range rr.unknown {
			u.Resource = currentName(u.Resource)
			oldUnknowns[keyOfUnknown(u)] = true
		}
	}
	wasUnknown := func(u Unknown) bool { return oldUnknowns[keyOfUnknown(u)] }
	added := addedProfiles(ca.Previous, ca.Document, currentName)
	findingInherits := func(f Finding) bool { return added[f.Resource] }
	unknownInherits := func(u Unknown) bool { return added[u.Resource] }
	for _, rr := range ca.results {
		if rr.rule.Transient {
			rr.leaveOut("leaders and offsets move by themselves, so a review ignores them")
		}
		if rr.err != nil {
			continue
		}
		had := len(rr.findings) + len(rr.unknown)
		rr.findings = dropKnown(rr.findings, old.consume, findingInherits, func(f, known Finding) bool {
			return f.Key == known.Key && f.Message == known.Message && reflect.DeepEqual(f.Location, known.Location)
		})
		rr.unknown = dropKnown(rr.unknown, wasUnknown, unknownInherits, func(u, known Unknown) bool {
			return u.Reason == known.Reason
		})
		if had > 0 && len(rr.findings)+len(rr.unknown) == 0 {
			rr.skipReason = "nothing is new or worse than before the change"
		}
	}
}

// unknownKey identifies an unknown across a change.
type unknownKey struct {
	rule, reason string
	resource     cluster.Resource
}

// keyOfUnknown includes the reason only for an unknown about a whole cluster. There, a different reason means a
// different gap, such as a pin to another revision of the cluster's config.
func keyOfUnknown(u Unknown) unknownKey {
	key := unknownKey{rule: u.Rule, resource: u.Resource}
	if u.Resource.Kind == cluster.KindCluster {
		key.reason = u.Reason
	}
	return key
}

// dropKnown drops the items that were known before,
// and those that inherit their settings and only repeat a known item.
func dropKnown[T any](items []T, wasKnown, inherits func(T) bool, repeats func(item, known T) bool) []T {
	var known, rest []T
	for _, item := range items {
		if wasKnown(item) {
			known = append(known, item)
		} else {
			rest = append(rest, item)
		}
	}
	return slices.DeleteFunc(rest, func(item T) bool {
		return inherits(item) && slices.ContainsFunc(known, func(k T) bool { return repeats(item, k) })
	})
}

// addedProfiles returns the clients of the Spring profiles that the change adds.
// What they inherit from a base file is not new.
func addedProfiles(
	before, after *cluster.Document, currentName func(cluster.Resource) cluster.Resource,
) map[cluster.Resource]bool {
	added := map[cluster.Resource]bool{}
	for _, c := range after.Clients {
		added[c.Resource()] = c.Profile != ""
	}
	for _, old := range before.Clients {
		_, stays := added[currentName(old.Resource())]
		for _, c := range after.Clients {
			mayBeRenamed := !stays && c.Kind == old.Kind && c.Profile == old.Profile
			if c.Resource() == currentName(old.Resource()) || mayBeRenamed {
				added[c.Resource()] = false
			}
		}
	}
	return added
}

// isReview reports whether the rule compares a cluster with its state before the change.
func (r *rule) isReview() bool { return slices.Contains(r.Needs, sections.Previous) }
