package serverlog

import "github.com/kafvet/kafvet/cluster"

// The kinds of event, and for each the party that it is about.
const (
	isrShrink cluster.LogKind = "isr-shrink" // the broker that was dropped

	groupTimeout   cluster.LogKind = "group-timeout"   // the group
	groupRebalance cluster.LogKind = "group-rebalance" // the group; no member joined or left of its own accord

	uncleanElection    cluster.LogKind = "unclean-election"     // the topic
	undatedElection    cluster.LogKind = "undated-election"     // the topic; unclean, but it may be an old record
	lastLeaderElection cluster.LogKind = "last-leader-election" // the topic
	leaderRecovery     cluster.LogKind = "leader-recovery"      // the topic; a broker's side of any of the three

	brokerFenced       cluster.LogKind = "broker-fenced" // the broker
	quorumFailure      cluster.LogKind = "quorum-failure"
	controllerElection cluster.LogKind = "controller-election"

	uncleanable  cluster.LogKind = "uncleanable" // the topic
	cleanerDeath cluster.LogKind = "cleaner-death"

	openFiles      cluster.LogKind = "open-files"
	storageFailure cluster.LogKind = "storage-failure"
	corruptSegment cluster.LogKind = "corrupt-segment" // the topic
	uncleanStart   cluster.LogKind = "unclean-start"   // the broker

	failedStart   cluster.LogKind = "failed-start"  // the node and the exception
	refusedWrite  cluster.LogKind = "refused-write" // the topic
	refusedTopic  cluster.LogKind = "refused-topic" // the topic
	migrationWait cluster.LogKind = "migration-wait"
	otherError    cluster.LogKind = "error" // the logger, shape and exception

	denied cluster.LogKind = "denied" // the principal, operation and resource
)
