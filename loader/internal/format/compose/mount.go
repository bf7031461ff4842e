package compose

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/image"
	"github.com/kafvet/kafvet/loader/internal/properties"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// mount is a volume, a config or a secret of a service.
type mount struct {
	// source is "" unless it is a path in the tree.
	source, target string
	// volume has a name only if its data outlasts the container. isNamed means a named volume, and not a bind mount.
	volume  cluster.Volume
	isNamed bool
	// isReadOnly means that nothing is written to it, and inMemory that it is a tmpfs.
	isReadOnly, inMemory bool
	at                   cluster.Position
}

// mounts returns a service's mounts, the outer ones first. If several have the same target, the last one wins.
func (p *project) mounts(s *service) []mount {
	var mounts []mount
	for _, l := range s.collect("volumes") {
		for _, item := range l.Items() {
			mounts = append(mounts, p.parseVolume(l.with(item)))
		}
	}
	for _, l := range s.collect("tmpfs") {
		for _, item := range scalarOrItems(l.Node) {
			target, _, _ := strings.Cut(l.with(item).value(), ":")
			mounts = append(mounts, mount{target: path.Clean(target), inMemory: true, at: l.with(item).position()})
		}
	}
	for _, kind := range []string{"configs", "secrets"} {
		for _, l := range s.collect(kind) {
			for _, item := range l.Items() {
				source := p.fileOf(l, kind, item.Get("source").Text())
				mounts = append(mounts, mount{source: source, target: path.Clean(l.expand(item.Get("target").Text()).Text)})
			}
		}
	}
	slices.SortStableFunc(mounts, func(a, b mount) int { return cmp.Compare(len(a.target), len(b.target)) })
	return mounts
}

// fileOf returns the path in the tree of a config or a secret that a layer names, or "". The project's last definition
// of it counts, or else the one in the layer's own file, which may be an included one.
func (p *project) fileOf(l layer, kind, name string) (file string) {
	if p.topLevel(kind, name).Exists() {
		file, _ = p.scope.resolvePath(p.topLevel(kind, name, "file").Text())
	} else {
		file, _ = l.resolvePath(p.root(l.path).Get(kind, name, "file").Text())
	}
	return file
}

func (p *project) parseVolume(item layer) mount {
	source, target := item.Get("source").Text(), item.Get("target").Text()
	var options string
	if at := strings.LastIndex(item.Text(), ":/"); at >= 0 {
		source = item.Text()[:at]
		target, options, _ = strings.Cut(item.Text()[at+1:], ":")
	}
	m := mount{target: path.Clean(item.expand(target).Text), at: item.position()}
	m.isReadOnly = slices.Contains(strings.Split(options, ","), "ro") || item.Get("read_only").Text() == "true"
	m.inMemory = item.Get("type").Text() == "tmpfs"
	if strings.IndexAny(source, ".$") == 0 || item.Get("type").Text() == "bind" {
		m.source, _ = item.resolvePath(source)
	}
	name := item.expand(pwdReplacer.Replace(source)).Text
	switch {
	case name == "":
		return m
	case strings.ContainsAny(name, `/\$`) || strings.HasPrefix(name, ".") || item.Get("type").Text() == "bind":
		name = path.Clean(name)
	default:
		m.inMemory = p.topLevel("volumes", name, "driver_opts", "type").Text() == "tmpfs"
		name = p.volumeName(name)
		m.isNamed = true
	}
	m.volume = cluster.Volume{Position: item.position(), Name: name}
	return m
}

// mountConfig gives a node the server.properties that its image would find among the mounts.
func (p *project) mountConfig(n *node) {
	var nearest mount
	for _, m := range p.mounts(n.service) {
		if m.inMemory { // it starts empty, and so holds no config
			continue
		}
		n.CheckMount(m.target)
		if _, ok := image.Within(n.ConfigPath(), m.target); ok {
			nearest = m
		}
	}
	if nearest.target == "" {
		return
	}
	relative, _ := image.Within(n.ConfigPath(), nearest.target)
	file := path.Join(nearest.source, relative)
	if nearest.source != "" {
		// A data folder may well be closed to this user, so a failed read is not an error.
		if config, err := p.tree.ReadFile(file); err == nil {
			p.readMountedConfig(n, config)
			return
		}
	}
	// A mount further up is for data, and seldom holds a config.
	if len(nearest.target) >= len(path.Dir(n.ConfigPath())) {
		n.MountUnknown("mounts a config that cannot be read")
	}
}

func (p *project) readMountedConfig(n *node, mounted source.File) {
	file := mounted.Path
	if !properties.IsNode(mounted) {
		n.MountUnknown("mounts " + file + ", which does not read as a node's config")
		return
	}
	n.MountConfig(properties.ReadNode(mounted))
	p.mounted = append(p.mounted, file)
}
