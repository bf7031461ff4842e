package cluster

// Recovery is what a running cluster reports about an offline partition.
type Recovery struct {
	// ELR are the eligible leader replicas: they left the ISR, and have every committed record. LastKnownELR holds the
	// last leader. Both are absent before Kafka 4, where the ISR keeps its last member instead.
	ELR          []int32 `json:"elr,omitempty"`
	LastKnownELR []int32 `json:"last_known_elr,omitempty"`
	// ELRError says why those two could not be read.
	ELRError string `json:"elr_error,omitempty"`
	// Logs has an entry for each replica whose broker the cluster lists, in the order of the replicas.
	// It is absent if no broker was asked, as in saved output.
	Logs []ReplicaLog `json:"logs,omitzero"`
}

// ReplicaLog is what one replica holds of a partition.
type ReplicaLog struct {
	Broker int32 `json:"broker"`
	// EndOffset is the offset that its next record would get. If it is absent, Error says why.
	EndOffset *int64 `json:"end_offset,omitempty"`
	Error     string `json:"error,omitempty"`
	// DiskFailed means that its log folder is offline, so Kafka would not elect it.
	DiskFailed bool `json:"disk_failed,omitempty"`
	// Newest is its record with the latest timestamp. It is absent for an empty log, and before Kafka 3.0.
	Newest *RecordStamp `json:"newest,omitempty"`
}

// RecordStamp says when a record was written, and under which leader.
type RecordStamp struct {
	// Timestamp is in milliseconds since 1970.
	Timestamp   int64 `json:"timestamp"`
	LeaderEpoch int32 `json:"leader_epoch"`
}
