package serverlog

import (
	"fmt"
	"math"
	"time"
)

// Window is the period whose records count: from Since up to, but not including, Until. A zero end is open. A record
// with no zone is taken to be in the zone of the end that it is compared with.
type Window struct{ Since, Until time.Time }

func (w Window) isSet() bool { return !w.Since.IsZero() || !w.Until.IsZero() }

func (w Window) String() string {
	const layout = time.DateTime + " -07:00"
	switch {
	case w.Until.IsZero():
		return "since " + w.Since.Format(layout)
	case w.Since.IsZero():
		return "before " + w.Until.Format(layout)
	}
	return fmt.Sprintf("from %s to %s", w.Since.Format(layout), w.Until.Format(layout))
}

// windowPosition says whether a record is before, in or after the window.
type windowPosition int8

const (
	inWindow windowPosition = iota
	beforeWindow
	afterWindow
)

// bounds is a window in the form that records are compared with.
type bounds struct{ since, until timestamp }

func (w Window) bounds() bounds {
	end := func(t time.Time, open millis) timestamp {
		if t.IsZero() {
			return timestamp{clock: open}
		}
		_, seconds := t.Zone()
		offset := millis(seconds) * second
		return timestamp{clock: millis(t.UnixMilli()) + offset, offset: offset, zoned: true}
	}
	return bounds{end(w.Since, math.MinInt64), end(w.Until, math.MaxInt64)}
}

func (b bounds) position(s timestamp) windowPosition {
	switch {
	case s.before(b.since):
		return beforeWindow
	case s.before(b.until):
		return inWindow
	}
	return afterWindow
}

// span holds the times of the first and last server records, and whether any record was in the window.
type span struct {
	first, last millis
	anyInWindow bool
}

func (s *span) add(at place) {
	if s.first == 0 || at.time < s.first {
		s.first = at.time
	}
	s.last = max(s.last, at.time)
	s.anyInWindow = s.anyInWindow || at.position == inWindow
}
