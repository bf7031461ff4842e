package helm

import (
	"context"
	"slices"

	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/render/yamltree"
)

const (
	// A chart that lacks a required value is rendered with each of these placeholders. Whatever differs between the two
	// outputs depends on that value. They are numbers, so that a template can convert them and do arithmetic.
	firstPlaceholder, secondPlaceholder = 61, 67
	// maxSingleDrops is how many failing templates are dropped one by one. After that, all the templates that cannot be
	// wanted are dropped at once.
	maxSingleDrops = 3
)

// environment is one way to render a project, and the result.
type environment struct {
	render.Environment
	project *project
	values  []*yamltree.Node

	// variant is the first variant that helm could render, and failures say why its templates were dropped.
	variant  variant
	failures []failure
	docs     []*document
	// untraced are the wanted documents whose values are so far traced only to their templates.
	untraced []*document
	// hasUnknowns means that a wanted document depends on a required value that is missing.
	hasUnknowns bool
	err         error
}

// lacksValues reports whether something that may be wanted needs a value that the environment does not give.
func (env *environment) lacksValues() bool {
	return env.err != nil || env.hasUnknowns ||
		slices.ContainsFunc(env.failures, func(f failure) bool { return env.project.mayBeWanted(f.templateRef) })
}

// render runs helm until it succeeds or no workaround is left. It traces each value in the output to a template's line.
func (env *environment) render(ctx context.Context, helm program) {
	env.docs, env.err = env.run(ctx, helm, env.variant)
	for env.err != nil && env.workAroundError() {
		env.docs, env.err = env.run(ctx, helm, env.variant)
	}
	if env.err == nil && env.variant.placeholder != 0 {
		second := env.variant
		second.placeholder = secondPlaceholder
		var docs []*document
		docs, env.err = env.run(ctx, helm, second)
		markUnknowns(env.docs, docs)
	}
	if env.err != nil {
		return
	}
	env.project.locate(env.docs, env.values)
	env.untraced = env.wantedDocs()
	env.hasUnknowns = slices.ContainsFunc(env.untraced, func(doc *document) bool { return doc.hasUnknowns })
}

// run has helm render a variant of the environment.
func (env *environment) run(ctx context.Context, helm program, v variant) ([]*document, error) {
	var values []*yamltree.Node
	for _, own := range env.values {
		values = append(values, v.markers.apply(own))
	}
	files, args := env.project.command("chart", v, values)
	output, err := helm.run(ctx, files, args...)
	if err != nil {
		return nil, err
	}
	return env.project.parseOutput(output)
}

// wantedDocs returns the documents of the templates whose output is wanted.
func (env *environment) wantedDocs() (wanted []*document) {
	for _, docs := range byTemplate(env.docs) {
		if env.project.wantsOutput(docs) {
			wanted = append(wanted, docs...)
		}
	}
	return wanted
}

// workAroundError changes the variant so that helm may get past its last error. It returns false if nothing can help.
func (env *environment) workAroundError() bool {
	f, ok := env.project.failureIn(env.err)
	switch {
	case !ok || f.isSyntaxError:
		return false
	case f.isDeliberate && env.variant.placeholder == 0:
		env.variant.placeholder = firstPlaceholder
		return true
	case slices.Contains(env.variant.dropped, f.templateRef) || isPartial(f.name):
		return false
	}
	env.failures = append(env.failures, f)
	env.variant.dropped = append(env.variant.dropped, f.templateRef)
	if len(env.failures) == maxSingleDrops {
		for ref, mayBeWanted := range env.project.candidates {
			if !mayBeWanted && !isPartial(ref.name) {
				env.variant.dropped = append(env.variant.dropped, ref)
			}
		}
	}
	return true
}
