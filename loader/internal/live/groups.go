package live

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/state"
)

// readGroups reads the consumer groups and their lag. With a sample, it leaves the scan to watchGroups.
func (r *reader) readGroups(ctx context.Context) {
	if !r.requireGroupAPIs() {
		return
	}
	if r.hidesBrokers() { // such a platform also hides the account's rights on the cluster
		r.Assumed = append(r.Assumed, "no consumer groups but those that the account may describe")
	} else if err := r.checkGroupVisibility(ctx); err != nil {
		r.fail(cluster.Groups, "the whole list of groups", err)
	}
	if r.Sample == 0 {
		r.applyGroups(scanGroups(ctx, r.initialLayout(), true))
	}
}

func (r *reader) requireGroupAPIs() bool {
	return r.requireAPI(kmsg.ListGroups, cluster.Groups) &&
		r.requireAPI(kmsg.OffsetFetch, cluster.Groups) &&
		r.requireAPI(kmsg.ListOffsets, cluster.Groups)
}

// checkGroupVisibility fails if the account may not describe the cluster, because ListGroups then
// silently leaves out some groups.
func (r *reader) checkGroupVisibility(ctx context.Context) error {
	if !r.supports(kmsg.DescribeCluster, 0) {
		return nil
	}
	operations, err := askAny(ctx, r, mainLane, func(ctx context.Context, broker kmsg.Requestor) (int32, error) {
		req := kmsg.NewPtrDescribeClusterRequest()
		req.IncludeClusterAuthorizedOperations = true
		resp, err := req.RequestWith(ctx, broker)
		if err != nil {
			return 0, err
		}
		return resp.ClusterAuthorizedOperations, kafkaError(resp.ErrorCode)
	})
	if err == nil && operations >= 0 && !allows(operations, kmsg.ACLOperationDescribe) {
		err = kerr.ClusterAuthorizationFailed
	}
	return asDenial(err, aclDescribeCluster)
}

func allows(operations int32, wanted kmsg.ACLOperation) bool { return operations&(1<<wanted) != 0 }

// addDetails finds transaction markers and record ages, and notes commits that may be hidden. Only
// the last scan needs these.
func (s *groupScan) addDetails(ctx context.Context) {
	s.hasDetails = true
	s.findMarkers(ctx)
	s.noteHiddenCommits()
	s.findAges(ctx)
}

// noteHiddenCommits adds a gap for each empty group that seems caught up, if ACLs hide topics. OffsetFetch silently
// leaves out the commits on hidden topics, and an empty group has no assignment that would reveal them.
func (s *groupScan) noteHiddenCommits() {
	s.mu.Lock()
	hidesTopics := slices.ContainsFunc(s.Gaps, func(g cluster.Gap) bool { return g.Section == cluster.Topics })
	s.mu.Unlock()
	isBehind := func(p cluster.GroupPartition) bool { return p.Backlog() > 0 }
	for name, group := range s.groups {
		if hidesTopics && group.State == cluster.GroupEmpty && !slices.ContainsFunc(group.Partitions, isBehind) {
			s.addPendingGap(pendingGap{group: name, what: "all of a group's commits", err: errHiddenTopics})
		}
	}
}

func (r *reader) applyGroups(s *groupScan) {
	r.markObserved(cluster.Groups)
	r.Groups = make([]cluster.Group, 0, len(s.groups))
	for _, name := range slices.Sorted(maps.Keys(s.groups)) {
		r.Groups = append(r.Groups, *s.groups[name])
	}
	for _, gap := range s.pendingGaps {
		place := cluster.Gap{Key: gap.key}
		if gap.key == "" {
			place.Section = cluster.Groups
		}
		if gap.group != "" {
			place.Resource = cluster.Resource{Kind: cluster.KindGroup, Name: gap.group}
		}
		// A silent broker already has a failure. Reusing its reason reports the cause only once.
		if gap.broker != nil && gap.broker.State == cluster.Silent && gap.broker.Failure != "" {
			place.Cause, place.Reason = cluster.Unreadable, gap.broker.Failure
			r.recordGap(place)
		} else {
			r.failAt(place, gap.what, gap.err)
		}
	}
}

// These are the reasons for a gap in a group that do not count as failures.
const (
	errNotOffered   = unknowableError("the cluster does not offer the request")
	errNoTimestamps = unknowableError("the records have no timestamps")
	errHiddenTopics = unknowableError("some may be in topics that were not shown")
)

// pendingGap is a gap that is not recorded yet, because the next scan may succeed.
type pendingGap struct {
	broker *state.Node // set if this broker's groups could not be listed
	group  string      // "" if it is not known which groups are affected
	key    string      // set if only this one figure is missing
	what   string
	err    error
}

func comparePartitions(a, b cluster.GroupPartition) int {
	return cmp.Or(strings.Compare(a.Topic, b.Topic), cmp.Compare(a.ID, b.ID))
}
