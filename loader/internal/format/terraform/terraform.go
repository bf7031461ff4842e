// Package terraform reads the Kafka topics, ACLs and clusters that Terraform modules and plans declare.
//
// Evaluating a module and decoding a plan both give [resource] values, which then become topics and clusters. The
// package consults no provider, state or environment, so a value that only those could supply is unknown.
package terraform

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// Format reads modules, and the plans that `terraform show -json` prints.
type Format struct {
	// Values are the tfvars files that the user has picked.
	Values *render.Values
}

// Name returns "terraform".
func (Format) Name() string { return "terraform" }

const (
	stdin       = source.StdinName
	judgedTypes = `((confluent_|aiven_)?kafka_(topic|acl)|kafka_quota|aiven_kafka(_native_acl)?|` +
		`confluent_kafka_cluster(_config)?|aws_msk_((serverless_)?cluster|configuration|topic))`
)

// lineStart matches the start of a line and its indent. It also matches after a lone CR, so that such a file is parsed
// and gets Terraform's error.
const lineStart = `(?m)(?:^|\r)[ \t]*`

var (
	judgedBlock  = regexp.MustCompile(lineStart + `resource[ \t]+"?` + judgedTypes + `\b`)
	judgedKey    = regexp.MustCompile(`"` + judgedTypes + `"\s*:\s*[{\[]`)
	judgedChange = regexp.MustCompile(`"type"\s*:\s*"` + judgedTypes + `"`)
)

// Claims takes every file of every module, because a Kafka resource may refer to any file of its module.
func (Format) Claims(f source.File) bool {
	if strings.Contains("/"+f.Path, "/.terraform/") {
		return false
	}
	if slices.Contains([]string{".tf", ".tofu", ".tfvars"}, extension(f.Path)) {
		return true
	}
	return isPlan(f.Text) || f.Path == stdin && judgedBlock.Match(f.Text)
}

// extension returns a file's extension, ignoring a final .json.
func extension(name string) string { return path.Ext(strings.TrimSuffix(name, ".json")) }

// reader holds what the modules and plans of one call to [Format.Read] share.
type reader struct {
	tree format.Tree
	// files are the files that Read was given, sorted by path. folders groups the modules' files by folder.
	files       []source.File
	folders     map[string][]source.File
	modules     map[string]*module // by folder
	rootModules []*module
	// values are the tfvars files that the user has picked. givenVars are the paths of all the given tfvars files.
	values    *render.Values
	givenVars []string
	varsFiles map[string]*varsFile // by path
	// waived holds the lines that have a kafvet:ignore comment above them.
	waived map[place]bool
	meter  meter
	result format.Result
	// reported holds the text of each error in the result, so that none is reported twice.
	reported map[string]bool
	// evaluations holds each finished evaluation of a root module.
	evaluations []*evaluation
	// usedBlocks holds the places of the MSK configurations that have an instance.
	usedBlocks map[place]bool
	// unreadQuotas says, by the place of its block, why a quota is not judged.
	unreadQuotas map[place]string
	// onlyUnjudged caches the answers of [reader.hasOnlyUnjudged], by folder.
	onlyUnjudged map[string]bool
	// definitions is built when the first unread block needs it.
	definitions definitions
}

// Read evaluates each root module that leads to a Kafka resource, and decodes each plan.
func (f Format) Read(files []source.File, tree format.Tree) format.Result {
	byPath := func(a, b source.File) int { return cmp.Compare(a.Path, b.Path) }
	r := &reader{
		tree:         tree,
		files:        slices.SortedFunc(slices.Values(files), byPath),
		folders:      map[string][]source.File{},
		modules:      map[string]*module{},
		values:       f.Values,
		varsFiles:    map[string]*varsFile{},
		waived:       map[place]bool{},
		result:       format.Result{Lifecycles: map[string]*format.Lifecycle{}},
		reported:     map[string]bool{},
		usedBlocks:   map[place]bool{},
		unreadQuotas: map[place]string{},
		onlyUnjudged: map[string]bool{},
	}
	for _, f := range files {
		if isVars(f.Path) {
			r.givenVars = append(r.givenVars, f.Path)
		}
		switch {
		case isPlan(f.Text):
			r.readPlan(f)
		case f.Path == stdin:
			r.folders[stdin] = []source.File{f}
		default:
			r.folders[path.Dir(f.Path)] = append(r.folders[path.Dir(f.Path)], f)
		}
	}
	r.rootModules = r.roots()
	for _, root := range r.rootModules {
		r.readRoot(root)
	}
	r.noteUnreadFiles()
	for dir := range r.folders {
		r.recordLifecycle(dir)
	}
	return r.result
}

// roots returns the modules to evaluate: those that have Kafka resources, or call a module that does. It leaves out a
// module that is evaluated as a part of another.
func (r *reader) roots() []*module {
	var relevant []*module
	reachable := map[string]map[string]*module{}
	for _, dir := range slices.Sorted(maps.Keys(r.folders)) {
		if m := r.givenModule(dir); r.leadsToKafka(m) {
			relevant = append(relevant, m)
			reachable[dir] = r.reachable(m)
		}
	}
	return without(relevant, func(m *module) bool {
		return slices.ContainsFunc(relevant, func(caller *module) bool {
			return reachable[caller.dir][m.dir] != nil && reachable[m.dir][caller.dir] == nil
		})
	})
}

// reachable returns a module and every module that it calls, even indirectly, by folder.
func (r *reader) reachable(m *module) map[string]*module {
	seen := map[string]*module{}
	var visit func(*module)
	visit = func(m *module) {
		if seen[m.dir] != nil {
			return
		}
		seen[m.dir] = m
		for _, c := range m.calls {
			visit(r.module(c.dir))
		}
	}
	visit(m)
	return seen
}

func (r *reader) leadsToKafka(m *module) bool {
	for _, called := range r.reachable(m) {
		if len(called.kafkaFiles) > 0 {
			return true
		}
	}
	return false
}

// fail records errors. An error that many instances run into is recorded once.
func (r *reader) fail(errs ...error) {
	for _, err := range errs {
		if text := err.Error(); !r.reported[text] {
			r.reported[text] = true
			r.result.Errors = append(r.result.Errors, err)
		}
	}
}

// place is a line of a file.
type place struct {
	file string
	line int
}

func (p place) position() cluster.Position { return cluster.Position{File: p.file, Line: p.line} }

func (p place) errorf(format string, args ...any) error {
	return textfile.Errorf(p.file, p.line, format, args...)
}
