package assign

import (
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/clientconfig"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// addWorkers gives each Connect worker to the cluster that its bootstrap address points to. The remaining workers form
// one cluster for each folder and environment.
func (a *assigner) addWorkers(written []format.ClientConfig, envs environments) {
	for _, worker := range written {
		c := a.clusterOfWorker(worker, "")
		c.Clients = append(c.Clients, worker)
	}
	for _, env := range envs {
		for _, worker := range env.Clients {
			c := a.clusterOfWorker(worker, environmentName(env))
			c.Clients = append(c.Clients, worker)
			if !slices.ContainsFunc(c.Environments, func(e format.Environment) bool { return e.File == env.File }) {
				c.Environments = append(c.Environments, env)
			}
		}
	}
}

func (a *assigner) clusterOfWorker(worker format.ClientConfig, environment string) *Cluster {
	matching := filter(a.clusters, func(c *Cluster) bool {
		return c.Environment == environment && c.Live == nil && a.matchesBootstrap(c, worker)
	})
	if c := a.nearestTo(worker.File, matching); c != nil {
		return c
	}
	name := nameInEnvironment(a.folderName(worker.File), environment)
	if c := a.clusterNamed(name); c != nil && !c.OnlyClientsAndLogConfigs() {
		name = nameInEnvironment(a.folderName(worker.File)+" (connect)", environment)
	}
	if c := a.clusterNamed(name); c != nil {
		return c
	}
	return a.add(&Cluster{Name: name, Environment: environment})
}

// matchesBootstrap reports whether a worker's bootstrap address may point to a cluster.
func (a *assigner) matchesBootstrap(c *Cluster, worker format.ClientConfig) bool {
	if slices.ContainsFunc(c.Clusters, func(d format.Cluster) bool { return slices.Contains(worker.Refs, d.Ref) }) {
		return true
	}
	return slices.ContainsFunc(clientconfig.Bootstrap(worker), func(address clientconfig.Address) bool {
		// Many clusters are at localhost or kafka, so such an address matches only the nodes in nearby files.
		isQualified := strings.Contains(address.Host, ".") && !nodeconfig.IsLoopback(address.Host) &&
			!strings.HasSuffix(address.Host, ".docker.internal")
		return slices.ContainsFunc(c.AllNodes(), func(node *nodeconfig.File) bool {
			isNearby := !worker.InContainer && node.Network == nil && a.areNearby(node, &nodeconfig.File{Path: worker.File})
			return (isQualified && worker.Refs == nil || isNearby) && node.HasAddress(address.Host, address.Port)
		})
	})
}

// nearestTo returns the cluster whose files share the most of a file's path, or nil if there is not just one.
func (a *assigner) nearestTo(file string, clusters []*Cluster) (nearest *Cluster) {
	best := -1
	for _, c := range clusters {
		score := 0
		for _, other := range c.Files() {
			score = max(score, a.closeness(file, other))
		}
		if score > best {
			nearest, best = c, score
		} else if score == best {
			nearest = nil
		}
	}
	return nearest
}

// closeness scores how near two files are. The same file scores highest, then the same folder, and after that the score
// grows with the number of enclosing folders that they share.
func (a *assigner) closeness(x, y string) (score int) {
	for folder := range enclosing(a.folder(x)) {
		for other := range enclosing(a.folder(y)) {
			if folder == other {
				score++
			}
		}
	}
	if a.folder(x) == a.folder(y) {
		score++
	}
	if x == y {
		score++
	}
	return score
}
