package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
)

var modeNames = map[cluster.Mode]string{cluster.KRaft: "KRaft", cluster.ZooKeeper: "ZooKeeper"}

// runStamp returns a line with kafvet's version, the policies' digest and the date.
// It has no time of day, so that two checks of the same files print the same.
func runStamp(result *audit.Result, opts Options) string {
	const digits = 12
	digest := strings.TrimPrefix(result.Digest, "sha256:")
	date := asOf(result, opts).Format(time.DateOnly)
	return "kafvet " + opts.Version + ", policies " + digest[:min(len(digest), digits)] + ", " + date
}

// asOf returns when the last cluster was read or, if there is none, the time of the run.
func asOf(result *audit.Result, opts Options) time.Time {
	if len(result.Clusters) == 0 {
		return opts.Time.UTC()
	}
	last := slices.MaxFunc(result.Clusters, func(a, b audit.Cluster) int { return a.CollectedAt.Compare(b.CollectedAt) })
	return last.CollectedAt.UTC()
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// describeRead gives a cluster's id, and says when it was read.
func describeRead(c audit.Cluster) string {
	verb := "read at "
	if len(c.Observed) == 0 {
		verb = "tried at "
	}
	return strings.Join(nonEmpty(prefixed("id ", c.Kafka.ClusterID), verb+timestamp(c.CollectedAt)), ", ")
}

// describeSoftware says as much as is known of what a cluster runs.
func describeSoftware(kafka cluster.Kafka) string {
	words := nonEmpty(prefixed("Kafka ", kafka.Version), prefixed("on ", modeNames[kafka.Mode]))
	if kafka.Platform != "" && kafka.Platform != cluster.Apache {
		words = append(words, "("+kafka.Platform+")")
	}
	return strings.Join(words, " ")
}

// describeNodes says how many nodes a cluster has, as far as that is known.
func describeNodes(c audit.Cluster) string {
	var parts []string
	if known := knownNodes(c); known > 0 {
		parts = append(parts, counted(known, "node"))
	}
	if c.UnsizedPools > 0 {
		parts = append(parts, counted(c.UnsizedPools, "node pool")+" of unknown size")
	}
	return strings.Join(parts, " and ")
}

// describeNarrowing says what a narrowed report is about, or "" for a whole one.
func describeNarrowing(n *audit.Narrowing) string {
	if n == nil {
		return ""
	}
	var flags []string
	for _, id := range n.Rules {
		flags = append(flags, "--rule "+id)
	}
	for _, pattern := range n.Topics {
		flags = append(flags, "--topic "+pattern)
	}
	return "to " + strings.Join(flags, " ") + "; the rest is not reported"
}

// prefixed returns the text with a prefix, or "" if the text is empty.
func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

func nonEmpty(texts ...string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// knownNodes counts a cluster's nodes, except its pools of unknown size.
// A result built by another program may set only Nodes.
func knownNodes(c audit.Cluster) int { return cmp.Or(c.NodeCount, c.Nodes-c.UnsizedPools) }
