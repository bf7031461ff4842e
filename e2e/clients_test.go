//go:build e2e

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

// combinations returns every config that can be made by adding to base at most one line from each choice.
func combinations(base string, choices ...[]string) []string {
	texts := []string{"bootstrap.servers=127.0.0.1:1\n" + base}
	for _, choice := range choices {
		for _, text := range slices.Clone(texts) {
			for _, line := range choice {
				texts = append(texts, text+line+"\n")
			}
		}
	}
	return texts
}

// The document holds the values that Kafka's client computes, and the rules predict exactly the configs it refuses.
func TestRealClientConfigs(t *testing.T) {
	kafkatest.Require(t)
	const codec = "key.%[1]s=org.apache.kafka.common.serialization.String%[2]s\n" +
		"value.%[1]s=org.apache.kafka.common.serialization.String%[2]s\n"
	dir := t.TempDir()
	var files []string
	for i, text := range slices.Concat(
		combinations(fmt.Sprintf(codec, "serializer", "Serializer"),
			[]string{"acks=0", "acks=1", "acks=-1", "acks=ALL"}, []string{"enable.idempotence=TRUE", "enable.idempotence=false"},
			[]string{"retries=0", "retries=1"}, []string{"max.in.flight.requests.per.connection=6"},
			[]string{"transactional.id=t"}),
		combinations(fmt.Sprintf(codec, "deserializer", "Deserializer")+"group.id=g\n",
			[]string{"group.protocol=consumer", "group.protocol=CLASSIC"}, []string{"heartbeat.interval.ms=9000"},
			[]string{"session.timeout.ms=9000", "session.timeout.ms=9001"},
			[]string{"partition.assignment.strategy=org.apache.kafka.clients.consumer.RangeAssignor"}),
	) {
		files = append(files, writeFile(t, filepath.Join(dir, fmt.Sprint(i, ".properties")), text))
	}
	var snapshot cluster.Snapshot
	must(t, json.Unmarshal([]byte(kafvet(t, "snapshot", dir).Stdout), &snapshot))
	clients := snapshot.Clusters[0].Clients
	got := check(t, dir)
	if len(clients) != len(files) {
		t.Fatalf("%d clients from %d files", len(clients), len(files))
	}
	for _, version := range []string{kafkatest.LastZK, "4.0.2", kafkatest.Latest} {
		t.Run(version, func(t *testing.T) {
			rulings := askClientOracle(t, version, files)
			for _, c := range clients {
				theirs := rulings[c.File]
				if refusal, refused := theirs["refusal"]; refused != predictsRefusal(got, c, version) {
					t.Errorf("Kafka's refusal is %q, and kafvet says otherwise of:\n%s", refusal, readFile(t, c.File))
				} else if !refused {
					wantSameValues(t, c, theirs)
				}
			}
		})
	}
}

func askClientOracle(t *testing.T, version string, files []string) map[string]map[string]string {
	t.Helper()
	cmd, err := kafkatest.Java(t.Context(), version, append([]string{"testdata/ClientOracle.java"}, files...)...)
	must(t, err)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	rulings := map[string]map[string]string{}
	for _, file := range files {
		rulings[file] = map[string]string{}
	}
	for line := range strings.Lines(string(out)) {
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t"); len(fields) == 3 && rulings[fields[0]] != nil {
			rulings[fields[0]][fields[1]] = fields[2]
		}
	}
	return rulings
}

func predictsRefusal(got checkRun, c cluster.Client, version string) bool {
	return slices.ContainsFunc(got.Findings, func(f audit.Finding) bool {
		return f.Resource == c.Resource() && strings.Contains(f.Message, "refuses to start") &&
			(version >= "4" || !strings.Contains(f.Message, "4.x"))
	}) || slices.ContainsFunc(got.Unknown, func(u audit.Unknown) bool {
		return u.Resource == c.Resource() && strings.Contains(u.Reason, "refuse to start")
	})
}

func wantSameValues(t *testing.T, c cluster.Client, theirs map[string]string) {
	t.Helper()
	for key, value := range c.Config {
		ours := value.String()
		if key == "acks" && ours == "all" {
			ours = "-1"
		}
		if !strings.EqualFold(ours, theirs[key]) {
			t.Errorf("%s is %s, and for Kafka %s, in:\n%s", key, ours, theirs[key], readFile(t, c.File))
		}
	}
}

func TestRealSessionRange(t *testing.T) {
	kafka := kafkatest.Start(t, kafkatest.Options{Mode: kafkatest.Combined, Brokers: 1, Broker: kafkatest.Settings{
		"offsets.topic.replication.factor": "1",
		"group.min.session.timeout.ms":     "10000",
		"group.max.session.timeout.ms":     "20000",
	}})
	client := kafka.Client(t)
	for _, session := range []int32{9999, 10000, 20000, 20001} {
		join := kmsg.NewPtrJoinGroupRequest()
		join.Group, join.SessionTimeoutMillis, join.ProtocolType = "app", session, "consumer"
		join.Protocols = []kmsg.JoinGroupRequestProtocol{{Name: "range"}}
		var answer error
		kafkatest.Eventually(t, "the coordinator to answer", func() bool {
			resp, err := join.RequestWith(t.Context(), client)
			if err == nil {
				answer = kerr.ErrorForCode(resp.ErrorCode)
			}
			return err == nil && !kerr.IsRetriable(answer)
		})
		want := audit.Passed
		if errors.Is(answer, kerr.InvalidSessionTimeout) {
			want = audit.Failed
		}
		file := writeFile(t, filepath.Join(t.TempDir(), "consumer.properties"), fmt.Sprint("session.timeout.ms=", session))
		check(t, file, "-b", kafka.Bootstrap()).Want(t, want, "consumer-timeouts")
	}
}
