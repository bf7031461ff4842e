package kafvet.rules.limit_lowered_test

import data.kafvet.fixture_test as f

rule := "limit-lowered"

sized(bytes) := [f.declared({"max.message.bytes": bytes}, {})]

test_fails_when_a_topic_takes_less if {
	f.only(rule, f.change(sized(2000), sized(1000))).fix == "set max.message.bytes=2000 in t.yaml"
}

test_passes_when_it_takes_more_or_is_new if {
	f.status(rule, f.change(sized(1000), sized(2000))) == "pass"
	f.status(rule, f.change([], sized(1))) == "pass"
}

test_unknown_when_the_old_limit_is if f.status(rule, f.change([f.declared({}, {})], sized(1000))) == "unknown"

defaulting(bytes, topics) := object.union(f.declaring(topics), {"topic_defaults": {"max.message.bytes": bytes}})

test_fails_once_for_a_default if {
	f.blamed(rule, f.after(defaulting(2000, []), defaulting(1000, []))) == ["test"]
	inheriting := [f.declared({}, {})]
	f.blamed(rule, f.after(defaulting(2000, inheriting), defaulting(1000, inheriting))) == ["orders"]
}

broker(settings) := f.files([f.broker(1, settings)])

test_fails_when_a_broker_takes_less if {
	f.blamed(rule, f.after(broker({"max.connections": 9}), broker({"max.connections": 8}))) == ["1"]
	key := "group.min.session.timeout.ms"
	f.blamed(rule, f.after(broker({key: 8}), broker({key: 9}))) == ["1"]
	f.blamed(rule, f.after(broker({key: 9}), broker({key: 8}))) == []
}

test_fails_when_a_listener_allows_fewer_connections if {
	key := "listener.name.external.max.connections"
	f.blamed(rule, f.after(broker({key: 10}), broker({key: 9}))) == ["1"]
	f.blamed(rule, f.after(broker({"max.connections": 10}), broker({"max.connections": 10, key: 9}))) == ["1"]
	f.blamed(rule, f.after(broker({key: 9}), broker({key: 10}))) == []
}

overriding(hosts) := broker({"max.connections.per.ip": 100, "max.connections.per.ip.overrides": hosts})

test_fails_when_a_host_may_open_fewer_connections if {
	f.blamed(rule, f.after(overriding("a:500, b:7"), overriding("a:1, b:7"))) == ["1"]
	f.blamed(rule, f.after(overriding("a:500"), overriding(""))) == ["1"]
	f.blamed(rule, f.after(overriding("a:5"), overriding("b:500"))) == []
}

test_unknown_when_a_new_connection_limit_is if {
	every key, value in {"listener.name.external.max.connections": 10, "max.connections.per.ip.overrides": "a:10"} {
		hidden := f.files([f.blank(f.broker(1, {key: value}), key)])
		f.status(rule, f.after(broker({key: value}), hidden)) == "unknown"
	}
}

quota(entity, rate) := {"entity": [entity], "values": {"producer_byte_rate": rate}}

app := {"type": "user", "name": "app"}

running(quotas) := object.union(f.live([f.topic("orders", {})]), {
	"observed": ["nodes", "topics", "partitions", "quotas"],
	"quotas": quotas,
})

test_fails_when_a_quota_falls_or_comes if {
	f.blamed(rule, f.after(running([quota(app, 20)]), running([quota(app, 10)]))) == ["User:app"]
	f.blamed(rule, f.after(running([]), running([quota(app, 10)]))) == ["User:app"]
}

test_passes_a_quota_above_the_default_or_on_a_new_user if {
	by_default := quota({"type": "user", "default": true}, 5)
	f.status(rule, f.after(running([by_default]), running([by_default, quota(app, 10)]))) == "pass"
	f.status(rule, f.after(f.declaring([]), object.union(f.declaring([]), {"quotas": [quota(app, 10)]}))) == "pass"
}

test_unknown_when_the_old_quotas_are if {
	f.status(rule, f.after(f.live([f.topic("orders", {})]), running([quota(app, 10)]))) == "unknown"
}
