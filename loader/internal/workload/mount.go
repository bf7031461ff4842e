package workload

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/image"
	"github.com/kafvet/kafvet/loader/internal/properties"
	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// mount is a volume in a container.
type mount struct {
	target, volume string
	// files maps a path in the container to the member of a ConfigMap's data that is mounted there.
	files map[string]yamlnode.Field
	// hasOtherFiles means that the volume may hold other files too.
	hasOtherFiles bool
}

// mounts returns a container's mounts, the inner ones first.
func (p *pod) mounts(container yamlnode.Field) []mount {
	var mounts []mount
	for _, item := range container.Get("volumeMounts").Items() {
		m := mount{target: path.Clean(item.Get("mountPath").Text()), files: map[string]yamlnode.Field{}}
		m.volume = item.Get("name").Text()
		var files map[string]yamlnode.Field
		files, m.hasOtherFiles = p.volumeFiles(m.volume)
		subPath := item.Get("subPath")
		if subPath.Unknown() != "" || item.Get("subPathExpr").Exists() {
			files, m.hasOtherFiles = nil, true
		}
		for name, file := range files {
			if rest, ok := image.Within(path.Join("/v", name), path.Join("/v", subPath.Text())); ok {
				m.files[path.Join(m.target, rest)] = file
			}
		}
		mounts = append(mounts, m)
	}
	slices.SortStableFunc(mounts, func(a, b mount) int { return cmp.Compare(len(b.target), len(a.target)) })
	return mounts
}

// volumeFiles returns the files that ConfigMaps put into a volume, and whether it may have others.
func (p *pod) volumeFiles(name string) (files map[string]yamlnode.Field, hasOthers bool) {
	var sources []yamlnode.Field
	for _, volume := range p.spec.Get("volumes").Items() {
		if volume.Get("name").Text() == name {
			sources = volume.Get("projected", "sources").Items()
			if sources == nil {
				sources = []yamlnode.Field{volume}
			}
		}
	}
	files, hasOthers = map[string]yamlnode.Field{}, sources == nil
	for _, from := range sources {
		data, ok := p.namespace.ConfigMap(from.Get("configMap", "name").Literal())
		hasOthers = hasOthers || !ok
		items := from.Get("configMap", "items").Items()
		for _, member := range data.Members() {
			if len(items) == 0 {
				files[member.Key] = member
			}
			for _, item := range items {
				if item.Get("key").Text() == member.Key {
					files[item.Get("path").Text()] = member
				}
			}
		}
	}
	return files, hasOthers
}

// mountAt returns the mount that contains a path. It returns false if the path belongs to the image.
func (c *container) mountAt(file string) (mount, bool) {
	for _, m := range c.mounts {
		if _, ok := image.Within(file, m.target); ok && file != "" {
			return m, true
		}
	}
	return mount{}, false
}

// fileAt returns the member of a ConfigMap's data that is mounted at a path.
func (c *container) fileAt(file string) (yamlnode.Field, bool) {
	m, _ := c.mountAt(file)
	member, ok := m.files[path.Clean(file)]
	return member, ok
}

// IsNodeConfig reports whether a member of a ConfigMap's data is a broker's or a controller's properties.
func IsNodeConfig(member yamlnode.Field) bool {
	isOtherFormat := slices.Contains([]string{".sh", ".yaml", ".yml", ".json"}, path.Ext(member.Key))
	return !isOtherFormat && strings.ContainsAny(member.Text(), "=:") &&
		properties.IsNode(source.File{Text: []byte(member.Embedded())})
}

// onlyNodeConfig returns the node config that the containers mount, if there is exactly one. Of several, it returns
// the only one that is named server.properties.
func onlyNodeConfig(containers []*container) (yamlnode.Field, bool) {
	var found []yamlnode.Field
	for _, c := range containers {
		for _, m := range c.mounts {
			for _, member := range m.files {
				if !slices.Contains(found, member) && IsNodeConfig(member) {
					found = append(found, member)
				}
			}
		}
	}
	if len(found) > 1 {
		found = slices.DeleteFunc(found, func(member yamlnode.Field) bool { return member.Key != "server.properties" })
	}
	if len(found) != 1 {
		return yamlnode.Field{}, false
	}
	return found[0], true
}
