package kustomize

import (
	"path"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/render"
)

// environments returns an environment for each root. Roots that share a wanted file are alternatives, so they get
// the same source.
func (g *graph) environments(roots []*kustomization) []render.Environment {
	sources := make([]int, len(roots)) // for each root, the first root that it shares a file with, directly or not
	firstUser := map[string]int{}
	for i, root := range roots {
		sources[i] = i
		for _, file := range g.wantedFiles(root) {
			user, shared := firstUser[file]
			if !shared {
				firstUser[file] = i
				continue
			}
			low, high := min(sources[i], sources[user]), max(sources[i], sources[user])
			for j := range sources[:i+1] {
				if sources[j] == high {
					sources[j] = low
				}
			}
		}
	}
	members, folders := map[int][]int{}, map[int][]string{} // by source
	for i, source := range sources {
		members[source] = append(members[source], i)
		folders[source] = append(folders[source], g.Tree.Name(path.Dir(roots[i].Path)))
	}
	envs := make([]render.Environment, len(roots))
	for source, indexes := range members {
		for at, name := range environmentNames(folders[source]) {
			root := indexes[at]
			envs[root] = render.Environment{Name: name, Source: roots[source].Path, File: roots[root].Path}
		}
	}
	return envs
}

// environmentNames names alternatives after their folders. If each is inside a different environment's folder, as
// envs/dev/topics and envs/prod/topics are, it takes that environment's name, which other sources may share.
func environmentNames(folders []string) []string {
	var enclosing []string
	for _, folder := range folders {
		name := enclosingEnvironment(folder)
		if name == "" || slices.Contains(enclosing, name) {
			return render.EnvironmentNames(folders)
		}
		enclosing = append(enclosing, name)
	}
	return render.EnvironmentNames(enclosing)
}

// enclosingEnvironment returns the name of the environment whose folder contains the given one. It returns "" if there
// is none, or if the folder's own name already names an environment.
func enclosingEnvironment(folder string) string {
	words := strings.FieldsFunc(path.Base(folder), func(r rune) bool { return strings.ContainsRune("-_.", r) })
	if slices.ContainsFunc(words, render.IsEnvironmentName) {
		return ""
	}
	if parent := path.Base(path.Dir(folder)); render.IsEnvironmentName(parent) {
		return parent
	}
	if _, name, below := render.SplitAtEnvironment(folder); below != "" {
		return name
	}
	return ""
}
