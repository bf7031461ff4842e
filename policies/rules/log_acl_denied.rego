# METADATA
# title: No client is denied access
# description: |
#   A denied request is an application that lacks an ACL and is failing, or someone trying what they should not. Kafka
#   logs only denials that fail a request, not those that filter a list.
# custom:
#   category: Logging
#   severity: warning
#   needs: [log_events]
#   controls: ["SOC2:CC7.2", "ISO27001:A.8.16", "PCI-DSS:10.2.1.4"]
#   params:
#     min_count: 1
#   fix: Add the ACL with kafka-acls.sh if the access is intended. If not, find the client by its host.
#   bad:
#     server.log: >
#       [2027-01-15 12:00:00,000] INFO Principal = User:shop is Denied operation = WRITE from host = 10.0.0.7 on
#       resource = Topic:LITERAL:orders for request = Produce (kafka.authorizer.logger)
#   good:
#     server.log: >
#       [2027-01-15 12:00:00,000] INFO [Broker id=1] Transitioning 1 partition(s) to local leaders.
#       (state.change.logger)
package kafvet.rules.log_acl_denied

import data.kafvet.lib
import data.kafvet.server_logs as logs

_denials[event.principal] contains event if some event in logs.events("denied")

findings contains logs.finding(total, {
	"resource": {"kind": "client", "name": principal},
	"message": "Requests were denied: an application lacks an ACL and is failing, or tries what it should not.",
	"detail": sprintf("%s. %s", [_top_denials(events), logs.describe_list(total, "hosts", "host", "From %s.")]),
	"fix": "add the ACL with kafka-acls.sh if the access is intended; if not, find the client by its host",
}) if {
	some principal, events in _denials
	total := _total(events)
	total.count >= lib.params.min_count
}

_total(events) := {
	"count": sum([event.count | some event in events]),
	"approximate": true in {event.approximate | some event in events},
	"first": min([[event.first.time, event.first] | some event in events])[1],
	"last": max([[event.last.time, event.last] | some event in events])[1],
	"hosts": sort({host | some event in events; some host in event.hosts}),
}

# The most frequent first.
_top_denials(events) := concat(", ", array.concat(shown, more)) if {
	ranked := sort([[0 - event.count, event.operation, event.resource] | some event in events])
	shown := [sprintf("%s on %s", [denial[1], denial[2]]) | some denial in array.slice(ranked, 0, 3)]
	more := [sprintf("and %d more", [count(ranked) - 3]) | count(ranked) > 3]
}

unknown contains entry if some entry in (logs.too_many_parties({"denied"}) | logs.missing_log("kafka-authorizer.log"))
