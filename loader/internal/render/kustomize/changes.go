package kustomize

import (
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/yaml"

	"github.com/kafvet/kafvet/loader/internal/render/yamltree"
)

// filelessTransformers are the built-in transformers that read no file.
var filelessTransformers = strings.Fields(`AnnotationsTransformer HashTransformer ImageTagTransformer LabelTransformer
	NamespaceTransformer PrefixSuffixTransformer PrefixTransformer ReplicaCountTransformer SuffixTransformer`)

// patch is a strategic merge patch or a JSON patch, with its stamp added and its text inline.
type patch struct {
	types.Patch
	// ownTarget selects the resource that a strategic merge patch names.
	ownTarget *types.Selector
}

// config returns the patch to give to the library. In a partial build it gets a target, because the library refuses a
// patch for a missing resource only if the patch has none.
func (p patch) config(partial bool) types.Patch {
	if p.Target == nil && partial {
		p.Target = p.ownTarget
	}
	return p.Patch
}

// transformer holds exactly one of: a patch, a replacement, or the text of a built-in transformer that reads no file.
type transformer struct {
	patch       *patch
	replacement *types.Replacement
	text        []byte
}

// builtinConfig is the config of a PatchTransformer or a ReplacementTransformer.
type builtinConfig struct {
	types.TypeMeta
	Metadata types.ObjectMeta `json:"metadata"`
	types.Patch
	Replacements []*types.Replacement `json:"replacements,omitempty"`
}

func (t transformer) config(name string, partial bool) builtinConfig {
	config := builtinConfig{TypeMeta: types.TypeMeta{APIVersion: "builtin"}, Metadata: types.ObjectMeta{Name: name}}
	if t.patch != nil {
		config.Kind = "PatchTransformer"
		config.Patch = t.patch.config(partial)
	} else {
		config.Kind = "ReplacementTransformer"
		config.Replacements = []*types.Replacement{t.replacement}
	}
	return config
}

// addChanges adds everything that alters resources, in the order in which the library applies it.
func (c *memoryCopy) addChanges() {
	for _, item := range slices.Concat(c.doc.Get("patchesStrategicMerge").Items(), c.doc.Get("patches").Items()) {
		c.patches = append(c.patches, c.readPatches(item)...)
	}
	c.addLatePatches(c.doc.Get("patchesJson6902").Items()...)
	c.changes = append(c.changes, c.replicaAndImageSteps()...)
	c.addReplacements(c.doc.Get("replacements").Items())
	for _, config := range c.pluginConfigs("transformers") {
		switch kind := builtinKind(config); {
		case kind == "PatchTransformer", kind == "PatchJson6902Transformer":
			c.addLatePatches(config)
		case kind == "PatchStrategicMergeTransformer":
			c.addLatePatches(append(slices.Clone(config.Get("paths").Items()), config.Get("patches"))...)
		case kind == "ReplacementTransformer":
			c.addReplacements(config.Get("replacements").Items())
		case slices.Contains(filelessTransformers, kind):
			c.transformers = append(c.transformers, transformer{text: yamltree.Text(config)})
		default:
			c.leaveUnread(config, "it is a transformer that kafvet does not run")
		}
	}
}

func (c *memoryCopy) addLatePatches(items ...*yamltree.Node) {
	for _, item := range items {
		for _, p := range c.readPatches(item) {
			c.transformers = append(c.transformers, transformer{patch: &p})
		}
	}
}

// readPatches returns the patches of a list item. The item is a path, the text of a patch, or a mapping with one of
// those and a target.
func (c *memoryCopy) readPatches(item *yamltree.Node) (patches []patch) {
	var written types.Patch
	var docs []*yamltree.Node
	var file string
	switch {
	case item.IsNull():
	case item.Kind == yamltree.Scalar:
		docs, file = c.parse(item, isInline(item))
	case decodeInto(item, &written) != nil:
		c.errs = append(c.errs, errorAt(item, "the patch's target or options are malformed"))
	case written.Path != "":
		docs, file = c.parse(item.Get("path"), false)
	case written.Patch != "":
		docs, _ = c.parse(item.Get("patch"), true)
	case item.Get("jsonOp") != nil:
		docs, _ = c.parse(item.Get("jsonOp"), true)
	}
	for _, doc := range flattenLists(docs) {
		s := c.newStep(doc, file)
		s.isPatch = true
		c.changes = append(c.changes, s)
		text := string(yamltree.Text(s.stampPatch()))
		p := patch{Patch: types.Patch{Target: written.Target, Options: written.Options, Patch: text}}
		if doc.Kind == yamltree.List {
			s.writes = operationsAsTree(doc)
		} else {
			name := regexp.QuoteMeta(doc.Get("metadata", "name").Str())
			p.ownTarget = &types.Selector{ResId: resid.NewResIdKindOnly(doc.Get("kind").Str(), name)}
		}
		patches = append(patches, p)
	}
	return patches
}

func (c *memoryCopy) addReplacements(items []*yamltree.Node) {
	for _, item := range items {
		written, file := []*yamltree.Node{item}, ""
		if name := item.Get("path"); name != nil {
			written, file = c.parse(name, false)
			if len(written) > 0 && written[0].Kind == yamltree.List {
				written = written[0].Items()
			}
		}
		for _, one := range written {
			replacement := &types.Replacement{}
			if decodeInto(one, replacement) != nil {
				c.errs = append(c.errs, errorAt(one, "the replacement is malformed"))
				continue
			}
			c.transformers = append(c.transformers, transformer{replacement: replacement})
			c.changes = append(c.changes, &step{file: file, replacement: replacement, literal: one.Get("sourceValue")})
		}
	}
}

// pluginConfigs returns the plug-in configs that a field lists. They may be inline, in files, or in a folder whose
// kustomization only lists files.
func (c *memoryCopy) pluginConfigs(field string) (configs []*yamltree.Node) {
	for _, item := range c.doc.Get(field).Items() {
		name, err := c.builder.locate(c.kustomization, item.Str())
		if err != nil || !c.builder.Tree.IsFolder(name) {
			docs, file := c.parse(item, isInline(item))
			configs = append(configs, docs...)
			c.sources = append(c.sources, &step{file: file})
			continue
		}
		folder := c.include(item, name)
		if folder == nil || !folder.onlyListsFiles() {
			c.leaveUnread(item, "it builds the config of a plug-in, which kafvet does not do")
			continue
		}
		for _, s := range folder.sources {
			configs = append(configs, s.writes)
			c.sources = append(c.sources, &step{file: s.file})
		}
	}
	return configs
}

func (c *memoryCopy) onlyListsFiles() bool {
	isOther := func(member *yamltree.Node) bool {
		return !slices.Contains([]string{"apiVersion", "kind", "metadata", "resources"}, member.Key)
	}
	isComplete := c.err == nil && len(c.unread) == 0 && len(c.errs) == 0
	return isComplete && len(c.bases) == 0 && !slices.ContainsFunc(c.doc.Members(), isOther)
}

// builtinKind returns the kind of a plug-in that is part of Kustomize, and "" for any other.
func builtinKind(config *yamltree.Node) string {
	if config.Get("apiVersion").Str() != "builtin" {
		return ""
	}
	return config.Get("kind").Str()
}

func decodeInto(n *yamltree.Node, value any) error { return yaml.Unmarshal(yamltree.Text(n), value) }
