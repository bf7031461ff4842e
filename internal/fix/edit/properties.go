package edit

import (
	"regexp"
	"strings"
)

var (
	// assignmentLine matches a line of properties, of an env file, or of YAML that is embedded in a string.
	assignmentLine = regexp.MustCompile(`^(\s*(?:export\s+|-\s+)?)["']?([\w.-]+)["']?(\s*[=:]\s*|\s+)(.*?)\s*$`)
	quotedOrBare   = regexp.MustCompile(`^(?:"([^"]*)"|'([^']*)'|(.*?))(?:\s+#.*)?$`)
	// These match within a line: an option of kafka-server-start.sh, and an entry of JSON or of a flow map in a string.
	overrideOption = regexp.MustCompile(`--override[\s=]+["']?([\w.-]+)=([\w.,-]+)`)
	flowEntry      = regexp.MustCompile(`([\w.-]+)["']?:\s*["']?([\w.-]+)["']?\s*[,}]`)
)

// readProperties reads a properties file or an env file. New lines go at its end, outside any block of a template.
func (f *File) readProperties() {
	last := f.count()
	if last > 1 && f.line(last) == "" {
		last--
	}
	f.readText(1, last, func(int) int { return last })
}

// readEmbedded reads the lines of a block scalar or a heredoc. The text may be a script, so new lines go right below an
// existing setting and not at the end.
func (f *File) readEmbedded(first, last int) {
	f.readText(first, last, func(line int) int { return line })
}

// readText reads a range of lines as java.util.Properties does. Given a setting's last line, insertAfter returns the
// line below which to add other settings.
func (f *File) readText(first, last int, insertAfter func(line int) int) {
	for n := first; n <= last; n++ {
		f.readInline(span{f.start(n), f.end(n)})
	}
	for n := first; n <= last; n++ {
		start := n
		if text := strings.TrimLeft(f.line(n), blanks); text == "" || text[0] == '#' || text[0] == '!' {
			continue
		}
		for n < last && hasContinuation(f.line(n)) {
			n++
		}
		f.readAssignment(start, n, insertAfter(n))
	}
}

func (f *File) readAssignment(first, last, insertAfter int) {
	m := assignmentLine.FindStringSubmatchIndex(f.line(first))
	if m == nil {
		return
	}
	group := func(i int) span { return span{f.start(first) + m[2*i], f.start(first) + m[2*i+1]} }
	a := &assignment{key: group(2)}
	switch value := group(4); {
	case first == last:
		a.value = f.unquoted(value)
	case f.textAt(value) == `\` && last == first+1:
		start := f.start(last) + len(f.indent(last))
		a.value = span{start, start + len(strings.Trim(f.line(last), blanks))}
	}
	lead, separator := f.textAt(group(1)), f.textAt(group(3))
	if strings.Contains(separator, "  ") && strings.Contains(separator, "=") { // the padding suits only this key
		separator = " = "
	}
	a.add = func(settings []Setting) (Edit, error) {
		added := formatEach(settings, func(s Setting) string { return lead + s.Key + separator + s.Value })
		if hasContinuation(f.line(insertAfter)) { // end the continued value with an empty line first
			added = append([]string{""}, added...)
		}
		return f.insertBelow(insertAfter, added), nil
	}
	f.record(a)
}

// unquoted returns a value without its quotes and the comment after it.
func (f *File) unquoted(value span) span {
	m := quotedOrBare.FindStringSubmatchIndex(f.textAt(value))
	for i := 2; i < len(m); i += 2 {
		if m[i] >= 0 {
			return span{value.start + m[i], value.start + m[i+1]}
		}
	}
	return span{}
}

func (f *File) readInline(text span) {
	for _, pattern := range []*regexp.Regexp{overrideOption, flowEntry} {
		for _, m := range pattern.FindAllStringSubmatchIndex(f.textAt(text), -1) {
			key, value := span{text.start + m[2], text.start + m[3]}, span{text.start + m[4], text.start + m[5]}
			f.record(&assignment{key: key, value: value})
		}
	}
}

// hasContinuation reports whether a line ends in a backslash that is not itself escaped.
func hasContinuation(line string) bool { return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1 }
