package serverlog

import (
	"bytes"
	"slices"
	"unicode"
)

// level is a record's log level. TRACE counts as DEBUG, and FATAL as ERROR.
type level int8

const (
	debugLevel level = iota
	infoLevel
	warnLevel
	errorLevel
)

// record is the first line of a log4j record. It may follow any prefix, and be in any of these layouts:
//
//	[date] LEVEL message (logger)                  Kafka, and Confluent's packages and images
//	date LEVEL message (logger) [thread]           Strimzi with Kafka 3
//	date LEVEL [thread] Logger:line - message      Strimzi with Kafka 4
//	[LEVEL] date [thread] logger method - message  Confluent for Kubernetes
//	date [thread] LEVEL logger: message            and others that put the logger first
type record struct {
	prefix []byte
	time   timestamp
	level  level
	// context is what Kafka puts in brackets before a message, such as "Partition orders-0 broker=1".
	context, message []byte
	leadingLogger    []byte
}

const maxPrefix = 400

func (r *record) parse(line []byte) bool {
	head := line[:min(len(line), maxPrefix)]
	for from := len("0000"); from < len(head); from++ {
		dash := bytes.IndexByte(head[from:], '-')
		if dash < 0 {
			break
		}
		from += dash
		if start := from - len("0000"); r.parseAt(line, start) {
			return true
		}
	}
	return false
}

// parseAt parses a record whose date begins at start. It returns false if there is no date, or if the date is one that
// a container runtime added.
func (r *record) parseAt(line []byte, start int) bool {
	time, rest, ok := cutTimestamp(line[start:])
	if !ok {
		return false
	}
	r.prefix, r.time = bytes.TrimSuffix(line[:start], []byte("[")), time
	if open := bytes.LastIndexByte(r.prefix, '['); open >= 0 {
		if after, ok := r.cutLevel(r.prefix[open:]); ok && len(after) == 0 {
			r.prefix = r.prefix[:open]
			r.parseText(rest)
			return true
		}
	}
	text, ok := r.cutLevel(rest)
	if thread, after := cutBrackets(rest); !ok && thread != nil && !startsWithTimestamp(thread) {
		text, ok = r.cutLevel(after)
	}
	if !ok || startsWithTimestamp(text) {
		return false
	}
	r.parseText(text)
	return true
}

func (r *record) cutLevel(text []byte) ([]byte, bool) {
	if hasPrefix(text, "[") {
		text = text[1:]
	}
	end := 0
	for end < len(text) && 'A' <= text[end] && text[end] <= 'Z' {
		end++
	}
	rest := skipClosing(text[end:])
	return rest, r.setLevel(text[:end]) && len(rest) < len(text[end:])
}

func (r *record) setLevel(name []byte) bool {
	switch string(name) {
	case "DEBUG", "TRACE":
		r.level = debugLevel
	case "INFO":
		r.level = infoLevel
	case "WARN":
		r.level = warnLevel
	case "ERROR", "FATAL":
		r.level = errorLevel
	default:
		return false
	}
	return true
}

// parseText parses what follows the date and the level.
func (r *record) parseText(text []byte) {
	r.context, r.message = cutBrackets(text)
	if logger, rest := cutLogger(r.message); logger != nil { // so the brackets held the thread
		r.leadingLogger = logger
		r.setMessage(rest)
	} else {
		r.cutInnerContext()
	}
}

func (r *record) setMessage(text []byte) {
	r.context, r.message = cutBrackets(text)
	r.cutInnerContext()
}

func (r *record) cutInnerContext() {
	if inner, rest := cutBrackets(r.message); inner != nil {
		r.context, r.message = inner, rest
	}
}

// cutLogger cuts off a logger's name that stands before the message.
func cutLogger(text []byte) (logger, rest []byte) {
	logger, rest = cut(text, " ")
	switch _, line := cut(logger, ":"); {
	case hasPrefix(rest, "- ") && (len(line) > 0 || bytes.IndexByte(logger, '.') > 0):
		return logger, rest[len("- "):]
	case !hasPrefix(logger, "kafka.") && !hasPrefix(logger, "org.apache.") && !hasPrefix(logger, "state.change."):
		return nil, text
	}
	rest = bytes.TrimLeft(rest, " :")
	if _, afterMethod := cut(rest, " "); hasPrefix(afterMethod, "- ") {
		rest = afterMethod
	}
	return logger, bytes.TrimPrefix(rest, []byte("- "))
}

// cutBrackets cuts a leading "[inner] " or "[inner]: " from text. It leaves "[Group ...]" and "[GroupId ...]" alone,
// because a group's name may contain brackets.
func cutBrackets(text []byte) (inner, rest []byte) {
	if !hasPrefix(text, "[") || hasPrefix(text, "[Group ") || hasPrefix(text, "[GroupId ") {
		return nil, text
	}
	end := bytes.IndexByte(text, ']')
	if end < 0 {
		return nil, text
	}
	return text[1:end], skipClosing(text[end:])
}

func skipClosing(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == ']' || text[0] == ':' || text[0] == '\t') {
		text = text[1:]
	}
	return text
}

// logger returns the text from the logger's name on, or nil if no name is where the layouts put it.
func (r *record) logger() []byte {
	if r.leadingLogger != nil {
		return r.leadingLogger
	}
	for end := len(r.message); end > 0; {
		open := bytes.LastIndexByte(r.message[:end], '(')
		if open > 0 && r.message[open-1] == ' ' {
			// A message of several lines has its logger on the last one, so these parentheses may hold something else.
			rest := r.message[open+1:]
			if name := leadingJavaName(rest); hasPrefix(rest[len(name):], ")") && contains(name, ".") {
				return rest
			}
			break
		}
		end = open
	}
	return nil
}

// serverLoggers are prefixes of logger names that servers use, and that Kafka's clients, Connect and ZooKeeper do not.
var serverLoggers = []string{
	"kafka.", "state.change.logger",
	"org.apache.kafka.controller.", "org.apache.kafka.coordinator.", "org.apache.kafka.image.",
	"org.apache.kafka.metadata.", "org.apache.kafka.raft.", "org.apache.kafka.server.",
	"org.apache.kafka.snapshot.", "org.apache.kafka.storage.",
	// Strimzi's layout has only the class name.
	"LogManager:", "UnifiedLog:", "LocalLog:", "LogCleaner:", "SnapshotEmitter:", "Acceptor:",
	"DataPlaneAcceptor:", "LogDirFailureChannel:",
}

func isServerLogger(name []byte) bool {
	// The Python client logs as kafka.conn and the like. A Java logger has a class name or ".logger" in it.
	java := bytes.ContainsFunc(name, unicode.IsUpper) || contains(name, ".logger")
	return java && slices.ContainsFunc(serverLoggers, func(start string) bool { return hasPrefix(name, start) })
}

// nodeInContext returns the id of the node that logged a record, if the record's context shows it.
func nodeInContext(context []byte) (int32, bool) {
	component, rest := cut(context, " ")
	switch string(component) {
	case "Broker", "BrokerServer", "BrokerLifecycleManager", "KafkaServer", "Controller", "ControllerServer",
		"KRaftMigrationDriver", "QuorumController", "RaftManager", "MetadataLoader", "SnapshotGenerator",
		"SnapshotEmitter", "TransactionCoordinator", "GroupCoordinator":
		return leadingNumber(bytes.TrimPrefix(rest, []byte("id=")))
	case "KafkaRaftServer":
		return numberAfter(rest, "nodeId=")
	case "Partition":
		return numberAfter(rest, " broker=")
	case "ReplicaManager":
		return numberAfter(rest, "broker=")
	case "ReplicaFetcher":
		return numberAfter(rest, "replicaId=")
	case "SocketServer":
		return numberAfter(rest, "nodeId=")
	case "GroupMetadataManager":
		return numberAfter(rest, "brokerId=")
	}
	return 0, false
}
