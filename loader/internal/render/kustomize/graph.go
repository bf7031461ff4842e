package kustomize

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/render/yamltree"
	"github.com/kafvet/kafvet/loader/internal/source"
)

var (
	kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}
	// remotePath matches the forms of URL and git repository that Kustomize accepts.
	remotePath = regexp.MustCompile(`(?i)^(git::|[a-z][a-z0-9+.-]*://|[a-z][\w-]*@[^/]*[:/]|github\.com[:/])`)
	// listItem matches a path in a list. It is for kustomizations that are too broken to parse.
	listItem = regexp.MustCompile(`[\s\[,"']([\w.][\w./-]*)`)

	errRemote  = errors.New("it is remote")
	errOutside = errors.New("it is outside the repository")
)

// kustomization is a kustomization file.
type kustomization struct {
	source.File
	// doc is nil if err is set.
	doc *yamltree.Node
	err error
	// includes are the kustomizations that it lists. files are the other files that it refers to, with links resolved.
	includes []*kustomization
	files    []string
}

func (k *kustomization) isComponent() bool { return k.doc.Get("kind").Str() == "Component" }

// graph holds the kustomizations among the entries, and all that they include.
type graph struct {
	render.Input
	given []*kustomization
	// byFolder and wanted are keyed by paths with links resolved. wanted and reachesWanted are caches.
	byFolder      map[string]*kustomization
	wanted        map[string]bool
	reachesWanted map[*kustomization]bool
}

func newGraph(in render.Input) *graph {
	g := &graph{
		Input:         in,
		byFolder:      map[string]*kustomization{},
		wanted:        map[string]bool{},
		reachesWanted: map[*kustomization]bool{},
	}
	// Linked folders come last, so that a folder is known by its real path if that is among the entries.
	for _, linked := range []bool{false, true} {
		for _, entry := range in.Entries {
			if entry.InLinkedFolder != linked || !slices.Contains(kustomizationNames, path.Base(entry.Path)) {
				continue
			}
			if k := g.load(path.Dir(entry.Path)); k != nil && !slices.Contains(g.given, k) {
				g.given = append(g.given, k)
			}
		}
	}
	return g
}

// load returns the kustomization in a folder, or nil if it has none.
func (g *graph) load(folder string) *kustomization {
	target := g.Tree.Target(folder)
	if k, ok := g.byFolder[target]; ok {
		return k
	}
	k := g.read(folder)
	g.byFolder[target] = k
	if k == nil {
		return nil
	}
	for _, written := range k.references() {
		name, err := g.locate(k, written)
		if err != nil {
			continue
		}
		if !g.Tree.IsFolder(name) {
			k.files = append(k.files, g.Tree.Target(name))
		} else if included := g.load(name); included != nil {
			k.includes = append(k.includes, included)
		}
	}
	return k
}

func (g *graph) read(folder string) *kustomization {
	for _, name := range kustomizationNames {
		name = path.Join(folder, name)
		file, err := g.Tree.ReadFile(name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			return &kustomization{File: source.NewFile(name, nil), err: textfile.ReadError(err)}
		case !g.Tree.InRepository(name, folder):
			return nil
		}
		k := &kustomization{File: file}
		k.doc, k.err = yamltree.ParseOne(file)
		if strings.Contains(k.doc.Get("apiVersion").Str(), "fluxcd.io/") {
			return nil // Flux has a resource of the same kind
		}
		return k
	}
	return nil
}

// references returns the paths that a kustomization refers to, as they are written.
func (k *kustomization) references() (paths []string) {
	if k.err != nil {
		for _, m := range listItem.FindAllSubmatch(k.Text, -1) {
			paths = append(paths, string(m[1]))
		}
		return paths
	}
	var values []*yamltree.Node
	pathLists := []string{"resources", "bases", "components", "patchesStrategicMerge", "transformers", "generators"}
	for _, key := range pathLists {
		values = append(values, k.doc.Get(key).Items()...)
	}
	for _, key := range []string{"patches", "patchesJson6902", "replacements", "configMapGenerator", "helmCharts"} {
		for _, item := range k.doc.Get(key).Items() {
			values = append(values, item, item.Get("path"), item.Get("env"), item.Get("valuesFile"))
			values = slices.Concat(values, item.Get("files").Items(), item.Get("envs").Items())
		}
	}
	for _, value := range values {
		if _, file := splitFileSource(value.Str()); file != "" && !strings.Contains(file, "\n") {
			paths = append(paths, file)
		}
	}
	return paths
}

// splitFileSource splits a generator's [KEY=]FILE.
func splitFileSource(written string) (key, file string) {
	if key, file, ok := strings.Cut(written, "="); ok && !strings.Contains(key, "/") {
		return key, file
	}
	return path.Base(written), written
}

// locate resolves a path that is written in a kustomization. In a linked folder, ".." leads to the target's parent.
func (g *graph) locate(k *kustomization, written string) (string, error) {
	if remotePath.MatchString(written) {
		return "", errRemote
	}
	if path.IsAbs(written) {
		return "", errOutside
	}
	name := path.Join(path.Dir(k.Path), written)
	viaTarget := path.Join(g.Tree.Target(path.Dir(k.Path)), written)
	if g.Tree.Target(viaTarget) != g.Tree.Target(name) {
		name = viaTarget
	}
	if !g.Tree.InRepository(name, k.Path) {
		return "", errOutside
	}
	_, err := g.Tree.Stat(name)
	return name, err
}

// roots returns the given kustomizations that are deployed: those that no other includes, and the overlays that a
// sibling overlay builds on. If kustomizations include each other in a cycle, it returns all of them.
func (g *graph) roots() []*kustomization {
	included, deployed := map[*kustomization]bool{}, map[*kustomization]bool{}
	for _, k := range g.given {
		for _, other := range k.includes {
			included[other] = true
			deployed[other] = deployed[other] || g.isSiblingOverlay(other, k)
		}
	}
	reached := map[*kustomization]bool{}
	for _, k := range g.given {
		if !included[k] {
			k.addReachable(reached)
		}
	}
	return slices.DeleteFunc(slices.Clone(g.given), func(k *kustomization) bool {
		isOnlyBase := included[k] && reached[k] && !deployed[k]
		return k.isComponent() || isOnlyBase
	})
}

// isSiblingOverlay reports whether k is an environment in its own right although a sibling includes it, as prod-dr may
// include prod. Either its name must say so, or it must sit among environments and have a base of its own.
func (g *graph) isSiblingOverlay(k, includer *kustomization) bool {
	folder, theirs := g.Tree.Name(path.Dir(k.Path)), g.Tree.Name(path.Dir(includer.Path))
	if path.Dir(folder) == path.Dir(theirs) && render.IsEnvironmentName(path.Base(folder)) {
		return true
	}
	above, name, below := render.SplitAtEnvironment(folder)
	theirAbove, theirName, theirBelow := render.SplitAtEnvironment(theirs)
	isSibling := name != "" && theirName != "" && above == theirAbove && below == theirBelow
	return isSibling && (render.IsEnvironmentName(name) || k.hasBase())
}

// hasBase reports whether a kustomization builds on another, which may be remote.
func (k *kustomization) hasBase() bool {
	return slices.ContainsFunc(k.includes, func(other *kustomization) bool { return !other.isComponent() }) ||
		slices.ContainsFunc(k.references(), remotePath.MatchString)
}

// addReachable adds the kustomization to seen, with all that it includes directly or indirectly. It returns seen.
func (k *kustomization) addReachable(seen map[*kustomization]bool) map[*kustomization]bool {
	if !seen[k] {
		seen[k] = true
		for _, other := range k.includes {
			other.addReachable(seen)
		}
	}
	return seen
}

func (g *graph) leadsToWanted(k *kustomization) bool {
	leads, known := g.reachesWanted[k]
	if !known {
		leads = len(g.wantedFiles(k)) > 0
		g.reachesWanted[k] = leads
	}
	return leads
}

// wantedFiles returns the wanted files from which a kustomization is built.
func (g *graph) wantedFiles(root *kustomization) []string {
	files := map[string]bool{}
	for k := range root.addReachable(map[*kustomization]bool{}) {
		for _, file := range append([]string{k.Target}, k.files...) {
			if g.isWanted(file) {
				files[file] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(files))
}

func (g *graph) isWanted(target string) bool {
	wanted, known := g.wanted[target]
	if !known {
		file, err := g.Tree.ReadFile(target)
		wanted = err == nil && g.Wanted(file)
		g.wanted[target] = wanted
	}
	return wanted
}
