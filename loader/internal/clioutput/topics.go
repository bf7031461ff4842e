package clioutput

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/cluster"
)

var (
	logLine    = regexp.MustCompile(`\b(TRACE|DEBUG|INFO|WARN|WARNING|ERROR|SLF4J)\b`)
	restOfList = regexp.MustCompile(`^[\d,]+(\s|$)`)
	// restOfConfigs matches a piece of a heading's list of settings.
	restOfConfigs = regexp.MustCompile(`^[\w.,=:*-]+$`)
)

const wrapped = "the line before is wrapped onto this one; redirect the command's output to a file"

// maxReserved caps the capacity that is allocated from a heading's PartitionCount, which may be garbled.
const maxReserved = 64

type lineKind int

const (
	otherLine lineKind = iota
	headingLine
	partitionLine
)

// continuesTopic reports whether a line is sure to be the rest of the one before, which a terminal has wrapped.
func (o *Output) continuesTopic(last lineKind, number int, text string) bool {
	if last == headingLine && !logLine.MatchString(text) {
		if hasLabel(text) || restOfConfigs.MatchString(text) {
			return true
		}
		o.topics[len(o.topics)-1].strayLine = number
	}
	return last == partitionLine && (hasLabel(text) || restOfList.MatchString(text))
}

// listedTopic is a topic as kafka-topics.sh describes it.
type listedTopic struct {
	name    string
	line    int
	command *command
	// count and replicas are the heading's. They are 0 where there was none, as with --under-replicated-partitions.
	count, replicas int
	// headingOnly means that the partitions were left out on purpose, as by --topics-with-overrides or grep.
	headingOnly bool
	// strayLine is that of other text right below the heading, where the first partition belongs.
	strayLine  int
	configs    []pair
	partitions []cluster.Partition
	// liveObservers are the brokers that observe a partition, and are not listed as offline.
	liveObservers []int32
	deleted       bool
}

func (o *Output) topicLine(number int, text string) bool {
	from, found := findTopic(text)
	if !found {
		const label = "Topic:"
		if cutLabel := len(o.topics) > 0 && strings.HasPrefix(label, text); !cutLabel && !strings.HasPrefix(text, label) {
			return false
		}
		o.fault(cluster.Topics, number, "the line is cut short")
		return true
	}
	f := splitFields(make(topicFields, 0, 16), from)
	if f.has("Partition") {
		o.last = partitionLine
		o.addPartition(number, f)
		return true
	}
	count, err := strconv.Atoi(f.get("PartitionCount"))
	configs, whole := f.lookup("Configs")
	if err != nil || count < 1 || !whole {
		o.fault(cluster.Topics, number, "the heading of topic %s is cut short or garbled", f.get("Topic"))
		return true
	}
	o.topicIDs, o.last = o.topicIDs || f.has("TopicId"), headingLine
	replicas, _ := strconv.Atoi(f.get("ReplicationFactor")) // it is needed only where no partition shows it
	o.topics = append(o.topics, &listedTopic{               // without the clones it would keep the whole file in memory
		name: strings.Clone(f.get("Topic")), line: number, command: o.command, count: count, replicas: replicas,
		configs: pairs(strings.Clone(configs)), deleted: f.get("MarkedForDeletion") == "true",
	})
	return true
}

func (o *Output) addPartition(number int, f topicFields) {
	name := f.get("Topic")
	if last := len(o.topics) - 1; last < 0 || o.topics[last].name != name || o.topics[last].command != o.command {
		o.topics = append(o.topics, &listedTopic{name: name, line: number, command: o.command})
	}
	topic := o.topics[len(o.topics)-1]
	if f.get("Leader") == "none" {
		f = append(f, pair{"Leader", strconv.Itoa(cluster.NoLeader)})
	}
	hasELR := f.has("LastKnownElr")
	whole := f.has("Isr") && (hasELR || !o.elrColumns)
	read := func(label string) []int32 {
		list, ok := ids(f.get(label))
		whole = whole && ok
		return list
	}
	id, hasID := parseID(f.get("Partition"))
	leader, hasLeader := parseID(f.get("Leader"))
	p := cluster.Partition{
		Replicas: read("Replicas"), ISR: read("Isr"), Adding: read("Adding Replicas"), Removing: read("Removing Replicas"),
		Observers: read("Observers"),
	}
	offline := read("Offline")
	stays := slices.ContainsFunc(p.Replicas, func(id int32) bool {
		return !slices.Contains(p.Removing, id) && !slices.Contains(p.Observers, id)
	})
	if !whole || !hasID || !hasLeader || !stays || leader >= 0 && !slices.Contains(p.ISR, leader) {
		o.fault(cluster.Topics, number, "a partition of topic %s is cut short or garbled", topic.name)
		if topic.count > 0 {
			topic.count = -1 // one complaint is enough
		}
		return
	}
	o.elrColumns, o.elrValues = o.elrColumns || hasELR, o.elrValues || hasELR && f.get("Elr") != "N/A"
	p.ID, p.Leader = id, leader
	slices.Sort(p.ISR)
	if p.Leader == cluster.NoLeader && hasELR && f.get("Elr") != "N/A" {
		p.Recovery = &cluster.Recovery{ELR: read("Elr"), LastKnownELR: read("LastKnownElr")}
	}
	if topic.partitions == nil {
		topic.partitions = make([]cluster.Partition, 0, min(max(topic.count, 0), maxReserved))
	}
	topic.partitions = append(topic.partitions, p)
	for _, id := range p.Observers {
		if !slices.Contains(offline, id) && !slices.Contains(topic.liveObservers, id) {
			topic.liveObservers = append(topic.liveObservers, id)
		}
	}
}

// listsInherited reports whether Configs holds every value that is not Kafka's
// default. Through --zookeeper, which ended with 2.8, it holds only the topic's own.
func (o *Output) listsInherited() bool { return !o.viaZooKeeper && (o.viaBroker || o.topicIDs) }

func (o *Output) listsPartitions() bool {
	return slices.ContainsFunc(o.topics, func(t *listedTopic) bool { return !t.headingOnly })
}
