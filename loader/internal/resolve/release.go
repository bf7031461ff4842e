package resolve

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/assign"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// takeStatedReleases records the release of each node's file. The cluster's release is that of its oldest node. The
// override beats what platforms' files say, and the fallback applies only where they say nothing.
func (b *builder) takeStatedReleases(c *assign.Cluster, override, fallback string) {
	own := map[*nodeconfig.File]string{}
	for _, declared := range c.Clusters {
		for i := range declared.Nodes {
			own[&declared.Nodes[i]] = declared.NodeVersions[declared.Nodes[i].Name]
		}
	}
	b.version, _ = catalog.ParseVersion(cmp.Or(override, b.spec.Version, fallback)) // zero if none is given
	b.fileReleases = map[*nodeconfig.File]catalog.Version{}
	for _, file := range b.files {
		if version, err := catalog.ParseVersion(cmp.Or(override, own[file], b.spec.Version, fallback)); err == nil {
			b.fileReleases[file] = version
		}
	}
	if len(b.files) > 0 && len(b.fileReleases) == len(b.files) {
		b.version = slices.MinFunc(slices.Collect(maps.Values(b.fileReleases)), catalog.Version.Compare)
	}
}

// settleNodeRelease sets a node's release, and returns the release by which its file is read. If kafvet reached the
// cluster over the network, a stated release is ignored.
func (b *builder) settleNodeRelease(node *cluster.Node, file *nodeconfig.File) catalog.Version {
	if stated, ok := b.fileReleases[file]; ok && (b.reached == nil || b.fromSavedOutput) {
		node.Release = stated.String()
	}
	own, _ := catalog.ParseVersion(node.Release) // zero if it is not known
	return cmp.Or(own, b.version)
}

func (b *builder) observeReleases() {
	if slices.ContainsFunc(b.Nodes, func(n cluster.Node) bool { return n.Release != "" }) {
		b.Observe(cluster.Releases)
	}
}

// settleReleaseAndMode works out the cluster's platform, release and mode, and records what it had to assume.
func (b *builder) settleReleaseAndMode() {
	b.Kafka.Platform = cmp.Or(b.Kafka.Platform, b.platform, cluster.Apache)
	if b.reached != nil {
		b.Kafka.SetPlatform(b.Kafka.Platform)
		b.version, _ = catalog.ParseVersion(b.Kafka.Version) // the live reader wrote it
	} else {
		b.settleFromFiles()
	}
	b.release = catalog.For(b.version)
	if b.release.Version != b.version {
		note := fmt.Sprintf("the keys of Kafka %s, the nearest release that kafvet knows", b.release.Version)
		b.Assumed = append(b.Assumed, note)
	}
}

func (b *builder) settleFromFiles() {
	if b.version.IsZero() {
		b.guessRelease()
	}
	b.Kafka.Version = b.version.String()
	b.Kafka.Mode = cmp.Or(b.declaredMode(), cluster.KRaft)
	if stated := b.spec.MetadataVersion; stated != nil {
		b.Features = map[string]cluster.Feature{cluster.MetadataVersion: *stated}
		b.Observe(cluster.Features)
	}
	b.Kafka.ELR = b.Kafka.Mode == cluster.KRaft && b.version.AtLeast(4, 1)
	isDedicatedController := func(f *nodeconfig.File) bool {
		return slices.Equal(f.Roles(), []cluster.Role{cluster.Controller})
	}
	if b.Kafka.ELR && slices.ContainsFunc(b.files, isDedicatedController) {
		b.Assumed = append(b.Assumed, "eligible leader replicas on, as in a cluster created on 4.1 or later")
	}
}

// isMigrating reports whether the cluster is migrating from ZooKeeper to KRaft: it has brokers on ZooKeeper, and KRaft
// controllers too.
func (b *builder) isMigrating() bool {
	return b.Kafka.Mode == cluster.ZooKeeper && len(b.nodesWithRole(cluster.Controller)) > 0
}

func (b *builder) guessRelease() {
	guess := nodeconfig.GuessRelease(b.files)
	b.version = guess.Release.Version
	if !b.hasFloatingImage { // otherwise the document's Upgrade reports these lines
		b.invalidLater = guess.Refused
	}
	fits := "the files"
	if line := guess.HeldBack; line != nil {
		b.Kafka.MayBeNewer = true
		fits = fmt.Sprintf("%s at %s:%d", line.Key, line.File, line.Line)
	}
	note := fmt.Sprintf("Kafka %s, the newest release that fits %s (--kafka-version)", b.version, fits)
	b.Assumed = append(b.Assumed, note)
}
