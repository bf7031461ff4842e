package clioutput

import (
	"reflect"
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

const describeAll = "run kafka-topics.sh --describe with no filter"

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
	o.dropRepeats()
	if slices.ContainsFunc(o.topics, func(t *listedTopic) bool { return t.count == 0 }) {
		o.faults = append(o.faults, cluster.Gap{
			Section: cluster.Topics, Cause: cluster.Unknowable, Reason: o.Path + " lists only some partitions; " + describeAll,
		})
	} else if at := slices.IndexFunc(o.topics, (*listedTopic).isFiltered); at >= 0 {
		from := o.topics[at].command
		o.filter = from.filter
		o.faults = append(o.faults, o.unknown(cluster.Partitions, from.filterLine,
			from.filter+", so this is only a part of the cluster; "+describeAll))
	} else if at := slices.IndexFunc(o.topics, func(t *listedTopic) bool { return t.headingOnly }); at >= 0 {
		o.faults = append(o.faults, o.unknown(cluster.Partitions, o.topics[at].line,
			"the topics have only their headings; "+describeAll))
	}
}

func (t *listedTopic) isFiltered() bool { return t.command.filter != "" }

// checkListing checks the topics that one command printed.
func (o *Output) checkListing(topics []*listedTopic) {
	headed := slices.ContainsFunc(topics, func(t *listedTopic) bool { return t.count != 0 })
	// A pasted command that has no filter would have printed the partitions.
	headingsOnly := (topics[0].command.line == 0 || topics[0].isFiltered()) &&
		!slices.ContainsFunc(topics, func(t *listedTopic) bool { return t.count < 1 || len(t.partitions) > 0 })
	distinct := map[int32]bool{}
	for _, t := range topics {
		clear(distinct)
		for _, p := range t.partitions {
			distinct[p.ID] = true
		}
		switch {
		case headingsOnly && t.replicas > 0:
			t.headingOnly = true
		case t.strayLine > 0:
			o.fault(cluster.Topics, t.strayLine, wrapped)
		case t.count == 0 && headed:
			o.fault(cluster.Topics, t.line, "topic %s has no heading: the output is cut short", t.name)
		case t.count > 0 && (len(distinct) != t.count || len(t.partitions) != t.count):
			o.fault(cluster.Topics, t.line, "topic %s has %d partitions, and %d are listed: the output is cut short",
				t.name, t.count, len(t.partitions))
		}
	}
}

// dropRepeats drops what a filtered command says again of a topic. Any other repeat is of another time.
func (o *Output) dropRepeats() {
	fullest := map[string]*listedTopic{}
	for _, t := range o.topics {
		if best := fullest[t.name]; t.count != 0 && (best == nil || t.isFullerThan(best)) {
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
		o.fault(cluster.Topics, max(t.line, best.line), "topic %s is described a second time; keep one listing to a file", t.name)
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
	if t.count != 0 && (t.count != full.count || t.replicas != full.replicas || !slices.Equal(t.configs, full.configs)) {
		return false
	}
	byID := map[int32]cluster.Partition{}
	for _, p := range full.partitions {
		byID[p.ID] = p
	}
	return !slices.ContainsFunc(t.partitions, func(p cluster.Partition) bool { return !reflect.DeepEqual(p, byID[p.ID]) })
}

// checkGroupsTopics notes that the topic listing is not whole if a group reads a topic that it lacks.
func (c *combiner) checkGroupsTopics() {
	if !slices.Contains(c.Observed, cluster.Partitions) {
		return
	}
	for _, group := range c.Groups {
		for _, p := range group.Partitions {
			if c.topics[p.Topic] == nil && p.End != nil { // a topic that was deleted has no end
				c.Gaps = append(c.Gaps, cluster.Gap{
					Section: cluster.Partitions, Cause: cluster.Unknowable,
					Reason: "group " + group.Name + " reads topic " + p.Topic + ", which is not listed; " + describeAll,
				})
				return
			}
		}
	}
}
