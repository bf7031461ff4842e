// Package kustomize builds kustomizations in process, and traces each value to the resource or patch that wrote it.
//
// The library fetches any path that looks like a URL, and that cannot be turned off. So it never sees a path that a
// user wrote: each kustomization is copied into memory with its files, under generated names.
package kustomize

import (
	"context"
	"maps"
	"slices"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/render/openshift"
	"github.com/kafvet/kafvet/loader/internal/render/yamltree"
)

// Renderer builds each kustomization that is deployed, and not only included by others.
type Renderer struct{}

// Name returns "kustomize".
func (Renderer) Name() string { return "kustomize" }

// Render returns an environment for each deployed kustomization that has a wanted file, and one more for the resources
// that no kustomization lists.
func (Renderer) Render(ctx context.Context, in render.Input) (result render.Result) {
	g := newGraph(in)
	roots := slices.DeleteFunc(g.roots(), func(k *kustomization) bool { return !g.leadsToWanted(k) })
	if len(roots) > 0 {
		b := newBuilder(g)
		for i, env := range g.environments(roots) {
			result.Add(b.render(ctx, roots[i], env))
		}
	}
	if unlisted := g.unlisted(); unlisted.Files != nil {
		result.Outputs = append(result.Outputs, unlisted)
	}
	return result
}

// render builds one environment.
func (b *builder) render(ctx context.Context, root *kustomization, env render.Environment) (result render.Result) {
	plan := b.plan(root)
	result.Unread, result.Errors = plan.unread, plan.errs
	if plan.broken {
		return result
	}
	docs, err := b.build(ctx, plan)
	switch {
	case err != nil && plan.isPartial() && ctx.Err() == nil:
		result.Unread = append(result.Unread, render.Unread{
			File: root.Path, Line: 1, Text: plan.text(),
			Reason: "it cannot be built without what kafvet does not fetch or run; check the output of kustomize build",
		})
		return result
	case err != nil:
		result.Errors = append(result.Errors, textfile.Errorf(root.Path, 0, "kustomize cannot build it: %w", err))
		return result
	}
	applied := trace(docs, plan.steps)
	inputs := map[string]bool{}
	for _, k := range plan.kustomizations {
		inputs[k.Path] = true
	}
	for _, s := range plan.steps {
		// In a partial build, a patch that found no resource is not an input, so the formats judge it as written.
		if s.file != "" && (applied[s] || !s.isPatch || !plan.isPartial()) {
			inputs[s.file] = true
		}
	}
	result.Outputs = []render.Output{{
		Environment: env, Files: yamltree.Files(openshift.Process(docs)), Inputs: slices.Sorted(maps.Keys(inputs)),
	}}
	return result
}
