// Package workload reads the Kafka nodes of StatefulSets, Deployments, DaemonSets and Pods, as the kubelet, the
// container's command and then its image's entrypoint would. It never reads a Secret.
package workload

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/image"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// Namespace gives a workload the resources that it refers to.
type Namespace interface {
	// ConfigMap returns the data of a ConfigMap, and false if that is not among the files.
	ConfigMap(name string) (data yamlnode.Field, ok bool)
	// Service returns a Service, and false if that is not among the files.
	Service(name string) (service yamlnode.Field, ok bool)
}

// Node is a container that runs Kafka, in all the pods of a workload.
type Node struct {
	nodeconfig.File
	// Workload is the resource that declares the node.
	Workload yamlnode.Field
	// IsRendered means that a renderer made the workload's file, so its folder says nothing about its cluster.
	IsRendered bool
	// UsedMembers are the members of ConfigMaps' data that were read as the node's variables, config or scripts.
	UsedMembers []yamlnode.Field
	// Scripts are the commands, and members of ConfigMaps' data, that may change the config in unknown ways.
	Scripts []yamlnode.Field

	platform, version string
	// release is the version, positioned at the line that names the image. It is nil if the version is unknown.
	release *cluster.Field
	// floatingImage is the image, if its tag floats.
	floatingImage *cluster.Field
	// replicas is -1 if it cannot be known.
	replicas int
	// isStock means that the node runs the image's built-in config, which describes a single-node cluster.
	isStock bool
	topics  []format.Topic
}

// pod is a workload's template for its pods.
type pod struct {
	workload, spec yamlnode.Field
	namespace      Namespace
}

func newPod(workload yamlnode.Field, namespace Namespace) *pod {
	p := &pod{workload: workload, spec: workload.Get("spec"), namespace: namespace}
	if p.kind() != "Pod" {
		p.spec = p.spec.Get("template", "spec")
	}
	return p
}

func (p *pod) kind() string { return p.workload.Get("kind").Text() }

// replicas returns -1 if the number cannot be known.
func (p *pod) replicas() int {
	written := p.workload.Get("spec", "replicas")
	if !written.Exists() && p.kind() != "DaemonSet" {
		return 1
	}
	n, err := strconv.ParseUint(written.Literal(), 10, 16)
	if err != nil {
		return -1
	}
	return int(n)
}

// emptyNamespace has no resources.
type emptyNamespace struct{}

func (emptyNamespace) ConfigMap(string) (yamlnode.Field, bool) { return yamlnode.Field{}, false }
func (emptyNamespace) Service(string) (yamlnode.Field, bool)   { return yamlnode.Field{}, false }

// MayRunKafka reports whether a workload is worth a [Read]. It does not look at ConfigMaps, so it assumes that a script
// which is mounted into a Kafka image may start Kafka.
func MayRunKafka(workload yamlnode.Field) bool {
	p := newPod(workload, emptyNamespace{})
	return slices.ContainsFunc(p.spec.Get("containers").Items(), func(spec yamlnode.Field) bool {
		c := p.container(spec)
		mayRunMountedScript := c.script.isOpaque && len(c.mounts) > 0 && strings.Contains(c.Command, ".sh")
		return c.runsKafka() || strings.Contains(c.Image.Name(), "kafka") && mayRunMountedScript
	})
}

// Read returns a workload's nodes. It also returns the fields that it did not read and that may configure Kafka too.
func Read(workload yamlnode.Field, namespace Namespace) (nodes []*Node, rest []yamlnode.Field) {
	p := newPod(workload, namespace)
	if p.replicas() == 0 {
		return nil, nil
	}
	for _, spec := range p.spec.Get("initContainers").Items() {
		rest = append(rest, spec.Get("command"), spec.Get("args"))
	}
	for _, spec := range p.spec.Get("containers").Items() {
		c := p.container(spec)
		isNode := c.runsKafka()
		rest = append(rest, spec.Get("lifecycle"))
		if !isNode || c.script.isOpaque {
			rest = append(rest, spec.Get("command"), spec.Get("args"))
		}
		if !isNode {
			continue
		}
		name := cmp.Or(workload.Get("metadata", "name").Literal(), c.Name)
		if len(nodes) > 0 {
			name += "/" + c.Name
		}
		nodes = append(nodes, c.node(name))
	}
	for _, n := range nodes {
		if len(nodes) > 1 && n.Network.Mode == cluster.PodNetwork {
			n.Network.Mode = cluster.SharedNetwork
		}
	}
	return nodes, rest
}

// container is one of a pod's containers, with what its command does.
type container struct {
	image.Container
	pod    *pod
	spec   yamlnode.Field
	mounts []mount
	script script
	// usedMembers are the members of ConfigMaps' data that were read as variables or as a config.
	usedMembers []yamlnode.Field
	// initContainers is set only once they are known to affect the config.
	initContainers []*container
}

func (p *pod) container(spec yamlnode.Field) *container {
	c := &container{pod: p, spec: spec, mounts: p.mounts(spec)}
	c.Kind, c.Name, c.Image = p.kind(), spec.Get("name").Text(), image.Parse(spec.Get("image").Text())
	c.readEnv()
	c.readCommand()
	return c
}

func (c *container) runsKafka() bool {
	if c.IsOverlay() {
		return false
	}
	s := &c.script
	mayStartKafka := c.Command == "" || s.isOpaque || s.runsEntrypoint || s.serverStarts > 0
	if !mayStartKafka {
		return false
	}
	return s.serverStarts > 0 || c.RunsKafka() || c.Image.Name() == "kafka" && len(s.overrides) > 0
}
