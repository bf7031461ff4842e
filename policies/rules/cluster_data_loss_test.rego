package kafvet.rules.cluster_data_loss_test

import data.kafvet.fixture_test as f

rule := "cluster-data-loss"

field(value, line) := {"value": value, "file": "kafka.yaml", "line": line}

unseen(expression) := object.union(field(expression, 9), {"unknown": true})

disk(fields) := object.union(
	{"name": "0", "file": "kafka.yaml", "line": 20, "size": field("100Gi", 21), "bytes": 100},
	fields,
)

pool(fields) := object.union_n([
	f.broker(1, {}),
	{"managed": true, "replicas": field("5", 12), "volumes": [disk({})]},
	fields,
])

deployed(fields, pools) := object.union(f.files(pools), {"deployments": [object.union(
	{"file": "kafka.yaml", "line": 1, "owner": "Kafka bus", "release": field("4.0.1", 5)},
	fields,
)]})

plain := deployed({}, [pool({})])

gone := {"name": "test", "absent": true, "topics": []}

with_resource(fields) := f.after(plain, deployed(fields, [pool({})]))

with_pool(fields) := f.after(plain, deployed({}, [pool(fields)]))

test_fails_when_the_cluster_goes_or_is_renamed if {
	f.only(rule, f.after(plain, gone)).location == {"file": "kafka.yaml", "line": 1}
	contains(f.only(rule, with_resource({"owner": "Kafka bus2"})).message, "renames Kafka bus")
}

test_passes_when_the_tool_keeps_the_cluster if {
	f.status(rule, f.after(deployed({"kept_by": "destroy = false"}, [pool({})]), gone)) == "pass"
}

test_fails_when_a_plan_replaces_it_and_names_a_protection if {
	finding := f.only(rule, with_resource({"replaced": true, "protected_by": "prevent_destroy"}))
	contains(finding.message, "prevent_destroy would stop the apply")
}

subnets(value) := deployed({"immutable": {"client_subnets": value}}, [pool({})])

test_fails_when_an_immutable_argument_changes if {
	f.only(rule, f.after(subnets(field("a,b", 7)), subnets(field("a,c", 8)))).location.line == 8
	f.only(rule, f.after(subnets(field("a,b", 7)), plain)).location.line == 1
	f.status(rule, f.after(subnets(field("a,b", 7)), subnets(field("a,b", 8)))) == "pass"
}

test_unknown_only_when_an_unknown_value_is_touched if {
	f.status(rule, f.after(subnets(unseen("var.a")), subnets(unseen("var.b")))) == "unknown"
	f.status(rule, f.after(subnets(unseen("var.a")), subnets(unseen("var.a")))) == "pass"
	f.status(rule, with_pool({"replicas": unseen("var.n")})) == "unknown"
	f.status(rule, with_pool({"volumes": [json.remove(disk({"size": unseen("var.n")}), ["bytes"])]})) == "unknown"
}

test_fails_when_the_release_goes_back if {
	f.only(rule, with_resource({"release": field("3.10.0", 5)})).location.line == 5
	f.status(rule, with_resource({"release": field("4.0.0", 5)})) == "pass"
	f.status(rule, with_resource({"release": field("4.10", 5)})) == "pass"
	f.status(rule, object.union(with_resource({"release": field("4.0.0", 5)}), {"kafka": {"platform": "msk"}})) == "fail"
}

test_fails_when_a_pool_shrinks_or_goes if {
	f.only(rule, with_pool({"replicas": field("0", 12)})).location.line == 12
	f.blamed(rule, with_pool({"name": "other"})) == ["1"]
	f.blamed(rule, with_pool({"roles": ["controller"]})) == ["1"]
	f.status(rule, with_pool({"replicas": field("10", 12)})) == "pass"
}

test_fails_when_a_pool_goes_whose_config_is_partial if {
	gap := {"resource": {"kind": "node", "name": "1"}, "cause": "unknowable", "reason": "the chart writes more"}
	f.blamed(rule, f.after(object.union(plain, {"gaps": [gap]}), deployed({}, [pool({"name": "other"})]))) == ["1"]
}

test_fails_when_a_volume_is_at_risk if {
	f.only(rule, with_pool({"volumes": [disk({"bytes": 10})]})).location.line == 21
	f.only(rule, with_pool({"volumes": [disk({"name": "1"})]})).location.line == 20
	f.only(rule, with_pool({"volumes": [disk({"delete_claim": field("deleteClaim: true", 22)})]})).location.line == 22
	f.only(rule, with_pool({"volumes": [], "ephemeral": {"file": "kafka.yaml", "line": 19}})).location.line == 19
	f.status(rule, with_pool({"volumes": [disk({"bytes": 200}), disk({"name": "1"})]})) == "pass"
}

test_fails_and_does_not_advise_draining_a_controller if {
	before := deployed({}, [pool({"roles": ["controller"]})])
	finding := f.only(rule, f.after(before, deployed({}, [pool({"roles": ["controller"], "replicas": field("1", 12)})])))
	contains(finding.message, "quorum")
	not contains(finding.fix, "plan replicas")
}

folders(list) := f.files([f.broker(1, {"log.dirs": list})])

test_fails_when_a_log_folder_is_dropped if {
	contains(f.only(rule, f.after(folders(["/a", "/b"]), folders(["/a"]))).message, "drops the log folder /b")
	f.status(rule, f.after(folders(["/a"]), folders(["/a/", "/b"]))) == "pass"
}

with_metadata_in(folder) := f.files([f.broker(1, {"log.dirs": ["/a"], "metadata.log.dir": folder})])

test_fails_when_the_metadata_log_moves if {
	contains(f.only(rule, f.after(with_metadata_in("/m"), folders(["/a"]))).message, "metadata log away from /m")
	contains(f.only(rule, f.after(folders(["/a"]), with_metadata_in("/m"))).message, "metadata log away from /a")
	f.status(rule, f.after(folders(["/a"]), with_metadata_in("/a/"))) == "pass"
}

test_fails_when_another_log_folder_comes_first if {
	finding := f.only(rule, f.after(folders(["/a"]), folders(["/b", "/a"])))
	contains(finding.message, "metadata log away from /a")
	finding.key == "log.dirs"
	contains(f.only(rule, f.after(folders(["/a"]), folders(["/b"]))).message, "drops the log folder /a")
}

test_passes_when_a_broker_on_zookeeper_reorders_its_log_folders if {
	[before, now] := [object.union(f.files([node]), {"kafka": {"mode": "zookeeper"}}) |
		some list in [["/a", "/b"], ["/b", "/a"]]
		node := f.broker(1, {"process.roles": [], "log.dirs": list})
	]
	f.status(rule, f.after(before, now)) == "pass"
}

test_unknown_when_the_metadata_log_may_move if {
	node := with_metadata_in("/n").nodes[0]
	f.status(rule, f.after(with_metadata_in("/m"), f.files([f.blank(node, "metadata.log.dir")]))) == "unknown"
	f.status(rule, f.after(with_metadata_in("/m"), f.files([object.union(node, {"env_prefix": "KAFKA_"})]))) == "unknown"
}

test_fails_when_the_metadata_log_of_a_node_with_unknown_roles_moves if {
	before := f.files([f.blank(with_metadata_in("/m").nodes[0], "process.roles")])
	f.status(rule, f.after(before, with_metadata_in("/n"))) == "fail"
}

test_unknown_when_a_container_gets_another_log_folder if {
	container := object.union(folders(["/b"]).nodes[0], {"env_prefix": "KAFKA_"})
	f.status(rule, f.after(folders(["/a"]), f.files([container]))) == "unknown"
}

test_unknown_when_an_immutable_argument_is_sensitive if {
	hidden := subnets(object.union(unseen("var.a"), {"hidden": true}))
	f.status(rule, f.after(hidden, hidden)) == "unknown"
}

running(kafka) := object.union(f.live([f.topic("orders", {})]), {"kafka": object.union({"cluster_id": "a"}, kafka)})

test_fails_between_snapshots if {
	contains(f.only(rule, f.after(running({}), running({"cluster_id": "b"}))).message, "another cluster")
	contains(f.only(rule, f.after(running({}), running({"version": "3.9"}))).message, "from 4.4 to 3.9")
	contains(f.only(rule, f.after(running({}), gone)).message, "was running")
	f.status(rule, f.after(running({}), running({}))) == "pass"
}
