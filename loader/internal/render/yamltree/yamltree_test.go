package yamltree

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kafvet/kafvet/loader/internal/source"
)

const sample = `shared: &shared
  replicas: 3
topics:
  - {name: orders, <<: *shared, tags: [a, "on"]}
  - name: refunds
    count: *shared
    text: |
      one

      two
    empty: {}
`

func TestEachValueHasItsLineAndItsOrigin(t *testing.T) {
	docs, err := Parse(source.NewFile("values.yaml", []byte(sample)))
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	file := Files(docs)[0]
	for i, line := range strings.Split(strings.TrimSuffix(string(file.Text), "\n"), "\n") {
		origin := file.Origin(i + 1)
		fmt.Fprintf(&got, "%2d %2d %s\n", origin.Key.Line, origin.Value.Line, strings.TrimRight(line, " "))
	}
	want := ` 1  1 shared:
 2  2   replicas: 3
 3  4 topics:
 4  4   - name: orders
 4  4     tags:
 4  4       - a
 4  4       - "on"
 2  2     replicas: 3
 5  5   - name: refunds
 6  1     count:
 2  2       replicas: 3
 7  7     text: |
 8  8       one
 9  9 
10 10       two
11 11     empty: {}
`
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAliasesAreLimited(t *testing.T) {
	bomb := "a0: &a0 [x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	for _, text := range []string{bomb, "a: &a [*a]"} {
		_, err := Parse(source.NewFile("values.yaml", []byte(text)))
		if err == nil || !strings.Contains(err.Error(), "aliases") {
			t.Errorf("got %v", err)
		}
	}
}

// The written YAML must parse back to the same values, and have an origin for each line.
func FuzzWrite(f *testing.F) {
	for _, seed := range []string{
		sample, `{a: " x\n\ty\n\n", b: "\n", c: "\u0085\n", "k: #": [[1, [2]], [], ~, "", "null", 1e3, -1, "- a", a b]}`,
		"- |2\n    a\n  b\n- >\n  c\n\n  d\n", "a: !!str 3\nb: \"x\\r\\ny\"\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		doc, _ := ParseOne(source.NewFile("in.yaml", []byte(text)))
		if doc == nil || len(doc.Children) == 0 {
			return
		}
		file := Files([]*Node{doc})[0]
		again, err := ParseOne(source.NewFile("out.yaml", file.Text))
		hasAllOrigins := len(file.Origins) == strings.Count(string(file.Text), "\n")
		if err != nil || !cmp.Equal(scalars(doc), scalars(again)) || !hasAllOrigins {
			t.Errorf("%q is written as %q: %v", text, file.Text, err)
		}
	})
}

func scalars(doc *Node) (texts []string) {
	doc.Walk(func(n *Node) { texts = append(texts, n.Key, strings.ReplaceAll(n.Str(), "\r\n", "\n")) })
	return texts
}
