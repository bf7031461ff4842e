package logging

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/properties"
)

var (
	loggerKey    = regexp.MustCompile(`^log4j\.(?:logger|category)\.(.+)`)
	builtInClass = regexp.MustCompile(`^org\.apache\.log4j\.(\w+|(net|jdbc|varia|rewrite)\.\w+)$`)
)

// property is a line of a properties file.
type property struct {
	key, value string
	line       int
}

// entries returns the properties in the order of the file. If a key is repeated, only its last line is kept.
func (f *configFile) entries() ([]property, error) {
	if f.mark == textfile.UTF16Mark {
		return nil, f.errorf(1, "the file is saved as UTF-16, in which log4j finds no settings; "+
			"save it as UTF-8 with no byte order mark")
	}
	var found []property
	seen := map[string]bool{}
	for _, e := range slices.Backward(properties.Entries(f.text)) {
		switch {
		case e.Line == 1 && f.mark == textfile.UTF8Mark:
			return nil, f.errorf(1, "the file starts with a byte order mark, which log4j reads as part of this key; "+
				"save it as UTF-8 with no mark")
		case e.Unknown != "" && e.Value == "":
			return nil, f.errorf(e.Line, `Java cannot read this line: \u must be followed by four hexadecimal digits`)
		case !isKnown(unmask(e.Key)):
			f.uncertainLine = e.Line
		case !seen[e.Key]:
			seen[e.Key] = true
			found = append(found, property{e.Key, f.value(e.Line, e.Value), e.Line})
		}
	}
	slices.Reverse(found)
	return found, nil
}

// log4jFile is a log4j.properties, by key.
type log4jFile map[string]property

// get returns a value with its variables expanded. It never expands kafka.logs.dir: Kafka's scripts always set that as
// a system property, which beats the file's value.
func (f log4jFile) get(key string) string {
	return lookup(func(name string) (string, bool) {
		p, ok := f[name]
		return p.value, ok && name != logsDir
	}).expand(f[key].value)
}

// option returns an appender's option, whose first letter may be in either case.
func (f log4jFile) option(prefix, name string) string {
	return cmp.Or(f.get(prefix+"."+name), f.get(prefix+"."+strings.ToLower(name[:1])+name[1:]))
}

// readLog4j reads a file as log4j 1.2 and reload4j do.
func readLog4j(file *configFile) (cluster.Logging, error) {
	entries, err := file.entries()
	if err != nil {
		return cluster.Logging{}, err
	}
	return log4jHierarchy(entries).toLogging(file, cluster.Log4j), nil
}

func log4jHierarchy(entries []property) *hierarchy {
	f, h := log4jFile{}, newHierarchy("DEBUG")
	for _, p := range entries {
		f[p.key] = p
	}
	if root := cmp.Or(f["log4j.rootLogger"], f["log4j.rootCategory"]); root.key != "" {
		h.loggers[cluster.RootLogger] = f.logger(cluster.RootLogger, root)
	}
	for _, p := range entries {
		// log4j.logger.root is not the root logger, and nothing logs to it.
		if m := loggerKey.FindStringSubmatch(p.key); m != nil && m[1] != cluster.RootLogger {
			h.loggers[m[1]] = f.logger(m[1], p)
		}
		if name, ok := strings.CutPrefix(p.key, "log4j.appender."); ok && f.isAppender(name) {
			h.addAppender(name, f.appender(p))
		}
	}
	threshold := slices.Index(levels, strings.ToUpper(f.get("log4j.threshold")))
	for _, l := range h.loggers {
		if l.Level != "" && slices.Index(levels, l.Level) < threshold {
			l.Level, l.Fallback = levels[threshold], false
			l.Line = f["log4j.threshold"].line
		}
	}
	return h
}

// isAppender reports whether log4j.appender.NAME declares an appender. If NAME has dots, the key may instead be an
// option of another appender.
func (f log4jFile) isAppender(name string) bool {
	first, _, dotted := strings.Cut(name, ".")
	if !dotted {
		return true
	}
	return f["log4j.appender."+first].key == "" && strings.HasSuffix(f.get("log4j.appender."+name), "Appender")
}

func (f log4jFile) logger(name string, p property) *logger {
	parts := splitList(f.get(p.key))
	l := &logger{Logger: cluster.Logger{Name: name, Line: p.line}, additive: "true"}
	for _, ref := range parts[1:] {
		if !slices.Contains(l.refs, ref) {
			l.refs = append(l.refs, ref)
		}
	}
	switch level := strings.ToUpper(parts[0]); {
	case slices.Contains(levels, level):
		l.Level = level
	case name != cluster.RootLogger && slices.Contains([]string{"", "INHERITED", "NULL"}, level):
		l.Inherits = true
	case !placeholder.MatchString(level):
		l.Level, l.Fallback = "DEBUG", true
	case len(parts) == 1: // one variable may hold both the level and the appenders
		l.refs = []string{unknownValue}
	}
	if additive := strings.ToLower(f.get("log4j.additivity." + name)); additive == "false" || !isKnown(additive) {
		l.additive = additive
	}
	return l
}

func (f log4jFile) appender(p property) *appender {
	class := f.get(p.key)
	a := &appender{Appender: cluster.Appender{Line: p.line, Path: f.option(p.key, "File")}}
	a.toFile = a.Path != ""
	switch strings.TrimPrefix(class, "org.apache.log4j.") {
	case "varia.NullAppender":
		return &appender{Appender: cluster.Appender{Line: p.line}, discards: true}
	case "FileAppender":
		a.Rolls, a.Limit = cluster.RollsNever, cluster.NoLimit
	case "RollingFileAppender", "varia.ExternallyRolledFileAppender": // by default 10 MB and one backup
		a.Rolls, a.Limit = cluster.RollsBySize, cluster.CountLimit
		return a
	case "DailyRollingFileAppender":
		a.Rolls, a.Limit = cluster.RollsByTime, cluster.NoLimit
		if pattern := f.option(p.key, "DatePattern"); !isKnown(pattern) {
			a.Limit = ""
			a.unknownReason = "a DatePattern comes from a lookup or a template"
		} else if pattern != "" && isCyclicDate(pattern) {
			a.Limit = cluster.CountLimit
		}
	default:
		a.toFile = !builtInClass.MatchString(class) && (a.toFile || strings.Contains(class, "File") || !isKnown(class))
		a.unknownReason = unknownClassReason(class)
		return a
	}
	if a.Limit == cluster.NoLimit && f.option(p.key, "MaxBackupIndex")+f.option(p.key, "MaxFileSize") != "" {
		a.Idle = "a " + strings.TrimPrefix(class, "org.apache.log4j.") + " ignores MaxBackupIndex and MaxFileSize"
	}
	return a
}

func unknownClassReason(class string) string {
	if !plainName.MatchString(class) {
		return "an appender's type comes from a lookup or a template"
	}
	return "kafvet does not know how " + class + " keeps its files"
}
