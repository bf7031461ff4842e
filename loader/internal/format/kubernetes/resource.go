package kubernetes

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/kubeobject"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

const (
	strimziGroup   = "kafka.strimzi.io"
	confluentGroup = "platform.confluent.io"
)

type kind int

const (
	other kind = iota
	strimziKafka
	strimziPool
	strimziTopic
	strimziUser
	strimziConnect
	confluentKafka
	confluentController
	confluentTopic
	aivenTopic
	naisTopic
	koperatorTopic
	crossplaneTopic
	redpandaTopic

	// These are the plainKinds.
	podOwner
	configMap
	service
	fluxRelease
	fluxSource
	argoApplication
	// chartValues is a whole file of values for Bitnami's chart.
	chartValues
)

var kinds = map[[2]string]kind{
	{strimziGroup, "Kafka"}:             strimziKafka,
	{strimziGroup, "KafkaNodePool"}:     strimziPool,
	{strimziGroup, "KafkaTopic"}:        strimziTopic,
	{strimziGroup, "KafkaUser"}:         strimziUser,
	{strimziGroup, "KafkaConnect"}:      strimziConnect,
	{confluentGroup, "Kafka"}:           confluentKafka,
	{confluentGroup, "KRaftController"}: confluentController,
	{confluentGroup, "KafkaTopic"}:      confluentTopic,

	{"aiven.io", "KafkaTopic"}:               aivenTopic,
	{"kafka.nais.io", "Topic"}:               naisTopic,
	{"kafka.banzaicloud.io", "KafkaTopic"}:   koperatorTopic,
	{"topic.kafka.crossplane.io", "Topic"}:   crossplaneTopic,
	{"topic.kafka.m.crossplane.io", "Topic"}: crossplaneTopic,
	{"cluster.redpanda.com", "Topic"}:        redpandaTopic,
}

// groups are those of the kinds, or their ends.
var groups = []string{strimziGroup, confluentGroup, "aiven.io", "kafka.nais.io", "kafka.banzaicloud.io", "crossplane.io", "redpanda.com"}

func kindOf(version, name string) kind {
	group, _, _ := strings.Cut(version, "/")
	return kinds[[2]string{group, name}]
}

// apiVersion returns a document's apiVersion. Where a template gives it, the fields that only Strimzi has tell the group.
func apiVersion(doc yamlnode.Field) string {
	f := doc.Get("apiVersion")
	if f.Unknown() != "" && (doc.Get("metadata", "labels", clusterLabel).Exists() || doc.Get("spec", "kafka").Exists()) {
		return strimziGroup
	}
	return f.Text()
}

// resource is a custom resource of a kind that is read.
type resource struct {
	yamlnode.Field
	kind kind
	// name and namespace are "" where a template gives them.
	name, namespace string
	// ordinal counts from 1 among its file's resources.
	ordinal int
	// optional means that a template decides whether it is there, or how often.
	optional bool
	// patch means that it changes another resource, which has the fields that it lacks.
	patch bool
	// target is its file's path without links, and spans are its lines there.
	target string
	spans  []yamlnode.Span

	// topic is set if it is one. Its Field then has only a place, and no content.
	topic *declaredTopic

	// The rest is for the plainKinds.

	manifest *manifest
	// isUsed means that it is a workload or a release that runs Kafka, or a ConfigMap that a workload refers to.
	isUsed bool
	// read are the members of a ConfigMap's data that have been read.
	read []yamlnode.Field
}

// isSameAs reports whether two resources are one, which links have brought to two paths.
func (r *resource) isSameAs(other *resource) bool {
	return r.target == other.target && r.ordinal == other.ordinal
}

// distinct returns some resources, each once.
func distinct(all []*resource) []*resource {
	var kept []*resource
	for _, r := range all {
		if !slices.ContainsFunc(kept, r.isSameAs) {
			kept = append(kept, r)
		}
	}
	return kept
}

// validate refuses what the API server would, where to read on would pass settings unseen.
func (r *resource) validate() error {
	if name := r.Get("metadata", "name"); name.Text() == "" && name.Unknown() == "" {
		return name.Errorf("the %s has no metadata.name", r.Get("kind").Text())
	}
	if typo, ok := r.MisspeltKey("spec"); ok {
		return typo.Errorf("there is no field %s; did you mean spec?", typo.Key)
	}
	for _, keys := range [][]string{
		{"spec"}, {"spec", "config"}, {"spec", "configs"}, {"spec", "kafka"}, {"spec", "kafka", "config"},
		{"spec", "additionalConfig"}, {"spec", "forProvider"}, {"spec", "forProvider", "config"},
		{"spec", "authentication"}, {"spec", "authorization"}, {"spec", "quotas"},
	} {
		if f := r.Get(keys...); f.Exists() && !f.IsMapping() && f.Unknown() == "" {
			return f.Errorf("%s must be a mapping", strings.Join(keys, "."))
		}
	}
	if err := r.misplacedField(); err != nil || r.kind != strimziUser {
		return err
	}
	_, err := readUser(r)
	return err
}

// config returns the mapping that holds the resource's Kafka settings.
func (r *resource) config() yamlnode.Field {
	if k, ok := topicKindOf(r.kind); ok {
		return r.specField(k.config)
	}
	if r.kind == strimziKafka {
		return r.Get("spec", "kafka", "config")
	}
	return r.Get("spec", "config")
}

// ref returns "NAMESPACE/NAME" or "NAME", or "" if the name is not known.
func (r *resource) ref() string { return qualify(r.namespace, r.name) }

func qualify(namespace, name string) string {
	if namespace == "" || name == "" {
		return name
	}
	return namespace + "/" + name
}

// id tells the resource from others of its kind, even if its name is not known.
func (r *resource) id() string {
	return cmp.Or(r.ref(), fmt.Sprintf("%s#%d", r.Path(), r.ordinal))
}

func (r *resource) dir() string { return path.Dir(r.Path()) }

// partial says why a mapping of the resource may have more members than are written, or returns "".
func (r *resource) partial(f yamlnode.Field) string {
	if r.patch {
		return r.Path() + " is a patch, not a whole resource"
	}
	return f.Partial()
}

// entry returns a field as an entry, or nil if the resource is sure to lack it.
func (r *resource) entry(f yamlnode.Field) *nodeconfig.Entry {
	if e := f.Entry(); e != nil || !r.patch {
		return e
	}
	return &nodeconfig.Entry{Key: f.Key, Line: f.Line, Unknown: r.partial(f)}
}

// cluster returns what clusters have in common. A patch is named after its folder, and no topic refers to it.
func (r *resource) cluster(platform string, release *cluster.Field) format.Cluster {
	c := format.Cluster{File: r.Path(), Line: r.Line, Platform: platform}
	if !r.patch {
		deployment := kubeobject.Deployment(r.Field)
		deployment.Release = release
		c.Name, c.Ref, c.Deployments = r.ref(), r.ref(), []cluster.Deployment{deployment}
	}
	return c
}

// releaseAt returns a release of Kafka as the field that asks for it, or nil if it is "".
func releaseAt(f yamlnode.Field, release string) *cluster.Field {
	if release == "" {
		return nil
	}
	return &cluster.Field{Position: kubeobject.Position(f), Value: release}
}
