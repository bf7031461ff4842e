package fix

import (
	"maps"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/internal/plan"
)

// Apply returns a copy of a document as it would be once the changes are in force.
// It does not update the loader's notes on the files' lines; that takes loading the edited files.
func Apply(doc *cluster.Document, changes []Change) *cluster.Document {
	after := clone(doc)
	topics := topicsByName(after)
	for _, c := range changes {
		switch c.Resource.Kind {
		case cluster.KindTopic:
			if topic := topics[c.Resource.Name]; topic != nil && topic.Config != nil {
				setKey(&topic.Config, &topic.Origins, c.Key, c.Value, cluster.Origin{Place: c.place()})
			}
		case cluster.KindNode:
			for _, node := range c.affectedNodes(after) {
				c.applyToNode(node)
				c.applyToTopicDefaults(after, func(o cluster.Origin) bool { return o.Node == node.Name })
			}
		default:
			for i := range after.Nodes {
				if node := &after.Nodes[i]; c.By != Stated && node.Origins[c.Key].Source != cluster.FromDynamicBroker {
					c.applyToNode(node)
				}
			}
			c.applyToTopicDefaults(after, func(o cluster.Origin) bool { return o.Source != cluster.FromDynamicBroker })
		}
	}
	after.Derive()
	return after
}

// affectedNodes returns the node that a change names. For an edit it also returns the nodes that share that node's
// declaration, as Strimzi's pools do.
func (c Change) affectedNodes(doc *cluster.Document) (nodes []*cluster.Node) {
	own := doc.Node(c.Resource.Name)
	if own == nil {
		return nil
	}
	if c.By != ByEdit || own.File == "" {
		return []*cluster.Node{own}
	}
	for i := range doc.Nodes {
		if node := &doc.Nodes[i]; node.File == own.File && node.Line == own.Line {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// place returns where the value comes from once the change is made.
func (c Change) place() cluster.Place {
	place := cluster.Place{Source: cluster.FromFile, File: c.File}
	switch {
	case c.Resource.Kind == cluster.KindTopic:
		place.Source = cluster.FromTopic
	case c.By == Stated:
		place.Source = cluster.FromStated
	case c.By == ByCommand && c.Resource.Kind == cluster.KindNode:
		place.Source = cluster.FromDynamicBroker
	case c.By == ByCommand:
		place.Source = cluster.FromDynamicDefault
	case c.File == "":
		place.Source = cluster.FromStatic
	}
	return place
}

func (c Change) applyToNode(node *cluster.Node) {
	next := cluster.Layer{Place: c.place(), Value: c.Value}
	if overridden := node.Origins[c.Key].Overrides; c.Value.IsZero() && len(overridden) > 0 {
		next = overridden[0]
	}
	setKey(&node.Config, &node.Origins, c.Key, next.Value, cluster.Origin{Place: next.Place})
}

// applyToTopicDefaults passes a broker's new value on to the topic default that inherits it. overrides reports whether
// the change wins over the default's present origin.
func (c Change) applyToTopicDefaults(doc *cluster.Document, overrides func(cluster.Origin) bool) {
	key := c.Key
	if c.By != Stated {
		key = topicKeyOf(c.Key)
	}
	if origin, inherited := doc.TopicDefaultOrigins[key]; inherited && overrides(origin) && !c.Value.IsZero() {
		place := c.place()
		place.Node = origin.Node
		setKey(&doc.TopicDefaults, &doc.TopicDefaultOrigins, key, c.Value, cluster.Origin{Place: place})
	}
}

// topicKeyOf returns the topic key that inherits a broker key's value unconverted, or "".
func topicKeyOf(brokerKey string) string {
	for _, release := range catalog.Recent() {
		for _, name := range release.Names(catalog.Topic) {
			if synonyms := release.Key(catalog.Topic, name).Synonyms; len(synonyms) > 0 && synonyms[0].Name == brokerKey {
				return name
			}
		}
	}
	return ""
}

// setKey sets a key, or deletes it if the value is zero. It copies the maps, as the original document shares them.
func setKey(config *cluster.Config, origins *cluster.Origins, key string, value cluster.Value, origin cluster.Origin) {
	newConfig, newOrigins := cluster.Config{}, cluster.Origins{}
	maps.Copy(newConfig, *config)
	maps.Copy(newOrigins, *origins)
	if value.IsZero() {
		delete(newConfig, key)
		delete(newOrigins, key)
	} else {
		newConfig[key], newOrigins[key] = value, origin
	}
	*config, *origins = newConfig, newOrigins
}

// Reassign returns a copy of a document as it would be once a reassignment has ended.
// A new replica is then in sync. A leader stays unless it is moved away.
func Reassign(doc *cluster.Document, moves plan.Reassignment) *cluster.Document {
	after := clone(doc)
	partition := partitionsToChange(after)
	for _, move := range moves.Partitions {
		moveTo(partition(move.Partition), move.Replicas)
	}
	after.Derive()
	return after
}

// Elect returns a copy of a document as it would be after a preferred election.
func Elect(doc *cluster.Document, election plan.Election) *cluster.Document {
	after := clone(doc)
	partition := partitionsToChange(after)
	for _, name := range election.Partitions {
		p := partition(name)
		p.Leader = p.Replicas[0]
	}
	after.Derive()
	return after
}

// partitionsToChange returns a function that finds a partition in a cloned document. The function first copies the
// topic's partitions, which the original shares, so the caller may change the result.
func partitionsToChange(doc *cluster.Document) func(plan.Partition) *cluster.Partition {
	topics, copied := topicsByName(doc), map[string]bool{}
	return func(name plan.Partition) *cluster.Partition {
		topic := topics[name.Topic]
		if !copied[name.Topic] {
			topic.Partitions = slices.Clone(topic.Partitions)
			copied[name.Topic] = true
		}
		at := int(name.Partition)
		if at >= len(topic.Partitions) || topic.Partitions[at].ID != name.Partition { // saved output may lack some
			at = slices.IndexFunc(topic.Partitions, func(p cluster.Partition) bool { return p.ID == name.Partition })
		}
		return &topic.Partitions[at]
	}
}

func moveTo(p *cluster.Partition, replicas []int32) {
	lags := func(id int32) bool { return slices.Contains(p.Replicas, id) && !slices.Contains(p.ISR, id) }
	isr := slices.DeleteFunc(slices.Clone(replicas), lags)
	if !slices.Contains(replicas, p.Leader) && len(isr) > 0 && p.Leader != cluster.NoLeader {
		p.Leader = isr[0]
	}
	p.Replicas, p.ISR = replicas, isr
}

// clone copies all that [cluster.Document.Derive] writes to. Configs and topics' partitions are still shared.
func clone(doc *cluster.Document) *cluster.Document {
	copied := *doc
	copied.Nodes, copied.Topics = slices.Clone(doc.Nodes), slices.Clone(doc.Topics)
	copied.Clients, copied.Groups = slices.Clone(doc.Clients), slices.Clone(doc.Groups)
	for i := range copied.Groups {
		copied.Groups[i].Partitions = slices.Clone(doc.Groups[i].Partitions)
	}
	return &copied
}

func topicsByName(doc *cluster.Document) map[string]*cluster.Topic {
	topics := make(map[string]*cluster.Topic, len(doc.Topics))
	for i := range doc.Topics {
		topics[doc.Topics[i].Name] = &doc.Topics[i]
	}
	return topics
}
