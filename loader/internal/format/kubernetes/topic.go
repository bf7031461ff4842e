package kubernetes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/platforms"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// topicKind describes how an operator's resource declares a topic.
type topicKind struct {
	// operator is what messages call the operator.
	operator string
	// platform is set if the operator's topics can only be on that platform.
	platform string
	// These are paths under spec. If there is no name field, the topic is named after the resource.
	name, partitions, replicas, config string
	// complete sets the topic's cluster, and does whatever else is specific to the operator.
	complete func(t *declaredTopic, r *resource)
}

func topicKindOf(k kind) (topicKind, bool) {
	switch k {
	case strimziTopic:
		return topicKind{
			operator: "Strimzi", complete: completeStrimziTopic,
			name: "topicName", partitions: "partitions", replicas: "replicas", config: "config",
		}, true
	case confluentTopic:
		return topicKind{
			operator: "Confluent for Kubernetes", complete: completeConfluentTopic,
			name: "name", partitions: "partitionCount", replicas: "replicas", config: "configs",
		}, true
	case aivenTopic:
		return topicKind{
			operator: "Aiven's operator", platform: cluster.Aiven, complete: completeAivenTopic,
			name: "topicName", partitions: "partitions", replicas: "replication", config: "config",
		}, true
	case naisTopic:
		return topicKind{
			operator: "NAIS", platform: cluster.Aiven, complete: completeNAISTopic,
			partitions: "config.partitions", replicas: "config.replication", config: "config",
		}, true
	case koperatorTopic:
		return topicKind{
			operator: "Koperator", complete: completeKoperatorTopic,
			name: "name", partitions: "partitions", replicas: "replicationFactor", config: "config",
		}, true
	case crossplaneTopic:
		return topicKind{
			operator: "provider-kafka", complete: completeCrossplaneTopic,
			partitions: "forProvider.partitions", replicas: "forProvider.replicationFactor", config: "forProvider.config",
		}, true
	case redpandaTopic:
		return topicKind{
			operator: "Redpanda's operator", platform: cluster.Redpanda, complete: completeRedpandaTopic,
			name: "overwriteTopicName", partitions: "partitions", replicas: "replicationFactor", config: "additionalConfig",
		}, true
	}
	return topicKind{}, false
}

func (r *resource) isTopic() bool {
	_, ok := topicKindOf(r.kind)
	return ok
}

// declaredTopic is everything that a resource says about a topic.
type declaredTopic struct {
	format.Topic
	// cluster is set if the topic's cluster is a resource too. It can be resolved only after all the files are read.
	cluster *clusterReference
	unread  []format.Unread
}

type clusterReference struct {
	kind            kind
	namespace, name string
}

// readTopicAndDropYAML saves memory, as a file may have tens of thousands of topics.
func (r *resource) readTopicAndDropYAML() {
	r.topic = readTopic(r)
	r.topic.unread = r.whyUnread(false)
	r.Field = r.WithoutContent()
}

// topicInCluster returns the resource's topic, with the Ref of its cluster.
func (r *resource) topicInCluster(x index) format.Topic {
	topic := r.topic.Topic
	if c := r.topic.cluster; c != nil {
		topic.Ref = x.clusterRef(r, c.kind, c.namespace, c.name)
	}
	return topic
}

func readTopic(r *resource) *declaredTopic {
	k, _ := topicKindOf(r.kind)
	config := r.config()
	t := &declaredTopic{Topic: format.Topic{
		Name: r.name, Owner: r.Get("kind").Text() + " " + r.id(), File: r.Path(), Line: r.Line, Platform: k.platform,
		Labels:      r.Get("metadata", "labels").Labels(),
		Annotations: r.Annotations(),
		Partitions:  r.entry(r.specField(k.partitions)),
		Replicas:    r.entry(r.specField(k.replicas)),
		Entries:     config.Entries(),
		Partial:     r.partial(config),
		KeptBy:      topicKeptBy(r),
		ProtectedBy: topicProtectedBy(r),
	}}
	if name := r.specField(k.name); name.Text() != "" {
		t.Name = name.Literal()
	}
	k.complete(t, r)
	if r.kind != strimziTopic && r.kind != confluentTopic {
		noteForeignFields(t, r, k)
	}
	t.Name = cmp.Or(t.Name, t.Owner)
	return t
}

// noteForeignFields notes the fields that are spelled as another operator would, and that this operator ignores.
func noteForeignFields(t *declaredTopic, r *resource, k topicKind) {
	meant := map[string]string{
		"partitions": k.partitions, "partitionCount": k.partitions,
		"replicas": k.replicas, "replication": k.replicas, "replicationFactor": k.replicas,
		"config": k.config, "configs": k.config, "additionalConfig": k.config,
	}
	for _, f := range r.Get("spec").Members() {
		if own := meant[f.Key]; own != "" && own != f.Key {
			noteIgnoredField(t, f.Line, f.Key, k.operator+" does not read spec."+f.Key+"; write spec."+own)
		}
	}
}

func noteIgnoredField(t *declaredTopic, line int, key, detail string) {
	t.Lines = append(t.Lines, cluster.Line{File: t.File, Line: line, Key: key, Problem: cluster.Overruled, Detail: detail})
}

func completeStrimziTopic(t *declaredTopic, r *resource) {
	t.cluster = &clusterReference{strimziKafka, r.namespace, t.Labels[clusterLabel]}
	for _, f := range r.Get("spec").Members() {
		if !slices.Contains(specFields[strimziTopic], f.Key) {
			noteIgnoredField(t, f.Line, f.Key,
				"Strimzi reads only topicName, partitions, replicas and config in a KafkaTopic's spec")
		}
	}
	// The topic operator joins a list with commas, unlike the cluster operator.
	for _, f := range r.config().Members() {
		if f.IsMapping() && f.Unknown() == "" {
			t.Lines = append(t.Lines, cluster.Line{
				File: r.Path(), Line: f.Line, Key: f.Key, Problem: cluster.Invalid,
				Detail: "Strimzi does not accept a mapping for " + f.Key,
			})
		}
	}
}

func completeConfluentTopic(t *declaredTopic, r *resource) {
	spec := r.Get("spec")
	ref := spec.Get("kafkaClusterRef")
	namespace := cmp.Or(ref.Get("namespace").Literal(), r.namespace)
	t.cluster = &clusterReference{confluentKafka, namespace, ref.Get("name").Literal()}
	unset := func(key string) *nodeconfig.Entry {
		unknown := "Confluent for Kubernetes chooses " + key + " where a KafkaTopic does not"
		return &nodeconfig.Entry{Key: key, Line: spec.Line, Unknown: unknown}
	}
	t.Partitions = cmp.Or(t.Partitions, unset("partitionCount"))
	t.Replicas = cmp.Or(t.Replicas, unset("replicas"))
}

// completeAivenTopic turns the operator's keys, which have _ for each dot, into Kafka's.
func completeAivenTopic(t *declaredTopic, r *resource) {
	t.Ref = qualify(r.specField("project").Literal(), cmp.Or(r.specField("serviceName").Literal(), "aiven"))
	t.Spelling = platforms.AivenSpelling
	t.Entries = slices.DeleteFunc(t.Entries, func(e nodeconfig.Entry) bool {
		isDotted := strings.Contains(e.Key, ".")
		if isDotted {
			noteIgnoredField(t, e.Line, e.Key,
				"Aiven's operator does not read "+e.Key+"; write "+strings.ReplaceAll(e.Key, ".", "_"))
		}
		return isDotted
	})
	for i, e := range t.Entries {
		t.Entries[i].Key = strings.ReplaceAll(e.Key, "_", ".")
	}
}

func completeKoperatorTopic(t *declaredTopic, r *resource) {
	ref := r.specField("clusterRef")
	t.Ref = qualify(cmp.Or(ref.Get("namespace").Literal(), r.namespace), cmp.Or(ref.Get("name").Literal(), "koperator"))
}

// completeCrossplaneTopic treats each ProviderConfig as a cluster.
func completeCrossplaneTopic(t *declaredTopic, r *resource) {
	t.Ref = "provider-kafka/" + cmp.Or(r.specField("providerConfigRef.name").Literal(), "default")
	if name := r.Get("metadata", "annotations", "crossplane.io/external-name"); name.Text() != "" {
		t.Name = name.Literal()
	}
}

// completeRedpandaTopic names the cluster by its resource or, failing that, by the host of its first broker.
func completeRedpandaTopic(t *declaredTopic, r *resource) {
	ref := r.specField("cluster.clusterRef")
	t.Ref = qualify(cmp.Or(ref.Get("namespace").Literal(), r.namespace), cmp.Or(ref.Get("name").Literal(), "redpanda"))
	brokers := slices.Concat(
		r.specField("cluster.staticConfiguration.kafka.brokers").Items(), r.specField("kafkaApiSpec.brokers").Items())
	if !ref.Exists() && len(brokers) > 0 {
		host, _, _ := strings.Cut(brokers[0].Literal(), ":")
		t.Ref = cmp.Or(host, t.Ref)
	}
}
