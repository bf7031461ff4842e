package ansible

import (
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/jinja"
	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// These tags wrap a line that an unknown value may leave out, so that the formats read it as they would in a template.
const (
	uncertainStart = "{% if unknown %}\n"
	uncertainEnd   = "{% endif %}\n"
)

// assemble joins the rendered pieces of a template into a file.
func assemble(template source.File, pieces []jinja.Piece) source.File {
	file := source.File{Entry: template.Entry, Mark: template.Mark, Origins: []source.Origin{}}
	continued := false
	for len(pieces) > 0 {
		end := 1 + slices.IndexFunc(pieces, func(p jinja.Piece) bool { return strings.HasSuffix(p.Text, "\n") })
		if end == 0 {
			end = len(pieces)
		}
		line := pieces[:end]
		pieces = pieces[end:]

		text, origin := textOf(line), originOf(line)
		switch uncertain := slices.ContainsFunc(line, func(p jinja.Piece) bool { return p.Uncertain }); {
		case uncertain && continued:
			text = render.Unknown + text
		case uncertain:
			text = uncertainStart + text + uncertainEnd
		}
		continued = strings.HasSuffix(textOf(line), "\\\n")
		file.Text = append(file.Text, text...)
		file.Origins = append(file.Origins, slices.Repeat([]source.Origin{origin}, strings.Count(text, "\n"))...)
	}
	return file
}

// textOf returns the text of one line, including its newline.
func textOf(line []jinja.Piece) string {
	var text strings.Builder
	for _, piece := range line {
		if piece.Unknown {
			text.WriteString(render.Unknown)
		}
		text.WriteString(strings.TrimRight(piece.Text, "\r\n"))
	}
	return text.String() + "\n"
}

// originOf returns where a line's key and value were written.
func originOf(line []jinja.Piece) source.Origin {
	var key, value []jinja.Piece
	inKey := true
	for _, piece := range line {
		before, after := "", piece.Text
		if inKey {
			var found bool
			before, after, found = strings.Cut(piece.Text, "=")
			inKey = !found
			if strings.TrimSpace(before) != "" || piece.Unknown {
				key = append(key, piece)
			}
		}
		if !inKey && (strings.TrimSpace(after) != "" || piece.Text == "") {
			value = append(value, piece)
		}
	}
	return source.Origin{Key: positionOf(key, line), Value: positionOf(value, line)}
}

// positionOf returns where a line's key or value was written. If a single piece gave all of it, that is where the piece
// came from. Otherwise it is the template's line.
func positionOf(part, line []jinja.Piece) source.Position {
	switch {
	case len(part) == 0:
		return line[0].Template
	case len(part) == 1 && part[0].From.File != "":
		return part[0].From
	}
	return part[0].Template
}
