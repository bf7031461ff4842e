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

const reasonWrapped = "the line before is wrapped onto this one; redirect the command's output to a file"

// maxPreallocated caps the capacity that is allocated from a heading's PartitionCount, which may be garbled.
const maxPreallocated = 64

type lineKind int

const (
	otherLine lineKind = iota
	headingLine
	partitionLine
)

// continuesTopic reports whether a line is certainly the rest of the previous one, wrapped by a terminal. It notes any
// other text below a heading as that topic's strayLine.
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
	// partitionCount and replicationFactor come from the heading. They are 0 if there was no heading, as with
	// --under-replicated-partitions. partitionCount becomes -1 once a garbled partition has been reported.
	partitionCount, replicationFactor int
	// headingOnly means that the partitions were left out on purpose, as by --topics-with-overrides or grep.
	headingOnly bool
	// strayLine is the line number of any other text right below the heading, where the first partition belongs.
	strayLine  int
	configs    []pair
	partitions []cluster.Partition
	// liveObservers are the brokers that observe a partition, and are not listed as offline.
	liveObservers []int32
	deleted       bool
}

func (o *Output) readTopicLine(number int, text string) bool {
	from, found := findTopic(text)
	if !found {
		const label = "Topic:"
		isCutLabel := len(o.topics) > 0 && strings.HasPrefix(label, text)
		if !isCutLabel && !strings.HasPrefix(text, label) {
			return false
		}
		o.addUnreadable(cluster.Topics, number, "the line is cut short")
		return true
	}
	f := splitFields(make(topicFields, 0, 16), from)
	if f.has("Partition") {
		o.lastKind = partitionLine
		o.addPartition(number, f)
		return true
	}
	count, err := strconv.Atoi(f.get("PartitionCount"))
	configs, hasConfigs := f.lookup("Configs")
	if err != nil || count < 1 || !hasConfigs {
		o.addUnreadable(cluster.Topics, number, "the heading of topic %s is cut short or garbled", f.get("Topic"))
		return true
	}
	o.hasTopicIDs = o.hasTopicIDs || f.has("TopicId")
	o.lastKind = headingLine
	replicas, _ := strconv.Atoi(f.get("ReplicationFactor")) // it is needed only where no partition shows it
	// Clone the strings, or they would keep the whole file in memory.
	o.topics = append(o.topics, &listedTopic{
		name: strings.Clone(f.get("Topic")), line: number, command: o.command,
		partitionCount: count, replicationFactor: replicas,
		configs: parsePairs(strings.Clone(configs)), deleted: f.get("MarkedForDeletion") == "true",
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
	isComplete := f.has("Isr") && (hasELR || !o.hasELRColumns)
	read := func(label string) []int32 {
		list, ok := parseIDs(f.get(label))
		isComplete = isComplete && ok
		return list
	}
	id, hasID := parseID(f.get("Partition"))
	leader, hasLeader := parseID(f.get("Leader"))
	p := cluster.Partition{
		Replicas: read("Replicas"), ISR: read("Isr"), Adding: read("Adding Replicas"), Removing: read("Removing Replicas"),
		Observers: read("Observers"),
	}
	if leader == cluster.NoLeader && hasELR && f.get("Elr") != "N/A" {
		p.Recovery = &cluster.Recovery{ELR: read("Elr"), LastKnownELR: read("LastKnownElr")}
	}
	offline := read("Offline")
	keepsReplica := slices.ContainsFunc(p.Replicas, func(id int32) bool {
		return !slices.Contains(p.Removing, id) && !slices.Contains(p.Observers, id)
	})
	isParsed := isComplete && hasID && hasLeader
	isLeaderOutsideISR := leader >= 0 && !slices.Contains(p.ISR, leader)
	if !isParsed || !keepsReplica || isLeaderOutsideISR {
		o.addUnreadable(cluster.Topics, number, "a partition of topic %s is cut short or garbled", topic.name)
		if topic.partitionCount > 0 {
			topic.partitionCount = -1 // one complaint is enough
		}
		return
	}
	o.hasELRColumns = o.hasELRColumns || hasELR
	o.hasELRValues = o.hasELRValues || hasELR && f.get("Elr") != "N/A"
	p.ID, p.Leader = id, leader
	slices.Sort(p.ISR)
	if topic.partitions == nil {
		topic.partitions = make([]cluster.Partition, 0, min(max(topic.partitionCount, 0), maxPreallocated))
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
func (o *Output) listsInherited() bool { return !o.viaZooKeeper && (o.viaBroker || o.hasTopicIDs) }

func (o *Output) listsPartitions() bool {
	return slices.ContainsFunc(o.topics, func(t *listedTopic) bool { return !t.headingOnly })
}
