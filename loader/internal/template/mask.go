package template

import (
	"strings"
)

// Branch is one branch of a conditional, or the body of a loop.
type Branch struct {
	// First and Last are the lines of the tags around it.
	First, Last int
	// Repeats means that it is a loop, or lies in one.
	Repeats bool
	outer   *Branch
}

// Line is a line with stand-ins for its tags.
type Line struct {
	Text string
	// Branch is the innermost one in which the line starts, or nil.
	Branch *Branch
	// Conditional means that some of its text lies in a branch.
	Conditional bool
	// Erased means that it held tags, and that nothing is left of it.
	Erased bool
}

// Mask returns the lines of a file with a stand-in, which must be of one line, for each tag. Comments are dropped.
// The lines keep their numbers: what follows a tag of several lines joins what stands before it.
func Mask(written []string, standIn func(Tag) string) []Line {
	whole := strings.Join(written, "\n")
	m := masker{written: written, lines: make([]Line, len(written))}
	done := 0
	for _, tag := range Scan(whole) {
		m.copy(whole[done:tag.Offset])
		m.take(tag, standIn)
		done = tag.Offset + len(tag.Text)
	}
	m.copy(whole[done:])
	m.flush()
	return m.lines
}

type masker struct {
	written []string
	lines   []Line
	open    *Branch
	// reading is the index of the line being read, and writing that of the line which gets its text.
	reading, writing int
	text             strings.Builder
}

func (m *masker) copy(literal string) {
	for {
		piece, rest, more := strings.Cut(literal, "\n")
		if m.write(piece); !more {
			return
		}
		m.nextLine()
		m.flush()
		literal = rest
	}
}

func (m *masker) write(piece string) {
	m.text.WriteString(piece)
	if m.open != nil && strings.TrimSpace(piece) != "" {
		m.lines[m.writing].Conditional = true
	}
}

func (m *masker) nextLine() {
	m.reading++
	m.lines[m.reading].Branch = m.open
}

func (m *masker) flush() {
	line := &m.lines[m.writing]
	if line.Text = m.written[m.writing]; line.Text != m.text.String() { // most lines have no tag, and need no copy
		line.Text = m.text.String()
	}
	m.writing = m.reading
	line.Erased = line.Erased && strings.TrimSpace(line.Text) == ""
	m.text.Reset()
}

func (m *masker) take(tag Tag, standIn func(Tag) string) {
	switch tag.Kind {
	case Comment:
	case Prints:
		m.write(standIn(tag))
	default:
		m.text.WriteString(standIn(tag))
	}
	for range max(1, tag.blocks) {
		if (tag.Kind == Ends || tag.Kind == Else) && m.open != nil {
			m.open.Last, m.open = tag.Line, m.open.outer
		}
		if tag.Kind == Opens || tag.Kind == Else {
			repeats := tag.loops || m.open != nil && m.open.Repeats
			m.open = &Branch{First: tag.Line, Last: len(m.lines), Repeats: repeats, outer: m.open}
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
