package live

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/setting"
	"github.com/kafvet/kafvet/loader/internal/state"
)

// Metadata silently leaves out the topics that an account may not describe. Two things reveal them: DescribeLogDirs
// names every topic on a broker, and a broker checks the ACLs on a topic before it checks that the topic exists.

// anyTopic is a name that no cluster should have. It tests whether the account has an ACL on topic *.
const anyTopic = "0.kafvet.any-topic"

// mayHaveAuthorizer is true unless the broker's config shows that it has no authorizer.
func mayHaveAuthorizer(broker *state.Node) bool {
	const key = "authorizer.class.name"
	return !broker.DescribedKeys[key] || slices.ContainsFunc(broker.Given, func(g setting.Given) bool {
		return g.Key == key && g.Source != cluster.FromDefault && (g.Value.IsZero() || g.Value.String() != "")
	})
}

// findHiddenTopics records a gap if ACLs hide topics, or might. There is one report for each of the brokers.
func (r *reader) findHiddenTopics(ctx context.Context, brokers []*state.Node, reports []brokerReport) {
	isOpen := func(b *state.Node) bool { return b.DescribedKeys != nil && !mayHaveAuthorizer(b) }
	isGuarded := func(b *state.Node) bool { return b.DescribedKeys != nil && mayHaveAuthorizer(b) }
	if slices.ContainsFunc(brokers, isOpen) && !slices.ContainsFunc(brokers, isGuarded) {
		return
	}
	suspects := map[string]bool{anyTopic: true}
	allSeen := !slices.ContainsFunc(r.Nodes(), func(n *state.Node) bool { return n.State == cluster.Down })
	for _, report := range reports {
		allSeen = allSeen && report.listsAllTopics
		for _, dir := range report.logDirs {
			for _, topic := range dir.Topics {
				if r.partitionAt(topic.Topic, 0) == nil { // hidden, or just created or deleted
					suspects[topic.Topic] = true
				}
			}
		}
	}
	hidden, err := askAny(ctx, r, mainLane, findDeniedTopics(slices.Sorted(maps.Keys(suspects))))
	before := len(hidden)
	hidden = slices.DeleteFunc(hidden, func(name string) bool { return name == anyTopic })
	lacksWildcard := len(hidden) < before

	var reason string
	switch {
	case err != nil && (len(suspects) > 1 || !allSeen):
		reason = "cannot tell whether ACLs hide topics: " + r.pool.explain(err)
	case len(hidden) > 0 && lacksWildcard:
		reason = fmt.Sprintf("ACLs hide %s: %s", formatTopics(hidden), denial{aclDescribeTopics})
	case len(hidden) > 0:
		reason = fmt.Sprintf("ACLs hide %s: a Deny outranks the account's ACL %s", formatTopics(hidden), aclDescribeTopics)
	case !allSeen && lacksWildcard:
		reason = fmt.Sprintf("ACLs may hide topics: %s", denial{aclDescribeTopics})
	case !allSeen:
		r.Assumed = append(r.Assumed, "no Deny ACL that hides a topic, which only every broker's log folders could show")
	}
	if reason != "" {
		r.recordGap(cluster.Gap{Section: cluster.Topics, Cause: cluster.Unreadable, Reason: reason})
	}
}

// findDeniedTopics finds the topics that the account may not describe. It uses ListOffsets,
// which cannot create a topic.
func findDeniedTopics(topics []string) requestFunc[[]string] {
	return func(ctx context.Context, broker kmsg.Requestor) (refused []string, err error) {
		firstPartitions := map[string][]int32{}
		for _, name := range topics {
			firstPartitions[name] = []int32{0}
		}
		latest := func(partitionID) int64 { return latestOffset }
		answers, err := listOffsetsAsConsumer(latest, readUncommitted)(ctx, broker, firstPartitions)
		if err != nil {
			return nil, err
		}
		for _, name := range topics {
			switch answer, ok := answers[partitionID{name, 0}]; {
			case !ok:
				return nil, errLeftOut
			case errors.Is(answer.err, kerr.RequestTimedOut), errors.Is(answer.err, kerr.UnknownServerError):
				// Any other error shows that the broker got as far as asking the authorizer.
				return nil, answer.err
			case errors.Is(answer.err, kerr.TopicAuthorizationFailed):
				refused = append(refused, name)
			}
		}
		return refused, nil
	}
}

func formatTopics(names []string) string {
	const shown = 3
	switch {
	case len(names) == 1:
		return "the topic " + names[0]
	case len(names) <= shown:
		return "the topics " + strings.Join(names, ", ")
	}
	return fmt.Sprintf("the topics %s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
