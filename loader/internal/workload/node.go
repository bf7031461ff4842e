package workload

import (
	"cmp"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/image"
	"github.com/kafvet/kafvet/loader/internal/kubeobject"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// node returns the config with which the container starts Kafka.
func (c *container) node(name string) *Node {
	// The command has already been followed, so the image package does not need to guess what it does.
	c.Name, c.Command = name, ""
	if !slices.Contains(c.script.unsetNames, "KAFKA_PORT") {
		c.addServiceLink()
	}
	imageNode := image.NewNode(&c.Container, c.spec.Path(), c.pod.workload.Line)
	n := &Node{
		Workload: c.pod.workload, platform: imageNode.Platform(), version: c.Image.Version(), replicas: c.pod.replicas(),
	}
	if c.script.serverStarts > 0 {
		n.File = c.serverConfig()
	} else {
		n.File = c.entrypointConfig(imageNode)
		n.isStock, n.topics = imageNode.IsStock, imageNode.Topics()
	}
	for _, e := range c.script.overrides {
		if c.script.serverStarts > 1 {
			e.Unknown = "the script starts Kafka in several ways"
		}
		setEntry(&n.File, e)
	}
	if c.script.hasOtherArguments {
		c.markPartial(&n.File, "gives Kafka arguments that are not known, and could set any key")
	}
	n.Ephemeral = c.ephemeralStorage(&n.File)
	n.Volumes = c.dataVolumes(&n.File)
	n.Network = c.network()
	n.MisplacedData = c.misplacedData(&n.File)
	n.Replicas = image.Replicas(n.replicas, kubeobject.Position(n.Workload.Get("spec", "replicas")))
	if n.version != "" {
		n.release = &cluster.Field{Position: kubeobject.Position(c.spec.Get("image")), Value: n.version}
	}
	if floating := c.Image.FloatingName(); floating != "" {
		n.floatingImage = &cluster.Field{Position: kubeobject.Position(c.spec.Get("image")), Value: floating}
	}
	n.Name = name
	if n.replicas > 1 {
		n.Count = n.replicas
	}
	n.UsedMembers = slices.Concat(c.usedMembers, c.script.files)
	n.Scripts = c.opaqueScripts()
	return n
}

// opaqueScripts returns the commands and scripts, of the container and its init containers, that are not understood.
func (c *container) opaqueScripts() (scripts []yamlnode.Field) {
	for _, other := range append(c.initContainers, c) {
		if other.script.isOpaque {
			scripts = append(scripts, other.spec.Get("command"), other.spec.Get("args"))
			scripts = append(scripts, other.script.files...)
		}
	}
	return slices.DeleteFunc(scripts, func(f yamlnode.Field) bool { return !f.Exists() })
}

func (c *container) markPartial(file *nodeconfig.File, reason string) {
	file.Partial = cmp.Or(file.Partial, c.Kind+" "+c.Name+" "+reason)
}

// setEntry adds an entry, replacing any with the same key.
func setEntry(file *nodeconfig.File, e nodeconfig.Entry) {
	file.Entries = slices.DeleteFunc(file.Entries, func(other nodeconfig.Entry) bool { return other.Key == e.Key })
	file.Entries = append(file.Entries, e)
}
