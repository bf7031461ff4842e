package terraform

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/format"
)

// aclArguments holds the names that one resource type gives to the parts of an ACL.
type aclArguments struct{ principal, host, permission, operation, patternType string }

var aclTypes = map[string]aclArguments{
	kafkaACL:       {"acl_principal", "acl_host", "acl_permission_type", "acl_operation", "resource_pattern_type_filter"},
	confluentACL:   {"principal", "host", "permission", "operation", "pattern_type"},
	aivenNativeACL: {"principal", "host", "permission_type", "operation", "pattern_type"},
}

// isAccessType reports whether resources of a type are ACLs or quotas.
func isAccessType(kind string) bool {
	return aclTypes[kind] != aclArguments{} || kind == aivenACL || kind == kafkaQuota
}

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// accessReader reads the arguments of an ACL or a quota.
type accessReader struct {
	resource
	// partial says why the resource may grant more than its known arguments show.
	partial string
}

// access returns the ACLs or the quota of a resource. unread says why a quota is left out.
func (r resource) access(ref string) (access format.Access, unread string) {
	access = format.Access{Owner: r.owner, Ref: ref, File: r.file, Line: r.line}
	a := &accessReader{resource: r}
	if r.unexpanded {
		a.partial = "the instances of " + r.address + " are not known"
	}
	switch r.kind {
	case kafkaQuota:
		if quota := a.quota(); a.partial == "" {
			access.Quotas = []cluster.Quota{quota}
		}
		return access, a.partial
	case aivenACL:
		access.ACLs = a.aivenACLs()
	default:
		access.ACLs = a.acls(aclTypes[r.kind])
	}
	access.Partial = a.partial
	return access, ""
}

func (a *accessReader) noteUnknown(argument string, value *node) {
	why := cmp.Or(value.unknown(), "it is not set to a valid value")
	a.partial = cmp.Or(a.partial, "the "+argument+" of "+a.address+" is not known: "+why)
}

// enumValue returns an argument as Kafka's enums spell it, such as ALTER_CONFIGS for AlterConfigs, or "" if unknown.
func (a *accessReader) enumValue(argument string) string {
	value := a.get(argument)
	if value.known() == "" {
		a.noteUnknown(argument, value)
	}
	return strings.ToUpper(wordStart.ReplaceAllString(value.known(), "${1}_$2"))
}

// textValue returns an argument that is free text. An unknown argument is shown as its expression or, in a plan, as its
// own address.
func (a *accessReader) textValue(argument string) string {
	value := a.get(argument)
	printed, complete := value.symbolicText()
	if value != nil && value.reason != "" && printed == "" {
		printed = "${" + a.owner + "." + argument + "}"
		complete = !value.sensitive || !a.replaced
	}
	if !complete || printed == "" {
		a.noteUnknown(argument, value)
	}
	return printed
}

func (a *accessReader) acls(names aclArguments) []cluster.ACL {
	acl := cluster.ACL{
		Principal:    a.textValue(names.principal),
		Host:         "*",
		Permission:   a.enumValue(names.permission),
		Operation:    a.enumValue(names.operation),
		ResourceType: a.enumValue("resource_type"),
		ResourceName: a.textValue("resource_name"),
		PatternType:  "LITERAL",
		Declared:     a.position(),
	}
	if a.get(names.host).isSet() {
		acl.Host = a.textValue(names.host)
	}
	if a.get(names.patternType).isSet() {
		acl.PatternType = a.enumValue(names.patternType)
	}
	parts := []string{acl.Principal, acl.Permission, acl.Operation, acl.ResourceType, acl.ResourceName, acl.PatternType}
	if slices.Contains(parts, "") {
		return nil
	}
	return []cluster.ACL{acl}
}

// grant is an operation on a resource. An empty name stands for the topics that the Aiven ACL names.
type grant struct{ operation, resourceType, name string }

var (
	aivenRead  = []grant{{"READ", "TOPIC", ""}, {"READ", "GROUP", "*"}, {"DELETE", "GROUP", "*"}}
	aivenWrite = []grant{{"WRITE", "TOPIC", ""}, {"WRITE", "TRANSACTIONAL_ID", "*"}}
	aivenAdmin = []grant{
		{"DELETE", "TOPIC", ""}, {"ALTER", "TOPIC", ""}, {"ALTER_CONFIGS", "TOPIC", ""},
		{"CREATE", "CLUSTER", "kafka-cluster"},
	}
	// aivenGrants lists what each of Aiven's permissions allows. It leaves out the describe rights that Kafka implies.
	aivenGrants = map[string][][]grant{
		"READ": {aivenRead}, "WRITE": {aivenWrite}, "READWRITE": {aivenRead, aivenWrite},
		"ADMIN": {aivenRead, aivenWrite, aivenAdmin},
	}
)

func (a *accessReader) aivenACLs() (acls []cluster.ACL) {
	user, topics := a.textValue("username"), a.textValue("topic")
	groups := aivenGrants[a.enumValue("permission")]
	if groups == nil {
		a.noteUnknown("permission", a.get("permission"))
	}
	if user == "" || topics == "" {
		return nil
	}
	for _, grants := range groups {
		for _, g := range grants {
			acl := cluster.ACL{
				Principal: "User:" + user, Host: "*", Permission: "ALLOW", Operation: g.operation,
				ResourceType: g.resourceType, Declared: a.position(),
			}
			acl.ResourceName, acl.PatternType = globPattern(cmp.Or(g.name, topics))
			acls = append(acls, acl)
		}
	}
	return acls
}

// interpolation matches the expressions in a [node.symbolicText]. Within them, * and ? are not wildcards.
var interpolation = regexp.MustCompile(`\$\{[^}]*\}`)

// globPattern converts an Aiven glob to the Kafka pattern that matches the same names. If none does, the type is GLOB.
func globPattern(glob string) (name, patternType string) {
	hasWildcard := func(s string) bool { return strings.ContainsAny(interpolation.ReplaceAllString(s, ""), "*?") }
	switch prefix := strings.TrimRight(glob, "*"); {
	case prefix == "":
		return "*", "LITERAL"
	case hasWildcard(prefix):
		return glob, "GLOB"
	case prefix != glob:
		return prefix, "PREFIXED"
	}
	return glob, "LITERAL"
}

func (a *accessReader) quota() cluster.Quota {
	entity := cluster.QuotaEntity{Type: strings.ToLower(a.enumValue("entity_type")), Default: true}
	if a.get("entity_name").isSet() {
		entity.Name = new(a.textValue("entity_name"))
		entity.Default = false
	}
	quota := cluster.Quota{Entity: []cluster.QuotaEntity{entity}, Values: map[string]float64{}, Declared: a.position()}
	entries, partial := a.get("config").entries(a.file)
	if partial != "" {
		a.noteUnknown("config", a.get("config"))
	}
	for _, e := range entries {
		limit, err := strconv.ParseFloat(e.Value, 64)
		if err != nil || math.IsNaN(limit) || math.IsInf(limit, 0) {
			a.noteUnknown("config", a.get("config", e.Key))
		}
		quota.Values[e.Key] = limit
	}
	return quota
}
