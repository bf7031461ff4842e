package helm

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/render/yamltree"
	"github.com/kafvet/kafvet/loader/internal/source"
)

const idleReason = "the template prints nothing in any environment that kafvet knows; " +
	"give the values that turn it on with --values or clusters[].values"

var (
	testHook = regexp.MustCompile(`helm\.sh/hook["']?:\s*["']?test`)
	// releaseCondition matches a condition on the release or its cluster, which no values file decides.
	releaseCondition = regexp.MustCompile(`\{\{[^}]*\b(if|with)\s[^}]*(\.Release\.|\.Capabilities\.|\blookup\s)`)
)

// idleTemplates returns the wanted templates that print nothing in any environment of any project.
func idleTemplates(projects []*project) (idle []render.IdleTemplate) {
	active := map[templateRef]bool{}
	for _, p := range projects {
		p.addActive(active)
	}
	for _, p := range projects {
		definitions := p.definitions()
		for _, ref := range p.ownTemplates() {
			file := ref.file()
			if active[ref] || testHook.Match(file.Text) {
				continue
			}
			if p.isNarrowed && !releaseCondition.Match(file.Text) {
				continue
			}
			texts := withIncluded(file, definitions)
			texts = slices.DeleteFunc(texts, func(text source.File) bool { return !p.wanted(text) })
			if len(texts) == 0 {
				continue
			}
			unread := render.Unread{File: file.Path, Line: 1, Reason: idleReason, Text: p.idleText(ref, texts)}
			idle = append(idle, render.IdleTemplate{Unread: unread, Texts: texts})
		}
	}
	return idle
}

// addActive adds the templates that are not idle: those that print something, directly or through their definitions,
// and those that are already reported as failing.
func (p *project) addActive(active map[templateRef]bool) {
	for _, env := range p.deployable() {
		for ref := range p.tags {
			active[ref] = active[ref] || env.err != nil
		}
		for _, f := range env.failures {
			active[f.templateRef] = true
		}
		for _, doc := range env.docs {
			active[doc.template] = true
		}
	}
	included := map[string]bool{}
	for ref := range p.tags {
		if active[ref] {
			for _, m := range inclusion.FindAllSubmatch(ref.file().Text, -1) {
				included[string(m[1])] = true
			}
		}
	}
	for ref := range p.tags {
		for _, m := range definition.FindAllSubmatch(ref.file().Text, -1) {
			active[ref] = active[ref] || included[string(m[1])]
		}
	}
}

// ownTemplates returns the templates that may print a resource, except those of fetched subcharts.
func (p *project) ownTemplates() (refs []templateRef) {
	charts := []*chart{p.chart}
	for i := 0; i < len(charts); i++ {
		for _, d := range charts[i].dependencies {
			if d.chart != nil && !d.isFetched() && !slices.Contains(charts, d.chart) {
				charts = append(charts, d.chart)
			}
		}
		for _, name := range charts[i].templateNames() {
			if !isPartial(name) && path.Base(name) != "NOTES.txt" {
				refs = append(refs, templateRef{charts[i], name})
			}
		}
	}
	return refs
}

// isFetched reports whether a subchart is a copy of one that is kept elsewhere.
func (d *dependency) isFetched() bool {
	repository := d.entry.Get("repository").Str()
	return d.chart.folder == "" || repository != "" && !strings.HasPrefix(repository, "file://")
}

// definitions returns the text of each named template. A definition is assumed to run until the next one starts.
func (p *project) definitions() map[string][]byte {
	texts := map[string][]byte{}
	for _, c := range slices.Backward(p.withSubcharts()) { // a parent's definition wins
		for _, name := range c.templateNames() {
			text := c.files[name].Text
			for _, at := range slices.Backward(definition.FindAllSubmatchIndex(text, -1)) {
				defined := string(text[at[2]:at[3]])
				texts[defined] = slices.Concat([]byte("{{ "), text[at[0]:])
				text = text[:at[0]]
			}
		}
	}
	return texts
}

// withIncluded returns a template and each definition that it includes, directly or indirectly. All have the
// template's path.
func withIncluded(file source.File, definitions map[string][]byte) []source.File {
	texts, seen := []source.File{file}, map[string]bool{}
	for i := 0; i < len(texts); i++ {
		for _, m := range inclusion.FindAllSubmatch(texts[i].Text, -1) {
			if name := string(m[1]); !seen[name] && definitions[name] != nil {
				seen[name] = true
				texts = append(texts, source.NewFile(file.Path, definitions[name]))
			}
		}
	}
	return texts
}

// idleText returns everything that decides what an idle template would print: its texts, the values, and the files that
// it may read. The chart's version is left out.
func (p *project) idleText(ref templateRef, texts []source.File) []byte {
	all := slices.Clone(ref.file().Text)
	for _, text := range texts {
		all = append(all, text.Text...)
	}
	for _, c := range p.withSubcharts() {
		for _, name := range slices.Sorted(maps.Keys(c.files)) {
			if name == valuesName || c == ref.chart && p.data[templateRef{c, name}] != nil {
				all = append(all, c.files[name].Text...)
			}
		}
	}
	for _, env := range p.environments {
		all = append(all, yamltree.Text(env.values...)...)
	}
	return all
}
