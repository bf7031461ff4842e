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

// plainKinds are the kinds that are not Kafka's own, by group and name. Their content tells whether they bear on Kafka.
var plainKinds = map[[2]string]kind{
	{"apps", "StatefulSet"}: podOwner,
	{"apps", "Deployment"}:  podOwner,
	{"apps", "DaemonSet"}:   podOwner,
	{"v1", "Pod"}:           podOwner,
	{"v1", "ConfigMap"}:     configMap,
	{"v1", "Service"}:       service,

	{"apps.openshift.io", "DeploymentConfig"}: podOwner,

	{"helm.toolkit.fluxcd.io", "HelmRelease"}:      fluxRelease,
	{"source.toolkit.fluxcd.io", "HelmRepository"}: fluxSource,
	{"source.toolkit.fluxcd.io", "OCIRepository"}:  fluxSource,
	{"argoproj.io", "Application"}:                 argoApplication,
}

var (
	plainKindField = regexp.MustCompile(`\bkind["']?\s*:\s*["']?` +
		`(StatefulSet|Deployment|DaemonSet|Pod|ConfigMap|Service|HelmRelease|HelmRepository|OCIRepository|Application)`)
	// plainHints are words of which a file with a broker has at least one.
	plainHints = []string{"afka", "AFKA", "cp-server", "server.properties", "process.roles", "zookeeper.connect", "log.dir",
		"replication.factor", "insync.replicas"}
	// templateTag matches the tags of a template that has not been rendered.
	templateTag = regexp.MustCompile(`\{\{|\{%|<%`)
)

// plainResource returns a resource of one of the plainKinds, or nil.
func (m *manifest) plainResource(f yamlnode.Field, version string, spans []yamlnode.Span) *resource {
	group, _, _ := strings.Cut(version, "/")
	r := &resource{Field: f, kind: plainKinds[[2]string{group, f.Get("kind").Text()}], manifest: m}
	r.ordinal, r.target, r.spans = len(m.plain)+1, m.Target, spans
	if version == "" && m.mayBeValues && kafkachart.IsValues(f) {
		r.kind = chartValues
	}
	if r.kind == other || f.Doubtful() {
		return nil
	}
	r.name, r.namespace = f.Get("metadata", "name").Literal(), f.Get("metadata", "namespace").Literal()
	if !r.mayBearOnKafka() {
		return nil
	}
	return r
}

func (r *resource) mayBearOnKafka() bool {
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
	return r.kind == podOwner || r.kind == fluxRelease || r.kind == argoApplication || r.kind == chartValues
}

// hasTagOutsideAnnotations reports whether a resource is a template. A pod's annotations may hold one for a sidecar.
func hasTagOutsideAnnotations(f yamlnode.Field, spans []yamlnode.Span) bool {
	count := func(spans []yamlnode.Span) int { return len(templateTag.FindAllIndex(f.Lines(spans...), -1)) }
	return count(spans) > count(f.Spans(f.Node.Get("spec", "template", "metadata", "annotations")))
}

// mayHavePlainKafka reports whether a file is worth a parse for [manifest.hasPlainKafka].
func mayHavePlainKafka(text []byte, isRendered bool) bool {
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	return has("kind") && (isRendered || slices.ContainsFunc(plainHints, has)) && plainKindField.Match(text)
}

// hasPlainKafka reports whether the file has a broker, or its config. A rendered file that a broker may refer to counts
// too, as the tree does not have it.
func (m *manifest) hasPlainKafka() bool {
	return slices.ContainsFunc(m.plain, func(r *resource) bool {
		return r.deploysKafka() || m.IsRendered() || r.kind == configMap && slices.ContainsFunc(r.Get("data").Members(), isForNode)
	})
}

// isForNode reports whether a member of a ConfigMap's data is a node's config, or one of its variables.
func isForNode(member yamlnode.Field) bool {
	return workload.IsNodeConfig(member) || image.SetsNodeOnly(image.Variable{Name: member.Key})
}
