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
	otherKind kind = iota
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

	// These are the genericKinds.
	workloadKind
	configMap
	service
	fluxRelease
	fluxSource
	argoApplication
	// chartValues is a whole file of values for Bitnami's chart.
	chartValues
)

// operatorKinds are the supported custom resources, by group and name.
var operatorKinds = map[[2]string]kind{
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

// groupSuffixes has a suffix of every group in operatorKinds, for a quick search of a file's text.
var groupSuffixes = []string{
	strimziGroup, confluentGroup, "aiven.io", "kafka.nais.io", "kafka.banzaicloud.io", "crossplane.io", "redpanda.com",
}

func kindOf(version, name string) kind {
	group, _, _ := strings.Cut(version, "/")
	return operatorKinds[[2]string{group, name}]
}

// apiVersion returns a document's apiVersion. If that is templated, fields that only Strimzi has can still identify
// the group.
func apiVersion(doc yamlnode.Field) string {
	f := doc.Get("apiVersion")
	if f.Unknown() != "" && (doc.Get("metadata", "labels", clusterLabel).Exists() || doc.Get("spec", "kafka").Exists()) {
		return strimziGroup
	}
	return f.Text()
}

// resource is a resource of one of the operatorKinds or the genericKinds.
type resource struct {
	yamlnode.Field
	kind kind
	// name and namespace are "" if they are templated.
	name, namespace string
	// ordinal numbers the resources of a file, from 1.
	ordinal int
	// isOptional means that a template decides whether the resource exists, or how many times.
	isOptional bool
	// isPatch means that the resource changes another, which supplies the fields that this one lacks.
	isPatch bool
	// target is the file's path with links resolved, and spans are the resource's lines in that file.
	target string
	spans  []yamlnode.Span

	// topic is set if the resource declares a topic. Field then keeps only its position, and no content.
	topic *declaredTopic

	// The rest is for the genericKinds.

	manifest *manifest
	// isUsed is set for a workload or a release that runs Kafka, and for a ConfigMap that one of those refers to.
	isUsed bool
	// usedMembers are the members of a ConfigMap's data that have been read.
	usedMembers []yamlnode.Field
}

// isSameAs reports whether two resources are the same one, possibly reached at two paths through links.
func (r *resource) isSameAs(other *resource) bool {
	return r.target == other.target && r.ordinal == other.ordinal
}

// distinct returns the resources without duplicates, as defined by isSameAs.
func distinct(all []*resource) []*resource {
	var kept []*resource
	for _, r := range all {
		if !slices.ContainsFunc(kept, r.isSameAs) {
			kept = append(kept, r)
		}
	}
	return kept
}

// validate rejects a resource that the API server would reject, in the cases where reading on would miss its settings
// and so pass them.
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
	if err := r.misplacedFieldError(); err != nil || r.kind != strimziUser {
		return err
	}
	_, err := readUser(r)
	return err
}

// specField returns the field at a dotted path below spec.
func (r *resource) specField(path string) yamlnode.Field {
	return r.Get("spec").Get(strings.Split(path, ".")...)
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

func (r *resource) key() resourceKey { return resourceKey{r.kind, r.name} }

// ref returns "NAMESPACE/NAME" or "NAME", or "" if the name is not known.
func (r *resource) ref() string { return qualify(r.namespace, r.name) }

func qualify(namespace, name string) string {
	if namespace == "" || name == "" {
		return name
	}
	return namespace + "/" + name
}

// id identifies the resource among others of its kind, even if its name is not known.
func (r *resource) id() string {
	return cmp.Or(r.ref(), fmt.Sprintf("%s#%d", r.Path(), r.ordinal))
}

func (r *resource) dir() string { return path.Dir(r.Path()) }

// partial says why a mapping of the resource may have more members than are written, or returns "".
func (r *resource) partial(f yamlnode.Field) string {
	if r.isPatch {
		return r.Path() + " is a patch, not a whole resource"
	}
	return f.Partial()
}

// entry returns a field as an entry, or nil if the resource certainly lacks it. A field that a patch lacks is unknown.
func (r *resource) entry(f yamlnode.Field) *nodeconfig.Entry {
	if e := f.Entry(); e != nil || !r.isPatch {
		return e
	}
	return &nodeconfig.Entry{Key: f.Key, Line: f.Line, Unknown: r.partial(f)}
}

// newCluster returns a cluster with the fields that are common to all operators. A patch gets no Name or Ref, so it is
// later named after its folder, and no topic refers to it.
func (r *resource) newCluster(platform string, release *cluster.Field) format.Cluster {
	c := format.Cluster{File: r.Path(), Line: r.Line, Platform: platform}
	if !r.isPatch {
		deployment := kubeobject.Deployment(r.Field)
		deployment.Release = release
		c.Name, c.Ref, c.Deployments = r.ref(), r.ref(), []cluster.Deployment{deployment}
	}
	return c
}

// releaseAt returns a Kafka release, positioned at the field that asks for it. It returns nil if release is "".
func releaseAt(f yamlnode.Field, release string) *cluster.Field {
	if release == "" {
		return nil
	}
	return &cluster.Field{Position: kubeobject.Position(f), Value: release}
}
