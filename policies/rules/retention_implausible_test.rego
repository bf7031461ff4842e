package kafvet.rules.retention_implausible_test

import data.kafvet.fixture_test as f

rule := "retention-implausible"

orders(settings) := f.declaring([f.declared(settings, {})])

test_fails_on_a_mistaken_unit[ms] if {
	some ms, meant in {7: 604800000, 168: 604800000, 10080: 604800000, 604800: 604800000, 1800: 1800000, 4321: 4321000}
	finding := f.only(rule, orders({"retention.ms": ms}))
	finding.location == {"file": "t.yaml", "line": 9}
	contains(finding.fix, sprintf("retention.ms=%d for", [meant]))
}

test_passes_on_a_plausible_age[ms] if {
	some ms in [-1, 0, 1000, 90000, 3600000, 86400000, 604800000, 126227808000]
	f.status(rule, orders({"retention.ms": ms})) == "pass"
}

test_passes_where_the_topic_only_compacts if {
	f.status(rule, orders({"retention.ms": 7, "cleanup.policy": ["compact"]})) == "pass"
}

test_fails_once_on_a_default if {
	doc := object.union(orders({}), {"nodes": [f.combined(1, {"log.retention.ms": 30})]})
	f.only(rule, doc).resource == {"kind": "node", "name": "1"}
}

test_fails_on_milliseconds_in_hours if {
	node := object.union(f.broker(1, {"log.retention.ms": 86400000 * 3600000}), {"origins": {"log.retention.ms": {
		"key": "log.retention.hours",
		"written": 86400000,
	}}})
	endswith(f.only(rule, f.files([node])).fix, "log.retention.ms=86400000")
}

test_fails_on_a_few_bytes_and_leaves_the_segment_alone if {
	f.only(rule, orders({"retention.bytes": 10})).fix == "raise retention.bytes to the intended size, in bytes"
}

test_passes_where_the_brokers_only_compact if {
	f.status(rule, f.files([f.broker(1, {"log.retention.ms": 1, "log.cleanup.policy": ["compact"]})])) == "pass"
}

test_fails_under_a_segment if {
	contains(f.only(rule, orders({"retention.bytes": 1048576, "segment.bytes": 1073741824})).message, "1 GiB")
}

test_passes_over_a_segment if {
	f.status(rule, orders({"retention.bytes": 1073741824, "segment.bytes": 1048576})) == "pass"
}

test_unknown_without_the_segment if f.status(rule, orders({"retention.bytes": 1048576})) == "unknown"

test_unknown_where_a_value_is_not_shown if {
	topic := {"kind": "topic", "name": "orders"}
	gap := {"resource": topic, "key": "retention.ms", "cause": "unknowable", "reason": "a template's tag"}
	f.status(rule, object.union(orders({}), {"gaps": [gap]})) == "unknown"
}

test_fails_where_offsets_expire_early[ms] if {
	some ms in [-1, 604800000]
	doc := f.files([f.broker(1, {"offsets.retention.minutes": 1440, "log.retention.ms": ms})])
	contains(f.only(rule, doc).fix, "offsets.retention.minutes=10080")
}

test_passes_where_offsets_last[settings] if {
	some settings in [{"log.retention.ms": -1}, {"offsets.retention.minutes": 1440, "log.retention.ms": 86400000}]
	f.status(rule, f.files([f.broker(1, settings)])) == "pass"
}
