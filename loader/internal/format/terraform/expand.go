package terraform

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// maxInstances is how many resources and module calls a root module may expand to.
const maxInstances = 100_000

// evaluation is the work on one root module.
type evaluation struct {
	*reader
	root      *module
	pass      pass
	instances int
	// refused means that the meter has stopped an expression, and that this has been reported.
	refused   bool
	resources []resource
	// additions are the resources of the [accessPass], once that has run too.
	additions []resource
	moves     []move
	// allProviders are the configurations in the modules that were run.
	allProviders []provider
	// used holds the files of the modules that were run, and those that their functions read.
	used map[string]bool
	// variables holds those of the root module that were looked up.
	variables map[string]bool
	// unset are those of them that have no value.
	unset []string
	// tfvars are the values of all its tfvars files. BrokenVars means that one, which could set any, cannot be parsed.
	tfvars     hclsyntax.Attributes
	brokenVars bool
}

// runPass evaluates the resources that a pass reads.
func (r *reader) runPass(p pass, root *module, varsFiles []string) *evaluation {
	ev := &evaluation{
		reader: r, root: root, pass: p, used: map[string]bool{}, variables: map[string]bool{},
		tfvars: maps.Clone(root.tfvars), brokenVars: root.brokenVars,
	}
	for _, name := range varsFiles {
		f := r.varsFile(name)
		maps.Copy(ev.tfvars, f.attributes)
		if ev.used[name] = true; f.err != nil {
			r.fail(f.err)
			ev.brokenVars = true
		}
	}
	r.meter = meter{}
	(&scope{evaluation: ev, module: root}).ready().run()
	for i := range ev.resources {
		ev.resources[i].owner = firstAddress(ev.resources[i].address, ev.moves)
	}
	return ev
}

// refuse reports the first expression that the meter stops.
func (ev *evaluation) refuse(at place) {
	if !ev.refused {
		ev.refused = true
		ev.fail(at.errorf("the expression is past the limit of %s, so no more of the module is evaluated", ev.meter.exceeded))
	}
}

func (s *scope) run() {
	s.fail(s.module.errs...)
	for _, file := range s.module.files {
		s.used[file] = true
	}
	for _, mv := range s.module.moves {
		s.moves = append(s.moves, move{s.prefix + mv.from, s.prefix + mv.to})
	}
	s.configureProviders()
	for _, block := range s.module.resources {
		kind := block.Labels[0]
		names, lifecycle := s.pass.arguments(kind), lifecycleOf(block)
		if names == nil {
			continue
		}
		for _, in := range s.expand(block) {
			fields := in.env.body(block.Body, names)
			fields.place = in.site
			s.resources = append(s.resources, resource{
				kind:      kind,
				address:   s.prefix + kind + "." + block.Labels[1] + in.subscript,
				alias:     strings.TrimPrefix(path.Ext(addressIn(block.Body, "provider")), "."),
				provider:  s.providerOf(block, in),
				node:      fields,
				block:     placeOf(block.TypeRange),
				backdrop:  s.module.backdrop[block.TypeRange.Filename],
				lifecycle: lifecycle, unexpanded: in.unexpanded || s.unexpandedCall,
			})
		}
	}
	for _, b := range s.module.publicCalls {
		s.callPublic(b)
	}
	for _, c := range s.module.calls {
		s.call(c)
	}
}

func (s *scope) call(c call) {
	called := s.reader.module(c.dir)
	if c.Block == nil || !s.enters(called) {
		return
	}
	if s.isWithin(called) {
		s.fail(placeOf(c.TypeRange).errorf("the module calls itself"))
		return
	}
	for _, in := range s.expand(c.Block) {
		s.enter(called, c.Block, in).run()
	}
}

// isWithin reports whether the scope is of a module, or is called from it.
func (s *scope) isWithin(m *module) bool {
	return s != nil && (s.module.dir == m.dir || s.caller.isWithin(m))
}

// enter returns the scope of an instance of a module block.
func (s *scope) enter(called *module, block *hclsyntax.Block, in instance) *scope {
	args := map[string]term{}
	for name, a := range block.Body.Attributes {
		args[name] = in.env.attribute(a)
	}
	inner := &scope{
		evaluation: s.evaluation, module: called, prefix: s.prefix + "module." + block.Labels[0] + in.subscript + ".",
		caller: s, args: args, site: in.site, passedProviders: in.env.passedProviders(block),
		unexpandedCall: s.unexpandedCall || in.unexpanded,
	}
	return inner.ready()
}

// instance is one of the resources or module calls that a block stands for.
type instance struct {
	env            *env
	key, subscript string
	// site is the line of the root module that best stands for it.
	site place
	// unexpanded means that it stands for all the instances, as they cannot be told.
	unexpanded bool
}

// expand applies a block's for_each or count.
func (s *scope) expand(block *hclsyntax.Block) []instance {
	one := instance{env: s.env, site: placeOf(block.TypeRange)}
	if s.caller != nil {
		one.site = s.site
	}
	if a := block.Body.Attributes["for_each"]; a != nil {
		return s.forEach(one, s.env.attribute(a))
	}
	if a := block.Body.Attributes["count"]; a != nil {
		return s.count(one, s.env.attribute(a))
	}
	return s.admit(1, one.site, one)
}

// admit returns the instances, unless n more would be too many.
func (s *scope) admit(n int, at place, instances ...instance) []instance {
	if n > maxInstances-s.instances {
		s.fail(at.errorf("the module expands to more than %d instances, so this block is not read", maxInstances))
		return nil
	}
	s.instances += n
	return instances
}

func (s *scope) forEach(one instance, collection term) []instance {
	v := collection.value()
	if isSet := iterable(v) && v.Type().IsSetType() && v.IsWhollyKnown(); !isSet && !isMap(v) {
		return s.unexpanded(one, collection, "each.key", "each.value")
	}
	var instances []instance
	for _, el := range collection.elements() {
		in := one
		in.env = s.env.with(map[string]*binding{"each.key": {value: el.key}, "each.value": el.binding})
		in.key, _ = text(el.key)
		in.subscript = subscript(el.key)
		if at := el.source.at; at.file != "" && path.Dir(at.file) == path.Dir(one.site.file) {
			in.site = at
		}
		instances = append(instances, in)
	}
	return s.admit(len(instances), collection.at, instances...)
}

func (s *scope) count(one instance, number term) []instance {
	digits, _ := text(number.value())
	n, err := strconv.Atoi(digits)
	if err != nil || n < 0 {
		return s.unexpanded(one, number, "count.index")
	}
	instances := slices.Repeat(s.admit(n, number.at, one), n)
	for i := range instances {
		index := cty.NumberIntVal(int64(i))
		instances[i].env = s.env.with(map[string]*binding{"count.index": {value: index}})
		instances[i].subscript = subscript(index)
	}
	return instances
}

func (s *scope) unexpanded(one instance, cause term, names ...string) []instance {
	unknown := map[string]*binding{}
	for _, name := range names {
		unknown[name] = &binding{value: cty.DynamicVal, doubt: cause.doubt()}
	}
	one.env, one.unexpanded = s.env.with(unknown), true
	return s.admit(1, cause.at, one)
}

// element is a member of a collection.
type element struct {
	key cty.Value
	*binding
}

func (t term) elements() []element {
	v := t.value()
	if !iterable(v) {
		return nil
	}
	var why doubt
	if !v.IsWhollyKnown() {
		why = t.doubt()
	}
	var elements []element
	items := t.items()
	for key, value := range v.Elements() {
		name, _ := text(key)
		elements = append(elements, element{key, &binding{value: value, source: items[name], doubt: why}})
	}
	return elements
}
