package compose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/render"
)

var (
	unsetAddress  = regexp.MustCompile(`^\$\{[^}]*\}(?:/|$)`)
	zooKeeperName = regexp.MustCompile(`zoo|zk`)
)

// declare adds the project's clusters, topics and workers to a result. A node whose profile is off does not run, so it
// is judged in the cluster that would run with that profile on. mainFile is the file of the first cluster or, if there
// is none, of the first worker.
func (p *project) declare(result *format.Result, projects []*project) (mainFile string) {
	all := p.clustersByProfile()
	joined := map[*service]bool{}
	for i, found := range all {
		c := p.newCluster(found.nodes)
		sharesFile := func(other *project) bool { return other != p && other.sharesInclude(p, c.File) }
		if slices.ContainsFunc(projects, sharesFile) {
			c.File, c.Line = p.path, max(1, p.root(p.path).Get("include").Line) // one file cannot name two clusters
		}
		mainFile = cmp.Or(mainFile, c.File)
		overlaps := slices.ContainsFunc(slices.Delete(slices.Clone(all), i, i+1), found.overlaps)
		if slices.ContainsFunc(all, func(other profileCluster) bool { return !found.overlaps(other) }) {
			c.Ref += "#" + found.nodes[0].Name
		}
		parts := format.Parts{Clusters: []format.Cluster{c}, Topics: createdTopics(found.nodes, c.Ref)}
		for _, s := range p.workers {
			if worker := p.workerConfig(s); bootstrapsFrom(worker, s, found.nodes) {
				worker.Refs = []string{c.Ref}
				joined[s] = true
				parts.Clients = append(parts.Clients, worker)
			}
		}
		if found.profile == "" || !overlaps {
			result.Add(parts)
			continue
		}
		env := render.Environment{Name: found.profile, Source: p.path, File: p.path}
		result.Environments = append(result.Environments, format.Environment{Environment: env, Parts: parts})
	}
	for _, s := range p.workers {
		if !joined[s] {
			result.Clients = append(result.Clients, p.workerConfig(s))
			mainFile = cmp.Or(mainFile, s.path)
		}
	}
	return mainFile
}

// groupIntoClusters groups the nodes that are linked by their controllers or ZooKeepers, in the order of the file.
func groupIntoClusters(nodes []*node) [][]*node {
	var groups [][]*node
	for ungrouped := slices.Clone(nodes); len(ungrouped) > 0; {
		members := []*node{ungrouped[0]}
		ungrouped = ungrouped[1:]
		for i := 0; i < len(members); i++ {
			links := members[i].links()
			ungrouped = slices.DeleteFunc(ungrouped, func(n *node) bool {
				linked := slices.ContainsFunc(n.links(), func(link string) bool { return slices.Contains(links, link) })
				if linked {
					members = append(members, n)
				}
				return linked
			})
		}
		groups = append(groups, members)
	}
	return groups
}

// links returns the addresses and hosts that a node shares with the other nodes of its cluster. Nodes that name no
// controller or ZooKeeper are assumed to form one cluster.
func (n *node) links() []string {
	addresses := n.ClusterAddresses()
	if len(addresses) == 0 && !n.IsStock {
		return []string{""}
	}
	if n.service.get("network_mode").Exists() {
		return addresses
	}
	links := slices.DeleteFunc(slices.Clone(addresses), nodeconfig.IsOwnMachine)
	// A service is the controller of one cluster only, so a node that gets its port wrong still belongs there.
	for _, address := range addresses {
		host, _, _ := strings.Cut(address, ":")
		isService := slices.Contains(n.Network.Names, host) ||
			n.Network.Closed && slices.Contains(n.Network.OtherNames, host)
		if isService && n.Mode() == cluster.KRaft && !nodeconfig.IsOwnMachine(host) {
			links = append(links, host)
		}
	}
	return links
}

func (p *project) newCluster(nodes []*node) format.Cluster {
	first := nodes[0]
	c := format.Cluster{
		Ref: p.path, File: first.Path, Line: first.Start,
		Platform: first.Platform(), Version: first.Image.Version(), NodeVersions: map[string]string{},
		BrokerCount: p.countBrokers(nodes), MayBeLocal: true, Deployments: p.deployments(nodes),
	}
	for _, n := range nodes {
		c.Nodes = append(c.Nodes, n.File)
		c.NodeVersions[n.Name] = n.Image.Version()
		if name := n.Image.FloatingName(); name != "" && !n.service.IsBuiltLocally && c.FloatingImage == nil {
			c.FloatingImage = &cluster.Field{Position: n.service.get("image").position(), Value: name}
		}
		if n.Image.Version() != c.Version {
			c.Version = ""
		}
	}
	if first.IsStock {
		c.Mode = cluster.KRaft
	}
	if c.BrokerCount == 1 {
		c.Profile = cluster.Development
		c.Assumed = []string{"the development profile if none is set, as the Compose file has one broker (--profile)"}
	}
	return c
}

// countBrokers returns 0 if the cluster may have brokers that the file does not
// show, as when each machine of a cluster has a Compose file of its own.
func (p *project) countBrokers(nodes []*node) int {
	brokers, controllers := 0, 0
	for _, n := range nodes {
		if n.service.replicas < 0 || n.service.IsOverlay() {
			return 0
		}
		if slices.Contains(n.Roles(), cluster.Broker) {
			brokers += n.service.replicas
		}
		if slices.Contains(n.Roles(), cluster.Controller) {
			controllers += n.service.replicas
		}
	}
	for _, n := range nodes {
		local := controllers
		if n.Mode() == cluster.ZooKeeper {
			local = p.countZooKeepers()
		}
		addresses := n.MetadataAddresses()
		mayBeElsewhere := len(addresses) == 0 || len(addresses) > local ||
			slices.ContainsFunc(addresses, unsetAddress.MatchString)
		if !n.IsStock && mayBeElsewhere {
			return 0
		}
	}
	return brokers
}

func (p *project) countZooKeepers() int {
	count := 0
	for _, s := range p.services {
		if zooKeeperName.MatchString(s.Name + " " + s.Image.Name()) {
			count++
		}
	}
	return count
}

// createdTopics returns the topics that the nodes' images create. If several nodes name a topic, the first creates it.
func createdTopics(nodes []*node, ref string) []format.Topic {
	var all []format.Topic
	for _, n := range nodes {
		for _, t := range n.Topics() {
			t.Ref = ref
			if !slices.ContainsFunc(all, func(other format.Topic) bool { return other.Name == t.Name }) {
				all = append(all, t)
			}
		}
	}
	return all
}
