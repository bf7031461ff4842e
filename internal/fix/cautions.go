package fix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/quote"
)

// Setting names what a [Change] changes.
type Setting struct {
	Resource cluster.Resource
	Key      string
}

// Setting returns what is changed.
func (c Change) Setting() Setting { return Setting{c.Resource, c.Key} }

// Cautions holds the harm that each of some changes to one key would do.
type Cautions struct {
	// byTopic holds the harms to topics that a change names. fromDefault holds the rest, which are blamed on the changes
	// to nodes or to the default.
	byTopic     map[cluster.Resource][]Harm
	fromDefault []Harm
	// defaultText describes fromDefault. It is built once, as every topic that inherits the key repeats it.
	defaultText string
}

// NewCautions assigns each harm to the change that causes it. It drops findings of severity Info, and findings that
// only repeat that a topic's writes would stop.
func NewCautions(changes []Change, harms []Harm) *Cautions {
	c := &Cautions{byTopic: map[cluster.Resource][]Harm{}}
	changed, stopped := map[cluster.Resource]bool{}, map[cluster.Resource]bool{}
	for _, change := range changes {
		changed[change.Resource] = change.Resource.Kind == cluster.KindTopic
	}
	for _, harm := range harms {
		// Do not offer another change of settings as a first step: it would undo the remedy, or is itself untested.
		if !harm.StopsWrites && (len(harm.Remedy.Changes) > 0 || harm.Key == changes[0].Key) {
			harm.Fix = ""
		}
		switch {
		case harm.Severity == Info, stopped[harm.Resource]:
		case changed[harm.Resource]:
			c.byTopic[harm.Resource] = append(c.byTopic[harm.Resource], harm)
		default:
			c.fromDefault = append(c.fromDefault, harm)
		}
		if harm.StopsWrites {
			stopped[harm.Resource] = true
		}
	}
	c.defaultText = describeHarms(c.fromDefault)
	return c
}

// Harms returns what a change would break.
func (c *Cautions) Harms(change Change) []Harm {
	if change.Resource.Kind == cluster.KindTopic {
		return c.byTopic[change.Resource]
	}
	return c.fromDefault
}

// For returns the warning to print before a change's own steps, or "". A nil receiver returns "".
func (c *Cautions) For(change Change) string {
	switch {
	case c == nil:
		return ""
	case change.Resource.Kind == cluster.KindTopic:
		return describeHarms(c.byTopic[change.Resource])
	}
	return c.defaultText
}

// describeHarms returns up to two lines for each kind of harm: what would break, and what to do first.
func describeHarms(harms []Harm) string {
	type kind struct{ rule, summary, first string }
	var kinds []kind
	resources := map[kind][]cluster.Resource{}
	for _, harm := range harms {
		k := kind{harm.Rule, harm.Summary, harm.Fix}
		if resources[k] == nil {
			kinds = append(kinds, k)
		}
		resources[k] = append(resources[k], harm.Resource)
	}
	var lines []string
	for _, k := range kinds {
		lines = append(lines, quote.Printable("careful: "+describeEffect(k.rule, resources[k], k.summary)))
		if k.first != "" {
			lines = append(lines, "first: "+k.first)
		}
	}
	return strings.Join(lines, "\n")
}

// String says what the remedy would do.
func (h Harm) String() string {
	return describeEffect(h.Rule, []cluster.Resource{h.Resource}, h.Summary)
}

func describeEffect(rule string, resources []cluster.Resource, summary string) string {
	if rule == "" {
		return fmt.Sprintf("this would harm %s. %s", NameSome(resources), summary)
	}
	return fmt.Sprintf("this would fail %s on %s. %s", rule, NameSome(resources), summary)
}

// NameSome names the first few resources, and counts the rest.
func NameSome(resources []cluster.Resource) string {
	const maxNames = 5
	resources = slices.Compact(resources)
	if len(resources) == 1 && resources[0].Kind == cluster.KindCluster {
		return "the cluster"
	}
	text := quote.List(resources[:min(len(resources), maxNames)], ", ")
	if len(resources) > maxNames {
		text += fmt.Sprintf(" and %d more", len(resources)-maxNames)
	}
	return text
}
