package cluster

// Network is how a node's container is connected. A node that is not known to run in a container has none.
type Network struct {
	Mode NetworkMode `json:"mode"`
	// Names are the host names and addresses that lead straight to the container, in lower case.
	Names []string `json:"names,omitempty"`
	// OtherNames are names that the container is known to resolve to another service, or to one of its extra_hosts.
	OtherNames []string `json:"other_names,omitempty"`
	// Closed means that, as far as its files show, the container cannot resolve any other name that has no dot.
	Closed bool `json:"closed,omitempty"`
	// Published are its ports that the host forwards.
	Published []PublishedPort `json:"published,omitempty"`
}

// NetworkMode says whose network interfaces a container has, and so what its localhost is.
type NetworkMode string

// The modes.
const (
	ContainerNetwork NetworkMode = "container" // its own, under Compose
	PodNetwork       NetworkMode = "pod"       // its pod's, where it is the only node
	HostNetwork      NetworkMode = "host"      // the machine's
	SharedNetwork    NetworkMode = "shared"    // another container has the same ones
	UnknownNetwork   NetworkMode = "unknown"   // the files do not tell
)

// PublishedPort is a port of a container that its host forwards.
type PublishedPort struct {
	Port int `json:"port"`
	// HostPort is absent where it is chosen when the container starts, or is not known.
	HostPort int `json:"host_port,omitempty"`
}
