package kubernetes

import (
	"path"

	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// find returns the single resource that a reference means, or nil. Besides the files that were given, it searches the
// folder of the file that has the reference.
func (p *genericReader) find(from *resource, k kind, namespace, name string) *resource {
	if name == "" {
		return nil
	}
	if !from.manifest.IsRendered() {
		p.openFolder(from.dir())
	}
	found := distinct(p.index.findNearest(from, k, namespace, name))
	if len(found) != 1 {
		return nil
	}
	// A resource in the folder of another workload belongs to another environment.
	if dir := found[0].dir(); dir != from.dir() && p.hasWorkload[dir] && !from.manifest.IsRendered() {
		return nil
	}
	return found[0]
}

func (p *genericReader) openFolder(dir string) {
	if p.opened[dir] {
		return
	}
	p.opened[dir] = true
	entries, _ := p.tree.ReadDir(dir) // an unreadable folder counts as empty
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		isYAML := entry.Type().IsRegular() && hasYAMLExtension(name)
		if !isYAML || p.opened[name] || p.patches.isPatch(name) {
			continue
		}
		file, err := p.tree.ReadFile(name)
		if err != nil || !genericKindField.Match(file.Text) {
			continue
		}
		if m := readManifest(file); len(m.syntaxErrors)+len(m.resourceErrors) == 0 {
			m.isNeighbour = true
			p.neighbours = append(p.neighbours, m)
			p.add(m)
		}
	}
}

func hasYAMLExtension(name string) bool { return path.Ext(name) == ".yaml" || path.Ext(name) == ".yml" }

// workloadNamespace is the [workload.Namespace] for one workload. It remembers the ConfigMaps that were looked up.
type workloadNamespace struct {
	reader     *genericReader
	from       *resource
	configMaps []*resource
}

func (ns *workloadNamespace) ConfigMap(name string) (yamlnode.Field, bool) {
	found := ns.reader.find(ns.from, configMap, ns.from.namespace, name)
	if found == nil || found.Get("binaryData").Exists() {
		return yamlnode.Field{}, false
	}
	ns.configMaps = append(ns.configMaps, found)
	return found.Get("data"), true
}

func (ns *workloadNamespace) Service(name string) (yamlnode.Field, bool) {
	found := ns.reader.find(ns.from, service, ns.from.namespace, name)
	if found == nil || found.dir() != ns.from.dir() && !ns.from.manifest.IsRendered() {
		return yamlnode.Field{}, false
	}
	return found.Field, true
}
