package kustomize

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/render/yamltree"
	"github.com/kafvet/kafvet/loader/internal/source"
)

const checkBuildHint = "; check the output of kustomize build"

// memoryCopy is the copy of a kustomization that the library gets. Its paths are generated, and each resource and
// patch is stamped.
type memoryCopy struct {
	*kustomization
	builder *builder
	folder  string
	spec    types.Kustomization
	// contents holds its files, by their generated names.
	contents map[string][]byte
	// patches apply before the name and label transformers, and transformers apply after them.
	patches      []patch
	transformers []transformer

	bases, components []*memoryCopy
	// sources are the steps that make resources, and changes those that alter them.
	sources, changes []*step

	unread []render.Unread
	errs   []error
}

// copyOf returns the copy of a kustomization. The copy starts empty, so that no field with a path reaches the
// library unchecked.
func (b *builder) copyOf(k *kustomization) *memoryCopy {
	if c := b.copies[k]; c != nil {
		return c
	}
	c := &memoryCopy{kustomization: k, builder: b, folder: b.newName(), contents: map[string][]byte{}}
	b.copies[k] = c
	if k.err != nil {
		return c
	}
	written, err := k.decode()
	if err != nil {
		k.err = err
		return c
	}
	c.spec = types.Kustomization{
		TypeMeta:          written.TypeMeta,
		MetaData:          &types.ObjectMeta{Name: c.folder}, // the library refuses an empty kustomization
		NamePrefix:        written.NamePrefix,
		NameSuffix:        written.NameSuffix,
		Namespace:         written.Namespace,
		Labels:            written.Labels,
		CommonAnnotations: written.CommonAnnotations,
		Images:            written.Images,
		Replicas:          written.Replicas,
		GeneratorOptions:  written.GeneratorOptions,
		Vars:              written.Vars, //nolint:staticcheck // people still use it
	}
	// The library warns on stderr about commonLabels and the old patch fields, so it gets them in their new forms.
	if labels := written.CommonLabels; labels != nil { //nolint:staticcheck // people still use it
		c.spec.Labels = append(c.spec.Labels, types.Label{Pairs: labels, IncludeSelectors: true})
	}
	c.addResources()
	c.addSchemas()
	c.addGenerators(written)
	c.addCharts()
	c.addChanges()
	return c
}

// decode decodes and validates a kustomization as the library would.
func (k *kustomization) decode() (written types.Kustomization, err error) {
	for _, member := range k.doc.Members() {
		isPath := func(item *yamltree.Node) bool { return item.Str() != "" }
		if member.Key == "patches" && slices.ContainsFunc(member.Items(), isPath) {
			continue // before version 5, these could be paths
		}
		var one types.Kustomization
		if one.Unmarshal(yamltree.Text(yamltree.Map("", member.Origin, member))) != nil {
			return written, errorAt(member, "a kustomization has no such field, or what it holds is malformed")
		}
	}
	if k.doc.Members() == nil {
		return written, textfile.Errorf(k.Path, 1, "the kustomization is empty")
	}
	rest := k.doc.Clone()
	rest.Delete("patches")
	if written.Unmarshal(yamltree.Text(rest)) != nil {
		return written, textfile.Errorf(k.Path, 0, "kustomize cannot read it: %w", errUnexplained)
	}
	written.FixKustomization()
	return written, nil
}

func errorAt(n *yamltree.Node, format string, args ...any) error {
	return textfile.Errorf(n.Origin.Key.File, n.Origin.Key.Line, format, args...)
}

// leaveUnread records that a part of the kustomization is left out of the build.
func (c *memoryCopy) leaveUnread(n *yamltree.Node, reason string) {
	c.unread = append(c.unread, render.Unread{
		File: n.Origin.Key.File, Line: n.Origin.Key.Line, Reason: reason + checkBuildHint, Text: yamltree.Text(n),
	})
}

// store adds a file to the copy, and returns its name.
func (c *memoryCopy) store(text []byte) string {
	name := c.builder.newName() + ".yaml"
	c.contents[name] = text
	return name
}

// locate returns the path that a value refers to. If there is none, it records why.
func (c *memoryCopy) locate(n *yamltree.Node, written string) (string, bool) {
	name, err := c.builder.locate(c.kustomization, written)
	switch {
	case errors.Is(err, errRemote):
		c.leaveUnread(n, "it refers to something remote, which kafvet does not fetch")
	case errors.Is(err, errOutside):
		c.leaveUnread(n, "it refers to a path outside the repository, which kafvet does not read")
	case errors.Is(err, fs.ErrNotExist):
		c.errs = append(c.errs, errorAt(n, "it lists %s, which is not there", name))
	case err != nil:
		c.errs = append(c.errs, textfile.ReadError(err))
	}
	return name, err == nil
}

// read returns the file that a value refers to. If there is none, it records why.
func (c *memoryCopy) read(n *yamltree.Node, written string) (source.File, bool) {
	name, ok := c.locate(n, written)
	if !ok {
		return source.File{}, false
	}
	file, err := c.builder.Tree.ReadFile(name)
	if err != nil {
		c.errs = append(c.errs, textfile.ReadError(err))
	}
	return file, err == nil
}

// parse returns the documents in the file that a value refers to, and that file's path. If inline is set, it parses
// the value itself.
func (c *memoryCopy) parse(n *yamltree.Node, inline bool) (docs []*yamltree.Node, file string) {
	text, ok := n.AsFile(), true
	if !inline {
		text, ok = c.read(n, n.Str())
		file = text.Path
	}
	docs, err := yamltree.Parse(text)
	if ok && err != nil {
		c.errs = append(c.errs, err)
	}
	return docs, file
}

// isInline reports whether a value is inline YAML rather than a path.
func isInline(n *yamltree.Node) bool { return strings.ContainsAny(n.Str(), "\n{") }

func (c *memoryCopy) addResources() {
	for _, item := range slices.Concat(c.doc.Get("resources").Items(), c.doc.Get("bases").Items()) {
		name, ok := c.locate(item, item.Str())
		if !ok {
			continue
		}
		if !c.builder.Tree.IsFolder(name) {
			docs, file := c.parse(item, false)
			c.addDocuments(docs, file)
		} else if base := c.include(item, name); base != nil {
			c.bases = append(c.bases, base)
			c.spec.Resources = append(c.spec.Resources, "../"+base.folder)
		}
	}
	for _, item := range c.doc.Get("components").Items() {
		if name, ok := c.locate(item, item.Str()); ok {
			if component := c.include(item, name); component != nil {
				c.components = append(c.components, component)
				c.spec.Components = append(c.spec.Components, "../"+component.folder)
			}
		}
	}
}

// include returns the copy of the kustomization in a folder, or nil if it has none.
func (c *memoryCopy) include(item *yamltree.Node, folder string) *memoryCopy {
	k := c.builder.load(folder)
	if k == nil {
		c.errs = append(c.errs, errorAt(item, "it lists %s, which has no kustomization", folder))
		return nil
	}
	return c.builder.copyOf(k)
}

// addDocuments adds the resources of a file. If the library would refuse one of them, the whole file is left out, so
// that the formats can say what is wrong with it.
func (c *memoryCopy) addDocuments(docs []*yamltree.Node, file string) {
	docs = flattenLists(docs)
	for _, doc := range docs {
		if doc.Get("kind").Str() == "" || doc.Get("metadata", "name").Str() == "" {
			c.errs = append(c.errs, errorAt(doc, "kustomize refuses a resource with no kind or no metadata.name"))
			return
		}
	}
	var stamped []*yamltree.Node
	for _, doc := range docs {
		s := c.newStep(doc, file)
		c.sources = append(c.sources, s)
		stamped = append(stamped, s.stampResource())
	}
	c.spec.Resources = append(c.spec.Resources, c.store(yamltree.Text(stamped...)))
}

// flattenLists replaces each List among the documents with its items.
func flattenLists(docs []*yamltree.Node) (flat []*yamltree.Node) {
	for _, doc := range docs {
		if items := doc.Get("items"); items != nil && strings.HasSuffix(doc.Get("kind").Str(), "List") {
			flat = append(flat, flattenLists(items.Items())...)
		} else {
			flat = append(flat, doc)
		}
	}
	return flat
}

// addSchemas adds the files that tell how to merge and transform custom resources.
func (c *memoryCopy) addSchemas() {
	copyAll := func(items ...*yamltree.Node) (names []string) {
		for _, item := range items {
			if file, ok := c.read(item, item.Str()); ok {
				names = append(names, c.store(file.Text))
			}
		}
		return names
	}
	c.spec.Configurations = copyAll(c.doc.Get("configurations").Items()...)
	c.spec.Crds = copyAll(c.doc.Get("crds").Items()...)
	if schema := c.doc.Get("openapi", "path"); schema != nil {
		for _, name := range copyAll(schema) {
			c.spec.OpenAPI = map[string]string{"path": name}
		}
	}
}

// writeTo writes the copy into its folder. In a partial build, a patch need not find its resource.
func (c *memoryCopy) writeTo(memory filesys.FileSystem, partial bool) error {
	spec := c.spec
	var errs []error
	write := func(name string, text []byte) {
		errs = append(errs, memory.WriteFile(path.Join("/", c.folder, name), text))
	}
	writeJSON := func(name string, value any) {
		text, err := json.Marshal(value)
		errs = append(errs, err)
		write(name, text)
	}
	for _, p := range c.patches {
		spec.Patches = append(spec.Patches, p.config(partial))
	}
	for i, t := range c.transformers {
		name := fmt.Sprint("transformer", i)
		spec.Transformers = append(spec.Transformers, name)
		if t.text != nil {
			write(name, t.text)
		} else {
			writeJSON(name, t.config(name, partial))
		}
	}
	for name, text := range c.contents {
		write(name, text)
	}
	writeJSON(kustomizationNames[0], spec)
	return errors.Join(errs...)
}
