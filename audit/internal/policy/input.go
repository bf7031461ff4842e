package policy

import (
	"encoding/json"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/util"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/impact"
)

// input is the shape of Rego's input.
type input struct {
	cluster.Document
	Run Run `json:"run"`
}

// Run holds what a rule needs beside the document. It is never stored.
type Run struct {
	// Params are those of the rule being evaluated.
	Params  map[string]json.RawMessage `json:"params"`
	Waivers []WaiverUse                `json:"waivers,omitzero"`
	// Stop holds the ids of the nodes that the gate is asked about, and Impacts what that would do to each topic.
	Stop    []int32        `json:"stop,omitzero"`
	Impacts []impact.Topic `json:"impacts,omitzero"`
	// Retire is set if those nodes are to be removed permanently.
	Retire []impact.Retiree `json:"retire,omitzero"`
	// WeakBrokers are the brokers that the stop would rely on, and whose disks are too full or could not be read.
	WeakBrokers []impact.WeakBroker `json:"weak_brokers,omitzero"`
	// FailedDisks keep replicas out of sync, however long the gate waits.
	FailedDisks []impact.FailedDisk `json:"failed_disks,omitzero"`
	// Previous is the cluster before the change under review.
	Previous *cluster.Document `json:"previous,omitzero"`
	// Stakes say, by topic, what the running cluster would lose if the topic were deleted.
	Stakes map[string]TopicUsage `json:"stakes,omitzero"`
}

// TopicUsage is how much a running cluster holds in a topic, and who reads it.
type TopicUsage struct {
	// Cluster is the running cluster's name, if that is not the name of the cluster under review.
	Cluster string `json:"cluster,omitempty"`
	// Bytes is the size of the topic's leaders, and OverLimit how much of that exceeds retention.bytes after the change.
	Bytes     *int64 `json:"bytes,omitempty"`
	OverLimit *int64 `json:"over_limit,omitempty"`
	// Groups are the consumer groups that read it. They are absent if the cluster's groups were not read.
	Groups []string `json:"groups,omitzero"`
}

// WaiverUse says whether a waiver is still in force, and whether it matched.
type WaiverUse struct {
	Rule     string `json:"rule"`
	Resource string `json:"resource"`
	Expires  string `json:"expires,omitempty"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Expired  bool   `json:"expired"`
	Matched  bool   `json:"matched"`
	// Judged means that the waiver's rule reached a verdict on everything that the waiver could match.
	Judged bool `json:"judged"`
}

// Input is a document in OPA's terms, made once and shared by some rules. It holds only what they can read.
type Input struct {
	programs      []*Program
	reads         *selection
	document, run ast.Object
	topics        *topicTable
}

// NewInput compiles any of the rules that are not compiled yet, and converts a document for them.
// If a rule fails to compile, its [Program.Eval] returns the error.
func (s *Set) NewInput(doc *cluster.Document, programs []*Program) Input {
	in := newInput(doc, s.selectionsFor(programs)...)
	in.programs = programs
	return in
}

// selectionsFor returns what each of the rules reads.
func (s *Set) selectionsFor(programs []*Program) (reads []*selection) {
	_ = s.Prepare(programs) // Eval returns the error for each rule that has one
	for _, p := range programs {
		if p.query != nil {
			reads = append(reads, p.query.reads)
		}
	}
	return reads
}

// newInput converts what some rules read, given a selection for each.
// Rules that only search the topics get a [topicTable] instead of converted topics.
func newInput(doc *cluster.Document, selections ...*selection) Input {
	documentReads, tableReads := []*selection{{}}, []*selection{{}}
	for _, reads := range selections {
		if usesTopicTable(reads) {
			tableReads = append(tableReads, reads.member("topics").item())
			reads = reads.withoutItemsOf("topics")
		}
		documentReads = append(documentReads, reads)
	}
	in := Input{reads: union(documentReads...), run: ast.NewObject()}
	in.document, _ = convert(doc, in.reads).Value.(ast.Object)
	in.topics = newTopicTable(doc.Topics, union(tableReads...))
	return in
}

// IsFor reports whether the input was made for these rules.
func (in Input) IsFor(programs []*Program) bool {
	return in.document != nil && slices.Equal(in.programs, programs)
}

// WithRun returns the input for a run. Each rule adds its own parameters later.
func (in Input) WithRun(run Run) Input {
	if reads := in.reads.member("run"); reads != nil {
		in.run, _ = convert(run, reads).Value.(ast.Object)
	}
	return in
}

// TopicClasses gives the same number to topics that differ in nothing that some rules read, except in their names.
func (s *Set) TopicClasses(topics []cluster.Topic, programs []*Program) []int {
	reads := union(&selection{}, union(s.selectionsFor(programs)...).member("topics").item())
	delete(reads.named, "name")

	classes, numbers := make([]int, len(topics)), util.NewHasherMap[*ast.Term, int]((*ast.Term).Equal)
	for i, topic := range convertTopics(topics, reads) {
		number, found := numbers.Get(topic)
		if !found {
			number = numbers.Len()
			numbers.Put(topic, number)
		}
		classes[i] = number
	}
	return classes
}

// value returns the input as one rule sees it.
func (in Input) value(reads *selection, params map[string]json.RawMessage) ast.Value {
	value := withMember(in.document, "run", ast.NewTerm(withMember(in.run, "params", convert(params, everything))))
	if topics := ast.InternedTerm("topics"); value.Get(topics) != nil && usesTopicTable(reads) {
		value.Insert(topics, topicsPlaceholder)
	}
	return value
}

// withMember returns a shallow copy of an object, with one member set.
func withMember(object ast.Object, key string, value *ast.Term) ast.Object {
	extended := ast.NewObjectWithCapacity(object.Len() + 1)
	object.Foreach(extended.Insert)
	extended.Insert(ast.StringTerm(key), value)
	return extended
}
