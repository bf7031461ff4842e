package kubernetes

import (
	"path"
	"slices"

	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// required lists, below spec, the fields that no whole resource of a kind lacks.
var required = map[kind][][]string{
	strimziKafka:        {{"kafka", "listeners"}},
	strimziPool:         {{"replicas"}, {"roles"}, {"storage"}},
	strimziConnect:      {{"bootstrapServers"}},
	confluentKafka:      {{"image"}},
	confluentController: {{"image"}},
}

// whole reports whether the resource may have all the fields that it must.
func (r *resource) whole() bool {
	return !slices.ContainsFunc(required[r.kind], func(keys []string) bool { return r.Get("spec").Get(keys...).Entry() == nil })
}

// markPatches marks the resources that are a part of a whole namesake. Those that a kustomization names are marked already.
func markPatches(all []*resource) {
	wholes := map[identity]bool{}
	for _, r := range all {
		if !r.patch && r.whole() {
			wholes[identity{r.kind, r.name}] = true
		}
	}
	for _, r := range all {
		r.patch = r.patch || !r.whole() && wholes[identity{r.kind, r.name}]
	}
}

// kustomizations finds the files that are named as patches.
type kustomizations struct {
	tree    format.Tree
	read    map[string]bool // by folder
	patches map[string]bool // by file
}

// newKustomizations reads those near each of some files, as one that is near a file may name any other.
func newKustomizations(tree format.Tree, files []source.File) kustomizations {
	k := kustomizations{tree: tree, read: map[string]bool{}, patches: map[string]bool{}}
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
	if k.read[dir] {
		return
	}
	k.read[dir] = true
	for _, name := range []string{"kustomization.yaml", "kustomization.yml", "Kustomization"} {
		file, err := k.tree.ReadFile(path.Join(dir, name))
		if err != nil {
			continue
		}
		for _, doc := range yamlnode.ReadLiteral(name, file.Text) { // a broken one is not Kafka's to report
			for _, patch := range slices.Concat(doc.Get("patches").Items(), doc.Get("patchesStrategicMerge").Items()) {
				if !patch.IsScalar() {
					patch = patch.Get("path")
				}
				k.patches[path.Join(dir, patch.Text())] = true
			}
		}
	}
}
