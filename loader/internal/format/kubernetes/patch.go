package kubernetes

import (
	"path"
	"slices"

	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// requiredFields lists, for each kind, the paths under spec that every complete resource has.
var requiredFields = map[kind][][]string{
	strimziKafka:        {{"kafka", "listeners"}},
	strimziPool:         {{"replicas"}, {"roles"}, {"storage"}},
	strimziConnect:      {{"bootstrapServers"}},
	confluentKafka:      {{"image"}},
	confluentController: {{"image"}},
}

// isComplete reports whether the resource has, or may have, all its required fields.
func (r *resource) isComplete() bool {
	isMissing := func(keys []string) bool { return r.Get("spec").Get(keys...).Entry() == nil }
	return !slices.ContainsFunc(requiredFields[r.kind], isMissing)
}

// markPatches marks an incomplete resource as a patch if a complete one has the same kind and name. The patches that a
// kustomization lists are marked already.
func markPatches(all []*resource) {
	complete := map[resourceKey]bool{}
	for _, r := range all {
		if !r.isPatch && r.isComplete() {
			complete[r.key()] = true
		}
	}
	for _, r := range all {
		r.isPatch = r.isPatch || !r.isComplete() && complete[r.key()]
	}
}

// kustomizations knows which files the kustomization files list as patches.
type kustomizations struct {
	tree    format.Tree
	loaded  map[string]bool // by folder
	patches map[string]bool // by file
}

// newKustomizations loads the kustomizations near all the files up front, since one that is near one file may list
// any other.
func newKustomizations(tree format.Tree, files []source.File) kustomizations {
	k := kustomizations{tree: tree, loaded: map[string]bool{}, patches: map[string]bool{}}
	for _, file := range files {
		k.loadNear(file.Path)
	}
	return k
}

func (k kustomizations) isPatch(file string) bool {
	k.loadNear(file)
	return k.patches[path.Clean(file)]
}

// loadNear reads the kustomizations in a file's folder and in the one above.
func (k kustomizations) loadNear(file string) {
	k.load(path.Dir(file))
	k.load(path.Dir(path.Dir(file)))
}

func (k kustomizations) load(dir string) {
	if k.loaded[dir] {
		return
	}
	k.loaded[dir] = true
	for _, name := range []string{"kustomization.yaml", "kustomization.yml", "Kustomization"} {
		file, err := k.tree.ReadFile(path.Join(dir, name))
		if err != nil {
			continue
		}
		for _, doc := range yamlnode.ReadLiteral(name, file.Text) { // a broken one is not reported here
			for _, patch := range slices.Concat(doc.Get("patches").Items(), doc.Get("patchesStrategicMerge").Items()) {
				if !patch.IsScalar() {
					patch = patch.Get("path")
				}
				k.patches[path.Join(dir, patch.Text())] = true
			}
		}
	}
}
