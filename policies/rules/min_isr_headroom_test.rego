package kafvet.rules.min_isr_headroom_test

import data.kafvet.fixture_test as f

rule := "min-isr-headroom"

key := "min.insync.replicas"

test_fails_and_lowers_the_minimum if {
	endswith(f.only(rule, f.live([f.topic("orders", {key: 3})])).fix, "min.insync.replicas=2")
}

test_two_replicas_need_a_third if {
	contains(f.only(rule, f.orders([f.partition([1, 2], [1, 2])])).fix, "3 replicas")
}

test_fails_on_the_defaults if {
	f.status(rule, f.files([f.combined(1, {"default.replication.factor": 2})])) == "fail"
}

test_passes if {
	f.status(rule, f.live([f.topic("orders", {})])) == "pass"
	f.status(rule, f.orders([f.partition([1], [1])])) == "pass"
	f.status(rule, f.files([f.combined(1, {})])) == "pass"
}

test_unknown_without_the_default if {
	f.status(rule, f.no_default(f.live([f.topic("orders", {})]), key)) == "unknown"
}

test_fails_on_the_transaction_log if {
	finding := f.only(rule, f.files([f.combined(1, {"transaction.state.log.min.isr": 3})]))
	finding.key == "transaction.state.log.min.isr"
}

test_fails_at_a_stated_default_and_asks_for_a_change_in_kafka if {
	doc := object.union(f.files([f.combined(1, {})]), {
		"topic_defaults": {"min.insync.replicas": 3},
		"topic_default_origins": {"min.insync.replicas": {"source": "stated", "file": ".kafvet.yaml", "line": 4}},
	})
	finding := f.only(rule, doc)
	finding.location.file == ".kafvet.yaml"
	endswith(finding.fix, "default first, and then the default in kafvet's config")
}
