package live

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/state"
)

func describeLogDirs(everyTopic bool) requestFunc[[]kmsg.DescribeLogDirsResponseDir] {
	return func(ctx context.Context, broker kmsg.Requestor) ([]kmsg.DescribeLogDirsResponseDir, error) {
		req := kmsg.NewPtrDescribeLogDirsRequest()
		if !everyTopic {
			req.Topics = []kmsg.DescribeLogDirsRequestTopic{} // nil lists every partition
		}
		resp, err := req.RequestWith(ctx, broker)
		switch {
		case err != nil:
			return nil, err
		case resp.ErrorCode != 0:
			return nil, asDenial(kafkaError(resp.ErrorCode), aclDescribeCluster)
		case resp.Version < 3 && len(resp.Dirs) == 0: // these versions have no error code, and deny with an empty list
			return nil, denial{aclDescribeCluster}
		case len(resp.Dirs) == 0:
			return nil, unknowableError("it shows no log folders")
		}
		for _, dir := range resp.Dirs {
			// KafkaStorageError only means that the folder is offline.
			if err := kafkaError(dir.ErrorCode); err != nil && !errors.Is(err, kerr.KafkaStorageError) {
				return nil, err
			}
		}
		return resp.Dirs, nil
	}
}

// applyLogDirs records a broker's folders, their volumes, and the sizes of the partitions that it leads.
func (r *reader) applyLogDirs(broker *state.Node, dirs []kmsg.DescribeLogDirsResponseDir) {
	slices.SortFunc(dirs, func(a, b kmsg.DescribeLogDirsResponseDir) int { return cmp.Compare(a.Dir, b.Dir) })
	r.markObserved(cluster.LogDirs)
	broker.OfflineLogDirs = []string{}
	for _, dir := range dirs {
		switch {
		case dir.ErrorCode != 0:
			broker.OfflineLogDirs = append(broker.OfflineLogDirs, dir.Dir)
		case dir.TotalBytes > 0 && dir.UsableBytes >= 0 && r.wants(cluster.Disks): // both are -1 before Kafka 3.3
			r.markObserved(cluster.Disks)
			broker.LogDirs = append(broker.LogDirs, cluster.LogDir{
				Path: dir.Dir, TotalBytes: dir.TotalBytes, UsableBytes: dir.UsableBytes, LargestTopics: r.largestTopics(dir),
			})
		}
		if r.wants(cluster.Sizes) {
			r.markObserved(cluster.Sizes)
			r.applySizes(*broker.ID, dir)
		}
	}
}

func (r *reader) applySizes(broker int32, dir kmsg.DescribeLogDirsResponseDir) {
	for _, topic := range dir.Topics {
		for _, replica := range topic.Partitions {
			if p := r.partitionAt(topic.Topic, replica.Partition); p != nil && p.Leader == broker && !replica.IsFuture {
				p.Bytes = &replica.Size
			}
		}
	}
}

// largestTopics returns the topics that take the most space in a folder, or nil if sizes are not wanted.
func (r *reader) largestTopics(dir kmsg.DescribeLogDirsResponseDir) []cluster.TopicSize {
	const limit = 3
	if !r.wants(cluster.Sizes) {
		return nil
	}
	sizes := []cluster.TopicSize{}
	for _, topic := range dir.Topics {
		size := cluster.TopicSize{Topic: topic.Topic}
		for _, replica := range topic.Partitions {
			size.Bytes += replica.Size
		}
		if size.Bytes > 0 {
			sizes = append(sizes, size)
		}
	}
	slices.SortFunc(sizes, func(a, b cluster.TopicSize) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Topic, b.Topic))
	})
	return slices.Clone(sizes[:min(limit, len(sizes))])
}
