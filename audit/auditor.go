// Package audit runs the policies on documents. It gives each finding a location, a fix and a severity,
// and sets aside those that are waived.
package audit

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"

	"github.com/kafvet/kafvet/audit/internal/policy"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/baseline"
	"github.com/kafvet/kafvet/internal/config"
	"github.com/kafvet/kafvet/internal/sections"
	"github.com/kafvet/kafvet/internal/spell"
	"github.com/kafvet/kafvet/internal/textfile"
)

// Auditor holds the rules, compiled and configured.
type Auditor struct {
	config      *config.File
	set         *policy.Set
	rules       []*rule
	baseline    []baseline.Entry
	onlyChanges bool
	filter      *filter // nil if the report is not narrowed
	// keepProfileAndTiers lets the tiers and the profile that a document already has outrank the config.
	keepProfileAndTiers bool
}

// rule is a rule with the config's settings applied.
type rule struct {
	*policy.Program
	// offReason says why the rule does not run. It is "" if the rule runs.
	offReason string
	severity  Severity
	params    map[string]json.RawMessage
	controls  []string
}

// New loads the built-in rules and the config's policies. The config assigns profiles to documents and tiers to topics.
// A nil config means the defaults, and then a document keeps any profile or tier that it already has.
func New(cfg *Config) (*Auditor, error) {
	keepProfileAndTiers := cfg == nil
	if cfg == nil {
		cfg = &Config{}
	}
	set, err := policy.Load(cfg.Policies, cfg.Data)
	if err != nil {
		return nil, err
	}
	a, err := configure(set, cfg)
	if err != nil {
		return nil, err
	}
	a.keepProfileAndTiers = keepProfileAndTiers
	return a, nil
}

func configure(set *policy.Set, cfg *config.File) (*Auditor, error) {
	a := &Auditor{config: cfg, set: set}
	for _, program := range set.Programs {
		r := &rule{Program: program, severity: program.Severity, params: maps.Clone(program.Params)}
		if err := a.applyRuleConfig(r, cfg.Rules[r.ID]); err != nil {
			return nil, err
		}
		a.rules = append(a.rules, r)
	}
	for _, id := range slices.Sorted(maps.Keys(cfg.Rules)) {
		if tuning := cfg.Rules[id]; set.Program(id) == nil {
			return nil, textfile.Errorf(tuning.File, tuning.Line, "unknown rule %q%s", id, spell.Hint(id, a.ruleIDs()))
		}
	}
	for _, waiver := range cfg.Waivers {
		if set.Program(waiver.Rule) == nil {
			hint := spell.Hint(waiver.Rule, a.ruleIDs())
			return nil, textfile.Errorf(waiver.File, waiver.Line, "unknown rule %q%s", waiver.Rule, hint)
		}
	}
	return a, nil
}

func (a *Auditor) applyRuleConfig(r *rule, tuning config.Rule) error {
	r.controls = r.Controls
	if tuning.Severity != "" {
		r.severity = Severity(tuning.Severity)
	}
	for _, name := range slices.Sorted(maps.Keys(tuning.Params)) {
		param := tuning.Params[name]
		defaultValue, ok := r.Params[name]
		if !ok && name == "controls" { // a rule's own parameter of that name comes first
			var extra []string
			if param.Decode(&extra) != nil {
				return textfile.Errorf(param.File, param.Line, "controls of rule %s must be a list, such as [RISK-12]", r.ID)
			}
			r.controls = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.Controls, extra))))
			continue
		}
		if !ok {
			known := slices.AppendSeq([]string{"controls", "enabled", "severity"}, maps.Keys(r.Params))
			slices.Sort(known)
			return textfile.Errorf(param.File, param.Line, "rule %s has no parameter %q%s", r.ID, name, spell.Hint(name, known))
		}
		var err error
		if r.params[name], err = policy.ParseParam(param.Node, defaultValue); err != nil {
			return textfile.Errorf(param.File, param.Line, "%s of rule %s %v", name, r.ID, err)
		}
	}
	r.offReason = r.whyOff(tuning)
	return cmp.Or(a.checkOverrides(r, tuning), checkPattern(r, tuning))
}

func (r *rule) whyOff(tuning config.Rule) string {
	switch {
	case tuning.Enabled != nil && !*tuning.Enabled:
		return "disabled in the config"
	case r.NeedsParams && maps.EqualFunc(r.params, r.Params, slices.Equal):
		return "off until the config gives it a parameter"
	}
	return ""
}

// checkPattern checks the regular expression that a built-in rule is given.
func checkPattern(r *rule, tuning config.Rule) error {
	param, given := tuning.Params["pattern"]
	if !given || !r.IsBuiltin() {
		return nil
	}
	if _, err := regexp.Compile(param.Value); err != nil {
		return textfile.Errorf(param.File, param.Line, "pattern of rule %s: %v", r.ID, err)
	}
	return nil
}

// Rules returns every rule, with its configured severity and parameters, sorted by id.
func (a *Auditor) Rules() []Rule {
	rules := make([]Rule, len(a.rules))
	for i, r := range a.rules {
		rules[i] = r.Rule
		rules[i].Severity, rules[i].Params, rules[i].Controls = r.severity, r.params, r.controls
	}
	return rules
}

// Reads reports whether any enabled rule of [Auditor.Check] reads a section.
func (a *Auditor) Reads(section cluster.Section) bool {
	return slices.ContainsFunc(a.checkRules(), func(r *rule) bool {
		runs := r.offReason == "" && (a.onlyChanges || !r.isReview())
		return runs && (slices.Contains(r.Needs, section) || slices.Contains(r.Uses, section))
	})
}

// checkRules returns the rules that judge a cluster: all except those about waivers and those of the gate.
func (a *Auditor) checkRules() []*rule {
	return slices.DeleteFunc(slices.Clone(a.rules), func(r *rule) bool {
		return slices.Contains(r.Needs, sections.Waivers) || slices.Contains(r.Needs, sections.Gate)
	})
}

// rulesNeeding returns the rules that need a section, such as [sections.Gate].
func (a *Auditor) rulesNeeding(section cluster.Section) []*rule {
	return slices.DeleteFunc(slices.Clone(a.rules), func(r *rule) bool { return !slices.Contains(r.Needs, section) })
}

func (a *Auditor) ruleIDs() []string {
	ids := make([]string, len(a.rules))
	for i, r := range a.rules {
		ids[i] = r.ID
	}
	return ids
}

func (a *Auditor) rule(id string) *rule {
	return a.rules[slices.IndexFunc(a.rules, func(r *rule) bool { return r.ID == id })]
}

// severityOf returns a finding's final severity, given the one that the rule gave it. If the rule chose a severity
// other than its default, as for a standard-tier topic, the config can lower that but never raise it.
func (r *rule) severityOf(rated Severity) Severity {
	switch {
	case rated == "" || rated == r.Severity:
		return r.severity
	case r.severity != r.Severity && r.severity.Compare(rated) < 0:
		return r.severity
	}
	return rated
}
