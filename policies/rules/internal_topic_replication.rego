# METADATA
# title: Kafka's own logs have three replicas
# description: |
#   Consumer offsets and transaction state live in two topics that Kafka creates on first use, from settings that it
#   never reads again. With too few replicas, one broker's restart stops the groups and transactions that it
#   coordinates, and its disk takes their positions with it. Where a topic exists the rule judges it, and otherwise
#   the settings.
# custom:
#   category: Durability
#   severity: error
#   profiles: [production]
#   needs: [brokers]
#   uses: [nodes, topics]
#   params: {min_replicas: 3, min_isr: 2}
#   controls: ["ISO27001:A.8.14", "SOC2:A1.2"]
#   fix: >-
#     Set offsets.topic.replication.factor=3, transaction.state.log.replication.factor=3 and
#     transaction.state.log.min.isr=2. A topic that exists needs its replicas added with kafvet plan replicas.
#   bad:
#     broker-*.properties: |
#       offsets.topic.replication.factor=1
#   good:
#     broker-*.properties: |
#       offsets.topic.replication.factor=3
package kafvet.rules.internal_topic_replication

import data.kafvet.lib

requirements := [
	{"topic": "__consumer_offsets", "key": "offsets.topic.replication.factor", "least": lib.params.min_replicas},
	{"topic": "__transaction_state", "key": "transaction.state.log.replication.factor", "least": lib.params.min_replicas},
	{"topic": "__transaction_state", "key": "transaction.state.log.min.isr", "least": lib.params.min_isr},
]

# An array is built once, where an object rule would scan the topics again at each look-up.
existing_topics := array.concat(lib.topics_named("__consumer_offsets"), lib.topics_named("__transaction_state"))

findings contains object.union(finding, remedy(node, unmet)) if {
	some node in lib.brokers
	unmet := [required |
		some required in requirements
		not required.topic in lib.names(existing_topics)
		lib.setting(node, required.key) < required.least
	]
	finding := {
		"resource": lib.resource(node),
		"message": "One lost disk could lose consumer offsets or transactions.",
		"key": unmet[0].key,
	}
}

findings contains finding if {
	some topic in existing_topics
	lib.replicas(topic) < lib.params.min_replicas
	finding := {
		"resource": lib.resource(topic),
		"message": sprintf("One of Kafka's own logs has %s: a lost disk can lose consumers' offsets or transactions.", [
			lib.counted(topic.replication_factor, "replica"),
		]),
		"fix": lib.add_replicas_fix(lib.params.min_replicas),
		"plan": "replicas",
		"replicas": lib.params.min_replicas,
		"measure": lib.params.min_replicas - topic.replication_factor,
	}
}

findings contains finding if {
	some topic in existing_topics
	topic.name == "__transaction_state"
	topic.replication_factor >= lib.params.min_replicas
	lib.setting(topic, "min.insync.replicas") < lib.params.min_isr
	finding := {
		"resource": lib.resource(topic),
		"message": "Transactions are committed on too few replicas: one lost disk can lose their outcome.",
		"key": "min.insync.replicas",
		"want": lib.params.min_isr,
	}
}

remedy(node, unmet) := {"set": {required.key: required.least | some required in unmet}} if {
	not lib.two_broker_msk
} else := {"set": raised_to_two} if {
	raised_to_two := {required.key: 2 |
		some required in unmet
		endswith(required.key, ".replication.factor")
		node.config[required.key] == 1
	}
	raised_to_two != {}
} else := lib.raise_to(unmet[0].least, lib.origin_on(node, unmet[0].key))
