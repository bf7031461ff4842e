package compose

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/image"
)

// droppedFromName matches the characters that Compose drops when it names a project after its folder.
var droppedFromName = regexp.MustCompile(`^[^a-z0-9]+|[^a-z0-9_-]`)

// name returns the project's name, or "" if the project would be named after the checkout's own folder.
func (p *project) name() string {
	if v, _ := p.scope.variables.Get("COMPOSE_PROJECT_NAME"); v.Text != "" {
		return v.Text
	}
	if name := p.topLevel("name").Text(); name != "" {
		return p.scope.expand(name).Text
	}
	return droppedFromName.ReplaceAllString(strings.ToLower(path.Base(p.tree.Name(p.scope.folder))), "")
}

// dataVolumes returns the named volumes and bind mounts that hold a node's data, or nil if they are not known. If the
// data folders are not known, a service that mounts just one named volume is assumed to keep its data there.
func (p *project) dataVolumes(n *node) []cluster.Volume {
	mounts := p.mounts(n.service)
	dirs, isKnown := n.AllDataDirs()
	if !isKnown {
		if named := slices.DeleteFunc(mounts, func(m mount) bool { return !m.isNamed }); len(named) == 1 {
			return []cluster.Volume{named[0].volume}
		}
		return nil
	}
	hasUnknownTarget := slices.ContainsFunc(mounts, func(m mount) bool { return strings.Contains(m.target, "$") })
	if n.service.IsOverlay() || hasUnknownTarget {
		return nil
	}
	volumes := []cluster.Volume{}
	for _, dir := range dirs {
		var nearest cluster.Volume
		for _, m := range mounts {
			if _, ok := image.Within(path.Clean(dir), m.target); ok {
				nearest = m.volume
			}
		}
		if nearest.Name != "" && !slices.Contains(volumes, nearest) {
			volumes = append(volumes, nearest)
		}
	}
	return volumes
}

// misplacedData returns the mount which shows that a node's data does not persist, or nil.
func (p *project) misplacedData(n *node) *cluster.MisplacedData {
	s := n.service
	if s.IsOverlay() || s.get("volumes_from").Exists() {
		return nil
	}
	var mounts []image.DataMount
	if target := s.DeclaredVolume(); target != "" {
		mounts = append(mounts, image.DataMount{Target: target}) // it comes first, so a mount at the same path wins
	}
	for _, m := range p.mounts(s) {
		if !m.isReadOnly {
			mounts = append(mounts, image.DataMount{
				Position: m.at, Target: m.target, InMemory: m.inMemory, IsPersistent: m.volume.Name != "", IsVolume: m.isNamed,
			})
		}
	}
	keepsHostName := s.get("hostname").Exists() || s.get("uts").Exists() || s.get("network_mode").value() == "host"
	return s.MisplacedData(&n.File, mounts, keepsHostName)
}

// volumeName returns Docker's name for the volume that has this key in the Compose file.
func (p *project) volumeName(key string) string {
	name := cmp.Or(p.topLevel("volumes", key, "name").Text(), p.topLevel("volumes", key, "external", "name").Text())
	if name != "" {
		return p.scope.expand(name).Text
	}
	if strings.EqualFold(p.topLevel("volumes", key, "external").Text(), "true") || p.name() == "" {
		return key
	}
	return p.name() + "_" + key
}

// deployments returns the project as the deployment of nodes. It returns nil if no broker's data outlasts the project.
func (p *project) deployments(nodes []*node) []cluster.Deployment {
	keepsData := func(n *node) bool { return len(n.Volumes) > 0 && slices.Contains(n.Roles(), cluster.Broker) }
	if !slices.ContainsFunc(nodes, keepsData) {
		return nil
	}
	at := cluster.Position{File: nodes[0].Path, Line: nodes[0].Start}
	owner := strings.TrimSpace("Compose project " + p.name())
	return []cluster.Deployment{{Position: at, Owner: owner, Release: oldestRelease(nodes)}}
}

// oldestRelease returns the oldest Kafka release among the nodes' images, or nil if none is known.
func oldestRelease(nodes []*node) (field *cluster.Field) {
	var oldest catalog.Version
	for _, n := range nodes {
		version, err := catalog.ParseVersion(n.Image.Version())
		if err == nil && (field == nil || version.Before(oldest)) {
			oldest = version
			field = &cluster.Field{Position: n.service.get("image").position(), Value: n.Image.Version()}
		}
	}
	return field
}
