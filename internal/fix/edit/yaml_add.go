package edit

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

// quoteFor returns the quote to put around new values in a map. It returns none if the map has a bare number or
// boolean, which shows that it accepts those. A boolean environment variable is always quoted, as some releases of
// Compose refuse a bare one.
func (r yamlReader) quoteFor(m *yaml.Node, settings []Setting) string {
	quote, hasBare := "", false
	for i := 1; i < len(m.Content); i += 2 {
		quote = cmp.Or(quote, quoteOf(m.Content[i]))
		hasBare = hasBare || m.Content[i].Tag == "!!int" || m.Content[i].Tag == "!!bool"
	}
	isBooleanVariable := func(s Setting) bool {
		return s.Key == strings.ToUpper(s.Key) && (s.Value == "true" || s.Value == "false")
	}
	if hasBare && !slices.ContainsFunc(settings, isBooleanVariable) {
		return ""
	}
	return cmp.Or(quote, `"`)
}

// addToMap adds settings to a map, and quotes their keys in the same way as the model key.
func (r yamlReader) addToMap(m, model *yaml.Node, settings []Setting, quote string) (Edit, error) {
	return r.addEntries(m, mapEntries(settings, quoteOf(model), quote)), nil
}

func mapEntries(settings []Setting, keyQuote, quote string) []string {
	return formatEach(settings, func(s Setting) string {
		return keyQuote + s.Key + keyQuote + ": " + quote + s.Value + quote
	})
}

// addEntries puts lines at the end of a block map, or entries at the start of a flow map.
func (r yamlReader) addEntries(m *yaml.Node, entries []string) Edit {
	if isFlow(m) {
		return r.addToFlow(m, entries)
	}
	key, value := m.Content[len(m.Content)-2], m.Content[len(m.Content)-1]
	depth := key.Column - 1
	last := r.lastLine(key.Line, depth)
	if value.Kind == yaml.SequenceNode && !isFlow(value) { // its dashes may stand right below the key
		last = r.lastLine(value.Content[len(value.Content)-1].Line, depth)
	}
	return r.insertBelow(last, indented(strings.Repeat(" ", depth), entries))
}

func (r yamlReader) addToList(list *yaml.Node, items []string) (Edit, error) {
	if isFlow(list) {
		return r.addToFlow(list, items), nil
	}
	return r.appendLines(list, indented(r.itemPrefix(list), items))
}

// itemPrefix returns the text before the last item of a block list on its line, normally the indent and the dash.
func (r yamlReader) itemPrefix(list *yaml.Node) string {
	item := list.Content[len(list.Content)-1]
	line := r.line(min(item.Line, r.count()))
	return line[:min(item.Column-1, len(line))]
}

func (r yamlReader) appendLines(list *yaml.Node, added []string) (Edit, error) {
	prefix := r.itemPrefix(list)
	if strings.TrimSpace(prefix) != "-" {
		return Edit{}, ErrNoPlace
	}
	return r.insertBelow(r.lastLine(list.Content[len(list.Content)-1].Line, strings.Index(prefix, "-")), added), nil
}

// addVariables adds to a container's env, where Kubernetes takes only strings.
func (r yamlReader) addVariables(list, model *yaml.Node, settings []Setting) (Edit, error) {
	nameKey, name := entry(model, "name")
	var added []string
	for _, s := range settings {
		fields := slices.Concat(
			mapEntries([]Setting{{"name", s.Key}}, quoteOf(nameKey), quoteOf(name)),
			mapEntries([]Setting{{"value", s.Value}}, quoteOf(nameKey), cmp.Or(quoteOf(member(model, "value")), `"`)))
		if isFlow(model) || isFlow(list) {
			added = append(added, "{"+strings.Join(fields, ", ")+"}")
		} else {
			prefix := r.itemPrefix(list)
			added = append(added, prefix+fields[0], strings.Repeat(" ", len(prefix))+fields[1])
		}
	}
	if isFlow(model) || isFlow(list) {
		return r.addToList(list, added)
	}
	return r.appendLines(list, added)
}

// addToFlow inserts at the start, because the parser does not tell where a flow map or list ends.
func (r yamlReader) addToFlow(n *yaml.Node, items []string) Edit {
	if len(n.Content) == 0 {
		e := r.insert(min(r.offset(n)+1, len(r.text)), strings.Join(items, ", "))
		e.Exclusive = true
		return e
	}
	first := r.offset(n.Content[0])
	if line := r.lineAt(first); r.startsLine(first) && line > 1 {
		return r.insertBelow(line-1, indented(r.indent(line), strings.Split(strings.Join(items, ",\n")+",", "\n")))
	}
	return r.insert(first, strings.Join(items, ", ")+", ")
}

// addAtPath adds settings to the map at a path below m, and creates the part of the path that is missing.
func (r yamlReader) addAtPath(m *yaml.Node, path []string, settings []Setting, quote string) (Edit, error) {
	indentStep, keyQuote := "  ", ""
	for ; len(path) > 0; path = path[1:] {
		if len(m.Content) > 0 {
			keyQuote = quoteOf(m.Content[0])
		}
		key, value := entry(m, path[0])
		switch {
		case key == nil:
			e := r.addEntries(m, nested(path, mapEntries(settings, keyQuote, quote), keyQuote, indentStep, isFlow(m)))
			e.Exclusive = true
			return e, nil
		case value.Tag == "!!null" && value.Value == "" && !isFlow(m):
			added := nested(path[1:], mapEntries(settings, keyQuote, quote), keyQuote, indentStep, false)
			e := r.insertBelow(min(key.Line, r.count()), indented(strings.Repeat(" ", key.Column-1)+indentStep, added))
			e.Exclusive = len(path) > 1
			return e, nil
		case value.Kind != yaml.MappingNode:
			return Edit{}, ErrNoPlace
		case !isFlow(value):
			indentStep = strings.Repeat(" ", max(1, value.Content[0].Column-key.Column))
		}
		m = value
	}
	return r.addEntries(m, mapEntries(settings, keyQuote, quote)), nil
}

// nested wraps entries in a map for each key of a path.
func nested(path, entries []string, keyQuote, indentStep string, flow bool) []string {
	for _, key := range slices.Backward(path) {
		key = keyQuote + key + keyQuote + ":"
		if flow {
			entries = []string{key + " {" + strings.Join(entries, ", ") + "}"}
		} else {
			entries = append([]string{key}, indented(indentStep, entries)...)
		}
	}
	return entries
}
