// Package loader finds Kafka's inputs, groups them into clusters, and merges each cluster's files and live state
// into one document. It works in five stages, each a package under internal:
//
//	source --> render --> format --> assign --> resolve --> cluster.Document
//	                         live ------^
package loader

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/internal/interrupt"
	"github.com/kafvet/kafvet/loader/internal/assign"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/resolve"
	"github.com/kafvet/kafvet/loader/internal/serverlog"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// Load returns a document for each cluster, sorted by name. An error means that some input was lost; the documents
// hold the rest. What could not be read of a live cluster is not an error here, but a gap in its document.
func Load(ctx context.Context, opts Options) ([]*cluster.Document, []error) {
	result := Read(ctx, opts)
	return result.Documents, result.Errors
}

// Read is [Load], and also says what became of each file.
func Read(ctx context.Context, opts Options) *Result {
	result, err := read(ctx, opts)
	if err != nil {
		return &Result{Errors: []error{err}}
	}
	return result
}

func read(ctx context.Context, opts Options) (*Result, error) {
	if err := opts.validate(); err != nil {
		return nil, err
	}
	tree, err := source.Disk(ctx)
	if err != nil {
		return nil, err
	}
	tree = tree.WithEdits(opts.Edited)
	var loaded *loadedTree
	switch {
	case opts.Since != "":
		loaded, err = reviewSince(ctx, tree, opts)
	case opts.Against != nil:
		loaded, err = reviewAgainst(ctx, tree, opts)
	default:
		loaded, err = load(ctx, newScope(tree, opts))
	}
	if err != nil {
		return nil, err
	}
	result := loaded.result()
	opts.noteOtherReleases(result.Documents)
	return result, nil
}

func (o Options) validate() error {
	switch {
	case o.Since != "" && o.Against != nil:
		return errors.New("--since and --against each name the earlier state; give one of the two")
	case slices.Contains(o.Against, source.StdinPath) && slices.Contains(slices.Concat(o.Paths, o.Logs), source.StdinPath):
		return errors.New("stdin cannot be both the earlier and the later input")
	case o.Since != "" && o.Fleet != nil:
		return errors.New("--since works with one running cluster; use -b, not --live")
	case o.Since != "" && slices.Contains(o.Paths, source.StdinPath):
		return errors.New("--since cannot tell what stdin held before; give it files")
	case slices.Contains(o.Logs, source.StdinPath) && slices.Contains(o.Paths, source.StdinPath):
		return errors.New("stdin cannot be both an input and --logs")
	case o.UpgradeTo != "" && (o.Since != "" || o.Against != nil):
		return errors.New("--upgrade-to asks about the whole cluster, and a review only about a change; run them apart")
	}
	return o.validateReleases()
}

// loadedTree is what the five stages made of one tree.
type loadedTree struct {
	*scope
	reading  *format.Reading
	clusters []*assign.Cluster
	docs     []*cluster.Document
	errs     []error
}

// load takes a tree through the five stages.
func load(ctx context.Context, s *scope) (*loadedTree, error) {
	reading, err := interrupt.Wait(ctx, func() (*format.Reading, error) { // a pipe may never end
		entries := s.tree.Walk(ctx, s.selection)
		formats := s.formatOptions()
		rendered := render.Run(ctx, renderers, render.Input{
			Tree: s.tree, Entries: entries, Values: s.values, Wanted: formats.Wants,
		})
		return format.Read(ctx, entries, rendered, s.tree, formats), nil
	})
	if err != nil {
		return nil, err
	}
	logs, lostLogs := serverlog.Find(ctx, s.tree, s.Logs, s.Stdin)

	clusters, assignErrs := assign.Clusters(assign.Input{
		Tree: s.tree, Reading: reading, Logs: logs, Running: readRunning(ctx, s.Options),
		Configured: s.configured, Listed: s.selection.Listed, WrittenPaths: s.writtenPaths, Review: s.isChange,
	})
	if s.OnlyClusters {
		clusters = slices.DeleteFunc(clusters, (*assign.Cluster).OnlyClientsAndLogConfigs)
	}
	docs, resolveErrs := resolve.Documents(ctx, clusters, s.resolveOptions(lostLogs))

	errs := slices.Concat(reading.Errors, assignErrs, resolveErrs)
	if len(logs) == 0 { // otherwise they are gaps in the clusters that have logs
		errs = append(errs, lostLogs...)
	}
	return &loadedTree{scope: s, reading: reading, clusters: clusters, docs: docs, errs: errs}, nil
}

func (s *scope) resolveOptions(lostLogs []error) resolve.Options {
	upgradeTo, _ := catalog.ParseVersion(s.UpgradeTo) // zero if none is given
	return resolve.Options{
		KafkaVersion:        s.KafkaVersion,
		Platform:            s.Platform,
		DefaultKafkaVersion: cmp.Or(s.DefaultKafkaVersion, string(s.config().KafkaVersion)),
		UpgradeTo:           upgradeTo,
		LostLogs:            lostLogs,
		LogWindow:           serverlog.Window{Since: s.LogsSince, Until: s.LogsUntil},
	}
}
