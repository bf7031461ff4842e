package kafvet.rules.upgrade_blocked_test

import data.kafvet.fixture_test as f
import data.kafvet.lib

rule := "upgrade-blocked"

upgrading(fields) := object.union(f.live([f.topic("orders", {})]), {
	"observed": ["nodes", "topics", "partitions", "features", "upgrade"],
	"kafka": {"version": "3.9"},
	"features": {"metadata.version": {"level": 21, "name": "3.9-IV0"}},
	"upgrade": object.union(
		{"from": "3.9", "to": "4.4", "min_metadata_version": {"level": 7, "name": "3.3-IV3"}, "settings": []},
		fields,
	),
})

with_setting(kind, name, fields) := upgrading({"settings": [object.union(
	{"resource": {"kind": kind, "name": name}, "key": "segment.bytes", "problem": "invalid", "detail": "it is too small"},
	fields,
)]})

with_default(key) := upgrading({"defaults": [{"key": key, "old": 1, "new": 2, "nodes": ["1"]}]})

at_level(level) := object.union(upgrading({}), {"features": {"metadata.version": {"level": level}}})

test_passes_with_nothing_in_the_way if {
	f.status(rule, at_level(7)) == "pass"
}

test_fails_on_an_old_metadata_version if {
	finding := f.only(rule, at_level(6))
	contains(finding.fix, "metadata snapshot")
	endswith(finding.fix, "upgrade --metadata 3.9")
}

test_fails_on_kraft_from_before_the_feature if {
	doc := object.union(json.remove(upgrading({"from": "3.2"}), ["features"]), {"kafka": {"version": "3.2"}})
	startswith(f.only(rule, doc).fix, "upgrade to Kafka 3.9 first")
}

test_fails_once_on_zookeeper if {
	roles := with_setting("node", "1", {"key": "process.roles", "source": "static"})
	contains(f.only(rule, object.union(roles, {"kafka": {"mode": "zookeeper"}})).message, "cannot run on ZooKeeper")
}

test_passes_on_zookeeper_within_kafka_3 if {
	doc := object.union(upgrading({"from": "3.6", "to": "3.9"}), {"kafka": {"version": "3.6", "mode": "zookeeper"}})
	f.status(rule, doc) == "pass"
}

test_fails_on_a_topics_value if {
	finding := f.only(rule, with_setting("topic", "orders", {"source": "topic", "minimum": 1048576}))
	finding.severity == "error"
	endswith(finding.fix, "--entity-name orders --add-config segment.bytes=1048576")
}

test_a_brokers_dynamic_value_is_only_ignored if {
	finding := f.only(rule, with_setting("node", "2", {"source": "dynamic-broker"}))
	finding.severity == "warning"
	endswith(finding.fix, "--entity-type brokers --entity-name 2 --delete-config segment.bytes")
}

test_a_dropped_override_hands_its_value_on if {
	dropped := {"source": "topic", "key": "old", "value": 5, "problem": "removed", "replaced_by": ["new"]}
	finding := f.only(rule, with_setting("topic", "orders", dropped))
	finding.severity == "warning"
	endswith(finding.fix, "--add-config new=5 --delete-config old")
}

test_a_changed_default_is_a_warning if {
	f.only(rule, with_default("num.recovery.threads.per.data.dir")).severity == "warning"
}

test_passes_on_defaults_of_what_is_not_in_use if {
	f.status(rule, with_default("remote.log.manager.thread.pool.size")) == "pass"
	f.status(rule, with_default("group.share.max.size")) == "pass"
}

test_unknown_without_the_features_or_the_release if {
	f.status(rule, json.remove(upgrading({}), ["features"])) == "unknown"
	f.status(rule, json.remove(upgrading({}), ["upgrade/from"])) == "unknown"
}

test_unknown_where_topics_were_not_read if {
	f.status(rule, f.unreadable(upgrading({}), "topics")) == "unknown"
}

with_reporters(config) := object.union(upgrading({}), {"nodes": [f.broker(1, config)]})

test_warns_where_jmx_reporter_is_lost if {
	f.only(rule, with_reporters({"metric.reporters": ["a.B"]})).severity == "warning"
	f.status(rule, with_reporters({"metric.reporters": ["org.apache.kafka.common.metrics.JmxReporter"]})) == "pass"
	f.status(rule, with_reporters({"metric.reporters": ["a.B"], "auto.include.jmx.reporter": false})) == "pass"
}

test_a_successor_that_cannot_be_set_yet_is_no_command if {
	dropped := {"source": "topic", "key": "old", "problem": "removed", "fix": "go by way of 3.6"}
	f.only(rule, with_setting("topic", "orders", dropped)).fix == "go by way of 3.6"
}

test_no_restart_on_the_release_that_runs if {
	current := {"kafka": {"version": "4.4"}, "features": {"metadata.version": {"name": "4.4-IV0"}}}
	steps := lib.upgrade_steps with input as object.union(upgrading({"from": "4.4"}), current)
	steps == [{"text": "The cluster runs Kafka 4.4 already."}]
}

test_a_provider_migrates_and_restarts if {
	doc := object.union(upgrading({}), {"kafka": {"mode": "zookeeper", "platform": "msk"}})
	contains(f.only(rule, doc).fix, "provider")
	steps := lib.upgrade_steps with input as doc
	[step.text | some step in steps] == [
		"Move to a cluster on KRaft, in the way that the provider offers.",
		"Check that no client is older than Kafka 2.1.",
		"Have the provider upgrade the cluster to 4.4.",
	]
}
