package cluster

// Position is a line of a file.
type Position struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// Line is a line in a node's or a topic's file that does not do what it seems to, with the facts needed to judge it.
// A missing line is reported at the line that declares the node.
type Line struct {
	Node    string  `json:"node"`
	Topic   string  `json:"topic,omitempty"` // set instead of Node
	File    string  `json:"file"`
	Line    int     `json:"line"`
	Problem Problem `json:"problem"`
	// Key and Value are absent where they might hold a secret.
	Key   string `json:"key,omitempty"`
	Value Value  `json:"value,omitzero"`
	// Detail adds to the problem: an explanation, a key or a release. Each [Problem] says which.
	Detail string `json:"detail,omitempty"`
	// Fix says what to change, where that does not follow from the problem.
	Fix string `json:"fix,omitempty"`
	// Reader says who does read the key, if the problem is [Unread].
	Reader Reader `json:"reader,omitempty"`
	// Winner is the value that Kafka uses instead of this line's.
	Winner *Layer `json:"winner,omitempty"`
	// Harmless means that Kafka uses the same value as the line gives.
	Harmless bool `json:"harmless,omitempty"`
}

// Problem says what is wrong with a [Line].
type Problem string

// The problems, and what [Line.Detail] holds for each.
const (
	Invalid      Problem = "invalid"       // Kafka refuses to start. Detail: why
	InvalidLater Problem = "invalid-later" // a release newer than the assumed one refuses it. Detail: which, and why
	Unworkable   Problem = "unworkable"    // Kafka accepts the file, but then fails. Detail: how, as a sentence
	Unresolved   Problem = "unresolved"    // it cannot be validated. Detail: why
	Garbled      Problem = "garbled"       // Kafka reads it differently from how it looks. Detail: how
	Misspelt     Problem = "misspelt"      // Detail: the key that was probably meant
	TopicKey     Problem = "topic-key"     // Detail: the broker key that sets its default, if there is one
	ClientKey    Problem = "client-key"    // Detail: the broker's key for the same thing, if there is one
	NoSuchKey    Problem = "no-such-key"   // it has the prefix of a Kafka key. Detail: the release that lacks it
	CompactOnly  Problem = "compact-only"  // a retention limit on a topic that only compacts
	Removed      Problem = "removed"       // Detail: the release that dropped the key
	TooNew       Problem = "too-new"       // Detail: the release that added the key
	Overruled    Problem = "overruled"     // the image or operator drops it. Detail: why, and what to write instead
	Contested    Problem = "contested"     // another resource declares the topic too, and wins. Detail: this one's owner
	Repeated     Problem = "repeated"      // a later line sets the key again
	Outranked    Problem = "outranked"     // a synonym or a dynamic value wins
	Unread       Problem = "unread"        // this node does not read the key. Detail: who does
	Drifted      Problem = "drifted"       // the running node or topic has another value
	Uncompared   Problem = "uncompared"    // the running node's config was not read
	Absent       Problem = "absent"        // the live cluster has no such node or topic
)

// Reader says who acts on a key that a node ignores.
type Reader string

// The readers.
const (
	ReadByController Reader = "controller"
	ReadByBroker     Reader = "broker"
	ReadOnZooKeeper  Reader = "zookeeper" // only a cluster on ZooKeeper
)

// Waiver is a comment in a file that accepts a rule's findings at the line below it.
type Waiver struct {
	Rule   string `json:"rule"`
	Reason string `json:"reason"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	// Above is the line that the comment applies to, or 0 if there is none.
	Above int `json:"above"`
}
