package impact

import (
	"cmp"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
)

// WeakBroker is a broker that a stop would rely on, and whose disk is too full or could not be read.
type WeakBroker struct {
	Node string `json:"node"`
	// FullDirs are its log folders that are over the limit. If there are none, Unread says why they are not known.
	FullDirs []cluster.LogDir `json:"full_dirs"`
	Unread   string           `json:"unread,omitempty"`
	// Partitions counts the partitions that would need it to stay at their min ISR.
	Partitions int `json:"partitions"`
}

// WeakBrokers returns the brokers with a weak disk that a stop would rely on. It relies on them if it takes an in-sync
// replica from a partition, and the healthy brokers that are left do not make up the partition's min ISR.
func WeakBrokers(
	doc *cluster.Document, stop []int32, maxPercent float64, exempt func(*cluster.Topic) bool,
) []WeakBroker {
	weak, staying := map[int32]*WeakBroker{}, map[int32]bool{}
	for i := range doc.Nodes {
		node := &doc.Nodes[i]
		if node.State != cluster.Up || slices.Contains(stop, *node.ID) {
			continue
		}
		staying[*node.ID] = true
		broker := WeakBroker{Node: node.Name, FullDirs: fullDirs(node, maxPercent), Unread: whyDisksUnread(doc, node)}
		if len(broker.FullDirs) > 0 || broker.Unread != "" {
			weak[*node.ID] = &broker
		}
	}
	for i := 0; len(weak) > 0 && i < len(doc.Topics); i++ {
		if topic := &doc.Topics[i]; !exempt(topic) {
			countReliantPartitions(topic, stop, staying, weak)
		}
	}
	var reliedOn []WeakBroker
	for _, node := range doc.Nodes {
		if node.ID != nil && weak[*node.ID] != nil && weak[*node.ID].Partitions > 0 {
			reliedOn = append(reliedOn, *weak[*node.ID])
		}
	}
	return reliedOn
}

func countReliantPartitions(topic *cluster.Topic, stop []int32, staying map[int32]bool, weak map[int32]*WeakBroker) {
	stops := func(id int32) bool { return slices.Contains(stop, id) }
	for _, p := range topic.Partitions {
		if p.Leader == cluster.NoLeader || !slices.ContainsFunc(p.ISR, stops) {
			continue
		}
		healthy := 0
		var weakInSync []*WeakBroker
		for _, id := range p.ISR {
			if weak[id] != nil {
				weakInSync = append(weakInSync, weak[id])
			} else if staying[id] {
				healthy++
			}
		}
		// Other rules report a partition that falls short even with the weak brokers.
		needed := min(max(topic.StrictestMinISR, 1), len(p.Replicas))
		if healthy < needed && healthy+len(weakInSync) >= needed {
			for _, broker := range weakInSync {
				broker.Partitions++
			}
		}
	}
}

func fullDirs(node *cluster.Node, maxPercent float64) []cluster.LogDir {
	return slices.DeleteFunc(slices.Clone(node.LogDirs), func(dir cluster.LogDir) bool {
		return dir.TotalBytes <= 0 || 100*float64(dir.TotalBytes-dir.UsableBytes) <= maxPercent*float64(dir.TotalBytes)
	})
}

// whyDisksUnread says why the size of a broker's volumes is not known. It returns "" if the size is known, or if the
// broker is not expected to report it, as before Kafka 3.3.
func whyDisksUnread(doc *cluster.Document, node *cluster.Node) string {
	if node.LogDirs != nil {
		if slices.ContainsFunc(node.LogDirs, func(dir cluster.LogDir) bool { return dir.TotalBytes <= 0 }) {
			return "the input lacks the size of one of its volumes"
		}
		return ""
	}
	release, err := catalog.ParseVersion(cmp.Or(node.Release, doc.Kafka.Version))
	if err != nil || !release.AtLeast(3, 3) {
		return ""
	}
	for _, gap := range doc.Gaps {
		if node.OfflineLogDirs == nil && gap.Section == cluster.LogDirs && gap.Cause == cluster.Unreadable {
			return gap.Reason
		}
	}
	if doc.Has(cluster.Disks) {
		return "it does not report the size of its volumes, and other brokers do"
	}
	return ""
}

// FailedDisk is a running broker's log folders that are offline.
type FailedDisk struct {
	ID   int32    `json:"id"`
	Dirs []string `json:"dirs"`
}

// FailedDisks returns the offline log folders of each broker that has a replica out of sync. Replicas that are being
// moved do not count.
func FailedDisks(doc *cluster.Document) []FailedDisk {
	var failed []FailedDisk
	for _, node := range doc.Nodes {
		if node.State == cluster.Up && len(node.OfflineLogDirs) > 0 && hasReplicaOutOfSync(doc, *node.ID) {
			failed = append(failed, FailedDisk{*node.ID, node.OfflineLogDirs})
		}
	}
	return failed
}

func hasReplicaOutOfSync(doc *cluster.Document, id int32) bool {
	return slices.ContainsFunc(doc.Topics, func(topic cluster.Topic) bool {
		return slices.ContainsFunc(topic.Partitions, func(p cluster.Partition) bool {
			moving := slices.Contains(p.Adding, id) || slices.Contains(p.Removing, id)
			expected := slices.Contains(p.Replicas, id) && !moving && !p.Observes(id)
			return expected && (p.Leader == cluster.NoLeader || !slices.Contains(p.ISR, id))
		})
	})
}
