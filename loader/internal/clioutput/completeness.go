package clioutput

import (
	"reflect"
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

const hintDescribeAll = "run kafka-topics.sh --describe with no filter"

// checkTopics finds the topic listings that are cut short, and those that are only a part of the cluster.
func (o *Output) checkTopics() {
	for rest := o.topics; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(t *listedTopic) bool { return t.command != rest[0].command })
		if end < 0 {
			end = len(rest)
		}
		o.checkListing(rest[:end])
		rest = rest[end:]
	}
	o.dropRepeatedTopics()
	if slices.ContainsFunc(o.topics, func(t *listedTopic) bool { return t.partitionCount == 0 }) {
		o.gaps = append(o.gaps, cluster.Gap{
			Section: cluster.Topics, Cause: cluster.Unknowable,
			Reason: o.Path + " lists only some partitions; " + hintDescribeAll,
		})
	} else if at := slices.IndexFunc(o.topics, (*listedTopic).isFiltered); at >= 0 {
		from := o.topics[at].command
		o.filter = from.filter
		o.gaps = append(o.gaps, o.unknowableGap(cluster.Partitions, from.filterLine,
			from.filter+", so this is only a part of the cluster; "+hintDescribeAll))
	} else if at := slices.IndexFunc(o.topics, func(t *listedTopic) bool { return t.headingOnly }); at >= 0 {
		o.gaps = append(o.gaps, o.unknowableGap(cluster.Partitions, o.topics[at].line,
			"the topics have only their headings; "+hintDescribeAll))
	}
}

func (t *listedTopic) isFiltered() bool { return t.command.filter != "" }

// checkListing checks the topics that one command printed.
func (o *Output) checkListing(topics []*listedTopic) {
	hasHeadings := slices.ContainsFunc(topics, func(t *listedTopic) bool { return t.partitionCount != 0 })
	// A pasted command that has no filter would have printed the partitions.
	headingsOnly := (topics[0].command.line == 0 || topics[0].isFiltered()) &&
		!slices.ContainsFunc(topics, func(t *listedTopic) bool { return t.partitionCount < 1 || len(t.partitions) > 0 })
	distinct := map[int32]bool{}
	for _, t := range topics {
		clear(distinct)
		for _, p := range t.partitions {
			distinct[p.ID] = true
		}
		switch {
		case headingsOnly && t.replicationFactor > 0:
			t.headingOnly = true
		case t.strayLine > 0:
			o.addUnreadable(cluster.Topics, t.strayLine, reasonWrapped)
		case t.partitionCount == 0 && hasHeadings:
			o.addUnreadable(cluster.Topics, t.line, "topic %s has no heading: the output is cut short", t.name)
		case t.partitionCount > 0 && (len(distinct) != t.partitionCount || len(t.partitions) != t.partitionCount):
			o.addUnreadable(cluster.Topics, t.line, "topic %s has %d partitions, and %d are listed: the output is cut short",
				t.name, t.partitionCount, len(t.partitions))
		}
	}
}

// dropRepeatedTopics drops a filtered command's description of a topic if a fuller one agrees with it. Any other repeat
// was taken at a different time, and gets a gap.
func (o *Output) dropRepeatedTopics() {
	fullest := map[string]*listedTopic{}
	for _, t := range o.topics {
		if best := fullest[t.name]; t.partitionCount != 0 && (best == nil || t.isFullerThan(best)) {
			fullest[t.name] = t
		}
	}
	o.topics = slices.DeleteFunc(o.topics, func(t *listedTopic) bool {
		best := fullest[t.name]
		switch {
		case best == nil || best == t:
			return false
		case t.isFiltered() && t.command != best.command && t.agreesWith(best):
			return true
		}
		o.addUnreadable(cluster.Topics, max(t.line, best.line),
			"topic %s is described a second time; keep one listing to a file", t.name)
		return false
	})
}

func (t *listedTopic) isFullerThan(other *listedTopic) bool {
	if t.headingOnly != other.headingOnly {
		return other.headingOnly
	}
	return other.isFiltered() && !t.isFiltered()
}

// agreesWith reports whether a fuller description has all that this one says.
func (t *listedTopic) agreesWith(full *listedTopic) bool {
	sameHeading := t.partitionCount == full.partitionCount && t.replicationFactor == full.replicationFactor &&
		slices.Equal(t.configs, full.configs)
	if t.partitionCount != 0 && !sameHeading {
		return false
	}
	byID := map[int32]cluster.Partition{}
	for _, p := range full.partitions {
		byID[p.ID] = p
	}
	return !slices.ContainsFunc(t.partitions, func(p cluster.Partition) bool { return !reflect.DeepEqual(p, byID[p.ID]) })
}

// checkConsumedTopics records that the topic listing is partial if a group consumes a topic that is not listed.
func (c *combiner) checkConsumedTopics() {
	if !slices.Contains(c.Observed, cluster.Partitions) {
		return
	}
	for _, group := range c.Groups {
		for _, p := range group.Partitions {
			if c.topics[p.Topic] == nil && p.End != nil { // a topic that was deleted has no end
				c.Gaps = append(c.Gaps, cluster.Gap{
					Section: cluster.Partitions, Cause: cluster.Unknowable,
					Reason: "group " + group.Name + " reads topic " + p.Topic + ", which is not listed; " + hintDescribeAll,
				})
				return
			}
		}
	}
}
