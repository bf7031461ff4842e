package kubernetes

import (
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// kindNames are the kinds that are checked for typos. No other kind of Strimzi or Confluent is within two edits of one.
var kindNames = []string{"Kafka", "KafkaTopic", "KafkaNodePool", "KafkaUser", "KRaftController"}

// intendedKind returns the one of kindNames that name is, or is a typo for. It returns "" if there is none.
func intendedKind(name string) string {
	at := slices.IndexFunc(kindNames, func(known string) bool { return name == known || yamlnode.IsTypo(name, known) })
	if at < 0 {
		return ""
	}
	return kindNames[at]
}

// intendedGroup returns Strimzi's or Confluent's group if an apiVersion has it, or a typo for it, and otherwise "".
func intendedGroup(version string) string {
	switch group, _, _ := strings.Cut(version, "/"); {
	case group == confluentGroup, yamlnode.IsTypo(group, confluentGroup):
		return confluentGroup
	case yamlnode.IsTypo(group, strimziGroup), strings.Contains(strings.ToLower(version), "strimzi"):
		return strimziGroup
	}
	return ""
}

// typoError returns the mistake in a document that was clearly meant as a supported resource, or nil.
func typoError(doc yamlnode.Field) error {
	version, kind := doc.Get("apiVersion"), doc.Get("kind")
	if typo, ok := doc.MisspeltKey("apiVersion"); ok {
		version = typo
	}
	if typo, ok := doc.MisspeltKey("kind"); ok && intendedKind(typo.Text()) != "" {
		kind = typo
	}
	group, name := intendedGroup(version.Text()), intendedKind(kind.Text())
	hasBody := doc.Get("metadata").IsMapping() && doc.Get("spec").IsMapping() // a reference to a resource has neither
	switch {
	case version.Unknown() != "" || kind.Unknown() != "":
		return nil
	case group != "" && !kind.Exists() && hasBody:
		return doc.Errorf("the resource has no kind")
	case name == "", group != "" && kindOf(group, name) == otherKind:
		return nil
	case group == "":
		return missingGroupError(doc, version, name, hasBody)
	case version.Key != "apiVersion":
		return version.Errorf("there is no field %s; did you mean apiVersion?", version.Key)
	case kind.Key != "kind":
		return kind.Errorf("there is no field %s; did you mean kind?", kind.Key)
	case kind.Text() != name:
		return kind.Errorf("there is no kind %s; did you mean %s?", kind.Text(), name)
	}
	return version.Errorf("the apiVersion has no %s; did you mean the group %s?", name, group)
}

// missingGroupError returns an error for a resource whose apiVersion names no group at all. Other products also have
// kinds named Kafka and KafkaTopic, so a resource with another group is left alone.
func missingGroupError(doc, version yamlnode.Field, name string, hasBody bool) error {
	spec := doc.Get("spec")
	hasOperatorFields := doc.Get("metadata", "labels", clusterLabel).Exists() || slices.ContainsFunc(
		[]string{"kafka", "entityOperator", "configOverrides", "dataVolumeCapacity", "kafkaClusterRef"},
		func(key string) bool { return spec.Get(key).Exists() })
	switch {
	case !hasBody && !hasOperatorFields, strings.Contains(version.Text(), "."):
		return nil
	case !version.Exists() && (hasOperatorFields || name != "Kafka"):
		return doc.Errorf("the %s has no apiVersion", name)
	case hasOperatorFields || name != "Kafka":
		return version.Errorf("the apiVersion of the %s has no group, such as %s/", name, strimziGroup)
	}
	return nil
}
