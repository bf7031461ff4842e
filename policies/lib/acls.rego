package kafvet.lib

# METADATA
# description: Whether wide applies to every request that acl applies to. Either may be an ALLOW or a DENY.
acl_covers(wide, acl) if {
	wide.principal in {acl.principal, "User:*"}
	wide.host in {acl.host, "*"}
	_covers_operation(wide, acl.operation)
	acl_covers_resource(wide, acl)
}

_covers_operation(wide, operation) if wide.operation in {operation, "ALL"}

# Allowing one of these operations also allows DESCRIBE. Denying it does not deny DESCRIBE.
_covers_operation(wide, "DESCRIBE") if {
	wide.permission == "ALLOW"
	wide.operation in {"READ", "WRITE", "DELETE", "ALTER"}
}

_covers_operation(wide, "DESCRIBE_CONFIGS") if [wide.permission, wide.operation] == ["ALLOW", "ALTER_CONFIGS"]

# METADATA
# description: Whether the pattern of wide matches every resource that the pattern of acl matches.
acl_covers_resource(wide, acl) if {
	wide.resource_type == acl.resource_type
	_covers_pattern(wide, acl)
}

_covers_pattern(wide, _) if _is_wildcard(wide)

_covers_pattern(wide, acl) if [wide.pattern_type, wide.resource_name] == [acl.pattern_type, acl.resource_name]

_covers_pattern(wide, acl) if {
	wide.pattern_type == "PREFIXED"
	not _is_wildcard(acl)
	startswith(acl.resource_name, wide.resource_name)
}

_is_wildcard(acl) if [acl.pattern_type, acl.resource_name] == ["LITERAL", "*"]

# METADATA
# description: An ACL's resource name, followed by * if it is a prefix.
acl_pattern(acl) := concat("", [acl.resource_name, "*"]) if {
	acl.pattern_type == "PREFIXED"
} else := acl.resource_name

# METADATA
# description: An ACL's resource and host as text, such as "topic orders, from 10.0.0.1".
acl_target(acl) := concat("", [_acl_resource(acl), _acl_host(acl.host)])

_acl_resource(acl) := "the cluster" if {
	acl.resource_type == "CLUSTER"
} else := concat(" ", [lower(replace(acl.resource_type, "_", " ")), acl_pattern(acl)])

_acl_host(host) := "" if {
	host == "*"
} else := concat("", [", from ", host])

# METADATA
# description: Whether a DENY overrides everything that an ACL allows.
acl_denied(acl) if {
	some denial in _denials
	acl_covers(denial, acl)
}

_denials := [acl | some acl in input.acls; acl.permission == "DENY"]

# METADATA
# description: The principals in a value of super.users.
super_users(value) := {trim_space(name) | some name in split(text(value), ";")} - {""}
