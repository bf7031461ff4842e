package kubernetes

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/kubeobject"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

const (
	naisRemoveData      = "kafka.nais.io/removeDataWhenResourceIsDeleted"
	aivenDeletionPolicy = "controllers.aiven.io/deletion-policy"
)

// topicKeptBy names what keeps a topic in Kafka when its resource is removed from the files, or returns "".
func topicKeptBy(r *resource) string { return cmp.Or(keptByOperator(r), kubeobject.KeptBy(r.Field)) }

func keptByOperator(r *resource) string {
	annotation := func(name string) string { return kubeobject.Annotation(r.Field, name) }
	switch r.kind {
	case strimziTopic:
		if r.strimziAnnotation("managed") == "false" {
			return "strimzi.io/managed: false"
		}
	case aivenTopic:
		if annotation(aivenDeletionPolicy) == "Orphan" {
			return aivenDeletionPolicy + ": Orphan"
		}
	case koperatorTopic:
		if manager := annotation("managedBy"); manager != "" && !strings.EqualFold(manager, "koperator") {
			return "the managedBy annotation"
		}
	case naisTopic:
		e := r.entry(r.Get("metadata", "annotations", naisRemoveData))
		if removes, _ := strconv.ParseBool(annotation(naisRemoveData)); e == nil || e.Unknown == "" && !removes {
			return "NAIS's default"
		}
	case crossplaneTopic:
		return keptByCrossplane(r)
	}
	return ""
}

// keptByCrossplane follows crossplane-runtime, in which a Delete among the managementPolicies outranks deletionPolicy.
func keptByCrossplane(r *resource) string {
	policies := r.specField("managementPolicies")
	has := func(action string) bool {
		return slices.ContainsFunc(policies.Items(), func(f yamlnode.Field) bool { return f.Text() == action })
	}
	switch {
	case policies.Unknown() != "", has("Delete"):
		return ""
	case r.specField("deletionPolicy").Literal() == "Orphan":
		return "deletionPolicy: Orphan"
	case len(policies.Items()) > 0 && !has("*"):
		return "managementPolicies without Delete"
	}
	return ""
}

// topicProtectedBy names what blocks the deletion of a topic whose resource is removed from the files, or returns "".
func topicProtectedBy(r *resource) string {
	if r.kind == aivenTopic && isTrue(r.specField("termination_protection")) {
		return "termination_protection"
	}
	return kubeobject.ProtectedBy(r.Field)
}

// isTrue reports whether a field is certainly true. Kubernetes also reads yes, y and on as true.
func isTrue(f yamlnode.Field) bool {
	return slices.Contains([]string{"true", "yes", "y", "on"}, strings.ToLower(f.Literal()))
}
