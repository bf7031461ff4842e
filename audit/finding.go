package audit

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/audit/internal/policy"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/parallel"
	"github.com/kafvet/kafvet/internal/sections"
)

// buildFindings completes a rule's raw findings with what follows from the origin of their keys:
// the line to change, why the value is what it is, and the fix.
func (ca *clusterAudit) buildFindings(r *rule, rawFindings []policy.Finding) []Finding {
	return parallel.Map(rawFindings, func(raw policy.Finding) Finding { return ca.buildFinding(r, raw) })
}

// sortAndFingerprint sorts one rule's findings, and then gives each its fingerprint.
func sortAndFingerprint(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(
			compareResources(a.Resource, b.Resource), cmp.Compare(lineOf(a), lineOf(b)), cmp.Compare(a.Key, b.Key),
		)
	})
	seen := make(map[string]int, len(findings))
	for i := range findings {
		f := &findings[i]
		identity := digest(f.Rule, f.Cluster, f.Resource.String(), f.Key)
		seen[identity]++
		if seen[identity] > 1 {
			identity = digest(identity, strconv.Itoa(seen[identity]))
		}
		f.Fingerprint = identity
	}
}

func (ca *clusterAudit) buildFinding(r *rule, raw policy.Finding) Finding {
	f := Finding{
		Rule: r.ID, Severity: r.severityOf(raw.Severity), Cluster: ca.Name, Resource: raw.Resource,
		Location: raw.Location, Key: raw.Key, Measure: raw.Measure,
		Parts: Parts{Summary: raw.Message, Detail: raw.Detail},
	}
	// The config can make more findings block the gate, but only a waiver or disabling the rule can unblock it.
	if slices.Contains(r.Needs, sections.Gate) && r.blocksGate() && isRatedError(raw) {
		f.Severity, f.Verdict = Error, Wait
		if raw.Lasting {
			f.Verdict = Never
		}
	}
	atStatedDefault := false // whether the finding points at a line of kafvet's config
	if f.Location == nil {
		setting := ca.setting(f.Resource, f.Key)
		f.Location = ca.locate(f.Resource, setting.Origin)
		atStatedDefault = setting.Origin.Source == cluster.FromStated
		// A stated default only describes the cluster. A finding that is fixed on one topic points at that topic.
		if declared := ca.declaration(f.Resource); atStatedDefault && declared != nil && !raw.FixDefault {
			f.Location = &Location{File: declared.File, Line: declared.Line}
			atStatedDefault = false
		}
		f.Parts.Origin = ca.explainSetting(f, setting)
	}
	// The message of a user's rule is left as it is. Reports add the origin where they have room.
	f.Message = raw.Message
	if r.IsBuiltin() {
		f.Message = f.Parts.String()
	}
	f.Remedy = ca.remedy(raw)
	plan := ca.describeRemedy(raw, f.Remedy)
	f.Fix = strings.Join(slices.Concat(plan.edits, nonEmpty(raw.Fix), plan.commands, ca.commandLine(raw.Command)), "\n")
	switch steps := slices.Concat(plan.edits, plan.commands); {
	case raw.Cause != "":
		f.Cause = digest(f.Resource.String(), raw.Cause)
	case len(steps) > 0:
		f.Cause = digest(steps...)
	case raw.Location != nil:
		f.Cause = lineCause(raw.Location.File, raw.Location.Line, cmp.Or(f.Key, f.Rule))
	default:
		f.Cause = digest(f.Resource.String(), f.Key, cmp.Or(f.Fix, f.Rule))
	}
	f.Fix = cmp.Or(f.Fix, strings.TrimSpace(r.Fix))
	if atStatedDefault && len(raw.Set) == 0 {
		f.Fix = strings.Join(append(nonEmpty(f.Fix), changeKafkaFirst), "\n")
	}
	return f
}

// isRatedError reports whether the rule itself gave a finding the severity error, or gave it none.
func isRatedError(f policy.Finding) bool { return cmp.Or(f.Severity, Error) == Error }

// setting returns a resource's effective value for a key. For the cluster that is the default.
func (ca *clusterAudit) setting(resource cluster.Resource, key string) cluster.Setting {
	if topic := ca.topicOf(resource); topic != nil {
		return ca.TopicSetting(topic, key)
	}
	if node := ca.nodeOf(resource); node != nil {
		// If topics inherit this node's value, the topic default also lists the brokers' lines that it overrides.
		if inherited := ca.TopicDefault(key); inherited.Origin.Node == node.Name && inherited.Value.Equal(node.Config[key]) {
			return inherited
		}
		return node.Setting(key)
	}
	if resource.Kind != cluster.KindCluster {
		return cluster.Setting{}
	}
	if inherited := ca.TopicDefault(key); !inherited.Value.IsZero() {
		return inherited
	}
	for i := range ca.Nodes {
		if setting := ca.Nodes[i].Setting(key); setting.Origin.Source == cluster.FromDynamicDefault {
			return setting
		}
	}
	return cluster.Setting{}
}

// locate returns the line to change: the line that gives the value, else the file that should give it,
// else a line that tries to and is overridden.
func (ca *clusterAudit) locate(resource cluster.Resource, origin cluster.Origin) *Location {
	if origin.File != "" {
		return &Location{File: origin.File, Line: origin.Line}
	}
	owner := origin.Node
	if resource.Kind == cluster.KindNode {
		owner = resource.Name
	}
	if declared := ca.declaration(resource); declared != nil {
		return &Location{File: declared.File, Line: declared.Line}
	}
	if origin.Source == cluster.FromTopic {
		return nil
	}
	node := ca.Node(owner)
	for _, layer := range origin.Overrides {
		if layer.File != "" && (origin.Source.Dynamic() || node != nil && layer.File == node.File) {
			return &Location{File: layer.File, Line: layer.Line}
		}
	}
	if node != nil && node.File != "" && !origin.Source.Dynamic() {
		return &Location{File: node.File, Line: node.Line}
	}
	return nil
}

// shareCauses links a finding about a line that has no effect to a worse finding whose message already mentions the
// line, by giving it the same cause.
func (ca *clusterAudit) shareCauses(findings []Finding) {
	if len(ca.Lines) == 0 {
		return
	}
	causeByKey := map[string]string{}
	for _, f := range findings {
		if _, ok := causeByKey[f.Key]; ok || f.Parts.Origin == "" {
			continue
		}
		if _, ok := overriddenLine(ca.setting(f.Resource, f.Key)); ok {
			causeByKey[f.Key] = f.Cause
		}
	}
	sharedCause := map[string]string{} // by the cause that it replaces
	for _, line := range ca.Lines {
		if cause, ok := causeByKey[line.Key]; ok && line.Winner != nil && line.Problem != cluster.Repeated {
			sharedCause[lineCause(line.File, line.Line, line.Key)] = cause
		}
	}
	for i, f := range findings {
		findings[i].Cause = cmp.Or(sharedCause[f.Cause], f.Cause)
	}
}

func lineCause(file string, line int, key string) string {
	return digest(file, strconv.Itoa(line), key)
}

func lineOf(f Finding) int {
	if f.Location == nil {
		return 0
	}
	return f.Location.Line
}

func nonEmpty(text string) []string {
	if text == "" {
		return nil
	}
	return []string{text}
}

// digest must not change, as code scanning tracks findings by it.
func digest(parts ...string) string {
	text := append(make([]byte, 0, 256), '[')
	for _, part := range parts {
		text = append(strconv.AppendQuote(text, part), ' ')
	}
	text[len(text)-1] = ']'
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}
