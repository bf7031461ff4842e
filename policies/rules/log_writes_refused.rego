# METADATA
# title: No write or new topic is refused
# description: |
#   With fewer replicas in sync than min.insync.replicas, a leader refuses writes with acks=all. With fewer live brokers
#   than its replication factor, a topic is not created; if it is the offsets log, no consumer group works. If the
#   topic was created later, the finding is only info. The rule also reports a batch that was refused as too large.
# custom:
#   category: Logging
#   severity: error
#   needs: [log_events, log_failures]
#   fix: Bring the missing brokers back, and check that the topic has more replicas than min.insync.replicas.
#   bad:
#     server.log: |
#       [2027-01-15 12:00:00,000] ERROR [ReplicaManager broker=1] Error processing append operation on partition pay-0
#       org.apache.kafka.common.errors.NotEnoughReplicasException: The size of the current ISR Set(1) is insufficient
#   good:
#     server.log: |
#       [2027-01-15 12:00:00,000] INFO [Partition pay-0 broker=1] ISR updated to 1,2 (kafka.cluster.Partition)
#       [2027-01-15 12:00:00,000] INFO [QuorumController id=100] Replayed TopicRecord for topic pay
package kafvet.rules.log_writes_refused

import data.kafvet.lib
import data.kafvet.server_logs as logs

_causes := {
	"too-few-in-sync": "Fewer replicas were in sync than min.insync.replicas.",
	"too-large": "A batch was larger than the topic allows.",
}

_fixes := {
	"too-few-in-sync": "find out why replicas were out of sync, and give the topic more replicas than its minimum",
	"too-large": "send smaller batches, or raise the topic's max.message.bytes",
}

findings contains logs.finding(event, {
	"resource": {"kind": "topic", "name": event.topic},
	"message": "A broker refused writes: producers were held up, and lost the records that they gave up on.",
	"detail": lib.join_sentences([
		logs.join_causes(event, _causes, " "),
		logs.describe_list(event, "partitions", "partition", "In %s."),
		logs.describe_list(event, "nodes", "node", "On %s."),
	]),
	"fix": logs.join_causes(event, _fixes, "\n"),
}) if {
	some event in logs.events("refused-write")
}

findings contains logs.finding(event, {
	"resource": {"kind": "topic", "name": event.topic},
	"message": "A topic could not be created: its replication factor is more than the brokers that were up.",
	"fix": sprintf("start the missing brokers; if the cluster is meant to be this small, lower %s", [_factor_key(event)]),
}) if {
	some event in logs.events("refused-topic")
	not event.resolved
}

findings contains logs.finding(event, {
	"resource": {"kind": "topic", "name": event.topic},
	"severity": "info",
	"message": "A topic was refused for too few brokers, and created later.",
	"detail": sprintf("It was created at %s.", [logs.timestamp(event.resolved)]),
	"fix": "check that it has the intended replication factor",
}) if {
	some event in logs.events("refused-topic")
	event.resolved
}

_factor_key(event) := object.get(
	{
		"__consumer_offsets": "offsets.topic.replication.factor",
		"__transaction_state": "transaction.state.log.replication.factor",
		"__share_group_state": "share.coordinator.state.topic.replication.factor",
	},
	event.topic,
	"the topic's replication factor",
)

unknown contains entry if some entry in logs.too_many_parties({"refused-write", "refused-topic"})

unknown contains entry if some entry in (logs.missing_log("server.log") | logs.missing_log("controller.log"))
