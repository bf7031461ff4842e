package cluster

// LogEvent sums up what the server logs say about one kind of event for one party, such as a broker or a topic.
// It holds fields extracted from the lines, never their text.
type LogEvent struct {
	Kind LogKind `json:"kind"`

	// These fields identify the party. The kind decides which of them are set.
	Broker    *int32 `json:"broker,omitempty"`
	Topic     string `json:"topic,omitempty"`
	Group     string `json:"group,omitempty"`
	Principal string `json:"principal,omitempty"`
	Operation string `json:"operation,omitempty"`
	Resource  string `json:"resource,omitempty"` // its type and name, as "topic orders"
	Logger    string `json:"logger,omitempty"`
	// Shape is a short digest of a message's first words, which tells a logger's messages apart.
	Shape     string `json:"shape,omitempty"`
	Exception string `json:"exception,omitempty"` // the class of the root cause
	// Others means that the kind had too many parties to list, and that this event sums up the rest.
	Others bool `json:"others,omitempty"`

	// Count leaves out duplicate lines. It is Approximate if very many lines overlap in part.
	Count       int  `json:"count"`
	Approximate bool `json:"approximate,omitempty"`
	// BusiestHour is the highest count within any hour. Occurrences within three seconds count as one.
	BusiestHour int     `json:"busiest_hour"`
	First       LogLine `json:"first"`
	Last        LogLine `json:"last"`
	// Resolved is a later line that shows the problem to be over: the node started, or the topic was created.
	Resolved *LogLine `json:"resolved,omitempty"`

	// Each list is sorted, and holds ten values at most.
	Causes     []string `json:"causes,omitempty"`
	Nodes      []int32  `json:"nodes,omitempty"` // the nodes that logged it, if the logs say
	Partitions []string `json:"partitions,omitempty"`
	Leaders    []int32  `json:"leaders,omitempty"` // the leaders that were elected
	Hosts      []string `json:"hosts,omitempty"`
	Dirs       []string `json:"dirs,omitempty"`
	Names      []string `json:"names,omitempty"` // Kafka's settings, or a missing class, that the exception names
}

// LogLine is a line of a server log.
type LogLine struct {
	// Time is by the clock of the node that logged it, and has no zone: "2027-01-15 12:00:00.000".
	Time string `json:"time"`
	File string `json:"file"`
	Line int    `json:"line"`
}

// LogKind is a kind of [LogEvent]. docs/server-logs.md lists them, with their parties and causes.
type LogKind string
