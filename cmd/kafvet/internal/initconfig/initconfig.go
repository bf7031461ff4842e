// Package initconfig writes a repository's first config. Apart from the profiles that it sets, the repository
// loads the same with that config as without it.
package initconfig

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/config"
	"github.com/kafvet/kafvet/loader"
)

// FileName is the name of the config.
const FileName = ".kafvet.yaml"

// Load returns the clusters under the roots. It ignores errors in clients' and loggers' configs, which check reports.
func Load(ctx context.Context, roots []string, cfg *config.File) ([]*cluster.Document, []error) {
	opts := loader.Options{Paths: roots, Config: cfg}
	docs, errs := loader.Load(ctx, opts)
	if len(errs) > 0 {
		opts.OnlyClusters = true
		if _, clusterErrs := loader.Load(ctx, opts); len(clusterErrs) > 0 {
			return nil, errs
		}
	}
	return docs, nil
}

// entry is what the config lists for a cluster.
type entry struct{ paths, values []string }

// Generate returns a config with which the roots load as docs. Declaring a cluster can rename or regroup it, for
// example when files repeat a node id. So Generate tries each config, and leaves out the entries that change the
// result. Those clusters are still found by their content.
func Generate(ctx context.Context, roots []string, docs []*cluster.Document) ([]byte, error) {
	fits := func(entries map[string]entry) bool {
		text, err := configText(docs, entries)
		return err == nil && loadsAs(ctx, text, roots, docs)
	}
	byPaths, environments := map[string]entry{}, environmentEntries(docs)
	for name, paths := range clusterPaths(roots, docs) {
		byPaths[name] = entry{paths: paths}
	}
	all := maps.Clone(byPaths)
	maps.Copy(all, environments)
	if fits(all) {
		return configText(docs, all)
	}
	kept := map[string]entry{}
	if len(environments) > 0 && fits(environments) { // these entries affect each other, so they only fit together
		kept = environments
	}
	for _, name := range slices.Sorted(maps.Keys(byPaths)) {
		kept[name] = byPaths[name]
		if !fits(kept) {
			delete(kept, name)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return configText(docs, kept)
}

func loadsAs(ctx context.Context, text []byte, roots []string, want []*cluster.Document) bool {
	cfg, err := config.Parse(FileName, text)
	if err != nil {
		return false
	}
	got, errs := Load(ctx, roots, cfg)
	return len(errs) == 0 && slices.EqualFunc(got, want, sameDocument)
}

func sameDocument(a, b *cluster.Document) bool {
	encode := func(doc cluster.Document) ([]byte, error) {
		doc.CollectedAt = time.Time{}
		if doc.RenderedFrom != nil { // declaring a rendered cluster is expected to change these
			doc.Environment, doc.Values, doc.FormerNames, doc.Profile = "", nil, nil, ""
		}
		return json.Marshal(doc)
	}
	first, firstErr := encode(*a)
	second, secondErr := encode(*b)
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second)
}
