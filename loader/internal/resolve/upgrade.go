package resolve

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/assign"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// addUpgrade adds how a newer release would treat a cluster. That release is the one that the user asks about, or else
// the one that a floating image tag would bring. files holds the nodes' files by node name.
func addUpgrade(doc *cluster.Document, c *assign.Cluster, files map[string]*nodeconfig.File, to catalog.Version) error {
	image := floatingImage(c)
	switch {
	case !to.IsZero() && (doc.Has(cluster.Nodes) || doc.Has(cluster.Topics) || doc.Has(cluster.Deployments)):
		image = nil
	case image != nil:
		to = catalog.Newest().Version
	default:
		if doc.Upgrade != nil && doc.Upgrade.Asked { // left over from the run that saved the snapshot
			removeUpgrade(doc)
		}
		return nil
	}
	u := upgradeBuilder{Document: doc, from: catalog.Newest(), to: catalog.For(to)}
	doc.Upgrade = &cluster.Upgrade{
		To: to.String(), Asked: image == nil, FloatingImage: image,
		MinMetadataVersion: catalog.MinMetadataVersion(to), Settings: []cluster.UpgradeSetting{},
	}
	doc.Observe(cluster.UpgradeTarget)
	if from, err := catalog.ParseVersion(doc.Kafka.Version); err == nil {
		u.from = catalog.For(from)
		if knowsRelease(doc) && image == nil {
			doc.Upgrade.From = doc.Kafka.Version
		}
	}
	if err := refuseDowngrade(doc, to); err != nil && image == nil {
		removeUpgrade(doc)
		return fmt.Errorf("--upgrade-to %s: %w, and kafvet does not judge a downgrade", to, err)
	}
	for i := range doc.Nodes {
		u.addNode(&doc.Nodes[i], files[doc.Nodes[i].Name])
	}
	declared := map[string]format.Topic{}
	if doc.Upgrade.From == "" && image == nil { // a guessed release may have dropped the very settings that matter
		for _, topic := range c.Topics {
			declared[topic.Name] = topic
		}
	}
	for i := range doc.Topics {
		u.addTopic(&doc.Topics[i], declared[doc.Topics[i].Name])
	}
	if image == nil && u.from.Version.Before(u.to.Version) {
		u.addDefaults()
	}
	return nil
}

// refuseDowngrade returns an error if the cluster, or any of its nodes, is known to be on a newer release.
func refuseDowngrade(doc *cluster.Document, to catalog.Version) error {
	if from, err := catalog.ParseVersion(doc.Upgrade.From); err == nil && to.Before(from) {
		return fmt.Errorf("cluster %s is on %s already", doc.Name, from)
	}
	for _, node := range doc.Nodes {
		if from, err := catalog.ParseVersion(node.Release); err == nil && to.Before(from) {
			return fmt.Errorf("node %s of cluster %s is on %s already", node.Name, doc.Name, from)
		}
	}
	return nil
}

func removeUpgrade(doc *cluster.Document) {
	doc.Upgrade = nil
	doc.Observed = slices.DeleteFunc(doc.Observed, func(s cluster.Section) bool { return s == cluster.UpgradeTarget })
}

// floatingImage returns the first of a cluster's images whose tag floats, or nil.
func floatingImage(c *assign.Cluster) (image *cluster.Field) {
	for _, declared := range c.Clusters {
		image = cmp.Or(image, declared.FloatingImage)
	}
	return image
}

// knowsRelease reports whether a document's release was shown or stated, and not guessed from its keys.
func knowsRelease(doc *cluster.Document) bool {
	return doc.Kafka.BootstrapServer != "" ||
		!slices.ContainsFunc(doc.Nodes, func(n cluster.Node) bool { return n.Release == "" })
}

// upgradeBuilder fills in a document's Upgrade.
type upgradeBuilder struct {
	*cluster.Document
	from, to *catalog.Release
}

// addNode checks a node's static config as the new release would at start-up, and then the dynamic values that it would
// load.
func (u upgradeBuilder) addNode(node *cluster.Node, file *nodeconfig.File) {
	if file == nil {
		file = u.staticConfig(node)
	}
	lines := slices.DeleteFunc(file.Read(u.to).Lines, func(line cluster.Line) bool { return !u.affectsUpgrade(line) })
	for _, line := range append(lines, u.removedJMXAliases(node)...) {
		s := cluster.UpgradeSetting{
			Resource: node.Resource(), Place: cluster.Place{Source: cluster.FromStatic, Key: line.Key},
			Value: line.Value, Problem: line.Problem, Detail: line.Detail, Fix: line.Fix,
		}
		if line.File != "" {
			s.Source, s.File, s.Line = cluster.FromFile, line.File, line.Line
		}
		if layer, ok := staticLayer(node, line.Key); ok && !layer.Value.IsZero() {
			s.Value = layer.Value
		}
		if line.Problem == cluster.Removed {
			s.ReplacedBy = slices.DeleteFunc(slices.Clone(catalog.Replacements(s.Key)), func(key string) bool {
				return u.nodeSets(node, key)
			})
			s.Fix = successorFix(node, s)
		}
		u.add(s, catalog.Broker)
	}
	for _, key := range slices.Sorted(maps.Keys(node.Origins)) {
		for _, layer := range node.Setting(key).Layers() {
			switch {
			case layer.Key != "": // a synonym, which has an origin of its own
			case layer.Source == cluster.FromDynamicBroker:
				u.addDynamic(node.Resource(), catalog.Broker, key, layer, node.Origins)
			case layer.Source == cluster.FromDynamicDefault && !u.hasClusterSetting(key):
				u.addDynamic(u.Resource(), catalog.Broker, key, layer, node.Origins)
			}
		}
	}
}

// affectsUpgrade reports whether a problem that the new release finds in a file has to do with the upgrade.
func (u upgradeBuilder) affectsUpgrade(line cluster.Line) bool {
	oldKey := u.from.Key(catalog.Broker, line.Key)
	switch line.Problem {
	case cluster.Invalid:
		// A line that is already invalid blocks a requested upgrade too, but a floating tag is not to blame for it.
		return u.Upgrade.Asked || !slices.ContainsFunc(u.Lines, func(known cluster.Line) bool {
			return known.Problem == cluster.Invalid && known.File == line.File && known.Line == line.Line
		})
	case cluster.Removed:
		return oldKey != nil
	case cluster.Unresolved:
		return u.Upgrade.Asked && oldKey != u.to.Key(catalog.Broker, line.Key)
	default:
		return false
	}
}

// staticConfig rebuilds the file of a node that is running, or in a snapshot.
func (u upgradeBuilder) staticConfig(node *cluster.Node) *nodeconfig.File {
	file := &nodeconfig.File{Path: node.File, Name: node.Name, Start: node.Line}
	_, hasGap := u.GapIndex().Behind(node.Resource(), "")
	if hasGap || node.File != "" || u.Kafka.Hosted { // an image or a platform may supply the rest
		file.Partial = "only a part of the node's config is known"
	}
	if node.Managed || u.Kafka.Hosted {
		file.Managed = &nodeconfig.Managed{Roles: node.Roles}
	}
	for _, key := range slices.Sorted(maps.Keys(node.Origins)) {
		layer, ok := staticLayer(node, key)
		if !ok {
			continue
		}
		entry := nodeconfig.Entry{Key: key, Value: layer.Value.String(), File: layer.File, Line: layer.Line}
		if layer.Value.IsZero() {
			entry.Unknown = fmt.Sprintf("the value of %s is not known", key)
		}
		file.Entries = append(file.Entries, entry)
	}
	// The listeners say which of the listener.name.* keys count, and a partial file gets no defaults.
	value, isKnown := node.Config["listeners"]
	if isKnown && file.Partial != "" && node.Origins["listeners"].Source == cluster.FromDefault {
		file.Derived = []nodeconfig.Entry{{Key: "listeners", Value: value.String()}}
	}
	return file
}

// staticLayer returns the value with which a node would start: its file's, or else the one that it started with.
func staticLayer(node *cluster.Node, key string) (cluster.Layer, bool) {
	layers := node.Setting(key).Layers()
	for _, source := range []cluster.Source{cluster.FromFile, cluster.FromStatic} {
		if at := slices.IndexFunc(layers, func(l cluster.Layer) bool { return l.Source == source && l.Key == "" }); at >= 0 {
			return layers[at], true
		}
	}
	return cluster.Layer{}, false
}

func (u upgradeBuilder) hasClusterSetting(key string) bool {
	return slices.ContainsFunc(u.Upgrade.Settings, func(s cluster.UpgradeSetting) bool {
		return s.Resource == u.Resource() && s.Key == key
	})
}

// addTopic checks a topic's own settings: those in the document, and those in declared, which may be empty.
func (u upgradeBuilder) addTopic(topic *cluster.Topic, declared format.Topic) {
	own := map[string]cluster.Layer{}
	for key, origin := range topic.Origins {
		if origin.File != "" || topic.Declared == nil { // a declaration that is only partly known has an origin for any key
			own[key] = cluster.Layer{Place: origin.Place}
		}
	}
	for key, value := range topic.Config {
		own[key] = cluster.Layer{Place: topic.Origins[key].Place, Value: value}
	}
	for _, entry := range declared.Entries {
		if key := catalog.LatestKey(catalog.Topic, entry.Key); key != nil {
			at := entry.At(declared.File)
			own[entry.Key] = entry.Given(key, cluster.Place{Key: entry.Key, File: at.File, Line: at.Line}).Layer
		}
	}
	for _, key := range slices.Sorted(maps.Keys(own)) {
		layer := own[key]
		layer.Source = cmp.Or(layer.Source, cluster.FromTopic)
		u.addDynamic(topic.Resource(), catalog.Topic, key, layer, topic.Origins)
	}
}

// addDynamic checks a value that is stored in the cluster's metadata against the new release's definition of its key.
func (u upgradeBuilder) addDynamic(
	owner cluster.Resource, scope catalog.Scope, name string, layer cluster.Layer, siblings cluster.Origins,
) {
	s := cluster.UpgradeSetting{Resource: owner, Place: layer.Place, Value: layer.Value}
	s.Key = name
	switch key := u.to.Key(scope, name); {
	case key == nil:
		_, removed := catalog.Lifetime(scope, name)
		if removed.IsZero() || u.to.Version.Before(removed) {
			return // the key is a vendor's or a plug-in's
		}
		s.Problem, s.Detail = cluster.Removed, removed.String()
		u.addDynamicSuccessors(&s, scope, siblings)
	case key == u.from.Key(scope, name) && (u.Upgrade.From != "" || layer.Value.IsZero()):
		return
	case layer.Value.IsZero():
		s.Problem, s.Detail = cluster.Unresolved, fmt.Sprintf("the value of %s is not known", name)
	default:
		value, err := key.Parse(layer.Value.String())
		if err == nil {
			err = key.Check(value)
		}
		if err == nil {
			return
		}
		s.Problem, s.Detail = cluster.Invalid, name+" "+err.Error()
	}
	u.add(s, scope)
}

// add adds a setting to the upgrade. If its value is below the key's minimum, it records that minimum too.
func (u upgradeBuilder) add(s cluster.UpgradeSetting, scope catalog.Scope) {
	if key := u.to.Key(scope, s.Key); key != nil && s.Problem == cluster.Invalid {
		minimum, _ := key.Parse(key.Min) // zero if it has none
		least, hasMinimum := minimum.Int()
		if n, isNumber := s.Value.Int(); hasMinimum && isNumber && n < least {
			s.Minimum = minimum
		}
	}
	u.Upgrade.Settings = append(u.Upgrade.Settings, s)
}

// addDefaults adds each default that the new release changes, if some broker relies on it.
func (u upgradeBuilder) addDefaults() {
	for _, name := range u.to.Names(catalog.Broker) {
		oldKey, newKey := u.from.KeyOrPredecessor(catalog.Broker, name), u.to.Key(catalog.Broker, name)
		if oldKey == nil || newKey.Internal {
			continue
		}
		change := cluster.ChangedDefault{Key: name, Old: oldKey.DefaultValue(), New: newKey.DefaultValue()}
		if change.Old.IsZero() || change.New.IsZero() || sameItems(change.Old, change.New) {
			continue
		}
		for _, node := range u.Nodes {
			// A default that differs from Kafka's comes from the image or the platform.
			isDefault := node.Origins[oldKey.Name].Source == cluster.FromDefault && node.Config[oldKey.Name].Equal(change.Old)
			isSettled := u.nodeSets(&node, name) || u.replacesSetting(name, node.Resource())
			if isDefault && !isSettled && u.brokerReads(&node, name) {
				change.Nodes = append(change.Nodes, node.Name)
			}
		}
		change.OldRefused = newKey.Check(change.Old) != nil
		if change.Nodes != nil {
			u.Upgrade.Defaults = append(u.Upgrade.Defaults, change)
		}
	}
}

// brokerReads reports whether a node is a broker that uses a key. On KRaft, metadata.version takes the place of
// inter.broker.protocol.version.
func (u upgradeBuilder) brokerReads(node *cluster.Node, key string) bool {
	onKRaft := u.Kafka.Mode == cluster.KRaft || len(node.Config["process.roles"].List()) > 0
	return node.Is(cluster.Broker) && (key != "inter.broker.protocol.version" || !onKRaft)
}

// replacesSetting reports whether a key takes over from a removed one that a node has. The node then relies on that
// value, and not on the key's default.
func (u upgradeBuilder) replacesSetting(key string, node cluster.Resource) bool {
	return slices.ContainsFunc(u.Upgrade.Settings, func(s cluster.UpgradeSetting) bool {
		return (s.Resource == node || s.Resource == u.Resource()) && slices.Contains(s.ReplacedBy, key)
	})
}

// sameItems reports whether two values are the same but for the order of their comma-separated items.
func sameItems(a, b cluster.Value) bool {
	items := func(v cluster.Value) []string { return slices.Sorted(strings.SplitSeq(v.String(), ",")) }
	return slices.Equal(items(a), items(b))
}
