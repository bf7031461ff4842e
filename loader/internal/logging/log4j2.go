package logging

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
)

var (
	plainFileKinds   = []string{"file", "randomaccessfile", "memorymappedfile"}
	rollingFileKinds = []string{"rollingfile", "rollingrandomaccessfile"}
)

// log4j2Config is a log4j2 config in any syntax.
type log4j2Config struct {
	*hierarchy
	variables    map[string]string
	customLevels bool
	rollingFiles []*rollingFile
}

func log4j2Reader(parse func(*configFile) (*element, error)) reader {
	return func(file *configFile) (cluster.Logging, error) {
		root, err := parse(file)
		if err != nil && file.isTemplate() {
			file.addGap("", file.path+" is a template that cannot be read until it is rendered")
			return cluster.Logging{Kind: cluster.Log4j2}, nil
		}
		if err != nil {
			return cluster.Logging{}, err
		}
		return readLog4j2(file, root), nil
	}
}

func readLog4j2(file *configFile, root *element) cluster.Logging {
	c := &log4j2Config{hierarchy: newHierarchy("ERROR"), variables: map[string]string{}}
	c.customLevels = root.first("customlevels", "customlevel") != nil
	root.walk(func(e *element) {
		if e.kind == "include" || e.kind == "select" || strings.HasSuffix(e.kind, "arbiter") {
			file.uncertainLine = cmp.Or(file.uncertainLine, e.line)
		}
	})
	for _, e := range root.first("properties").all("property") {
		c.variables[e.attrs["name"]] = e.attrs["value"]
	}
	if appenders := root.first("appenders"); appenders != nil {
		for _, e := range appenders.children {
			c.addAppender(c.get(e, "name"), c.appender(e))
		}
	}
	for _, e := range root.first("loggers").all("root", "asyncroot") {
		c.loggers[cluster.RootLogger] = c.logger(cluster.RootLogger, e)
	}
	for _, e := range root.first("loggers").all("logger", "asynclogger") {
		c.loggers[c.get(e, "name")] = c.logger(c.get(e, "name"), e)
	}
	c.applyDeletes()
	return c.toLogging(file, cluster.Log4j2)
}

// get returns an attribute with the config's own properties expanded. Other lookups stay unresolved, because they get
// their values only when the broker starts.
func (c *log4j2Config) get(e *element, key string) string {
	if e == nil {
		return ""
	}
	return lookup(func(name string) (string, bool) {
		name, fallback, hasFallback := strings.Cut(name, ":-")
		if format, ok := strings.CutPrefix(name, "date:"); ok {
			return "%d{" + format + "}", true
		}
		if value, ok := c.variables[name]; ok {
			return value, true
		}
		return fallback, hasFallback && !strings.Contains(name, ":")
	}).expand(e.attrs[key])
}

func (c *log4j2Config) logger(name string, e *element) *logger {
	l := &logger{Logger: cluster.Logger{Name: name, Line: e.line}, additive: "true"}
	level := strings.ToUpper(c.get(e, "level"))
	var refs []string
	for _, ref := range e.all("appenderref", "appender-ref") {
		refs = append(refs, c.get(ref, "ref"))
	}
	if short := c.get(e, "levelandrefs"); short != "" {
		parts := splitList(short)
		level, refs = strings.ToUpper(parts[0]), parts[1:]
		if len(refs) == 0 && !isKnown(level) {
			refs = []string{unknownValue}
		}
	}
	l.refs = slices.Compact(slices.Sorted(slices.Values(refs)))
	switch {
	case slices.Contains(levels, level):
		l.Level = level
	case placeholder.MatchString(level), c.customLevels && level != "":
	case name == cluster.RootLogger:
		l.Level, l.Fallback = "ERROR", true
	default:
		l.Inherits = true
	}
	if additive := strings.ToLower(c.get(e, "additivity")); additive != "" {
		l.additive = additive
	}
	return l
}

func (c *log4j2Config) appender(e *element) *appender {
	a := &appender{Appender: cluster.Appender{Line: e.line, Path: c.get(e, "filename")}, toFile: true}
	namesFile := func(e *element) bool { return e.attrs["filename"]+e.attrs["filepattern"] != "" }
	switch {
	case e.kind == "null":
		a.toFile, a.discards = false, true
	case slices.Contains(plainFileKinds, e.kind):
		a.Rolls, a.Limit = cluster.RollsNever, cluster.NoLimit
	case slices.Contains(rollingFileKinds, e.kind):
		c.readRolling(a, e)
	case !isKnown(e.kind) || e.has(namesFile):
		a.unknownReason = unknownClassReason(e.kind)
	default:
		a.toFile = false
		e.walk(func(e *element) {
			if ref := cmp.Or(c.get(e, "ref"), c.get(e, "primary")); ref != "" {
				a.refs = append(a.refs, ref)
			}
		})
	}
	return a
}
