package cluster

// Topic is a topic, with the facts that [Document.Derive] computes from its partitions.
type Topic struct {
	Name     string            `json:"name"`
	Labels   map[string]string `json:"labels"`
	Tier     Tier              `json:"tier"`
	Internal bool              `json:"internal"`
	Declared *Declaration      `json:"declared,omitempty"`

	// ID is the id that Kafka gave a running topic. A topic that is deleted and created again gets another.
	ID string `json:"id,omitempty"`

	// StateOf is the program whose state it holds, if it is known to hold any.
	StateOf StateOwner `json:"state_of,omitempty"`

	// Annotations are those of its Kubernetes resource, and Tags those of its Terraform resource.
	Annotations map[string]string `json:"annotations,omitempty"`
	Tags        map[string]string `json:"tags,omitempty"`

	// ReplicationFactor is that of the partition with the fewest replicas. For a partition that is being moved,
	// the lower of the counts before and after the move is used. Observers do not count.
	ReplicationFactor int `json:"replication_factor,omitempty"`
	PartitionCount    int `json:"partition_count,omitempty"`
	// MinISR is the effective min.insync.replicas, not capped at the replicas.
	// Each leader enforces its own value, so where brokers differ MinISR is the
	// lowest among those that hold the topic and StrictestMinISR the highest.
	MinISR          int   `json:"min_isr,omitempty"`
	StrictestMinISR int   `json:"strictest_min_isr,omitempty"`
	UncleanElection *bool `json:"unclean_election,omitempty"`

	// Config holds only what is set on the topic. It is absent if that could not be read.
	Config     Config      `json:"config,omitzero"`
	Origins    Origins     `json:"origins,omitzero"`
	Partitions []Partition `json:"partitions,omitzero"`

	// The rest are lists of partition ids.

	Offline         []int32 `json:"offline,omitzero"`
	UnderMinISR     []int32 `json:"under_min_isr,omitzero"`
	UnderReplicated []int32 `json:"under_replicated,omitzero"`
	NotPreferred    []int32 `json:"not_preferred,omitzero"`
	Reassigning     []int32 `json:"reassigning,omitzero"`
	// OverReplicated have more replicas than ReplicationFactor, and are not being moved.
	OverReplicated []int32 `json:"over_replicated,omitzero"`
	// RackExposed have so many replicas in one rack that the others fall short of min ISR.
	RackExposed []int32 `json:"rack_exposed,omitzero"`
}

// Declaration says where and how a file declares a topic.
type Declaration struct {
	Position
	// Owner is the resource whose deletion would delete the topic, and Cluster is its name for the topic's cluster.
	Owner   string `json:"owner,omitempty"`
	Cluster string `json:"cluster,omitempty"`
	// ClusterID is the id, ARN or service name by which the owner picks a hosted cluster. ClusterResource is the
	// resource that it takes this from. A change to either replaces the owner.
	ClusterID       string `json:"cluster_id,omitempty"`
	ClusterResource string `json:"cluster_resource,omitempty"`
	// FixedReplicas means that a change to the number of replicas replaces the owner.
	FixedReplicas bool `json:"fixed_replicas,omitempty"`
	// Replaced means that a plan destroys and recreates the owner.
	Replaced bool `json:"replaced,omitempty"`
	// Spelling is "aiven-operator" or "nais" if the resource has that operator's names for Kafka's keys.
	Spelling string `json:"spelling,omitempty"`
	// KeptBy is what makes the tool leave the topic in Kafka when the owner is removed, such as "deletionPolicy: Orphan".
	KeptBy string `json:"kept_by,omitempty"`
	// ProtectedBy is what makes the tool refuse to delete the topic, such as "prevent_destroy".
	ProtectedBy string `json:"protected_by,omitempty"`
	// Replicas and Partitions are the lines that give the two counts, or the topic's line where a count has none.
	Replicas   Position `json:"replicas"`
	Partitions Position `json:"partitions"`
}

// Tier says how much a topic's data matters.
type Tier string

// The tiers.
const (
	Critical   Tier = "critical"
	Standard   Tier = "standard"
	BestEffort Tier = "best-effort"
)

// NoLeader is the leader of a partition that is offline.
const NoLeader = -1

// Partition is one partition's placement.
type Partition struct {
	ID     int32 `json:"id"`
	Leader int32 `json:"leader"`
	// Replicas starts with the preferred leader. During a move it holds both the old and the new replicas.
	Replicas []int32 `json:"replicas"`
	ISR      []int32 `json:"isr"`
	Adding   []int32 `json:"adding,omitempty"`
	Removing []int32 `json:"removing,omitempty"`
	// Observers are those of Replicas that Confluent Server keeps out of the ISR.
	Observers []int32 `json:"observers,omitempty"`
	// Bytes is the size of the leader's log, and RecordsPerSecond how fast it grew while sampled.
	Bytes            *int64   `json:"bytes,omitempty"`
	RecordsPerSecond *float64 `json:"records_per_second,omitempty"`
	// Recovery is read only for a partition that is offline.
	Recovery *Recovery `json:"recovery,omitempty"`
}

// Resource names the topic.
func (t *Topic) Resource() Resource { return Resource{KindTopic, t.Name} }

// OnlyDeclared reports whether the topic is known from a file, and from no running cluster.
func (t *Topic) OnlyDeclared() bool { return t.Declared != nil && len(t.Partitions) == 0 }

// replicationFactor counts the replicas that are meant to be in sync, before or after a move, whichever is lower.
func (p *Partition) replicationFactor() int {
	return len(p.Replicas) - len(p.Observers) - max(len(p.Adding), len(p.Removing))
}

// Moving reports whether the partition is being reassigned.
func (p *Partition) Moving() bool { return len(p.Adding)+len(p.Removing) > 0 }
