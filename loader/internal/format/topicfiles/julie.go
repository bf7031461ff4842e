package topicfiles

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// readJulie reads a descriptor. Its topics are named in JulieOps's default format: the context, the
// descriptor's other fields in order, the project, the name and the data type, joined by dots.
func (r *reader) readJulie(doc yamlnode.Field) {
	prefix := []string{doc.Get("context").Literal()}
	for _, f := range doc.Members() {
		if !slices.Contains([]string{"context", "projects", "platform", "special_topics"}, f.Key) {
			prefix = append(prefix, f.Literal())
		}
	}
	access := []yamlnode.Field{doc.Get("platform")}
	for _, project := range doc.Get("projects").Items() {
		project = project.AssumePresent()
		isTopics := func(f yamlnode.Field) bool { return f.Key == "topics" }
		access = append(access, slices.DeleteFunc(project.Members(), isTopics)...)
		for _, f := range project.Get("topics").Items() {
			f = f.AssumePresent()
			parts := slices.Concat(prefix, []string{project.Get("name").Literal(), f.Get("name").Literal()})
			if dataType := f.Get("dataType"); dataType.Exists() {
				parts = append(parts, dataType.Literal())
			}
			r.readJulieTopic(f, parts...)
			access = append(access, f.Get("producers"), f.Get("consumers"))
		}
	}
	for _, f := range doc.Get("special_topics").Items() {
		f = f.AssumePresent()
		r.readJulieTopic(f, f.Get("name").Literal())
		access = append(access, f.Get("producers"), f.Get("consumers"))
	}
	r.noteUnread("the access rules of JulieOps are not judged", access...)
}

// readJulieTopic reads a topic, given the parts of its name. A part that is not known is "".
func (r *reader) readJulieTopic(f yamlnode.Field, parts ...string) {
	t, ok := r.newTopic(f, f.Get("name"), f.Get("config"))
	if !ok {
		return
	}
	t.Name = strings.Join(parts, ".")
	t.Labels = f.Get("metadata").Labels()
	if slices.Contains(parts, "") {
		t.Name = ""
	}
	if plan := f.Get("plan"); plan.Exists() {
		entries, partial := r.resolveShared(r.plans, plan, "plan")
		t.Entries = mergeUnordered(t.Entries, entries,
			"both the topic and its plan set it, and which wins depends on the release of JulieOps")
		t.Partial = cmp.Or(t.Partial, partial)
	}
	t.Partitions = takeEntry(&t, "num.partitions")
	t.Replicas = takeEntry(&t, "replication.factor")
	r.addTopic(t)
}

// takeEntry removes a key from a topic's entries, and returns its last value. It is for the keys that JulieOps keeps in
// a topic's config although they are not Kafka's topic settings.
func takeEntry(t *format.Topic, key string) *nodeconfig.Entry {
	var last *nodeconfig.Entry
	if t.Partial != "" {
		last = &nodeconfig.Entry{Key: key, Line: t.Line, Unknown: t.Partial}
	}
	t.Entries = slices.DeleteFunc(t.Entries, func(e nodeconfig.Entry) bool {
		if e.Key == key {
			last = &e
		}
		return e.Key == key
	})
	return unlessDefault(last)
}
