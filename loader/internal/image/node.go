package image

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

var (
	// notSetting matches the variables that are for the JVM, for logging or for the entrypoint itself.
	notSetting = regexp.MustCompile(`^KAFKA_(?:\w*OPTS|(?:LOG4J|TOOLS|JMX|CREATE_TOPICS)\w*` +
		`|SSL_\w+_(?:FILENAME|CREDENTIALS)|VERSION|HOME|DEBUG|LOG|CLUSTER_ID|KRAFT_CLUSTER_ID)$`)
	stockCommand = regexp.MustCompile(`^(?:(?:/etc/(?:confluent|kafka)/docker/run` +
		`|/opt/bitnami/scripts/kafka/(?:entrypoint|run)\.sh|start-kafka\.sh) ?)*$`)
	continuation = regexp.MustCompile(`\\\n[ \t]*`)
)

// Node is a container that runs Kafka, and the config that its image writes for it.
// Tell it about the container's mounts first, and then call [Node.RunEntrypoint].
type Node struct {
	nodeconfig.File
	Image Reference
	Env   Variables
	// IsStock means that the node runs the image's built-in config, which describes a single-node cluster.
	IsStock bool

	container *Container
	family    *family
	// hasConfig means that a server.properties is mounted where the image looks for one.
	hasConfig bool
	// mayHaveConfig means that something unreadable is mounted there.
	mayHaveConfig bool
	// isCustom means that something besides the image's own entrypoint may change the config.
	isCustom bool
}

// NewNode returns the node of a container that is declared at a line of a file.
func NewNode(c *Container, path string, line int) *Node {
	n := &Node{Image: c.Image, Env: c.Env, container: c, family: c.Image.family}
	if n.family == nil {
		n.family = guessFamily(c.Env)
	}
	n.File = nodeconfig.File{Path: path, Name: c.Name, EnvPrefix: n.family.prefix, Start: line, Partial: c.Partial}
	switch {
	case c.IsOverlay():
		n.MarkPartial("names no image, so it is treated as an override of another file")
	case c.IsBuiltLocally:
		n.MarkPartial("builds its own image, which could set any key")
	case !c.Image.IsKafka():
		n.Partial = cmp.Or(n.Partial, "the "+c.Kind+" runs an image whose defaults are not known")
	case !stockCommand.MatchString(c.Command):
		n.MarkPartial("has a command of its own, which could set any key")
	}
	return n
}

// RunEntrypoint changes the config as the image's entrypoint and the container's command would. It executes nothing.
func (n *Node) RunEntrypoint() {
	n.readVariables()
	if n.Image.IsKafka() {
		n.family.complete(n)
	}
	if n.Mode() == "" && !n.IsStock {
		n.MarkPartial("sets neither process.roles nor zookeeper.connect, so it is treated as a partial config")
	}
	if n.mayHaveConfig && n.family.mountDisablesEnv {
		n.MarkUnknown("the image ignores its variables if a server.properties is mounted")
	}
	if c := n.container; strings.Contains(c.Command, "kafka-server-start") || strings.Contains(c.Command, "--override") {
		n.MarkUnknown("the " + c.Kind + "'s command starts Kafka with settings of its own")
	}
}

// IsEntrypoint reports whether a program is the entrypoint of a known Kafka image.
func IsEntrypoint(program string) bool {
	return program == "/run.sh" || program != "" && stockCommand.MatchString(program)
}

// Platform returns apache or confluent.
func (n *Node) Platform() string { return n.family.platform }

// MarkPartial records why the node may have other settings. The reason follows the container's kind and name in a
// sentence, as in "service kafka builds its own image".
func (n *Node) MarkPartial(reason string) {
	n.isCustom = true
	n.Partial = cmp.Or(n.Partial, fmt.Sprintf("%s %s %s", n.container.Kind, n.Name, reason))
}

// MarkUnknown marks every entry that has been added so far as unknown.
func (n *Node) MarkUnknown(reason string) {
	for i := range n.Entries {
		n.Entries[i].Unknown = cmp.Or(n.Entries[i].Unknown, reason)
	}
}

func (n *Node) readVariables() {
	if n.IgnoresVariables() {
		for _, v := range n.Env {
			if key, ok := n.family.settingKey(v.Name); ok {
				n.noteIgnored(v, key, " when a server.properties is mounted; set the key in that file")
			}
		}
		return
	}
	var aliased, unused Variables
	for _, v := range n.Env {
		switch key, ok := n.family.settingKey(v.Name); {
		case !ok:
			unused = append(unused, v)
		case n.family.aliases[v.Name] != "":
			aliased = append(aliased, v)
		default:
			n.set(n.entry(key, v))
		}
	}
	for _, v := range aliased {
		key := n.family.aliases[v.Name]
		overridden, hasBoth := n.Env.Get(n.family.prefix + envName(key))
		n.set(n.entry(key, v))
		if hasBoth && v.Unknown == "" {
			n.noteIgnored(overridden, key, " when "+v.Name+" is set; keep one of them")
		}
	}
	for _, v := range unused {
		n.explainUnused(v)
		n.OtherVariables = append(n.OtherVariables, n.entry(v.Name, v))
	}
}

// settingKey returns the key that a variable sets, if it sets one.
func (f *family) settingKey(name string) (key string, ok bool) {
	if key, ok := f.aliases[name]; ok {
		return key, true
	}
	rest, ok := strings.CutPrefix(name, f.prefix)
	if !ok || rest == "" || strings.HasPrefix(rest, "CFG_") || notSetting.MatchString(name) {
		return "", false
	}
	return f.toKey(rest), true
}

// explainUnused notes a variable that this image ignores, if another image would have honoured it.
func (n *Node) explainUnused(v Variable) {
	rest, ok := strings.CutPrefix(v.Name, kafkaPrefix)
	rest = strings.TrimPrefix(rest, "CFG_")
	key := n.family.toKey(rest)
	switch {
	case v.Name == createTopics && !n.family.createsTopics:
		n.noteIgnored(v, key, ", so it creates no topics")
	case !ok || notSetting.MatchString(v.Name) || v.Name == "KAFKA_LOG_DIR": // Bitnami's folder for log4j
	case catalog.LatestKey(catalog.Broker, key) != nil || catalog.HasOtherReader(key):
		n.noteIgnored(v, key, "; write "+n.family.prefix+rest)
	}
}

// noteIgnored notes that the image does not pass a variable on to Kafka. It says nothing about an image that is
// unrecognised or built locally, which may behave differently.
func (n *Node) noteIgnored(v Variable, key, advice string) {
	if !n.Image.IsKafka() || n.container.IsBuiltLocally {
		return
	}
	winner, ok := n.lookup(key)
	n.Lines = append(n.Lines, cluster.Line{
		File: v.File, Line: v.Line, Key: key, Problem: cluster.Overruled,
		Detail:   fmt.Sprintf("the %s image ignores %s%s", n.family.name, v.Name, advice),
		Harmless: ok && winner.Unknown == "" && v.Unknown == "" && winner.Value == v.Text,
	})
}

// entry returns what Kafka reads once the image has pasted a variable into a properties file.
func (n *Node) entry(key string, v Variable) nodeconfig.Entry {
	e := nodeconfig.Entry{
		Key: key, Value: continuation.ReplaceAllString(v.Text, ""), Line: v.Line, Unknown: v.Unknown, Written: v.Written,
	}
	if v.File != n.Path {
		e.File = v.File
	}
	switch {
	case strings.Contains(catalog.Trim(e.Value), "\n"):
		e.Unknown = cmp.Or(e.Unknown, "the value has several lines, which Kafka reads as separate settings")
	case strings.Contains(e.Value, "${") || strings.Contains(e.Value, "{{") || strings.Contains(e.Value, "_COMMAND}"):
		e.Unknown = cmp.Or(e.Unknown, "the value holds a placeholder that is filled in later")
	}
	return e
}

// set adds an entry, replacing any with the same key.
func (n *Node) set(e nodeconfig.Entry) {
	n.unset(e.Key)
	n.Entries = append(n.Entries, e)
}

func (n *Node) unset(key string) {
	n.Entries = slices.DeleteFunc(n.Entries, func(e nodeconfig.Entry) bool { return e.Key == key })
}

func (n *Node) lookup(key string) (nodeconfig.Entry, bool) {
	for _, e := range slices.Backward(n.Entries) {
		if e.Key == key {
			return e, true
		}
	}
	return nodeconfig.Entry{}, false
}
