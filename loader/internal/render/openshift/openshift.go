// Package openshift renders OpenShift Templates with their parameters' defaults, as oc process does.
package openshift

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/render/yamltree"
)

var (
	templateKind = regexp.MustCompile(`kind"?\s*:\s*["']?Template\b`)
	// textParameter is replaced inside a string. typedParameter must be the whole value, which is then read as JSON.
	textParameter  = regexp.MustCompile(`\$\{(\w+)\}`)
	typedParameter = regexp.MustCompile(`^\$\{\{(\w+)\}\}$`)
)

// Renderer renders Templates.
type Renderer struct{}

// Name returns "openshift".
func (Renderer) Name() string { return "openshift" }

// Render returns the objects of all the Templates as one environment, because they may refer to each other. Invalid
// YAML is left for the formats to report.
func (Renderer) Render(_ context.Context, in render.Input) render.Result {
	output := render.Output{Environment: render.Environment{Source: "OpenShift Templates"}}
	for _, entry := range in.Entries {
		if !render.IsYAML(entry.Path) || entry.Lacks("Template") {
			continue
		}
		file, err := in.Tree.ReadFile(entry.Path)
		if err != nil || !mayHoldTemplate(file.Text) || !in.Wanted(file) {
			continue
		}
		if docs, _ := yamltree.Parse(file); slices.ContainsFunc(docs, IsTemplate) {
			output.Files = append(output.Files, yamltree.Files(Process(docs))...)
			output.Inputs = append(output.Inputs, file.Path)
		}
	}
	if output.Inputs == nil {
		return render.Result{}
	}
	return render.Result{Outputs: []render.Output{output}}
}

// mayHoldTemplate is a quick test that saves parsing most files.
func mayHoldTemplate(text []byte) bool {
	return bytes.Contains(text, []byte("objects")) && templateKind.Match(text)
}

// IsTemplate reports whether a document is a Template. Older Templates use the core API's version, v1.
func IsTemplate(doc *yamltree.Node) bool {
	version := doc.Get("apiVersion").Str()
	hasTemplateVersion := version == "v1" || strings.HasPrefix(version, "template.openshift.io/")
	return doc.Get("kind").Str() == "Template" && hasTemplateVersion && doc.Get("objects").Items() != nil
}

// Process replaces each Template among the documents with its objects.
func Process(docs []*yamltree.Node) (processed []*yamltree.Node) {
	for _, doc := range docs {
		if !IsTemplate(doc) {
			processed = append(processed, doc)
			continue
		}
		values := parametersOf(doc)
		for _, object := range doc.Get("objects").Items() {
			addLabels(object, doc.Get("labels"))
			object.Walk(values.substitute)
			processed = append(processed, object)
		}
	}
	return processed
}

func addLabels(object, labels *yamltree.Node) {
	metadata := object.Get("metadata")
	if labels.Members() != nil && metadata.Members() != nil {
		metadata.Set(yamltree.Overlay(metadata.Get("labels"), labels))
	}
}

// parameters holds the default values by name. A value that is generated or left to the deployer is [render.Unknown].
type parameters map[string]*yamltree.Node

func parametersOf(template *yamltree.Node) parameters {
	values := parameters{}
	for _, parameter := range template.Get("parameters").Items() {
		value := parameter.Get("value")
		isFilledIn := strings.EqualFold(parameter.Get("required").Str(), "true") || parameter.Get("generate").Str() != ""
		if value.IsNull() || value.Str() == "" && isFilledIn {
			value = yamltree.String("", render.Unknown, parameter.Origin)
		}
		values[parameter.Get("name").Str()] = value
	}
	return values
}

// substitute fills the parameters into a node's key and text. A value that uses exactly one parameter is traced to that
// parameter's default.
func (p parameters) substitute(n *yamltree.Node) {
	n.Key, _ = p.fill(n.Key)
	if m := typedParameter.FindStringSubmatch(n.Text); m != nil && p[m[1]] != nil {
		value, err := yamltree.ParseOne(p[m[1]].AsFile())
		if err != nil || value == nil || value.Text == render.Unknown {
			value = p[m[1]].Clone()
		}
		value.Key = n.Key
		value.Origin.Key = n.Origin.Key
		*n = *value
		return
	}
	lines := strings.Split(n.Text, "\n")
	n.Lines = slices.Clone(n.Lines)
	for i := range lines {
		filled, only := p.fill(lines[i])
		lines[i] = filled
		switch {
		case only == nil:
		case i < len(n.Lines):
			n.Lines[i].Value = only.Origin.Value
		default:
			n.Origin.Value = only.Origin.Value
		}
	}
	if text := strings.Join(lines, "\n"); text != n.Text {
		n.Text, n.Quoted = text, true
	}
}

// fill returns a text with its parameters filled in. If the text uses exactly one, it also returns that one's default.
func (p parameters) fill(text string) (filled string, only *yamltree.Node) {
	count := 0
	filled = textParameter.ReplaceAllStringFunc(text, func(reference string) string {
		value := p[strings.Trim(reference, "${}")]
		if value == nil {
			return reference
		}
		count++
		only = value
		return value.Text
	})
	if count != 1 {
		return filled, nil
	}
	return filled, only
}
