# METADATA
# title: A producer's retries do not duplicate or reorder
# description: |
#   Idempotence is on by default since 3.0, but needs acks=all, retries above 0 and at most 5 requests in flight. If it
#   is not asked for by name, the client drops it when one of those is otherwise; if it is asked for, or the producer
#   has a transactional id, the client refuses to start. Since 4.0 it refuses more than 5 in flight either way.
# custom:
#   category: Clients and lag
#   severity: warning
#   profiles: [production]
#   needs: [clients, producers]
#   fix: Set enable.idempotence=true with acks=all, and leave retries and max.in.flight.requests.per.connection alone.
#   bad:
#     producer.properties: |
#       bootstrap.servers=broker-1:9092
#       retries=0
#   good:
#     producer.properties: |
#       bootstrap.servers=broker-1:9092
#       enable.idempotence=true
package kafvet.rules.producer_idempotence

import data.kafvet.lib

idempotence_key := "enable.idempotence"

in_flight_key := "max.in.flight.requests.per.connection"

findings contains object.union(lib.at_client(client, idempotence_key), finding) if {
	some client in lib.producers
	lib.client_setting(client, idempotence_key) == false
	lib.sets_key(client, idempotence_key)
	finding := {
		"message": turned_off_message(client),
		"measure": 1 + count([1 | transactional(client)]),
		"fix": sprintf("set %s to true", [lib.spelling(client, idempotence_key)]),
	}
}

findings contains object.union(lib.at_client(client, key), finding) if {
	some client in lib.producers
	not turned_off(client)
	some key, needed in {"acks": "all", "retries": "more than 0", in_flight_key: "5 or less"}
	value := lib.client_setting(client, key)
	conflicts(key, value)
	finding := {
		"message": consequence(client, key),
		"measure": 1 + count([1 | needs_idempotence(client)]),
		"detail": sprintf("%s is %v.", [key, value]),
		"fix": sprintf("set %s to %s", [lib.spelling(client, key), needed]),
	}
}

turned_off(client) if {
	lib.sets_key(client, idempotence_key)
	lib.client_setting(client, idempotence_key) == false
}

conflicts("acks", value) if value in {"0", "1"}

conflicts("retries", 0)

conflicts("max.in.flight.requests.per.connection", value) if value > 5

turned_off_message(client) := "Transactions need idempotence, which is off: the producer refuses to start." if {
	transactional(client)
} else := "Idempotence is off: a retry can write a record twice, or out of order."

consequence(client, key) := "A setting rules out the idempotence that is asked for: the producer refuses to start." if {
	needs_idempotence(client)
} else := "Too many requests in flight for idempotence: a 3.x producer drops it, and 4.x refuses to start." if {
	key == in_flight_key
} else := "A setting turns idempotence off: a record that is sent again can be written twice."

needs_idempotence(client) if {
	lib.sets_key(client, idempotence_key)
	lib.client_setting(client, idempotence_key) == true
}

needs_idempotence(client) if transactional(client)

transactional(client) if lib.sets_key(client, "transactional.id")
