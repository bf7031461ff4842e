package audit

import (
	"cmp"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/diff"
	"github.com/kafvet/kafvet/internal/rights"
)

// buildResult gathers the clusters' rule results into one [Result].
func (a *Auditor) buildResult(audits ...*clusterAudit) *Result {
	result := &Result{
		Findings: []Finding{}, Suppressed: []Finding{}, Unknown: []Unknown{}, Outcomes: []Outcome{},
		Clusters: []Cluster{}, Errors: []string{},
		Rules: a.Rules(), Digest: a.set.Digest(a.config.Text),
	}
	var unread []cluster.UnreadFile
	for _, ca := range audits {
		ca.addTo(result, len(audits) > 1)
		unread = append(unread, ca.Unread...)
	}
	result.AddUnread(unread...)
	return result
}

func (ca *clusterAudit) addTo(result *Result, amongOthers bool) {
	summary := Cluster{
		Name: ca.Name, Environment: ca.Environment, CollectedAt: ca.CollectedAt,
		Kafka: ca.Kafka, Profile: ca.Profile, Observed: ca.Observed,
		Assumed: ca.Assumed, UnreadFiles: len(oncePerFile(ca.Unread)),
		Nodes: len(ca.Nodes), Topics: len(ca.Topics), Groups: ca.groupStatuses, Errors: ca.Failures(),
		Upgrade: ca.upgrade, Migration: ca.migration, Rights: rights.Of(ca.Document),
	}
	if ca.Review != nil || ca.Previous != nil {
		summary.Changes = diff.Changes(ca.Document)
		summary.Untouched = ca.Review != nil && summary.Changes == nil && !diff.HasUnlistedChanges(ca.Document)
	}
	if amongOthers {
		for i, message := range summary.Errors {
			summary.Errors[i] = "cluster " + ca.Name + ": " + message
		}
	}
	for _, node := range ca.Nodes {
		if node.Managed && node.Count == 0 && node.ID == nil {
			summary.UnsizedPools++
		} else {
			summary.NodeCount += max(1, node.Count)
		}
		if node.Load != nil {
			summary.Brokers = append(summary.Brokers, Broker{
				Name: node.Name, Rack: node.Rack, State: node.State,
				Leaders: node.Load.Leaders, Preferred: node.Load.Preferred, Replicas: node.Load.Replicas,
			})
		}
	}
	slices.SortFunc(ca.results, func(a, b *ruleResult) int { return cmp.Compare(a.rule.ID, b.rule.ID) })
	for _, rr := range ca.results {
		result.Suppressed = append(result.Suppressed, rr.suppressed...)
		result.Unknown = append(result.Unknown, rr.unknown...)
		result.Outcomes = append(result.Outcomes, Outcome{
			ID: rr.rule.ID, Cluster: ca.Name, Status: rr.status(), Waived: rr.status() == Passed && len(rr.suppressed) > 0,
			Reason: rr.skipReason, Controls: rr.rule.controls,
		})
		if rr.err != nil {
			summary.Errors = append(summary.Errors, rr.err.Error())
		}
	}
	for _, message := range summary.Errors {
		result.AddError(message)
	}
	result.Clusters = append(result.Clusters, summary)
	start := len(result.Findings)
	result.Findings = ca.appendFindings(result.Findings)
	ca.shareCauses(result.Findings[start:])
}

// findingCount returns how many findings all the rules have.
func (ca *clusterAudit) findingCount() (total int) {
	for _, rr := range ca.results {
		total += len(rr.findings)
	}
	return total
}

// appendFindings appends the findings of all the rules, the most severe first.
func (ca *clusterAudit) appendFindings(to []Finding) []Finding {
	to = slices.Grow(to, ca.findingCount())
	for _, severity := range []Severity{Error, Warning, Info} {
		for _, rr := range ca.results {
			for i := range rr.findings {
				if rr.findings[i].Severity == severity {
					to = append(to, rr.findings[i])
				}
			}
		}
	}
	return to
}
