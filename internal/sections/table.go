package sections

import (
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// These sections are derived during a run, so no document lists them as observed.
const (
	Brokers   cluster.Section = "brokers"   // the nodes are not all controllers
	Producers cluster.Section = "producers" // one of the clients is a producer
	Consumers cluster.Section = "consumers" // one of the clients is a consumer
	Versions  cluster.Section = "versions"  // a node's release can be compared with another's or the cluster's protocol
	Waivers   cluster.Section = "waivers"   // whether each waiver was used, once every other rule has run
	Previous  cluster.Section = "previous"  // a change is under review
	Gate      cluster.Section = "gate"      // the rules that need it run in the gate and nowhere else
	Stop      cluster.Section = "stop"      // the gate is asked about some nodes
	Recovery  cluster.Section = "recovery"  // the gate is asked about none
)

type document = cluster.Document

var table = []Section{
	{
		Name: cluster.Nodes, Label: "node's config", Live: Essential,
		Title:  "brokers' and controllers' settings",
		Fields: []string{"nodes", "topic_defaults", "topic_default_origins"},
		// MatchesObserved is false, because saved output can name nodes without showing their config.
		Filled: func(d *document) bool { return d.Nodes != nil },
	},
	{
		Name: cluster.Topics, Live: Essential, Fields: []string{"topics"},
		Title:           "topics",
		MatchesObserved: true, Filled: func(d *document) bool { return d.Topics != nil },
	},
	{
		Name: cluster.Partitions, Live: Essential, Filled: hasPartitions,
		Title: "partitions and their replicas",
		Fields: []string{
			"quorum.leader", "active_controller", "nodes[_].load", "nodes[_].state", "topics[_].partitions",
			"topics[_].offline", "topics[_].under_min_isr", "topics[_].under_replicated", "topics[_].not_preferred",
			"topics[_].over_replicated", "topics[_].rack_exposed",
		},
	},
	{
		Name: cluster.BrokerCount, Live: Always, Fields: []string{"broker_count"},
		Title:           "the number of brokers",
		MatchesObserved: true, Filled: func(d *document) bool { return d.BrokerCount > 0 },
	},
	{
		Name: cluster.QuorumState, Live: Always, Fields: []string{"quorum"},
		Title:           "the controller quorum",
		MatchesObserved: true, Filled: func(d *document) bool { return d.Quorum != nil },
	},
	{
		Name: cluster.Releases, Label: "node's release", Live: Always, Fields: []string{"nodes[_].release"},
		Title:           "each node's Kafka release",
		MatchesObserved: true, Filled: func(d *document) bool {
			return slices.ContainsFunc(d.Nodes, func(n cluster.Node) bool { return n.Release != "" })
		},
	},
	{
		Name: cluster.Features, Label: "finalized features", Live: Always, Fields: []string{"features"},
		Title:           "feature versions",
		MatchesObserved: true, Filled: func(d *document) bool { return d.Features != nil },
	},
	{
		Name: cluster.UpgradeTarget, Label: "--upgrade-to", Fields: []string{"upgrade"},
		Title:           "the effects of an upgrade",
		MatchesObserved: true, Filled: func(d *document) bool { return d.Upgrade != nil },
	},
	{Name: cluster.Controllers, Title: "the controllers' own answers"},
	{Name: cluster.Deployments, Title: "the resources that deploy the cluster"},
	{
		Name: cluster.Lines, Label: "files", Fields: []string{"lines"},
		Title:           "config files",
		MatchesObserved: true, Filled: func(d *document) bool { return d.Lines != nil },
	},
	{
		Name: cluster.Reassignments, Live: Optional, Filled: hasPartitions,
		Title:  "running reassignments",
		Fields: []string{"topics[_].reassigning", "topics[_].partitions[_].adding", "topics[_].partitions[_].removing"},
	},
	{
		Name: cluster.LogDirs, Live: Optional, Extra: true, Fields: []string{"nodes[_].offline_log_dirs"},
		Title: "the state of data folders",
		Filled: func(d *document) bool {
			return slices.ContainsFunc(d.Nodes, func(n cluster.Node) bool { return n.OfflineLogDirs != nil })
		},
	},
	{
		Name: cluster.Disks, Label: "disk sizes", Live: Optional, Extra: true, ComesWith: cluster.LogDirs,
		Title:           "disk space",
		Fields:          []string{"nodes[_].log_dirs"},
		MatchesObserved: true, Filled: func(d *document) bool {
			return slices.ContainsFunc(d.Nodes, func(n cluster.Node) bool { return n.LogDirs != nil })
		},
	},
	{
		Name: cluster.Sizes, Live: Optional, Extra: true, ComesWith: cluster.LogDirs,
		Title:  "partition sizes",
		Fields: []string{"nodes[_].load.bytes_led", "nodes[_].load.bytes_held", "topics[_].partitions[_].bytes"},
		Filled: anyPartition(func(p cluster.Partition) bool { return p.Bytes != nil }),
	},
	{
		Name:   cluster.Traffic,
		Title:  "write rates",
		Fields: []string{"nodes[_].load.records_per_second", "topics[_].partitions[_].records_per_second"},
		Filled: anyPartition(func(p cluster.Partition) bool { return p.RecordsPerSecond != nil }),
	},
	{
		Name: cluster.OfflineLogs, Label: "logs of offline partitions", Live: Optional, Extra: true,
		Title:  "the replicas of offline partitions",
		Fields: []string{"topics[_].partitions[_].recovery"},
		Filled: anyPartition(func(p cluster.Partition) bool { return p.Recovery != nil }),
	},
	{
		Name: cluster.ACLs, Label: "ACLs", Live: Optional, Fields: []string{"acls"},
		Title:           "ACLs",
		MatchesObserved: true, Filled: func(d *document) bool { return d.ACLs != nil },
	},
	{
		Name: cluster.SCRAMUsers, Label: "SCRAM users", Live: Optional, Fields: []string{"scram_users"},
		Title:           "SCRAM users",
		MatchesObserved: true, Filled: func(d *document) bool { return d.SCRAMUsers != nil },
	},
	{
		Name: cluster.Quotas, Live: Optional, Fields: []string{"quotas"},
		Title:           "quotas",
		MatchesObserved: true, Filled: func(d *document) bool { return d.Quotas != nil },
	},
	{
		Name: cluster.Groups, Live: Optional, Fields: []string{"groups"},
		Title:           "consumer groups",
		MatchesObserved: true, Filled: func(d *document) bool { return d.Groups != nil },
	},
	{
		Name: cluster.Window, Label: "--sample",
		Title: "consumers' progress over time",
		Filled: func(d *document) bool {
			return slices.ContainsFunc(d.Groups, func(g cluster.Group) bool { return g.Window != nil })
		},
	},
	{
		Name: cluster.Clients, Fields: []string{"clients"},
		Title:           "clients' settings",
		MatchesObserved: true, Filled: func(d *document) bool { return d.Clients != nil },
	},
	{
		Name: cluster.LogConfigs, Label: "log4j config", Fields: []string{"logging"},
		Title:           "log4j configs",
		MatchesObserved: true, Filled: hasLogging(cluster.Log4j, cluster.Log4j2),
	},
	{
		Name: cluster.LogRotation, Label: "logrotate config", Fields: []string{"logging"},
		Title:           "logrotate configs",
		MatchesObserved: true, Filled: hasLogging(cluster.Logrotate),
	},
	{
		Name: cluster.Loggers, Live: Optional, Fields: []string{"logging"},
		Title:           "running log levels",
		MatchesObserved: true, Filled: hasLogging(cluster.LiveLoggers),
	},
	{
		Name: cluster.LogEvents, Label: "--logs", Fields: []string{"log_events"},
		Title:           "events in server logs",
		MatchesObserved: true, Filled: func(d *document) bool { return d.LogEvents != nil },
	},
	{Name: cluster.LogFailures, Label: "errors from --logs", Title: "errors in server logs"},

	{Name: Brokers},
	{Name: Producers},
	{Name: Consumers},
	{Name: Versions, Label: "metadata.version to compare the nodes' release with"},
	{Name: Waivers, Fields: []string{"run.waivers"}},
	{Name: Previous, Label: "change under review"},
	{Name: Gate, Fields: []string{"run.stop", "run.impacts", "run.retire", "run.weak_brokers", "run.failed_disks"}},
	{Name: Stop},
	{Name: Recovery},
}

func hasPartitions(d *document) bool {
	return slices.ContainsFunc(d.Topics, func(t cluster.Topic) bool { return t.Partitions != nil })
}

func anyPartition(match func(cluster.Partition) bool) func(*document) bool {
	return func(d *document) bool {
		return slices.ContainsFunc(d.Topics, func(t cluster.Topic) bool { return slices.ContainsFunc(t.Partitions, match) })
	}
}

func hasLogging(kinds ...cluster.LoggingKind) func(*document) bool {
	return func(d *document) bool {
		return slices.ContainsFunc(d.Logging, func(l cluster.Logging) bool { return slices.Contains(kinds, l.Kind) })
	}
}
