package audit

import (
	"fmt"
	"slices"

	"github.com/kafvet/kafvet/audit/internal/policy"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/config"
	"github.com/kafvet/kafvet/internal/sections"
	"github.com/kafvet/kafvet/internal/spell"
)

// Narrowing is the part of a check that is reported. An empty list leaves nothing out.
type Narrowing struct {
	// Rules are ids, and Topics are patterns in which * also matches dots.
	Rules  []string `json:"rules,omitempty"`
	Topics []string `json:"topics,omitempty"`
}

// filter is a [Narrowing] with its patterns compiled.
type filter struct {
	Narrowing
	patterns []config.Glob
}

// Narrow makes [Auditor.Check] report only some rules, and only what concerns some topics. Every rule still runs,
// so errors stay and no waiver looks unused. A pattern that matches no topic is an error in the result.
func (a *Auditor) Narrow(to Narrowing) error {
	for _, id := range to.Rules {
		switch program := a.set.Program(id); {
		case program == nil:
			return fmt.Errorf("--rule: unknown rule %q%s", id, spell.Hint(id, a.ruleIDs()))
		case slices.Contains(program.Needs, sections.Gate):
			return fmt.Errorf("--rule: %s is a rule of the gate, and check does not run it", id)
		case a.rule(id).offReason != "":
			return fmt.Errorf("--rule: %s is %s", id, a.rule(id).offReason)
		}
	}
	patterns := make([]config.Glob, len(to.Topics))
	for i, text := range to.Topics {
		if err := patterns[i].UnmarshalText([]byte(text)); err != nil {
			return fmt.Errorf("--topic: %w", err)
		}
	}
	a.filter = nil
	if len(to.Rules)+len(to.Topics) > 0 {
		a.filter = &filter{to, patterns}
	}
	return nil
}

// apply narrows the clusters' results. It returns a message for each pattern that matches no topic.
func (f *filter) apply(audits []*clusterAudit) (problems []string) {
	matched := map[string]bool{}
	for _, ca := range audits {
		chosen := f.chooseTopics(ca.Document, matched)
		for _, rr := range ca.results {
			switch {
			case len(f.Rules) > 0 && !slices.Contains(f.Rules, rr.rule.ID):
				rr.leaveOut("left out by --rule")
			case len(f.Topics) > 0:
				ca.narrowToTopics(rr, chosen)
			}
		}
	}
	for _, pattern := range f.Topics {
		if !matched[pattern] {
			problems = append(problems, fmt.Sprintf("--topic: %q matches no topic", pattern))
		}
	}
	return problems
}

// chooseTopics returns a cluster's topics that match a pattern, including those that the change under review deletes.
// It records in matched each pattern that matches.
func (f *filter) chooseTopics(doc *cluster.Document, matched map[string]bool) map[cluster.Resource]bool {
	chosen := map[cluster.Resource]bool{}
	for ; doc != nil; doc = doc.Previous {
		for i := range doc.Topics {
			topic := &doc.Topics[i]
			// If a declaration's topic names are not known, it is named after its owner, and may hold any topic.
			if topic.Declared != nil && topic.Declared.Owner == topic.Name {
				chosen[topic.Resource()] = true
			}
			for at, pattern := range f.patterns {
				if pattern.Match(topic.Name) {
					chosen[topic.Resource()] = true
					matched[f.Topics[at]] = true
				}
			}
		}
	}
	return chosen
}

// narrowToTopics keeps the part of a rule's result that concerns the chosen topics. The rule then passes only if it
// judged those topics, and all that it objected to were other topics.
func (ca *clusterAudit) narrowToTopics(rr *ruleResult, chosen map[cluster.Resource]bool) {
	judgesTopics := len(chosen) > 0 && rr.rule.readsTopics()
	// A change that removes a cluster or its nodes takes their topics with it.
	reviewsTopics := len(chosen) > 0 && rr.rule.isReview()
	passes := judgesTopics
	drop := func(resource cluster.Resource) bool {
		isTopic := resource.Kind == cluster.KindTopic
		keep := chosen[resource] || reviewsTopics && !isTopic && resource.Kind != cluster.KindPrincipal
		passes = passes && (keep || isTopic)
		return !keep
	}
	dropFinding := func(f Finding) bool { return drop(f.Resource) }
	rr.findings = slices.DeleteFunc(rr.findings, dropFinding)
	rr.suppressed = slices.DeleteFunc(rr.suppressed, dropFinding)

	ofOthers := ca.unknownsOfOtherTopics(rr.misses, chosen)
	rr.unknown = slices.DeleteFunc(rr.unknown, func(u Unknown) bool {
		if judgesTopics && u.Resource.Kind == cluster.KindCluster {
			return ofOthers[policy.Unknown{Resource: u.Resource, Reason: u.Reason}]
		}
		return drop(u.Resource)
	})
	if !passes && len(rr.findings)+len(rr.suppressed)+len(rr.unknown) == 0 {
		rr.leaveOut("left out by --topic")
	}
}

// unknownsOfOtherTopics returns the unknowns that stem only from topics which were not chosen.
// That includes the unknown about an unseen controller, if the chosen topics inherit nothing from it.
func (ca *clusterAudit) unknownsOfOtherTopics(
	misses []policy.Miss, chosen map[cluster.Resource]bool,
) map[policy.Unknown]bool {
	var others, rest []policy.Miss
	for _, miss := range misses {
		if miss.Resource.Kind == cluster.KindTopic && !chosen[miss.Resource] {
			others = append(others, miss)
		} else {
			rest = append(rest, miss)
		}
	}
	unknowns := map[policy.Unknown]bool{}
	for _, u := range ca.explainMisses(others) {
		unknowns[u] = true
	}
	for _, u := range ca.explainMisses(rest) {
		delete(unknowns, u)
	}
	return unknowns
}

// readsTopics reports whether the rule looks at the topics. For a user's rule, it goes by the sections that it reads.
func (r *rule) readsTopics() bool {
	if r.IsBuiltin() {
		return r.ReadsTopics()
	}
	return slices.Contains(r.Needs, cluster.Topics) || slices.Contains(r.Uses, cluster.Topics)
}

// leaveOut makes the rule not applicable. If it already is, it keeps its reason.
func (rr *ruleResult) leaveOut(reason string) {
	rr.findings, rr.suppressed, rr.unknown = nil, nil, nil
	if rr.skipReason == "" {
		rr.skipReason = reason
	}
}
