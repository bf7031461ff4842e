package terraform

import (
	"path"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// maxInstances is how many resources and module calls a root module may expand to.
const maxInstances = 100_000

// instance is one of the resources or module calls that a block stands for.
type instance struct {
	env            *env
	key, subscript string
	// site is the line of the root module at which the instance is reported.
	site place
	// unexpanded means that the block's instances are unknown, so this one stands for all of them.
	unexpanded bool
}

// expand applies a block's for_each or count.
func (s *scope) expand(block *hclsyntax.Block) []instance {
	base := instance{env: s.env, site: placeOf(block.TypeRange)}
	if s.caller != nil {
		base.site = s.site
	}
	if a := block.Body.Attributes["for_each"]; a != nil {
		return s.forEach(base, s.env.attribute(a))
	}
	if a := block.Body.Attributes["count"]; a != nil {
		return s.count(base, s.env.attribute(a))
	}
	return s.reserve(1, base.site, base)
}

// reserve counts n more instances against maxInstances. It returns the instances, or nil if they do not fit.
func (s *scope) reserve(n int, at place, instances ...instance) []instance {
	if n > maxInstances-s.instances {
		s.fail(at.errorf("the module expands to more than %d instances, so this block is not read", maxInstances))
		return nil
	}
	s.instances += n
	return instances
}

func (s *scope) forEach(base instance, collection term) []instance {
	v := collection.value()
	isSet := iterable(v) && v.Type().IsSetType() && v.IsWhollyKnown()
	if !isSet && !isMap(v) {
		return s.unexpanded(base, collection, "each.key", "each.value")
	}
	var instances []instance
	for _, el := range collection.elements() {
		in := base
		in.env = s.env.with(map[string]*binding{"each.key": {value: el.key}, "each.value": el.binding})
		in.key, _ = asString(el.key)
		in.subscript = subscript(el.key)
		if at := el.source.at; at.file != "" && path.Dir(at.file) == path.Dir(base.site.file) {
			in.site = at
		}
		instances = append(instances, in)
	}
	return s.reserve(len(instances), collection.at, instances...)
}

func (s *scope) count(base instance, number term) []instance {
	digits, _ := asString(number.value())
	n, err := strconv.Atoi(digits)
	if err != nil || n < 0 {
		return s.unexpanded(base, number, "count.index")
	}
	instances := slices.Repeat(s.reserve(n, number.at, base), n)
	for i := range instances {
		index := cty.NumberIntVal(int64(i))
		instances[i].env = s.env.with(map[string]*binding{"count.index": {value: index}})
		instances[i].subscript = subscript(index)
	}
	return instances
}

// unexpanded returns the one instance that stands for a block whose count or for_each is unknown.
func (s *scope) unexpanded(base instance, cause term, names ...string) []instance {
	unknown := map[string]*binding{}
	for _, name := range names {
		unknown[name] = &binding{value: cty.DynamicVal, cause: cause.whyUnknown()}
	}
	base.env = s.env.with(unknown)
	base.unexpanded = true
	return s.reserve(1, cause.at, base)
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
	var why unknownCause
	if !v.IsWhollyKnown() {
		why = t.whyUnknown()
	}
	var elements []element
	items := t.items()
	for key, value := range v.Elements() {
		name, _ := asString(key)
		elements = append(elements, element{key, &binding{value: value, source: items[name], cause: why}})
	}
	return elements
}
