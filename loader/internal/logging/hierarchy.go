package logging

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/setting"
)

// maxRefs bounds the search through appenders, which may refer to each other in a cycle.
const maxRefs = 100

// levels are in order of severity.
var levels = []string{"ALL", "TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL", "OFF"}

var (
	// plainName matches a name that is safe to report. A stray backslash can pull a line with a password into any value.
	plainName = regexp.MustCompile(`^[\w.$-]+( [\w.$-]+)*$`)
	// placeholder matches a variable of any template language, as opposed to a level that is simply wrong.
	placeholder = regexp.MustCompile(`^[^#]*[$@%{<_]|#\{`)
)

// hierarchy is the loggers and appenders of a log4j or log4j2 config.
type hierarchy struct {
	loggers   map[string]*logger
	appenders map[string]*appender
}

type logger struct {
	cluster.Logger
	refs []string
	// additive is "true", "false", or a value with an unresolved lookup.
	additive string
}

type appender struct {
	cluster.Appender
	toFile, discards bool
	// refs are the appenders that it forwards to.
	refs []string
	// unknownReason says why Rolls or Limit is not known.
	unknownReason string
}

func newHierarchy(rootLevel string) *hierarchy {
	root := &logger{Logger: cluster.Logger{Name: cluster.RootLogger, Line: 1, Level: rootLevel, Fallback: true}}
	return &hierarchy{loggers: map[string]*logger{cluster.RootLogger: root}, appenders: map[string]*appender{}}
}

// ancestry returns the logger that handles a name, followed by its ancestors up to the root.
func (h *hierarchy) ancestry(name string) []*logger {
	var found []*logger
	for end := len(name); end > 0 && name != cluster.RootLogger; end = strings.LastIndexByte(name[:end], '.') {
		if l := h.loggers[name[:end]]; l != nil {
			found = append(found, l)
		}
	}
	return append(found, h.loggers[cluster.RootLogger])
}

// appendersOf returns the appenders that a logger is known to write to, and whether that list is complete.
func (h *hierarchy) appendersOf(name string) (reached []string, complete bool) {
	var queue []string
	reached, complete = []string{}, true
	for _, l := range h.ancestry(name) {
		queue = append(queue, l.refs...)
		if l.additive != "true" {
			complete = isKnown(l.additive)
			break
		}
	}
	for i := 0; i < min(len(queue), maxRefs); i++ {
		switch a := h.appenders[queue[i]]; {
		case !isKnown(queue[i]):
			complete = false
		case a != nil && len(a.refs) > 0 && !a.toFile:
			queue = append(queue, a.refs...)
		case a != nil && !a.discards:
			reached = append(reached, a.Name)
		}
	}
	return reached, complete && len(queue) <= maxRefs
}

func (h *hierarchy) isOff(name string) bool {
	ancestry := h.ancestry(name)
	return ancestry[slices.IndexFunc(ancestry, func(l *logger) bool { return !l.Inherits })].Level == "OFF"
}

// usedAppenders returns the names of the appenders that are known to be written to, and whether that set is complete.
func (h *hierarchy) usedAppenders() (used map[string]bool, complete bool) {
	used, complete = map[string]bool{}, true
	for name := range h.loggers {
		if h.isOff(name) {
			continue
		}
		reached, all := h.appendersOf(name)
		for _, a := range reached {
			used[a] = true
		}
		complete = complete && all
	}
	return used, complete
}

// addAppender stores an appender under the name that loggers use for it.
func (h *hierarchy) addAppender(name string, a *appender) {
	a.Name = name
	if !plainName.MatchString(name) {
		a.Name = fmt.Sprintf("the appender on line %d", a.Line)
	}
	if path.Clean(a.Path) == "/dev/null" {
		a.toFile, a.discards = false, true
	}
	h.appenders[name] = a
}

// toLogging converts the hierarchy to the document's form, and adds the gaps to the file.
func (h *hierarchy) toLogging(file *configFile, kind cluster.LoggingKind) cluster.Logging {
	out := cluster.Logging{Kind: kind}
	if len(file.conditional) > 0 {
		file.uncertainLine = cmp.Or(file.uncertainLine, slices.Min(slices.Collect(maps.Keys(file.conditional))))
	}
	// The uncertain line may give the root a level.
	if root := h.loggers[cluster.RootLogger]; root.Fallback && file.uncertainLine > 0 {
		root.Level, root.Fallback = "", false
	}
	for _, name := range slices.Sorted(maps.Keys(h.loggers)) {
		l := h.loggers[name]
		if !plainName.MatchString(name) {
			file.uncertainLine = cmp.Or(file.uncertainLine, l.Line)
			continue
		}
		if l.Level == "" && !l.Inherits {
			file.addGap(levelKey, "a level comes from a lookup or a template")
		}
		if reached, complete := h.appendersOf(name); complete {
			l.Writes = reached
		} else {
			file.addGap(writesKey, "a logger's appenders come from a lookup or a template")
		}
		if name == cluster.RootLogger {
			out.Loggers = slices.Insert(out.Loggers, 0, l.Logger)
		} else {
			out.Loggers = append(out.Loggers, l.Logger)
		}
	}
	out.Appenders = h.fileAppenders(file)
	if file.uncertainLine > 0 {
		file.addGap("", fmt.Sprintf("%s:%d is a line that could add or change any logger or appender",
			file.path, file.uncertainLine))
	}
	return out
}

func (h *hierarchy) fileAppenders(file *configFile) []cluster.Appender {
	var files []cluster.Appender
	used, complete := h.usedAppenders()
	for _, name := range slices.Sorted(maps.Keys(h.appenders)) {
		a := h.appenders[name]
		if !a.toFile || complete && !used[a.Name] {
			continue
		}
		if !used[a.Name] {
			a.Rolls, a.Limit = "", ""
			a.unknownReason = "a logger's appenders come from a lookup or a template"
		}
		if a.unknownReason != "" {
			file.addGap(limitKey, a.unknownReason)
		}
		if setting.HoldsSecret(a.Path) {
			a.Path = unknownValue
		}
		files = append(files, a.Appender)
	}
	slices.SortStableFunc(files, func(a, b cluster.Appender) int { return cmp.Compare(a.Line, b.Line) })
	return files
}
