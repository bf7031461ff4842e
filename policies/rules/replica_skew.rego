# METADATA
# title: Brokers hold about as much each
# description: |
#   Kafka never moves a replica by itself, so a new broker stays empty, and the fullest one runs out of disk first. The
#   rule allows max_percent either side of the mean of the brokers that are up, in replicas and in bytes. Where racks
#   differ in size, a broker's even share of its rack's part is allowed too, as moving its replicas would crowd another
#   rack. A difference of under min_gib is ignored.
# custom:
#   category: Leadership and health
#   transient: true
#   severity: warning
#   profiles: [production]
#   except_platforms: [confluent-cloud, msk-serverless]
#   needs: [partitions]
#   uses: [topics, sizes]
#   params: {max_percent: 50, min_gib: 10}
#   controls: ["ISO27001:A.8.6", "SOC2:A1.1"]
#   fix: Move replicas from the fullest brokers to the emptiest with kafvet plan replicas, under a throttle.
#   bad:
#     live.yaml: |
#       topics:
#         - name: orders
#           partitions:
#             - {id: 0, leader: 1, replicas: [1, 2], isr: [1, 2]}
#             - {id: 1, leader: 2, replicas: [2, 1], isr: [1, 2]}
#             - {id: 2, leader: 1, replicas: [1, 2], isr: [1, 2]}
#   good:
#     live.yaml: |
#       topics:
#         - name: orders
#           partitions:
#             - {id: 0, leader: 1, replicas: [1, 2], isr: [1, 2]}
#             - {id: 1, leader: 2, replicas: [2, 3], isr: [2, 3]}
#             - {id: 2, leader: 3, replicas: [3, 1], isr: [1, 3]}
package kafvet.rules.replica_skew

import data.kafvet.lib

gib := 1073741824

up := lib.listed_brokers

racks := [rack_of(node) | some node in up]

# Complete rules are built once, where partial ones would be built at each look-up.
# regal ignore:prefer-set-or-object-rule
rack_sizes := {rack: count([other | some other in racks; other == rack]) | some rack in {name | some name in racks}}

# A figure has a total only if every broker has it.
# regal ignore:prefer-set-or-object-rule
totals := {figure: sum(values) |
	some figure in ["replicas", "bytes_held"]
	values := [node.load[figure] | some node in up]
	count(values) == count(up)
}

findings contains finding if {
	lib.is_complete("topics")
	some node in up
	band := violated_band(node, "replicas")
	finding := {
		"resource": lib.resource(node),
		"key": "replicas",
		"fix": "even them out with kafvet plan replicas",
		"plan": "replicas",
		"message": "Replicas are uneven, so some brokers do more than their share of the work.",
		"detail": sprintf("It holds %d, and an even share is %d to %d.", [node.load.replicas, band.lowest, band.highest]),
		"measure": excess(node.load.replicas, band),
	}
}

findings contains finding if {
	lib.is_complete("topics")
	some node in up
	not violated_band(node, "replicas")
	band := violated_band(node, "bytes_held")
	abs(node.load.bytes_held - ((band.lowest + band.highest) / 2)) >= lib.params.min_gib * gib
	finding := {
		"resource": lib.resource(node),
		"key": "bytes",
		"message": "Data is uneven, so some brokers will run out of disk well before the others.",
		"detail": sprintf("It holds %s, and an even share is %s to %s.", [
			lib.size(node.load.bytes_held),
			lib.size(band.lowest),
			lib.size(band.highest),
		]),
	}
}

# The cluster's even band for a figure. It is defined only if the broker is outside both that band and its rack's.
violated_band(node, figure) := band if {
	total := totals[figure]
	band := even_share(total, count(up))
	excess(node.load[figure], band) > 0
	excess(node.load[figure], even_share(total, count(rack_sizes) * rack_sizes[rack_of(node)])) > 0
}

even_share(total, shares) := lib.even_band([total / shares], lib.params.max_percent)

rack_of(node) := object.get(node, "rack", "")

excess(value, band) := max([value - band.highest, band.lowest - value])
