package compose

import (
	"maps"
	"slices"

	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// commandKeys are the fields of a service that run something, and so may call Kafka's tools.
var commandKeys = []string{"entrypoint", "command", "healthcheck", "post_start"}

// noteUnreadText looks for unread Kafka config in each file that helps to define a node or a worker. It passes all but
// the settings of those nodes and workers to [format.Result.AddUnreadRest].
func noteUnreadText(result *format.Result, projects []*project) {
	isRead := map[origin]bool{}
	files := map[string][]yamlnode.Document{}
	for _, p := range projects {
		for _, s := range p.kafkaServices() {
			for _, l := range s.layers {
				isRead[l.origin] = true
				files[l.path] = p.docs[l.path]
			}
		}
		// The project's first file counts as read, even if all the nodes are in other files.
		if p.hasKafka() && p.docs[p.path] != nil {
			files[p.path] = p.docs[p.path]
		}
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		root := files[path][0]
		spans := root.Spans(root.Node.Get("configs"))
		for _, service := range root.Node.Get("services").Members() {
			if !isRead[origin{path, service.Key}] {
				spans = append(spans, root.Spans(service.Node)...)
			}
			for _, key := range commandKeys { // a command may be written under an anchor elsewhere
				spans = append(spans, root.Spans(service.Get(key))...)
			}
		}
		for _, doc := range files[path][1:] {
			spans = append(spans, doc.Span)
		}
		result.AddUnreadRest(path, root.Excerpt(spans...))
	}
}
