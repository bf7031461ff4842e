package kubernetes

import (
	"cmp"
	"slices"

	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/properties"
	"github.com/kafvet/kafvet/loader/internal/workload"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// plainReader reads the brokers that no operator runs.
type plainReader struct {
	tree    format.Tree
	patches kustomizations
	index   index
	result  *format.Result
	// layerFiles are the files of values that are no release of their own.
	layerFiles map[string]bool
	// hasWorkload holds the folders in which a workload may run Kafka.
	hasWorkload map[string]bool
	// opened holds the files and folders that have been read, and neighbours the files that were read only for a reference.
	opened     map[string]bool
	neighbours []*manifest
}

// readPlain adds the clusters of workloads, releases and lone ConfigMaps to a result. It returns the files that they refer to,
// and that were not among those given. It adds to each file's others what is left of these resources.
func readPlain(manifests []*manifest, tree format.Tree, patches kustomizations, result *format.Result) []*manifest {
	p := &plainReader{
		tree: tree, patches: patches, index: index{}, result: result,
		opened: map[string]bool{}, hasWorkload: map[string]bool{}, layerFiles: map[string]bool{},
	}
	for _, m := range manifests {
		if p.opened[m.Path] = true; m.isPatch {
			m.leavePlain()
		}
		p.add(m)
	}
	var nodes []*workload.Node
	for _, m := range manifests {
		for _, r := range m.plain {
			if r.kind == podOwner {
				nodes = append(nodes, p.readWorkload(r, result)...)
			} else if r.kind != chartValues {
				p.readReleases(r)
			}
		}
	}
	// Only now is it known which values files an Application has taken.
	for _, r := range p.index[identity{kind: chartValues}] {
		if r.isUsed = p.layerFiles[r.Path()]; !r.isUsed && !r.manifest.isNeighbour {
			p.readReleases(r)
		}
	}
	for _, group := range workload.Groups(nodes) {
		c, topics := group.Declare(nodes)
		result.Clusters, result.Topics = append(result.Clusters, c), append(result.Topics, topics...)
		for _, n := range group {
			result.Used = append(result.Used, format.Use{File: n.Workload.Path(), For: c.File})
		}
	}
	used := slices.DeleteFunc(p.neighbours, func(m *manifest) bool {
		return !slices.ContainsFunc(m.plain, func(r *resource) bool { return len(r.read) > 0 })
	})
	for _, m := range slices.Concat(manifests, used) {
		for _, r := range m.plain {
			r.finishPlain(result)
		}
	}
	return used
}

func (p *plainReader) add(m *manifest) {
	for _, r := range m.plain {
		p.index[identity{r.kind, r.name}] = append(p.index[identity{r.kind, r.name}], r)
		p.hasWorkload[r.dir()] = p.hasWorkload[r.dir()] || r.kind == podOwner
	}
}

func (p *plainReader) readWorkload(r *resource, result *format.Result) []*workload.Node {
	refs := &references{reader: p, from: r}
	nodes, rest := workload.Read(r.Field, refs)
	if nodes == nil {
		return nil
	}
	r.isUsed = true
	for _, f := range rest {
		r.manifest.others = append(r.manifest.others, r.Spans(f.Node)...)
	}
	for _, n := range nodes {
		n.IsRendered = r.manifest.IsRendered()
		for _, script := range n.Scripts {
			result.Unread = append(result.Unread, format.Unread{
				File: script.Path(), Line: script.Line, Reason: unreadScript, Text: script.Lines(script.Spans(script.Node)...),
			})
		}
		for _, found := range refs.configMaps {
			found.isUsed = true
			read := slices.DeleteFunc(found.Get("data").Members(), func(f yamlnode.Field) bool {
				return !slices.Contains(n.Read, f) && !slices.Contains(n.Scripts, f)
			})
			if found.read = append(found.read, read...); len(read) > 0 {
				result.Used = append(result.Used, format.Use{File: found.Path(), For: r.Path()})
			}
		}
	}
	return nodes
}

// finishPlain reads the nodes' configs in a ConfigMap that no workload mounts, and leaves what has not been read.
func (r *resource) finishPlain(result *format.Result) {
	members := r.Get("data").Members()
	for _, member := range members {
		if r.kind != configMap || r.isUsed || r.manifest.isNeighbour || !workload.IsNodeConfig(member) {
			continue
		}
		node := properties.ReadEmbedded(member)
		if node.Name = cmp.Or(r.name, member.Key); len(r.read) > 0 {
			node.Name += "/" + member.Key
		}
		if node.LacksID() || node.Mode() == "" {
			node.Partial = cmp.Or(node.Partial, "the workload that mounts ConfigMap "+r.id()+" is not among the files, and may add settings")
		}
		r.read, result.Nodes = append(r.read, member), append(result.Nodes, &node)
	}
	m := r.manifest
	if len(r.read) == 0 && (r.kind == configMap || !r.isUsed) {
		m.others = append(m.others, r.spans...)
		return
	}
	for _, member := range members {
		if !slices.Contains(r.read, member) {
			m.others = append(m.others, r.Spans(member.Node)...)
		}
	}
}

// leavePlain takes the file's plain resources for documents that are not read.
func (m *manifest) leavePlain() {
	for _, r := range m.plain {
		m.others = append(m.others, r.spans...)
	}
	m.plain = nil
}
