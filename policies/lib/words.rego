package kafvet.lib

# METADATA
# description: A count and its noun, such as "1 replica" or "2 replicas".
counted(n, noun) := sprintf("1 %s", [noun]) if {
	n == 1
} else := sprintf("%v %ss", [n, noun])

# METADATA
# description: A sentence that names the first few of a topic's partitions.
partitions_detail(topic, ids) := sprintf("Partition %d (1 of %d).", [ids[0], topic.partition_count]) if {
	count(ids) == 1
} else := sprintf("Partitions %s (%d of %d).", [_first_few(ids), count(ids), topic.partition_count])

_first_few(ids) := concat(", ", [format_int(id, 10) | some id in ids]) if {
	count(ids) <= 5
} else := concat(", ", array.concat([format_int(id, 10) | some id in array.slice(ids, 0, 5)], ["..."]))

# METADATA
# description: A setting's value as a properties file would spell it.
text(value) := concat(",", value) if {
	is_array(value)
} else := sprintf("%v", [value])

# METADATA
# description: Some nodes by name, such as "node 1" or "nodes 2, 3". More than five are only counted.
node_list(nodes) := sprintf("node %s", nodes) if {
	count(nodes) == 1
} else := sprintf("nodes %s", [concat(", ", nodes)]) if {
	count(nodes) <= 5
} else := sprintf("%d nodes", [count(nodes)])

# METADATA
# description: The controllers, by name where they are known.
# scope: document
default controller_names := "the controller"

controller_names := sprintf("the controller (%s)", [node_list([node.name | some node in controllers])]) if {
	controllers != []
}

# METADATA
# description: The end of a sentence that states the risk of having only n replicas.
cost_of_replicas(n) := "one lost disk loses it." if {
	n == 1
} else := "with one broker down, writes stop or rest on a single disk." if {
	n == 2
} else := "fewer than required."

# METADATA
# description: The fix for a topic with too few replicas.
add_replicas_fix(n) := add_brokers_fix if {
	two_broker_msk
	n > 2
} else := sprintf("raise it to %d replicas with kafvet plan replicas", [n])

# METADATA
# description: The fix for a topic that a file declares with too few replicas.
declare_replicas_fix(current, n) := sprintf("declare %d replicas, and reassign the topic if it exists", [n]) if {
	not two_broker_msk
} else := "declare 2 replicas, and reassign the topic if it exists; for more, add brokers first" if {
	current == 1
} else := add_brokers_fix

# METADATA
# description: The fix that gives a topic n replicas. It depends on whether, and how, a file declares the topic.
raise_replicas_fix(topic, n) := _reassign_first(topic.replication_factor, n) if {
	topic.declared.fixed_replicas
} else := declare_replicas_fix(topic.replication_factor, n) if {
	topic.declared
} else := add_replicas_fix(n)

_reassign_first(current, n) := _reassign_then_declare(n) if {
	not two_broker_msk
} else := concat("; ", [_reassign_then_declare(2), "for more, add brokers first"]) if {
	current == 1
} else := add_brokers_fix

_reassign_then_declare(n) := concat(", ", [
	sprintf("declare %d replicas only after reassigning the topic", [n]),
	"or Terraform replaces it and its records are lost",
])

# METADATA
# description: The command that returns every partition to its preferred leader.
preferred_election := ["kafka-leader-election.sh", "--election-type", "PREFERRED", "--all-topic-partitions"]

# METADATA
# description: Bytes as text, in the largest unit that gives at least 1, such as "1.5 GiB".
size(bytes) := counted(bytes, "byte") if {
	bytes < 1024
} else := sprintf("%v %s", [round((bytes * 10) / unit) / 10, name]) if {
	[unit, name] := max({[unit, name] | some name, unit in _units; unit <= bytes})
}

_units := {"KiB": 1024, "MiB": 1048576, "GiB": 1073741824, "TiB": 1099511627776}

# METADATA
# description: Joins sentences with spaces, and skips the empty ones.
join_sentences(parts) := concat(" ", [sentence | some sentence in parts; sentence != ""])

# METADATA
# description: A command's option with its values joined by commas. With no values there is no option.
comma_option(flag, values) := [flag, concat(",", values)] if {
	count(values) > 0
} else := []
