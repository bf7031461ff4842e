package edit

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// layout says where a declaration keeps Kafka's settings.
type layout struct {
	path string
	// quote is set where the schema takes only strings.
	quote string
}

// resourceLayouts are by API group and kind.
var resourceLayouts = map[string]layout{
	"kafka.strimzi.io Kafka":           {path: "spec.kafka.config"},
	"kafka.strimzi.io KafkaTopic":      {path: "spec.config"},
	"platform.confluent.io KafkaTopic": {path: "spec.configs", quote: `"`},
	"kafka.banzaicloud.io KafkaTopic":  {path: "spec.config", quote: `"`},
	"topic.kafka.crossplane.io Topic":  {path: "spec.forProvider.config", quote: `"`},
	"cluster.redpanda.com Topic":       {path: "spec.additionalConfig", quote: `"`},
	"aiven.io KafkaTopic":              {path: "spec.config"},
	"kafka.nais.io Topic":              {path: "spec.config"},
}

// layoutOf returns the layout of a map, if it looks like a declaration.
func layoutOf(m *yaml.Node) (layout, bool) {
	has := func(key string) bool { return member(m, key) != nil }
	if has("apiVersion") && has("kind") {
		group, _, _ := strings.Cut(member(m, "apiVersion").Value, "/")
		if l, ok := resourceLayouts[group+" "+member(m, "kind").Value]; ok || !strings.HasSuffix(group, "jikkou.io") {
			return l, ok
		}
	}
	switch {
	case has("metadata") && has("spec"): // Jikkou
		return layout{path: "spec.configs"}, true
	case has("meta") && has("spec"): // topicctl
		return layout{path: "spec.settings"}, true
	case has("name") && !has("value"): // JulieOps, and the topics of Bitnami's chart
		return layout{path: "config", quote: `"`}, true
	case has("partitions") && has("replication"): // kafka-gitops
		return layout{path: "configs"}, true
	}
	return layout{}, false
}

// readDeclaration records a declaration under each line by which the loader may refer to it: its first line, and the
// lines of the keys that lead to its settings.
func (r yamlReader) readDeclaration(m *yaml.Node) {
	r.declare(m, m.Line)
	for i := 0; i < len(m.Content); i += 2 {
		if m.Content[i+1].Kind == yaml.MappingNode {
			r.declare(m.Content[i+1], m.Content[i].Line) // kafka-gitops names a topic by its key
		}
	}
}

func (r yamlReader) declare(m *yaml.Node, line int) {
	l, ok := layoutOf(m)
	if !ok {
		return
	}
	path := strings.Split(l.path, ".")
	lineNumbers := []int{line}
	for n, i := m, 0; i < len(path) && member(n, path[i]) != nil; i++ {
		var key *yaml.Node
		key, n = entry(n, path[i])
		lineNumbers = append(lineNumbers, key.Line)
	}
	for _, line := range lineNumbers {
		if r.declarations[line] == nil { // an outer declaration wins
			r.declarations[line] = func(settings []Setting) (Edit, error) { return r.addAtPath(m, path, settings, l.quote) }
		}
	}
}
