package format

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/source"
)

var ignoreComment = regexp.MustCompile(`^(?:[#!]|//)\s*kafvet:ignore\b\s*(\S*)\s*(.*)$`)

// WaiversIn finds the kafvet:ignore comments in a file. Each waives a rule for the next line that is neither blank nor
// a comment.
func WaiversIn(f source.File) []cluster.Waiver {
	if !bytes.Contains(f.Text, []byte("kafvet:ignore")) {
		return nil
	}
	var waivers []cluster.Waiver
	placed := 0 // how many waivers know the line that they apply to
	for i, line := range textfile.Lines(f.Text) {
		line = strings.TrimSpace(line)
		if m := ignoreComment.FindStringSubmatch(line); m != nil {
			reason := strings.ToValidUTF8(m[2], "?")
			waivers = append(waivers, cluster.Waiver{Rule: m[1], Reason: reason, File: f.Path, Line: i + 1})
		}
		if isBlankOrComment(line) {
			continue
		}
		for ; placed < len(waivers); placed++ {
			waivers[placed].Above = i + 1
		}
	}
	return waivers
}

func isBlankOrComment(line string) bool {
	return line == "" || line[0] == '#' || line[0] == '!' || strings.HasPrefix(line, "//")
}
