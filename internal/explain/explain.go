// Package explain answers "what is this setting, and why?" from a document.
package explain

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/internal/quote"
	"github.com/kafvet/kafvet/internal/spell"
)

// Question asks about a key on one topic or one node. With neither, it asks about every node and the topic default.
type Question struct{ Key, Topic, Node string }

// Answer is one resource's value of a key. For the cluster it is what topics inherit.
type Answer struct {
	Cluster  string           `json:"cluster"`
	Resource cluster.Resource `json:"resource"`
	Key      string           `json:"key"`
	cluster.Setting
	// Unknown says why there is no value. If both it and the value are empty, the key is not set.
	Unknown string `json:"unknown,omitempty"`
	// Note says that the node does not act on its value.
	Note string `json:"note,omitempty"`
}

// Ask answers a question for every cluster that has the topic or node.
func Ask(docs []*cluster.Document, q Question) ([]Answer, error) {
	topicKey, brokerKey := catalog.Counterparts(q.Key)
	isSet := slices.ContainsFunc(docs, func(d *cluster.Document) bool { return setsKey(d, q.Key) })
	switch {
	case topicKey == "" && brokerKey == "" && !isSet:
		names := slices.Concat(catalog.Newest().Names(catalog.Topic), catalog.Newest().Names(catalog.Broker))
		return nil, fmt.Errorf("%q is not a Kafka key, and no input sets it%s", q.Key, spell.Hint(q.Key, names))
	case topicKey == "" && brokerKey == "":
		topicKey, brokerKey = q.Key, q.Key
	case q.Topic != "" && topicKey == "":
		return nil, fmt.Errorf("%s is a node's setting, which topics do not have", q.Key)
	case q.Node != "" && brokerKey == "":
		return nil, fmt.Errorf("%s is a topic's setting, which nodes do not have", q.Key)
	}
	var answers []Answer
	for _, doc := range docs {
		answers = append(answers, askCluster(doc, q, topicKey, brokerKey)...)
	}
	switch {
	case len(answers) > 0:
		return answers, nil
	case q.Topic != "":
		return nil, fmt.Errorf("the input has no topic %q", q.Topic)
	case q.Node != "":
		return nil, fmt.Errorf("the input has no node %q", q.Node)
	}
	return nil, errors.New("the input has no node's config; name a topic with --topic")
}

func setsKey(doc *cluster.Document, key string) bool {
	return slices.ContainsFunc(doc.Nodes, func(n cluster.Node) bool { return n.Origins[key].Source != "" }) ||
		slices.ContainsFunc(doc.Topics, func(t cluster.Topic) bool { return t.Origins[key].Source != "" })
}

func askCluster(doc *cluster.Document, q Question, topicKey, brokerKey string) []Answer {
	var answers []Answer
	add := func(resource cluster.Resource, key string, setting cluster.Setting, note string) {
		answer := Answer{Cluster: doc.Name, Resource: resource, Key: key, Setting: setting, Note: note}
		if gap, ok := doc.GapIndex().Behind(resource, key); ok && setting.Value.IsZero() {
			answer.Unknown = gap.Reason
		}
		answers = append(answers, answer)
	}
	for i := range doc.Topics {
		if topic := &doc.Topics[i]; topic.Name == q.Topic {
			add(topic.Resource(), topicKey, doc.TopicSetting(topic, topicKey), "")
		}
	}
	if q.Topic == "" && q.Node == "" && catalog.LatestKey(catalog.Topic, topicKey) != nil && doc.Has(cluster.Nodes) {
		add(doc.Resource(), topicKey, doc.TopicDefault(topicKey), "")
	}
	for i := range doc.Nodes {
		node := &doc.Nodes[i]
		isOtherNode := q.Node != "" && q.Node != node.Name
		if q.Topic != "" || brokerKey == "" || isOtherNode {
			continue
		}
		note := ""
		if controllerOverrides(doc, node, brokerKey) {
			note = "not in force: the controller's value is"
		}
		add(node.Resource(), brokerKey, node.Setting(brokerKey), note)
	}
	return answers
}

// controllerOverrides reports whether the controller's value of a key is in force instead of this node's.
func controllerOverrides(doc *cluster.Document, node *cluster.Node, key string) bool {
	isKRaftBroker := doc.Kafka.Mode == cluster.KRaft && !node.Is(cluster.Controller)
	return isKRaftBroker && catalog.ControllerDecides(key, doc.Kafka.ELR) &&
		node.Origins[key].Source != cluster.FromDynamicDefault
}

// Text formats answers for a terminal: each value, then every place that sets the key, highest precedence first.
func Text(answers []Answer) string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for i, a := range answers {
		if i == 0 || a.Cluster != answers[i-1].Cluster {
			fmt.Fprintf(table, "cluster %s\n", quote.Printable(a.Cluster))
		}
		fmt.Fprintf(table, "\n%s\n", quote.Printable(a.headline()))
		for rank, layer := range a.Layers() {
			label := "overrides"
			if rank == 0 {
				label = "from"
			}
			assignment, place := a.assignment(layer), describePlace(layer.Place)
			fmt.Fprintf(table, "  %s\t%s\t%s\n", label, quote.Printable(assignment), quote.Printable(place))
		}
	}
	_ = table.Flush() // a Builder cannot fail
	return out.String()
}

func (a Answer) headline() string {
	subject := a.Resource.String()
	if a.Resource.Kind == cluster.KindCluster {
		subject = "topics inherit"
	}
	switch {
	case a.Unknown != "":
		return fmt.Sprintf("%s: %s is unknown: %s", subject, a.Key, a.Unknown)
	case a.Value.IsZero():
		return fmt.Sprintf("%s: %s is not set", subject, a.Key)
	case a.Note != "":
		return fmt.Sprintf("%s: %s = %s (%s)", subject, a.Key, a.Value, a.Note)
	}
	return fmt.Sprintf("%s: %s = %s", subject, a.Key, a.Value)
}

func (a Answer) assignment(layer cluster.Layer) string {
	key := cmp.Or(layer.Key, a.Key)
	if layer.Value.IsZero() {
		return key + "=?"
	}
	return key + "=" + layer.Value.String()
}

func describePlace(p cluster.Place) string {
	text := string(p.Source)
	if p.File != "" {
		text += fmt.Sprintf(" %s:%d", p.File, p.Line)
	}
	if p.Node != "" {
		text += " (node " + p.Node + ")"
	}
	return text
}
