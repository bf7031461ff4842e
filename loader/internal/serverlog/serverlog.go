// Package serverlog reduces the logs of Kafka's brokers and controllers to
// events. It streams them, in memory that does not depend on their size.
package serverlog

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
)

// Result is what [Read] found in a set of logs.
type Result struct {
	// Events is nil if no line came from a Kafka server.
	Events []cluster.LogEvent
	// A gap with no resource applies to the whole cluster.
	Gaps    []cluster.Gap
	Assumed []string
}

// scan holds the state that is shared by all the log files of one cluster.
type scan struct {
	window    Window
	bounds    bounds
	span      span
	tally     tally
	restarts  restarts
	routine   routineErrors
	starts    starts
	migration migration
	coverage  coverage
	buffer    *bufio.Reader

	created, createdLogs createdTopics

	sawServer bool     // some line came from a Kafka server
	losses    []string // why lines could not be read; each becomes a gap
	skipped   []string // the files with no line from a Kafka server
	truncated []string // the first truncated line of each file, as FILE:LINE
}

// Read reads files, which must be in the order that [Find] returned. If some lines cannot be read, the result has a gap
// for them and the events from all the others.
func Read(ctx context.Context, files []File, window Window) Result {
	s := &scan{
		window: window, bounds: window.bounds(), tally: newTally(),
		created: createdTopics{}, createdLogs: createdTopics{},
		routine: routineErrors{series: map[uint64]*errorSeries{}},
		buffer:  bufio.NewReaderSize(nil, maxLine),
	}
	for _, f := range files {
		s.readFile(ctx, f)
		if ctx.Err() != nil {
			s.losses = append(s.losses, f.Path+": interrupted before the logs were all read")
			break
		}
	}
	s.restarts.flush(&s.tally)
	s.routine.flush(&s.restarts, &s.tally)
	s.starts.flush(&s.tally)
	s.migration.flush(&s.tally)
	return s.result(files)
}

func (s *scan) readFile(ctx context.Context, f File) {
	text := f.open(ctx)
	defer text.Close() //nolint:errcheck // closing a pipe never fails
	s.buffer.Reset(text)
	r := newReader(s, f.Path)
	err := r.readLines(s.buffer)
	s.sawServer = s.sawServer || r.sawServer
	s.coverage.addFile(f.Path, r.logs)

	switch {
	case ctx.Err() != nil:
		return
	case err != nil && r.lineNumber == 0:
		s.losses = append(s.losses, fmt.Sprintf("%s: %v", f.Path, withoutPath(err)))
	case err != nil:
		s.losses = append(s.losses,
			fmt.Sprintf("%s:%d: %v; the events up to this line are kept", f.Path, r.lineNumber, withoutPath(err)))
	case r.sawServer || r.sawUnreadJSON || r.isBlank:
	case f.mustBeServerLog() && r.damage.lines == 0:
		s.losses = append(s.losses, f.Path+": "+noServerLines)
	case f.mustBeServerLog():
		s.losses = append(s.losses,
			fmt.Sprintf("%s:%d: %s, and no line of a Kafka server", f.Path, r.damage.first, r.damage.what))
	default:
		s.skipped = append(s.skipped, f.Path)
	}
	if (r.sawServer || r.sawUnreadJSON) && r.damage.lines > 0 {
		s.losses = append(s.losses, fmt.Sprintf("%s:%d: %s", f.Path, r.damage.first, r.damage))
	}
	if r.sawServer && r.firstTruncated > 0 {
		s.truncated = append(s.truncated, fmt.Sprintf("%s:%d", f.Path, r.firstTruncated))
	}
}

const noServerLines = "it has no line from a Kafka broker or controller; " +
	"kafvet reads layouts that have the date, the level and the logger"

func (s *scan) result(files []File) Result {
	var result Result
	if !s.sawServer && len(s.losses) == 0 {
		names := make([]string, len(files))
		for i, f := range files {
			names[i] = f.Path
		}
		why := noServerLines
		if len(s.skipped) == 0 {
			why = "it is empty"
		}
		s.losses = append(s.losses, firstFew(names)+": "+why)
	}
	if s.sawServer && !s.span.anyInWindow {
		s.losses = append(s.losses,
			fmt.Sprintf("the logs have no record %s; they run from %s to %s", s.window, s.span.first, s.span.last))
	}
	for _, reason := range s.losses {
		gap := cluster.Gap{Section: cluster.LogEvents, Cause: cluster.Unreadable, Reason: reason}
		result.Gaps = append(result.Gaps, gap)
	}
	if !s.sawServer {
		return result
	}
	result.Events = s.tally.events()
	result.Gaps = append(result.Gaps, s.coverage.gaps()...)
	s.createdLogs.markResolved(result.Events)
	s.created.markResolved(result.Events) // last, because its time is exact: a log is also created when a replica moves
	if s.window.isSet() {
		result.Assumed = append(result.Assumed,
			fmt.Sprintf("only log records %s count, and those with no zone are in that one", s.window))
	}
	if len(s.skipped) > 0 {
		result.Assumed = append(result.Assumed, "not a Kafka server's log: "+firstFew(s.skipped))
	}
	if len(s.truncated) > 0 {
		result.Assumed = append(result.Assumed,
			"no event past the first 1 MiB of a line that is too long: "+firstFew(s.truncated))
	}
	if s.routine.overflowed {
		result.Assumed = append(result.Assumed, "no lasting error among the routine errors that were too many to track")
	}
	return result
}

// withoutPath describes an error without its path, for messages that already start with the file's name.
func withoutPath(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return "cannot read: " + pathErr.Err.Error()
	}
	return err.Error()
}

func firstFew(names []string) string {
	const few = 3
	if len(names) > few {
		names = append(slices.Clone(names[:few]), fmt.Sprintf("and %d more", len(names)-few))
	}
	return strings.Join(names, ", ")
}
