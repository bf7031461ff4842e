package live

import (
	"context"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/cluster"
)

// describers has the request for each type of group. DescribeGroups would report the newer types as dead.
var describers = map[string]struct {
	key      kmsg.Key
	describe func(coordinator, context.Context, []string, map[string]*listedGroup) error
}{
	"classic":  {kmsg.DescribeGroups, coordinator.describeClassic},
	"consumer": {kmsg.ConsumerGroupDescribe, coordinator.describeConsumer},
	"streams":  {kmsg.StreamsGroupDescribe, coordinator.describeStreams},
}

func (c coordinator) describeGroups(ctx context.Context, batch []*listedGroup) {
	byName, byType := map[string]*listedGroup{}, map[string][]string{}
	for _, g := range batch {
		byName[g.Name] = g
		byType[g.Type] = append(byType[g.Type], g.Name)
	}
	for kind, names := range byType {
		err := fmt.Errorf("%w that describes a %s group", errNotOffered, kind)
		if d, ok := describers[kind]; ok && c.supports(d.key, 0) {
			err = d.describe(c, ctx, names, byName)
		}
		for i := 0; err != nil && i < len(names); i++ {
			byName[names[i]].membersErr = err
		}
	}
}

// applyDescription stores the fields that all types of group share, and reports whether the members can be read.
func (g *listedGroup) applyDescription(code int16, state string, members int) bool {
	if g == nil {
		return false
	}
	g.membersErr = kafkaError(code)
	switch {
	case g.membersErr != nil:
		return false
	case state == "Dead": // how Kafka 3 reports a missing group
		g.membersErr = kerr.GroupIDNotFound
		return false
	case state == "Stable":
		g.State = cluster.GroupStable
	case state == "Empty":
		g.State = cluster.GroupEmpty
	default:
		g.State = cluster.GroupRebalancing
	}
	g.Members = &members
	return true
}

func (g *listedGroup) assign(clientID, host, topic string, partitions []int32) {
	for _, id := range partitions {
		g.members[partitionID{topic, id}] = cluster.MemberName(clientID, host)
	}
}

func (c coordinator) describeClassic(ctx context.Context, names []string, groups map[string]*listedGroup) error {
	req := kmsg.NewPtrDescribeGroupsRequest()
	req.Groups = names
	resp, err := req.RequestWith(ctx, c)
	if err != nil {
		return err
	}
	for _, answer := range resp.Groups {
		g := groups[answer.Group]
		if !g.applyDescription(answer.ErrorCode, answer.State, len(answer.Members)) {
			continue
		}
		for _, m := range answer.Members {
			var assignment kmsg.ConsumerMemberAssignment
			err := assignment.ReadFrom(m.MemberAssignment)
			if err != nil && len(m.MemberAssignment) > 0 && len(assignment.Topics) == 0 {
				g.membersErr = fmt.Errorf("a member's assignment is garbled: %w", err)
			}
			for _, topic := range assignment.Topics {
				g.assign(m.ClientID, m.ClientHost, topic.Topic, topic.Partitions)
			}
		}
	}
	return nil
}

func (c coordinator) describeConsumer(ctx context.Context, names []string, groups map[string]*listedGroup) error {
	req := kmsg.NewPtrConsumerGroupDescribeRequest()
	req.Groups = names
	resp, err := req.RequestWith(ctx, c)
	if err != nil {
		return err
	}
	for _, answer := range resp.Groups {
		g := groups[answer.Group]
		if !g.applyDescription(answer.ErrorCode, answer.State, len(answer.Members)) {
			continue
		}
		for _, m := range answer.Members {
			for _, topic := range m.Assignment.TopicPartitions {
				g.assign(m.ClientID, m.ClientHost, topic.Topic, topic.Partitions)
			}
		}
	}
	return nil
}

func (c coordinator) describeStreams(ctx context.Context, names []string, groups map[string]*listedGroup) error {
	req := kmsg.NewPtrStreamsGroupDescribeRequest()
	req.Groups = names
	resp, err := req.RequestWith(ctx, c)
	if err != nil {
		return err
	}
	for _, answer := range resp.Groups {
		g := groups[answer.Group]
		if !g.applyDescription(answer.ErrorCode, answer.State, len(answer.Members)) || answer.Topology == nil {
			continue
		}
		sources := map[string][]string{} // a task reads one partition of each source of its subtopology
		for _, sub := range answer.Topology.Subtopologies {
			sources[sub.SubtopologyID] = slices.Clone(sub.SourceTopics)
			for _, topic := range sub.RepartitionSourceTopics {
				sources[sub.SubtopologyID] = append(sources[sub.SubtopologyID], topic.Topic)
			}
		}
		for _, m := range answer.Members {
			for _, tasks := range m.Assignment.ActiveTasks {
				for _, topic := range sources[tasks.SubtopologyID] {
					g.assign(m.ClientID, m.ClientHost, topic, tasks.Partitions)
				}
			}
		}
	}
	return nil
}
