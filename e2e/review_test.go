//go:build e2e

package e2e

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/internal/clitest"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

// reviewLab is a cluster that is changed one step at a time, each against a snapshot of the step before.
type reviewLab struct {
	*kafkatest.Cluster
	admin *kadm.Client
	// flags are extra flags for kafvet check.
	flags []string
}

func (l reviewLab) snapshot(t *testing.T) string {
	t.Helper()
	l.Settle(t)
	path := filepath.Join(t.TempDir(), "before.json")
	kafkatest.Eventually(t, "a whole snapshot", func() bool {
		return kafvet(t, "snapshot", "-b", l.Running(), "-o", path).Code == 0
	})
	return path
}

// review makes a change, and waits until a review has just these findings, each as its rule and resource.
func (l reviewLab) review(t *testing.T, change func(), want ...string) (got checkRun) {
	t.Helper()
	before := l.snapshot(t)
	change()
	l.Settle(t)
	kafkatest.Eventually(t, "the review to report "+strings.Join(want, ", "), func() bool {
		got = check(t, append([]string{"-b", l.Running(), "--against", before}, l.flags...)...)
		diff := cmp.Diff(want, clitest.RulesAndResources(got.Findings))
		t.Log(diff, got.Unknown, got.Errors)
		return diff == "" && len(got.Unknown)+len(got.Errors) == 0
	})
	return got
}

// set changes a topic's setting or, with no topic, the brokers' default.
func (l reviewLab) set(t *testing.T, topic, key, value string) {
	t.Helper()
	configs := []kadm.AlterConfig{{Name: key, Value: &value}}
	var altered kadm.AlterConfigsResponses
	var err error
	if topic == "" {
		altered, err = l.admin.AlterBrokerConfigs(t.Context(), configs)
	} else {
		altered, err = l.admin.AlterTopicConfigs(t.Context(), configs, topic)
	}
	must(t, err)
	must(t, altered[0].Err)
}

func (l reviewLab) produce(t *testing.T, topic string, bytes int) error {
	t.Helper()
	client := l.Client(t, kgo.ProducerBatchCompression(kgo.NoCompression()))
	return client.ProduceSync(t.Context(), &kgo.Record{Topic: topic, Value: make([]byte, bytes)}).FirstErr()
}

func (l reviewLab) commit(t *testing.T, group, topic string, offset int64) {
	t.Helper()
	offsets := kadm.Offsets{}
	offsets.AddOffset(topic, 0, offset, -1)
	kafkatest.Eventually(t, "the commit", func() bool {
		return l.admin.CommitAllOffsets(t.Context(), group, offsets) == nil
	})
}

func (l reviewLab) deleteTopic(t *testing.T, topic string) {
	t.Helper()
	_, err := l.admin.DeleteTopic(t.Context(), topic)
	must(t, err)
	l.Await(t, "the topic to go", func(m *kmsg.MetadataResponse) bool { return kafkatest.PartitionsOf(m, topic) == nil })
}

func (l reviewLab) restartWith(t *testing.T, id int, lines string) {
	t.Helper()
	l.Stop(t, id)
	clitest.SetProperties(t, l.File(id), lines)
	l.Boot(t, id)
}

func TestRealReview(t *testing.T) {
	kafka := kafkatest.Start(t, kafkatest.Options{Authorizer: true})
	lab := reviewLab{Cluster: kafka, admin: kafka.Admin(t)}
	safe := kafkatest.Settings{"min.insync.replicas": "2", "retention.ms": "-1"}
	for _, topic := range []string{"orders", "refunds", "ledger", "sessions", "uploads"} {
		lab.CreateTopic(t, topic, safe, []int32{1, 2, 3}, []int32{1, 3, 2})
	}
	lab.CreateTopic(t, "customers", kafkatest.Settings{
		"min.insync.replicas": "2", "cleanup.policy": "compact",
	}, []int32{2, 3, 1})
	must(t, lab.produce(t, "refunds", 100<<10))
	lab.commit(t, "billing", "refunds", 0)

	t.Run("leaders and offsets move", func(t *testing.T) { movesAreNoChange(t, lab) })
	t.Run("topics", func(t *testing.T) { reviewTopics(t, lab) })
	t.Run("limits", func(t *testing.T) { reviewLimits(t, lab) })
	t.Run("ACLs", func(t *testing.T) { reviewACLs(t, lab) })
}

func movesAreNoChange(t *testing.T, lab reviewLab) {
	t.Helper()
	before := lab.snapshot(t)
	must(t, lab.produce(t, "orders", 10))
	lab.commit(t, "billing", "orders", 0)
	lab.restartWith(t, 1, "")
	lab.Settle(t)
	if full := check(t, "-b", lab.Running()); full.Of("preferred-leader") == nil {
		t.Fatalf("no leader has moved:\n%s", full.Stdout)
	}
	got := check(t, "-b", lab.Running(), "--against", before, "--strict")
	if got.Code != 0 || len(got.Findings) > 0 || !got.Clusters[0].Untouched {
		t.Errorf("exit %d:\n%s%s", got.Code, got.Stdout, got.Stderr)
	}
	if got := kafvet(t, "diff", before, "-b", lab.Running()); got != (outcome{Stdout: "No changes.\n"}) {
		t.Errorf("diff: %+v", got)
	}
}

func reviewTopics(t *testing.T, lab reviewLab) {
	t.Helper()
	lab.review(t, func() { lab.deleteTopic(t, "refunds") }, "topic-data-loss refunds").
		Finding(t, "topic-data-loss", "topic refunds", "At stake: 100.1 KiB; group billing reads it.")
	lab.review(t, func() {
		lab.deleteTopic(t, "sessions")
		lab.CreateTopic(t, "sessions", kafkatest.Settings{
			"min.insync.replicas": "2", "retention.ms": "-1",
		}, []int32{1, 2, 3}, []int32{1, 3, 2})
	}, "topic-data-loss sessions").Finding(t, "topic-data-loss", "topic sessions", "deleted and created again")

	for topic, setting := range map[string][2]string{
		"ledger": {"retention.ms", "60000"}, "customers": {"cleanup.policy", "delete"},
	} {
		got := lab.review(t, func() { lab.set(t, topic, setting[0], setting[1]) }, "topic-data-loss "+topic)
		if got.Code != 1 {
			t.Errorf("%s on %s is exit %d", setting, topic, got.Code)
		}
	}
	lab.review(t, func() {
		lab.set(t, "orders", "min.insync.replicas", "1")
	}, "durability-lowered orders", "min-isr orders")
}

func reviewLimits(t *testing.T, lab reviewLab) {
	t.Helper()
	must(t, lab.produce(t, "uploads", 2000))
	lab.review(t, func() { lab.set(t, "uploads", "max.message.bytes", "1000") }, "limit-lowered uploads")
	kafkatest.Eventually(t, "the same record to be refused", func() bool {
		return errors.Is(lab.produce(t, "uploads", 2000), kerr.MessageTooLarge)
	})
	id := check(t, "-b", lab.Running()).Clusters[0].Name
	lab.review(t, func() { lab.set(t, "", "max.connections", "5000") }, "limit-lowered "+id)
	lab.review(t, func() {
		_, err := lab.admin.AlterClientQuotas(t.Context(), []kadm.AlterClientQuotaEntry{{
			Entity: kadm.ClientQuotaEntity{{Type: "user", Name: new("billing")}},
			Ops:    []kadm.AlterClientQuotaOp{{Key: "producer_byte_rate", Value: 1024}},
		}})
		must(t, err)
	}, "limit-lowered User:billing")
}

func reviewACLs(t *testing.T, lab reviewLab) {
	t.Helper()
	onOrders := func(b *kadm.ACLBuilder, op kadm.ACLOperation) *kadm.ACLBuilder {
		return b.Topics("orders").ResourcePatternType(kadm.ACLPatternLiteral).Operations(op)
	}
	create := func(acl *kadm.ACLBuilder) func() { return func() { aclCluster{lab.Cluster}.createACLs(t, acl) } }
	lab.review(t, create(onOrders(kadm.NewACLs().Allow("User:contractor"), kadm.OpRead)), "access-widened User:contractor")
	lab.review(t, create(onOrders(kadm.NewACLs().Allow("User:contractor"), kadm.OpDescribe))) // READ implies it
	deny := onOrders(kadm.NewACLs().Deny("User:intern").DenyHosts("*"), kadm.OpWrite)
	lab.review(t, create(deny))
	lab.review(t, func() {
		_, err := lab.admin.DeleteACLs(t.Context(), deny)
		must(t, err)
	}, "access-widened User:intern")
}

// The cluster is formatted for an older release, so that it can go back to it.
func TestRealReviewOfNodes(t *testing.T) {
	older := kafkatest.Releases[slices.Index(kafkatest.Releases, kafkatest.Latest)-1]
	kafka := kafkatest.Start(t, kafkatest.Options{
		Brokers: 2, Authorizer: true, Format: []string{"--release-version", older[:strings.LastIndex(older, ".")]},
	})
	lab := reviewLab{Cluster: kafka, admin: kafka.Admin(t)}
	first := lab.snapshot(t)
	id := check(t, first).Clusters[0].Name

	t.Run("a broker leaves", func(t *testing.T) {
		got := lab.reviewOnly(t, func() {
			lab.Stop(t, 2)
			req := kmsg.NewPtrUnregisterBrokerRequest()
			req.BrokerID = 2
			_, err := req.RequestWith(t.Context(), lab.Client(t).Broker(1))
			must(t, err)
		}, "cluster-data-loss 2")
		got.Finding(t, "cluster-data-loss", "node 2", "has left the cluster")
	})
	t.Run("the authorizer goes", func(t *testing.T) {
		lab.reviewOnly(t, func() { lab.restartWith(t, 1, "authorizer.class.name=\n") }, "access-widened 1")
	})
	t.Run("the release goes back", func(t *testing.T) {
		lab.reviewOnly(t, func() {
			lab.Stop(t, 1)
			lab.UseVersion(older)
			lab.Boot(t, 1)
		}, "cluster-data-loss "+id).Finding(t, "cluster-data-loss", "cluster "+id, "takes Kafka back")
	})
	t.Run("another cluster takes its place", func(t *testing.T) {
		other := kafkatest.Start(t, kafkatest.Options{Mode: kafkatest.Combined, Brokers: 1})
		wantPhrases(t, kafvet(t, "check", "-b", other.Bootstrap(), "--against", first).Stdout,
			"This is another cluster: its id was "+id)
	})
}

// reviewOnly is like review, but runs only the change review rules. It is for changes that break other rules too.
func (l reviewLab) reviewOnly(t *testing.T, change func(), want ...string) checkRun {
	t.Helper()
	for _, rule := range []string{
		"cluster-data-loss", "topic-data-loss", "durability-lowered", "limit-lowered", "access-widened",
	} {
		l.flags = append(l.flags, "--rule", rule)
	}
	return l.review(t, change, want...)
}
