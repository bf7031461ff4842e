package jinja

import (
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/source"
)

// Piece is a run of rendered text. Only its last character may be a newline.
type Piece struct {
	Text string
	// Unknown means that the piece stands for a text that is not known.
	Unknown bool
	// Uncertain means that an unknown value decides whether the piece is there.
	Uncertain bool
	// Template is the line that printed the piece, and From the line that gave its text.
	Template, From source.Position
}

type output struct {
	pieces []Piece
	size   int
	// lastPrinted is the value of the last print tag, and printCount the number of print tags that have run.
	lastPrinted Value
	printCount  int
}

// write adds a text, one piece per line. The lines of a literal text come from consecutive lines of the template, and
// those of a block value from consecutive lines of its file.
func (e *Engine) write(out *output, text string, template source.Position, from Value, literal bool) {
	out.size += len(text)
	if out.size > maxOutput {
		e.fail(errTooLarge)
	}
	at := from.At
	if from.Block {
		at.Line++
	}
	for line := range strings.Lines(text) {
		if !e.spend(4 * stepCost) {
			return
		}
		piece := Piece{Text: line, Template: template, From: at}
		if at.File == "" {
			piece.From = template
		}
		out.pieces = append(out.pieces, piece)
		if literal {
			template.Line++
		} else if from.Block {
			at.Line++
		}
	}
}

func (out *output) writeUnknown(at source.Position) {
	if last := len(out.pieces) - 1; last < 0 || !out.pieces[last].Unknown {
		out.pieces = append(out.pieces, Piece{Unknown: true, Template: at, From: at})
	}
}

// value returns all the output as one string.
func (out *output) value() Value {
	var text strings.Builder
	for _, piece := range out.pieces {
		if piece.Unknown || piece.Uncertain {
			return unknown
		}
		text.WriteString(piece.Text)
	}
	return Value{Data: text.String()}
}

func (p Piece) endsLine() bool   { return strings.HasSuffix(p.Text, "\n") }
func (p Piece) hasContent() bool { return p.Unknown || strings.TrimSpace(p.Text) != "" }

// lastLine returns the pieces after the last newline.
func lastLine(pieces []Piece) []Piece {
	start := len(pieces)
	for start > 0 && !pieces[start-1].endsLine() {
		start--
	}
	return pieces[start:]
}

// atLineStart reports whether the last line has nothing but blanks so far.
func (out *output) atLineStart() bool {
	for _, piece := range slices.Backward(out.pieces) {
		if piece.endsLine() || piece.hasContent() {
			return piece.endsLine()
		}
	}
	return true
}

// writeOneOf adds what is known of some alternative outputs, when an unknown value decides which one is printed.
func (out *output) writeOneOf(alternatives []output, at source.Position) {
	atStart := out.atLineStart()
	var lines []Piece // the complete lines of all the alternatives
	anyEndsLine, allEndLine, unfinished := false, true, false
	for _, alternative := range alternatives {
		pieces := alternative.pieces
		out.size += alternative.size
		firstEnd := slices.IndexFunc(pieces, Piece.endsLine)
		tail := lastLine(pieces)
		anyEndsLine = anyEndsLine || firstEnd >= 0
		allEndLine = allEndLine && firstEnd >= 0
		unfinished = unfinished || slices.ContainsFunc(tail, Piece.hasContent)
		pieces = pieces[:len(pieces)-len(tail)]
		if !atStart {
			pieces = pieces[firstEnd+1:]
		}
		lines = append(lines, pieces...)
	}
	if !anyEndsLine {
		if unfinished || !atStart {
			out.writeUnknown(at)
		}
		return
	}
	if !atStart {
		out.writeUnknown(at)
		out.pieces = append(out.pieces, Piece{Text: "\n", Template: at, From: at})
	}
	for _, piece := range lines {
		piece.Uncertain = true
		out.pieces = append(out.pieces, piece)
	}
	if unfinished || !atStart && !allEndLine { // what follows may or may not start a line
		out.writeUnknown(at)
	}
}
