// Package policy loads, checks and evaluates Rego rules, built-in and users' alike.
package policy

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"

	"github.com/kafvet/kafvet/internal/textfile"
)

// Set is the rules, ready to run.
type Set struct {
	// Programs are sorted by id.
	Programs []*Program
	// Tests holds the source of the user's tests, by file.
	Tests map[string]string

	texts map[string]string // by file
	data  any               // the user's
	// modules are by file. Those of built-in rules have only their METADATA, unless a user's policy refers to one.
	modules map[string]*ast.Module
	// compiler has the user's modules and the library. It is nil if the user has no modules.
	compiler *ast.Compiler
	store    storage.Store
}

// Program is a rule and its code.
type Program struct {
	Rule
	// Reads are the settings that a user's rule takes straight from the
	// document, where a missing value would pass unnoticed.
	Reads []Read
	// Transient means that the rule judges something that changes by itself, such as leaders or offsets.
	// A review leaves such rules out.
	Transient bool
	// NeedsParams means that it is off until the config sets one of its parameters.
	NeedsParams bool

	set     *Set
	pkg     *ast.Package
	defines map[string]bool
	// query is nil until the rule is prepared.
	query *query
}

// IsBuiltin reports whether the rule is one of kafvet's own.
func (p *Program) IsBuiltin() bool { return p.File == "" }

// ReadsTopics reports whether the rule has been prepared, and can read the topics.
func (p *Program) ReadsTopics() bool { return p.query != nil && p.query.reads.member("topics") != nil }

// Load returns the built-in rules and those in the user's folders and files.
// A user's policy that could never run is an error.
func Load(policyPaths, dataPaths []string) (*Set, error) {
	s := newSet()
	var userFiles []parsedFile
	var readErr error
	for _, path := range policyPaths {
		if userFiles, readErr = s.readPath(userFiles, path); readErr != nil {
			break
		}
	}
	err := s.addBuiltins(slices.ContainsFunc(userFiles, func(p parsedFile) bool { return mayReadBuiltinRules(p.module) }))
	for _, file := range userFiles {
		err = cmp.Or(err, s.add(file))
	}
	if err = cmp.Or(err, readErr); err != nil {
		return nil, err
	}
	if s.data, err = readData(dataPaths); err != nil {
		return nil, err
	}
	slices.SortFunc(s.Programs, func(a, b *Program) int { return cmp.Compare(a.ID, b.ID) })
	s.store = inmem.NewFromObjectWithOpts(map[string]any{"user": s.data}, inmem.OptReturnASTValuesOnRead(true))
	if len(userFiles) == 0 {
		return s, nil // it is not yet known which rules will apply
	}
	return s, s.compile()
}

func newSet() *Set {
	return &Set{Tests: map[string]string{}, texts: map[string]string{}, modules: map[string]*ast.Module{}}
}

// Program returns the rule with an id, or nil.
func (s *Set) Program(id string) *Program {
	if i := slices.IndexFunc(s.Programs, func(p *Program) bool { return p.ID == id }); i >= 0 {
		return s.Programs[i]
	}
	return nil
}

func isPolicyFile(path string) bool {
	return strings.HasSuffix(path, ".rego") && !strings.HasSuffix(path, "_test.rego")
}

// readPath appends the policies in a folder or a file to a list, and keeps the tests that are there.
func (s *Set) readPath(files []parsedFile, root string) ([]parsedFile, error) {
	if info, err := os.Stat(root); err == nil && info.IsDir() {
		root += string(filepath.Separator) // so that the walk follows a link
	}
	found := false
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.IsDir() || !strings.HasSuffix(path, ".rego"):
			return nil
		case isBuiltinFile(textfile.DisplayPath(path)):
			return fmt.Errorf("%s: names that start with %s are kafvet's own", textfile.DisplayPath(path), builtinPrefix)
		}
		read := textfile.ReadRegular
		if path == root {
			read = func(path string) ([]byte, error) { return textfile.Read(path, textfile.MaxSize) }
		}
		data, err := read(path)
		if err != nil {
			return err
		}
		source := textfile.Decode(data)
		if !isPolicyFile(path) {
			s.Tests[textfile.DisplayPath(path)] = string(source)
			return nil
		}
		files = append(files, parse(textfile.DisplayPath(path), source))
		found = true
		return nil
	})
	if err == nil && !found {
		err = fmt.Errorf("%s: no .rego policy there", textfile.DisplayPath(root))
	}
	return files, textfile.ReadError(err)
}

// parsedFile is a policy file, with its module or why it has none.
type parsedFile struct {
	file, text string
	module     *ast.Module
	err        error
}

func parse(file string, source []byte) parsedFile {
	return parseWith(file, source, !isLibraryFile(file))
}

// parseWith parses a file, and its METADATA only if asked to, as only a rule's METADATA is used.
func parseWith(file string, source []byte, metadata bool) parsedFile {
	p := parsedFile{file: file, text: strings.ReplaceAll(string(source), "\r\n", "\n")}
	options := ast.ParserOptions{ProcessAnnotation: metadata, Capabilities: capabilities()}
	if p.module, p.err = ast.ParseModuleWithOpts(file, p.text, options); p.err != nil {
		p.err = firstError(file, p.err)
	}
	return p
}

func (s *Set) add(p parsedFile) error {
	file, module := p.file, p.module
	if p.err != nil || s.modules[file] != nil {
		return p.err
	}
	s.texts[file] = p.text
	s.modules[file] = module
	id := ruleID(module.Package)
	if id == "" {
		return nil
	}
	program := s.Program(id)
	switch {
	case program == nil:
		program = &Program{
			Rule: Rule{ID: id, Title: id, Severity: Error}, set: s, pkg: module.Package, defines: map[string]bool{},
		}
		if !isBuiltinFile(file) {
			program.File = file
		}
		s.Programs = append(s.Programs, program)
	case program.IsBuiltin():
		return errorAt(module.Package.Location, "%s is a built-in rule; give yours another package name", id)
	case !program.pkg.Equal(module.Package):
		return errorAt(module.Package.Location, "%s already has a rule with the id %s", program.File, id)
	}
	return cmp.Or(program.recordDefinitions(module), program.readMetadata(module))
}

// recordDefinitions records the names that one of the rule's modules defines.
func (p *Program) recordDefinitions(module *ast.Module) error {
	for _, rule := range module.Rules {
		name := rule.Head.Ref()[0].String()
		isSet := rule.Head.RuleKind() == ast.MultiValue && len(rule.Head.Ref()) <= 1
		if (name == "findings" || name == "unknown") && !isSet {
			return errorAt(rule.Location, "%s must be a set: write `%s contains {...} if { ... }`", name, name)
		}
		p.defines[name] = true
	}
	return nil
}

// checkReachable refuses a user's module that nothing would ever evaluate.
func (s *Set) checkReachable(usedFiles map[string]bool) error {
	for _, file := range slices.Sorted(maps.Keys(s.modules)) {
		module := s.modules[file]
		id, path := ruleID(module.Package), strings.TrimPrefix(module.Package.Path.String(), "data.")
		looksLikeRule := slices.ContainsFunc(module.Rules, func(r *ast.Rule) bool {
			return slices.Contains([]string{"findings", "deny", "violation", "warn"}, r.Head.Ref()[0].String())
		})
		switch {
		case isBuiltinFile(file):
		case id != "" && !s.Program(id).defines["findings"]:
			return errorAt(module.Package.Location, "package %s defines no `findings`, so it would never report anything", path)
		case id != "":
		case path == "kafvet.lib" || path == "user" || strings.HasPrefix(path, "user."):
			return errorAt(module.Package.Location, "package %s is kafvet's own; choose another name", path)
		case looksLikeRule || !usedFiles[file]:
			return errorAt(module.Package.Location,
				"package %s would never run: a rule's package is kafvet.rules.NAME, and a helper must be used by a rule", path)
		}
	}
	return nil
}

// firstError returns the first of OPA's errors, as file:line: message.
func firstError(file string, err error) error {
	list, ok := errors.AsType[ast.Errors](err)
	if one, isOne := errors.AsType[*ast.Error](err); isOne && !ok {
		list = ast.Errors{one}
	}
	if len(list) == 0 || list[0].Location == nil {
		return fmt.Errorf("%s: %s", file, strings.Join(strings.Fields(err.Error()), " "))
	}
	if list[0].Message == ast.ErrMaxParsingRecursionDepthExceeded.Error() {
		return errorAt(list[0].Location,
			"brackets or operators nest past the parser's limit of %d steps; split the expression",
			ast.DefaultMaxParsingRecursionDepth)
	}
	return errorAt(list[0].Location, "%s", strings.Join(strings.Fields(list[0].Message), " "))
}
