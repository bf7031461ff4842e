package kafvet.rules.config_ignored_test

import data.kafvet.fixture_test as f

rule := "config-ignored"

outranked := {
	"problem": "outranked", "key": "a.b", "value": false,
	"winner": {"source": "dynamic-default", "key": "a.b", "value": true},
}

test_fails_for_each_way_to_be_ignored if {
	every problem in ["misspelt", "topic-key", "removed", "too-new", "garbled", "unread"] {
		f.only(rule, f.with_line({"problem": problem, "key": "a.b", "detail": "c"})).severity == "warning"
	}
}

test_does_not_advise_a_bare_rename_that_would_move_the_data if {
	typo := {"problem": "misspelt", "key": "logs.dir", "detail": "log.dir"}
	startswith(f.only(rule, f.with_line(typo)).fix, "remove the line; or stop the node, move its data")
	f.only(rule, f.with_line(object.union(typo, {"detail": "a.b"}))).fix == "rename it to a.b"
}

test_names_what_outranks_the_line if {
	f.only(rule, f.with_line(outranked)).message == "a.b=false has no effect: the cluster default a.b=true outranks it."
}

test_a_plain_repeat_is_only_info if {
	repeated := {"problem": "repeated", "key": "a.b", "winner": {"source": "file", "line": 9}}
	f.only(rule, f.with_line(repeated)).severity == "warning"
	f.only(rule, f.with_line(object.union(repeated, {"harmless": true}))).severity == "info"
}

test_passes_a_line_that_agrees if {
	f.status(rule, f.with_line(object.union(outranked, {"harmless": true}))) == "pass"
}

test_unknown_when_what_could_outrank_a_line_was_not_read if {
	f.status(rule, f.unreadable(f.files([f.broker(1, {})]), "nodes")) == "unknown"
}

test_fails_with_advice_that_follows_the_reader if {
	every reader, ending in {"zookeeper": "remove the line", "broker": "every broker", "controller": "the controller"} {
		line := {"problem": "unread", "key": "a.b", "detail": "c", "reader": reader}
		endswith(f.only(rule, f.with_line(line)).fix, ending)
	}
}

test_fails_for_an_unknown_key_only_where_all_keys_are_known if {
	doc := f.with_line({"problem": "no-such-key", "key": "log.a", "detail": "4.4"})
	f.only(rule, doc).message == "Kafka 4.4 has no key log.a, so the line does nothing."
	f.status(rule, object.union(doc, {"kafka": {"version": "9.0"}})) == "pass"
	f.status(rule, object.union(doc, {"kafka": {"platform": "confluent"}})) == "pass"
}

with_consumer(brokers) := object.union(f.files(brokers), {
	"observed": ["nodes", "lines", "clients", "broker_count"],
	"broker_count": 1,
	"clients": [{
		"name": "c", "kind": "consumer", "file": "c.properties", "line": 1,
		"config": {"client.rack": "west"}, "origins": {},
	}],
})

test_fails_for_a_rack_where_brokers_have_none if {
	endswith(f.only(rule, with_consumer([f.broker(1, {})])).message, "No broker sets broker.rack.")
}

test_passes_a_rack_where_a_platform_assigns_them if {
	f.status(rule, with_consumer([object.union(f.broker(1, {}), {"managed": true})])) == "pass"
}
