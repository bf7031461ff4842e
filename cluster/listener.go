package cluster

// Listener is a listener that a platform is told to open on a managed node.
// Any other node's listeners are in its config.
type Listener struct {
	// Name is the listener's name in Kubernetes. On MSK it is the name of the argument that opens the listener.
	Name string `json:"name"`
	TLS  *bool  `json:"tls,omitempty"`
	// Authentication is the platform's word for the method, or [NoAuthentication].
	Authentication string `json:"authentication,omitempty"`
	// Exposure is the platform's word for how it is reached from outside Kubernetes, such as loadbalancer.
	Exposure string `json:"exposure,omitempty"`
	Position
}

// NoAuthentication is the method of a listener that does not authenticate its clients.
const NoAuthentication = "none"

// Secret is a line that holds a secret itself, and not a reference to one.
type Secret struct {
	// Key is absent if the line has no key that is safe to show.
	Key string `json:"key,omitempty"`
	Position
}
