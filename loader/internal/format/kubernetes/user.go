package kubernetes

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/kubeobject"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// These map Strimzi's names to Kafka's.
var (
	aclOperations = map[string]string{
		"Read": "READ", "Write": "WRITE", "Create": "CREATE", "Delete": "DELETE", "Alter": "ALTER", "Describe": "DESCRIBE",
		"ClusterAction": "CLUSTER_ACTION", "AlterConfigs": "ALTER_CONFIGS", "DescribeConfigs": "DESCRIBE_CONFIGS",
		"IdempotentWrite": "IDEMPOTENT_WRITE", "All": "ALL",
	}
	aclResources = map[string]string{
		"topic": "TOPIC", "group": "GROUP", "cluster": "CLUSTER", "transactionalId": "TRANSACTIONAL_ID",
	}
	aclPatterns    = map[string]string{"literal": "LITERAL", "prefix": "PREFIXED"}
	aclPermissions = map[string]string{"allow": "ALLOW", "deny": "DENY"}
	quotaKeys      = map[string]string{
		"producerByteRate": "producer_byte_rate", "consumerByteRate": "consumer_byte_rate",
		"requestPercentage": "request_percentage", "controllerMutationRate": "controller_mutation_rate",
	}
)

// namePrefixes holds what each type of authentication puts before a user's name.
var namePrefixes = map[string]string{"tls": "CN=", "tls-external": "CN=", "scram-sha-512": ""}

// userReader reads a KafkaUser.
type userReader struct {
	// unknowns counts the fields whose values are not known.
	unknowns int
	// firstError is about the first field that Strimzi would reject.
	firstError error
}

// readUser returns a KafkaUser's ACLs and quota, leaving out those that are not known. The caller must set their Ref.
func readUser(r *resource) (format.Access, error) {
	var u userReader
	access := format.Access{Owner: "KafkaUser " + r.id(), File: r.Path(), Line: r.Line}
	method := r.specField("authentication.type")
	name := u.enumValue(method, namePrefixes, "") + u.text(r.Get("metadata", "name"), "")
	isNamed := u.unknowns == 0 && (method.Exists() || !r.isPatch)

	var acls []cluster.ACL
	for _, rule := range u.items(r.specField("authorization.acls")) {
		acls = append(acls, u.acls(rule)...)
	}
	// The reason gives no line number, as the file may be a rendered one.
	if u.unknowns > 0 && r.specField("authorization").Entry() != nil {
		access.Partial = "a template decides some of the ACLs of " + access.Owner
	}
	if r.isPatch {
		access.Partial = r.partial(r.Field)
	}
	limits := u.limits(r.specField("quotas"))
	if !isNamed {
		return access, u.firstError
	}
	for _, acl := range acls {
		acl.Principal = "User:" + name
		access.ACLs = append(access.ACLs, acl)
	}
	if len(limits) > 0 {
		access.Quotas = []cluster.Quota{{
			Entity: []cluster.QuotaEntity{{Type: "user", Name: &name}}, Values: limits,
			Declared: kubeobject.Position(r.specField("quotas")),
		}}
	}
	return access, u.firstError
}

// acls returns an ACL for each operation of a rule, with no principal.
func (u *userReader) acls(rule yamlnode.Field) (acls []cluster.ACL) {
	if !rule.IsMapping() && rule.Unknown() != "" {
		u.unknowns++
		return nil
	}
	before, resource := u.unknowns, rule.Get("resource")
	acl := cluster.ACL{
		Permission: u.enumValue(rule.Get("type"), aclPermissions, "ALLOW"), Host: u.text(rule.Get("host"), "*"),
		ResourceType: u.enumValue(resource.Get("type"), aclResources, ""),
		ResourceName: "kafka-cluster", PatternType: "LITERAL",
	}
	if acl.ResourceType != "CLUSTER" {
		acl.ResourceName = u.text(resource.Get("name"), "")
		acl.PatternType = u.enumValue(resource.Get("patternType"), aclPatterns, "LITERAL")
	}
	isKnown := u.unknowns == before
	if isKnown && (acl.ResourceType == "" || acl.ResourceName == "") {
		u.fail(rule.Errorf("an ACL needs a resource with a type and, unless that is cluster, a name"))
	}
	for _, f := range append(u.items(rule.Get("operations")), rule.Get("operation")) {
		acl.Operation = u.enumValue(f, aclOperations, "")
		if isKnown && acl.Operation != "" {
			acl.Declared = kubeobject.Position(f)
			acls = append(acls, acl)
		}
	}
	return acls
}

// limits returns the known values of spec.quotas, by Kafka's keys.
func (u *userReader) limits(quotas yamlnode.Field) map[string]float64 {
	limits := map[string]float64{}
	for _, f := range quotas.Members() {
		e := f.Entry()
		if quotaKeys[f.Key] == "" || e == nil || e.Unknown != "" {
			continue
		}
		limit, err := strconv.ParseFloat(e.Value, 64)
		if err != nil || limit < 0 || math.IsNaN(limit) || math.IsInf(limit, 0) {
			u.fail(f.Errorf("%s must be a number that is not negative", f.Key))
		}
		limits[quotaKeys[f.Key]] = limit
	}
	return limits
}

// items returns the items of a list. It counts a partial list as unknown, and fails if the field is not a list.
func (u *userReader) items(list yamlnode.Field) []yamlnode.Field {
	switch {
	case list.Partial() != "":
		u.unknowns++
	case list.Exists() && !list.IsList():
		u.fail(list.Errorf("%s must be a list", list.Key))
	}
	return list.Items()
}

// text returns a scalar, the fallback if it is absent, or "" if it is not known.
func (u *userReader) text(f yamlnode.Field, fallback string) string {
	if f.Unknown() != "" {
		u.unknowns++
		return ""
	}
	return cmp.Or(f.Text(), fallback)
}

// enumValue is text for a field that must be one of the keys of values. It returns the value for that key.
func (u *userReader) enumValue(f yamlnode.Field, values map[string]string, fallback string) string {
	if f.Unknown() != "" || !f.Exists() {
		return u.text(f, fallback)
	}
	value, ok := values[f.Text()]
	if !ok {
		allowed := strings.Join(slices.Sorted(maps.Keys(values)), ", ")
		u.fail(f.Errorf("%s must be one of %s", cmp.Or(f.Key, "an operation"), allowed))
	}
	return value
}

func (u *userReader) fail(err error) { u.firstError = cmp.Or(u.firstError, err) }
