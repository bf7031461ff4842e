package report

import "github.com/kafvet/kafvet/cluster"

// sectionTitles name the sections of a document for an auditor, who does not know its fields.
var sectionTitles = map[cluster.Section]string{
	cluster.Nodes:         "brokers' and controllers' settings",
	cluster.Topics:        "topics",
	cluster.Partitions:    "partitions and their replicas",
	cluster.BrokerCount:   "the number of brokers",
	cluster.QuorumState:   "the controller quorum",
	cluster.Releases:      "each node's Kafka release",
	cluster.Features:      "feature versions",
	cluster.UpgradeTarget: "the effects of an upgrade",
	cluster.Controllers:   "the controllers' own answers",
	cluster.Deployments:   "the resources that deploy the cluster",
	cluster.Lines:         "config files",
	cluster.Reassignments: "running reassignments",
	cluster.LogDirs:       "the state of data folders",
	cluster.Disks:         "disk space",
	cluster.Sizes:         "partition sizes",
	cluster.Traffic:       "write rates",
	cluster.OfflineLogs:   "the replicas of offline partitions",
	cluster.ACLs:          "ACLs",
	cluster.SCRAMUsers:    "SCRAM users",
	cluster.Quotas:        "quotas",
	cluster.Groups:        "consumer groups",
	cluster.Window:        "consumers' progress over time",
	cluster.Clients:       "clients' settings",
	cluster.LogConfigs:    "log4j configs",
	cluster.LogRotation:   "logrotate configs",
	cluster.Loggers:       "running log levels",
	cluster.LogEvents:     "events in server logs",
	cluster.LogFailures:   "errors in server logs",
}

// sectionTitle falls back on the name, as a snapshot may list a section that this release does not know.
func sectionTitle(section cluster.Section) string {
	if title, ok := sectionTitles[section]; ok {
		return title
	}
	return string(section)
}
