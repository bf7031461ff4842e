package policy

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/invopop/jsonschema"
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/kafvet/kafvet/cluster"
)

// capabilities deny a policy the network, the clock and randomness.
var capabilities = sync.OnceValue(func() *ast.Capabilities {
	c := ast.CapabilitiesForThisVersion()
	c.AllowNet = []string{}
	// The schema builtins fetch $refs, and no deadline can stop a huge shift.
	denied := []string{"json.match_schema", "json.verify_schema", "bits.lsh"}
	c.Builtins = slices.DeleteFunc(c.Builtins, func(b *ast.Builtin) bool {
		return b.Nondeterministic || slices.Contains(denied, b.Name)
	})
	for _, f := range customFunctions {
		c.Builtins = append(c.Builtins, f.declaration())
	}
	return c
})

// compile compiles the user's modules with the library, and checks them.
func (s *Set) compile() error {
	typeError := make(chan error, 1)
	go func() { typeError <- s.typeCheck(false) }()
	return cmp.Or(s.compileAndAnalyse(), <-typeError)
}

func (s *Set) compileAndAnalyse() error {
	s.compiler = ast.NewCompiler().WithCapabilities(capabilities())
	s.compiler.Compile(s.modulesWithRules())
	if s.compiler.Failed() {
		return firstError("policies", s.compiler.Errors)
	}
	usedFiles := map[string]bool{}
	for _, program := range s.Programs {
		if program.IsBuiltin() {
			continue
		}
		if err := program.analyse(s.data, usedFiles); err != nil {
			return err
		}
		if err := program.prepare(s.compiler, s.store); err != nil {
			return err
		}
	}
	return s.checkReachable(usedFiles)
}

// modulesWithRules leaves out the built-in rules of which only the METADATA has been read.
func (s *Set) modulesWithRules() map[string]*ast.Module {
	modules := maps.Clone(s.modules)
	maps.DeleteFunc(modules, func(file string, m *ast.Module) bool { return isBuiltinFile(file) && len(m.Rules) == 0 })
	return modules
}

// mayReadBuiltinRules reports whether a user's module has a reference that can lead into data.kafvet.rules.
func mayReadBuiltinRules(module *ast.Module) (may bool) {
	if module == nil {
		return false
	}
	var visit func(term *ast.Term) bool
	visit = func(term *ast.Term) bool {
		ref, isRef := term.Value.(ast.Ref)
		if !isRef || !ref.HasPrefix(ast.DefaultRootRef) {
			may = may || term.Equal(ast.DefaultRootDocument)
			return false
		}
		prefix := ref.GroundPrefix()
		may = may || prefix.HasPrefix(rulesRoot) || rulesRoot.HasPrefix(prefix)
		for _, key := range ref[1:] {
			ast.WalkTerms(key, visit)
		}
		return true
	}
	for _, imported := range module.Imports {
		ast.WalkTerms(imported.Path, visit)
	}
	for _, rule := range module.Rules {
		ast.WalkTerms(rule, visit)
		ast.WalkTerms(rule.Head.Ref(), visit) // the walk of a rule leaves out its name and keys
	}
	return may
}

// typeCheck runs OPA's own check against the document's schema. It catches
// values of the wrong type, where analyse catches wrong names.
func (s *Set) typeCheck(strict bool) error {
	anyForValue := func(t reflect.Type) *jsonschema.Schema {
		if t == reflect.TypeFor[cluster.Value]() {
			return &jsonschema.Schema{}
		}
		return nil
	}
	reflector := jsonschema.Reflector{DoNotReference: true, Anonymous: true, Mapper: anyForValue}
	root := reflector.Reflect(input{})
	root.Version = "" // OPA would try to fetch it
	text, err := json.Marshal(root)
	if err != nil {
		return err
	}
	var schema any
	if err := json.Unmarshal(text, &schema); err != nil {
		return err
	}
	schemas := ast.NewSchemaSet()
	schemas.Put(ast.SchemaRootRef, schema) // under InputRootRef it would silently check nothing
	compiler := ast.NewCompiler().WithCapabilities(capabilities()).WithSchemas(schemas).WithStrict(strict)
	compiler.Compile(s.modulesWithRules())
	if compiler.Failed() {
		return firstError("policies", compiler.Errors)
	}
	return nil
}
