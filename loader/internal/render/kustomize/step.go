package kustomize

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kafvet/kafvet/loader/internal/render/yamltree"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// stampPrefix starts a stamp. The library keeps annotations with this prefix when a patch replaces all the others.
const stampPrefix = "internal.config.kubernetes.io/kafvet-"

// step is one thing that writes to resources: a resource's file, a generator, a patch or a replacement.
//
// The library does not say which steps it applied to a resource. So each step is made to write a unique key too, its
// stamp, and the stamps in the output show which steps applied.
type step struct {
	stamp string
	// file is "" if the step is written inside a kustomization.
	file    string
	isPatch bool
	// writes has the shape of a resource, and holds the values that the step sets.
	writes *yamltree.Node

	// The steps that cannot write a stamp have one of these.

	// replicasOf names the resources whose replicas the step sets.
	replicasOf string
	// tag is the tag that the step gives to an image.
	tag *yamltree.Node
	// replacement copies a value from a resource, or from literal if that is set.
	replacement *types.Replacement
	literal     *yamltree.Node
}

func (c *memoryCopy) newStep(writes *yamltree.Node, file string) *step {
	return &step{stamp: stampPrefix + c.builder.newName(), file: file, writes: writes}
}

// stampResource returns the step's resource with its stamp as an annotation.
func (s *step) stampResource() *yamltree.Node {
	var nowhere source.Origin
	stamp := yamltree.Map("annotations", nowhere, yamltree.String(s.stamp, "", nowhere))
	return yamltree.Overlay(s.writes, yamltree.Map("", nowhere, yamltree.Map("metadata", nowhere, stamp)))
}

// stampPatch returns the step's patch, which now also adds its stamp as a top-level field.
func (s *step) stampPatch() *yamltree.Node {
	var nowhere source.Origin
	stamped := s.writes.Clone()
	stamp := yamltree.String(s.stamp, "set", nowhere)
	if stamped.Kind == yamltree.List {
		pointer := "/" + strings.ReplaceAll(s.stamp, "/", "~1")
		stamp = yamltree.Map("", nowhere,
			yamltree.String("op", "add", nowhere), yamltree.String("path", pointer, nowhere), stamp.WithKey("value"))
	}
	stamped.Children = append(stamped.Children, stamp)
	return stamped
}

// takeStamps removes the stamps from a resource that was built, and returns them.
func takeStamps(doc *yamltree.Node) (stamps []string) {
	take := func(member *yamltree.Node) bool {
		isStamp := strings.HasPrefix(member.Key, stampPrefix)
		if isStamp {
			stamps = append(stamps, member.Key)
		}
		return isStamp
	}
	doc.Children = slices.DeleteFunc(doc.Children, take)
	if annotations := doc.Get("metadata", "annotations"); annotations.Members() != nil {
		annotations.Children = slices.DeleteFunc(annotations.Children, take)
		if len(annotations.Children) == 0 {
			doc.Get("metadata").Delete("annotations")
		}
	}
	return stamps
}

// replicaAndImageSteps returns the steps for the kustomization's replicas and images fields.
func (c *memoryCopy) replicaAndImageSteps() (steps []*step) {
	for _, item := range c.doc.Get("replicas").Items() {
		if count := item.Get("count"); count != nil {
			writes := nest([]string{"spec", "replicas"}, count)
			steps = append(steps, &step{replicasOf: item.Get("name").Str(), writes: writes})
		}
	}
	for _, item := range c.doc.Get("images").Items() {
		if tag := item.Get("newTag"); tag != nil {
			steps = append(steps, &step{tag: tag})
		}
	}
	return steps
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// operationsAsTree returns what a JSON patch writes, in the shape of a resource. An index in a path becomes a key.
func operationsAsTree(operations *yamltree.Node) *yamltree.Node {
	tree := yamltree.Map("", operations.Origin)
	for _, operation := range operations.Items() {
		value := operation.Get("value")
		if value == nil || operation.Get("op").Str() == "test" {
			continue
		}
		keys := strings.Split(operation.Get("path").Str(), "/")[1:]
		for i, key := range keys {
			keys[i] = pointerEscapes.Replace(key)
		}
		value = value.Clone()
		value.Origin.Key = operation.Origin.Key
		if pointer := operation.Get("path"); pointer != nil {
			value.Origin.Key = pointer.Origin.Key
		}
		insertAt(tree, keys, value)
	}
	return tree
}

// insertAt adds a value to a tree at a path of keys. It keeps any value that is already there, because a patch may
// append several at "-".
func insertAt(tree *yamltree.Node, keys []string, value *yamltree.Node) {
	for len(keys) > 1 && tree.Get(keys[0]).Members() != nil {
		tree, keys = tree.Get(keys[0]), keys[1:]
	}
	tree.Children = append(tree.Children, nest(keys, value).Children...)
}

// nest returns a mapping that has a value at a path of keys.
func nest(keys []string, value *yamltree.Node) *yamltree.Node {
	for _, key := range slices.Backward(keys) {
		value = yamltree.Map("", value.Origin, value.WithKey(key))
	}
	return value
}
