package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"
)

// enumValues holds the constants of each string type, such as cluster.Tier. Reflection cannot list them.
type enumValues map[string][]any

// readEnums reads the source of the packages in some folders.
func readEnums(root string, dirs ...string) (enumValues, error) {
	enums := enumValues{}
	for _, dir := range dirs {
		paths, err := filepath.Glob(filepath.Join(root, dir, "*.go"))
		if err != nil {
			return nil, err
		}
		for _, source := range paths {
			if strings.HasSuffix(source, "_test.go") {
				continue
			}
			file, err := parser.ParseFile(token.NewFileSet(), source, nil, parser.SkipObjectResolution)
			if err != nil {
				return nil, err
			}
			for node := range ast.Preorder(file) {
				if spec, ok := node.(*ast.ValueSpec); ok {
					enums.add(path.Base(dir), spec)
				}
			}
		}
	}
	return enums, nil
}

func (enums enumValues) add(pkg string, spec *ast.ValueSpec) {
	name, ok := spec.Type.(*ast.Ident)
	if !ok {
		return
	}
	for _, value := range spec.Values {
		if literal, ok := value.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			word, _ := strconv.Unquote(literal.Value) // the parser has checked it
			enums[pkg+"."+name.Name] = append(enums[pkg+"."+name.Name], word)
		}
	}
}

// schemaFor returns the schema of a type that has constants, or nil.
func (enums enumValues) schemaFor(t reflect.Type) *jsonschema.Schema {
	if list := enums[t.String()]; list != nil {
		return &jsonschema.Schema{Type: "string", Enum: list}
	}
	return nil
}
