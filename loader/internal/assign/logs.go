package assign

import (
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/serverlog"
)

// addLogs gives each server log to the configured clusters that list it. The other logs go to the only cluster if there
// is just one, and otherwise form a cluster of their own.
func (a *assigner) addLogs() {
	unlisted := a.Logs
	only := a.onlyCluster()
	if len(a.Running) != 1 || !a.Running[0].Alone { // with -b, all logs are that cluster's
		unlisted = filter(a.Logs, func(log serverlog.File) bool { return log.Stdin || !a.Listed.Covers(log.Path) })
		for i := range a.Configured {
			a.addListedLogs(&a.Configured[i])
		}
	}
	if len(unlisted) == 0 {
		return
	}
	if only == nil {
		only = a.add(&Cluster{Name: a.nameForLogs(unlisted)})
	}
	only.Logs = append(only.Logs, unlisted...)
}

// addInlineLogConfigs gives each cluster the logging config in its own resource.
func (a *assigner) addInlineLogConfigs() {
	for _, c := range a.clusters {
		for _, declared := range c.Clusters {
			if declared.Logging != nil {
				c.LogConfigs = append(c.LogConfigs, *declared.Logging)
			}
		}
	}
}

func (a *assigner) addListedLogs(config *Configured) {
	logs := filter(a.Logs, func(log serverlog.File) bool { return !log.Stdin && config.Paths.Covers(log.Path) })
	if len(logs) == 0 {
		return
	}
	c := a.clusterNamed(config.Name)
	if c == nil {
		c = a.add(&Cluster{Name: config.Name, Config: config})
	}
	c.Logs = logs
}

// onlyCluster returns the only cluster, or nil. If there are several, those that have only clients' and loggers' files
// do not count.
func (a *assigner) onlyCluster() *Cluster {
	clusters := a.clusters
	if len(clusters) > 1 {
		clusters = filter(clusters, func(c *Cluster) bool { return !c.OnlyClientsAndLogConfigs() })
	}
	if len(clusters) != 1 {
		return nil
	}
	return clusters[0]
}

// nameForLogs names a cluster after the logs' folder. File names change as logs rotate, and fingerprints must not.
func (a *assigner) nameForLogs(logs []serverlog.File) string {
	folders := make([]string, len(logs))
	for i, log := range logs {
		folders[i] = log.Folder
	}
	name := a.Tree.Name(a.commonFolder(folders[0], folders))
	if a.clusterNamed(name) != nil {
		name += " (logs)"
	}
	return name
}

// OnlyClientsAndLogConfigs reports whether the cluster is known from nothing but clients' and loggers' files.
func (c *Cluster) OnlyClientsAndLogConfigs() bool {
	if doc := c.Snapshot; doc != nil {
		return len(doc.Observed) > 0 && !slices.ContainsFunc(doc.Observed, func(s cluster.Section) bool {
			return s != cluster.Clients && s != cluster.LogConfigs && s != cluster.LogRotation
		})
	}
	others := c.Parts
	others.Clients, others.LogConfigs = nil, nil
	return c.Live == nil && len(c.Logs)+len(others.Files()) == 0
}
