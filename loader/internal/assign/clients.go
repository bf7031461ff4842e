package assign

import (
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/format"
)

// addClientsAndLogConfigs gives each of these files to the cluster whose node files are in the nearest enclosing
// folder. The remaining files form one cluster for each folder.
func (a *assigner) addClientsAndLogConfigs(clients []format.ClientConfig, logConfigs []format.LogConfig) {
	withNodes, withoutNodes := folderIndex{}, map[string]*Cluster{}
	for _, c := range a.clusters {
		for _, node := range c.AllNodes() {
			if !isContainer(node) {
				withNodes.add(a.folder(node.Path), c)
			}
		}
	}
	clusterOf := func(file, nameAfter string) *Cluster {
		if c := withNodes.nearest(a.folder(file)); c != nil {
			return c
		}
		name := a.folderName(nameAfter)
		if withoutNodes[name] == nil {
			withoutNodes[name] = a.add(&Cluster{Name: name})
		}
		return withoutNodes[name]
	}
	for _, config := range logConfigs {
		c := clusterOf(config.File, a.rotatedConfig(config, logConfigs))
		c.LogConfigs = append(c.LogConfigs, config)
	}
	for _, config := range clients {
		c := clusterOf(config.File, config.File)
		c.Clients = append(c.Clients, config)
	}
}

// rotatedConfig returns, for a logrotate file, the log4j config in the nearest enclosing folder, whose logs it rotates.
// If there is none, or for any other kind of file, it returns the file itself.
func (in Input) rotatedConfig(config format.LogConfig, all []format.LogConfig) string {
	if config.Kind != cluster.Logrotate {
		return config.File
	}
	for folder := range enclosing(in.folder(config.File)) {
		isHere := func(other format.LogConfig) bool {
			return other.Kind != cluster.Logrotate && in.folder(other.File) == folder
		}
		if at := slices.IndexFunc(all, isHere); at >= 0 {
			return all[at].File
		}
	}
	return config.File
}
