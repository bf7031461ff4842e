package patch

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"github.com/kafvet/kafvet/internal/atomicfile"
	"github.com/kafvet/kafvet/internal/fix/edit"
	"github.com/kafvet/kafvet/internal/textfile"
)

// file is a file as it was read, and as it stands after some edits.
type file struct {
	// path is absolute, and has no links.
	path           string
	original, text string
	// lines are the original's lines, as git splits them. starts holds the offset in text at which each now begins.
	lines  []string
	starts []int
	// parsed and secret are computed when first needed.
	parsed *edit.File
	secret []bool
}

// fileSet holds the files that may be edited. It reads each file once, whatever links lead to it.
type fileSet struct {
	roots  []string
	byName map[string]*file
	byPath map[string]*file
}

func newFileSet(paths []string) *fileSet {
	fs := &fileSet{byName: map[string]*file{}, byPath: map[string]*file{}}
	for _, path := range paths {
		if root, err := realPath(path); err == nil { // the loader reports the others
			fs.roots = append(fs.roots, root)
		}
	}
	return fs
}

func realPath(path string) (string, error) {
	wd, err := filepath.Abs(".")
	if err != nil {
		return "", err
	}
	if !filepath.IsAbs(path) { // Join would take out a ".." that follows a link
		path = wd + string(filepath.Separator) + path
	}
	return filepath.EvalSymlinks(path)
}

// parse returns a file as it now stands, if it may be edited.
func (fs *fileSet) parse(name string) (*edit.File, error) {
	f, err := fs.open(name)
	if err != nil {
		return nil, err
	}
	if f.parsed == nil {
		f.parsed, err = edit.Parse(filepath.ToSlash(f.path), f.text)
	}
	return f.parsed, inFile(name, err)
}

func (fs *fileSet) open(name string) (*file, error) {
	if f := fs.byName[name]; f != nil {
		return f, nil
	}
	path, err := realPath(name)
	switch {
	case name == "" || err != nil:
		return nil, errors.New("no file among the inputs gives the value")
	case !slices.ContainsFunc(fs.roots, func(root string) bool { return textfile.Within(root, path) }):
		return nil, fmt.Errorf("%s is outside the given paths, so it may affect files that were not read; give those too",
			name)
	case strings.Contains(filepath.ToSlash(path), "/.terraform/"):
		return nil, fmt.Errorf("%s is Terraform's copy of a module", name)
	}
	id := filepath.ToSlash(path)
	if fs.byPath[id] == nil {
		data, err := textfile.ReadRegular(path)
		if err != nil {
			return nil, err
		}
		fs.byPath[id] = newFile(path, string(data))
	}
	fs.byName[name] = fs.byPath[id]
	return fs.byPath[id], nil
}

func newFile(path, text string) *file {
	f := &file{path: path, original: text, text: text, lines: slices.Collect(strings.Lines(text))}
	offset := 0
	for _, line := range f.lines {
		f.starts = append(f.starts, offset)
		offset += len(line)
	}
	return f
}

// byFile groups sorted edits.
func (fs *fileSet) byFile(edits []edit.Edit) map[*file][]edit.Edit {
	groups := map[*file][]edit.Edit{}
	for _, e := range edits {
		groups[fs.byPath[e.File]] = append(groups[fs.byPath[e.File]], e)
	}
	return groups
}

// contentWith returns what the changed files would hold after some more edits.
func (fs *fileSet) contentWith(edits []edit.Edit) map[string][]byte {
	content := map[string][]byte{}
	for _, f := range fs.changed() {
		content[f.path] = []byte(f.text)
	}
	for f, own := range fs.byFile(edits) {
		content[f.path] = []byte(edit.Apply(f.text, own))
	}
	return content
}

func (fs *fileSet) apply(edits []edit.Edit) {
	for f, own := range fs.byFile(edits) {
		f.apply(own)
	}
}

func (f *file) apply(edits []edit.Edit) {
	growth := make([]int, len(f.lines))
	for _, e := range edits {
		growth[f.lineOf(e)] += len(e.Text) - (e.End - e.Start)
	}
	shift := 0
	for i := range f.starts {
		f.starts[i] += shift
		shift += growth[i]
	}
	f.text = edit.Apply(f.text, edits)
	f.parsed = nil
}

// lineOf returns the index of the original line that an edit is in. Added lines belong to the line above them.
func (f *file) lineOf(e edit.Edit) int {
	return max(0, sort.SearchInts(f.starts, e.End)-1)
}

// currentLine returns an original line as the edits have left it, with any lines that were added below it.
func (f *file) currentLine(line int) string {
	if line+1 < len(f.starts) {
		return f.text[f.starts[line]:f.starts[line+1]]
	}
	return f.text[f.starts[line]:]
}

func (fs *fileSet) changed() (changed []*file) {
	for _, path := range slices.Sorted(maps.Keys(fs.byPath)) {
		if f := fs.byPath[path]; f.text != f.original {
			changed = append(changed, f)
		}
	}
	return changed
}

// Write replaces the files, and returns the paths of those that it has replaced. The edits were proven together, so it
// writes nothing if a file has changed since it was read, and stops at the first that it cannot write.
func (p *Patch) Write() (written []string, err error) {
	for _, f := range p.files {
		data, err := textfile.ReadRegular(f.path)
		if err != nil {
			return nil, err
		}
		if string(data) != f.original {
			return nil, fmt.Errorf("%s has changed since it was read, so no file was written", textfile.DisplayPath(f.path))
		}
	}
	for _, f := range p.files {
		if err := atomicfile.Write(textfile.DisplayPath(f.path), []byte(f.text)); err != nil {
			return written, err
		}
		written = append(written, textfile.DisplayPath(f.path))
	}
	return written, nil
}
