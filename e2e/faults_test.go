//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/clitest"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

// tripwire acts once, just before a broker gets a certain request.
type tripwire struct {
	mu   sync.Mutex
	when func(kmsg.Request) bool
	act  func()
}

func (w *tripwire) set(t *testing.T, when func(kmsg.Request) bool, act func()) {
	t.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.when, w.act = when, act
	t.Cleanup(func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.when != nil {
			t.Error("the request never came")
		}
	})
}

func (w *tripwire) see(req kmsg.Request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.when != nil && w.when(req) {
		w.when = nil
		w.act()
	}
}

func hasKey(key kmsg.Key) func(kmsg.Request) bool {
	return func(req kmsg.Request) bool { return req.Key() == key.Int16() }
}

func searchesByTime(req kmsg.Request) bool {
	offsets, ok := req.(*kmsg.ListOffsetsRequest)
	return ok && offsets.Topics[0].Partitions[0].Timestamp >= 0
}

func TestRealFaults(t *testing.T) {
	// A broker that is lost stays listed for the whole test.
	settings := kafkatest.Settings{"broker.session.timeout.ms": "600000", "offsets.topic.replication.factor": "1"}
	proxies, nodes := map[int]*kafkatest.Proxy{}, map[int]kafkatest.Settings{}
	for id := 1; id <= 2; id++ {
		proxies[id] = kafkatest.NewProxy(t)
		nodes[id] = kafkatest.Settings{"advertised.listeners": "PLAINTEXT://" + proxies[id].Address()}
	}
	kafka := kafkatest.Start(t, kafkatest.Options{Brokers: 2, Broker: settings, Controller: settings, Node: nodes})
	var seed tripwire
	proxies[1].Forward(t, kafka.Address(1), seed.see)
	proxies[2].Forward(t, kafka.Address(2), func(kmsg.Request) {})
	live := []string{"-b", proxies[1].Address()}

	kafka.CreateTopic(t, "orders", kafkatest.Settings{"unclean.leader.election.enable": "true"}, []int32{2})
	client := kafka.Client(t)
	clitest.ProduceAged(t, client, "orders", 0, 10, time.Hour)
	commit := func(group, topic string) {
		kafkatest.Eventually(t, group+" to commit", func() bool {
			var offsets kadm.Offsets
			offsets.AddOffset(topic, 0, 0, -1)
			return kadm.NewClient(client).CommitAllOffsets(t.Context(), group, offsets) == nil
		})
	}
	for i := range 6 { // enough for both brokers to coordinate some
		commit(fmt.Sprint("group-", i), "orders")
	}

	for i, when := range []func(kmsg.Request) bool{
		hasKey(kmsg.DescribeConfigs), hasKey(kmsg.ListOffsets), searchesByTime,
	} {
		t.Run("a topic is deleted", func(t *testing.T) {
			topic := fmt.Sprint("doomed-", i)
			kafka.CreateTopic(t, topic, nil, []int32{1})
			clitest.ProduceAged(t, client, topic, 0, 10, time.Hour)
			commit("group-0", topic)
			seed.set(t, when, func() { deleteBehindProxy(t, kafka, topic) })
			got := check(t, append(live, "--timeout", "3m")...)
			if len(got.Errors) > 0 || len(got.Clusters[0].Groups) != 6 {
				t.Errorf("the groups are %v, and the errors %q", got.Clusters[0].Groups, got.Errors)
			}
		})
	}

	wantTheRest := func(t *testing.T, cause string) {
		t.Helper()
		got := check(t, append(live, "--timeout", "40s")...)
		wantPhrases(t, got.Stderr, "cannot read broker 1 at ", cause)
		got.Finding(t, "unclean-election", "topic orders")
		got.Want(t, audit.Failed, "controller-quorum")
		got.Want(t, audit.Undecided, "consumer-data-loss")
		blamesOther := func(e string) bool { return !strings.Contains(e, "broker 1") }
		if got.Code != 2 || len(got.Clusters[0].Groups) == 0 || slices.ContainsFunc(got.Errors, blamesOther) {
			t.Errorf("exit %d, with the groups %v:\n%s", got.Code, got.Clusters[0].Groups, got.Stderr)
		}
		t.Log(got.Stderr)
	}
	// The seed has answered Metadata by the time of any DescribeConfigs.
	t.Run("the seed freezes", func(t *testing.T) {
		seed.set(t, hasKey(kmsg.DescribeConfigs), func() { kafka.Freeze(t, 1) })
		defer kafka.Thaw(t, 1)
		wantTheRest(t, "no answer")
	})
	t.Run("the seed is killed", func(t *testing.T) {
		seed.set(t, hasKey(kmsg.DescribeConfigs), func() { kafka.Kill(1) })
		wantTheRest(t, "the connection")
	})
}

// deleteBehindProxy deletes a topic, and waits until no broker lists it. It goes to the brokers' own addresses,
// as a tripwire holds up the proxy.
func deleteBehindProxy(t *testing.T, kafka *kafkatest.Cluster, topic string) {
	t.Helper()
	req := kmsg.NewPtrDeleteTopicsRequest()
	req.Topics = []kmsg.DeleteTopicsRequestTopic{{Topic: &topic}}
	if _, err := req.RequestWith(t.Context(), kafka.Client(t).SeedBrokers()[0]); err != nil {
		t.Error(err)
	}
	kafka.Await(t, topic+" to be gone", func(m *kmsg.MetadataResponse) bool {
		return kafkatest.PartitionsOf(m, topic) == nil
	})
}
