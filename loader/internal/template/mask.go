package template

import (
	"strings"
)

// Branch is one branch of a conditional, or the body of a loop.
type Branch struct {
	// First and Last are the lines of the tags around it.
	First, Last int
	// InLoop means that the branch is a loop's body, or is nested in one.
	InLoop bool
	outer  *Branch
}

// Line is a line with stand-ins for its tags.
type Line struct {
	Text string
	// Branch is the innermost branch in which the line starts, or nil.
	Branch *Branch
	// Conditional means that some of the line's text is inside a branch.
	Conditional bool
	// Erased means that the line had tags, and is blank now that they are replaced.
	Erased bool
}

// Mask returns a file's lines with comment tags dropped, and every other tag replaced by its stand-in. A stand-in must
// not contain a newline. The lines keep their numbers: text after a multi-line tag joins the text before that tag.
func Mask(original []string, standIn func(Tag) string) []Line {
	whole := strings.Join(original, "\n")
	m := masker{original: original, lines: make([]Line, len(original))}
	done := 0
	for _, tag := range Scan(whole) {
		m.addLiteral(whole[done:tag.Offset])
		m.addTag(tag, standIn)
		done = tag.Offset + len(tag.Text)
	}
	m.addLiteral(whole[done:])
	m.flush()
	return m.lines
}

type masker struct {
	original []string
	lines    []Line
	branch   *Branch // the innermost one that is open
	// reading is the index of the input line, and writing that of the output line. They differ after a multi-line tag.
	reading, writing int
	text             strings.Builder
}

func (m *masker) addLiteral(literal string) {
	for {
		piece, rest, more := strings.Cut(literal, "\n")
		m.write(piece)
		if !more {
			return
		}
		m.nextLine()
		m.flush()
		literal = rest
	}
}

func (m *masker) write(piece string) {
	m.text.WriteString(piece)
	if m.branch != nil && strings.TrimSpace(piece) != "" {
		m.lines[m.writing].Conditional = true
	}
}

func (m *masker) nextLine() {
	m.reading++
	m.lines[m.reading].Branch = m.branch
}

func (m *masker) flush() {
	line := &m.lines[m.writing]
	line.Text = m.original[m.writing] // most lines have no tag, and can share the original's memory
	if line.Text != m.text.String() {
		line.Text = m.text.String()
	}
	m.writing = m.reading
	line.Erased = line.Erased && strings.TrimSpace(line.Text) == ""
	m.text.Reset()
}

func (m *masker) addTag(tag Tag, standIn func(Tag) string) {
	switch tag.Kind {
	case Comment:
	case Prints:
		m.write(standIn(tag))
	default:
		m.text.WriteString(standIn(tag))
	}
	for range max(1, tag.blockCount) {
		if (tag.Kind == Ends || tag.Kind == Else) && m.branch != nil {
			m.branch.Last = tag.Line
			m.branch = m.branch.outer
		}
		if tag.Kind == Opens || tag.Kind == Else {
			inLoop := tag.opensLoop || m.branch != nil && m.branch.InLoop
			m.branch = &Branch{First: tag.Line, Last: len(m.lines), InLoop: inLoop, outer: m.branch}
		}
	}
	m.lines[m.writing].Erased = true
	for range strings.Count(tag.Text, "\n") {
		m.nextLine()
		m.lines[m.reading].Erased = true
	}
	if m.reading != m.writing && strings.TrimSpace(m.text.String()) == "" {
		m.flush()
	}
}
