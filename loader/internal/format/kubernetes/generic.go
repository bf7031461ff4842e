package kubernetes

import (
	"cmp"
	"slices"

	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/properties"
	"github.com/kafvet/kafvet/loader/internal/workload"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// genericReader reads the brokers that no operator runs, from resources of the genericKinds.
type genericReader struct {
	tree    format.Tree
	patches kustomizations
	index   index
	result  *format.Result
	// layerFiles holds the values files that are a layer of some release, and so not a release of their own.
	layerFiles map[string]bool
	// hasWorkload holds the folders in which a workload may run Kafka.
	hasWorkload map[string]bool
	// opened holds the files and folders that have been read.
	opened map[string]bool
	// neighbours are the files that were read only to resolve a reference.
	neighbours []*manifest
}

// readGeneric adds to a result what workloads, releases and unmounted ConfigMaps declare. Whatever it does not read of
// these resources goes to their manifests' leftover. It returns the neighbouring files whose ConfigMaps it used.
func readGeneric(manifests []*manifest, tree format.Tree, patches kustomizations, result *format.Result) []*manifest {
	p := &genericReader{
		tree: tree, patches: patches, index: index{}, result: result,
		opened: map[string]bool{}, hasWorkload: map[string]bool{}, layerFiles: map[string]bool{},
	}
	for _, m := range manifests {
		p.opened[m.Path] = true
		if m.isPatch {
			m.leaveGeneric()
		}
		p.add(m)
	}
	var nodes []*workload.Node
	for _, m := range manifests {
		for _, r := range m.generic {
			if r.kind == workloadKind {
				nodes = append(nodes, p.readWorkload(r)...)
			} else if r.kind != chartValues {
				p.readReleases(r)
			}
		}
	}
	// Only now is it known which values files are layers of an Application.
	for _, r := range p.valuesFiles() {
		r.isUsed = p.layerFiles[r.Path()]
		if !r.isUsed && !r.manifest.isNeighbour {
			p.readReleases(r)
		}
	}
	for _, group := range workload.Groups(nodes) {
		c, topics := group.Cluster(nodes)
		result.Clusters = append(result.Clusters, c)
		result.Topics = append(result.Topics, topics...)
		for _, n := range group {
			result.Used = append(result.Used, format.Use{File: n.Workload.Path(), For: c.File})
		}
	}
	used := slices.DeleteFunc(p.neighbours, func(m *manifest) bool {
		return !slices.ContainsFunc(m.generic, func(r *resource) bool { return len(r.usedMembers) > 0 })
	})
	for _, m := range slices.Concat(manifests, used) {
		for _, r := range m.generic {
			r.finishGeneric(result)
		}
	}
	return used
}

func (p *genericReader) add(m *manifest) {
	for _, r := range m.generic {
		p.index.add(r)
		p.hasWorkload[r.dir()] = p.hasWorkload[r.dir()] || r.kind == workloadKind
	}
}

func (p *genericReader) valuesFiles() []*resource { return p.index[resourceKey{kind: chartValues}] }

func (p *genericReader) readWorkload(r *resource) []*workload.Node {
	namespace := &workloadNamespace{reader: p, from: r}
	nodes, rest := workload.Read(r.Field, namespace)
	if nodes == nil {
		return nil
	}
	r.isUsed = true
	for _, f := range rest {
		r.manifest.leftover = append(r.manifest.leftover, r.Spans(f.Node)...)
	}
	for _, n := range nodes {
		n.IsRendered = r.manifest.IsRendered()
		for _, script := range n.Scripts {
			p.result.Unread = append(p.result.Unread, format.Unread{
				File: script.Path(), Line: script.Line, Reason: unreadScript, Text: script.Lines(script.Spans(script.Node)...),
			})
		}
		for _, found := range namespace.configMaps {
			found.isUsed = true
			used := slices.DeleteFunc(found.Get("data").Members(), func(f yamlnode.Field) bool {
				return !slices.Contains(n.UsedMembers, f) && !slices.Contains(n.Scripts, f)
			})
			found.usedMembers = append(found.usedMembers, used...)
			if len(used) > 0 {
				p.result.Used = append(p.result.Used, format.Use{File: found.Path(), For: r.Path()})
			}
		}
	}
	return nodes
}

// finishGeneric reads the node configs in a ConfigMap that no workload refers to. It then adds the parts of the
// resource that are still unread to the manifest's leftover.
func (r *resource) finishGeneric(result *format.Result) {
	members := r.Get("data").Members()
	isLoneConfigMap := r.kind == configMap && !r.isUsed && !r.manifest.isNeighbour
	for _, member := range members {
		if !isLoneConfigMap || !workload.IsNodeConfig(member) {
			continue
		}
		node := properties.ReadEmbedded(member)
		node.Name = cmp.Or(r.name, member.Key)
		if len(r.usedMembers) > 0 {
			node.Name += "/" + member.Key
		}
		if node.LacksID() || node.Mode() == "" {
			node.Partial = cmp.Or(node.Partial,
				"the workload that mounts ConfigMap "+r.id()+" is not among the files, and may add settings")
		}
		r.usedMembers = append(r.usedMembers, member)
		result.Nodes = append(result.Nodes, &node)
	}
	m := r.manifest
	if len(r.usedMembers) == 0 && (r.kind == configMap || !r.isUsed) {
		m.leftover = append(m.leftover, r.spans...)
		return
	}
	for _, member := range members {
		if !slices.Contains(r.usedMembers, member) {
			m.leftover = append(m.leftover, r.Spans(member.Node)...)
		}
	}
}

// leaveGeneric moves the file's generic resources to its leftover, so that they are not read.
func (m *manifest) leaveGeneric() {
	for _, r := range m.generic {
		m.leftover = append(m.leftover, r.spans...)
	}
	m.generic = nil
}
