package kubernetes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/kafkachart"
	"github.com/kafvet/kafvet/loader/internal/kubeobject"
	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// mayDeployKafka reports whether a HelmRelease or an Application names a chart that may be Bitnami's Kafka.
func (r *resource) mayDeployKafka() bool {
	if r.kind == argoApplication {
		return slices.ContainsFunc(argoSources(r), isBitnamiSource)
	}
	spec := r.Get("spec")
	return strings.HasSuffix(spec.Get("chart", "spec", "chart").Literal(), "kafka") ||
		strings.Contains(spec.Get("chartRef", "name").Literal(), "kafka")
}

// readReleases adds the clusters and topics that a resource deploys with Bitnami's chart.
func (p *genericReader) readReleases(r *resource) {
	result := p.result
	var releases []kafkachart.Release
	switch r.kind {
	case fluxRelease:
		releases = p.fluxReleases(r)
	case argoApplication:
		releases = p.argoReleases(r)
	case chartValues:
		releases = p.valuesFileReleases(r)
	}
	for _, release := range releases {
		r.isUsed = true
		deployed := release.Read()
		result.Clusters = append(result.Clusters, deployed.Cluster)
		result.Topics = append(result.Topics, deployed.Topics...)
		for _, f := range deployed.Unread {
			unread := format.Unread{File: r.Path(), Line: f.Line, Reason: unreadValues, Text: r.Lines(r.spans...)}
			if f.Path() != r.Path() {
				unread.File, unread.Text = f.Path(), f.Lines(f.Spans(f.Node)...)
			}
			result.Unread = append(result.Unread, unread)
		}
		for _, f := range deployed.ToSniff {
			if f.Path() == r.Path() {
				r.manifest.leftover = append(r.manifest.leftover, f.Spans(f.Node)...)
			} else {
				result.AddUnreadRest(f.Path(), f.Excerpt(f.Spans(f.Node)...))
			}
		}
	}
}

func (r *resource) newRelease(namespace string) kafkachart.Release {
	return kafkachart.Release{
		Name: qualify(namespace, r.name), At: kubeobject.Position(r.Field), Namespace: namespace, HelmName: r.name,
		KeptBy: kubeobject.KeptBy(r.Field), ProtectedBy: kubeobject.ProtectedBy(r.Field),
	}
}

// fluxReleases returns the release that a HelmRelease declares, if it installs Bitnami's chart.
func (p *genericReader) fluxReleases(r *resource) []kafkachart.Release {
	spec := r.Get("spec")
	release := r.newRelease(cmp.Or(spec.Get("targetNamespace").Literal(), r.namespace))
	if target := spec.Get("targetNamespace").Literal(); target != "" && r.name != "" {
		release.HelmName = target + "-" + r.name // Flux's default
	}
	release.HelmName = cmp.Or(spec.Get("releaseName").Literal(), release.HelmName)
	chart, ref := spec.Get("chart", "spec", "chart").Literal(), spec.Get("chart", "spec", "sourceRef")
	release.Version = spec.Get("chart", "spec", "version").Literal()
	if chart == "" {
		ref = spec.Get("chartRef")
	} else if spec.Get("chart", "spec", "version").Entry() == nil && ref.Get("kind").Text() == "HelmRepository" {
		release.Version = "*" // Flux's default
	}
	repository := ref.Get("name").Literal()
	if found := p.find(r, fluxSource, cmp.Or(ref.Get("namespace").Literal(), r.namespace), repository); found != nil {
		repository = found.Get("spec", "url").Literal()
		if tag := found.Get("spec", "ref"); chart == "" {
			release.Version = cmp.Or(tag.Get("semver").Literal(), tag.Get("tag").Literal())
		}
	}
	if !kafkachart.IsBitnamiKafka(chart, repository) {
		return nil
	}
	release.Layers = []yamlnode.Field{spec.Get("values")}
	var layers []layer
	if spec.Get("chart", "spec", "valuesFiles").Items() != nil { // these are in the chart
		layers = append(layers, layer{})
	}
	for _, from := range spec.Get("valuesFrom").Items() {
		if target := from.Get("targetPath"); target.Text() != "" { // this wins over the inline values
			release.Set(target.Text(), render.Unknown, r.Path(), target.Line)
		} else {
			layers = append(layers, p.fluxLayer(r, from))
		}
	}
	p.addLayers(r, &release, layers)
	if post := spec.Get("postRenderers"); post.Items() != nil {
		p.result.Unread = append(p.result.Unread, format.Unread{
			File: r.Path(), Line: post.Line, Reason: unreadPostRender, Text: r.Lines(r.Spans(post.Node)...),
		})
	}
	return []kafkachart.Release{release}
}

func argoSources(r *resource) []yamlnode.Field {
	if sources := r.Get("spec", "sources").Items(); len(sources) > 0 {
		return sources
	}
	return []yamlnode.Field{r.Get("spec", "source")}
}

// isBitnamiSource reports whether an Application's source is the chart, in a repository of charts or in git.
func isBitnamiSource(source yamlnode.Field) bool {
	chart := cmp.Or(source.Get("chart").Literal(), strings.TrimPrefix(source.Get("path").Literal(), "."))
	repository := source.Get("repoURL").Literal()
	// A bitnami/kafka folder in someone's own repository is their copy, which they may have changed.
	return kafkachart.IsBitnamiKafka(chart, repository) && strings.Contains(repository, "bitnami")
}

// argoReleases returns a release for each of an Application's sources that is Bitnami's chart.
func (p *genericReader) argoReleases(r *resource) (releases []kafkachart.Release) {
	for _, source := range argoSources(r) {
		helm := source.Get("helm")
		values, ok := argoValues(helm)
		if !ok || !isBitnamiSource(source) {
			r.manifest.leftover = append(r.manifest.leftover, r.Spans(source.Node)...)
			continue
		}
		release := r.newRelease(r.Get("spec", "destination", "namespace").Literal())
		release.HelmName = cmp.Or(helm.Get("releaseName").Literal(), release.HelmName)
		if releases != nil {
			release.Name += "/" + helm.Get("releaseName").Literal()
		}
		release.Version = strings.TrimPrefix(source.Get("targetRevision").Literal(), "kafka/")
		release.Layers = []yamlnode.Field{values}
		var layers []layer
		for _, item := range helm.Get("valueFiles").Items() {
			layers = append(layers, p.argoLayer(r, item))
		}
		p.addLayers(r, &release, layers)
		if len(release.Layers) > 1 {
			release.Assumed = []string{"the Application's valueFiles as they are in this repository"}
		}
		for _, parameter := range slices.Concat(helm.Get("parameters").Items(), helm.Get("fileParameters").Items()) {
			value := parameter.Get("value")
			text := value.Text()
			if !value.Exists() || value.Unknown() != "" || strings.Contains(text, "$") {
				text = render.Unknown
			}
			release.Set(parameter.Get("name").Text(), text, r.Path(), value.Line)
		}
		releases = append(releases, release)
	}
	return releases
}

// argoValues returns a source's inline values, and false if they cannot be read. If valuesObject is set, Argo CD
// ignores values.
func argoValues(helm yamlnode.Field) (yamlnode.Field, bool) {
	object, text := helm.Get("valuesObject"), helm.Get("values")
	if object.Exists() || !text.Exists() || text.IsScalar() && text.Text() == "" {
		return object, true
	}
	values, ok := embeddedValues(text)
	return cmp.Or(values, object), ok
}
