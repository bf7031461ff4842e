// Package kubeobject reads what Kubernetes resources of every kind have in common: whether their deployer would delete
// them, and the size of a claim.
package kubeobject

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

const fluxPrune = "kustomize.toolkit.fluxcd.io/prune"

// Annotation returns one of a resource's annotations, or "" if it is absent or not known.
func Annotation(resource yamlnode.Field, name string) string {
	return resource.Get("metadata", "annotations", name).Literal()
}

// KeptBy names the setting that stops Helm, Argo CD or Flux from deleting a resource that is removed from the files.
// It returns "" if there is none.
func KeptBy(resource yamlnode.Field) string {
	switch {
	case Annotation(resource, "helm.sh/resource-policy") == "keep":
		return "helm.sh/resource-policy: keep"
	case hasSyncOption(resource, "Prune=false"):
		return "Argo CD's Prune=false"
	case Annotation(resource, fluxPrune) == "disabled",
		resource.Get("metadata", "labels", fluxPrune).Literal() == "disabled":
		return "Flux's prune: disabled"
	}
	return ""
}

// ProtectedBy names the setting that makes the deployer ask for confirmation before it deletes a resource.
// It returns "" if there is none.
func ProtectedBy(resource yamlnode.Field) string {
	if hasSyncOption(resource, "Prune=confirm") {
		return "Argo CD's Prune=confirm"
	}
	return ""
}

func hasSyncOption(resource yamlnode.Field, option string) bool {
	options := strings.Split(Annotation(resource, "argocd.argoproj.io/sync-options"), ",")
	return slices.ContainsFunc(options, func(written string) bool { return strings.TrimSpace(written) == option })
}

// Deployment describes a resource that runs a cluster. The Owner is the resource's kind, and its name if that is known.
func Deployment(resource yamlnode.Field) cluster.Deployment {
	name := resource.Get("metadata", "name").Literal()
	if namespace := resource.Get("metadata", "namespace").Literal(); namespace != "" && name != "" {
		name = namespace + "/" + name
	}
	return cluster.Deployment{
		Position: Position(resource), Owner: strings.TrimSpace(resource.Get("kind").Text() + " " + name),
		KeptBy: KeptBy(resource), ProtectedBy: ProtectedBy(resource),
	}
}

// Position returns a field's file and line.
func Position(f yamlnode.Field) cluster.Position {
	return cluster.Position{File: f.Path(), Line: f.Line}
}

// Claim returns a volume whose size is a Kubernetes quantity, such as 100Gi. size may be nil if the files give none.
func Claim(name string, at cluster.Position, size *nodeconfig.Entry) cluster.Volume {
	volume := cluster.Volume{Position: at, Name: name}
	if size == nil {
		return volume
	}
	volume.Size = size.Field(at.File)
	if bytes, err := humanize.ParseBigBytes(volume.Size.Value); err == nil && bytes.IsInt64() {
		volume.Bytes = bytes.Int64()
	}
	return volume
}
