package policy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/fix"
	"github.com/kafvet/kafvet/internal/parallel"
	"github.com/kafvet/kafvet/internal/spell"
)

// Finding is a member of a rule's findings, as the rule gave it.
type Finding struct {
	Resource cluster.Resource
	// Message is the same for all findings of one cause, and Detail is this one's own.
	Message, Detail string
	Severity        Severity
	Key             string
	Measure         *float64
	Location        *Location
	// Cause, if set, is a word that other rules give to the same fault of the same resource.
	Cause string
	// Lasting tells the gate that waiting will not fix it.
	Lasting bool

	// Set holds the wanted values, including Key's. A zero Value means that the key should be removed.
	Set map[string]cluster.Value
	// FixDefault asks for an inherited value to be changed at its source, for every topic.
	FixDefault bool
	// First is what a person must do before Set or Rename is safe.
	First string
	// Rename is the key that the finding's line should have.
	Rename string
	// Plan names the kafvet plan that fixes it, and Replicas is how many replicas the topic needs.
	Plan     fix.Plan
	Replicas int
	// Fix is advice in words, and Command a Kafka command without its --bootstrap-server.
	Fix     string
	Command []string
}

// Location is a line of a file.
type Location struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// Unknown is a member of a rule's unknown.
type Unknown struct {
	Resource cluster.Resource
	Reason   string
}

var resourceKinds = []cluster.Kind{
	cluster.KindCluster, cluster.KindNode, cluster.KindTopic, cluster.KindGroup, cluster.KindClient, cluster.KindFile,
	cluster.KindPrincipal,
}

var plans = []fix.Plan{fix.PlanReplicas, fix.PlanReorder, fix.PlanElection}

func (out *Output) decode(term *ast.Term) error {
	parts, _ := term.Value.(*ast.Array)
	findings, _ := parts.Elem(0).Value.(ast.Set)
	unknown, _ := parts.Elem(1).Value.(ast.Set)
	if reasons, _ := parts.Elem(2).Value.(*ast.Array); reasons.Len() > 0 {
		if err := decodeString(reasons.Elem(0), &out.NothingToJudge); err != nil {
			return fmt.Errorf("nothing_to_judge %w", err)
		}
	}
	out.Findings, out.Unknown = make([]Finding, findings.Len()), make([]Unknown, unknown.Len())
	members, errs := findings.Slice(), make([]error, findings.Len())
	parallel.Each(len(members), func(i int) { errs[i] = out.Findings[i].decode(members[i]) })
	if err := cmp.Or(errs...); err != nil {
		return fmt.Errorf("a finding %w", err)
	}
	for i, member := range unknown.Slice() {
		u := &out.Unknown[i]
		fields := map[string]any{"resource": &u.Resource, "reason": &u.Reason}
		if err := decodeObject(member, fields, "resource", "reason"); err != nil {
			return fmt.Errorf("an unknown %w", err)
		}
	}
	return nil
}

func (f *Finding) decode(term *ast.Term) error {
	var want cluster.Value
	err := decodeObject(term, map[string]any{
		"resource": &f.Resource, "message": &f.Message, "detail": &f.Detail, "severity": (*string)(&f.Severity),
		"key": &f.Key, "want": &want, "set": &f.Set, "measure": &f.Measure, "location": &f.Location,
		"fix": &f.Fix, "fix_default": &f.FixDefault, "first": &f.First,
		"command": &f.Command, "lasting": &f.Lasting, "cause": &f.Cause,
		"rename": &f.Rename, "plan": (*string)(&f.Plan), "replicas": &f.Replicas,
	}, "resource", "message")
	switch {
	case err != nil:
		return err
	case f.Severity != "" && !slices.Contains(severities, f.Severity):
		return fmt.Errorf("has the severity %q, which is not error, warning or info", f.Severity)
	case f.Plan != "" && !slices.Contains(plans, f.Plan):
		return fmt.Errorf("has the plan %q, which is not one of %v", f.Plan, plans)
	case want.IsZero():
		return nil
	case f.Key == "":
		return errors.New("has a want, but no key")
	case f.Set == nil:
		f.Set = map[string]cluster.Value{}
	}
	f.Set[f.Key] = want
	return nil
}

// decodeObject decodes each member of an object into the pointer that fields has under its name.
func decodeObject(term *ast.Term, fields map[string]any, required ...string) error {
	object, ok := term.Value.(ast.Object)
	if !ok {
		return fmt.Errorf("must be an object with %v, and is a %s", required, ast.ValueName(term.Value))
	}
	err := object.Iter(func(key, value *ast.Term) error {
		name, _ := key.Value.(ast.String)
		var err error
		switch into := fields[string(name)].(type) {
		case nil:
			return fmt.Errorf("has the unknown field %s%s", key, spell.Hint(string(name), slices.Sorted(maps.Keys(fields))))
		case *string:
			err = decodeString(value, into)
		case *bool:
			*into = value.Equal(ast.InternedTerm(true))
			if !*into {
				err = decodeJSON(value, into)
			}
		case *cluster.Resource:
			err = decodeResource(value, into)
		default:
			err = decodeJSON(value, into)
		}
		if err != nil {
			return fmt.Errorf("has a %s that %w", string(name), err)
		}
		return nil
	})
	for _, name := range required {
		if err == nil && object.Get(ast.InternedTerm(name)) == nil {
			err = fmt.Errorf("has no %s", name)
		}
	}
	return err
}

func decodeString(term *ast.Term, into *string) error {
	text, ok := term.Value.(ast.String)
	if !ok {
		return fmt.Errorf("must be a string, and is a %s", ast.ValueName(term.Value))
	}
	*into = string(text)
	return nil
}

func decodeResource(term *ast.Term, into *cluster.Resource) error {
	err := decodeObject(term, map[string]any{"kind": (*string)(&into.Kind), "name": &into.Name}, "kind", "name")
	if err == nil && !slices.Contains(resourceKinds, into.Kind) {
		return fmt.Errorf("has the kind %q, which is not one of %v", into.Kind, resourceKinds)
	}
	return err
}

func decodeJSON(term *ast.Term, into any) error {
	value, err := ast.JSON(term.Value)
	if err != nil {
		return err
	}
	text, err := json.Marshal(value)
	if err != nil || json.Unmarshal(text, into) != nil {
		return fmt.Errorf("cannot be this %s", ast.ValueName(term.Value))
	}
	return nil
}
