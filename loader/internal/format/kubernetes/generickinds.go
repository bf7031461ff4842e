package kubernetes

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/image"
	"github.com/kafvet/kafvet/loader/internal/kafkachart"
	"github.com/kafvet/kafvet/loader/internal/workload"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// genericKinds are the kinds that are not specific to Kafka, by group and name. Only a resource's content shows whether
// it concerns Kafka.
var genericKinds = map[[2]string]kind{
	{"apps", "StatefulSet"}: workloadKind,
	{"apps", "Deployment"}:  workloadKind,
	{"apps", "DaemonSet"}:   workloadKind,
	{"v1", "Pod"}:           workloadKind,
	{"v1", "ConfigMap"}:     configMap,
	{"v1", "Service"}:       service,

	{"apps.openshift.io", "DeploymentConfig"}: workloadKind,

	{"helm.toolkit.fluxcd.io", "HelmRelease"}:      fluxRelease,
	{"source.toolkit.fluxcd.io", "HelmRepository"}: fluxSource,
	{"source.toolkit.fluxcd.io", "OCIRepository"}:  fluxSource,
	{"argoproj.io", "Application"}:                 argoApplication,
}

var (
	genericKindField = regexp.MustCompile(`\bkind["']?\s*:\s*["']?` +
		`(StatefulSet|Deployment|DaemonSet|Pod|ConfigMap|Service|HelmRelease|HelmRepository|OCIRepository|Application)`)
	// Every file that declares a broker has at least one of the brokerHints.
	brokerHints = []string{
		"afka", "AFKA", "cp-server", "server.properties", "process.roles", "zookeeper.connect", "log.dir",
		"replication.factor", "insync.replicas",
	}
	// templateTag matches the tags of a template that has not been rendered.
	templateTag = regexp.MustCompile(`\{\{|\{%|<%`)
)

// genericResource returns f as a resource if it has one of the genericKinds and may concern Kafka, and otherwise nil.
func (m *manifest) genericResource(f yamlnode.Field, version string, spans []yamlnode.Span) *resource {
	group, _, _ := strings.Cut(version, "/")
	r := &resource{
		Field: f, kind: genericKinds[[2]string{group, f.Get("kind").Text()}],
		ordinal: len(m.generic) + 1, target: m.Target, spans: spans, manifest: m,
	}
	if version == "" && m.mayBeValues && kafkachart.IsValues(f) {
		r.kind = chartValues
	}
	if r.kind == otherKind || f.IsUncertain() {
		return nil
	}
	r.name, r.namespace = f.Get("metadata", "name").Literal(), f.Get("metadata", "namespace").Literal()
	if !r.mayConcernKafka() {
		return nil
	}
	return r
}

func (r *resource) mayConcernKafka() bool {
	switch r.kind {
	case fluxRelease, argoApplication:
		return r.mayDeployKafka()
	case chartValues, fluxSource:
		return true
	case service:
		return r.name == "kafka"
	}
	if !r.manifest.IsRendered() && hasTagOutsideAnnotations(r.Field, r.spans) {
		return false
	}
	return r.kind == configMap || workload.MayRunKafka(r.Field)
}

func (r *resource) deploysKafka() bool {
	return r.kind == workloadKind || r.kind == fluxRelease || r.kind == argoApplication || r.kind == chartValues
}

// hasTagOutsideAnnotations reports whether a resource is a template. Tags in a pod's annotations do not count, as they
// may be a template for a sidecar.
func hasTagOutsideAnnotations(f yamlnode.Field, spans []yamlnode.Span) bool {
	count := func(spans []yamlnode.Span) int { return len(templateTag.FindAllIndex(f.Lines(spans...), -1)) }
	return count(spans) > count(f.Spans(f.Node.Get("spec", "template", "metadata", "annotations")))
}

// mayHaveGenericKafka reports whether a file is worth parsing for [manifest.hasGenericKafka].
func mayHaveGenericKafka(text []byte, isRendered bool) bool {
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	return has("kind") && (isRendered || slices.ContainsFunc(brokerHints, has)) && genericKindField.Match(text)
}

// hasGenericKafka reports whether the file has a broker or a broker's config. Any rendered file that a broker may refer
// to counts too: it is not in the tree, so it could not be looked up later.
func (m *manifest) hasGenericKafka() bool {
	return slices.ContainsFunc(m.generic, func(r *resource) bool {
		if r.deploysKafka() || m.IsRendered() {
			return true
		}
		return r.kind == configMap && slices.ContainsFunc(r.Get("data").Members(), isForNode)
	})
}

// isForNode reports whether a member of a ConfigMap's data is a node's config, or one of its variables.
func isForNode(member yamlnode.Field) bool {
	return workload.IsNodeConfig(member) || image.SetsNodeOnly(image.Variable{Name: member.Key})
}
