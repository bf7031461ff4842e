package serverlog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// File is a file that may be a log.
type File struct {
	// Path is the file's name as reports show it.
	Path string
	// Stdin means that the log comes from standard input, so Path is only a label.
	Stdin bool
	// Folder is the folder that the user gave. If the user named the file itself, it is the folder that holds the file.
	Folder string
	named  bool // the user named the file itself
	reader func() (io.ReadCloser, error)
}

var stockName = regexp.MustCompile(
	`^(server|controller|state-change|stage-change|log-cleaner|kafka-authorizer)[._-](.*\.)?log`)

var (
	logName     = regexp.MustCompile(`(?i)log|\.(out|txt)\b`)
	segmentName = regexp.MustCompile(`^\d{20}\.`)
)

// mayBeDamagedLog reports whether binary data at the file's start could be damage to a log.
func (f File) mayBeDamagedLog() bool {
	name := path.Base(f.Path)
	return f.mustBeServerLog() || logName.MatchString(name) && !segmentName.MatchString(name)
}

// mustBeServerLog reports whether it is an error if the file is not a Kafka server's log.
func (f File) mustBeServerLog() bool { return f.named || stockName.MatchString(path.Base(f.Path)) }

// finder walks folders. It follows symbolic links, because a kubelet's log folder holds nothing else.
type finder struct {
	tree    *source.Tree
	files   map[string]File // by real path
	folders map[string]bool // likewise
	errs    []error
}

// Find returns the files at or below the paths. It returns each file once, in an order that does not
// depend on the order of the paths.
func Find(ctx context.Context, tree *source.Tree, paths []string, stdin io.Reader) ([]File, []error) {
	f := finder{tree: tree, files: map[string]File{}, folders: map[string]bool{}}
	for _, given := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		info, err := tree.Stat(given)
		switch {
		case given == source.StdinPath:
			f.files[given] = stdinFile(stdin)
		case given == "":
			f.errs = append(f.errs, errors.New("--logs is empty"))
		case err != nil:
			f.errs = append(f.errs, textfile.ReadError(err))
		case !info.IsDir():
			f.add(File{Path: tree.Clean(given), Folder: path.Dir(tree.Clean(given)), named: true})
		case f.walk(ctx, tree.Clean(given), tree.Clean(given)) == 0 && ctx.Err() == nil:
			f.errs = append(f.errs, textfile.Errorf(tree.Clean(given), 0, "the folder holds no logs"))
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, append(f.errs, fmt.Errorf("interrupted while looking for logs: %w", err))
	}
	return slices.SortedFunc(maps.Values(f.files), func(a, b File) int { return cmp.Compare(a.Path, b.Path) }), f.errs
}

// walk adds the files below dir, and returns how many it found. A folder that was already walked counts as one.
func (f *finder) walk(ctx context.Context, dir, root string) (found int) {
	if f.folders[f.tree.Target(dir)] || ctx.Err() != nil {
		return 1
	}
	f.folders[f.tree.Target(dir)] = true
	entries, err := f.tree.ReadDir(dir)
	if err != nil && path.Base(dir) != "lost+found" {
		f.errs = append(f.errs, textfile.ReadError(err))
		found = 1
	}
	for _, entry := range entries {
		file := File{Path: path.Join(dir, entry.Name()), Folder: root}
		switch info, err := f.tree.Stat(file.Path); {
		case err != nil && (file.mustBeServerLog() || errors.Is(err, fs.ErrPermission)):
			f.errs = append(f.errs, textfile.ReadError(err))
		case err != nil: // a link to nothing, or to itself
		case info.IsDir():
			found += f.walk(ctx, file.Path, root)
		case info.Mode().IsRegular(): // a FIFO or a device might never end
			f.add(file)
			found++
		}
	}
	return found
}

func (f *finder) add(file File) {
	file.reader = func() (io.ReadCloser, error) { return f.tree.Open(file.Path) }
	target := f.tree.Target(file.Path)
	if other, ok := f.files[target]; !ok || file.named && !other.named {
		f.files[target] = file
	}
}

func stdinFile(stdin io.Reader) File {
	reader := func() (io.ReadCloser, error) { return io.NopCloser(stdin), nil }
	return File{Path: source.StdinName, Stdin: true, Folder: source.StdinName, named: true, reader: reader}
}
