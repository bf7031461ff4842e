package policy

import (
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage/inmem"

	"github.com/kafvet/kafvet/internal/parallel"
	"github.com/kafvet/kafvet/policies"
)

// Parsing and compiling are most of the time that a small check takes, and a run needs only
// some of the built-in rules. So only their METADATA is read at first, and the rest on demand.

const builtinPrefix = "builtin:"

func isBuiltinFile(file string) bool { return strings.HasPrefix(file, builtinPrefix) }

func isLibraryFile(file string) bool { return strings.HasPrefix(file, builtinPrefix+"lib/") }

// The built-in policies are the same in every Set, so a process parses and compiles each only once.
var (
	builtinMetadata = sync.OnceValue(func() []parsedFile { return parseBuiltins(false) })
	wholeBuiltins   = sync.OnceValue(func() []parsedFile { return parseBuiltins(true) })

	compileMu      sync.Mutex            // guards the two maps, and the query of each built-in Program
	ruleQueries    = map[string]*query{} // by rule id
	libraryQueries = map[string]*query{} // by name in the library

	// noData is the store for built-in policies, which do not read the user's data.
	noData = inmem.New()
)

// addBuiltins adds the library and the built-in rules. Unless whole is set, a rule is parsed only to its package line.
func (s *Set) addBuiltins(whole bool) (err error) {
	files := builtinMetadata
	if whole {
		files = wholeBuiltins
	}
	for _, file := range files() {
		err = cmp.Or(err, s.add(file))
	}
	return err
}

func parseBuiltins(whole bool) []parsedFile {
	paths, _ := fs.Glob(policies.FS, "*/*.rego") // it fails only on a bad pattern
	paths = slices.DeleteFunc(paths, func(path string) bool { return !isPolicyFile(path) })
	return parallel.Map(paths, func(path string) parsedFile {
		source, err := policies.FS.ReadFile(path)
		head := source
		if at := bytes.Index(source, []byte("\npackage kafvet.rules.")); at >= 0 && !whole {
			head = source[:at+1+bytes.IndexByte(source[at+1:], '\n')]
		}
		file := parse(builtinPrefix+path, head)
		file.text = string(source)
		file.err = cmp.Or(err, file.err)
		return file
	})
}

// Prepare compiles, in parallel, those of the rules that are not compiled yet.
func (s *Set) Prepare(programs []*Program) error {
	compileMu.Lock()
	defer compileMu.Unlock()
	for _, p := range programs {
		if p.query == nil {
			p.query = ruleQueries[p.ID]
		}
	}
	programs = slices.DeleteFunc(slices.Clone(programs), func(p *Program) bool { return p.query != nil })
	batches := slices.Collect(slices.Chunk(programs, 1+len(programs)/runtime.GOMAXPROCS(0)))
	errs := parallel.Map(batches, func(batch []*Program) error {
		compiler, err := s.compileBuiltins(batch)
		for _, p := range batch {
			if err == nil {
				err = p.prepare(compiler, noData)
			}
		}
		return err
	})
	for _, p := range programs {
		ruleQueries[p.ID] = p.query
	}
	return cmp.Or(errs...)
}

// compileBuiltins parses the bodies of some built-in rules, and compiles them together.
func (s *Set) compileBuiltins(programs []*Program) (*ast.Compiler, error) {
	modules := map[string]*ast.Module{}
	for _, p := range programs {
		file := p.pkg.Location.File
		body := parseWith(file, []byte(s.texts[file]), false)
		if body.err != nil {
			return nil, body.err
		}
		if err := p.recordDefinitions(body.module); err != nil {
			return nil, err
		}
		modules[file] = body.module
	}
	return s.compileWithLibrary(modules)
}

// compileWithLibrary compiles built-in modules with the part of the library that they, or the named rules, can reach.
func (s *Set) compileWithLibrary(modules map[string]*ast.Module, names ...string) (*ast.Compiler, error) {
	library := maps.Clone(s.modules)
	maps.DeleteFunc(library, func(file string, _ *ast.Module) bool { return !isLibraryFile(file) })
	definitions := map[string][]*ast.Rule{}
	for _, module := range library {
		for _, rule := range module.Rules {
			name := rule.Head.Ref()[0].String()
			definitions[name] = append(definitions[name], rule)
		}
	}
	reached := map[*ast.Rule]bool{}
	var reach func(name string)
	follow := func(term *ast.Term) bool {
		switch word := term.Value.(type) {
		case ast.Var: // a reference within the library
			reach(string(word))
		case ast.String: // the NAME in lib.NAME
			reach(string(word))
		}
		return false
	}
	reach = func(name string) {
		for _, rule := range definitions[name] {
			if !reached[rule] {
				reached[rule] = true
				ast.WalkTerms(rule, follow)
			}
		}
	}
	for _, name := range names {
		reach(name)
	}
	for _, module := range modules {
		ast.WalkTerms(module, follow)
	}
	for file, module := range library {
		part := *module
		part.Rules = slices.DeleteFunc(slices.Clone(module.Rules), func(rule *ast.Rule) bool { return !reached[rule] })
		part.Annotations, part.Comments = nil, nil
		if len(part.Rules) > 0 {
			modules[file] = &part
		}
	}
	// The tests check the types of built-in rules, so a run need not.
	compiler := ast.NewCompiler().WithCapabilities(capabilities()).WithSkipStages(ast.StageCheckTypes)
	compiler.Compile(modules)
	if compiler.Failed() {
		return nil, firstError("policies", compiler.Errors)
	}
	return compiler, nil
}
