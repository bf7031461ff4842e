package topicfiles

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/spell"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

const jikkouGroup = "kafka.jikkou.io"

// findJikkouTypo looks for a mistake in a document that is almost a Jikkou topic or topic list. It returns the key at
// fault and a message, or "" for both.
func findJikkouTypo(top map[string]string) (key, message string) {
	keyFor := func(meant string) string {
		keys := slices.Sorted(maps.Keys(top))
		at := slices.IndexFunc(keys, func(key string) bool { return yamlnode.IsTypo(key, meant) })
		if at >= 0 && top[meant] == "" {
			return keys[at]
		}
		return meant
	}
	versionKey, kindKey := keyFor("apiVersion"), keyFor("kind")
	group, _, _ := strings.Cut(top[versionKey], "/")
	isJikkouGroup := group == jikkouGroup || yamlnode.IsTypo(group, jikkouGroup)
	kind := spell.Closest(strings.ToLower(top[kindKey]), []string{"kafkatopic", "kafkatopiclist"}, 2)
	kind = map[string]string{"kafkatopic": "KafkaTopic", "kafkatopiclist": "KafkaTopicList"}[kind]
	_, hasItems := top["items"]
	_, hasSpec := top["spec"]
	switch {
	case kind == "KafkaTopicList" && group == "" && hasItems:
		return kindKey, "the KafkaTopicList has no apiVersion"
	case isJikkouGroup && top[kindKey] == "" && (hasItems || hasSpec):
		return versionKey, "the resource has no kind"
	case !isJikkouGroup || kind == "":
		return "", ""
	case versionKey != "apiVersion":
		return versionKey, "there is no field " + versionKey + "; did you mean apiVersion?"
	case kindKey != "kind":
		return kindKey, "there is no field " + kindKey + "; did you mean kind?"
	case top[kindKey] != kind:
		return kindKey, "there is no kind " + top[kindKey] + "; did you mean " + kind + "?"
	}
	return versionKey, "the apiVersion has no " + kind + "; did you mean " + jikkouGroup + "/v1?"
}

func (r *reader) readJikkouList(doc yamlnode.Field) {
	for _, item := range doc.Get("items").Items() {
		if item.IsMapping() {
			r.readJikkouTopic(item.AssumePresent(), doc)
		}
	}
	if old := doc.Get("spec", "topics"); old.Exists() && old.Unknown() == "" {
		r.Errors = append(r.Errors,
			old.Errorf("this early form of KafkaTopicList is not read; list the topics under items"))
	}
}

// readJikkouTopic reads a topic. It inherits the labels and annotations of its list, and its own override them. For a
// topic that is in no list, pass the topic as list too.
func (r *reader) readJikkouTopic(doc, list yamlnode.Field) {
	spec := doc.Get("spec")
	t, ok := r.newTopic(doc, doc.Get("metadata", "name"), spec.Get("configs"))
	if !ok {
		return
	}
	t.Partitions = unlessDefault(spec.Get("partitions").Entry())
	t.Replicas = unlessDefault(spec.Get("replicas").Entry())
	t.Labels = mergeMaps(list.Get("metadata", "labels").Labels(), doc.Get("metadata", "labels").Labels())
	t.Annotations = mergeMaps(list.Annotations(), doc.Annotations())
	for _, f := range doc.Members() {
		if slices.Contains([]string{"partitions", "replicas", "configs", "configMapRefs"}, f.Key) {
			noteOverruled(&t, f.Line, f.Key, "Jikkou reads "+f.Key+" only inside spec")
		}
	}
	r.applyConfigMaps(&t, spec.Get("configMapRefs"))
	r.addTopic(t)
}

// applyConfigMaps overrides a topic's own configs with its ConfigMaps, as Jikkou does. No ConfigMap takes precedence
// over another.
func (r *reader) applyConfigMaps(t *format.Topic, refs yamlnode.Field) {
	var common []nodeconfig.Entry
	partial := refs.Partial()
	for _, ref := range refs.Items() {
		entries, why := r.resolveShared(r.configMaps, ref, "ConfigMap")
		common = mergeUnordered(common, entries, "two of the topic's ConfigMaps set it")
		partial = cmp.Or(partial, why)
	}
	for _, e := range common {
		if i := indexOf(t.Entries, e.Key); i >= 0 {
			if own := t.Entries[i]; own.Value != e.Value && own.Unknown == "" && e.Unknown == "" {
				noteOverruled(t, own.Line, own.Key,
					"Jikkou lets the ConfigMap in configMapRefs override the topic's own configs")
			}
			t.Entries = slices.Delete(t.Entries, i, i+1)
		}
	}
	if partial != "" && refs.Exists() {
		markUnknown(t.Entries, partial)
	}
	t.Entries = append(t.Entries, common...)
	t.Partial = cmp.Or(t.Partial, partial)
}

func noteOverruled(t *format.Topic, line int, key, detail string) {
	t.Lines = append(t.Lines, cluster.Line{File: t.File, Line: line, Key: key, Problem: cluster.Overruled, Detail: detail})
}

// unlessDefault returns nil for -1, which asks for the cluster's default.
func unlessDefault(e *nodeconfig.Entry) *nodeconfig.Entry {
	if e != nil && e.Value == "-1" {
		return nil
	}
	return e
}

// mergeMaps copies over into under, and returns the result.
func mergeMaps(under, over map[string]string) map[string]string {
	if under == nil {
		return over
	}
	maps.Copy(under, over)
	return under
}
