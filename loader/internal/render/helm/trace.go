package helm

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/render/yamltree"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// trace follows the values of the untraced documents to the lines that gave them. A marker may change a template's
// decisions, so a second attempt leaves the compared numbers unmarked too. If both fail, a value keeps its
// template's line.
func (env *environment) trace(ctx context.Context, helm program) {
	for attempt, markComparedNumbers := range []bool{true, false} {
		if len(env.untraced) == 0 || env.project.markersHang[attempt].Load() {
			continue
		}
		marked := variant{
			dropped: env.project.templatesNotPrinting(env.untraced), placeholder: env.variant.placeholder,
			markers: newMarkers(env.project.usage, markComparedNumbers),
		}
		if docs, err := env.run(ctx, helm, marked); err == nil {
			env.untraced = marked.markers.trace(env.untraced, docs)
		} else if isLimitError(err) {
			env.project.markersHang[attempt].Store(true)
		}
	}
}

// traceTogether makes the first attempt of [environment.trace] for many environments in one run, because helm
// takes longer to start than to render. The chart becomes a subchart of a generated parent, with an alias for
// each environment.
func (p *project) traceTogether(ctx context.Context, helm program) {
	envs := slices.DeleteFunc(slices.Clone(p.environments), func(env *environment) bool {
		return len(env.untraced) == 0 || env.variant.placeholder != p.environments[0].variant.placeholder
	})
	if len(envs) < 2 {
		return
	}
	var nowhere source.Origin
	var untraced []*document
	marked := variant{placeholder: envs[0].variant.placeholder, markers: newMarkers(p.usage, true)}
	parent := &chart{}
	var values, entries []*yamltree.Node
	for i, env := range envs {
		alias := fmt.Sprint("e", i)
		untraced = append(untraced, env.untraced...)
		parent.dependencies = append(parent.dependencies, &dependency{name: alias, chart: p.chart})
		entries = append(entries, yamltree.Map("", nowhere,
			p.doc.Get("name"), p.doc.Get("version"), yamltree.String("alias", alias, nowhere),
		))
		for _, own := range env.values {
			values = append(values, yamltree.Map("", nowhere, marked.markers.apply(own).WithKey(alias)))
		}
	}
	marked.dropped = p.templatesNotPrinting(untraced)
	files, args := p.command("chart/charts/1", marked, values)
	files["chart/"+manifestName] = yamltree.Text(yamltree.Map("", nowhere,
		yamltree.String("apiVersion", "v2", nowhere), yamltree.String("name", "all", nowhere),
		yamltree.String("version", "1.0.0", nowhere),
		&yamltree.Node{Key: "dependencies", Kind: yamltree.List, Children: entries},
	))
	output, err := helm.run(ctx, files, args...)
	if err != nil {
		return
	}
	docs, _ := parent.parseOutput(output) // after an error there are none, and each environment is traced by itself
	byAlias := map[string][]*document{}
	for _, doc := range docs {
		var alias string
		alias, doc.helmPath, _ = strings.Cut(strings.TrimPrefix(doc.helmPath, "charts/"), "/")
		byAlias[alias] = append(byAlias[alias], doc)
	}
	for i, env := range envs {
		env.untraced = marked.markers.trace(env.untraced, byAlias[parent.dependencies[i].name])
	}
}

// templatesNotPrinting returns the templates, other than partials, that printed none of the given documents.
func (p *project) templatesNotPrinting(docs []*document) (others []templateRef) {
	printing := map[templateRef]bool{}
	for _, doc := range docs {
		printing[doc.template] = true
	}
	for ref := range p.tags {
		if !printing[ref] && !isPartial(ref.name) {
			others = append(others, ref)
		}
	}
	return others
}
