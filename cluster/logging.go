package cluster

// Logging is the logging setup of one config file or one running broker.
type Logging struct {
	Kind LoggingKind `json:"kind"`
	File string      `json:"file,omitempty"`
	Node string      `json:"node,omitempty"`
	// Loggers start with the root. For a running broker, most of those that just have their parent's level are left out.
	Loggers []Logger `json:"loggers,omitempty"`
	// Appenders are the appenders that write files. Those that no logger uses are left out.
	Appenders []Appender `json:"appenders,omitempty"`
	Stanzas   []Stanza   `json:"stanzas,omitempty"`
	// Log4jKeyLines are the lines of a Strimzi resource that give log4j 1's keys to log4j2.
	// The other fields are as they would be without those keys.
	Log4jKeyLines []int `json:"log4j_key_lines,omitempty"`
}

// LoggingKind says what a [Logging] was read from.
type LoggingKind string

// The kinds.
const (
	Log4j       LoggingKind = "log4j"
	Log4j2      LoggingKind = "log4j2"
	Logrotate   LoggingKind = "logrotate"
	LiveLoggers LoggingKind = "live"
)

// RootLogger is the name of the logger above all others.
const RootLogger = "root"

// Logger is a named source of log lines. Its parent is the logger with the longest dotted prefix of its name.
type Logger struct {
	Name string `json:"name"`
	Line int    `json:"line,omitempty"`
	// Level is in capitals. It is absent where the logger inherits its parent's, or where it is not known.
	Level    string `json:"level,omitempty"`
	Inherits bool   `json:"inherits,omitempty"`
	// Fallback means that the file gives no valid level, so Level is the logging library's fallback.
	Fallback bool `json:"fallback,omitempty"`
	// Writes names each appender that the logger's lines reach, directly or through its parents.
	// An appender that they reach twice is listed twice.
	Writes []string `json:"writes,omitzero"`
}

// Appender writes a log file.
type Appender struct {
	Name string `json:"name"`
	Line int    `json:"line"`
	// Path shows each unknown part as ${NAME}.
	Path  string   `json:"path,omitempty"`
	Rolls LogRoll  `json:"rolls,omitempty"`
	Limit LogLimit `json:"limit,omitempty"`
	// Idle describes a setting that seems to limit the files but does not.
	Idle string `json:"idle,omitempty"`
}

// LogRoll says when a log file is closed and a new one begun.
type LogRoll string

// The times to roll.
const (
	RollsNever  LogRoll = "never" // while the broker runs
	RollsByTime LogRoll = "time"
	RollsBySize LogRoll = "size" // and maybe by time too
)

// LogLimit says what limits the log files that have been rolled.
type LogLimit string

// The limits.
const (
	NoLimit    LogLimit = "none"
	AgeLimit   LogLimit = "age"
	CountLimit LogLimit = "count"
	SizeLimit  LogLimit = "size"
)

// Stanza is what logrotate does with some of Kafka's files.
type Stanza struct {
	Line int `json:"line"`
	// Paths are globs, and show each unknown part as ${NAME}.
	Paths  []string     `json:"paths"`
	Method RotateMethod `json:"method,omitempty"`
	Limit  LogLimit     `json:"limit,omitempty"`
	// Restarts means that one of its scripts restarts Kafka, which then opens its files anew.
	Restarts bool `json:"restarts,omitempty"`
}

// RotateMethod says what logrotate does to the file that is being written.
type RotateMethod string

// The methods.
const (
	RotateByMove         RotateMethod = "move"
	RotateByCopy         RotateMethod = "copy"
	RotateByCopyTruncate RotateMethod = "copytruncate"
)
