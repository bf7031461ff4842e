package plan

import (
	"fmt"
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// Recovery says how to bring offline partitions back with the least loss.
type Recovery struct {
	Partitions []OfflinePartition `json:"partitions"`
	// Rounds are the unclean elections to hold if the brokers that were last in sync are gone. Their order matters.
	Rounds []RecoveryRound `json:"rounds"`
	Notes  []string        `json:"notes,omitempty"`
}

// OfflinePartition is a partition without a leader, and the replicas that could become one.
type OfflinePartition struct {
	Partition
	// LastInSync are the brokers whose return loses nothing. It is empty if the input does not tell.
	LastInSync []int32 `json:"last_in_sync"`
	// Replicas are the live ones, in the order in which Kafka tries them.
	Replicas []LiveReplica `json:"replicas"`
	// Best is the live replica that loses least. It is nil unless all their end offsets are known.
	Best            *int32 `json:"best"`
	KafkaWouldElect *int32 `json:"kafka_would_elect"`
	// StopFirst are the brokers that Kafka would elect ahead of the best.
	StopFirst []int32  `json:"stop_first"`
	Warnings  []string `json:"warnings,omitempty"`

	// logsRead is false if no broker was asked for its log.
	logsRead bool
	// inSyncIsLive means that a broker that was last in sync is live, so Kafka needs no unclean election.
	inSyncIsLive bool
}

// LiveReplica is a replica that Kafka could elect now.
type LiveReplica struct {
	ID        int32  `json:"id"`
	EndOffset *int64 `json:"end_offset"`
	// Newest is its record with the latest timestamp.
	Newest *cluster.RecordStamp `json:"newest,omitempty"`
}

// RecoveryOptions say which partitions to recover, and how to judge and print the steps.
type RecoveryOptions struct {
	Chosen func(topic string) bool
	// Judge does what [Gate.Objections] does, for any state of the cluster. It ignores the partitions that are offline.
	Judge func(doc *cluster.Document, stop []int32) (*Blocked, error)
	// GateArgs are the arguments that make kafvet gate give the same verdict as Judge.
	GateArgs []string
}

// Recover plans the recovery of the chosen topics' offline partitions.
func Recover(doc *cluster.Document, opts RecoveryOptions) *Recovery {
	r := &Recovery{Partitions: []OfflinePartition{}}
	for i := range doc.Topics {
		topic := &doc.Topics[i]
		for _, p := range topic.Partitions {
			if p.Leader == cluster.NoLeader && opts.Chosen(topic.Name) {
				r.Partitions = append(r.Partitions, assessOffline(doc, topic, &p))
			}
		}
	}
	if slices.ContainsFunc(r.Partitions, func(p OfflinePartition) bool { return !p.logsRead }) {
		r.Notes = append(r.Notes, "the input does not show what each replica holds, so no election is planned; "+
			"use -b, or take a new snapshot while the partitions are offline")
	}
	r.Rounds = planRounds(doc, r.Partitions, opts)
	return r
}

// assessOffline works out whom Kafka would elect, and whom it should. On ZooKeeper and KRaft alike, Kafka takes the
// first live replica that was last in sync or, in an unclean election, the first live one, whatever it holds.
func assessOffline(doc *cluster.Document, topic *cluster.Topic, p *cluster.Partition) OfflinePartition {
	o := OfflinePartition{
		Partition: Partition{topic.Name, p.ID}, LastInSync: lastInSync(p), Replicas: liveReplicas(doc, p),
		StopFirst: []int32{}, logsRead: p.Recovery != nil && p.Recovery.Logs != nil,
	}
	inSync := slices.IndexFunc(o.Replicas, func(r LiveReplica) bool { return slices.Contains(o.LastInSync, r.ID) })
	switch best := bestReplica(o.Replicas); {
	case inSync >= 0:
		o.inSyncIsLive, o.KafkaWouldElect, o.Best = true, &o.Replicas[inSync].ID, &o.Replicas[inSync].ID
	case best >= 0:
		o.KafkaWouldElect, o.Best = &o.Replicas[0].ID, &o.Replicas[best].ID
		for _, ahead := range o.Replicas[:best] {
			o.StopFirst = append(o.StopFirst, ahead.ID)
		}
		slices.Sort(o.StopFirst)
	case len(o.Replicas) > 0:
		o.KafkaWouldElect = &o.Replicas[0].ID
	}
	o.Warnings = slices.Concat(o.inSyncWarnings(p), o.logWarnings(p), o.epochWarnings(), o.uncleanWarnings(topic, p))
	return o
}

func lastInSync(p *cluster.Partition) []int32 {
	ids := p.ISR
	if len(ids) == 0 && p.Recovery != nil {
		ids = p.Recovery.ELR
		if len(ids) == 0 {
			ids = p.Recovery.LastKnownELR
		}
	}
	// Kafka can record "no leader" as the last known one.
	ids = slices.DeleteFunc(append([]int32{}, ids...), func(id int32) bool { return id == cluster.NoLeader })
	slices.Sort(ids)
	return ids
}

func liveReplicas(doc *cluster.Document, p *cluster.Partition) []LiveReplica {
	live := []LiveReplica{}
	if p.Recovery != nil && p.Recovery.Logs != nil {
		for _, log := range p.Recovery.Logs {
			if !log.DiskFailed {
				live = append(live, LiveReplica{log.Broker, log.EndOffset, log.Newest})
			}
		}
		return live
	}
	for _, id := range p.Replicas {
		// Only a broker that the cluster listed has an address. Saved output merely guesses which ones run.
		node := doc.Node(fmt.Sprint(id))
		if node != nil && node.State != cluster.Down && node.Port != 0 && len(node.OfflineLogDirs) == 0 {
			live = append(live, LiveReplica{ID: id})
		}
	}
	return live
}

// bestReplica returns the index of the replica that loses least. On a tie it takes the first, so that the fewest
// brokers have to stop. It returns -1 if a log was not read, as that one may be the best.
func bestReplica(replicas []LiveReplica) int {
	best := -1
	for i, r := range replicas {
		if r.EndOffset == nil {
			return -1
		}
		if best < 0 || r.outranks(replicas[best]) {
			best = i
		}
	}
	return best
}

// outranks reports whether r's log is better than other's. The log that followed a later leader wins, as that leader
// had already dropped whatever else the other log holds. Otherwise the longer one wins.
func (r LiveReplica) outranks(other LiveReplica) bool {
	return r.followedLaterLeader(other) || !other.followedLaterLeader(r) && *r.EndOffset > *other.EndOffset
}

// followedLaterLeader reports whether r has a record from a later leader epoch that other lacks. The epochs alone do
// not prove that: Newest is chosen by timestamp, so a record dated far ahead can hide later epochs in other's log.
func (r LiveReplica) followedLaterLeader(other LiveReplica) bool {
	return r.hasLaterEpoch(other) && r.Newest.Timestamp > other.Newest.Timestamp
}

func (r LiveReplica) hasLaterEpoch(other LiveReplica) bool {
	return r.Newest != nil && other.Newest != nil && r.Newest.LeaderEpoch > other.Newest.LeaderEpoch
}

// replica returns one of the live replicas.
func (o *OfflinePartition) replica(id int32) LiveReplica {
	return o.Replicas[slices.IndexFunc(o.Replicas, func(r LiveReplica) bool { return r.ID == id })]
}

// Undecided returns the partitions that get no election because the end offset of a live replica is unknown.
func (r *Recovery) Undecided() (partitions []Partition) {
	for _, p := range r.Partitions {
		if p.logsRead && p.Best == nil && len(p.Replicas) > 0 {
			partitions = append(partitions, p.Partition)
		}
	}
	return partitions
}

// needsElection reports whether an unclean election can be planned, and would be of use.
func (o *OfflinePartition) needsElection() bool { return o.Best != nil && !o.inSyncIsLive }
