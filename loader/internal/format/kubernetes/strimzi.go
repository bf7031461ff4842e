package kubernetes

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/kubeobject"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

var (
	minorRelease = regexp.MustCompile(`^\d+\.\d+`)
	fullRelease  = regexp.MustCompile(`^\d+\.\d+(\.\d+)?`)
)

// derivedKeys are the settings that the operator writes if spec.kafka has a field.
var derivedKeys = []struct{ field, key string }{
	{"rack", "broker.rack"},
	{"tieredStorage", "remote.log.storage.system.enable"},
}

func strimziCluster(r *resource, poolResources []*resource) format.Cluster {
	version := r.specField("kafka.version")
	c := r.newCluster("strimzi", releaseAt(version, fullRelease.FindString(version.Literal())))
	c.Version = minorRelease.FindString(version.Literal())
	c.Mode = strimziMode(r)
	if c.Mode == cluster.KRaft {
		c.MetadataVersion = catalog.MetadataVersionNamed(r.Get("spec", "kafka", "metadataVersion").Literal())
	}
	c.Logging = strimziLogging(r, c.Version)
	pools := strimziPools(r, c, poolResources)
	config := strimziConfig(r, newKeyFilter(r, c.Version, c.Mode))
	config.Derived = strimziAuthorization(r, c.Mode)
	for _, p := range pools {
		p.Network = new(nodeconfig.Network)
		if slices.Contains(p.Roles, cluster.Broker) {
			p.Network = strimziNetwork(r)
		}
		node := config
		node.Name, node.Managed, node.Ephemeral = p.name, &p.Managed, p.ephemeral
		node.Replicas, node.Volumes = p.size.Field(r.Path()), p.volumes
		if p.size.Unknown == "" {
			node.Count, _ = strconv.Atoi(p.size.Value)
		}
		node.Entries, node.Lines = slices.Clone(config.Entries), slices.Clone(config.Lines)
		c.Nodes = append(c.Nodes, node)
	}
	c.BrokerCount, _ = countNodes(pools, cluster.Broker)
	if c.Mode != cluster.ZooKeeper {
		_, c.Voters = countNodes(pools, cluster.Controller)
	}
	if c.Mode == "" && c.Voters.Unknown == "" {
		c.Voters.Value, c.Voters.Unknown = "", "a template decides whether the cluster uses ZooKeeper"
	}
	return c
}

func strimziMode(r *resource) cluster.Mode {
	switch zookeeper := r.Get("spec", "zookeeper"); {
	case r.strimziAnnotation("kraft") == "enabled":
		return cluster.KRaft
	case zookeeper.Exists() && !zookeeper.IsUncertain():
		return cluster.ZooKeeper
	case r.entry(zookeeper) != nil:
		return ""
	}
	return cluster.KRaft
}

func (r *resource) strimziAnnotation(name string) string {
	return kubeobject.Annotation(r.Field, "strimzi.io/"+name)
}

// strimziClusterName returns the name of the cluster that a pool or a user belongs to, or "" if it is not known.
func (r *resource) strimziClusterName() string {
	return r.Get("metadata", "labels", clusterLabel).Literal()
}

// strimziConfig returns the config that all of a cluster's nodes share.
func strimziConfig(r *resource, filter keyFilter) nodeconfig.File {
	spec := r.Get("spec", "kafka")
	config := spec.Get("config")
	file := nodeconfig.File{
		Path: r.Path(), Start: config.Line, Partial: r.partial(config), OtherVariables: strimziPlugins(r),
	}
	if !r.isComplete() {
		file.Partial = cmp.Or(file.Partial, r.Path()+" has no spec.kafka.listeners, and so is not a whole resource")
	}
	for _, e := range config.Entries() {
		if f := config.Get(e.Key); !f.IsScalar() && f.Unknown() == "" {
			file.Note(e.Line, e.Key, cluster.Invalid,
				"Strimzi takes only a string, a number or a boolean as the value of "+e.Key+
					"; write a list as one string with commas")
		}
		switch prefix, always := filter.drops(e.Key); {
		case always:
			file.Note(e.Line, e.Key, cluster.Overruled,
				"Strimzi ignores keys that start with "+prefix+", as it writes them itself")
			file.OtherVariables = append(file.OtherVariables, e)
			continue
		case prefix != "":
			e.Unknown = cmp.Or(e.Unknown,
				"only some of the Strimzi releases that could run this resource pass "+e.Key+" on to Kafka")
		}
		file.Entries = append(file.Entries, e)
	}
	for _, d := range derivedKeys {
		if spec.Get(d.field).Entry() != nil {
			unknown := "Strimzi derives it from spec.kafka." + d.field
			file.Defaults = append(file.Defaults, nodeconfig.Entry{Key: d.key, Unknown: unknown})
		}
	}
	return file
}
