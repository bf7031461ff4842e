package kubernetes

import (
	"cmp"
	"strconv"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/image"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

func confluentCluster(r *resource, controllers []*resource) format.Cluster {
	spec := r.Get("spec")
	application := spec.Get("image", "application")
	version := ""
	if app := image.Parse(application.Literal()); app.Name() == "cp-server" || app.Name() == "cp-kafka" {
		version = image.ConfluentVersion(app.Tag)
	}
	c := r.newCluster("confluent", releaseAt(application, version))
	kraft := spec.Get("dependencies", "kRaftController")
	if kraft.Exists() {
		c.Mode = cluster.KRaft
	} else if spec.Get("dependencies", "zookeeper").Exists() || r.entry(kraft) == nil {
		c.Mode = cluster.ZooKeeper
	}
	c.Version = version
	c.Nodes = []nodeconfig.File{confluentNode(r, cluster.Broker, c.Mode)}
	c.BrokerCount, _ = strconv.Atoi(replicasEntry(spec).Value)
	if c.Mode != cluster.KRaft {
		return c
	}
	c.Voters = &nodeconfig.Entry{
		Key: "replicas", File: r.Path(), Line: kraft.Line, Unknown: "the cluster's KRaftController is not among the files",
	}
	if len(controllers) > 0 {
		node := confluentNode(controllers[0], cluster.Controller, c.Mode)
		if node.Name == c.Nodes[0].Name {
			node.Name += " controller"
		}
		c.Nodes = append(c.Nodes, node)
		c.Voters = new(replicasEntry(controllers[0].Get("spec")))
	}
	return c
}

// confluentNode returns the config of a Kafka or a KRaftController. It is always partial, because the operator's own
// settings are not published, and differ from Kafka's defaults.
func confluentNode(r *resource, role cluster.Role, mode cluster.Mode) nodeconfig.File {
	overrides := r.Get("spec", "configOverrides", "server")
	replicas := replicasEntry(r.Get("spec"))
	file := nodeconfig.File{
		Path: r.Path(), Start: overrides.Line, Name: cmp.Or(r.name, string(role)),
		Partial:  "Confluent for Kubernetes writes settings of its own",
		Managed:  &nodeconfig.Managed{Roles: []cluster.Role{role}},
		Replicas: replicas.Field(r.Path()), Volumes: confluentVolumes(r), Derived: confluentAuthorization(r, mode),
	}
	file.Count, _ = strconv.Atoi(replicas.Value)
	for _, item := range overrides.Items() {
		if e, ok := item.AsAssignment(); ok {
			file.Entries = append(file.Entries, e)
		}
	}
	file.Managed.Network = confluentNetwork(r, file.Entries)
	return file
}
