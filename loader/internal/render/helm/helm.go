// Package helm renders charts with the user's helm, and traces each value to the line that gave it.
//
// Helm does not say where a value came from. So a chart is rendered a second time with a unique marker in place of
// each value, and the markers in the output show the source. A value without a marker is traced to the template's
// line that matches it.
package helm

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/render/yamltree"
	"github.com/kafvet/kafvet/loader/internal/source"
)

const defaultDeadline = 20 * time.Second

// Renderer renders each chart that is installed by itself, and not only as a dependency.
type Renderer struct {
	// Deadline, if set, is how long one run of helm may take.
	Deadline time.Duration
}

// Name returns "helm".
func (Renderer) Name() string { return "helm" }

// Render returns the environments of each chart that is installed by itself and has a wanted file.
func (r Renderer) Render(ctx context.Context, in render.Input) render.Result {
	projects, result := findProjects(in)
	if len(projects) == 0 {
		return result
	}
	helm, err := findProgram(cmp.Or(r.Deadline, defaultDeadline))
	if err != nil {
		for _, p := range projects {
			result.Unread = append(result.Unread, render.Unread{
				File: p.manifest.Path, Line: 1, Text: p.valuesText(),
				Reason: "the chart is not rendered, as helm is not on PATH; install Helm 3 or later",
			})
		}
		return result
	}
	inParallel(projects, func(p *project) { p.render(ctx, helm) })
	for _, p := range projects {
		for _, env := range p.deployable() {
			result.Add(env.result())
		}
	}
	result.Idle = idleTemplates(projects)
	result.LooksLikeValues = append(result.LooksLikeValues, func(file source.File) bool {
		return slices.ContainsFunc(projects, func(p *project) bool { return p.looksLikeValues(in.Tree, file) })
	})
	return result
}

// render renders and traces each environment.
func (p *project) render(ctx context.Context, helm program) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	inParallel(p.environments, func(env *environment) {
		env.render(ctx, helm)
		if isLimitError(env.err) {
			stop(env.err) // each of the other environments would take as long
		}
	})
	p.traceTogether(ctx, helm)
	inParallel(p.environments, func(env *environment) { env.trace(ctx, helm) })
}

func inParallel[T any](items []T, work func(T)) {
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0) + 1) // one prepares its files while the others wait for helm
	for _, item := range items {
		workers.Go(func() error {
			work(item)
			return nil
		})
	}
	_ = workers.Wait() // none returns an error
}

// deployable returns the environments that can be deployed. That excludes the defaults if their wanted documents need
// values from another environment. It does not matter what other templates require, such as an image's tag, because the
// deployer may give that with --set.
func (p *project) deployable() []*environment {
	if len(p.environments) == 1 {
		return p.environments
	}
	return slices.DeleteFunc(slices.Clone(p.environments), func(env *environment) bool {
		return env.Values == nil && env.lacksValues() && !isLimitError(env.err)
	})
}

// mayBeWanted reports whether a template may print a wanted document. If its text does not settle that, its output in
// the environments does.
func (p *project) mayBeWanted(ref templateRef) bool {
	if !p.candidates[ref] {
		return false
	}
	var printed []*document
	for _, env := range p.environments {
		for _, doc := range env.docs {
			if doc.template == ref {
				printed = append(printed, doc)
			}
		}
	}
	return printed == nil || p.wanted(ref.file()) || p.wantsOutput(printed)
}

// wantsOutput reports whether the documents that one template has printed are wanted.
func (p *project) wantsOutput(docs []*document) bool {
	return p.wanted(source.NewFile(docs[0].template.file().Path, yamltree.Text(rootsOf(docs)...)))
}

// valuesText returns everything that decides the templates' output, apart from the templates themselves.
func (p *project) valuesText() (text []byte) {
	for _, c := range p.withSubcharts() {
		text = slices.Concat(text, c.manifest.Text, c.files[valuesName].Text)
		for _, name := range c.templateNames() {
			if isPartial(name) {
				text = append(text, c.files[name].Text...)
			}
		}
	}
	for _, env := range p.environments {
		for _, values := range env.values {
			text = append(text, yamltree.Text(values)...)
		}
	}
	return text
}
