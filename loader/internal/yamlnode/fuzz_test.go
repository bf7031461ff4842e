package yamlnode

import (
	"strings"
	"testing"
)

func FuzzFields(f *testing.F) {
	for _, seed := range []string{
		"a: &a {x: 0x10, y: [on, 1e3, k=v]}\nb:\n  <<: [*a, {z: ~}]\n  x: 2\n---\n- *a\n",
		"a: &a {<<: *a}\n",
		"kind: K\nspec:\n{{- if .x }}\n  a: {{ .y | quote }}\n{{- else }}\n  a: 1\n{{- end }}\n" +
			"  {{- toYaml .z | nindent 2 }}\n",
		"{# c #}\n{% for t in ts %}\n---\n{{ t }}: \"{{\n t }}\"\n{% endfor %}\nb: [\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		Outline([]byte(text))
		var fields []Field
		for _, doc := range append(Read("a.yaml", []byte(text)), ReadLiteral("a.yaml", []byte(text))...) {
			if doc.Err != nil && !strings.HasPrefix(doc.Err.Error(), "a.yaml:") {
				t.Errorf("%q does not name the file", doc.Err)
			}
			doc.Written()
			fields = append(fields, doc.Field)
		}
		// The walk ends only if no alias loops.
		for len(fields) > 0 {
			field := fields[0]
			fields = append(append(fields[1:], field.Members()...), field.Items()...)
			field.AsAssignment()
			field.Excerpt(field.Spans(field.Node)...)
			field.Entries()
			if e := field.Entry(); field.Line < 1 || hasStandIn(field.Literal()) || e != nil && hasStandIn(e.Value) {
				t.Errorf("%q at line %d has no line, or has a template's tag for its value: %+v", field.Key, field.Line, e)
			}
		}
	})
}
