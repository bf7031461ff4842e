package yamlnode

import (
	"bytes"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/template"
)

var (
	startsAsYAML = regexp.MustCompile(`\A(\s*#[^!].*\n|\s*#\n)*\s*(---|%YAML |\{|["']?\w+["']? *:\s)`)
	yamlTemplate = regexp.MustCompile(`\.(ya?ml|json)\.(j2|jinja2?|erb|epp|tpl|tmpl|gotmpl|template)$`)
	outlineKey   = regexp.MustCompile(`^(?:\{\s*)?["']?([\w.-]+)["']? *:(?:\s*["']([^"']*)|\s+([^\s"'#,]*)|$)`)
	startsInFlow = regexp.MustCompile(`^(?:--- +)?\{\s*(?:["'\w]|#\s.*$|$)`)
)

// Outline returns the top-level keys of each document, each with the first word of its value. A duplicate key starts a
// new document, since it usually follows a forgotten separator. Outline scans lines and uses the parser only for flow
// style, so it is fast, and it copes with broken files and templates.
func Outline(text []byte) []map[string]string {
	docs := []map[string]string{{}}
	margin := -1 // the indent of the document's top-level keys, once one has been seen
	inFlow := false
	for line := range bytes.Lines(template.StripComments(text)) {
		content := bytes.TrimLeft(line, " \t")
		indent := len(line) - len(content)
		if bytes.HasPrefix(line, []byte("---")) {
			docs = append(docs, map[string]string{})
			margin = -1
		}
		if margin >= 0 && indent > margin {
			continue
		}
		content = bytes.TrimSpace(content)
		inFlow = inFlow || margin < 0 && startsInFlow.Match(content)
		if m := outlineKey.FindSubmatch(content); m != nil {
			key, value := string(m[1]), string(m[2])+string(m[3])
			if _, isDuplicate := docs[len(docs)-1][key]; isDuplicate {
				docs = append(docs, map[string]string{})
			}
			docs[len(docs)-1][key] = value
			margin = indent
		}
	}
	if inFlow {
		for _, doc := range Read("", text) {
			docs = append(docs, doc.TopKeys())
		}
	}
	return docs
}

// TopKeys returns the keys of a mapping, each with its value if that is a scalar.
func (f Field) TopKeys() map[string]string {
	keys := map[string]string{}
	for _, m := range f.Members() {
		keys[m.Key] = m.Text()
	}
	return keys
}

// HasTopKey reports whether any key in the [Outline] of a text is wanted.
func HasTopKey(text []byte, wanted func(key string) bool) bool {
	return slices.ContainsFunc(Outline(text), func(doc map[string]string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(doc)), wanted)
	})
}

// LooksLikeYAML reports whether a file is meant as YAML or JSON, as opposed to a page or a script that quotes some.
func LooksLikeYAML(name string, text []byte) bool {
	name = strings.ToLower(name)
	switch path.Ext(name) {
	case ".yaml", ".yml", ".json":
		return true
	case ".md", ".mdx", ".adoc", ".rst":
		return false
	}
	return yamlTemplate.MatchString(name) || startsAsYAML.Match(template.StripComments(text))
}
