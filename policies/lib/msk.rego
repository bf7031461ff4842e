package kafvet.lib

# METADATA
# description: |
#   Whether the cluster is on MSK with two brokers. No topic there can have three replicas, and a min ISR of 2 would
#   stop writes each time that MSK restarts a broker.
two_broker_msk if {
	input.kafka.platform == "msk"
	input.broker_count == 2
}

# METADATA
# description: The fix for a requirement that two brokers on MSK cannot meet.
add_brokers_fix := "add brokers first, or move to a cluster in three zones: two brokers can give no more"

# METADATA
# description: |
#   The fields of a finding that asks to raise a setting to a value. On MSK with two brokers the fix is to add brokers
#   instead, and the finding is only a warning if the setting's origin is MSK's own default.
raise_to(value, origin) := {"want": value} if {
	not two_broker_msk
} else := object.union({"fix": add_brokers_fix}, _warning_if_default(origin))

_warning_if_default(origin) := {"severity": "warning"} if {
	origin.source == "default"
} else := {}

# METADATA
# description: The origin of a node's setting, which is empty if the input has none.
origin_on(node, key) := object.get(node, ["origins", key], {})
