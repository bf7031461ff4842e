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

// findings adds to a rule's findings what follows from the origin of their
// keys: the line to change, why the value is what it is, and the fix.
func (s *subject) findings(r *rule, raw []policy.Finding) []Finding {
	return parallel.Map(raw, func(given policy.Finding) Finding { return s.finding(r, given) })
}

// fingerprint sorts one rule's findings, and gives each its fingerprint.
func fingerprint(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(compareResources(a.Resource, b.Resource), cmp.Compare(lineOf(a), lineOf(b)), cmp.Compare(a.Key, b.Key))
	})
	seen := make(map[string]int, len(findings))
	for i := range findings {
		f := &findings[i]
		identity := digest(f.Rule, f.Cluster, f.Resource.String(), f.Key)
		if seen[identity]++; seen[identity] > 1 {
			identity = digest(identity, strconv.Itoa(seen[identity]))
		}
		f.Fingerprint = identity
	}
}

func (s *subject) finding(r *rule, given policy.Finding) Finding {
	f := Finding{
		Rule: r.ID, Severity: r.severityOf(given.Severity), Cluster: s.Name, Resource: given.Resource,
		Location: given.Location, Key: given.Key, Measure: given.Measure,
		Parts: Parts{Summary: given.Message, Detail: given.Detail},
	}
	// The config can add to what blocks the gate, but only a waiver or a switch can take from it.
	if slices.Contains(r.Needs, sections.Gate) && r.blocks() && cmp.Or(given.Severity, Error) == Error {
		if f.Severity, f.Verdict = Error, Wait; given.Lasting {
			f.Verdict = Never
		}
	}
	atStated := false // whether it stands at a line of kafvet's config
	if f.Location == nil {
		setting := s.setting(f.Resource, f.Key)
		f.Location = s.locate(f.Resource, setting.Origin)
		atStated = setting.Origin.Source == cluster.FromStated
		// A stated default only describes the cluster. A finding that is fixed on one topic points at that topic.
		if declared := s.declaration(f.Resource); atStated && declared != nil && !given.FixDefault {
			f.Location, atStated = &Location{File: declared.File, Line: declared.Line}, false
		}
		f.Parts.Origin = s.explain(f, setting)
	}
	// A user's words are left as they are. Reports add the origin where they have room.
	if f.Message = given.Message; r.File == "" {
		f.Message = f.Parts.String()
	}
	f.Remedy = s.remedy(given)
	plan := s.steps(given, f.Remedy)
	f.Fix = strings.Join(slices.Concat(plan.edits, nonEmpty(given.Fix), plan.commands, s.command(given.Command)), "\n")
	switch steps := slices.Concat(plan.edits, plan.commands); {
	case given.Cause != "":
		f.Cause = digest(f.Resource.String(), given.Cause)
	case len(steps) > 0:
		f.Cause = digest(steps...)
	case given.Location != nil:
		f.Cause = lineCause(given.Location.File, given.Location.Line, cmp.Or(f.Key, f.Rule))
	default:
		f.Cause = digest(f.Resource.String(), f.Key, cmp.Or(f.Fix, f.Rule))
	}
	f.Fix = cmp.Or(f.Fix, strings.TrimSpace(r.Fix))
	if atStated && len(given.Set) == 0 {
		f.Fix = strings.Join(append(nonEmpty(f.Fix), changeKafkaFirst), "\n")
	}
	return f
}

// setting returns a resource's effective value for a key. For the cluster that is the default.
func (s *subject) setting(resource cluster.Resource, key string) cluster.Setting {
	if topic := s.topics[resource.Name]; resource.Kind == cluster.KindTopic && topic != nil {
		return s.TopicSetting(topic, key)
	}
	if node := s.Node(resource.Name); resource.Kind == cluster.KindNode && node != nil {
		// Where topics inherit from this node, their view also has the brokers' lines that it beats.
		if inherited := s.TopicDefault(key); inherited.Origin.Node == node.Name && inherited.Value.Equal(node.Config[key]) {
			return inherited
		}
		return node.Setting(key)
	}
	if resource.Kind != cluster.KindCluster {
		return cluster.Setting{}
	}
	if inherited := s.TopicDefault(key); !inherited.Value.IsZero() {
		return inherited
	}
	for i := range s.Nodes {
		if setting := s.Nodes[i].Setting(key); setting.Origin.Source == cluster.FromDynamicDefault {
			return setting
		}
	}
	return cluster.Setting{}
}

// locate returns the line to change: the one that gives the value, else the
// file that should, else a line that tries to and loses.
func (s *subject) locate(resource cluster.Resource, origin cluster.Origin) *Location {
	if origin.File != "" {
		return &Location{File: origin.File, Line: origin.Line}
	}
	owner := origin.Node
	if resource.Kind == cluster.KindNode {
		owner = resource.Name
	}
	if declared := s.declaration(resource); declared != nil {
		return &Location{File: declared.File, Line: declared.Line}
	}
	if origin.Source == cluster.FromTopic {
		return nil
	}
	node := s.Node(owner)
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

// shareCauses gives a finding about a line that has no effect the cause of a
// worse finding that already tells of it.
func (s *subject) shareCauses(findings []Finding) {
	if len(s.Lines) == 0 {
		return
	}
	told := map[string]string{} // causes by key
	for _, f := range findings {
		if _, ok := told[f.Key]; ok || f.Parts.Origin == "" {
			continue
		}
		if _, ok := beatenLine(s.setting(f.Resource, f.Key)); ok {
			told[f.Key] = f.Cause
		}
	}
	heirs := map[string]string{}
	for _, line := range s.Lines {
		if cause, ok := told[line.Key]; ok && line.Winner != nil && line.Problem != cluster.Repeated {
			heirs[lineCause(line.File, line.Line, line.Key)] = cause
		}
	}
	for i, f := range findings {
		findings[i].Cause = cmp.Or(heirs[f.Cause], f.Cause)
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
