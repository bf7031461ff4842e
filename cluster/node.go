package cluster

import (
	"slices"
	"time"
)

// Node is a broker, a controller, or both.
type Node struct {
	ID *int32 `json:"id,omitempty"`
	// Name is the id or, for a file that gives none, the file's name.
	Name string `json:"name"`
	// FormerName is the name that the node would have if another node of the cluster did not already use it.
	FormerName string `json:"former_name,omitempty"`
	Host       string `json:"host,omitempty"`
	Port       int32  `json:"port,omitempty"`
	Roles      []Role `json:"roles"`
	Rack       string `json:"rack,omitempty"`
	State      State  `json:"state,omitempty"` // for a broker of a live cluster
	// Release is the release of Kafka that the node runs, as X.Y, if its responses or its image show that.
	Release string `json:"release,omitempty"`
	// File and Line are where the node is declared.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// EnvPrefix is set where the node's settings are written as environment variables.
	EnvPrefix string `json:"env_prefix,omitempty"`
	// Managed means that a platform writes the node's id, listeners and folders. It may stand for a pool of nodes.
	Managed bool `json:"managed,omitempty"`
	// Count is the number of nodes in a pool or a scaled service. It is absent for a single node, and for a
	// managed pool of unknown size. A managed pool of one node has 1.
	Count int `json:"count,omitempty"`
	// Replicas is the field that gives Count. Unlike Count, it tells 0 from unknown.
	Replicas *Field `json:"replicas,omitempty"`
	// Volumes are the disks that a platform gives the node for its data. They are absent if its files do not say.
	Volumes []Volume `json:"volumes,omitzero"`
	// Ephemeral is the line that gives a managed node or a pod storage that does not last.
	Ephemeral *Position `json:"ephemeral,omitempty"`
	// MisplacedData is set where a container's mounts show that its data does not last.
	MisplacedData *MisplacedData `json:"misplaced_data,omitempty"`
	// Network is set for a node that runs in a container.
	Network *Network `json:"network,omitempty"`
	// Listeners are those that a managed node's platform is told to open.
	Listeners []Listener `json:"listeners,omitzero"`
	// ReadOnly are the keys that a managed node's platform lets no one change.
	ReadOnly []string `json:"read_only,omitempty"`
	// Secrets are the lines of the node's files that hold a secret.
	Secrets []Secret `json:"secrets,omitempty"`

	// Config holds effective values, defaults included.
	Config  Config  `json:"config"`
	Origins Origins `json:"origins"`

	// CertificateExpires is the earliest expiry in the TLS certificate chain that a running node presented.
	CertificateExpires *time.Time `json:"certificate_expires,omitempty"`

	OfflineLogDirs []string `json:"offline_log_dirs,omitzero"`
	// LogDirs are the node's online log folders, if it reports the size of their volumes, as Kafka does from 3.3.
	LogDirs []LogDir `json:"log_dirs,omitzero"`
	Load    *Load    `json:"load,omitempty"` // derived
}

// LogDir is one of a running broker's log folders.
type LogDir struct {
	Path string `json:"path"`
	// TotalBytes is the size of the volume that it is on, and UsableBytes how much more Kafka can write there.
	TotalBytes  int64 `json:"total_bytes"`
	UsableBytes int64 `json:"usable_bytes"`
	// LargestTopics are the few topics that take the most space, the largest first. They are read with the [Sizes].
	LargestTopics []TopicSize `json:"largest_topics,omitzero"`
}

// TopicSize is how much of a log folder a topic's replicas take.
type TopicSize struct {
	Topic string `json:"topic"`
	Bytes int64  `json:"bytes"`
}

// Role is a job that a node does.
type Role string

// The roles. On ZooKeeper every node is a broker and nothing else.
const (
	Broker     Role = "broker"
	Controller Role = "controller"
)

// State says how a broker is doing.
type State string

// The states.
const (
	Up     State = "up"
	Down   State = "down"   // the cluster does not list it, or has fenced it
	Silent State = "silent" // the cluster lists it, and it does not answer
)

// Load counts a broker's partitions.
type Load struct {
	Replicas  int `json:"replicas"`
	Leaders   int `json:"leaders"`
	Preferred int `json:"preferred"` // it is the first replica
	// LedElsewhere counts the partitions that prefer this broker but have another leader, unless they are being moved.
	LedElsewhere int `json:"led_elsewhere"`
	// BytesHeld adds up the partitions that it holds a replica of, each at its leader's size, if all were measured.
	BytesHeld *int64 `json:"bytes_held,omitempty"`
	// BytesLed and RecordsPerSecond add up the partitions that it leads, if all were measured.
	BytesLed         *int64   `json:"bytes_led,omitempty"`
	RecordsPerSecond *float64 `json:"records_per_second,omitempty"`
}

// Is reports whether the node has a role.
func (n *Node) Is(role Role) bool { return slices.Contains(n.Roles, role) }

// Resource names the node.
func (n *Node) Resource() Resource { return Resource{KindNode, n.Name} }

// Node returns the node with a name, or nil.
func (d *Document) Node(name string) *Node {
	for i := range d.Nodes {
		if d.Nodes[i].Name == name {
			return &d.Nodes[i]
		}
	}
	return nil
}
