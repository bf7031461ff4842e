// Package clioutput reads what kafka-topics.sh, kafka-configs.sh,
// kafka-consumer-groups.sh and kafka-metadata-quorum.sh describe, as people
// paste it: with tabs turned to spaces, and prompts and log lines around it.
package clioutput

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/textfile"
)

var (
	colour   = regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]")
	toolFail = regexp.MustCompile(`Error while executing \w+ command|Exception in thread "main"`)
	// What mail, CI logs and docker compose put before each line.
	prefix = regexp.MustCompile(`^(?:>\s*|\d{4}-\d\d-\d\dT[\d:.]+Z(?:\s+|$)|[\w.-]+ +\|\s*)+`)
)

const interrupted = "the command ended early"

// Output is one file. It may hold the output of several commands.
type Output struct {
	Path string

	topics  []*listedTopic
	configs []*configBlock
	quorum  quorumOutput
	groups  groupsOutput
	// faults say where the output is cut short or garbled.
	faults []cluster.Gap
	// last is the kind of the line before, if it was of a topic listing.
	last lineKind
	// section is that of the last output since the last command, or "".
	section cluster.Section
	// command is the one whose output is being read.
	command *command
	// filter, if set, is what shows that the topics are only some of the cluster's.
	filter string

	// What the commands, or the shape of their output, show of how they were run.
	viaBroker, viaZooKeeper, topicIDs, elrColumns, elrValues bool
}

// Read reads a file's text.
func Read(path string, text []byte) *Output {
	o := &Output{Path: path, command: &command{}}
	lines := textfile.Lines(text)
	for i, line := range lines {
		lines[i] = uncoloured(line)
	}
	for i := 0; i < len(lines); i++ {
		line, more := wholeLine(lines[i:])
		o.line(i+1, line)
		i += more
	}
	o.checkTopics()
	o.checkConfigs()
	o.checkQuorum()
	o.checkGroups()
	return o
}

// withoutPrefix returns a line without what a mail or a CI log has put before it.
func withoutPrefix(line string) string {
	if strings.HasPrefix(line, "Topic:") { // as nearly every line of a long listing does
		return line
	}
	return line[len(prefix.FindString(line)):]
}

func uncoloured(line string) string {
	if strings.Contains(line, "\x1b") {
		line = colour.ReplaceAllString(line, "")
	}
	return strings.TrimSpace(strings.ReplaceAll(line, "\u00a0", " "))
}

// DescribesTopics reports whether the output lists any topic, or any topic's settings.
func (o *Output) DescribesTopics() bool {
	return len(o.topics) > 0 || slices.ContainsFunc(o.configs, func(b *configBlock) bool { return b.own == cluster.FromTopic })
}

// Listed returns the topics and groups whose partitions are listed.
func (o *Output) Listed() map[cluster.Resource]bool {
	listed := map[cluster.Resource]bool{}
	for _, t := range o.topics {
		listed[cluster.Resource{Kind: cluster.KindTopic, Name: t.name}] = true
	}
	for name := range o.groups.listings {
		listed[cluster.Resource{Kind: cluster.KindGroup, Name: name}] = true
	}
	return listed
}

func (o *Output) line(number int, text string) {
	if text == "" || text[0] == '#' && !isCommand(text) && !isElision(text) {
		return
	}
	last := o.last
	o.last = otherLine
	switch {
	case o.topicLine(number, text):
		o.section = cluster.Partitions
		if strings.HasPrefix(text, "^C") || strings.HasSuffix(text, "^C") {
			o.markPartial(number, interrupted)
		}
	case isElision(text):
		o.markPartial(number, "lines are left out here")
	case o.continuesTopic(last, number, text):
		o.fault(cluster.Topics, number, wrapped)
	case o.groupLine(number, text):
		o.section = cluster.Groups
	case o.configLine(number, text):
		o.section = cluster.Nodes
	case o.quorumLine(number, text):
		o.section = cluster.QuorumState
	case toolFail.MatchString(text):
		o.fault(cluster.Topics, number, "the command failed, so its output is not whole")
	case interruption.MatchString(text):
		o.markPartial(number, interrupted)
		if strings.HasPrefix(text, "^C") && isCommand(text) { // the next prompt is on the same line
			o.startCommand(number, text)
		}
	case isCommand(text):
		o.startCommand(number, text)
	}
}

func (o *Output) fault(section cluster.Section, line int, format string, args ...any) {
	o.faults = append(o.faults, o.gap(section, line, fmt.Sprintf(format, args...)))
}

func (o *Output) gap(section cluster.Section, line int, cause string) cluster.Gap {
	return cluster.Gap{Section: section, Cause: cluster.Unreadable, Reason: fmt.Sprintf("%s:%d: %s", o.Path, line, cause)}
}

// unknown returns a gap for what was left out on purpose.
func (o *Output) unknown(section cluster.Section, line int, cause string) cluster.Gap {
	gap := o.gap(section, line, cause)
	gap.Cause = cluster.Unknowable
	return gap
}

// ids reads "1,2,3". It returns false for anything else but nothing at all.
func ids(text string) ([]int32, bool) {
	if text = strings.TrimSpace(text); text == "" {
		return []int32{}, true
	}
	list := make([]int32, 0, 1+strings.Count(text, ","))
	for item := range strings.SplitSeq(text, ",") {
		id, ok := parseID(item)
		if !ok {
			return nil, false
		}
		list = append(list, id)
	}
	return list, true
}

func parseID(text string) (int32, bool) {
	id, err := strconv.Atoi(strings.TrimSpace(text))
	return int32(id), err == nil && id == int(int32(id))
}
