// Package topicfiles reads the topic definitions of topicctl, Jikkou, JulieOps and kafka-gitops.
package topicfiles

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// Format reads topics, and the ConfigMaps and plans that they take settings from.
type Format struct{}

// Name returns "topic-file".
func (Format) Name() string { return "topic-file" }

type kind int

const (
	otherKind kind = iota
	topicctlTopic
	jikkouTopic
	jikkouList
	jikkouConfigMap
	julieDescriptor
	juliePlans
	gitopsState
	// jikkouOther is a Kafka resource that is not read, such as an ACL or a quota.
	jikkouOther
	// jikkouTypo is almost a topic or a list of topics.
	jikkouTypo
)

// contentPatterns distinguish a tool's file from other files that have the same top-level keys.
var contentPatterns = map[kind]*regexp.Regexp{
	topicctlTopic: regexp.MustCompile(`\b(replicationFactor|retentionMinutes)` + colon),
	gitopsState: regexp.MustCompile(`(?s)\bpartitions` + colon + `.*\breplication` + colon +
		`|\breplication` + colon + `.*\bpartitions` + colon),
	julieDescriptor: regexp.MustCompile(`topics` + colon),
	juliePlans: regexp.MustCompile(`(?s)\bconfig` + colon +
		`.*\b(\w+\.(ms|bytes|policy|replicas)|replication\.factor|num\.partitions|compression\.type)` + colon),
}

// colon ends a key, which may be in quotes.
const colon = `["']? *:`

var jikkouVersion = regexp.MustCompile(`^(kafka|core)\.jikkou\.io/`)

var jikkouKinds = map[string]kind{"KafkaTopic": jikkouTopic, "KafkaTopicList": jikkouList, "ConfigMap": jikkouConfigMap}

// kindOf returns a document's kind, judging by its top-level keys.
func kindOf(top map[string]string) kind {
	has := func(key string) bool { _, ok := top[key]; return ok }
	jikkouKind := jikkouKinds[top["kind"]]
	_, typo := findJikkouTypo(top)
	switch {
	case jikkouKind != otherKind && jikkouVersion.MatchString(top["apiVersion"]):
		return jikkouKind
	case typo != "":
		return jikkouTypo
	case strings.HasPrefix(top["apiVersion"], jikkouGroup+"/"):
		return jikkouOther
	case has("apiVersion"):
		return otherKind
	case has("meta") && has("spec"):
		return topicctlTopic
	case has("context") && (has("projects") || has("special_topics")):
		return julieDescriptor
	case has("plans") && len(top) == 1:
		return juliePlans
	case has("topics") && !slices.ContainsFunc(slices.Collect(maps.Keys(top)), isForeignToGitops):
		return gitopsState
	}
	return otherKind
}

// Claims reports whether a file has the top-level keys of one of the tools.
func (Format) Claims(file source.File) bool {
	text := file.Text
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	hasHint := slices.ContainsFunc([]string{"ikkou", "KafkaTopic", "replication", "retentionMinutes", "plans"}, has) ||
		has("context") && has("topics")
	return hasHint && yamlnode.LooksLikeYAML(file.Path, text) && isTopicFile(text)
}

// isTopicFile reports whether a text, which may be broken YAML, has a document of a supported kind.
func isTopicFile(text []byte) bool {
	return slices.ContainsFunc(yamlnode.Outline(text), func(top map[string]string) bool {
		k := kindOf(top)
		return k != otherKind && k != jikkouOther && (contentPatterns[k] == nil || contentPatterns[k].Match(text))
	})
}

// reader gathers the topics of all files.
type reader struct {
	format.Result
	configMaps, plans settingsByName
	// unnamed counts, for each file, the topics whose names are templated.
	unnamed map[string]int
}

// document is a YAML document, with its kind.
type document struct {
	yamlnode.Document
	kind kind
	// target is the file's path with links resolved.
	target string
	// isUsed means that the document was read, or that a topic has taken settings from it.
	isUsed bool
}

// Read returns the topics of all the files.
func (Format) Read(files []source.File, _ format.Tree) format.Result {
	r := reader{configMaps: settingsByName{}, plans: settingsByName{}, unnamed: map[string]int{}}
	byFile := make([][]*document, len(files))
	for i, file := range files {
		byFile[i] = r.parseFile(file)
	}
	for _, doc := range slices.Concat(byFile...) {
		r.read(doc)
	}
	for _, docs := range byFile {
		r.leaveRest(docs)
	}
	return r.Result
}

// parseFile returns a file's documents, and indexes the ConfigMaps and plans among them.
func (r *reader) parseFile(file source.File) (docs []*document) {
	for _, parsed := range yamlnode.Read(file.Path, file.Text) {
		// A duplicate key in another tool's document is not kafvet's to report.
		if parsed.Err != nil && (!parsed.HasDuplicateKey || isTopicFile(parsed.Written())) {
			r.Errors = append(r.Errors, parsed.Err)
		}
		doc := &document{Document: parsed, kind: kindOf(parsed.TopKeys()), target: file.Target}
		doc.Field = doc.AssumePresent()
		docs = append(docs, doc)
		switch doc.kind {
		case jikkouConfigMap:
			r.configMaps.add(doc.Get("metadata", "name").Literal(), sharedSettings{doc.Get("data"), doc})
		case juliePlans:
			for _, plan := range doc.Get("plans").Members() {
				r.plans.add(plan.Key, sharedSettings{plan.Get("config"), doc})
			}
		}
	}
	return docs
}

func (r *reader) read(doc *document) {
	switch doc.kind {
	case topicctlTopic:
		if !r.readTopicctl(doc.Field) {
			return
		}
	case jikkouTopic:
		r.readJikkouTopic(doc.Field, doc.Field)
	case jikkouList:
		r.readJikkouList(doc.Field)
	case julieDescriptor:
		r.readJulie(doc.Field)
	case gitopsState:
		r.readGitops(doc.Field)
	case jikkouOther:
		r.noteUnread("Jikkou's resources other than topics are not judged", doc.Field)
	case jikkouTypo:
		key, message := findJikkouTypo(doc.TopKeys())
		r.Errors = append(r.Errors, doc.Get(key).Errorf("%s", message))
	default:
		return
	}
	doc.isUsed = true
	if doc.TopLevelOnly {
		r.noteTemplate(doc.Field, "the template is not YAML until it is rendered")
	}
}

// leaveRest passes the unused documents of a file to [format.Result.AddUnreadRest].
func (r *reader) leaveRest(docs []*document) {
	var rest []yamlnode.Span
	for _, doc := range docs {
		if !doc.isUsed {
			rest = append(rest, doc.Span)
		}
	}
	if rest != nil {
		r.AddUnreadRest(docs[0].Path(), docs[0].Excerpt(rest...))
	}
}

// noteUnread records the fields as unread, except for empty ones. They must all be in one file.
func (r *reader) noteUnread(reason string, fields ...yamlnode.Field) {
	fields = slices.DeleteFunc(fields, func(f yamlnode.Field) bool { return len(f.Items())+len(f.Members()) == 0 })
	if len(fields) == 0 {
		return
	}
	var spans []yamlnode.Span
	for _, f := range fields {
		spans = append(spans, f.Spans(f.Node)...)
	}
	first := fields[0]
	r.Unread = append(r.Unread, format.Unread{
		File: first.Path(), Line: first.Line, Reason: reason, Text: first.Excerpt(spans...),
	})
}

func (r *reader) noteTemplate(f yamlnode.Field, what string) {
	r.Unread = append(r.Unread, format.Unread{File: f.Path(), Line: f.Line, Reason: what + "; check the rendered output"})
}

// noteLoop records a topic that a template repeats, as it stands for topics that are not known.
func (r *reader) noteLoop(topic yamlnode.Field) {
	if topic.InLoop() {
		r.noteTemplate(topic, "a template makes topics in a loop")
	}
}

// newTopic returns a topic, given the fields that declare it, name it and hold its settings. If they are malformed, it
// records an error and returns false.
func (r *reader) newTopic(f, name, settings yamlnode.Field) (format.Topic, bool) {
	r.noteLoop(f)
	switch {
	case name.Text() == "" && name.Unknown() == "":
		r.Errors = append(r.Errors, name.Errorf("the topic has no name"))
	case settings.Exists() && !settings.IsMapping() && settings.Unknown() == "":
		r.Errors = append(r.Errors, settings.Errorf("%s must be a mapping", settings.Key))
	default:
		return format.Topic{
			Name: name.Literal(), File: f.Path(), Line: f.Line, Entries: settings.Entries(), Partial: settings.Partial(),
		}, true
	}
	return format.Topic{}, false
}

// addTopic adds a topic to the result. If its name is not known, it is named after its file.
func (r *reader) addTopic(t format.Topic) {
	if t.Name == "" {
		r.unnamed[t.File]++
		t.Name = fmt.Sprintf("%s#%d", t.File, r.unnamed[t.File])
	}
	r.Topics = append(r.Topics, t)
}
