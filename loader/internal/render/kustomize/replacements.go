package kustomize

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/utils"

	"github.com/kafvet/kafvet/loader/internal/render/yamltree"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// replacementWrites returns what the replacement in t.steps[index] writes to a resource, in that resource's shape.
func (t *tracer) replacementWrites(resource builtResource, index int) (writes []*yamltree.Node) {
	s := t.steps[index]
	for _, target := range s.replacement.Targets {
		if target == nil || !resource.matches(target.Select) || slices.ContainsFunc(target.Reject, resource.matches) {
			continue
		}
		value := cmp.Or(s.literal, t.copiedValue(s.replacement.Source, index)).Clone()
		if value == nil {
			continue
		}
		for _, fieldPath := range target.FieldPaths {
			written := nest(utils.SmarterPathSplitter(fieldPath, "."), value)
			written.Walk(func(n *yamltree.Node) {
				if n.Kind == yamltree.Scalar {
					n.Origin.Key = source.Position{}
				}
			})
			writes = append(writes, written)
		}
	}
	return writes
}

// matches reports whether a selector picks the resource, judging only by kind, name and labels.
func (b builtResource) matches(selector *types.Selector) bool {
	if selector == nil {
		return false
	}
	fits := func(pattern string, texts ...string) bool {
		whole, err := regexp.Compile("^(?:" + pattern + ")$")
		return pattern == "" || err == nil && slices.ContainsFunc(texts, whole.MatchString)
	}
	for requirement := range strings.SplitSeq(selector.LabelSelector, ",") {
		label, value, isEquality := strings.Cut(requirement, "=")
		actual := b.Get("metadata", "labels", label).Str()
		if isEquality && !strings.HasSuffix(label, "!") && actual != strings.TrimPrefix(value, "=") {
			return false
		}
	}
	return fits(selector.Kind, b.Get("kind").Str()) && fits(selector.Name, b.names...)
}

// copiedValue returns the value that a replacement copies, as it was after t.steps[:before], or nil. The resource that
// holds it may have been left out of the output.
func (t *tracer) copiedValue(from *types.SourceSelector, before int) *yamltree.Node {
	if from == nil {
		return nil
	}
	keys := utils.SmarterPathSplitter(cmp.Or(from.FieldPath, types.DefaultReplacementFieldPath), ".")
	selector := &types.Selector{ResId: from.ResId}
	at := slices.IndexFunc(t.resources, func(b builtResource) bool { return b.matches(selector) })
	for i, s := range slices.Backward(t.steps[:before]) {
		isSource := at < 0 && s.writes.Get("metadata", "name").Str() == from.Name ||
			at >= 0 && slices.Contains(t.resources[at].steps, i)
		if value := lookup(s.writes, keys); isSource && value != nil {
			return value
		}
	}
	return nil
}

// lookup returns the value at a replacement's field path. The path selects a list item by index or by [FIELD=VALUE].
func lookup(n *yamltree.Node, keys []string) *yamltree.Node {
	for _, key := range keys {
		field, value, _ := strings.Cut(strings.Trim(key, "[]"), "=")
		next := n.Get(key)
		for i, item := range n.Items() {
			if key == strconv.Itoa(i) || item.Get(field) != nil && item.Get(field).Str() == value {
				next = item
			}
		}
		n = next
	}
	return n
}
