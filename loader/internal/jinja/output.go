package jinja

import (
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/source"
)

// Piece is some rendered text. It has no line end, unless as its last character.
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
	// printed is the value of the last print tag, and prints the number of those.
	printed Value
	prints  int
}

// write adds a text. Its next lines come from the next lines of the template if it is literal, or of a block's file.
func (e *Engine) write(out *output, text string, template source.Position, from Value, literal bool) {
	if out.size += len(text); out.size > maxOutput {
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

func (p Piece) endsLine() bool { return strings.HasSuffix(p.Text, "\n") }
func (p Piece) isText() bool   { return p.Unknown || strings.TrimSpace(p.Text) != "" }

// lastLine returns the pieces after the last line end.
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
		if piece.endsLine() || piece.isText() {
			return piece.endsLine()
		}
	}
	return true
}

// writeOneOf adds what is known of some alternatives, of which an unknown value picks one.
func (out *output) writeOneOf(alternatives []output, at source.Position) {
	atStart := out.atLineStart()
	var lines []Piece
	anyEnds, allEnd, unfinished := false, true, false
	for _, alternative := range alternatives {
		pieces := alternative.pieces
		out.size += alternative.size
		first, last := slices.IndexFunc(pieces, Piece.endsLine), lastLine(pieces)
		anyEnds, allEnd = anyEnds || first >= 0, allEnd && first >= 0
		unfinished = unfinished || slices.ContainsFunc(last, Piece.isText)
		if pieces = pieces[:len(pieces)-len(last)]; !atStart {
			pieces = pieces[first+1:]
		}
		lines = append(lines, pieces...)
	}
	if !anyEnds {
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
	if unfinished || !atStart && !allEnd { // what follows may or may not start a line
		out.writeUnknown(at)
	}
}
