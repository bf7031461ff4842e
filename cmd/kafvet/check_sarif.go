package main

import (
	"context"
	"slices"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/fix"
	"github.com/kafvet/kafvet/internal/fix/patch"
)

// suggestEdits attaches to a check's findings the edits that are proven to fix them, for SARIF.
func suggestEdits(ctx context.Context, in *fixInputs, result *audit.Result) error {
	// With -b a cluster's name differs from the one that its files alone give it, so fingerprints would not match.
	type identity struct {
		rule, key string
		resource  cluster.Resource
		at        cluster.Position
	}
	identify := func(rule, key string, resource cluster.Resource, at cluster.Position) identity {
		if resource.Kind == cluster.KindCluster {
			resource.Name = ""
		}
		return identity{rule, key, resource, at}
	}
	isEditable := func(f audit.Finding) bool { return f.Remedy != nil && f.Location != nil && f.Remedy.MayBeAnEdit() }
	if len(in.options.Paths) == 0 || !slices.ContainsFunc(result.Findings, isEditable) {
		return nil
	}
	opts, err := in.patchOptions(ctx)
	if err != nil {
		return nil //nolint:nilerr // the files cannot be read twice, or do not form that cluster on their own
	}
	suggested, err := patch.Suggest(ctx, opts)
	suggestions := map[identity]*fix.Suggestion{}
	for _, s := range suggested {
		suggestions[identify(s.Finding.Rule, s.Finding.Key, s.Finding.Resource, s.Finding.At)] = s.Suggestion
	}
	for i := range result.Findings {
		if f := &result.Findings[i]; isEditable(*f) {
			f.Remedy.Suggestion = suggestions[identify(f.Rule, f.Key, f.Resource, cluster.Position(*f.Location))]
		}
	}
	return err
}
