package serverlog

import (
	"bytes"
	"time"
)

// millis is a time as a node's clock showed it, in milliseconds since 1970.
type millis int64

const (
	second millis = 1000
	minute        = 60 * second
	hour          = 60 * minute
)

func (m millis) String() string {
	return time.UnixMilli(int64(m)).UTC().Format("2006-01-02 15:04:05.000")
}

// timestamp is a record's time as it was written. Most layouts have no zone.
type timestamp struct {
	clock, offset millis
	zoned         bool
}

// before compares instants if both timestamps have a zone, and wall clocks otherwise.
func (s timestamp) before(other timestamp) bool {
	if s.zoned && other.zoned {
		return s.clock-s.offset < other.clock-other.offset
	}
	return s.clock < other.clock
}

const timestampShape = "0000-00-00 00:00:00"

func startsWithTimestamp(text []byte) bool {
	if len(text) < len(timestampShape) {
		return false
	}
	for i, c := range text[:len(timestampShape)] {
		if want := timestampShape[i]; c != want && (want != '0' || !isDigit(c)) && (want != ' ' || c != 'T') {
			return false
		}
	}
	return true
}

// cutTimestamp cuts a leading date and time from text, with its zone if it has one.
func cutTimestamp(text []byte) (s timestamp, rest []byte, ok bool) {
	if !startsWithTimestamp(text) {
		return s, nil, false
	}
	twoDigits := func(at int) int { return int(text[at]-'0')*10 + int(text[at+1]-'0') }
	year, month, day := twoDigits(0)*100+twoDigits(2), time.Month(twoDigits(5)), twoDigits(8)
	date := time.Date(year, month, day, twoDigits(11), twoDigits(14), twoDigits(17), 0, time.UTC)
	s.clock = millis(date.UnixMilli())
	rest = text[len(timestampShape):]
	if hasPrefix(rest, ",") || hasPrefix(rest, ".") {
		rest = rest[1:]
		for unit := millis(100); len(rest) > 0 && isDigit(rest[0]); unit, rest = unit/10, rest[1:] {
			s.clock += millis(rest[0]-'0') * unit
		}
	}
	if hasPrefix(rest, " +") || hasPrefix(rest, " -0") || hasPrefix(rest, " -1") {
		rest = rest[1:]
	}
	if hasPrefix(rest, "Z") {
		s.zoned = true
		rest = rest[1:]
	} else if hasPrefix(rest, "+") || hasPrefix(rest, "-") {
		zone := rest
		rest = bytes.TrimLeft(rest, "+-:0123456789")
		s.offset, s.zoned = parseOffset(zone[:len(zone)-len(rest)])
	}
	return s, skipClosing(rest), true
}

// parseOffset reads +02, +0200 or +02:00.
func parseOffset(zone []byte) (millis, bool) {
	if len(zone) < len("+02") {
		return 0, false
	}
	hours, ok := leadingNumber(zone[1:3])
	minutes, _ := leadingNumber(bytes.TrimPrefix(zone[3:], []byte(":")))
	offset := millis(hours)*hour + millis(minutes)*minute
	if zone[0] == '-' {
		offset = -offset
	}
	return offset, ok
}
