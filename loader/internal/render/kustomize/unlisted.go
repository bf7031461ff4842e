package kustomize

import (
	"path"
	"slices"

	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/render/openshift"
	"github.com/kafvet/kafvet/loader/internal/render/yamltree"
)

// unlisted returns the wanted resources that sit among a kustomization's files, but that no kustomization refers to.
// They are judged, because they may be applied by hand. They get an environment of their own, because dropping a
// resource from a list deletes it.
func (g *graph) unlisted() render.Output {
	output := render.Output{Environment: render.Environment{Source: "unlisted", Unlisted: true}}
	listed := map[string]bool{}
	for _, k := range g.byFolder {
		if k == nil {
			continue
		}
		for _, file := range k.files {
			listed[file] = true
		}
	}
	for _, entry := range g.Entries {
		if listed[entry.Target] || entry.Named || entry.InLinkedFolder {
			continue
		}
		if !render.IsYAML(entry.Path) || !g.hasKustomizationAbove(entry.Target) || !g.isWanted(entry.Target) {
			continue
		}
		file, _ := g.Tree.ReadFile(entry.Path) // it has just been read
		docs, _ := yamltree.Parse(file)        // a template or a broken file is left to the formats
		if slices.ContainsFunc(docs, isResource) && !slices.ContainsFunc(docs, openshift.IsTemplate) {
			output.Files = append(output.Files, file)
			output.Inputs = append(output.Inputs, file.Path)
		}
	}
	return output
}

func isResource(doc *yamltree.Node) bool {
	return doc.Get("apiVersion").Str() != "" && doc.Get("metadata", "name").Str() != ""
}

// hasKustomizationAbove reports whether a file's folder or its parent has a kustomization, or a higher folder has one
// that lists wanted files.
func (g *graph) hasKustomizationAbove(file string) bool {
	if len(g.given) == 0 {
		return false
	}
	for depth := 0; file != path.Dir(file); depth++ {
		file = path.Dir(file)
		if k := g.byFolder[file]; k != nil && k.err == nil && (depth < 2 || g.leadsToWanted(k)) {
			return true
		}
	}
	return false
}
