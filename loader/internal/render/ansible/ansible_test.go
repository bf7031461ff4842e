package ansible

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// renderFiles renders some files. A file is passed as values if its path contains "picked", and is wanted if its text
// contains "wanted".
func renderFiles(tb testing.TB, files []txtar.File) render.Result {
	tb.Helper()
	fsys, values := fstest.MapFS{}, &render.Values{}
	for _, file := range files {
		fsys[file.Name] = &fstest.MapFile{Data: file.Data}
		if strings.Contains(file.Name, "picked") {
			values.Given = append(values.Given, file.Name)
		}
	}
	tree := source.Memory(fsys)
	return Renderer{}.Render(tb.Context(), render.Input{
		Tree: tree, Entries: tree.Walk(tb.Context(), source.Selection{Paths: []string{"."}}), Values: values,
		Wanted: func(file source.File) bool { return bytes.Contains(file.Text, []byte("wanted")) },
	})
}

// TestRender renders the files of each archive, and compares the result with the archive's comment.
func TestRender(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no archives", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(string(archive.Comment), describe(renderFiles(t, archive.Files))); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func describe(result render.Result) string {
	var out strings.Builder
	short := func(at source.Position) string {
		return fmt.Sprintf("%s/%s:%d", filepath.Base(filepath.Dir(at.File)), filepath.Base(at.File), at.Line)
	}
	for _, output := range result.Outputs {
		fmt.Fprintf(&out, "environment %q of %s, from %s\n", output.Name, output.Source, strings.Join(output.Inputs, " "))
		for _, file := range output.Files {
			for i, line := range strings.Split(strings.TrimSuffix(string(file.Text), "\n"), "\n") {
				fmt.Fprintf(&out, "  %-40s %s %s\n", line, short(file.Origins[i].Key), short(file.Origins[i].Value))
			}
		}
	}
	for _, unread := range result.Unread {
		reason, _, _ := strings.Cut(unread.Reason, ";")
		fmt.Fprintf(&out, "unread %s:%d: %s\n", unread.File, unread.Line, reason)
	}
	for _, err := range result.Errors {
		fmt.Fprintln(&out, "error", err)
	}
	return out.String()
}

func FuzzRender(f *testing.F) {
	f.Add(
		"wanted.a={{ a | default(1) }}\n{% for k, v in b | dictsort %}\n{{ k }}={{ v }}\n{% endfor %}",
		"b: {x.y: '{{ a }}'}",
	)
	f.Add("{% if a is %}\nwanted.b={{ (1 if a else [2])[0] }}\n{% else %}{% raw %}{{{% endraw %}{% endif %}", "a: &a [1]")
	f.Fuzz(func(t *testing.T, template, defaults string) {
		result := renderFiles(t, []txtar.File{
			{Name: "templates/a.properties", Data: []byte(template)}, {Name: "defaults/main.yml", Data: []byte(defaults)},
		})
		for _, output := range result.Outputs {
			if file := output.Files[0]; len(file.Origins) != bytes.Count(file.Text, []byte("\n")) {
				t.Errorf("%d origins for %q", len(file.Origins), file.Text)
			}
		}
	})
}
