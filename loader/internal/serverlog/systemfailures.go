package serverlog

import (
	"bytes"

	"github.com/kafvet/kafvet/cluster"
)

// systemFailures are phrases that the operating system or the log cleaner puts in an exception's message.
var systemFailures = []struct {
	text, cause string
	kind        cluster.LogKind
}{
	{"Too many open files", "descriptors", openFiles},
	{"Map failed", "memory-maps", openFiles},
	{"No space left on device", "disk-full", storageFailure},
	{"Disk quota exceeded", "disk-full", storageFailure},
	{"Input/output error", "io-error", storageFailure},
	{"Read-only file system", "read-only", storageFailure},
	{"offset map is too small to fit", "buffer-too-small", cleanerDeath},
}

// countSystemFailures looks for systemFailures in text that may quote an exception. A failure counts once for each
// record, however often the record quotes it.
func (r *reader) countSystemFailures(text []byte) {
	_, text = cut(text, "Exception")
	if !r.isServer || len(text) == 0 {
		return
	}
	for _, f := range systemFailures {
		if at := bytes.Index(text, []byte(f.text)); at >= 2 && (text[at-1] == '(' || hasPrefix(text[at-2:], ": ")) {
			if r.failureLine != r.at.line {
				r.failureLine = r.at.line
				r.failureRepeat = r.repeats.next(r.at.time, 0)
			}
			r.open.explained = true
			r.count(lineEvent{kind: f.kind, cause: f.cause, repeat: r.failureRepeat})
		}
	}
}
