package cluster

// Client is a producer, a consumer or a Kafka Connect worker, as its files configure it.
type Client struct {
	// Name is made of the client's file, its kind, and either its profile or the name of a worker's service or resource.
	Name string     `json:"name"`
	Kind ClientKind `json:"kind"`
	File string     `json:"file"`
	Line int        `json:"line"`
	// Profile is the Spring profile, or the profile expression, under which the client has these settings.
	Profile string `json:"profile,omitempty"`

	// Config holds effective values, defaults included, of the settings that kafvet knows for its kind.
	Config  Config  `json:"config"`
	Origins Origins `json:"origins"`
	// Secrets are the lines of the client's files that hold a secret.
	Secrets []Secret `json:"secrets,omitempty"`
	// ExistingTopics are the worker's storage topics that are in the document, so the worker need not create them.
	ExistingTopics []string `json:"existing_topics,omitempty"` // derived
}

// ClientKind is the kind of a client, as inferred from its settings.
type ClientKind string

// The kinds.
const (
	Producer   ClientKind = "producer"
	Consumer   ClientKind = "consumer"
	Connect    ClientKind = "connect"    // a worker of Kafka Connect in distributed mode
	Connection ClientKind = "connection" // only the connection settings are known, as in a file for Kafka's tools
)

// Resource names the client.
func (c *Client) Resource() Resource { return Resource{KindClient, c.Name} }
