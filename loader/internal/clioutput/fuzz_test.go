package clioutput

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/internal/catalog"
)

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"$ kafka-topics.sh --describe --bootstrap-server b\n" +
			"Topic: t\tTopicId: x\tPartitionCount: 2\tReplicationFactor: 2\t" +
			"Configs: cleanup.policy=compact,delete,retention.ms=1\n" +
			"\tTopic: t\tPartition: 0\tLeader: none\tReplicas: 1,2\tIsr: \tElr: 1\tLastKnownElr: \n" +
			"\tTopic: t\tPartition: 1\tLeader: 1\tReplicas: 1,2,3\tIsr: 1\tAdding Replicas: 3\tRemoving Replicas: 2\n",
		"All configs for broker 1 are:\n" +
			"  log.retention.hours=1 sensitive=false " +
			"synonyms={STATIC_BROKER_CONFIG:log.retention.hours=1, DEFAULT_CONFIG:log.retention.hours=168}\n" +
			"Default configs for brokers in the cluster are:\n" +
			"  min.insync.replicas=2 sensitive=false synonyms={DYNAMIC_DEFAULT_BROKER_CONFIG:min.insync.replicas=2}\n" +
			"Dynamic configs for topic t are:\n" +
			"  retention.ms=5 sensitive=false synonyms={DYNAMIC_TOPIC_CONFIG:retention.ms=5}\n",
		"ClusterId: c\nLeaderId: 1\nLeaderEpoch: 1\nMaxFollowerLagTimeMs: 0\n" +
			"CurrentVoters: [{\"id\": 1, \"endpoints\": []}]\n",
		"NodeId LogEndOffset Lag LastFetchTimestamp LastCaughtUpTimestamp Status\n" +
			"1 5 0 9000 9000 Leader\n2 4 1 -1 -1 Follower\n",
		"> Configs for topic 't' are a.b=c\n\x1b[0mError while executing topic command\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		output, ok := Read("saved.txt", []byte(text)), ContainsOutput([]byte(text))
		if !ok {
			return
		}
		for _, gap := range output.gaps {
			if !strings.HasPrefix(gap.Reason, "saved.txt") {
				t.Errorf("%q does not name the file", gap.Reason)
			}
		}
		seen := Combine([]*Output{output}, "", catalog.Version{})
		for _, topic := range seen.Topics {
			for _, p := range topic.Partitions {
				if topic.Name == "" || len(p.Replicas) == 0 {
					t.Errorf("topic %q has a partition that no snapshot could hold: %+v", topic.Name, p)
				}
			}
		}
		if _, err := json.Marshal(seen.Topics); err != nil {
			t.Error(err)
		}
	})
}
