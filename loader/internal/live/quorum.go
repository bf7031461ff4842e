package live

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/cluster"
)

// readKRaftNodes finds the KRaft nodes that Metadata leaves out: controllers and fenced brokers.
func (r *reader) readKRaftNodes(ctx context.Context) {
	if r.Kafka.Mode != cluster.KRaft {
		return
	}
	if r.supports(kmsg.DescribeCluster, 2) {
		r.readFencedBrokers(ctx)
	}
	if r.requireAPI(kmsg.DescribeQuorum, cluster.QuorumState) {
		if err := r.readQuorum(ctx); err != nil {
			r.fail(cluster.QuorumState, "the controller quorum", asDenial(err, aclDescribeCluster))
		}
	}
}

// blameQuorum gives the failure to list reassignments the same reason as the quorum's failure. No broker can list them
// while the quorum is down, so the two have one cause.
func (r *reader) blameQuorum() {
	failed := func(section cluster.Section) int {
		return slices.IndexFunc(r.Gaps, func(g cluster.Gap) bool {
			return g.Section == section && g.Cause == cluster.Unreadable
		})
	}
	if quorum, moves := failed(cluster.QuorumState), failed(cluster.Reassignments); quorum >= 0 && moves >= 0 {
		r.Gaps[moves].Reason = r.Gaps[quorum].Reason
	}
}

// A voter that is alive fetches at least every 500 ms.
const (
	voterPollInterval = 250 * time.Millisecond
	voterPolls        = 6
)

type quorumAnswer struct {
	kmsg.DescribeQuorumResponseTopicPartition
	nodes []kmsg.DescribeQuorumResponseNode
	// now is the leader's clock, or -1 from a release that gives no times.
	now int64
}

func (r *reader) askQuorum(ctx context.Context) (quorumAnswer, error) {
	ctx, cancel := r.withPatience(ctx) // a frozen leader would hold the request for most of a minute
	defer cancel()
	return askAny(ctx, r, quorumLane, describeQuorum)
}

func describeQuorum(ctx context.Context, broker kmsg.Requestor) (quorumAnswer, error) {
	req := kmsg.NewPtrDescribeQuorumRequest()
	req.Topics = []kmsg.DescribeQuorumRequestTopic{
		{Topic: "__cluster_metadata", Partitions: []kmsg.DescribeQuorumRequestTopicPartition{{}}},
	}
	resp, err := req.RequestWith(ctx, broker)
	if err != nil {
		return quorumAnswer{}, err
	}
	if len(resp.Topics) != 1 || len(resp.Topics[0].Partitions) != 1 {
		return quorumAnswer{}, cmp.Or(kafkaError(resp.ErrorCode), errLeftOut)
	}
	answer := quorumAnswer{resp.Topics[0].Partitions[0], resp.Nodes, -1}
	for _, voter := range answer.CurrentVoters {
		if voter.ReplicaID == answer.LeaderID {
			answer.now = voter.LastCaughtUpTimestamp
		}
	}
	return answer, kafkaError(cmp.Or(resp.ErrorCode, answer.ErrorCode))
}

func (r *reader) readQuorum(ctx context.Context) error {
	answer, err := r.askQuorum(ctx)
	// A voter that has just died still looks caught up. Only a fetch after the first request proves that it is alive.
	asked := answer.now
	isQuiet := func(v kmsg.DescribeQuorumResponseTopicPartitionReplicaState) bool {
		return r.Patience > 0 && asked >= 0 && v.LastFetchTimestamp < asked
	}
	for poll := 0; err == nil && poll < voterPolls && slices.ContainsFunc(answer.CurrentVoters, isQuiet); poll++ {
		if err = sleep(ctx, voterPollInterval); err == nil {
			answer, err = r.askQuorum(ctx)
		}
	}
	if err != nil {
		return err
	}
	r.Quorum = &cluster.Quorum{Leader: &answer.LeaderID}
	r.ActiveController = &answer.LeaderID
	for _, v := range answer.CurrentVoters {
		r.Add(v.ReplicaID, cluster.Controller)
		voter := cluster.Voter{ID: v.ReplicaID, Silent: isQuiet(v) || answer.now >= 0 && v.LastCaughtUpTimestamp < 0}
		if answer.now >= 0 && v.LastCaughtUpTimestamp >= 0 {
			voter.LagSeconds = new(max(0, answer.now-v.LastCaughtUpTimestamp) / 1000)
		}
		r.Quorum.Voters = append(r.Quorum.Voters, voter)
	}
	slices.SortFunc(r.Quorum.Voters, func(a, b cluster.Voter) int { return cmp.Compare(a.ID, b.ID) })
	for _, v := range r.Quorum.Voters {
		voter := kmsg.DescribeClusterResponseBroker{NodeID: v.ID}
		for _, n := range answer.nodes {
			if n.NodeID == v.ID && len(n.Listeners) > 0 {
				voter.Host, voter.Port = n.Listeners[0].Host, int32(n.Listeners[0].Port)
			}
		}
		node := r.Lookup(v.ID)
		node.Host = cmp.Or(node.Host, voter.Host)
		r.voters = append(r.voters, voter)
	}
	r.markObserved(cluster.QuorumState)
	return nil
}

func describeFencedBrokers(ctx context.Context, broker kmsg.Requestor) (*kmsg.DescribeClusterResponse, error) {
	req := kmsg.NewPtrDescribeClusterRequest()
	req.IncludeFencedBrokers = true
	resp, err := req.RequestWith(ctx, broker)
	if err != nil {
		return nil, err
	}
	return resp, asDenial(kafkaError(resp.ErrorCode), aclDescribeCluster)
}

// readFencedBrokers reads the host and rack of brokers that are down. Metadata reveals such a broker
// only if it holds a replica.
func (r *reader) readFencedBrokers(ctx context.Context) {
	ctx, cancel := r.withPatience(ctx)
	defer cancel()
	resp, err := askAny(ctx, r, mainLane, describeFencedBrokers)
	if err != nil {
		if !isDeclined(err) {
			r.fail(cluster.Nodes, "the list of brokers that are down", err)
		}
		return
	}
	for _, b := range resp.Brokers {
		if !b.IsFenced {
			continue
		}
		node := r.Add(b.NodeID, cluster.Broker)
		if node.State == cluster.Down {
			node.Host, node.Port, node.Rack = b.Host, b.Port, deref(b.Rack)
		}
	}
}
