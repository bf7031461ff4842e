package loader

import (
	"maps"
	"path"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/assign"
	"github.com/kafvet/kafvet/loader/internal/format"
)

// instanceKey identifies a resource of a Terraform root module on both sides of a change.
type instanceKey struct{ environment, folder, owner string }

// instance is a resource of a Terraform module, with the topic or deployment that stands for it in a document.
type instance struct {
	*format.Instance
	doc        *cluster.Document
	topic      *cluster.Topic
	deployment *cluster.Deployment
}

// instancesOf returns the resources of Terraform modules that a document has.
func instancesOf(doc *cluster.Document, parts *assign.Cluster) map[instanceKey]instance {
	key := func(file, owner string) instanceKey { return instanceKey{doc.Environment, path.Dir(file), owner} }
	declared, found := map[instanceKey]*format.Instance{}, map[instanceKey]instance{}
	for _, topic := range parts.Topics {
		declared[key(topic.File, topic.Owner)] = topic.Instance
	}
	for _, c := range parts.Clusters {
		for i, in := range c.Instances {
			declared[key(c.File, in.Owner)] = &c.Instances[i]
		}
	}
	for i, topic := range doc.Topics {
		if topic.Declared == nil {
			continue
		}
		if k := key(topic.Declared.File, topic.Declared.Owner); declared[k] != nil {
			found[k] = instance{Instance: declared[k], doc: doc, topic: &doc.Topics[i]}
		}
	}
	for i, d := range doc.Deployments {
		if k := key(d.File, d.Owner); declared[k] != nil {
			found[k] = instance{Instance: declared[k], doc: doc, deployment: &doc.Deployments[i]}
		}
	}
	return found
}

// applyLifecycles adjusts both sides for the changes that Terraform and its providers would not apply.
func (c *comparison) applyLifecycles() {
	later := map[instanceKey]instance{}
	for i, doc := range c.now.docs {
		if isDeclared(c.now.clusters[i]) {
			maps.Copy(later, instancesOf(doc, c.now.clusters[i]))
		}
	}
	changed := map[*cluster.Document]bool{}
	for i, doc := range c.earlier.docs {
		if isState(c.earlier.clusters[i]) {
			continue
		}
		for key, before := range instancesOf(doc, c.earlier.clusters[i]) {
			before.markKeptOrProtected(c.now.reading.Lifecycles[key.folder])
			after, stays := later[key]
			if moved, ok := later[instanceKey{key.environment, key.folder, before.Address}]; !stays && ok {
				after = moved // the change deletes a moved block that has already been applied
				before.rename(after.Owner)
			}
			switch {
			case before.deployment != nil && after.deployment != nil:
				before.ignoreChanges(after)
			case before.topic != nil && after.topic != nil && before.topic.Name == after.topic.Name:
				if before.Servers != "" && before.Servers == after.Servers { // only the provider's alias can differ
					before.topic.Declared.Cluster = after.topic.Declared.Cluster
				}
				if after.KeepsSettings && before.passSettingsTo(after.topic) {
					changed[after.doc] = true
				}
			}
		}
	}
	for doc := range changed {
		doc.Derive()
	}
}

// rename gives an earlier resource, and the nodes that are named after it, another owner.
func (before instance) rename(owner string) {
	if before.topic != nil {
		before.topic.Declared.Owner = owner
		return
	}
	if node := before.doc.Node(before.deployment.Owner); node != nil {
		node.Name = owner
	}
	before.deployment.Owner = owner
}

// markKeptOrProtected records whether the later files would keep or protect an earlier resource if they no longer
// declare it.
func (before instance) markKeptOrProtected(later *format.Lifecycle) {
	var keptBy, protectedBy *string
	if before.topic != nil {
		keptBy, protectedBy = &before.topic.Declared.KeptBy, &before.topic.Declared.ProtectedBy
	} else {
		keptBy, protectedBy = &before.deployment.KeptBy, &before.deployment.ProtectedBy
	}
	if later.Forgets(before.Block) {
		*keptBy = "a removed block"
	}
	if *protectedBy == format.PreventDestroy {
		*protectedBy = ""
	}
	if *protectedBy == "" && later.Protects(before.Block) {
		*protectedBy = format.PreventDestroy
	}
}

// ignoreChanges gives an earlier deployment the later value of each argument whose change Terraform does not apply.
func (before instance) ignoreChanges(after instance) {
	for _, name := range after.Ignored {
		if field, ok := after.deployment.Immutable[name]; ok {
			before.deployment.Immutable[name] = field
		} else {
			delete(before.deployment.Immutable, name)
		}
	}
	old, node := before.doc.Node(after.Owner), after.doc.Node(after.Owner)
	if after.IgnoresCount && old != nil && node != nil {
		old.Replicas, old.Count = node.Replicas, node.Count
	}
}

// passSettingsTo copies to the later topic the settings that were removed from its resource but stay in force. It
// reports whether there were any.
func (before instance) passSettingsTo(later *cluster.Topic) (kept bool) {
	earlier, at := before.topic, later.Declared.Position
	for key, value := range earlier.Config {
		if _, set := later.Origins[key]; !set && earlier.Origins[key].Source == cluster.FromTopic {
			place := cluster.Place{Source: cluster.FromTopic, File: at.File, Line: at.Line}
			later.Config[key], later.Origins[key] = value, cluster.Origin{Place: place}
			kept = true
		}
	}
	return kept
}
