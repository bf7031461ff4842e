package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kafvet/kafvet/loader"
)

// logFlags say which server logs to read.
type logFlags struct {
	paths        []string
	since, until logTime
}

func (l *logFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&l.paths, "logs", nil,
		"read the server logs at `PATH`: a file, a folder, or - for stdin; repeatable")
	flags.Var(&l.since, "logs-since",
		"count only log records from `TIME` on: a date, a date and time, or an age such as 24h or 7d")
	l.until.endOfDay = true
	flags.Var(&l.until, "logs-until", "count only log records before `TIME`; a date includes that day")
}

func (l *logFlags) apply(opts *loader.Options) error {
	since, until := l.since.time, l.until.time
	switch {
	case len(l.paths) == 0 && (!since.IsZero() || !until.IsZero()):
		return errors.New("--logs-since and --logs-until need --logs; a snapshot's events cannot be cut to a time")
	case !until.IsZero() && !since.Before(until):
		return fmt.Errorf("--logs-since %s is not before --logs-until %s", &l.since, &l.until)
	}
	opts.Logs, opts.LogsSince, opts.LogsUntil = l.paths, since, until
	return nil
}

// logTime is a flag for the start or the end of the period whose log records count.
type logTime struct {
	text string
	time time.Time
	// endOfDay means that a date alone stands for the end of that day.
	endOfDay bool
}

func (t *logTime) String() string { return t.text }

func (t *logTime) Type() string { return "time" }

func (t *logTime) Set(text string) (err error) {
	t.text = text
	t.time, err = parseLogTime(text, time.Now(), t.endOfDay)
	return err
}

// parseLogTime reads an age, a date, or a date and time. A time with no zone is in the zone of now.
func parseLogTime(text string, now time.Time, endOfDay bool) (time.Time, error) {
	if age, err := time.ParseDuration(text); err == nil && age > 0 {
		return now.Add(-age), nil
	}
	if number, ok := strings.CutSuffix(text, "d"); ok {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil && days > 0 {
			return now.AddDate(0, 0, -int(days)), nil
		}
	}
	if day, err := time.ParseInLocation(time.DateOnly, text, now.Location()); err == nil {
		if endOfDay {
			day = day.AddDate(0, 0, 1)
		}
		return day, nil
	}
	for _, layout := range []string{"2006-01-02T15:04", "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", time.RFC3339} {
		if t, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), now.Location()); err == nil {
			return t, nil
		}
	}
	return time.Time{}, errors.New(`give a date (2027-01-15), a date and time ("2027-01-15 12:00") or an age (24h, 7d)`)
}
