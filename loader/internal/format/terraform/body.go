package terraform

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// body evaluates the named attributes and blocks, or all if there are no names.
func (e *env) body(body *hclsyntax.Body, names []string) *node {
	wanted := func(name string) bool { return names == nil || slices.Contains(names, name) }
	n := &node{place: placeOf(body.SrcRange), fields: map[string]*node{}}
	for name, a := range body.Attributes {
		switch {
		case !wanted(name):
		case name == "server_properties":
			n.fields[name] = e.attribute(a).textNode()
		default:
			n.fields[name] = e.attribute(a).node().withKeyAt(placeOf(a.NameRange))
		}
	}
	for _, b := range body.Blocks {
		name := blockType(b)
		if !wanted(name) {
			continue
		}
		for _, block := range e.blocks(b) {
			if n.fields[name] == nil {
				n.fields[name] = &node{place: block.place}
			}
			n.fields[name].list = append(n.fields[name].list, block)
		}
	}
	return n
}

// blockType returns the type of a block, or of those that a dynamic block makes.
func blockType(b *hclsyntax.Block) string {
	if b.Type == "dynamic" && len(b.Labels) == 1 {
		return b.Labels[0]
	}
	return b.Type
}

// blocks evaluates a block, or those that a dynamic block makes.
func (e *env) blocks(b *hclsyntax.Block) []*node {
	forEach := b.Body.Attributes["for_each"]
	if b.Type != "dynamic" || forEach == nil || len(b.Body.Blocks) != 1 {
		return []*node{e.body(b.Body, nil)}
	}
	collection := e.attribute(forEach)
	if !iterable(collection.value()) {
		return []*node{{place: collection.at, unknownCause: collection.whyUnknown(), enclosing: collection}}
	}
	var blocks []*node
	iterator := cmp.Or(addressIn(b.Body, "iterator"), blockType(b))
	for _, el := range collection.elements() {
		inner := e.with(map[string]*binding{iterator + ".key": {value: el.key}, iterator + ".value": el.binding})
		blocks = append(blocks, inner.body(b.Body.Blocks[0].Body, nil))
	}
	return blocks
}

func (t term) node() *node { return t.nodeFor(t.value(), t) }

// nodeFor turns v, the term's value, into a node that has the place of each part. A part that cannot be traced gets the
// place of outer, the nearest term around it.
func (t term) nodeFor(v cty.Value, outer term) *node {
	if v.IsNull() {
		return nil
	}
	if t.expr != nil {
		t = t.resolve()
		outer = t
	}
	n := &node{place: outer.at}
	if !iterable(v) {
		var ok bool
		n.source = t
		if n.text, ok = asString(v); !ok {
			n.unknownCause, n.enclosing = outer.whyUnknown(), outer
			t.addKnownFields(n)
		}
		return n
	}
	if v.Type().IsSetType() && !v.IsWhollyKnown() {
		n.unknownCause, n.enclosing = outer.whyUnknown(), outer
		return n
	}
	items := t.items()
	if isMap(v) {
		n.fields = map[string]*node{}
	}
	for key, value := range v.Elements() {
		name, _ := asString(key)
		part := items[name].nodeFor(value, outer)
		if isMap(v) {
			n.fields[name] = part.withKeyAt(items[name].at)
		} else {
			n.list = append(n.list, part)
		}
	}
	return n
}

// addKnownFields gives an unknown map the fields that can still be worked out from its expression.
func (t term) addKnownFields(n *node) {
	fields := map[string]*node{}
	// An unknown key or argument could replace any field that comes before it.
	markEarlierUnknown := func(d unknownCause) {
		for key, field := range fields {
			if field != nil {
				fields[key] = &node{place: field.place, keyAt: field.keyAt, unknownCause: d}
			}
		}
	}
	switch e := t.expr.(type) {
	case *hclsyntax.ObjectConsExpr:
		n.unknownCause = unknownCause{}
		for _, item := range e.Items {
			if key, ok := asString(t.sub(item.KeyExpr).value()); ok {
				at := placeOf(item.KeyExpr.Range())
				fields[key] = term{item.ValueExpr, t.env, at}.node().withKeyAt(at)
			} else {
				n.unknownCause = t.sub(item.KeyExpr).whyUnknown()
				markEarlierUnknown(n.unknownCause)
			}
		}
		n.fields = fields
	case *hclsyntax.FunctionCallExpr:
		if e.Name != "merge" || e.ExpandFinal {
			return
		}
		for _, arg := range e.Args {
			if part := t.sub(arg).node(); part != nil {
				if part.reason != "" {
					markEarlierUnknown(part.unknownCause)
				}
				maps.Copy(fields, part.fields)
			}
		}
		n.fields = fields
	}
}
