// Package platforms holds one table of how each platform is recognised, what it
// hides, and how its brokers' settings are changed. Whether it is hosted, and
// which topics are its own, are in package cluster, which imports nothing.
package platforms

import (
	"regexp"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/quote"
)

// Platform is a row of the table.
type Platform struct {
	Name string

	// A running cluster is on the platform if a broker's host name, the cluster's id or a topic's name matches.
	Host, ClusterID, Topic *regexp.Regexp
	// If none of those matches, it is on the platform if its brokers talk to each other over this listener, or have
	// defaults for keys with this prefix.
	InterBrokerListener, KeyPrefix string

	// HidesBrokers means that its users have no rights on the cluster as a whole.
	HidesBrokers bool
	// HidesSettings means that its brokers list only some of their settings.
	HidesSettings bool
	// NoControllers means that it has no controllers apart from its brokers, not even hidden ones.
	NoControllers bool

	// WritesFiles means that it generates its brokers' config files, although it is not hosted.
	WritesFiles bool
	// AllowsDynamic means that it is hosted, but lets Kafka's tools change broker settings.
	AllowsDynamic bool
	// UndoesCommands means that its operator reverts changes made with Kafka's tools, to brokers and managed topics.
	UndoesCommands bool
	// SettingsIn says where its users edit broker settings. If they cannot, Set returns the step that changes one.
	SettingsIn string
	Set        func(key, value string) string
}

var table = []Platform{
	{Name: cluster.Apache},
	{Name: cluster.Confluent, KeyPrefix: "confluent."},
	{
		Name: cluster.Strimzi, InterBrokerListener: "REPLICATION-9091",
		WritesFiles: true, UndoesCommands: true, SettingsIn: "spec.kafka.config of the Kafka resource",
	},
	{
		Name:          cluster.MSK,
		Host:          regexp.MustCompile(`\.kafka\.[\w-]+\.amazonaws\.com(\.cn)?$`),
		Topic:         regexp.MustCompile(`^__amazon_msk_canary$`),
		AllowsDynamic: true,
		SettingsIn: "a new revision of the cluster's MSK configuration, " +
			"and apply that with aws kafka update-cluster-configuration",
	},
	{
		Name:         cluster.MSKServerless,
		Host:         regexp.MustCompile(`\.kafka-serverless\.[\w-]+\.amazonaws\.com(\.cn)?$`),
		HidesBrokers: true, HidesSettings: true,
		SettingsIn: "the config of each topic that takes it; MSK Serverless has no broker settings",
	},
	{
		Name:         cluster.ConfluentCloud,
		Host:         regexp.MustCompile(`\.confluent\.cloud$`),
		ClusterID:    regexp.MustCompile(`^lkc-[a-z0-9]{1,12}$`),
		HidesBrokers: true, HidesSettings: true, Set: setOnConfluentCloud,
	},
	{Name: cluster.Aiven, Host: regexp.MustCompile(`\.aivencloud\.com$`), Set: setOnAiven},
	{
		Name: cluster.Redpanda, ClusterID: regexp.MustCompile(`^redpanda\.`),
		HidesSettings: true, NoControllers: true, Set: setOnRedpanda,
	},
}

// Of returns a platform's row, which is empty if there is no such platform.
func Of(name string) Platform {
	p, _ := Find(func(p Platform) bool { return p.Name == name })
	return p
}

// Find returns the first platform for which match is true.
func Find(match func(Platform) bool) (Platform, bool) {
	if at := slices.IndexFunc(table, match); at >= 0 {
		return table[at], true
	}
	return Platform{}, false
}

func setOnConfluentCloud(key, value string) string {
	return quote.Command("confluent", "kafka", "cluster", "configuration", "update", "--config", key+"="+value)
}

// redpandaNames are Redpanda's names for the broker keys that rules set.
var redpandaNames = map[string]string{
	"auto.create.topics.enable":        "auto_create_topics_enabled",
	"auto.leader.rebalance.enable":     "enable_leader_balancer",
	"default.replication.factor":       "default_topic_replications",
	"num.partitions":                   "default_topic_partitions",
	"offsets.topic.replication.factor": "internal_topic_replication_factor",
}

func setOnRedpanda(key, value string) string {
	if name, ok := redpandaNames[key]; ok {
		return quote.Command("rpk", "cluster", "config", "set", name, value)
	}
	return quote.Printable("set Redpanda's counterpart of " + key + "=" + value + " with rpk cluster config set")
}
