package kafvet.rules.topic_data_loss_test

import data.kafvet.fixture_test as f

rule := "topic-data-loss"

plain := f.declared({}, {})

kept(ms) := f.declared({"retention.ms": ms}, {})

cleaned(policy) := f.declared({"cleanup.policy": policy}, {})

test_fails_by_tier_when_a_topic_goes if {
	f.only(rule, f.change([plain], [])).severity == "error"
	f.only(rule, f.change([f.tiered(plain, "standard")], [])).severity == "warning"
}

test_fails_when_the_owner_is_replaced if {
	f.blamed(rule, f.change([plain], [f.declared({}, {"declared": {"owner": "KafkaTopic new"}})])) == ["orders"]
	f.blamed(rule, f.change([plain], [f.declared({}, {"declared": {"replaced": true}})])) == ["orders"]
}

test_fails_when_records_would_be_cleaned if {
	f.only(rule, f.change([kept(10000)], [kept(1000)])).severity == "warning"
	f.only(rule, f.change([cleaned(["delete"])], [cleaned(["compact"])])).severity == "warning"
	uncompacted := f.tiered(cleaned(["delete"]), "standard")
	f.only(rule, f.change([cleaned(["compact", "delete"])], [uncompacted])).severity == "warning"
	tiered := [f.declared({"remote.storage.enable": true}, {})]
	f.only(rule, f.change(tiered, [f.declared({"remote.storage.enable": false}, {})])).severity == "warning"
}

test_fails_as_an_error_on_a_deep_cut_of_a_critical_topic if {
	f.only(rule, f.change([kept(-1)], [kept(1000)])).severity == "error"
	f.only(rule, f.change([kept(10001)], [kept(1000)])).severity == "error"
	f.only(rule, f.change([cleaned(["compact"])], [cleaned(["delete"])])).severity == "error"
	f.only(rule, f.change([cleaned(["compact", "delete"])], [cleaned(["delete"])])).severity == "error"
	f.only(rule, f.change([cleaned(["compact"])], [cleaned(["compact", "delete"])])).severity == "error"
	f.only(rule, f.change([kept(-1)], [f.tiered(kept(1000), "standard")])).severity == "warning"
}

sized(ms, bytes) := f.declared({"retention.ms": ms, "retention.bytes": bytes}, {})

test_fails_as_an_error_on_a_first_size_limit_only_if_there_was_no_other if {
	f.only(rule, f.change([sized(-1, -1)], [sized(-1, 1000)])).severity == "error"
	f.only(rule, f.change([sized(5, -1)], [sized(5, 1000)])).severity == "warning"
}

test_passes_when_the_tool_keeps_the_topic if {
	orphan := f.declared({}, {"declared": {"kept_by": "deletionPolicy: Orphan"}})
	f.status(rule, f.change([orphan], [])) == "pass"
	f.status(rule, f.change([orphan], [f.declared({}, {"declared": {"owner": "KafkaTopic new"}})])) == "pass"
}

test_fails_and_names_a_protection if {
	guarded := f.declared({}, {"declared": {"protected_by": "prevent_destroy"}})
	contains(f.only(rule, f.change([guarded], [])).message, "prevent_destroy would stop the apply")
}

running(id) := object.union(f.live([object.union(f.topic("orders", {}), {"id": id})]), {"kafka": {"cluster_id": "c"}})

test_fails_when_a_running_topic_has_another_id if {
	f.blamed(rule, f.after(running("a"), running("b"))) == ["orders"]
	f.blamed(rule, f.after(running("a"), running("a"))) == []
}

test_fails_when_the_topic_changes_cluster if {
	before := [f.declared({}, {"declared": {"cluster": "a"}})]
	f.blamed(rule, f.change(before, [f.declared({}, {"declared": {"cluster": "b"}})])) == ["orders"]
	f.blamed(rule, f.change(before, [f.declared({}, {"declared": {"cluster": "a/main"}})])) == []
}

twice(owner) := object.union(f.declaring([f.declared({}, {"declared": {"owner": "kafka_topic.a"}})]), {"lines": [{
	"topic": "orders", "file": "main.tf", "line": 1,
	"problem": "contested", "detail": owner,
}]})

once(owner) := f.declaring([f.declared({}, {"declared": {"owner": owner}})])

test_passes_when_a_second_resource_declares_the_topic if {
	f.status(rule, f.after(once("kafka_topic.b"), twice("kafka_topic.b"))) == "pass"
	f.status(rule, f.after(twice("kafka_topic.b"), twice("kafka_topic.b"))) == "pass"
}

test_fails_when_either_of_its_terraform_resources_goes if {
	every left in ["kafka_topic.a", "kafka_topic.b"] {
		f.blamed(rule, f.after(twice("kafka_topic.b"), once(left))) == ["orders"]
	}
}

test_fails_when_a_pool_goes if {
	pool := object.union(f.broker(2, {}), {"managed": true})
	f.blamed(rule, object.union(f.change([], []), {"run": {"previous": {"nodes": [pool]}}})) == ["2"]
}

test_fails_when_the_default_retention_shrinks if {
	before := {"run": {"previous": {"topic_defaults": {"retention.ms": 2000}}}}
	f.blamed(rule, object.union_n([f.change([], []), before, {"topic_defaults": {"retention.ms": 1}}])) == ["test"]
}

test_fails_when_the_default_shrinks_and_no_declared_topic_inherits_it if {
	before := {"run": {"previous": {"topic_defaults": {"retention.ms": 2000}}}}
	now := {"topic_defaults": {"retention.ms": 1}}
	f.blamed(rule, object.union_n([f.change([kept(5)], [kept(5)]), before, now])) == ["test"]
}

test_fails_when_the_default_shrinks_and_only_a_compacted_topic_inherits_it if {
	before := {"run": {"previous": {"topic_defaults": {"retention.ms": 2000}}}}
	now := {"topic_defaults": {"retention.ms": 1}}
	compacted := [cleaned(["compact"])]
	f.blamed(rule, object.union_n([f.change(compacted, compacted), before, now])) == ["test"]
}

cleaned_after(ms, policy) := f.declared({"retention.ms": ms, "cleanup.policy": [policy]}, {})

test_fails_as_an_error_when_a_topic_that_kept_everything_is_compacted if {
	f.only(rule, f.change([cleaned_after(-1, "delete")], [cleaned_after(-1, "compact")])).severity == "error"
	f.only(rule, f.change([cleaned_after(5, "delete")], [cleaned_after(5, "compact")])).severity == "warning"
}

test_warns_when_a_topic_with_an_unknown_size_limit_is_compacted if {
	[before, now] := [[f.blank(f.declared(settings, {}), "retention.bytes")] |
		some policy in ["delete", "compact"]
		settings := {"retention.ms": -1, "retention.bytes": 1, "cleanup.policy": [policy]}
	]
	f.only(rule, f.change(before, now)).severity == "warning"
}

test_unknown_when_a_topic_cannot_be_named if {
	unnamed := [f.declared({}, {"declared": {"owner": "orders"}})]
	f.status(rule, f.change(unnamed, unnamed)) == "unknown"
}

test_passes_when_more_is_kept if {
	f.status(rule, f.change([kept(1000)], [kept(-1)])) == "pass"
	f.status(rule, f.change([cleaned(["compact", "delete"])], [cleaned(["compact"])])) == "pass"
	f.status(rule, f.change([], [kept(1)])) == "pass"
}

test_unknown_when_the_old_retention_is if f.status(rule, f.change([plain], [kept(1000)])) == "unknown"

test_fails_when_a_topic_falls_back_to_a_stated_default if {
	defaults := {"cleanup.policy": ["delete"], "retention.ms": 604800000, "retention.bytes": -1}
	before := f.stating(defaults, [f.declared({"cleanup.policy": ["compact"]}, {})])
	finding := f.only(rule, object.union(f.stating(defaults, [f.declared({}, {})]), {"run": {"previous": before}}))
	finding.location.file == "t.yaml"
	finding.fix == "set cleanup.policy=compact in t.yaml"
}
