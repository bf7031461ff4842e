package sniff

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// kafkaGroup matches the API groups in which every kind is Kafka's.
	kafkaGroup = regexp.MustCompile(`kafka|confluent|redpanda|(^|\.)msk\.`)
	kafkaKind  = regexp.MustCompile(`Kafka|^X?(MSK|Msk)|^KRaftController$`)
	// ignoredKinds have Kafka's name or API group, but are clients or parts of an operator's installation.
	ignoredKinds = strings.Fields(`ClusterProviderConfig Console ControlCenter KafkaAccess KafkaBinding
		KafkaConnectorVersion KafkaSource KafkaVersion KnativeKafka KsqlDB ProviderConfig ProviderConfigUsage Schema
		SchemaExporter SchemaRegistry StoreConfig`)
	// judgedKinds are the kinds that a format reads when they are in a plain manifest.
	judgedKinds = map[string][]string{
		"kafka.strimzi.io":      {"Kafka", "KafkaNodePool", "KafkaTopic", "KafkaUser"},
		"platform.confluent.io": {"Kafka", "KRaftController", "KafkaTopic"},

		"aiven.io":                    {"KafkaTopic"},
		"cluster.redpanda.com":        {"Topic"},
		"kafka.banzaicloud.io":        {"KafkaTopic"},
		"kafka.nais.io":               {"Topic"},
		"topic.kafka.crossplane.io":   {"Topic"},
		"topic.kafka.m.crossplane.io": {"Topic"},
	}
	plainKind  = lazyRegexp(`^[A-Z][A-Za-z0-9]{1,50}$`)
	plainGroup = lazyRegexp(`^[a-z0-9][-a-z0-9]{0,30}(\.[-a-z0-9]{1,30}){1,6}$`)
)

// resourceType is a Kubernetes kind with its API group. The group is "" if it is missing or a template gives it.
type resourceType struct{ group, kind string }

// kafkaType returns the type that a "kind" entry names, and whether it is one of Kafka's.
func kafkaType(e *entry) (resourceType, bool) {
	if e.key != "kind" {
		return resourceType{}, false
	}
	t := resourceType{kind: e.value}
	for _, key := range []string{"apiVersion", "group"} {
		if group, _, _ := strings.Cut(e.parent.get(key).text(), "/"); plainGroup().MatchString(group) {
			t.group = group
		}
	}
	if slices.Contains(ignoredKinds, t.kind) || !kafkaGroup.MatchString(t.group) && !kafkaKind.MatchString(t.kind) {
		return t, false
	}
	if !plainKind().MatchString(t.kind) {
		t.kind = "templated"
	}
	return t, true
}

func (t resourceType) isJudged() bool {
	if t.group == "" {
		t.group = "kafka.strimzi.io"
	}
	return slices.Contains(judgedKinds[t.group], t.kind)
}

// findResource returns the first Kafka resource whose type kafvet judges or, if judged is false, does not judge. It
// skips references to resources, which have a kind but no body.
func findResource(f *file, judged bool) (resourceType, match, bool) {
	for _, e := range f.entries {
		t, ok := kafkaType(e)
		if !ok || t.isJudged() != judged {
			continue
		}
		if e.parent.has("spec", "metadata", "items") || e.parentKey() == "" && e.parent.has("apiVersion") {
			return t, match{offset: e.start, name: t.kind}, true
		}
	}
	return resourceType{}, match{}, false
}

func judgedResource(f *file) (match, bool) {
	_, m, ok := findResource(f, true)
	return m, ok
}

func unjudgedResource(f *file) (match, bool) {
	t, m, ok := findResource(f, false)
	if t.group != "" {
		m.name = t.group + " " + t.kind
	}
	return m, ok
}

func isOpenShiftTemplate(f *file) bool {
	return slices.ContainsFunc(f.entries, func(e *entry) bool {
		return e.key == "objects" && e.parent.get("kind").text() == "Template"
	})
}

// isKustomizeTarget reports whether an entry aims a patch or a replacement at a Kafka kind.
func isKustomizeTarget(_ *file, e *entry) bool {
	if !oneOf(e.key, "target", "select") {
		return false
	}
	if !oneOf(e.parentKey(), "patches", "patchesJson6902", "targets") && !e.parent.has("patch", "path") {
		return false
	}
	if kind := e.get("kind"); kind != nil {
		_, ok := kafkaType(kind)
		return ok
	}
	return kafkaGroup.MatchString(e.get("group").text())
}

var (
	kafkaPatchPath = regexp.MustCompile(`^/spec/(kafka|entityOperator|cruiseControl|partitions|partitionCount|topicName|` +
		`replicationFactor|configOverrides/server|authorization/acls)(/|$)`)
	configPatchPath = regexp.MustCompile(`^/spec/configs?/(.+)`)
)

// isPatchPath reports whether an entry is the path of a JSON 6902 operation on a field that only Kafka's kinds have.
func isPatchPath(f *file, e *entry) bool {
	if e.key != "path" || !e.parent.has("op") {
		return false
	}
	if m := configPatchPath.FindStringSubmatch(e.value); m != nil {
		return dottedKeys()[m[1]]
	}
	if e.value == "/spec/replicas" { // a Deployment has it too
		return strings.Contains(f.base, "topic") || strings.Contains(f.base, "pool") && f.namesKafka
	}
	return kafkaPatchPath.MatchString(e.value)
}

var (
	// cloudType matches the value of "type" in CloudFormation and in Pulumi.
	cloudType = lazyRegexp(`^(AWS::(MSK|KafkaConnect)::\w{1,40}|` +
		`(kafka|redpanda|(aws|aws-native|gcp):(msk|mskconnect|managedkafka))[:/]([\w/]{1,40}:)?[A-Z]\w{1,40}|` +
		`[-a-z]{2,20}:([\w/]{1,40}:)?\w{0,20}Kafka\w{0,30})$`)
	// terraformType matches the types of Terraform's resources that make or change something in Kafka.
	terraformType = lazyRegexp(`^(kafka|redpanda|aws_msk|aws_mskconnect|awscc_msk|(aiven|alicloud|confluent|` +
		`confluentcloud|azurerm_hdinsight|digitalocean_database|google_managed|instaclustr|upstash|yandex_mdb)` +
		`_(ali)?kafka)(_\w{1,40})?$`)
	terraformBlock = regexp.MustCompile(`^resource\s+"?(\w+)`)
)

// cloudResource finds a Kafka resource of CloudFormation, Pulumi, Azure or Terraform.
func cloudResource(f *file) (match, bool) {
	isHDInsight := strings.Contains(f.lower, "microsoft.hdinsight/clusters")
	for _, e := range f.entries {
		if isHDInsight && e.key == "kind" && strings.EqualFold(e.value, "kafka") {
			return match{offset: e.start, name: "Microsoft.HDInsight/clusters"}, true
		}
		if name := cloudTypeName(e); name != "" {
			return match{offset: e.start, name: name}, true
		}
	}
	return match{}, false
}

func cloudTypeName(e *entry) string {
	switch {
	case oneOf(e.key, "Type", "type") && cloudType().MatchString(e.value):
		return e.value
	case e.parentKey() == "resource" && terraformType().MatchString(e.key) && e.isMapping(): // Terraform's JSON syntax
		return e.key
	}
	if m := terraformBlock.FindStringSubmatch(e.key); m != nil && terraformType().MatchString(m[1]) {
		return m[1]
	}
	return ""
}

// isKafkaModule reports whether an entry is the source of a module that is named for Kafka, in Terragrunt or Terraform.
func isKafkaModule(f *file, e *entry) bool {
	if e.key != "source" || e.parentKey() != "terraform" && !strings.HasPrefix(e.parentKey(), "module ") {
		return false
	}
	if oneOf(f.ext, ".tf", ".tofu") && strings.HasPrefix(e.value, ".") { // the Terraform format reads local modules
		return false
	}
	source, _, _ := strings.Cut(e.value, "?")
	return slices.ContainsFunc(strings.Split(source, "/"), func(part string) bool {
		return isBrokerName(strings.TrimSuffix(part, ".git"))
	})
}
