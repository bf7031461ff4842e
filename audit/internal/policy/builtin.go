package policy

import (
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/kafvet/kafvet/internal/parallel"
	"github.com/kafvet/kafvet/policies"
)

// Parsing and compiling are most of the time that a small check takes, and a run needs only
// some of the built-in rules. So only their METADATA is read at first, and the rest on demand.

const builtinPrefix = "builtin:"

func isBuiltin(file string) bool { return strings.HasPrefix(file, builtinPrefix) }

func isLibrary(file string) bool { return strings.HasPrefix(file, builtinPrefix+"lib/") }

// addBuiltins adds the library, and the rules either whole or as far as their package lines.
func (s *Set) addBuiltins(whole bool) error {
	paths, err := fs.Glob(policies.FS, "*/*.rego")
	paths = slices.DeleteFunc(paths, func(path string) bool { return !isPolicy(path) })
	files := parallel.Map(paths, func(path string) parsed {
		source, err := policies.FS.ReadFile(path)
		head := source
		if at := bytes.Index(source, []byte("\npackage kafvet.rules.")); at >= 0 && !whole {
			head = source[:at+1+bytes.IndexByte(source[at+1:], '\n')]
		}
		file := parse(builtinPrefix+path, head)
		file.text, file.err = string(source), cmp.Or(err, file.err)
		return file
	})
	for _, file := range files {
		err = cmp.Or(err, s.add(file))
	}
	return err
}

// Prepare compiles, side by side, those of some rules that have not been.
func (s *Set) Prepare(programs []*Program) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	programs = slices.DeleteFunc(slices.Clone(programs), func(p *Program) bool { return p.query != nil })
	shares := slices.Collect(slices.Chunk(programs, 1+len(programs)/runtime.GOMAXPROCS(0)))
	return cmp.Or(parallel.Map(shares, func(share []*Program) error {
		compiler, err := s.compileBuiltins(share)
		for _, p := range share {
			if err == nil {
				err = p.prepare(compiler)
			}
		}
		return err
	})...)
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
		if err := p.define(body.module); err != nil {
			return nil, err
		}
		modules[file] = body.module
	}
	return s.compileWithLibrary(modules)
}

// compileWithLibrary compiles built-in modules with as much of the library as they, or some names, can reach.
func (s *Set) compileWithLibrary(modules map[string]*ast.Module, names ...string) (*ast.Compiler, error) {
	library := maps.Clone(s.modules)
	maps.DeleteFunc(library, func(file string, _ *ast.Module) bool { return !isLibrary(file) })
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
		case ast.Var: // within the library
			reach(string(word))
		case ast.String: // after lib.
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
		if part.Annotations, part.Comments = nil, nil; len(part.Rules) > 0 {
			modules[file] = &part
		}
	}
	compiler := ast.NewCompiler().WithCapabilities(capabilities()).WithSkipStages(ast.StageCheckTypes) // tests check the types
	if compiler.Compile(modules); compiler.Failed() {
		return nil, firstError("policies", compiler.Errors)
	}
	return compiler, nil
}
