package helm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/render/yamltree"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// result returns the environment's output, and what is missing from it.
func (env *environment) result() (result render.Result) {
	p := env.project
	if env.err != nil {
		return render.Result{Errors: []error{env.explainError(env.err)}}
	}
	roots := rootsOf(env.docs)
	for _, missing := range p.missingDependencies(p.chart, env.mergedValues()) {
		resource := missing.Resource()
		unread := render.Unread{
			File: missing.Origin.Key.File, Line: missing.Origin.Key.Line, Text: []byte(missing.Chart),
			Reason: "a dependency of the chart is not vendored, and kafvet fetches nothing; " +
				"run helm dependency build first",
		}
		if p.wanted(source.NewFile(unread.File, yamltree.Text(resource))) || p.stubs != nil {
			unread.Text = append(unread.Text, missing.Version...)
		}
		roots = append(roots, resource)
		result.Unread = append(result.Unread, unread)
	}
	for _, f := range env.failures {
		if p.mayBeWanted(f.templateRef) {
			at := f.file().Origin(max(f.line, 1)).Key
			result.Unread = append(result.Unread, render.Unread{
				File: at.File, Line: at.Line, Text: slices.Concat(f.file().Text, p.valuesText()),
				Reason: "helm cannot render it" + env.valuesPhrase() + ": " + f.cause +
					"; give all its values with --values",
			})
		}
	}
	result.Outputs = []render.Output{{Environment: env.Environment, Files: yamltree.Files(roots), Inputs: env.inputs()}}
	return result
}

// valuesPhrase returns " with FILE" for use in a message, or "" for the defaults.
func (env *environment) valuesPhrase() string {
	if env.Values == nil {
		return ""
	}
	return " with " + env.File
}

// explainError rewords an error from helm, and places it at the line that it is about.
func (env *environment) explainError(err error) error {
	if f, ok := env.project.failureIn(err); ok {
		at := f.file().Origin(f.line).Key
		return textfile.Errorf(at.File, at.Line, "helm cannot render it: %s; helm template says more", f.cause)
	}
	if isLimitError(err) {
		return textfile.Errorf(env.project.manifest.Path, 0, "helm cannot render the chart: %w", err)
	}
	return textfile.Errorf(env.project.manifest.Path, 0, "helm cannot render the chart%s: %w", env.valuesPhrase(), err)
}

// inputs returns the files that the output accounts for.
func (env *environment) inputs() []string {
	inputs := slices.Clone(env.Values)
	for _, c := range env.project.withSubcharts() {
		for name, file := range c.files {
			if isChartFile(name) || isTemplate(name) && !slices.Contains(env.variant.dropped, templateRef{c, name}) {
				inputs = append(inputs, file.Path)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(inputs)))
}

// mergedValues returns the environment's values files, merged in order.
func (env *environment) mergedValues() (values *yamltree.Node) {
	for _, more := range env.values {
		values = yamltree.Overlay(values, more)
	}
	return values
}

// missingDependencies returns the dependencies of a chart, at any depth, that are enabled but missing.
func (p *project) missingDependencies(c *chart, given *yamltree.Node) (releases []yamltree.Release) {
	if !slices.ContainsFunc(c.withSubcharts(), (*chart).lacksDependency) {
		return nil
	}
	values := yamltree.Overlay(c.defaults, given)
	for _, d := range c.dependencies {
		switch {
		case d.isDisabled(values):
		case d.chart != nil:
			releases = append(releases, p.missingDependencies(d.chart, values.Get(d.name))...)
		default:
			releases = append(releases, yamltree.Release{
				Name: p.name + "-" + d.name, Chart: d.entry.Get("name").Str(), Version: d.entry.Get("version").Str(),
				Repository: d.entry.Get("repository").Str(), Values: values.Get(d.name), Origin: d.entry.Origin,
			})
		}
	}
	return releases
}

func (c *chart) lacksDependency() bool {
	return slices.ContainsFunc(c.dependencies, func(d *dependency) bool { return d.chart == nil })
}

// isDisabled reports whether the values turn a dependency off. The first of its conditions that is set decides.
func (d *dependency) isDisabled(values *yamltree.Node) bool {
	var decided string
	for condition := range strings.SplitSeq(d.entry.Get("condition").Str(), ",") {
		decided = cmp.Or(decided, values.Get(strings.Split(strings.TrimSpace(condition), ".")...).Str())
	}
	return strings.EqualFold(decided, "false")
}
