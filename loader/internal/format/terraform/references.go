package terraform

import (
	"bytes"
	"maps"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kafvet/kafvet/loader/internal/source"
)

// valueName names a local or a variable. Its kind is "local" or "var".
type valueName struct{ dir, kind, name string }

// definition is a piece of source text that affects a value, with the values that it refers to.
type definition struct {
	text     []byte
	refersTo []valueName
}

// definitions holds all that affects each value: its local or variable block, its tfvars entries, and the module
// arguments that set it.
type definitions map[valueName][]definition

// withReferences returns a block's text, followed by the text of each definition that it depends on, even indirectly.
func (r *reader) withReferences(b *hclsyntax.Block, f source.File) []byte {
	if r.definitions == nil {
		r.definitions = r.findDefinitions()
	}
	texts := [][]byte{b.Range().SliceBytes(f.Text)}
	seen := map[valueName]bool{}
	for queue := bodyReferences(moduleDir(f), b.Body); len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !seen[name] {
			seen[name] = true
			for _, d := range r.definitions[name] {
				texts = append(texts, d.text)
				queue = append(queue, d.refersTo...)
			}
		}
	}
	return bytes.Join(texts, []byte("\n"))
}

func moduleDir(f source.File) string {
	if f.Path == stdin {
		return stdin
	}
	return path.Dir(f.Path)
}

// findDefinitions parses every module again, because a module with no judged resource was not parsed the first time.
func (r *reader) findDefinitions() definitions {
	all := definitions{}
	for _, dir := range slices.Sorted(maps.Keys(r.modules)) {
		for _, f := range r.modules[dir].sources {
			body, err := parseBody(f)
			if err != nil {
				continue
			}
			if isVars(f.Path) {
				attributes, _ := body.JustAttributes()
				all.addAttributes(r.nearestModule(dir), "var", attributes, f)
			}
			for _, b := range body.Blocks {
				r.addDefinitions(all, b, f)
			}
		}
	}
	return all
}

func (r *reader) addDefinitions(all definitions, b *hclsyntax.Block, f source.File) {
	dir := moduleDir(f)
	attributes, _ := b.Body.JustAttributes()
	switch {
	case b.Type == "locals":
		all.addAttributes(dir, "local", attributes, f)
	case b.Type == "variable" && len(b.Labels) == 1:
		name := valueName{dir, "var", b.Labels[0]}
		all[name] = append(all[name], definition{text: b.Range().SliceBytes(f.Text)})
	case localSourceOf(b) != "":
		all.addAttributes(r.joinPath(dir, localSourceOf(b)), "var", attributes, f)
	}
}

// addAttributes records attributes as definitions of the locals or variables of the module in dir.
func (all definitions) addAttributes(dir, kind string, attributes hcl.Attributes, f source.File) {
	define := func(a *hcl.Attribute) definition {
		return definition{a.Range.SliceBytes(f.Text), exprReferences(moduleDir(f), a.Expr)}
	}
	usesEach := func(steps hcl.Traversal) bool { return steps.RootName() == "each" }
	for _, a := range attributes {
		name := valueName{dir, kind, a.Name}
		all[name] = append(all[name], define(a))
		if forEach := attributes["for_each"]; forEach != nil && slices.ContainsFunc(a.Expr.Variables(), usesEach) {
			all[name] = append(all[name], define(forEach))
		}
	}
}

// nearestModule returns the nearest folder, at or above dir, that has more than tfvars files.
func (r *reader) nearestModule(dir string) string {
	for ; dir != path.Dir(dir); dir = path.Dir(dir) {
		if m := r.modules[dir]; m != nil && hasMoreThanVars(m.sources) {
			break
		}
	}
	return dir
}

// bodyReferences returns the locals and variables that a body and its blocks refer to, in a fixed order.
func bodyReferences(dir string, body *hclsyntax.Body) (names []valueName) {
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		names = append(names, exprReferences(dir, body.Attributes[name].Expr)...)
	}
	for _, b := range body.Blocks {
		names = append(names, bodyReferences(dir, b.Body)...)
	}
	return names
}

func exprReferences(dir string, expr hcl.Expression) (names []valueName) {
	for _, steps := range expr.Variables() {
		if kind := steps.RootName(); kind == "var" || kind == "local" {
			names = append(names, valueName{dir, kind, stepKey(steps, 1)})
		}
	}
	return names
}
