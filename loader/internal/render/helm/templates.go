package helm

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/render/yamltree"
	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/template"
)

var (
	definition      = regexp.MustCompile(`\b(?:define|block)\s+"([^"]+)"`)
	inclusion       = regexp.MustCompile(`\b(?:include|template)\s+"([^"]+)"`)
	apiVersionCheck = regexp.MustCompile(`APIVersions\.Has\s+"(([\w.-]+)(?:/\w+){0,2})"`)
	literalKind     = regexp.MustCompile(`(?m)^kind:\s*["']?\w+["']?\s*$`)
)

// templates holds what can be learnt from the text of a chart's templates, including those of its subcharts.
type templates struct {
	tags map[templateRef][]template.Tag
	// candidates says whether each template may yield a wanted file: it is wanted itself, or has no literal kind.
	candidates map[templateRef]bool
	// stubs define the named templates that a missing dependency would provide. Each prints [unknownWord].
	stubs []byte
	// apiVersions are the API versions that templates check the cluster for, and that wanted templates use. By default
	// helm says that the cluster lacks them, so those resources would go unseen.
	apiVersions []string
	// data holds the files whose values are marked: the defaults, and any YAML that a template may read.
	data  map[templateRef]*yamltree.Node
	usage usageIndex
	// layouts are for finding the line that printed a line of output.
	layouts map[templateRef]*layout
}

func scanTemplates(root *chart, wanted func(source.File) bool) *templates {
	t := &templates{
		tags:       map[templateRef][]template.Tag{},
		candidates: map[templateRef]bool{},
		data:       map[templateRef]*yamltree.Node{},
		layouts:    map[templateRef]*layout{},
	}
	var code strings.Builder
	var wantedText []byte
	hasMissing := false
	for _, c := range root.withSubcharts() {
		hasMissing = hasMissing || c.lacksDependency()
		for name, file := range c.files {
			ref := templateRef{c, name}
			if !isTemplate(name) {
				t.addData(ref)
				continue
			}
			isWanted := wanted(file)
			if isWanted {
				wantedText = append(wantedText, file.Text...)
			}
			t.tags[ref] = template.Scan(string(file.Text))
			t.layouts[ref] = newLayout(file)
			t.candidates[ref] = isWanted || !literalKind.Match(file.Text) && !strings.HasSuffix(name, "NOTES.txt")
			for _, tag := range t.tags[ref] {
				code.WriteString(tag.Code + "\n")
			}
		}
	}
	for _, m := range apiVersionCheck.FindAllStringSubmatch(code.String(), -1) {
		if bytes.Contains(wantedText, []byte("apiVersion: "+m[2]+"/")) && !slices.Contains(t.apiVersions, m[1]) {
			t.apiVersions = append(t.apiVersions, m[1])
		}
	}
	if hasMissing {
		t.stubs = stubsFor(code.String())
	}
	t.usage = indexUsage(root, t.tags)
	return t
}

func (t *templates) addData(ref templateRef) {
	isManifest := ref.name == manifestName || ref.name == requirementsName
	if isManifest || !render.IsYAML(ref.name) || strings.HasSuffix(ref.name, ".json") {
		return
	}
	docs, _ := yamltree.Parse(ref.file())
	if len(docs) == 1 && len(docs[0].Children) > 0 { // any other file is copied as it is
		t.data[ref] = docs[0]
	}
}

// stubsFor returns a definition for each template that some code includes and does not define.
func stubsFor(code string) (stubs []byte) {
	undefined := map[string]bool{}
	for _, m := range inclusion.FindAllStringSubmatch(code, -1) {
		undefined[m[1]] = !strings.Contains(m[1], "/templates/")
	}
	for _, m := range definition.FindAllStringSubmatch(code, -1) {
		delete(undefined, m[1])
	}
	for _, name := range slices.Sorted(maps.Keys(undefined)) {
		if undefined[name] {
			stubs = fmt.Appendf(stubs, "{{ define %q }}%s{{ end }}\n", name, unknownWord)
		}
	}
	return stubs
}
