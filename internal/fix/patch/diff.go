package patch

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/kafvet/kafvet/internal/textfile"
)

// Diff returns the patch as git writes one. Its paths are from the root of the repository, or else from the working
// folder. If git cannot apply it in the working folder, applyIn is the folder in which it can.
func (p *Patch) Diff() (diff, applyIn string, err error) {
	wd, err := realPath(".")
	if err != nil || len(p.files) == 0 {
		return "", "", err
	}
	commonDir := filepath.Dir(p.files[0].path)
	for _, f := range p.files {
		for !textfile.Within(commonDir, f.path) && commonDir != filepath.Dir(commonDir) {
			commonDir = filepath.Dir(commonDir)
		}
	}
	root := cmp.Or(textfile.RepoRoot(wd), wd)
	if !textfile.Within(wd, commonDir) { // git would skip those files without a word
		root = cmp.Or(textfile.RepoRoot(commonDir), commonDir)
		applyIn = textfile.Relative(wd, root)
	}
	var out strings.Builder
	for _, f := range p.files {
		name := textfile.Relative(root, f.path)
		from, to := gitQuote("a/"+name), gitQuote("b/"+name)
		fmt.Fprintf(&out, "diff --git %s %s\n--- %s\n+++ %s\n", from, to, from, to)
		if err := f.writeHunks(&out); err != nil {
			return "", "", inFile(name, err)
		}
	}
	return out.String(), applyIn, nil
}

// gitQuote puts a name in quotes, with octal escapes, if it is not plain ASCII without blanks.
func gitQuote(name string) string {
	var escaped strings.Builder
	for _, b := range []byte(name) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			fmt.Fprintf(&escaped, `\%03o`, b)
		} else {
			escaped.WriteByte(b)
		}
	}
	if escaped.String() == name && !strings.Contains(name, " ") {
		return name
	}
	return `"` + escaped.String() + `"`
}

// writeHunks writes the file's changes. It shows an unchanged line only if that is safe or git needs it, so it diffs
// each run of lines that it may show separately. Git needs no context above a change. It needs one line below, unless
// the file ends there.
func (f *file) writeHunks(out *strings.Builder) error {
	var (
		run          strings.Builder
		edits        []udiff.Edit
		first, grown int // the run's first line, and how many lines the hunks so far have added
	)
	flush := func() error {
		diff, err := udiff.ToUnifiedDiff("", "", run.String(), edits, udiff.DefaultContextLines)
		for _, hunk := range diff.Hunks {
			grown += writeHunk(out, hunk, first+hunk.FromLine, grown)
		}
		run.Reset()
		edits = nil
		return err
	}
	for i, line := range f.lines {
		added, isKept := strings.CutPrefix(f.currentLine(i), line)
		isKept = isKept && (added == "" || strings.HasSuffix(line, "\n"))
		start := run.Len()
		followsEdit := len(edits) > 0 && edits[len(edits)-1].End == start
		// A file of one line must show that line: git takes a hunk at line 1 with no context to mean an empty file.
		isNeeded := !isKept || followsEdit || len(f.lines) == 1
		switch {
		case !f.isSecret(i) && (isNeeded || isSafeContext(line)):
			run.WriteString(line)
			if !isKept {
				edits = appendEdit(edits, udiff.Edit{Start: start, End: run.Len(), New: f.currentLine(i)})
				added = "" // that edit includes the added lines
			}
		case isNeeded:
			return f.secretError(i)
		default:
			if err := flush(); err != nil {
				return err
			}
			first = i + 1
		}
		if added != "" {
			edits = appendEdit(edits, udiff.Edit{Start: run.Len(), End: run.Len(), New: added})
		}
	}
	return flush()
}

// appendEdit joins edits that touch, so that their old lines stand together and then their new ones.
func appendEdit(edits []udiff.Edit, e udiff.Edit) []udiff.Edit {
	if last := len(edits) - 1; last >= 0 && edits[last].End == e.Start {
		edits[last].End = e.End
		edits[last].New += e.New
		return edits
	}
	return append(edits, e)
}

// writeHunk writes a hunk that starts at a line of the original, and returns by how many lines it grows the file.
func writeHunk(out *strings.Builder, hunk *udiff.Hunk, from, grown int) int {
	marks := map[udiff.OpKind]string{udiff.Delete: "-", udiff.Insert: "+", udiff.Equal: " "}
	var body strings.Builder
	counts := map[udiff.OpKind]int{}
	for _, line := range hunk.Lines {
		counts[line.Kind]++
		body.WriteString(marks[line.Kind] + line.Content)
		if !strings.HasSuffix(line.Content, "\n") {
			body.WriteString("\n\\ No newline at end of file\n")
		}
	}
	before := counts[udiff.Equal] + counts[udiff.Delete]
	after := counts[udiff.Equal] + counts[udiff.Insert]
	to := from + grown
	if before == 0 { // an empty range is named by the line above it
		from--
	}
	fmt.Fprintf(out, "@@ -%d,%d +%d,%d @@\n%s", from, before, to, after, &body)
	return after - before
}
