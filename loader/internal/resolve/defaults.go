package resolve

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/setting"
	"github.com/kafvet/kafvet/loader/internal/state"
)

// addTopicDefaults works out what topics inherit. It takes each key from the nodes that act on that key.
func (b *builder) addTopicDefaults() {
	b.TopicDefaults, b.TopicDefaultOrigins = cluster.Config{}, cluster.Origins{}
	if len(b.nodesWithRole(cluster.Controller)) == 0 && b.Kafka.Mode == cluster.KRaft && !b.Kafka.Hosted {
		b.addGap(b.Resource(), cluster.Gap{Cause: cluster.ControllerUnseen, Reason: controllerUnseen})
	}
	for _, name := range b.release.Names(catalog.Topic) {
		key := b.release.Key(catalog.Topic, name)
		inherited := defaultSetting(key.DefaultValue())
		if len(key.Synonyms) > 0 && !b.usesKafkaDefault(name, b.brokerKey(key)) {
			var gap cluster.Gap
			inherited, gap = b.inheritedSetting(name, b.brokerKey(key))
			if shown, ok := b.shownOnTopics(name); ok && gap.Reason != "" {
				inherited = shown
			} else if given := b.platformDefault(name); !given.Value.IsZero() && b.isLeftToPlatform(key) {
				inherited = cluster.Setting{Value: given.Value, Origin: cluster.Origin{Place: given.Place}}
			} else if gap.Reason != "" {
				gap.Key = name
				b.addGap(b.Resource(), gap)
			}
		}
		if !inherited.Value.IsZero() {
			b.TopicDefaults[name], b.TopicDefaultOrigins[name] = inherited.Value, inherited.Origin
		}
	}
}

func defaultSetting(value cluster.Value) cluster.Setting {
	return cluster.Setting{Value: value, Origin: cluster.Origin{Place: cluster.Place{Source: cluster.FromDefault}}}
}

// platformDefault returns what a platform's file says that topics inherit.
func (b *builder) platformDefault(name string) setting.Given {
	place := cluster.Place{Source: cluster.FromDefault}
	at := slices.IndexFunc(b.spec.TopicDefaults, func(e nodeconfig.Entry) bool { return e.Key == name })
	if at < 0 {
		return setting.Unknown(place, clusterUnseen)
	}
	e := b.spec.TopicDefaults[at]
	if e.Line > 0 {
		place = cluster.Place{Source: cluster.FromFile, File: e.At(b.spec.File).File, Line: e.Line}
	}
	return e.Given(b.release.Key(catalog.Topic, name), place)
}

// isLeftToPlatform reports whether the nodes are known only from files, and none of them has a value for the broker key
// behind a topic key.
func (b *builder) isLeftToPlatform(topicKey *catalog.Key) bool {
	brokerKey := b.brokerKey(topicKey)
	hasValue := func(n cluster.Node) bool { return n.Origins[brokerKey].Source != "" }
	return b.reached == nil && !slices.ContainsFunc(b.Nodes, hasValue)
}

// usesKafkaDefault reports whether the topics show that a key has Kafka's own default. That evidence counts only if the
// brokers decide the key, and no node's config was read.
func (b *builder) usesKafkaDefault(topicKey, brokerKey string) bool {
	if b.reached == nil || !slices.Contains(b.reached.KafkaDefaultKeys, topicKey) || b.controllerDecides(brokerKey) {
		return false
	}
	return !slices.ContainsFunc(b.reached.Nodes(), func(n *state.Node) bool { return n.DescribedKeys != nil })
}

// brokerKey returns the broker key from which topics inherit a key.
func (b *builder) brokerKey(topicKey *catalog.Key) string {
	name := topicKey.Synonyms[0].Name
	isWritten := func(key string) bool {
		return slices.ContainsFunc(b.Nodes, func(n cluster.Node) bool {
			return n.Origins[key].Source != "" && n.Origins[key].Source != cluster.FromDefault
		})
	}
	// In Kafka 3 one deprecated key stands in for these two.
	const deprecated = "log.message.timestamp.difference.max.ms"
	isTimestampLimit := name == "log.message.timestamp.before.max.ms" || name == "log.message.timestamp.after.max.ms"
	if isTimestampLimit && isWritten(deprecated) && !isWritten(name) {
		return deprecated
	}
	return name
}

func (b *builder) nodesWithRole(role cluster.Role) []*cluster.Node {
	var nodes []*cluster.Node
	for i := range b.Nodes {
		if b.Nodes[i].Is(role) {
			nodes = append(nodes, &b.Nodes[i])
		}
	}
	return nodes
}

// controllerDecides reports whether the controllers' value of a broker key is the one in force.
// With ELR the controller publishes its min ISR as the cluster default, which running brokers then show.
func (b *builder) controllerDecides(key string) bool {
	if b.Kafka.Mode != cluster.KRaft || b.Kafka.Hosted {
		return false
	}
	return catalog.ControllerDecides(key, b.Kafka.ELR && b.reached == nil)
}

// decidingNodes returns the nodes whose value of a broker key is in force, or may come into force at any moment.
func (b *builder) decidingNodes(key string) []*cluster.Node {
	brokers, controllers := b.answeringBrokers(key), b.nodesWithRole(cluster.Controller)
	switch {
	case b.controllerDecides(key):
		// A cluster-wide default also applies to a controller that was not seen, and brokers show that default.
		if len(controllers) == 0 && len(brokers) > 0 && brokers[0].Origins[key].Source == cluster.FromDynamicDefault {
			return brokers[:1]
		}
		return controllers
	case b.isMigrating() && catalog.ControllerDecides(key, false):
		// A broker acts as the controller until the KRaft controllers take over.
		return append(brokers, controllers...)
	}
	return brokers
}

// answeringBrokers returns the brokers whose value of a key counts. In a running cluster, those are the ones whose
// config was read: a broker that is down enforces nothing, and one that could not be read has its own gap. If no config
// was read, it returns the brokers whose value is known from another source.
func (b *builder) answeringBrokers(key string) []*cluster.Node {
	brokers := b.nodesWithRole(cluster.Broker)
	if b.reached == nil {
		return brokers
	}
	described := map[string]bool{}
	for _, node := range b.reached.Nodes() {
		if node.DescribedKeys != nil && node.Is(cluster.Broker) {
			described[node.Name] = true
		}
	}
	return slices.DeleteFunc(brokers, func(n *cluster.Node) bool {
		return !described[n.Name] && (len(described) > 0 || n.Origins[key].Source == "")
	})
}

// inheritedSetting returns what topics inherit for a key, or a gap that says why that is unknown. If the deciding nodes
// disagree, it takes the least safe value, for the keys that have one.
func (b *builder) inheritedSetting(topicKey, brokerKey string) (cluster.Setting, cluster.Gap) {
	deciders := b.decidingNodes(brokerKey)
	if len(deciders) == 0 {
		if b.controllerDecides(brokerKey) {
			return cluster.Setting{}, cluster.Gap{Cause: cluster.ControllerUnseen, Reason: controllerUnseen}
		}
		return cluster.Setting{}, cluster.Gap{Cause: cluster.Unknowable, Reason: brokerUnseen}
	}
	var chosen *cluster.Node
	var gap cluster.Gap
	for _, node := range deciders {
		value, ok := node.Config[brokerKey]
		switch {
		case !ok:
			gap = b.gapFor(node, brokerKey)
		case chosen == nil, lessSafe(topicKey, value, chosen.Config[brokerKey]):
			chosen = node
		case value.Equal(chosen.Config[brokerKey]):
			if chosen.File == "" && node.File != "" {
				chosen = node
			}
		case !lessSafe(topicKey, chosen.Config[brokerKey], value):
			reason := fmt.Sprintf("brokers %s and %s disagree on %s", chosen.Name, node.Name, brokerKey)
			gap = cluster.Gap{Cause: cluster.Unknowable, Reason: reason}
		}
	}
	if chosen == nil || gap.Reason != "" && !isLeastSafe(topicKey, chosen.Config[brokerKey]) {
		return cluster.Setting{}, gap
	}
	return b.inheritedFrom(chosen, topicKey, brokerKey), cluster.Gap{}
}

// lessSafe reports whether a is weaker than b. Only min ISR and unclean election have such an order, and where nodes
// disagree on them, the weakest value is judged. For other keys it is false.
func lessSafe(key string, a, b cluster.Value) bool {
	switch key {
	case cluster.MinISRKey:
		x, _ := a.Int()
		y, _ := b.Int()
		return x < y
	case cluster.UncleanElectionKey:
		return isLeastSafe(key, a) && !isLeastSafe(key, b)
	}
	return false
}

// isLeastSafe reports whether no other node's value could be weaker than this one.
func isLeastSafe(key string, value cluster.Value) bool {
	return key == cluster.MinISRKey && value.String() == "1" ||
		key == cluster.UncleanElectionKey && value.String() == "true"
}

func (b *builder) gapFor(node *cluster.Node, key string) cluster.Gap {
	if gap, ok := b.GapIndex().Behind(node.Resource(), key); ok {
		return gap
	}
	return cluster.Gap{Cause: cluster.Unknowable, Reason: fmt.Sprintf("node %s does not show %s", node.Name, key)}
}

// inheritedFrom returns a node's setting as a topic sees it. If the controller decides the key, the brokers' static
// values are listed among those that it overrides.
func (b *builder) inheritedFrom(node *cluster.Node, topicKey, brokerKey string) cluster.Setting {
	layers := layersOf(node, topicKey, brokerKey)
	if b.controllerDecides(brokerKey) && !node.Is(cluster.Broker) {
		for _, broker := range b.nodesWithRole(cluster.Broker) {
			for _, layer := range layersOf(broker, topicKey, brokerKey) {
				if layer.Source == cluster.FromFile || layer.Source == cluster.FromStatic {
					layers = append(layers, layer)
				}
			}
		}
	}
	inherited := node.Setting(brokerKey)
	inherited.Origin.Place = layers[0].Place
	inherited.Origin.Overrides = append([]cluster.Layer(nil), layers[1:]...)
	return inherited
}

func layersOf(node *cluster.Node, topicKey, brokerKey string) []cluster.Layer {
	layers := node.Setting(brokerKey).Layers()
	for i := range layers {
		layer := &layers[i]
		layer.Key = cmp.Or(layer.Key, brokerKey)
		if layer.Key == topicKey {
			layer.Key = ""
		}
		if layer.Source != cluster.FromDynamicDefault {
			layer.Node = node.Name
		}
	}
	return layers
}
