package loader

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// ErrEarlierInput is wrapped by every error that is about [Options.Against].
var ErrEarlierInput = errors.New("in the earlier input")

// acceptTrailer matches in any paragraph, because a squashed commit has the original commits' trailers in the middle of
// its message.
var acceptTrailer = regexp.MustCompile(`(?im)^Kafvet-Accept[ \t]*:(.*(?:\n[ \t]+\S.*)*)`)

// reviewSince loads the working tree and the merge base in the same way, and sets the Previous of each document.
func reviewSince(ctx context.Context, disk *source.Tree, opts Options) (*loadedTree, error) {
	base, err := source.MergeBase(ctx, opts.Since)
	if err != nil {
		return nil, err
	}
	review := &cluster.Review{Since: opts.Since}
	if review.Trailers, err = trailersSince(ctx, base); err != nil {
		return nil, err
	}
	if review.Edited, err = disk.EditedSince(ctx, base); err != nil {
		return nil, err
	}
	tree, err := disk.WithSparseFiles(ctx)
	if err != nil {
		return nil, err
	}
	now, err := load(ctx, newScope(tree, opts).asChange())
	if err := errors.Join(err, tree.Close()); err != nil {
		return nil, err
	}
	if tree, err = disk.AtCommit(ctx, base); err != nil {
		return nil, err
	}
	earlier, err := load(ctx, newScope(tree, opts.forEarlier(now.selection.Paths)).asChange())
	if err := errors.Join(err, tree.Close()); err != nil {
		return nil, err
	}
	(&comparison{now: now, earlier: earlier, review: review, samePaths: true}).run()
	return now, nil
}

func trailersSince(ctx context.Context, base string) (trailers []cluster.Trailer, err error) {
	commits, err := source.CommitsSince(ctx, base)
	for _, commit := range commits {
		for _, match := range acceptTrailer.FindAllStringSubmatch(commit.Message, -1) {
			trailers = append(trailers, cluster.Trailer{Commit: commit.ID, Text: strings.Join(strings.Fields(match[1]), " ")})
		}
	}
	return trailers, err
}

// reviewAgainst loads two sets of inputs, and sets the Previous of each document. If each side is a single path, the
// earlier one is mounted at the later one's path, so that the config and the clusters' names apply to both alike.
func reviewAgainst(ctx context.Context, disk *source.Tree, opts Options) (*loadedTree, error) {
	c := &comparison{review: &cluster.Review{Against: opts.Against}}
	earlier := newScope(disk, opts.forEarlier(opts.Against))
	if len(opts.Paths) == 1 && len(opts.Against) == 1 {
		c.mount = disk.NewMount(opts.Against[0], opts.Paths[0])
	}
	if c.mount != nil {
		c.samePaths = true
		earlier = newScope(c.mount.Tree(), opts.forEarlier(opts.Paths))
		from, at := opts.Against[0], opts.Paths[0]
		if disk.Within(from, at) { // the later input is then among the earlier one's files
			earlier.selection.Skipped = []string{filepath.Join(at, textfile.Relative(from, at))}
		}
	}
	later := newScope(disk, opts)
	later.selection.Skipped = opts.Against
	// A change to files is reviewed apart from any running cluster or saved output. The change is to files if the earlier
	// side is a folder, or holds no cluster's state.
	earlier.isChange = slices.ContainsFunc(opts.Against, disk.IsFolder)
	var err error
	if c.earlier, err = load(ctx, earlier); err != nil {
		return nil, err
	}
	later.isChange = earlier.isChange || !slices.ContainsFunc(c.earlier.clusters, isState)
	if c.now, err = load(ctx, later); err != nil {
		return nil, err
	}
	c.now.errs = append(c.now.errs, c.earlierErrors()...)
	c.run()
	return c.now, nil
}

// forEarlier returns the options with which the earlier side of a change is read.
func (o Options) forEarlier(paths []string) Options {
	o.Paths, o.Logs, o.Live, o.Fleet = paths, nil, nil, nil
	return o
}

// earlierErrors returns an error for each earlier input that could not be read. The change may have deleted what it
// held, and the review would not notice.
func (c *comparison) earlierErrors() []error {
	errs := slices.Clone(c.earlier.errs)
	for _, doc := range c.earlier.docs {
		for _, reason := range doc.Failures() {
			errs = append(errs, fmt.Errorf("cluster %s: %s", doc.Name, reason))
		}
	}
	if len(errs) == 0 && len(c.earlier.docs) == 0 {
		errs = append(errs, fmt.Errorf("%w in %s", ErrNoInput, strings.Join(c.review.Against, ", ")))
	}
	for i, err := range errs {
		if fileErr, ok := errors.AsType[*textfile.Error](err); ok {
			err = &textfile.Error{File: c.earlierPath(fileErr.File), Line: fileErr.Line, Err: fileErr.Err}
		}
		errs[i] = fmt.Errorf("%w: %w", ErrEarlierInput, err)
	}
	return errs
}

// earlierPath returns where a file of the earlier side really is.
func (c *comparison) earlierPath(file string) string {
	if c.mount == nil {
		return file
	}
	return c.mount.Source(file)
}

// changesToUnread returns an error for each file in which the change touches something that kafvet cannot judge.
func (c *comparison) changesToUnread() (errs []error) {
	earlier, later := c.earlier.reading.Inputs, c.now.reading.Inputs
	if !c.samePaths && !slices.ContainsFunc(c.earlier.clusters, isDeclared) {
		return nil // a snapshot does not tell what a file held
	}
	inputs := maps.Clone(earlier)
	maps.Copy(inputs, later)
	for _, file := range slices.Sorted(maps.Keys(inputs)) {
		before, after := orEmpty(earlier[file]), orEmpty(later[file])
		listedIn := c.now.clustersListing(file)
		if listedIn != nil && !slices.ContainsFunc(listedIn, c.now.wantsAnyEnvironment) {
			continue
		}
		switch {
		case before.UnjudgedDigest == after.UnjudgedDigest:
		case after.State == format.Broken:
			// A broken file has an error already.
		case before.Idle && after.State == format.Rendered, after.Idle && before.State == format.Rendered:
			// A template was turned on or off.
		case !c.samePaths && (hasSameUnjudged(earlier, after) || hasSameUnjudged(later, before)):
			// The other side has the same text under another name.
		case after.State == format.Unsupported:
			errs = append(errs, textfile.Errorf(file, after.Line, "the change to this file was not reviewed: %s", after.Reason))
		case before.State == format.Unsupported:
			file = c.earlierPath(file)
			errs = append(errs, textfile.Errorf(file, 0, "the change removes what was not reviewed: %s", before.Reason))
		}
	}
	return errs
}

// hasSameUnjudged reports whether any of the inputs has the same unjudged text as other, whatever its path.
func hasSameUnjudged(inputs map[string]*format.Input, other *format.Input) bool {
	isSame := func(in *format.Input) bool { return in.UnjudgedDigest == other.UnjudgedDigest }
	return other.State == format.Unsupported && slices.ContainsFunc(slices.Collect(maps.Values(inputs)), isSame)
}

func orEmpty(input *format.Input) *format.Input {
	if input == nil {
		return &format.Input{}
	}
	return input
}
