package workload

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/cluster"
)

// maxPodNames is how many of a StatefulSet's pods are listed by name.
const maxPodNames = 100

// network returns how the container is connected. Any Service may lead to it, so the network is never closed.
func (c *container) network() *cluster.Network {
	spec := c.pod.spec
	network := &cluster.Network{Mode: cluster.PodNetwork}
	if len(spec.Get("containers").Items()) == 1 { // otherwise a sidecar, such as a proxy, may answer at the pod's name
		network.Names = c.pod.hostNames()
	}
	switch onHost := spec.Get("hostNetwork").Entry(); {
	case onHost == nil:
	case onHost.Unknown != "":
		network.Mode = cluster.UnknownNetwork
	case onHost.Value == "true":
		network.Mode = cluster.HostNetwork
	}
	for _, alias := range spec.Get("hostAliases").Items() {
		for _, name := range alias.Get("hostnames").Items() {
			network.OtherNames = append(network.OtherNames, strings.ToLower(name.Text()))
		}
	}
	for _, item := range c.spec.Get("ports").Items() {
		port, _ := strconv.Atoi(item.Get("containerPort").Literal())
		if hostPort, _ := strconv.Atoi(item.Get("hostPort").Literal()); port > 0 && hostPort > 0 {
			network.Published = append(network.Published, cluster.PublishedPort{Port: port, HostPort: hostPort})
		}
	}
	return network
}

// hostNames returns POD.SERVICE for each pod of a StatefulSet. The namespace and the cluster's domain may follow.
func (p *pod) hostNames() (names []string) {
	name, service := p.workload.Get("metadata", "name").Literal(), p.workload.Get("spec", "serviceName").Literal()
	if p.kind() != "StatefulSet" || name == "" || service == "" {
		return nil
	}
	first, _ := strconv.Atoi(p.workload.Get("spec", "ordinals", "start").Literal())
	for i := range min(p.replicas(), maxPodNames) {
		names = append(names, fmt.Sprintf("%s-%d.%s", name, first+i, service))
	}
	return names
}
