package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
)

// fakeHostedCluster starts a cluster that lacks some APIs, as a provider's does.
func fakeHostedCluster(t *testing.T, id string, topics []string, without ...kmsg.Key) (*kfake.Cluster, string) {
	t.Helper()
	apis := kversion.Stable()
	for _, key := range without {
		apis.SetMaxKeyVersion(key.Int16(), -1)
	}
	kafka, err := kfake.NewCluster(kfake.NumBrokers(3), kfake.ClusterID(id), kfake.SeedTopics(3, topics...),
		kfake.MaxVersions(apis))
	must(t, err)
	t.Cleanup(kafka.Close)
	return kafka, strings.Join(kafka.ListenAddrs(), ",")
}

func TestWhatAPlatformLacksIsUnknown(t *testing.T) {
	kafka, bootstrap := fakeHostedCluster(t, "lkc-a1b2c", []string{"orders"},
		kmsg.DescribeLogDirs, kmsg.ListPartitionReassignments, kmsg.DescribeACLs)
	answerConfigsWithErrors(kafka, kmsg.ConfigResourceTypeBroker, map[string]int16{"1": kerr.PolicyViolation.Code})
	got := check(t, "-b", bootstrap, "--fail-on", "never")
	if got.Code != 0 || got.Clusters[0].Kafka.Platform != cluster.ConfluentCloud {
		t.Fatalf("exit %d on %s: %s", got.Code, got.Clusters[0].Kafka.Platform, got.Stderr)
	}
	got.Want(t, audit.Undecided, "broker-missing", "replication-throttle", "auto-create-topics", "controller-quorum")
	got.Want(t, audit.Passed, "partition-offline", "under-min-isr")
	// The brokers show no default, and the topics do.
	got.Finding(t, "min-isr", "topic orders", "min.insync.replicas is 1")
	wantPhrases(t, kafvet(t, "check", "-b", bootstrap).Stdout, "(confluent-cloud)", "by the cluster's id", "Deny ACL")
	suggestsController := func(u audit.Unknown) bool { return strings.Contains(u.Reason, "--bootstrap-controller") }
	if slices.ContainsFunc(got.Unknown, suggestsController) {
		t.Errorf("a provider's controllers cannot be asked: %+v", got.Unknown)
	}
}

func TestFixesNameThePlatformsOwnSetting(t *testing.T) {
	kafka, bootstrap := fakeHostedCluster(t, "plain", []string{"orders"})
	kafka.ControlKey(kmsg.DescribeConfigs.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		kafka.KeepControl()
		req := r.(*kmsg.DescribeConfigsRequest)
		resp := req.ResponseKind().(*kmsg.DescribeConfigsResponse)
		resp.Resources = []kmsg.DescribeConfigsResponseResource{{Configs: []kmsg.DescribeConfigsResponseResourceConfig{
			{Name: "auto.create.topics.enable", Value: new("true"), Source: kmsg.ConfigSourceStaticBrokerConfig},
		}}}
		return resp, nil, req.Resources[0].ResourceType == kmsg.ConfigResourceTypeBroker
	})
	for platform, want := range map[string]string{
		cluster.Apache:         "in the properties file of node 0",
		cluster.Strimzi:        "set auto.create.topics.enable=false in spec.kafka.config",
		cluster.MSK:            "MSK configuration",
		cluster.ConfluentCloud: "confluent kafka cluster configuration update --config auto.create.topics.enable=false",
		cluster.Aiven:          "avn service update SERVICE -c kafka.auto_create_topics_enable=false",
		cluster.Redpanda:       "rpk cluster config set auto_create_topics_enabled false",
	} {
		found := check(t, "-b", bootstrap, "--platform", platform).Of("auto-create-topics")
		if len(found) == 0 || !strings.Contains(found[0].Fix, want) {
			t.Errorf("%s: want %q in %+v", platform, want, found)
		}
	}
}

func TestStrimziFixesNameTheResource(t *testing.T) {
	kafka, bootstrap := fakeHostedCluster(t, "plain", []string{"orders", "refunds"})
	manifest := writeFile(t, filepath.Join(t.TempDir(), "orders.yaml"),
		"apiVersion: kafka.strimzi.io/v1\nkind: KafkaTopic\nmetadata: {name: orders}\n")
	sources := []kmsg.ConfigSource{kmsg.ConfigSourceDynamicBrokerConfig, kmsg.ConfigSourceDynamicDefaultBrokerConfig}
	for _, source := range sources {
		kafka, bootstrap := fakeHostedCluster(t, "plain", []string{"orders"})
		answerConfigsWithSetting(kafka, kmsg.ConfigResourceTypeBroker, "auto.create.topics.enable", "true", source)
		found := check(t, "-b", bootstrap, "--platform", cluster.Strimzi).Of("auto-create-topics")
		if len(found) == 0 || !strings.Contains(found[0].Fix, "spec.kafka.config") ||
			strings.Contains(found[0].Fix, "kafka-configs") {
			t.Errorf("%v: want an edit of spec.kafka.config alone in %+v", source, found)
		}
	}
	answerConfigsWithSetting(kafka, kmsg.ConfigResourceTypeTopic, "unclean.leader.election.enable", "true",
		kmsg.ConfigSourceDynamicTopicConfig)
	wantPhrases(t, kafvet(t, "check", manifest, "-b", bootstrap, "--platform", cluster.Strimzi, "-f", "json").Stdout,
		"set unclean.leader.election.enable=false in the config of KafkaTopic orders",
		"if a KafkaTopic manages the topic, set unclean.leader.election.enable=false in its spec.config")
}

// answerConfigsWithSetting makes DescribeConfigs return just one setting for every resource of a type.
func answerConfigsWithSetting(
	kafka *kfake.Cluster, kind kmsg.ConfigResourceType, key, value string, source kmsg.ConfigSource,
) {
	kafka.ControlKey(kmsg.DescribeConfigs.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		kafka.KeepControl()
		req := r.(*kmsg.DescribeConfigsRequest)
		resp := req.ResponseKind().(*kmsg.DescribeConfigsResponse)
		for _, asked := range req.Resources {
			resp.Resources = append(resp.Resources, kmsg.DescribeConfigsResponseResource{
				ResourceType: kind, ResourceName: asked.ResourceName,
				Configs: []kmsg.DescribeConfigsResponseResourceConfig{{Name: key, Value: &value, Source: source}},
			})
		}
		return resp, nil, req.Resources[0].ResourceType == kind
	})
}

func TestProvidersTopicsAreExempt(t *testing.T) {
	_, bootstrap := fakeHostedCluster(t, "plain", []string{"orders", "__amazon_msk_canary"})
	for platform, want := range map[string][]string{
		"":             {"topic orders"},
		cluster.Apache: {"topic __amazon_msk_canary", "topic orders"},
	} {
		args := []string{"-b", bootstrap}
		if platform != "" {
			args = append(args, "--platform", platform)
		}
		var blamed []string
		for _, f := range check(t, args...).Of("min-isr") {
			blamed = append(blamed, f.Resource.String())
		}
		if !slices.Equal(blamed, want) {
			t.Errorf("with the platform %q, min-isr blames %q", platform, blamed)
		}
	}
}

func TestRedpandaHasNoMinISR(t *testing.T) {
	_, bootstrap := fakeHostedCluster(t, "redpanda.prod", []string{"orders"})
	got := check(t, "-b", bootstrap)
	got.Want(t, audit.NotApplicable, "min-isr", "min-isr-default", "unclean-election")
	got.Want(t, audit.Passed, "replication-factor")
}
