package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sync/errgroup"

	"github.com/kafvet/kafvet/cluster"
)

const (
	groupsPerRequest = 500
	requestsInFlight = 16
)

// listedGroup is a group as its coordinator reports it.
type listedGroup struct {
	cluster.Group
	members map[partitionID]string
	commits map[partitionID]int64
	// Each stays errLeftOut until a response includes the group.
	membersErr, commitsErr error
}

// coordinator is one broker during a scan.
type coordinator struct {
	*groupScan
	deadlineBroker
}

// readCoordinators asks each broker for the groups that it coordinates. This avoids FindCoordinator, which would create
// the offsets topic on a new cluster.
func (s *groupScan) readCoordinators(ctx context.Context) {
	var wg sync.WaitGroup
	for id, address := range s.brokers {
		wg.Go(func() {
			c := coordinator{s, deadlineBroker{s.reader, address}}
			groups, err := c.listGroups(ctx)
			if err != nil {
				what := fmt.Sprintf("the groups of broker %d", id)
				s.addPendingGap(pendingGap{broker: s.Lookup(id), what: what, err: asDenial(err, aclDescribeCluster)})
			}
			for batch := range slices.Chunk(groups, groupsPerRequest) {
				c.readBatch(ctx, batch)
			}
		})
	}
	wg.Wait()
	for id, leader := range s.leaders {
		if _, listed := s.brokers[leader]; id.topic == offsetsTopic && !listed {
			s.addPendingGap(pendingGap{what: "all the groups in " + offsetsTopic, err: errOffline})
		}
	}
}

func (c coordinator) listGroups(ctx context.Context) ([]*listedGroup, error) {
	resp, err := kmsg.NewPtrListGroupsRequest().RequestWith(ctx, c)
	if err != nil {
		return nil, err
	}
	var groups []*listedGroup
	for _, g := range resp.Groups {
		// Skip Connect's workers, Schema Registry and share groups, which commit no offsets. Consumers that assign their own
		// partitions have an empty protocol type.
		commitsOffsets := slices.Contains([]string{"consumer", "streams", ""}, g.ProtocolType)
		if !commitsOffsets || c.WantsGroup != nil && !c.WantsGroup(g.Group) {
			continue
		}
		groups = append(groups, &listedGroup{
			Group:   cluster.Group{Name: g.Group, Type: cmp.Or(strings.ToLower(g.GroupType), "classic")},
			members: map[partitionID]string{}, commits: map[partitionID]int64{},
			membersErr: errLeftOut, commitsErr: errLeftOut,
		})
	}
	return groups, kafkaError(resp.ErrorCode)
}

func (c coordinator) readBatch(ctx context.Context, batch []*listedGroup) {
	var wg sync.WaitGroup
	wg.Go(func() { c.describeGroups(ctx, batch) })
	c.fetchCommits(ctx, batch)
	wg.Wait()
	for _, g := range batch {
		if errors.Is(g.membersErr, kerr.GroupIDNotFound) && len(g.commits) == 0 {
			continue // deleted since it was listed
		}
		c.resultsMu.Lock()
		c.groups[g.Name] = g.withPartitions()
		c.resultsMu.Unlock()
		if errors.Is(g.membersErr, kerr.TopicAuthorizationFailed) {
			g.membersErr = asDenial(g.membersErr, aclDescribeTopics)
		}
		if err := moreRetriable(g.membersErr, g.commitsErr); err != nil {
			c.addPendingGap(pendingGap{group: g.Name, what: "a group", err: asDenial(err, aclDescribeGroups)})
		}
	}
}

// withPartitions returns the group, after adding each partition that has a commit or a member.
func (g *listedGroup) withPartitions() *cluster.Group {
	for id, offset := range g.commits {
		p := cluster.GroupPartition{Topic: id.topic, ID: id.id, Member: g.members[id], Committed: &offset}
		g.Partitions = append(g.Partitions, p)
	}
	for id, member := range g.members {
		if _, ok := g.commits[id]; !ok {
			g.Partitions = append(g.Partitions, cluster.GroupPartition{Topic: id.topic, ID: id.id, Member: member})
		}
	}
	slices.SortFunc(g.Partitions, comparePartitions)
	return &g.Group
}

// fetchByName caps OffsetFetch at the last version that identifies topics by name and not by id.
type fetchByName struct{ *kmsg.OffsetFetchRequest }

func (fetchByName) MaxVersion() int16 { return 9 }

func (c coordinator) fetchCommits(ctx context.Context, batch []*listedGroup) {
	if c.supports(kmsg.OffsetFetch, 8) {
		c.fetchBatch(ctx, batch)
		return
	}
	var requests errgroup.Group // before Kafka 3.0 a request holds one group
	requests.SetLimit(requestsInFlight)
	for one := range slices.Chunk(batch, 1) {
		requests.Go(func() error {
			c.fetchBatch(ctx, one)
			return nil
		})
	}
	_ = requests.Wait() // each group holds its own error
}

func (c coordinator) fetchBatch(ctx context.Context, batch []*listedGroup) {
	req := kmsg.NewPtrOffsetFetchRequest()
	req.Group = batch[0].Name
	byName := map[string]*listedGroup{}
	for _, g := range batch {
		asked := kmsg.NewOffsetFetchRequestGroup()
		asked.Group = g.Name
		byName[g.Name] = g
		req.Groups = append(req.Groups, asked)
	}
	answer, err := c.Request(ctx, fetchByName{req})
	resp, ok := answer.(*kmsg.OffsetFetchResponse)
	if err != nil || !ok {
		for _, g := range batch {
			g.commitsErr = cmp.Or(err, errLeftOut)
		}
		return
	}
	if resp.Version < 8 {
		batch[0].commitsErr = kafkaError(resp.ErrorCode)
		for _, topic := range resp.Topics {
			for _, p := range topic.Partitions {
				batch[0].addCommit(partitionID{topic.Topic, p.Partition}, p.Offset, p.ErrorCode)
			}
		}
	}
	for _, fetched := range resp.Groups {
		if g := byName[fetched.Group]; g != nil {
			g.commitsErr = kafkaError(fetched.ErrorCode)
			for _, topic := range fetched.Topics {
				for _, p := range topic.Partitions {
					g.addCommit(partitionID{topic.Topic, p.Partition}, p.Offset, p.ErrorCode)
				}
			}
		}
	}
}

func (g *listedGroup) addCommit(id partitionID, offset int64, code int16) {
	if err := kafkaError(code); err != nil {
		g.commitsErr = asDenial(err, aclDescribeTopics)
	} else if offset >= 0 {
		g.commits[id] = offset
	}
}
