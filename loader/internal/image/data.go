package image

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// wurstmeisterData is where wurstmeister's image keeps its data, unless log.dirs is set.
const wurstmeisterData = "/kafka/kafka-logs-$HOSTNAME"

var (
	// kafkaDataFolder matches the paths at which images, and people, keep Kafka's data.
	kafkaDataFolder = regexp.MustCompile(`^/(?:kafka|bitnami|bitnami/kafka|var/lib/kafka)$` +
		`|(?:kafka|kraft).*[/_-]data\d*$|^/data/kafka$|/(?:kafka|kraft[\w-]*)-logs$`)
	anyDataFolder = regexp.MustCompile(`[/_-]data\d*$`)
)

// DataMount is a mount to which a container can write.
type DataMount struct {
	cluster.Position
	Target string
	// InMemory means that the mount is a tmpfs. If it is not, IsPersistent means that it outlives the container.
	InMemory, IsPersistent bool
	// IsVolume means a named volume or a claim. A folder of the host is more often mounted to supply files.
	IsVolume bool
}

func (m DataMount) isForData() bool {
	return m.IsPersistent && !m.InMemory &&
		(kafkaDataFolder.MatchString(m.Target) || m.IsVolume && anyDataFolder.MatchString(m.Target))
}

// DeclaredVolume returns the data folder that the image's Dockerfile declares as a VOLUME, or "". Docker mounts an
// anonymous volume there unless another is mounted at that very path. One that is mounted above it gets no data.
func (c *Container) DeclaredVolume() string {
	if c.Image.family == confluent || c.Image.family == apache && !strings.HasSuffix(c.Image.Repository, "-native") {
		return "/var/lib/kafka/data"
	}
	return ""
}

// MisplacedData returns the mount which shows that the node's data will be lost with the container, or nil.
// keepsHostName means that a replacement container gets the same host name.
func (c *Container) MisplacedData(
	node *nodeconfig.File, mounts []DataMount, keepsHostName bool,
) *cluster.MisplacedData {
	dirs, isKnown := node.AllDataDirs()
	if c.Image.family == wurstmeister && node.Partial == "" && !slices.ContainsFunc(node.Entries, isLogDirs) {
		dirs, isKnown = []string{wurstmeisterData}, true
	}
	if !isKnown || slices.ContainsFunc(mounts, func(m DataMount) bool { return strings.Contains(m.Target, "$") }) {
		return nil
	}
	unused := slices.IndexFunc(mounts, func(m DataMount) bool {
		holdsData := func(dir string) bool {
			_, isInDir := Within(m.Target, path.Clean(dir))
			return isInDir || innermostMount(mounts, path.Clean(dir)).Target == m.Target
		}
		isAbove := func(dir string) bool { return m.IsPersistent && pathsOverlap(path.Clean(dir), m.Target) }
		return (m.isForData() || slices.ContainsFunc(dirs, isAbove)) && !slices.ContainsFunc(dirs, holdsData)
	})
	for _, dir := range dirs {
		at := func(m DataMount, cause cluster.MisplacedCause) *cluster.MisplacedData {
			return &cluster.MisplacedData{Cause: cause, Dir: dir, Mount: m.Target, Position: m.Position}
		}
		switch m := innermostMount(mounts, path.Clean(dir)); {
		case m.InMemory:
			return at(m, cluster.InMemory)
		case m.IsPersistent && dir == wurstmeisterData && !keepsHostName:
			return at(m, cluster.NamedAfterHost)
		case !m.IsPersistent && unused >= 0 && path.IsAbs(dir):
			return at(mounts[unused], cluster.BesideVolume)
		}
	}
	return nil
}

func isLogDirs(e nodeconfig.Entry) bool { return e.Key == "log.dirs" }

// innermostMount returns the deepest mount that contains a folder, or the zero DataMount if none does.
func innermostMount(mounts []DataMount, dir string) (found DataMount) {
	for _, m := range mounts {
		if _, ok := Within(dir, m.Target); ok && len(m.Target) >= len(found.Target) {
			found = m
		}
	}
	return found
}
