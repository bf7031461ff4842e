//go:build e2e

package e2e

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/kafkatest"
	"github.com/kafvet/kafvet/internal/plan"
)

var scenarios = flag.Int("scenarios", 6, "how many of the gate's seeded scenarios to run on real Kafka")

// scenario is a cluster's state, and a question for the gate.
type scenario struct {
	topics     map[string]scenarioTopic
	down, stop []int
}

type scenarioTopic struct {
	minISR   int
	unclean  bool
	replicas [][]int32
}

func newScenario(seed, brokers int) scenario {
	r := rand.New(rand.NewPCG(uint64(seed), 0))
	s := scenario{topics: map[string]scenarioTopic{}}
	for i := range 1 + r.IntN(2) {
		// Mostly as people run it, so that not every answer is no.
		factor := []int{1, 2, 2, 3, 3, 3, 3}[r.IntN(7)]
		topic := scenarioTopic{minISR: []int{1, 1, 1, 2, 2, 2, 3}[r.IntN(7)], unclean: r.IntN(3) == 0}
		for range 2 {
			var replicas []int32
			for _, broker := range r.Perm(brokers)[:factor] {
				replicas = append(replicas, int32(broker+1))
			}
			topic.replicas = append(topic.replicas, replicas)
		}
		s.topics[fmt.Sprintf("seed-%d-%d", seed, i)] = topic
	}
	order := r.Perm(brokers)
	s.stop = []int{order[0] + 1}
	if r.IntN(4) == 0 {
		s.stop = append(s.stop, order[1]+1)
	}
	if r.IntN(3) > 0 && len(s.stop)+1 < brokers {
		s.down = []int{order[2] + 1}
	}
	return s
}

// Ask the gate, then really stop the nodes, and see whether it was right.
func TestRealGateScenarios(t *testing.T) {
	verdicts := map[audit.Verdict]int{}
	for i, opts := range []kafkatest.Options{
		{Brokers: 4}, {Brokers: 3, Mode: kafkatest.Combined}, {Brokers: 4, Mode: kafkatest.ZooKeeper},
	} {
		t.Run([]string{"dedicated", "combined", "zookeeper"}[i], func(t *testing.T) {
			kafka := kafkatest.Start(t, opts)
			for seed := i; seed < *scenarios; seed += 3 {
				ok := t.Run(fmt.Sprint(seed), func(t *testing.T) { verdicts[newScenario(seed, opts.Brokers).play(t, kafka)]++ })
				if !ok {
					return // the cluster is in no state for the next
				}
			}
		})
	}
	t.Log("verdicts:", verdicts)
	if len(verdicts) > 0 && (verdicts[audit.Safe] == 0 || verdicts[audit.Wait] == 0 || verdicts[audit.Never] == 0) {
		t.Error("the scenarios must bring out each of safe, wait and never")
	}
}

func (s scenario) play(t *testing.T, kafka *kafkatest.Cluster) audit.Verdict {
	t.Helper()
	for name, topic := range s.topics {
		kafka.CreateTopic(t, name, kafkatest.Settings{
			"min.insync.replicas": fmt.Sprint(topic.minISR), "unclean.leader.election.enable": fmt.Sprint(topic.unclean),
		}, topic.replicas...)
	}
	kafka.Stop(t, s.down...)
	kafka.Settle(t)
	before := s.write(t, kafka)

	question := append(anyDisk(t), "-b", kafka.Bootstrap(), "--stop", strings.Trim(fmt.Sprint(s.stop), "[]"))
	answer := gate(t, question...)
	t.Logf("%+v: %s", s, answer.Verdict)
	for _, f := range answer.Findings {
		t.Log(f.Verdict, f.Rule, f.Resource)
	}
	if answer.Status("stop-quorum") == audit.Failed {
		kafka.Kill(s.stop...) // with no quorum to ask, an orderly shutdown takes minutes
		wantNoQuorum(t, kafka)
	} else {
		kafka.Stop(t, s.stop...)
		kafka.Settle(t)
		s.wantHarmAsNamed(t, answer, before, s.write(t, kafka))
		if unclean := answer.Of("stop-unclean"); len(unclean) > 0 {
			kafka.Boot(t, s.down...)
			s.wantStaleLeader(t, kafka, unclean[0])
			s.down = nil
		}
	}

	kafka.Boot(t, append(s.down, s.stop...)...)
	if recovered := gate(t, "-b", kafka.Bootstrap(), "--wait", "3m", "--poll-interval", "500ms"); recovered.Code != 0 {
		t.Fatalf("the cluster did not recover: %s%s", recovered.Stdout, recovered.Stderr)
	}
	want := map[audit.Verdict]audit.Verdict{
		audit.Safe: audit.Safe, audit.Wait: audit.Safe, audit.Never: audit.Never,
	}[answer.Verdict]
	if again := gate(t, question...); again.Verdict != want {
		t.Errorf("the verdict was %s, and with everything in sync it is %s:\n%s", answer.Verdict, again.Verdict, again.Stdout)
	}
	_, err := kafka.Admin(t).DeleteTopics(t.Context(), slices.Collect(maps.Keys(s.topics))...)
	must(t, err)
	kafka.Await(t, "the topics to go", func(m *kmsg.MetadataResponse) bool { return len(m.Topics) == 0 })
	return answer.Verdict
}

// writeResult is what became of an acks=all write.
type writeResult string

const (
	written writeResult = "written"
	offline writeResult = "offline"
	tooFew  writeResult = "NOT_ENOUGH_REPLICAS"
)

func (s scenario) write(t *testing.T, kafka *kafkatest.Cluster) map[plan.Partition]writeResult {
	t.Helper()
	metadata, err := kmsg.NewPtrMetadataRequest().RequestWith(t.Context(), kafka.Client(t))
	must(t, err)
	results := map[plan.Partition]writeResult{}
	var mu sync.Mutex
	var wg sync.WaitGroup
	for name := range s.topics {
		for _, p := range kafkatest.PartitionsOf(metadata, name) {
			producer := kafka.Client(t, kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.DisableIdempotentWrite(),
				kgo.RecordRetries(4), kgo.RetryBackoffFn(func(int) time.Duration { return 300 * time.Millisecond }))
			wg.Go(func() {
				result := offline
				if p.Leader >= 0 {
					result = produce(t.Context(), producer, name, p.Partition)
				}
				mu.Lock()
				defer mu.Unlock()
				results[plan.Partition{Topic: name, Partition: p.Partition}] = result
			})
		}
	}
	wg.Wait()
	return results
}

func produce(ctx context.Context, producer *kgo.Client, topic string, partition int32) writeResult {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	switch err := producer.ProduceSync(ctx, &kgo.Record{Topic: topic, Partition: partition}).FirstErr(); {
	case err == nil:
		return written
	case strings.Contains(err.Error(), string(tooFew)):
		return tooFew
	default:
		return writeResult(err.Error())
	}
}

func (s scenario) wantHarmAsNamed(t *testing.T, answer checkRun, before, after map[plan.Partition]writeResult) {
	t.Helper()
	count := func(topic string, harms ...writeResult) (n float64) {
		for p, result := range after {
			if p.Topic == topic && slices.Contains(harms, result) {
				n++
			}
		}
		return n
	}
	named := map[string]bool{}
	for _, f := range answer.Findings {
		harms := []writeResult{offline}
		if f.Rule == "stop-under-min-isr" {
			harms = append(harms, tooFew)
		}
		named[f.Resource.Name] = true
		if count(f.Resource.Name, harms...) < *f.Measure {
			t.Errorf("%s named %v partitions of %s, and the writes went %v", f.Rule, *f.Measure, f.Resource, after)
		}
	}
	for p, result := range after {
		if before[p] == written && result != written && !named[p.Topic] {
			t.Errorf("the verdict was %s, and did not name %s, whose write went: %s", answer.Verdict, p, result)
		}
	}
	if (answer.Verdict == audit.Safe) != (len(named) == 0) {
		t.Errorf("the verdict is %s, with the findings %+v", answer.Verdict, answer.Findings)
	}
}

// wantStaleLeader checks that a broker which was down, and is back alone, takes over what went offline.
func (s scenario) wantStaleLeader(t *testing.T, kafka *kafkatest.Cluster, named audit.Finding) {
	t.Helper()
	stale := int32(s.down[0])
	kafka.Await(t, "the unclean election", func(m *kmsg.MetadataResponse) bool {
		taken := slices.DeleteFunc(kafkatest.PartitionsOf(m, named.Resource.Name),
			func(p kmsg.MetadataResponseTopicPartition) bool {
				return p.Leader != stale || len(p.ISR) != 1 || len(p.Replicas) == 1
			})
		return float64(len(taken)) >= *named.Measure
	})
}

// wantNoQuorum checks that the cluster can no longer decide anything.
func wantNoQuorum(t *testing.T, kafka *kafkatest.Cluster) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Second)
	defer cancel()
	admin := kafka.Admin(t)
	admin.SetTimeoutMillis(5000)
	// A change that is refused now may still be made once the quorum is back, so this one must be harmless.
	change := []kadm.AlterConfig{{Name: "log.cleaner.backoff.ms", Value: new(fmt.Sprint(10_000 + rand.IntN(10_000)))}}
	if results, err := admin.AlterBrokerConfigs(ctx, change); err == nil && results[0].Err == nil {
		t.Error("stop-quorum refused, and the cluster still takes changes")
	}
}
