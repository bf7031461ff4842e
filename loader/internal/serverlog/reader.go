package serverlog

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"unicode/utf8"
)

const (
	maxLine    = 1 << 20
	maxStreams = 1024
	noNode     = -1
)

// reader reads one file.
type reader struct {
	*scan
	path       string
	lineNumber int // of the current line

	// streams has an entry for each container or systemd unit whose output is in the file, by label.
	streams map[string]*stream
	*stream // of the current line

	sawServer      bool // some line came from a Kafka server
	isBlank        bool // there has been nothing but white space so far
	sawUnreadJSON  bool // a server logged JSON that could not be read
	logs           logSet
	damage         damage
	firstTruncated int // the number of the first line that was too long to read whole, or 0

	elections        pendingElections
	repeats          repeatCounter
	departed         departedMembers
	unescaped        []byte
	migrationWaiting bool   // the file's last message about a migration says that it is waiting
	prunedAt         millis // when the routine errors were last pruned
	jsonReader
}

// stream is the state of one process's output.
type stream struct {
	label     string
	isServer  bool // the process is a Kafka broker or controller
	node      int32
	at        place  // where the latest record began
	firstTime millis // the time of the first record
	// failureLine is the line of the last record that quoted one of the systemFailures. failureRepeat is how many such
	// records came before it with the same timestamp.
	failureLine, failureRepeat int
	onZooKeeper                bool
	replay                     replay
	open                       openRecord
	startup                    startup
}

// damage counts the lines of a file that could not be read.
type damage struct {
	lines, first int
	what         string // what is wrong with the first
}

func (d damage) String() string {
	if d.lines == 1 {
		return d.what + "; the other lines were read"
	}
	return fmt.Sprintf("%s; this and %d later lines are lost, and the others were read", d.what, d.lines-1)
}

func newReader(s *scan, path string) *reader {
	first := &stream{node: noNode}
	return &reader{scan: s, path: path, stream: first, streams: map[string]*stream{"": first}, isBlank: true}
}

func (r *reader) readLines(in *bufio.Reader) error {
	defer r.finish()
	end := byte('\n')
	head, _ := in.Peek(64 << 10) // a read error comes back once the lines before it are consumed
	if bytes.IndexByte(head, '\n') < 0 && bytes.IndexByte(head, '\r') >= 0 {
		end = '\r'
	}
	for {
		line, err := in.ReadSlice(end)
		if len(line) > 0 {
			r.lineNumber++
			began := r.parseLine(trimEnd(line))
			if errors.Is(err, bufio.ErrBufferFull) {
				err = r.skipRest(in, end, began)
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// skipRest discards the rest of an overlong line. If the line began a record, nothing is lost: the
// start of a record is what identifies it.
func (r *reader) skipRest(in *bufio.Reader, end byte, began bool) error {
	if !began {
		r.noteDamage("the line is too long (over 1 MiB) and is not a log record")
	} else if r.firstTruncated == 0 {
		r.firstTruncated = r.lineNumber
	}
	for {
		if _, err := in.ReadSlice(end); !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

func (r *reader) noteDamage(what string) {
	r.damage.lines++
	if r.damage.lines == 1 {
		r.damage.first, r.damage.what = r.lineNumber, what
	}
}

// zeroRun marks a page that never reached the disk before a crash.
var zeroRun = make([]byte, 16)

// noBreakSpace stands for spaces in a log that was copied from a web page.
var noBreakSpace = []byte("\u00a0")

// parseLine handles one line of the file, and reports whether a record began in it.
func (r *reader) parseLine(line []byte) bool {
	if r.isBlank && len(bytes.TrimSpace(line)) > 0 {
		r.isBlank = false
	}
	if bytes.Contains(line, noBreakSpace) {
		line = bytes.ReplaceAll(line, noBreakSpace, []byte(" "))
	}
	if len(line) > 0 && line[0] == '{' {
		if r.unescaped = unwrapJSON(r.unescaped[:0], line); len(r.unescaped) > 0 {
			line = r.unescaped
		}
	}
	if start := bytes.Index(line, zeroRun); start >= 0 {
		r.noteDamage("binary data")
		r.parseText(line[:start])
		return r.parseText(line[bytes.LastIndex(line, zeroRun)+len(zeroRun):])
	}
	began := r.parseText(line)
	if !began && isBinary(line) {
		r.noteDamage("binary data")
	}
	return began
}

// parseText is parseLine for a line that has been unwrapped and has no run of zeros.
func (r *reader) parseText(line []byte) bool {
	if r.collectIndentedJSON(line) || hasPrefix(line, "\tat ") { // a stack frame tells nothing
		return false
	}
	var rec record
	if !hasPrefix(line, "{") && rec.parse(line) && !contains(rec.prefix, `{"`) {
		r.readRecord(&rec)
		return true
	}
	if start := bytes.Index(line, []byte(`{"`)); start < 0 {
		r.noteUnreadJSON(line)
	} else if r.readJSONRecords(line[:start], line[start:]) {
		return true
	} else if start == 0 {
		return false // another program's JSON
	}
	r.readContinuation(line)
	return false
}

func (r *reader) readRecord(rec *record) {
	r.selectStream(streamLabel(rec.prefix))
	r.closeRecord()
	r.at = place{rec.time.clock, r.path, r.lineNumber, r.bounds.position(rec.time)}
	if r.firstTime == 0 {
		r.firstTime = r.at.time
	}
	if id, ok := nodeInContext(rec.context); ok {
		r.node, r.isServer = id, true
	}
	r.logs |= stockLogsOf(rec.context)
	matched := r.match(rec)
	r.isServer = r.isServer || matched || isServerLogger(rec.logger())
	if !r.isServer {
		return
	}
	r.sawServer = true
	r.coverage.hasInfo = r.coverage.hasInfo || rec.level == infoLevel
	r.span.add(r.at)
	if rec.level == errorLevel {
		r.openError(rec, matched)
	}
	if rec.level >= warnLevel {
		r.countSystemFailures(rec.message)
	}
	r.trackRootCause(rec.message)
}

// readContinuation reads a line that belongs to the previous record, such as a line of a stack trace.
func (r *reader) readContinuation(line []byte) {
	if !contains(line, "Exception") && !contains(line, "Error") {
		return
	}
	if own := r.streams[string(streamLabel(line))]; own != nil && own.firstTime != 0 {
		r.stream = own
	} else if len(r.streams) > 1 {
		return // the line is from a container that has logged no record
	}
	r.readUncaughtException(line)
	r.readStackTraceLine(line)
}

func (r *reader) selectStream(label []byte) {
	r.stream = r.streams[string(label)]
	if r.stream == nil {
		if len(r.streams) >= maxStreams { // as with a unit that has restarted very often
			r.closeStreams()
		}
		r.stream = &stream{label: string(label), node: noNode}
		r.streams[r.label] = r.stream
	}
}

// closeStreams counts the events that the streams are still holding back, and then forgets the streams.
func (r *reader) closeStreams() {
	for _, label := range slices.Sorted(maps.Keys(r.streams)) {
		r.stream = r.streams[label]
		r.closeRecord()
		r.releaseStartErrors()
	}
	clear(r.streams)
}

func (r *reader) finish() {
	r.endIndentedJSON()
	r.closeStreams()
	r.flushElections()
}

// count tallies an event at the current record. It drops a quorum failure that only follows from a failed start.
func (r *reader) count(e lineEvent) {
	if e.kind != quorumFailure || !r.inFailedStart(r.at) {
		e.at, e.node = r.at, r.node
		r.tally.add(&e)
	}
}

// isBinary reports whether a line is binary data. Text in any encoding is not, even with ANSI colours.
func isBinary(line []byte) bool {
	if bytes.IndexByte(line, 0) >= 0 {
		return true
	}
	return !utf8.Valid(line) && bytes.ContainsFunc(line, func(c rune) bool { return c < ' ' && c != '\t' && c != '\x1b' })
}
