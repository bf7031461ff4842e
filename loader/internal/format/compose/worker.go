package compose

import (
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/clientconfig"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// workerConfig returns the Connect worker that a service runs.
func (p *project) workerConfig(s *service) format.ClientConfig {
	var targets []string
	for _, m := range p.mounts(s) {
		targets = append(targets, m.target)
	}
	setup := s.Worker(cluster.Position{File: s.path, Line: s.line}, targets)
	worker := setup.ResolveWorker(p.tree.Name(s.path) + ":connect:" + s.Name)
	worker.InContainer = true
	return worker
}

// bootstrapsFrom reports whether the worker that s runs has one of nodes among its bootstrap servers.
func bootstrapsFrom(worker format.ClientConfig, s *service, nodes []*node) bool {
	return slices.ContainsFunc(clientconfig.Bootstrap(worker), func(a clientconfig.Address) bool {
		canReachHost := !nodeconfig.IsOwnMachine(a.Host) || s.get("network_mode").Exists()
		return slices.ContainsFunc(nodes, func(n *node) bool {
			return slices.Contains(n.service.hostNames(), a.Host) || canReachHost && n.HasAddress(a.Host, a.Port)
		})
	})
}
