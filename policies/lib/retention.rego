# These helpers are for users' rules. No built-in rule calls them.
package kafvet.lib

# METADATA
# description: |
#   True if neither age nor size ever deletes a topic's records, and false if one of them can. A topic that is only
#   compacted counts as kept for ever, because the last record of each key is. If the answer cannot be known, the result
#   is undefined and the rule is unknown for that topic. So compare it with ==, and do not negate it.
kept_forever(topic) if {
	policy := _known_setting(topic, "cleanup.policy")
	not "delete" in policy
} else if {
	every key in _retention_keys {
		_unlimited(_known_setting(topic, key))
	}
} else := false if {
	"delete" in _known_setting(topic, "cleanup.policy")
	some key in _retention_keys
	limit := _known_setting(topic, key)
	not _unlimited(limit)
} else := kafvet.missing(resource(topic), missing[0]) if {
	missing := [key |
		some key in array.concat(["cleanup.policy"], _retention_keys)
		[value | value := _known_setting(topic, key)] == []
	]
}

# METADATA
# description: |
#   True if compaction removes a topic's older records of each key, and false if not. If that cannot be known, the
#   result is undefined and the rule is unknown for that topic.
compacted(topic) := "compact" in policy if policy := setting(topic, "cleanup.policy")

_retention_keys := ["retention.ms", "retention.bytes"]

_unlimited(limit) if limit < 0

# The largest long is another common way to write "unlimited".
_unlimited(9223372036854775807)
