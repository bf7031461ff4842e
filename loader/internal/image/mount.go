package image

import (
	"cmp"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// Within reports whether file is folder itself or is under it, and returns the rest of the path.
func Within(file, folder string) (rest string, ok bool) {
	return strings.CutPrefix(file+"/", folder+"/")
}

// pathsOverlap reports whether either of two paths is within the other.
func pathsOverlap(a, b string) bool {
	_, inside := Within(a, b)
	_, above := Within(b, a)
	return inside || above
}

// ConfigPath returns where the image looks for a mounted server.properties, or "" if it does not.
func (n *Node) ConfigPath() string { return n.family.mountPath }

// OwnConfigPath returns the server.properties inside the image that the entrypoint starts from, or "".
func (n *Node) OwnConfigPath() string { return n.family.ownConfigPath }

// IgnoresVariables reports whether the image ignores its variables because a config is mounted.
func (n *Node) IgnoresVariables() bool { return n.hasConfig && n.family.mountDisablesEnv }

// CheckMount marks the node as partial if a mount at the target would replace a part of the entrypoint.
func (n *Node) CheckMount(target string) {
	for _, internal := range n.family.internalPaths {
		if pathsOverlap(target, internal) {
			n.MarkPartial("mounts something over " + internal + ", which could set any key")
		}
	}
}

// MountConfig gives the node the server.properties that it starts from.
func (n *Node) MountConfig(config nodeconfig.File) {
	n.hasConfig = true
	n.Partial = cmp.Or(n.Partial, config.Partial)
	n.Lines = append(n.Lines, config.Lines...)
	for _, e := range config.Entries {
		e.File = cmp.Or(e.File, config.Path)
		n.Entries = append(n.Entries, e)
	}
}

// MountUnknown records that the node may start from a server.properties that cannot be read.
func (n *Node) MountUnknown(reason string) {
	n.MarkPartial(reason)
	n.mayHaveConfig = true
}
