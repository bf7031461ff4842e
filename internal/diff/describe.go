package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/rights"
)

// maxNames is how many resources a line names, unless it is to name all.
const maxNames = 5

var signs = map[Action]string{Added: "+", Removed: "-", Changed: "~", Replaced: "-/+"}

// Sign returns the mark that terraform plan has for the action.
func (a Action) Sign() string { return signs[a] }

// describe says what changed, without the action and the cause. It names every resource that is removed or replaced.
func (c Change) describe(allNames bool) string {
	names := joinNames(c.Names, allNames || c.Action == Removed || c.Action == Replaced)
	subject := string(c.Kind) + " " + names
	if len(c.Names) > 1 {
		subject = fmt.Sprintf("%d %ss (%s)", len(c.Names), c.Kind, names)
	}
	switch {
	case c.Kind == KindACL:
		return describeACLs(c.ACLs)
	case c.Kind == KindDefault && len(c.Names) == 0:
		return "default " + c.describeValues()
	case c.Kind == KindDefault:
		inheritors := Change{Kind: KindTopic, Names: c.Names}.describe(allNames)
		return fmt.Sprintf("default %s, inherited by %s", c.describeValues(), inheritors)
	case c.Action == Changed:
		return subject + ": " + c.describeValues()
	case len(c.Settings) > 0:
		var settings []string
		for _, key := range slices.Sorted(maps.Keys(c.Settings)) {
			settings = append(settings, key+"="+c.Settings[key].String())
		}
		return subject + ": " + strings.Join(settings, ", ")
	}
	return subject
}

func (c Change) describeValues() string {
	format := func(v cluster.Value) string {
		switch {
		case v.IsZero():
			return "(unset or unknown)"
		case v.String() == "":
			return `""`
		}
		return v.String()
	}
	return fmt.Sprintf("%s %s -> %s", c.Key, format(c.Old), format(c.New))
}

// describeCause says where the change was made, or returns "" if that is obvious.
func (c Change) describeCause() string {
	var words []string
	switch cause := c.Cause; {
	case cause.File != "":
		words = append(words, fmt.Sprintf("%s:%d", cause.File, cause.Line))
	case cause.Source == cluster.FromDefault:
		words = append(words, "the default")
	case cause.Source != "" && cause.Source != cluster.FromTopic && cause.Source != cluster.FromDescribed:
		words = append(words, string(cause.Source))
	}
	if c.Cause.Key != "" && c.Cause.Key != c.Key {
		words = append(words, "as "+c.Cause.Key)
	}
	return strings.Join(words, ", ")
}

func describeACLs(acls []cluster.ACL) string {
	grant := rights.Grant{ACL: acls[0]}
	for _, acl := range acls {
		grant.Operations = append(grant.Operations, acl.Operation)
	}
	return fmt.Sprintf("ACL %s %s: %s", grant.Permission, grant.Principal, grant)
}

func joinNames(names []string, all bool) string {
	if all || len(names) <= maxNames+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNames], ", "), len(names)-maxNames)
}

// tally counts the resources that the changes reach, as in "1 added, 2 changed".
func tally(clusters []Cluster) string {
	type resource struct {
		cluster, name string
		kind          Kind
	}
	reached := map[Action]map[resource]bool{Added: {}, Changed: {}, Replaced: {}, Removed: {}}
	for _, changed := range clusters {
		for _, c := range changed.Changes {
			for _, name := range c.subjects() {
				reached[c.Action][resource{changed.Name, name, c.Kind}] = true
			}
		}
	}
	var parts []string
	for _, action := range []Action{Added, Changed, Replaced, Removed} {
		if n := len(reached[action]); n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", action))
		}
	}
	return strings.Join(parts, ", ")
}

// subjects returns what the change counts as in the tally.
func (c Change) subjects() []string {
	switch c.Kind {
	case KindACL:
		return []string{describeACLs(c.ACLs)}
	case KindDefault:
		return []string{c.Key}
	}
	return c.Names
}
