package kubernetes

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// kindField matches what may be the kind of a resource that is read, at any depth.
var kindField = regexp.MustCompile(`(?i)\bk\w{2,4}["']?\s*:\s*["']?(kafka(topic|nodepool|user|connect)?|kraftcontroller)\b`)

// manifest is what a file holds.
type manifest struct {
	source.File
	// isPatch means that a kustomization names it as one, and mayBeValues that it may be values for Bitnami's chart.
	isPatch, mayBeValues bool
	// first is the place of its first document.
	first *yamlnode.Field
	// generated is the place of the first document that a template prints whole, or nil.
	generated *yamlnode.Field
	resources []*resource
	// plain are the resources of the plainKinds that may bear on Kafka.
	plain []*resource
	// isNeighbour means that the file was not given, and is read only for what another refers to.
	isNeighbour bool
	// others are the lines of the documents and items that are none of those.
	others []yamlnode.Span
	// broken are the broken documents that plainly were resources, and faults the errors of all that are broken.
	broken []yamlnode.Document
	faults []error
	// misses are the errors of the documents that are nearly resources.
	misses []error
	// shallow are the resources of which only the top-level keys could be read, and doubled those
	// that stand in one document with another, between which a template chooses.
	shallow, doubled []yamlnode.Field
}

func readManifest(file source.File) *manifest { return (&manifest{File: file}).read() }

func (m *manifest) read() *manifest {
	m.mayBeValues = mayBeValues(m.File) && len(yamlnode.Read(m.Path, m.Text)) == 1
	for doc := range yamlnode.Documents(m.Path, m.Text) {
		if m.first == nil {
			m.first = new(doc.WithoutContent())
		}
		if m.generated == nil && doc.Generated {
			m.generated = new(doc.WithoutContent())
		}
		isOurs := doc.Err != nil && looksOurs(doc.Written())
		// A repeated key in another product's resource is not Kafka's to report.
		if isOurs || doc.Broken && !doc.Repeats {
			m.faults = append(m.faults, doc.Err)
		}
		switch before := len(m.resources); {
		case doc.Broken && isOurs:
			m.broken = append(m.broken, doc)
		case doc.Broken:
			m.others = append(m.others, doc.Span)
		default:
			if m.add(doc.Field, "", doc.Span); doc.Shallow && len(m.resources) > before {
				m.shallow = append(m.shallow, doc.Field)
			}
		}
	}
	return m
}

// add takes a document or an item of a list. An item with no apiVersion has the list's.
func (m *manifest) add(f yamlnode.Field, listVersion string, spans ...yamlnode.Span) {
	version := apiVersion(f)
	if !f.Get("apiVersion").Exists() && strings.Contains(listVersion, "/") {
		version = listVersion
	}
	if items := f.Get("items"); strings.HasSuffix(f.Get("kind").Text(), "List") && items.Items() != nil && !isForeign(version) {
		for _, item := range items.Items() {
			m.add(item, version, f.Spans(item.Node)...)
		}
		return
	}
	if choosesAmongKinds(f) {
		m.doubled = append(m.doubled, f)
	}
	if r := m.plainResource(f, version, spans); r != nil {
		m.plain = append(m.plain, r)
		return
	}
	r := &resource{
		Field: f.Granted(), kind: kindOf(version, f.Get("kind").Text()), optional: f.Doubtful(), patch: m.isPatch,
		ordinal: len(m.resources) + 1, target: m.Target, spans: spans,
	}
	var err error
	if r.kind == other {
		err = nearMiss(r.Field)
	} else {
		err = r.validate()
	}
	switch {
	case err != nil:
		m.misses = append(m.misses, err)
	case r.kind == other:
		m.others = append(m.others, spans...)
	default:
		r.name, r.namespace = r.Get("metadata", "name").Literal(), r.Get("metadata", "namespace").Literal()
		if r.isTopic() {
			r.readTopicAndDropYAML()
		}
		m.resources = append(m.resources, r)
	}
}

// isForeign reports whether an apiVersion has a group, and that is neither operator's.
func isForeign(version string) bool {
	return strings.Contains(version, "/") && meantGroup(version) == ""
}

// choosesAmongKinds reports whether a template's branches give a document several kinds, and one that is read is not the last.
func choosesAmongKinds(f yamlnode.Field) bool {
	kinds := slices.DeleteFunc(f.Members(), func(m yamlnode.Field) bool { return m.Key != "kind" })
	return len(kinds) > 1 && slices.ContainsFunc(kinds[:len(kinds)-1], func(kind yamlnode.Field) bool {
		return slices.Contains(kindNames, kind.Text())
	})
}

// looksOurs reports whether a document that may not parse has a resource of a kind that is read.
func looksOurs(text []byte) bool {
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	mayNest := kindField.Match(text) && (has(strimziGroup+"/") || has(confluentGroup+"/")) && !has("CustomResourceDefinition")
	return slices.ContainsFunc(yamlnode.Outline(text), func(top map[string]string) bool {
		version, name := top["apiVersion"], meantKind(top["kind"])
		_, hasSpec := top["spec"]
		switch {
		case name != "":
			isTemplated := strings.HasPrefix(version, "{{")
			return meantGroup(version) != "" || isTemplated && has(clusterLabel) || version == "" && hasSpec && (name != "Kafka" || mayNest)
		case top["kind"] == "":
			return mayNest && len(top) > 0 && has("metadata")
		}
		return mayNest && strings.HasSuffix(top["kind"], "List")
	})
}

// brokenPools returns a stand-in for each broken document that was a node pool. Nothing is known of it.
func (m *manifest) brokenPools() (pools []*resource) {
	for i, doc := range m.broken {
		if bytes.Contains(doc.Written(), []byte("KafkaNodePool")) {
			pools = append(pools, &resource{
				Field: doc.Unread("a KafkaNodePool is broken"), kind: strimziPool, ordinal: len(m.resources) + i + 1, target: m.Target,
			})
		}
	}
	return pools
}
