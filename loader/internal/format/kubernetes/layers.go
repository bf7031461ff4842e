package kubernetes

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/kafkachart"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// layer is the values that a release takes from a file or a ConfigMap. It is zero if they are not among the files.
type layer struct {
	values yamlnode.Field
	// text is the layer as it is written, which a review compares.
	text []byte
}

// addLayers gives a release the values that it refers to. Later layers take precedence. A missing layer may override
// any before it, so those are listed as unread.
func (p *genericReader) addLayers(r *resource, release *kafkachart.Release, layers []layer) {
	for _, l := range slices.Backward(layers) {
		switch {
		case l.text == nil:
			release.IsPartial = true
		case release.IsPartial:
			p.result.Unread = append(p.result.Unread, format.Unread{
				File: l.values.Path(), Line: l.values.Line, Reason: unreadLayer, Text: l.text,
			})
		default:
			release.Layers = slices.Insert(release.Layers, 0, l.values)
			p.result.Used = append(p.result.Used, format.Use{File: l.values.Path(), For: r.Path()})
		}
	}
}

// fluxLayer returns the values that an item of a HelmRelease's valuesFrom names. A Secret is never read.
func (p *genericReader) fluxLayer(r *resource, from yamlnode.Field) layer {
	if from.Get("kind").Text() != "ConfigMap" {
		return layer{}
	}
	found := p.find(r, configMap, r.namespace, from.Get("name").Literal())
	if found == nil {
		return layer{}
	}
	for _, member := range found.Get("data").Members() {
		if member.Key != cmp.Or(from.Get("valuesKey").Text(), "values.yaml") {
			continue
		}
		found.isUsed = true
		found.usedMembers = append(found.usedMembers, member)
		text := member.Lines(member.Spans(member.Node)...)
		if values, ok := embeddedValues(member); ok && values != (yamlnode.Field{}) {
			return layer{values, text}
		}
		p.result.Unread = append(p.result.Unread, format.Unread{
			File: member.Path(), Line: member.Line, Reason: unreadValuesText, Text: text,
		})
	}
	return layer{}
}

// argoLayer returns the values that an item of an Application's valueFiles names. Only an item of the form $REF/PATH
// points outside the chart. REF is another source, which is assumed to be the Application's own repository.
func (p *genericReader) argoLayer(r *resource, item yamlnode.Field) layer {
	ref, name, _ := strings.Cut(item.Literal(), "/")
	root := path.Join(r.dir(), strings.Repeat("../", strings.Count(p.tree.Name(r.Path()), "/")))
	name = path.Join(root, name)
	if !strings.HasPrefix(ref, "$") || !p.tree.InRepository(name, r.Path()) {
		return layer{}
	}
	file, err := p.tree.ReadFile(p.tree.Target(name))
	if err != nil { // it is in another repository
		return layer{}
	}
	p.layerFiles[file.Path] = true
	docs := yamlnode.Read(file.Path, file.Text)
	if isOneMapping(docs) {
		return layer{docs[0].Field, file.Text}
	}
	if len(docs) > 0 {
		p.result.Unread = append(p.result.Unread, format.Unread{
			File: file.Path, Line: docs[0].Line, Reason: unreadValuesText, Text: file.Text,
		})
	}
	return layer{}
}

// embeddedValues returns the values that a scalar holds as YAML, and false if they cannot be read.
func embeddedValues(text yamlnode.Field) (yamlnode.Field, bool) {
	if !text.IsLiteralBlock() {
		return yamlnode.Field{}, false
	}
	// Leading blank lines give each line of the text its number in the file.
	docs := yamlnode.Read(text.Path(), []byte(strings.Repeat("\n", text.EmbeddedLine(0, ""))+text.Embedded()))
	if !isOneMapping(docs) {
		return yamlnode.Field{}, len(docs) == 0
	}
	return docs[0].Field, true
}

func isOneMapping(docs []yamlnode.Document) bool {
	return len(docs) == 1 && docs[0].Err == nil && !docs[0].TopLevelOnly && docs[0].IsMapping()
}

// leaveOverlays lists as unread the files next to a values file that change the chart's values, but that set too few of
// them to be recognised as a release of their own.
func (p *genericReader) leaveOverlays(r *resource) {
	entries, _ := p.tree.ReadDir(r.dir()) // an unreadable folder counts as empty
	for _, entry := range entries {
		name := path.Join(r.dir(), entry.Name())
		isTaken := p.layerFiles[name] ||
			slices.ContainsFunc(p.valuesFiles(), func(other *resource) bool { return other.Path() == name })
		if isTaken || !entry.Type().IsRegular() || !isOverlayName(entry.Name(), path.Base(r.Path())) {
			continue
		}
		file, err := p.tree.ReadFile(name)
		if err != nil {
			continue
		}
		if docs := yamlnode.Read(name, file.Text); isOneMapping(docs) && kafkachart.MayBeOverlay(docs[0].Field) {
			p.layerFiles[name] = true
			p.result.Unread = append(p.result.Unread, format.Unread{
				File: name, Line: docs[0].Line, Reason: unreadOverlay, Text: file.Text,
			})
		}
	}
}

// isOverlayName reports whether name looks like an environment's variant of the values file base, such as
// values-prod.yaml or prod-values.yaml for values.yaml, or values-prod.yaml for values-dev.yaml.
func isOverlayName(name, base string) bool {
	stem := strings.TrimSuffix(base, path.Ext(base))
	bothStartWithValues := strings.HasPrefix(name, "values") && strings.HasPrefix(base, "values")
	return hasYAMLExtension(name) && (strings.Contains(name, stem) || bothStartWithValues)
}
