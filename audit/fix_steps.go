package audit

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/audit/internal/policy"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/fix"
	"github.com/kafvet/kafvet/internal/platforms"
	"github.com/kafvet/kafvet/internal/quote"
)

// target is a place where a setting can be changed: a file, or an entity of kafka-configs.sh.
type target struct {
	by         fix.Means
	file       string
	line       int    // if that line gives the value, and the key is written elsewhere
	envPrefix  string // if the file sets variables
	spelling   string // if the file is a topic's resource with names of its own for the keys
	onTopic    bool   // the file declares the topic, where others give it a default
	entityType string
	entityName string // "" for the default entity
}

// targetChange is what to set and to remove at one target.
type targetChange struct {
	target
	add, remove []string
}

// fixSteps are a remedy's changes in words, a line each.
type fixSteps struct{ edits, commands []string }

// describeRemedy puts a finding's remedy into words.
func (ca *clusterAudit) describeRemedy(f policy.Finding, remedy *fix.Remedy) fixSteps {
	var steps fixSteps
	for _, c := range ca.changesByTarget(remedy) {
		switch aiven := ca.aivenBlockFor(f, c); {
		case c.by == fix.ReadOnly:
			steps.edits = append(steps.edits, readOnlyFix)
		case c.by == fix.ByPlatform:
			steps.edits = append(steps.edits, c.platformSteps(ca.Kafka.Platform)...)
		case c.by == fix.Stated:
			steps.edits = append(steps.edits, c.statedDefaultStep())
		case aiven != nil:
			steps.edits = append(steps.edits, aiven.edits(c)...)
		case c.spelling != "":
			steps.edits = append(steps.edits, c.fieldEditSteps()...)
		case c.by == fix.ByEdit && ca.operatorUndoesCommands():
			steps.edits = append(steps.edits, ca.operatorStep(f, c))
		case c.by == fix.ByEdit:
			steps.edits = append(steps.edits, c.editStep(ca.Has(cluster.Partitions)))
		default:
			if c.by == fix.ByOperator {
				steps.edits = append(steps.edits, ca.operatorStep(f, c))
			}
			steps.commands = append(steps.commands, ca.commandLine(c.kafkaConfigsArgs())...)
		}
	}
	return steps
}

// changesByTarget groups a remedy's changes by the place where they are made. Nodes that share a file share the change.
func (ca *clusterAudit) changesByTarget(remedy *fix.Remedy) (changes []*targetChange) {
	if remedy == nil {
		return nil
	}
	byTarget := map[target]*targetChange{}
	for _, given := range remedy.Changes {
		t := ca.targetOf(given)
		if byTarget[t] == nil {
			byTarget[t] = &targetChange{target: t}
			changes = append(changes, byTarget[t])
		}
		byTarget[t].addSetting(given.Key, given.Value)
	}
	return changes
}

func (ca *clusterAudit) targetOf(c fix.Change) target {
	t := target{by: c.By, file: c.File}
	switch c.By {
	case fix.ByCommand, fix.ByOperator:
		t.entityType, t.entityName = c.Entity()
	case fix.ByEdit:
		t.line = indirectLine(c.Origin)
		if declared := ca.declaration(c.Resource); declared != nil {
			t.onTopic, t.spelling = true, declared.Spelling
			t.line = indirectLine(ca.topics[c.Resource.Name].Origins[c.Key])
		} else if c.Resource.Kind == cluster.KindNode {
			t.file = cmp.Or(c.File, "the properties file of node "+c.Resource.Name)
			if path.Ext(c.File) != ".properties" { // a container that takes variables can mount such a file too
				t.envPrefix = ca.Node(c.Resource.Name).EnvPrefix
			}
		}
	}
	return t
}

// indirectLine returns an origin's line if Kafka's key is not written there, and else 0.
func indirectLine(origin cluster.Origin) int {
	if origin.Indirect {
		return origin.Line
	}
	return 0
}

// addSetting records that a key is to be set or, if the value is zero, removed.
func (c *targetChange) addSetting(key string, value cluster.Value) {
	if c.envPrefix != "" {
		key = c.envPrefix + strings.ToUpper(strings.ReplaceAll(key, ".", "_"))
	}
	list, step := &c.add, key+"="+value.String()
	switch {
	case value.IsZero():
		list, step = &c.remove, key
	case c.entityType != "":
		step = fix.ConfigArgument(key, value)
	}
	if !slices.Contains(*list, step) {
		*list = append(*list, step)
	}
}

func (c *targetChange) summary() string {
	var steps []string
	if len(c.add) > 0 {
		steps = append(steps, "set "+strings.Join(c.add, ", "))
	}
	if len(c.remove) > 0 {
		steps = append(steps, "remove "+strings.Join(c.remove, ", "))
	}
	return strings.Join(steps, " and ")
}

func (c *targetChange) editStep(running bool) string {
	text := c.summary() + " in " + c.file
	if c.line > 0 { // adding Kafka's key to a file of values would do nothing
		text = fmt.Sprintf("%s by changing the value at %s:%d", c.summary(), c.file, c.line)
	}
	if running {
		text += ", and restart the node"
	}
	return quote.Printable(text)
}

// fieldEditSteps is like editStep, but uses the names and units of the topic's resource.
func (c *targetChange) fieldEditSteps() (edits []string) {
	fields := targetChange{target: c.target}
	for _, step := range slices.Concat(c.add, c.remove) {
		key, value, isSet := strings.Cut(step, "=")
		switch field, written, ok := platforms.TopicField(c.spelling, key, value); {
		case !ok:
			edits = append(edits, quote.Printable("the topic's resource has no field for "+key+"; waive the finding"))
		case isSet:
			fields.add = append(fields.add, "spec.config."+field+" to "+written)
		default:
			fields.remove = append(fields.remove, "spec.config."+field)
		}
	}
	if fields.summary() != "" {
		edits = append(edits, fields.editStep(false))
	}
	return edits
}

// readOnlyFix is the fix for a setting that the platform protects, as MSK does some on Express brokers.
const readOnlyFix = "the platform does not allow this change on these brokers; " +
	"set it on the topics if they have it, or waive the finding"

// changeKafkaFirst is appended to a fix in words, if its finding points at a default stated in kafvet's config.
const changeKafkaFirst = "change it on the topics; or change the cluster's default first, " +
	"and then the default in kafvet's config"

// statedDefaultStep returns the fix for a stated default.
// Editing only kafvet's config would hide the finding, and change nothing in Kafka.
func (c *targetChange) statedDefaultStep() string {
	return quote.Printable(c.summary() +
		" on each topic, or change the cluster's default and only then the one stated in " + c.file)
}

func (c *targetChange) kafkaConfigsArgs() []string {
	args := []string{"kafka-configs.sh", "--alter", "--entity-type", c.entityType, "--entity-default"}
	if c.entityName != "" {
		args = append(args[:4], "--entity-name", c.entityName)
	}
	if len(c.add) > 0 {
		args = append(args, "--add-config", strings.Join(c.add, ","))
	}
	if len(c.remove) > 0 {
		args = append(args, "--delete-config", strings.Join(c.remove, ","))
	}
	return args
}

// commandLine returns the line that runs one of Kafka's tools against this cluster, or nil if there is no command.
func (ca *clusterAudit) commandLine(args []string) []string {
	if len(args) == 0 {
		return nil
	}
	return []string{quote.Command(slices.Insert(slices.Clone(args), 1, ca.Kafka.Connection(args[0])...)...)}
}
