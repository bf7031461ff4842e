package kubernetes

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// kindField matches a field, at any depth, that may give the kind of a supported resource.
var kindField = regexp.MustCompile(
	`(?i)\bk\w{2,4}["']?\s*:\s*["']?(kafka(topic|nodepool|user|connect)?|kraftcontroller)\b`)

// manifest is a file, with its documents sorted by what they are.
type manifest struct {
	source.File
	// isPatch means that a kustomization lists the file as a patch.
	isPatch bool
	// mayBeValues means that the file may hold values for Bitnami's chart.
	mayBeValues bool
	// isNeighbour means that the file was not given, and is read only because another file may refer to its resources.
	isNeighbour bool

	// firstDoc is the position of the first document.
	firstDoc *yamlnode.Field
	// generatedDoc is the position of the first document that a template prints whole, or nil.
	generatedDoc *yamlnode.Field

	// resources are the resources of the operatorKinds.
	resources []*resource
	// generic are the resources of the genericKinds that may concern Kafka.
	generic []*resource
	// leftover holds the lines of all other documents and items.
	leftover []yamlnode.Span

	// broken are the documents with broken YAML that were clearly meant as supported resources.
	broken []yamlnode.Document
	// syntaxErrors are the YAML errors to report, from any document.
	syntaxErrors []error
	// resourceErrors come from documents that are valid YAML, and almost valid resources.
	resourceErrors []error
	// topLevelOnly are the resources in which only the top-level keys could be read.
	topLevelOnly []yamlnode.Field
	// multiKind are the documents in which a template chooses between several kinds.
	multiKind []yamlnode.Field
}

func readManifest(file source.File) *manifest { return (&manifest{File: file}).read() }

func (m *manifest) read() *manifest {
	m.mayBeValues = mayBeValues(m.File) && len(yamlnode.Read(m.Path, m.Text)) == 1
	for doc := range yamlnode.Documents(m.Path, m.Text) {
		if m.firstDoc == nil {
			m.firstDoc = new(doc.WithoutContent())
		}
		if m.generatedDoc == nil && doc.Generated {
			m.generatedDoc = new(doc.WithoutContent())
		}
		isKafkaResource := doc.Err != nil && looksLikeKafkaResource(doc.Written())
		// A duplicate key in another product's resource is not kafvet's to report.
		if isKafkaResource || doc.Broken && !doc.HasDuplicateKey {
			m.syntaxErrors = append(m.syntaxErrors, doc.Err)
		}
		switch {
		case doc.Broken && isKafkaResource:
			m.broken = append(m.broken, doc)
		case doc.Broken:
			m.leftover = append(m.leftover, doc.Span)
		default:
			before := len(m.resources)
			m.add(doc.Field, "", doc.Span)
			if doc.TopLevelOnly && len(m.resources) > before {
				m.topLevelOnly = append(m.topLevelOnly, doc.Field)
			}
		}
	}
	return m
}

// add reads a document or an item of a List. An item with no apiVersion inherits the List's.
func (m *manifest) add(f yamlnode.Field, listVersion string, spans ...yamlnode.Span) {
	version := apiVersion(f)
	if !f.Get("apiVersion").Exists() && strings.Contains(listVersion, "/") {
		version = listVersion
	}
	items := f.Get("items")
	isList := strings.HasSuffix(f.Get("kind").Text(), "List") && items.Items() != nil
	if isList && !hasForeignGroup(version) {
		for _, item := range items.Items() {
			m.add(item, version, f.Spans(item.Node)...)
		}
		return
	}
	if choosesAmongKinds(f) {
		m.multiKind = append(m.multiKind, f)
	}
	if r := m.genericResource(f, version, spans); r != nil {
		m.generic = append(m.generic, r)
		return
	}
	r := &resource{
		Field: f.AssumePresent(), kind: kindOf(version, f.Get("kind").Text()),
		isOptional: f.IsUncertain(), isPatch: m.isPatch,
		ordinal: len(m.resources) + 1, target: m.Target, spans: spans,
	}
	var err error
	if r.kind == otherKind {
		err = typoError(r.Field)
	} else {
		err = r.validate()
	}
	switch {
	case err != nil:
		m.resourceErrors = append(m.resourceErrors, err)
	case r.kind == otherKind:
		m.leftover = append(m.leftover, spans...)
	default:
		r.name, r.namespace = r.Get("metadata", "name").Literal(), r.Get("metadata", "namespace").Literal()
		if r.isTopic() {
			r.readTopicAndDropYAML()
		}
		m.resources = append(m.resources, r)
	}
}

// hasForeignGroup reports whether an apiVersion has a group other than Strimzi's or Confluent's.
func hasForeignGroup(version string) bool {
	return strings.Contains(version, "/") && intendedGroup(version) == ""
}

// choosesAmongKinds reports whether a template's branches give a document several kinds, and hide a supported one:
// only the last kind is read.
func choosesAmongKinds(f yamlnode.Field) bool {
	kinds := slices.DeleteFunc(f.Members(), func(m yamlnode.Field) bool { return m.Key != "kind" })
	return len(kinds) > 1 && slices.ContainsFunc(kinds[:len(kinds)-1], func(kind yamlnode.Field) bool {
		return slices.Contains(kindNames, kind.Text())
	})
}

// looksLikeKafkaResource reports whether a document, which may not parse, has a resource of a supported kind.
func looksLikeKafkaResource(text []byte) bool {
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	hasGroup := has(strimziGroup+"/") || has(confluentGroup+"/")
	hasKindAtAnyDepth := kindField.Match(text) && hasGroup && !has("CustomResourceDefinition")
	return slices.ContainsFunc(yamlnode.Outline(text), func(top map[string]string) bool {
		version, name := top["apiVersion"], intendedKind(top["kind"])
		_, hasSpec := top["spec"]
		switch {
		case name != "":
			hasTemplatedVersion := strings.HasPrefix(version, "{{") && has(clusterLabel)
			lacksVersion := version == "" && hasSpec && (name != "Kafka" || hasKindAtAnyDepth)
			return intendedGroup(version) != "" || hasTemplatedVersion || lacksVersion
		case top["kind"] == "":
			return hasKindAtAnyDepth && len(top) > 0 && has("metadata")
		}
		return hasKindAtAnyDepth && strings.HasSuffix(top["kind"], "List")
	})
}

// brokenPools returns a stand-in for each broken document that was a node pool. All its fields are unknown.
func (m *manifest) brokenPools() (pools []*resource) {
	for i, doc := range m.broken {
		if bytes.Contains(doc.Written(), []byte("KafkaNodePool")) {
			pools = append(pools, &resource{
				Field: doc.AsUnknown("a KafkaNodePool is broken"), kind: strimziPool,
				ordinal: len(m.resources) + i + 1, target: m.Target,
			})
		}
	}
	return pools
}
