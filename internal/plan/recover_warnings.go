package plan

import (
	"fmt"
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// inSyncWarnings returns caveats to the advice to bring back a broker that was last in sync.
func (o *OfflinePartition) inSyncWarnings(p *cluster.Partition) []string {
	r := p.Recovery
	switch {
	case r == nil || len(p.ISR) > 0:
	case r.ELRError != "":
		return []string{"The eligible leader replicas could not be read: " + r.ELRError + "."}
	case len(r.ELR) == 0 && len(o.LastInSync) > 0:
		return []string{"Kafka knows only the last leader. After a crash, that may lack records that it had not flushed."}
	case len(r.ELR) > 1 && len(r.LastKnownELR) == 1 && slices.Contains(r.ELR, r.LastKnownELR[0]):
		return []string{fmt.Sprintf(
			"Start broker %d first: it led last, and only it may have the last records written with acks=1.", r.LastKnownELR[0],
		)}
	}
	return nil
}

// logWarnings warns of the replicas whose logs could not be read.
func (o *OfflinePartition) logWarnings(p *cluster.Partition) (warnings []string) {
	if !o.logsRead || o.inSyncIsLive {
		return nil
	}
	for _, id := range p.Replicas {
		at := slices.IndexFunc(p.Recovery.Logs, func(log cluster.ReplicaLog) bool { return log.Broker == id })
		switch {
		case at < 0 && o.Best != nil && !slices.Contains(o.LastInSync, id):
			warnings = append(warnings, fmt.Sprintf("Broker %d is down, and may hold more than broker %d.", id, *o.Best))
		case at < 0:
		case p.Recovery.Logs[at].DiskFailed:
			warnings = append(warnings, fmt.Sprintf(
				"Broker %d is up, but its replica is in a failed log folder. Mend the disk, and restart the broker.", id,
			))
		case p.Recovery.Logs[at].EndOffset == nil:
			warnings = append(warnings, fmt.Sprintf(
				"The end offset of broker %d could not be read: %s. It may hold the most, so no election is planned. "+
					"Try again or, if the broker never answers, stop it.",
				id, p.Recovery.Logs[at].Error,
			))
		}
	}
	return warnings
}

// epochWarnings warns when the longest log is not, or may not be, the best.
func (o *OfflinePartition) epochWarnings() (warnings []string) {
	if !o.needsElection() {
		return nil
	}
	best := o.replica(*o.Best)
	for _, other := range o.Replicas {
		switch {
		case other.ID == best.ID || other.EndOffset == nil || *other.EndOffset == 0:
		case best.followedLaterLeader(other) && *other.EndOffset >= *best.EndOffset:
			warnings = append(warnings, fmt.Sprintf(
				"The logs have diverged. That of broker %d ends in records which a later leader had already dropped.", other.ID,
			))
		case other.hasLaterEpoch(best):
			warnings = append(warnings, fmt.Sprintf(
				"Broker %d shows a later leader epoch, but no later record. The logs may have diverged, so the best "+
					"replica is uncertain; compare them with kafka-dump-log.sh.", other.ID,
			))
		case other.Newest == nil || best.Newest == nil:
			warnings = append(warnings, fmt.Sprintf(
				"Brokers %d and %d are compared by length alone, as a leader epoch is not known.", best.ID, other.ID,
			))
		}
	}
	return warnings
}

// uncleanWarnings warns when Kafka may elect a replica by itself, before the operator has chosen one.
func (o *OfflinePartition) uncleanWarnings(topic *cluster.Topic, p *cluster.Partition) []string {
	allInSync := len(o.LastInSync) == len(p.Replicas)
	switch unclean := topic.UncleanElection; {
	case o.inSyncIsLive || allInSync || unclean != nil && !*unclean:
		return nil
	case unclean != nil:
		return []string{"Unclean election is on for this topic: Kafka may elect the first live replica by itself, at any " +
			"moment. Set unclean.leader.election.enable=false on the topic before you start or stop a broker."}
	case len(o.Replicas) == 0: // with a live replica, Kafka would most likely have acted by now
		return []string{"If unclean election is on, which the input does not show, the first replica to return is elected."}
	}
	return nil
}
