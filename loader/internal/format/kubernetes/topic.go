package kubernetes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/platforms"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// topicKind is how an operator's resource declares a topic.
type topicKind struct {
	// operator names it in a message, and platform is set if its topics can be on no other.
	operator, platform string
	// These are the fields' paths below spec. Where there is no name, the topic has the resource's.
	name, partitions, replicas, config string
	// complete sets the topic's cluster, and does whatever else is particular to the operator.
	complete func(t *declaredTopic, r *resource)
}

func topicKindOf(k kind) (topicKind, bool) {
	switch k {
	case strimziTopic:
		return topicKind{"Strimzi", "", "topicName", "partitions", "replicas", "config", completeStrimziTopic}, true
	case confluentTopic:
		return topicKind{"Confluent for Kubernetes", "", "name", "partitionCount", "replicas", "configs", completeConfluentTopic}, true
	case aivenTopic:
		return topicKind{"Aiven's operator", cluster.Aiven, "topicName", "partitions", "replication", "config", completeAivenTopic}, true
	case naisTopic:
		return topicKind{"NAIS", cluster.Aiven, "", "config.partitions", "config.replication", "config", completeNAISTopic}, true
	case koperatorTopic:
		return topicKind{"Koperator", "", "name", "partitions", "replicationFactor", "config", completeKoperatorTopic}, true
	case crossplaneTopic:
		return topicKind{
			"provider-kafka", "", "", "forProvider.partitions", "forProvider.replicationFactor", "forProvider.config",
			completeCrossplaneTopic,
		}, true
	case redpandaTopic:
		return topicKind{
			"Redpanda's operator", cluster.Redpanda, "overwriteTopicName", "partitions", "replicationFactor", "additionalConfig",
			completeRedpandaTopic,
		}, true
	}
	return topicKind{}, false
}

func (r *resource) isTopic() bool {
	_, ok := topicKindOf(r.kind)
	return ok
}

// specField returns the field at a dotted path below spec.
func (r *resource) specField(path string) yamlnode.Field {
	return r.Get("spec").Get(strings.Split(path, ".")...)
}

// declaredTopic is all that a resource says of a topic.
type declaredTopic struct {
	format.Topic
	// cluster is set if the topic's cluster is a resource too. Which one is known only once all the files are read.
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
	r.topic.unread, r.Field = r.unread(false), r.WithoutContent()
}

// topicInCluster returns the resource's topic, with the Ref of its cluster.
func (r *resource) topicInCluster(x index) format.Topic {
	topic := r.topic.Topic
	if c := r.topic.cluster; c != nil {
		topic.Ref = x.ref(r, c.kind, c.namespace, c.name)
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
	if k.complete(t, r); r.kind != strimziTopic && r.kind != confluentTopic {
		noteBorrowedFields(t, r, k)
	}
	t.Name = cmp.Or(t.Name, t.Owner)
	return t
}

// noteBorrowedFields notes the fields that another operator's topic has, and that this one drops.
func noteBorrowedFields(t *declaredTopic, r *resource, k topicKind) {
	meant := map[string]string{
		"partitions": k.partitions, "partitionCount": k.partitions,
		"replicas": k.replicas, "replication": k.replicas, "replicationFactor": k.replicas,
		"config": k.config, "configs": k.config, "additionalConfig": k.config,
	}
	for _, f := range r.Get("spec").Members() {
		if own := meant[f.Key]; own != "" && own != f.Key {
			ignoreField(t, f.Line, f.Key, k.operator+" does not read spec."+f.Key+"; write spec."+own)
		}
	}
}

func ignoreField(t *declaredTopic, line int, key, detail string) {
	t.Lines = append(t.Lines, cluster.Line{File: t.File, Line: line, Key: key, Problem: cluster.Overruled, Detail: detail})
}

func completeStrimziTopic(t *declaredTopic, r *resource) {
	t.cluster = &clusterReference{strimziKafka, r.namespace, t.Labels[clusterLabel]}
	for _, f := range r.Get("spec").Members() {
		if !slices.Contains(specFields[strimziTopic], f.Key) {
			ignoreField(t, f.Line, f.Key, "Strimzi reads only topicName, partitions, replicas and config in a KafkaTopic's spec")
		}
	}
	// The topic operator joins a list with commas, unlike the cluster operator.
	for _, f := range r.config().Members() {
		if f.IsMapping() && f.Unknown() == "" {
			t.Lines = append(t.Lines, cluster.Line{
				File: r.Path(), Line: f.Line, Key: f.Key, Problem: cluster.Invalid, Detail: "Strimzi takes no mapping as the value of " + f.Key,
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
		return &nodeconfig.Entry{Key: key, Line: spec.Line, Unknown: "Confluent for Kubernetes chooses " + key + " where a KafkaTopic does not"}
	}
	t.Partitions, t.Replicas = cmp.Or(t.Partitions, unset("partitionCount")), cmp.Or(t.Replicas, unset("replicas"))
}

// completeAivenTopic turns the operator's keys, which have _ for each dot, into Kafka's.
func completeAivenTopic(t *declaredTopic, r *resource) {
	t.Ref = qualify(r.specField("project").Literal(), cmp.Or(r.specField("serviceName").Literal(), "aiven"))
	t.Spelling = platforms.AivenSpelling
	t.Entries = slices.DeleteFunc(t.Entries, func(e nodeconfig.Entry) bool {
		isDotted := strings.Contains(e.Key, ".")
		if isDotted {
			ignoreField(t, e.Line, e.Key, "Aiven's operator does not read "+e.Key+"; write "+strings.ReplaceAll(e.Key, ".", "_"))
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

// completeCrossplaneTopic takes each ProviderConfig for a cluster.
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
	brokers := slices.Concat(r.specField("cluster.staticConfiguration.kafka.brokers").Items(), r.specField("kafkaApiSpec.brokers").Items())
	if !ref.Exists() && len(brokers) > 0 {
		host, _, _ := strings.Cut(brokers[0].Literal(), ":")
		t.Ref = cmp.Or(host, t.Ref)
	}
}
