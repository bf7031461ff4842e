package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
)

// MergeBase returns the commit at which HEAD branched off from a ref.
func MergeBase(ctx context.Context, ref string) (string, error) {
	shallow, err := git(ctx, ".", "rev-parse", "--is-shallow-repository")
	if err != nil {
		return "", fmt.Errorf("--since needs a git repository: %w", err)
	}
	base, err := git(ctx, ".", "merge-base", "--end-of-options", ref, "HEAD")
	switch {
	case err != nil && shallow == "true":
		return "", fmt.Errorf("--since: this shallow clone lacks %q or the history that it shares with HEAD; "+
			"run git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*', "+
			"or clone with fetch-depth: 0 (GitHub) or GIT_DEPTH: 0 (GitLab)", ref)
	case err != nil:
		return "", fmt.Errorf("--since: no commit is common to %q and HEAD; if it is a branch, git fetch it: %w", ref, err)
	}
	return base, nil
}

// Commit is a commit's short id and its message.
type Commit struct{ ID, Message string }

// CommitsSince returns the commits that HEAD has and another commit lacks, the oldest first.
func CommitsSince(ctx context.Context, commit string) (commits []Commit, err error) {
	listing, err := git(ctx, ".", "log", "-z", "--reverse", "--no-show-signature", "--format=%h %B", commit+"..HEAD", "--")
	for _, record := range splitNUL(listing) {
		id, message, _ := strings.Cut(record, " ")
		commits = append(commits, Commit{id, message})
	}
	return commits, err
}

// EditedSince returns the tracked files that differ between a commit and the working tree. The paths are spelt as in
// reports.
func (t *Tree) EditedSince(ctx context.Context, commit string) (files []string, err error) {
	root, err := t.gitRoot(ctx)
	if err != nil {
		return nil, err
	}
	listing, err := git(ctx, root, "diff", "-z", "--name-only", "--no-renames", "--no-ext-diff", commit, "--")
	for _, name := range splitNUL(listing) {
		files = append(files, t.displayPath(filepath.Join(root, name)))
	}
	return files, err
}

// AtCommit returns the working folder's repository as it was at a commit, with the same paths as it has on the disk.
// It reads through git, and leaves the working tree alone.
func (t *Tree) AtCommit(ctx context.Context, commit string) (*Tree, error) {
	root, err := t.gitRoot(ctx)
	if err != nil {
		return nil, err
	}
	files := newGitFS(ctx)
	if err := t.addCommit(ctx, files, root, commit); err != nil {
		return nil, err
	}
	files.add(t.wd, &gitFile{mode: fs.ModeDir})
	return &Tree{fsys: files, wd: t.wd, repo: t.repo, disk: t, submodule: files.submodule, close: files.close}, nil
}

// addCommit adds a commit's files, and those of its submodules that are checked out.
func (t *Tree) addCommit(ctx context.Context, files *gitFS, root, commit string) error {
	listing, err := git(ctx, root, "ls-tree", "-r", "-z", "--full-tree", commit)
	for _, record := range splitNUL(listing) {
		meta, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(meta) // mode, type, id
		path := filepath.Join(root, name)
		switch {
		case fields[0] != submoduleMode:
			files.addBlob(root, path, fields[0], fields[2])
		case !t.isRepoRoot(path) || t.addCommit(ctx, files, path, fields[2]) != nil:
			// The submodule is not checked out, or git cannot list it. On the disk it would be an empty folder too.
			files.add(path, &gitFile{mode: fs.ModeDir, id: fields[2]})
		}
	}
	return err
}

// WithSparseFiles returns the tree with the files that a sparse checkout leaves out, as git's index has them.
func (t *Tree) WithSparseFiles(ctx context.Context) (*Tree, error) {
	root, err := t.gitRoot(ctx)
	if err != nil {
		return nil, err
	}
	listing, err := git(ctx, root, "ls-files", "-z", "-t", "--stage")
	if err != nil {
		return nil, err
	}
	files := newGitFS(ctx)
	for _, record := range splitNUL(listing) {
		meta, name, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(meta); fields[0] == "S" && fields[1] != submoduleMode { // tag, mode, id, stage
			files.addBlob(root, filepath.Join(root, name), fields[1], fields[2])
		}
	}
	complete := *t
	complete.fsys, complete.close = overlayFS{upper: t.fsys, lower: files}, files.close
	return &complete, nil
}

// gitRoot asks git for the root of the working tree. Environment variables can make that a different folder from the
// one that holds .git.
func (t *Tree) gitRoot(ctx context.Context) (string, error) {
	up, err := git(ctx, ".", "rev-parse", "--show-cdup")
	return t.abs(up), err
}

// gitIndex is what a repository tracks, by absolute path.
type gitIndex struct {
	// paths holds the tracked files and the folders above them.
	paths map[string]bool
	// submodules holds the commit of each submodule.
	submodules map[string]string
}

// readIndex lists what a repository tracks. It avoids the git options that read .gitignore, because git would hang if
// that file were a pipe.
func readIndex(ctx context.Context, root string) gitIndex {
	listing, _ := git(ctx, root, "ls-files", "-z", "--stage") // without git, the .gitignore files alone decide
	index := gitIndex{map[string]bool{root: true}, map[string]string{}}
	for _, record := range splitNUL(listing) {
		meta, name, _ := strings.Cut(record, "\t")
		path := filepath.Join(root, name)
		if fields := strings.Fields(meta); fields[0] == submoduleMode { // mode, id, stage
			index.submodules[path] = fields[1]
		}
		for ; !index.paths[path]; path = filepath.Dir(path) {
			index.paths[path] = true
		}
	}
	return index
}

// splitNUL splits the output of a git command that was run with -z.
func splitNUL(listing string) []string {
	return strings.FieldsFunc(listing, func(r rune) bool { return r == 0 })
}

// git runs git in a folder. Its error is the first line that git printed.
func git(ctx context.Context, folder string, args ...string) (string, error) {
	out, err := exec.CommandContext(ctx, "git", append([]string{"-C", folder}, args...)...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		first, _, _ := bytes.Cut(exit.Stderr, []byte("\n"))
		err = errors.New(string(first))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}
