package logging

import (
	"cmp"
	"slices"
	"strings"
)

// propertyList holds the lines of a properties file, or those below some prefix with the prefix removed.
type propertyList []property

// take removes and returns the lines below a prefix.
func (lines *propertyList) take(prefix string) propertyList {
	var taken propertyList
	*lines = slices.DeleteFunc(*lines, func(p property) bool {
		key, below := strings.CutPrefix(p.key, prefix+".")
		if below {
			taken = append(taken, property{key, p.value, p.line})
		}
		return below
	})
	return taken
}

func (lines propertyList) get(key string) property {
	if at := slices.IndexFunc(lines, func(p property) bool { return p.key == key }); at >= 0 {
		return lines[at]
	}
	return property{}
}

// ids returns the distinct first parts of the dotted keys.
func (lines propertyList) ids() []string {
	var ids []string
	for _, p := range lines {
		if id, _, dotted := strings.Cut(p.key, "."); dotted && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// listedIDs returns the ids that a line such as appenders=a,b lists; log4j2 then reads no others. If there is no such
// line, or its value is unknown, it returns all the ids.
func (lines propertyList) listedIDs(listing property) []string {
	if listing.key == "" || !isKnown(listing.value) {
		return lines.ids()
	}
	return splitList(listing.value)
}

// parseProperties reads a log4j2.properties. One structural mistake makes log4j2 refuse the whole file.
func parseProperties(file *configFile) (*element, error) {
	entries, err := file.entries()
	if err != nil {
		return nil, err
	}
	return propertiesElement(file, entries)
}

func propertiesElement(file *configFile, lines propertyList) (*element, error) {
	variables, appenders, loggers := newElement("properties", 1), newElement("appenders", 1), newElement("loggers", 1)
	for _, p := range lines.take("property") {
		attrs := map[string]string{"name": p.key, "value": p.value}
		variables.children = append(variables.children, &element{kind: "property", line: p.line, attrs: attrs})
	}
	appenderLines := lines.take("appender")
	for _, id := range appenderLines.listedIDs(lines.get("appenders")) {
		appenders.children = append(appenders.children, component(appenderLines.take(id), lines.get("appenders").line, 0))
	}
	loggerLines := lines.take("logger")
	for _, id := range loggerLines.listedIDs(lines.get("loggers")) {
		e := loggerComponent("logger", loggerLines.get(id), loggerLines.take(id), lines.get("loggers").line)
		if id != "root" {
			loggers.children = append(loggers.children, e)
		}
	}
	if short, root := lines.get("rootLogger"), lines.take("rootLogger"); short.key != "" || len(root) > 0 {
		loggers.children = append(loggers.children, loggerComponent("root", short, root, 1))
	}
	config := &element{children: []*element{variables, appenders, loggers}}
	if len(lines.take("customLevel")) > 0 {
		config.children = append(config.children, newElement("customlevels", 1))
	}
	for _, id := range lines.ids() {
		if id == "filter" || id == "script" || lines.get(id+".type").key != "" {
			lines.take(id)
		}
	}
	return config, file.checkStructure(appenders, loggers, slices.Concat(appenderLines, loggerLines, lines))
}

// checkStructure returns the first mistake that would make log4j2 refuse the file. leftOver holds the
// lines that no component used.
func (f *configFile) checkStructure(appenders, loggers *element, leftOver propertyList) (err error) {
	for _, p := range leftOver {
		if strings.Contains(p.key, ".") {
			err = cmp.Or(err, f.errorf(p.line, "log4j2 refuses the file: "+
				"this key is not one of its own, or appenders= or loggers= leaves it out"))
		}
	}
	for _, e := range slices.Concat(appenders.children, loggers.all("logger")) {
		if e.attrs["name"] == "" {
			err = cmp.Or(err, f.errorf(e.line, "log4j2 refuses the file: an appender or logger here has no name"))
		}
	}
	appenders.walk(func(e *element) {
		if e.kind == "" {
			err = cmp.Or(err, f.errorf(e.line, "log4j2 refuses the file: a component here has no type"))
		}
	})
	return err
}

func component(lines propertyList, line, depth int) *element {
	if len(lines) > 0 {
		line = lines[0].line
	}
	e := newElement(lines.get("type").value, line)
	if depth == 0 {
		lines.take("filter")
	}
	for _, id := range lines.ids() {
		if depth < maxDepth {
			e.children = append(e.children, component(lines.take(id), line, depth+1))
		}
	}
	for _, p := range lines {
		e.set(p.key, p.value)
	}
	return e
}

// loggerComponent reads a logger. The short form, which has the level and the appenders on one line,
// beats the long form.
func loggerComponent(kind string, short property, lines propertyList, line int) *element {
	e := newElement(kind, cmp.Or(short.line, lines.get("level").line, lines.get("name").line, line))
	for _, key := range []string{"name", "level", "additivity"} {
		e.set(key, lines.get(key).value)
	}
	var refs []string
	for _, p := range lines.take("appenderRef") {
		if _, key, _ := strings.Cut(p.key, "."); key == "ref" {
			refs = append(refs, p.value)
		}
	}
	if short.key != "" {
		e.set("levelAndRefs", short.value)
	}
	for _, ref := range refs {
		e.children = append(e.children, &element{kind: "appenderref", attrs: map[string]string{"ref": ref}})
	}
	return e
}
