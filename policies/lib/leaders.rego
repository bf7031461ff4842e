package kafvet.lib

# METADATA
# description: The brokers that a running cluster lists in its metadata. Only these can be leaders.
listed_brokers := [node | some node in input.nodes; node.state in {"up", "silent"}]

# METADATA
# description: The range within a percentage of the mean of some counts, rounded outward to whole numbers.
even_band(counts, percent) := {
	"lowest": floor((sum(counts) * (100 - percent)) / (100 * count(counts))),
	"highest": ceil((sum(counts) * (100 + percent)) / (100 * count(counts))),
} if {
	counts != []
}

# METADATA
# description: Whether other brokers lead more than a percentage of the partitions that prefer this one.
too_many_led_elsewhere(node, percent) if node.load.led_elsewhere * 100 > node.load.preferred * percent

# METADATA
# description: |
#   Why leadership is uneven, for `kafvet leaders`. The need for an election is checked first, because nothing else can
#   be judged until the preferred replicas lead. The assignment is blamed only if the uneven leader counts explain the
#   traffic.
# scope: document
default imbalance := {"cause": "balanced", "brokers": []}

imbalance := {"cause": "election", "brokers": _displaced_brokers} if {
	_election_helps
} else := {"cause": "workload", "brokers": _with_hot_partitions} if {
	_with_hot_partitions != []
} else := {"cause": "assignment", "brokers": _outliers("preferred")} if {
	_outliers("preferred") != []
} else := {"cause": "workload", "brokers": _overloaded} if {
	_overloaded != []
}

_displaced_brokers := [node.id | some node in input.nodes; node.load.led_elsewhere > 0]

_election_helps if {
	some node in input.nodes
	too_many_led_elsewhere(node, params.away_percent)
}

_election_helps if {
	_displaced_brokers != []
	_outliers("leaders") != []
	_outliers("preferred") == []
}

_outliers(figure) := [node.id |
	band := even_band([node.load[figure] | some node in listed_brokers], params.skew_percent)
	some node in listed_brokers
	max([node.load[figure] - band.highest, band.lowest - node.load[figure]]) > 0
]

# Traffic is never as even as leader counts, hence the 30% margin. On an idle cluster the shares mean nothing.
_overloaded := [node.id |
	_total_rate >= 10
	some node in listed_brokers
	node.load.records_per_second > (1.3 * _total_rate) / count(_rates)
]

# These brokers would be overloaded even with a fair share of the leaders, because their partitions are busier.
_with_hot_partitions := [node.id |
	leaders := sum([node.load.leaders | some node in listed_brokers])
	some node in listed_brokers
	node.id in _overloaded
	node.load.records_per_second * leaders > (1.3 * _total_rate) * node.load.leaders
]

_rates := [node.load.records_per_second | some node in listed_brokers]

_total_rate := sum(_rates)
