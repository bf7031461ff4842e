// Package clioutput reads the describe output of kafka-topics.sh, kafka-configs.sh, kafka-consumer-groups.sh and
// kafka-metadata-quorum.sh. It accepts the output as people paste it, with tabs turned into spaces, and with
// prompts and log lines around it.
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
	ansiEscape  = regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]")
	toolFailure = regexp.MustCompile(`Error while executing \w+ command|Exception in thread "main"`)
	// linePrefix matches what mail, CI logs and docker compose put before each line.
	linePrefix = regexp.MustCompile(`^(?:>\s*|\d{4}-\d\d-\d\dT[\d:.]+Z(?:\s+|$)|[\w.-]+ +\|\s*)+`)
)

const reasonInterrupted = "the command ended early"

// Output is one file. It may hold the output of several commands.
type Output struct {
	Path string

	topics  []*listedTopic
	configs []*configBlock
	quorums []*quorumOutput
	groups  groupsOutput
	// gaps say where the output is cut short, garbled or filtered.
	gaps []cluster.Gap
	// lastKind is the kind of the previous line, if that was part of a topic listing.
	lastKind lineKind
	// section is the section of the latest output line, or "" if there has been none since the last command.
	section cluster.Section
	// command is the one whose output is being read.
	command *command
	// filter, if set, is the evidence that the output lists only some of the cluster's topics.
	filter string

	// These record how the tools were run, as shown by the commands or by the shape of their output.
	viaBroker, viaZooKeeper, hasTopicIDs, hasELRColumns, hasELRValues bool
}

// Read reads a file's text.
func Read(path string, text []byte) *Output {
	o := &Output{Path: path, command: &command{}}
	lines := textfile.Lines(text)
	for i, line := range lines {
		lines[i] = cleanLine(line)
	}
	for i := 0; i < len(lines); i++ {
		line, joined := joinContinuedLines(lines[i:])
		o.readLine(i+1, line)
		i += joined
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
	return line[len(linePrefix.FindString(line)):]
}

func cleanLine(line string) string {
	if strings.Contains(line, "\x1b") {
		line = ansiEscape.ReplaceAllString(line, "")
	}
	return strings.TrimSpace(strings.ReplaceAll(line, "\u00a0", " "))
}

// DescribesTopics reports whether the output lists any topic, or any topic's settings.
func (o *Output) DescribesTopics() bool {
	isTopic := func(b *configBlock) bool { return b.ownSource == cluster.FromTopic }
	return len(o.topics) > 0 || slices.ContainsFunc(o.configs, isTopic)
}

// ListedResources returns the topics and groups whose partitions are listed.
func (o *Output) ListedResources() map[cluster.Resource]bool {
	listed := map[cluster.Resource]bool{}
	for _, t := range o.topics {
		listed[cluster.Resource{Kind: cluster.KindTopic, Name: t.name}] = true
	}
	for name := range o.groups.listings {
		listed[cluster.Resource{Kind: cluster.KindGroup, Name: name}] = true
	}
	return listed
}

// readLine offers a line to the reader for each tool in turn. A reader reports whether it took the line.
func (o *Output) readLine(number int, text string) {
	isComment := strings.HasPrefix(text, "#") && !isCommand(text) && !isElision(text)
	if text == "" || isComment {
		return
	}
	last := o.lastKind
	o.lastKind = otherLine
	switch {
	case o.readTopicLine(number, text):
		o.section = cluster.Partitions
		if strings.HasPrefix(text, "^C") || strings.HasSuffix(text, "^C") {
			o.markPartial(number, reasonInterrupted)
		}
	case isElision(text):
		o.markPartial(number, "lines are left out here")
	case o.continuesTopic(last, number, text):
		o.addUnreadable(cluster.Topics, number, reasonWrapped)
	case o.readGroupLine(number, text):
		o.section = cluster.Groups
	case o.readConfigLine(number, text):
		o.section = cluster.Nodes
	case o.readQuorumLine(number, text):
		o.section = cluster.QuorumState
	case toolFailure.MatchString(text):
		o.addUnreadable(cluster.Topics, number, "the command failed, so its output is incomplete")
	case interruption.MatchString(text):
		o.markPartial(number, reasonInterrupted)
		if strings.HasPrefix(text, "^C") && isCommand(text) { // the next prompt is on the same line
			o.startCommand(number, text)
		}
	case isCommand(text):
		o.startCommand(number, text)
	}
}

func (o *Output) addUnreadable(section cluster.Section, line int, format string, args ...any) {
	o.gaps = append(o.gaps, o.unreadableGap(section, line, fmt.Sprintf(format, args...)))
}

func (o *Output) unreadableGap(section cluster.Section, line int, reason string) cluster.Gap {
	return cluster.Gap{Section: section, Cause: cluster.Unreadable, Reason: fmt.Sprintf("%s:%d: %s", o.Path, line, reason)}
}

// unknowableGap returns a gap for something that was left out on purpose.
func (o *Output) unknowableGap(section cluster.Section, line int, reason string) cluster.Gap {
	gap := o.unreadableGap(section, line, reason)
	gap.Cause = cluster.Unknowable
	return gap
}

// parseIDs parses a list such as "1,2,3", which may be empty. It returns false for any other text.
func parseIDs(text string) ([]int32, bool) {
	text = strings.TrimSpace(text)
	if text == "" {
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
