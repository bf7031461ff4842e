package kafvet.lib

# These pick topics by one field. They search in Go, which is far quicker than a loop over input.topics.
# A topic that lacks the field has null for it.

# METADATA
# description: |
#   The topics whose value for a field passes every comparison, such as {">": 0, "<": 10}. The other operators are ==
#   and !=. In Rego, null is less than any number.
topics_where(field, comparisons) := [topic | some topic in kafvet.where(input.topics, [field], comparisons)]

# METADATA
# description: The values that the topics have for a field, as a set.
topic_values(field) := kafvet.values(input.topics, [field])

# METADATA
# description: A list that holds the topic with this name, or [] if there is none.
topics_named(name) := topics_where("name", {"==": name})

# METADATA
# description: The topics that have a field.
topics_with(field) := topics_except(field, null)

# METADATA
# description: The topics whose value for a field is not the given one. A missing field counts as null.
topics_except(field, usual) := topics_where(field, {"!=": usual})

# METADATA
# description: The topics in which a field is less than a number, or is not known.
topics_maybe_below(field, least) := topics_where(field, {"<": least})
