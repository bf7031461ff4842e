package terraform

import (
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/format"
)

// declaration holds the resources of a root module or a plan while they are turned into clusters and topics.
type declaration struct {
	name string
	// resources are the topics and the clusters' settings. accessAndDeployments are the ACLs, quotas and deployments.
	resources, accessAndDeployments []resource
	// before and accessAndDeploymentsBefore are set only for a plan. They hold the resources as they were before it.
	before, accessAndDeploymentsBefore []resource
	// changed holds the owners whose change gives their cluster a Before.
	changed map[string]bool
	isPlan  bool

	// keys identifies the resources' clusters, in the order in which they were found.
	keys     []clusterKey
	clusters map[clusterKey]format.Cluster
	refs     map[clusterKey]string
	// declared are the keys of the clusters that go into the result.
	declared []clusterKey
	// joinedToDefault holds the kafka providers that are treated as the default one.
	joinedToDefault map[clusterKey]bool
}

// declare returns the clusters, topics and access of a module or a plan.
func (r *reader) declare(d declaration) (parts format.Parts) {
	for _, res := range d.resources {
		if res.kind == mskConfiguration { // it is judged even without a cluster
			r.usedBlocks[res.block] = true
		}
	}
	d.findClusters()
	formerKeys := d.formerKeys()
	d.nameClusters(formerKeys)
	formerRefs := clusterRefs(d.name, formerKeys, d.isPlan)
	parts.Topics = d.topics(d.resources, formerRefs)
	parts.Before = d.topics(d.before, formerRefs)

	d.addBareClusters(d.assignAccessAndDeployments())
	for _, key := range d.declared {
		c := d.withDeployments(d.clusters[key], d.accessAndDeployments)
		if d.isPlan && d.hasBefore(key) {
			c.Before = d.clusterBefore(key, d.clusters[key])
		}
		parts.Clusters = append(parts.Clusters, c)
	}
	parts.Access = slices.Concat(
		r.accessOf(&d, d.accessAndDeployments, false),
		r.accessOf(&d, d.accessAndDeploymentsBefore, true),
	)
	return parts
}

// nameClusters gives each cluster its Ref, and picks the clusters that go into the result.
func (d *declaration) nameClusters(formerKeys []clusterKey) {
	d.refs = clusterRefs(d.name, d.keys, d.isPlan)
	joined := len(d.keys) == 2 && d.refs[d.keys[0]] == d.refs[d.keys[1]]
	for _, key := range d.keys {
		// A module says nothing about the cluster behind a kafka_topic, but a plan has to stand alone.
		if key.platform != cluster.Apache || d.isPlan && !joined {
			c := d.clusters[key]
			c.Ref = d.refs[key]
			if c.Ref != d.name && !slices.Contains(formerKeys, key) {
				c.Name = c.Ref // the other clusters keep the names that their files give them
			}
			d.clusters[key] = c
			d.declared = append(d.declared, key)
		}
	}
}

// topics returns the topics among resources.
func (d *declaration) topics(resources []resource, formerRefs map[clusterKey]string) (topics []format.Topic) {
	for _, res := range resources {
		if !res.isTopic() {
			continue
		}
		topic := res.topic(d.refs[res.clusterKey])
		if former := formerRefs[res.clusterKeyVia(res.alias)]; former != topic.Ref && res.kind != mskTopic {
			topic.FormerRef = &former
		}
		if !d.isPlan {
			topic.Instance = res.instanceOf()
		}
		topics = append(topics, topic)
	}
	return topics
}

// findClusters finds the clusters that the resources declare or belong to, and gives each resource its cluster key.
func (d *declaration) findClusters() {
	d.clusters = map[clusterKey]format.Cluster{}
	for _, c := range mskClusters(d.resources) {
		d.addCluster(clusterKey{c.Platform, c.Nodes[0].Name}, c)
	}
	msk := ofKind(d.resources, mskCluster)
	for _, list := range [][]resource{d.resources, d.before} {
		for i := range list {
			list[i].clusterKey = list[i].clusterKeyAmong(msk)
		}
	}
	d.joinOnlyCluster()
	topics := filter(slices.Concat(d.resources, d.before), resource.isTopic)
	configs := ofKind(d.resources, confluentConfig)
	for _, r := range slices.Concat(topics, configs) {
		if _, seen := d.clusters[r.clusterKey]; seen {
			continue
		}
		c := format.Cluster{File: r.file, Line: r.line, Platform: r.clusterKey.platform}
		switch c.Platform {
		case cluster.ConfluentCloud:
			configureConfluent(&c, r.clusterKey, d.resources)
		case cluster.Aiven:
			c.TopicDefaults = inheritedAivenDefaults(r, d.resources)
		}
		d.addCluster(r.clusterKey, c)
	}
}

func (d *declaration) addCluster(key clusterKey, c format.Cluster) {
	d.keys = append(d.keys, key)
	d.clusters[key] = c
}

// joinOnlyCluster treats the only kafka provider in use as the default provider. It does so if there is just one
// cluster that the provider could talk to, and no topic names the provider itself.
func (d *declaration) joinOnlyCluster() {
	providers := map[clusterKey]bool{}
	for _, r := range d.resources {
		if r.kind == kafkaTopic {
			mayBeAnyCluster := r.clusterKey.platform == cluster.Apache && r.provider.serverList() == ""
			providers[r.clusterKey] = r.alias == "" && mayBeAnyCluster
		}
	}
	if len(d.keys) != 1 || len(providers) != 1 {
		return
	}
	d.joinedToDefault = providers
	for _, list := range [][]resource{d.resources, d.before} {
		for i := range list {
			if providers[list[i].clusterKey] {
				list[i].clusterKey = defaultCluster
			}
		}
	}
}

// formerKeys returns the clusters that kafvet's first release found. That release knew fewer resource types, and told
// providers apart only by the alias in a resource's own block.
func (d *declaration) formerKeys() (keys []clusterKey) {
	for _, c := range mskClusters(without(d.resources, func(r resource) bool { return r.inPublicModule })) {
		keys = append(keys, clusterKey{c.Platform, c.Nodes[0].Name})
	}
	for _, r := range slices.Concat(d.resources, d.before) {
		if key := r.clusterKeyVia(r.alias); r.isTopic() && r.kind != mskTopic && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}
