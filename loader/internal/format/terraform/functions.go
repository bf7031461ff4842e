package terraform

import (
	"errors"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/customdecode"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"github.com/zclconf/go-cty/cty/gocty"
)

// functions are the Terraform functions that depend on nothing but their arguments.
var functions = map[string]function.Function{
	"abs":      stdlib.AbsoluteFunc,
	"ceil":     stdlib.CeilFunc,
	"floor":    stdlib.FloorFunc,
	"max":      stdlib.MaxFunc,
	"min":      stdlib.MinFunc,
	"parseint": stdlib.ParseIntFunc,
	"pow":      stdlib.PowFunc,

	"chomp":       stdlib.ChompFunc,
	"format":      stdlib.FormatFunc,
	"formatlist":  stdlib.FormatListFunc,
	"join":        stdlib.JoinFunc,
	"lower":       stdlib.LowerFunc,
	"regex":       stdlib.RegexFunc,
	"regexall":    stdlib.RegexAllFunc,
	"replace":     untypedFunc(3, replace),
	"split":       stdlib.SplitFunc,
	"substr":      stdlib.SubstrFunc,
	"title":       stdlib.TitleFunc,
	"trim":        stdlib.TrimFunc,
	"trimprefix":  stdlib.TrimPrefixFunc,
	"trimspace":   stdlib.TrimSpaceFunc,
	"trimsuffix":  stdlib.TrimSuffixFunc,
	"upper":       stdlib.UpperFunc,
	"startswith":  predicate(strings.HasPrefix),
	"endswith":    predicate(strings.HasSuffix),
	"strcontains": predicate(strings.Contains),

	"coalesce":     untypedFunc(1, coalesce),
	"coalescelist": stdlib.CoalesceListFunc,
	"compact":      stdlib.CompactFunc,
	"concat":       stdlib.ConcatFunc,
	"contains":     stdlib.ContainsFunc,
	"distinct":     stdlib.DistinctFunc,
	"element":      withLazyArgs(elementAt),
	"flatten":      stdlib.FlattenFunc,
	"keys":         stdlib.KeysFunc,
	"length":       withLazyArgs(whenKnown(1, length)),
	"lookup":       withLazyArgs(whenKnown(2, lookup)),
	"merge":        stdlib.MergeFunc,
	"one":          untypedFunc(1, oneElement),
	"range":        stdlib.RangeFunc,
	"reverse":      stdlib.ReverseListFunc,
	"setproduct":   stdlib.SetProductFunc,
	"setsubtract":  stdlib.SetSubtractFunc,
	"setunion":     stdlib.SetUnionFunc,
	"slice":        stdlib.SliceFunc,
	"sort":         stdlib.SortFunc,
	"values":       stdlib.ValuesFunc,
	"zipmap":       stdlib.ZipmapFunc,
	"list":         untypedFunc(0, legacyList),

	"csvdecode":  stdlib.CSVDecodeFunc,
	"jsondecode": stdlib.JSONDecodeFunc,
	"jsonencode": stdlib.JSONEncodeFunc,
	"yamldecode": ctyyaml.YAMLDecodeFunc,

	"can":      tryfunc.CanFunc,
	"try":      tryfunc.TryFunc,
	"tobool":   stdlib.MakeToFunc(cty.Bool),
	"tonumber": stdlib.MakeToFunc(cty.Number),
	"tostring": stdlib.MakeToFunc(cty.String),
	"tolist":   stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
	"tomap":    stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
	"toset":    stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
}

var (
	unknownFunction = untypedFunc(0, func([]cty.Value) (cty.Value, error) { return cty.DynamicVal, nil })
	errArguments    = errors.New("invalid arguments")
)

// functionsIn returns the functions that an expression calls. Those that are not implemented return an unknown.
func (ev *evaluation) functionsIn(expr hclsyntax.Expression) map[string]function.Function {
	called := map[string]function.Function{}
	_ = hclsyntax.VisitAll(expr, func(n hclsyntax.Node) hcl.Diagnostics {
		if call, ok := n.(*hclsyntax.FunctionCallExpr); ok {
			called[call.Name] = ev.function(call.Name)
		}
		return nil
	})
	return called
}

func (ev *evaluation) function(name string) function.Function {
	if f, ok := functions[name]; ok {
		if estimate := resultWeights[name]; estimate != nil {
			return ev.meter.guard(f, estimate)
		}
		return f
	}
	if name != "file" {
		return unknownFunction
	}
	return untypedFunc(1, func(args []cty.Value) (cty.Value, error) {
		if _, content, ok := ev.readFile(args[0]); ok {
			return cty.StringVal(content), nil
		}
		return cty.DynamicVal, nil
	})
}

// readFile reads a file by its path from the root module, where Terraform runs.
func (ev *evaluation) readFile(relative cty.Value) (name, content string, ok bool) {
	name, ok = asString(relative)
	if !ok || path.IsAbs(name) || strings.HasPrefix(name, "~") || ev.root.dir == stdin {
		return "", "", false
	}
	name = ev.joinPath(ev.root.dir, name)
	file, err := ev.tree.ReadFile(name)
	if err != nil {
		return "", "", false
	}
	if nestsTooDeep(file.Text) {
		ev.fail(place{name, 1}.errorf("the file nests past the limit of %d levels", maxNesting))
		return "", "", false
	}
	ev.used[name] = true
	return name, string(file.Text), true
}

// template parses a template file and binds its variables. why explains any variable that is unknown.
func (s *scope) template(relative, variables cty.Value, why unknownCause) (term, bool) {
	name, content, ok := s.readFile(relative)
	// A template that renders another could render itself.
	if !ok || !isMap(variables) || strings.Contains(content, "templatefile") {
		return term{}, false
	}
	expr, diags := hclsyntax.ParseTemplate([]byte(content), name, hcl.InitialPos)
	if !diags.HasErrors() {
		s.meter.instrument(expr)
	}
	names := map[string]*binding{}
	for name, v := range variables.AsValueMap() {
		names[name] = &binding{value: v, cause: why}
	}
	return term{expr, s.env.with(names), place{name, 1}}, !diags.HasErrors()
}

// untypedFunc makes a function that takes n or more arguments of any type. If one of the first n is unknown, so is the
// result.
func untypedFunc(n int, impl implementation) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{
			Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true,
		},
		Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return whenKnown(n, impl)(args) },
	})
}

type implementation func(args []cty.Value) (cty.Value, error)

func whenKnown(n int, impl implementation) implementation {
	return func(args []cty.Value) (cty.Value, error) {
		if len(args) < n {
			return cty.NilVal, errArguments
		}
		for _, arg := range args[:n] {
			if !arg.IsKnown() {
				return cty.DynamicVal, nil
			}
		}
		return impl(args)
	}
}

// withLazyArgs makes a function that evaluates its own arguments. At each call cty walks through every value that it is
// handed, so a look-up in a large map for each of its entries would take quadratic time.
func withLazyArgs(impl implementation) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Type: customdecode.ExpressionClosureType},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(closures []cty.Value, _ cty.Type) (cty.Value, error) {
			args := make([]cty.Value, len(closures))
			for i, closure := range closures {
				var diags hcl.Diagnostics
				if args[i], diags = customdecode.ExpressionClosureFromVal(closure).Value(); diags.HasErrors() {
					return cty.NilVal, diags
				}
			}
			return impl(args)
		},
	})
}

// elementAt implements element. It handles the common case itself, and leaves the others to stdlib.
func elementAt(args []cty.Value) (cty.Value, error) {
	if len(args) != 2 {
		return cty.NilVal, errArguments
	}
	list := args[0]
	index, err := convert.Convert(args[1], cty.Number)
	if err != nil {
		return cty.NilVal, err
	}
	var at int64
	isList := iterable(list) && (list.Type().IsListType() || list.Type().IsTupleType())
	canIndex := isList && list.LengthInt() > 0 && index.IsKnown()
	if !canIndex || gocty.FromCtyValue(index, &at) != nil || at < 0 {
		return stdlib.Element(list, index)
	}
	return list.Index(cty.NumberIntVal(at % int64(list.LengthInt()))), nil
}

func predicate(holds func(s, part string) bool) function.Function {
	return untypedFunc(2, func(args []cty.Value) (cty.Value, error) {
		s, _ := asString(args[0])
		part, _ := asString(args[1])
		return cty.BoolVal(holds(s, part)), nil
	})
}

// The functions below are missing from stdlib, or behave differently there than in Terraform.

func coalesce(args []cty.Value) (cty.Value, error) {
	for _, arg := range args {
		if !arg.IsNull() && !arg.RawEquals(cty.StringVal("")) {
			return arg, nil
		}
	}
	return cty.NilVal, errArguments
}

func length(args []cty.Value) (cty.Value, error) {
	switch t := args[0].Type(); {
	case t == cty.String:
		return stdlib.Strlen(args[0])
	case t.IsObjectType():
		return cty.NumberIntVal(int64(len(t.AttributeTypes()))), nil
	case iterable(args[0]):
		return args[0].Length(), nil
	}
	return stdlib.Length(args[0])
}

func lookup(args []cty.Value) (cty.Value, error) {
	if v, diags := hcl.Index(args[0], args[1], nil); !diags.HasErrors() {
		return v, nil
	}
	if len(args) != 3 || !isMap(args[0]) {
		return cty.NilVal, errArguments
	}
	return args[2], nil
}

// legacyList is the list function of Terraform 0.14 and earlier.
func legacyList(args []cty.Value) (cty.Value, error) { return cty.TupleVal(args), nil }

func oneElement(args []cty.Value) (cty.Value, error) {
	switch {
	case !iterable(args[0]):
	case !args[0].Length().IsKnown():
		return cty.DynamicVal, nil
	case args[0].LengthInt() == 0:
		return cty.NullVal(cty.DynamicPseudoType), nil
	case args[0].LengthInt() == 1:
		return args[0].AsValueSlice()[0], nil
	}
	return cty.NilVal, errArguments
}

func replace(args []cty.Value) (cty.Value, error) {
	var s [3]string
	for i := range s {
		var ok bool
		if s[i], ok = asString(args[i]); !ok {
			return cty.NilVal, errArguments
		}
	}
	if old := s[1]; len(old) > 1 && old[0] == '/' && old[len(old)-1] == '/' {
		return stdlib.RegexReplace(cty.StringVal(s[0]), cty.StringVal(old[1:len(old)-1]), cty.StringVal(s[2]))
	}
	return cty.StringVal(strings.ReplaceAll(s[0], s[1], s[2])), nil
}
