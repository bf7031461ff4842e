package yamltree

import (
	"cmp"

	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// Release is a Helm chart whose files are not available, with the values that it is given.
type Release struct {
	Name, Chart, Version, Repository string
	Values                           *Node
	// Origin is where the chart is named.
	Origin source.Origin
}

// Resource returns the release as Flux's HelmRelease, so that a format which knows the chart can judge its values.
func (r Release) Resource() *Node {
	at := r.Origin
	chart := Map("spec", at,
		String("chart", r.Chart, at),
		String("version", cmp.Or(r.Version, render.Unknown), at),
		Map("sourceRef", at, String("kind", "HelmRepository", at), String("name", r.Repository, at)),
	)
	return Map("", at,
		String("apiVersion", "helm.toolkit.fluxcd.io/v2", at),
		String("kind", "HelmRelease", at),
		Map("metadata", at, String("name", r.Name, at)),
		Map("spec", at, Map("chart", at, chart), r.Values.WithKey("values")),
	)
}
