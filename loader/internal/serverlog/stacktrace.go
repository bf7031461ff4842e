package serverlog

import (
	"bytes"
	"regexp"

	"github.com/kafvet/kafvet/internal/catalog"
)

const causedBy = "Caused by: "

// readStackTraceLine reads a line below a record.
func (r *reader) readStackTraceLine(line []byte) {
	r.countSystemFailures(line)
	r.trackRootCause(line)
}

// readUncaughtException opens a record for what the JVM prints when a thread dies. That line has no timestamp, so it
// takes the previous record's. The death of "main" is a failed start only while the node is starting: later, it may be
// a tool that shares the node's output.
func (r *reader) readUncaughtException(line []byte) {
	thread := between(line, `Exception in thread "`, `" `)
	if thread == nil || !r.isServer {
		return
	}
	r.closeRecord()
	r.at.line = r.lineNumber
	if string(thread) == "main" && r.startup.underWay {
		r.readFailedStart(nil, nil)
		return
	}
	r.keepOpen(lineEvent{kind: otherError})
	r.open.level, r.open.shape = errorLevel, shapeOf([]byte("Exception in thread"))
}

// trackRootCause keeps the open record's first exception, and then replaces it with each "Caused by".
func (r *reader) trackRootCause(line []byte) {
	if r.open.kind == "" {
		return
	}
	before, class, message := cutException(line)
	// The causes of a suppressed exception are indented.
	isCause := bytes.HasSuffix(before, []byte(causedBy)) && !contains(before, "\t")
	if class == nil || r.open.exception != "" && !isCause {
		return
	}
	r.open.exception = safeName(class)
	if r.open.kind == failedStart {
		r.open.describeFailure(class, message)
	}
}

// cutException finds the first exception class in a line that either ends the line, or is followed by
// a colon and a message.
func cutException(line []byte) (before, class, message []byte) {
	for start := 0; start < len(line); {
		word, rest := cut(line[start:], " ")
		class, hasMessage := bytes.CutSuffix(word, []byte(":"))
		if (hasMessage || len(rest) == 0) && isExceptionClass(class) {
			return line[:start], class, rest
		}
		start += len(word) + 1
	}
	return nil, nil, nil
}

func isExceptionClass(word []byte) bool {
	return (bytes.HasSuffix(word, []byte("Exception")) || bytes.HasSuffix(word, []byte("Error"))) &&
		contains(word, ".") && len(leadingJavaName(word)) == len(word)
}

// startCauses are phrases in the exceptions of the usual failed starts.
var startCauses = []struct{ phrase, cause string }{
	{"Address already in use", "port-taken"},
	{"Cannot assign requested address", "foreign-address"},
	{"Failed to acquire lock on file", "dir-locked"},
	{"No readable meta.properties", "not-formatted"},
	{"No `meta.properties` found", "not-formatted"},
	{"Invalid cluster.id", "other-cluster"},
	{"doesn't match stored clusterId", "other-cluster"},
}

var (
	dottedWord     = regexp.MustCompile(`[a-z]+(\.[a-z0-9]+)+`)
	qualifiedClass = regexp.MustCompile(`\b([a-z][a-z0-9_]*[./]){2,}[A-Z][\w$]*`)
)

// describeFailure fills in the cause and the names from an exception's message. The message may quote any setting's
// value, so it takes only what cannot be a secret.
func (e *lineEvent) describeFailure(class, message []byte) {
	message = message[:min(len(message), 2048)]
	for _, c := range startCauses {
		if contains(message, c.phrase) {
			e.cause = c.cause
		}
	}
	for _, word := range dottedWord.FindAll(message, -1) {
		if catalog.LatestKey(catalog.Broker, string(word)) != nil {
			addSorted(&e.names, string(word))
		}
	}
	switch string(class) {
	case "java.lang.ClassNotFoundException", "java.lang.NoClassDefFoundError":
		if missing := qualifiedClass.Find(message); missing != nil {
			addSorted(&e.names, safeName(missing))
		}
	}
}
