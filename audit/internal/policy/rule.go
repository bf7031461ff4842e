package policy

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/sections"
	"github.com/kafvet/kafvet/internal/spell"
)

// Severity says how much a finding matters.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Info    Severity = "info"
)

var severities = []Severity{Info, Warning, Error}

// Compare orders severities, the mildest first.
func (s Severity) Compare(other Severity) int {
	return slices.Index(severities, s) - slices.Index(severities, other)
}

// Rule is a rule's metadata.
type Rule struct {
	ID          string   `json:"id"`
	Title       string   `json:"title"`
	Description string   `json:"description,omitempty"`
	Severity    Severity `json:"severity"`
	Category    string   `json:"category,omitempty"`
	// Fix says in general how to fix a finding.
	Fix string `json:"fix,omitempty"`
	// Params are the parameters' defaults, as JSON.
	Params map[string]json.RawMessage `json:"params,omitempty"`
	// Profiles, if set, are the only profiles to which the rule applies.
	Profiles []cluster.Profile `json:"profiles,omitempty"`
	// ExceptPlatforms are the platforms on which the thing that the rule judges has no effect.
	ExceptPlatforms []string `json:"except_platforms,omitempty"`
	// Needs are the sections without which the rule does not apply.
	Needs []cluster.Section `json:"needs,omitempty"`
	// Uses are the sections that the rule reads if they are present.
	Uses []cluster.Section `json:"uses,omitempty"`
	// Controls are the controls, of SOC 2 and the like, for which the rule gives evidence, as FRAMEWORK:ID.
	Controls []string `json:"controls,omitempty"`
	// Bad and Good are examples, as file contents by name.
	Bad  map[string]string `json:"bad,omitempty"`
	Good map[string]string `json:"good,omitempty"`
	// File is where a user's rule is. It is empty for a built-in one.
	File string `json:"file,omitempty"`
}

var (
	rulesRoot   = ast.MustParseRef("data.kafvet.rules")
	libraryRoot = ast.MustParseRef("data.kafvet.lib")
)

// ruleID returns the id of the rule in a package, or "" if the package is not a rule's.
func ruleID(pkg *ast.Package) string {
	if len(pkg.Path) <= len(rulesRoot) || !pkg.Path.HasPrefix(rulesRoot) {
		return ""
	}
	last, _ := pkg.Path[len(pkg.Path)-1].Value.(ast.String)
	return strings.ReplaceAll(string(last), "_", "-")
}

// readMetadata reads the METADATA above a module's package, if it has one.
func (p *Program) readMetadata(module *ast.Module) error {
	for _, annotation := range module.Annotations {
		if annotation.Scope != "package" {
			if _, ok := annotation.Custom["severity"]; ok {
				return errorAt(annotation.Location, "a rule's METADATA belongs above its package line")
			}
			continue
		}
		id, file := p.ID, p.File
		custom := maps.Clone(annotation.Custom) // Sets share the built-in modules
		if !isStringList(custom["controls"]) {  // then the key is the user's own
			delete(custom, "controls")
		}
		text, err := json.Marshal(custom)
		if err == nil {
			err = json.Unmarshal(text, &p.Rule)
		}
		if err == nil {
			err = p.validate(custom)
		}
		if err != nil {
			return errorAt(annotation.Location, "METADATA: %v", err)
		}
		p.ID, p.File = id, file // the METADATA must not override these
		p.Description = strings.TrimSpace(annotation.Description)
		p.Transient = custom["transient"] == true
		p.NeedsParams = custom["needs_params"] == true
		if annotation.Title != "" {
			p.Title = annotation.Title
		}
	}
	return nil
}

func isStringList(value any) bool {
	list, ok := value.([]any)
	return ok && !slices.ContainsFunc(list, func(item any) bool {
		_, isText := item.(string)
		return !isText
	})
}

func (r *Rule) validate(custom map[string]any) error {
	// Users may keep keys of their own here, but not near misses of those that change what a rule does.
	known := []string{"severity", "params", "profiles", "needs", "uses"}
	for _, key := range slices.Sorted(maps.Keys(custom)) {
		if meant := spell.Closest(key, known, 1+len(key)/6); meant != "" && meant != key {
			return fmt.Errorf("unknown key custom.%s; did you mean %s?", key, meant)
		}
	}
	if !slices.Contains(severities, r.Severity) {
		return fmt.Errorf("custom.severity is %q, and must be error, warning or info", r.Severity)
	}
	for _, section := range slices.Concat(r.Needs, r.Uses) {
		if !slices.Contains(sections.Names(), section) {
			return fmt.Errorf("%q is not a section; there are %v", section, sections.Names())
		}
	}
	for _, profile := range r.Profiles {
		if profile != cluster.Production && profile != cluster.Development {
			return fmt.Errorf("%q is not a profile; there are production and development", profile)
		}
	}
	return nil
}

func errorAt(location *ast.Location, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", location.File, location.Row, fmt.Sprintf(format, args...))
}
