package edit

import (
	"errors"
	"strings"
	"testing"
)

// change is one way to ask for an edit.
type change func(*File) (Edit, error)

func set(line int, key, old, value string) change {
	return func(f *File) (Edit, error) { return f.Set(line, Setting{key, old}, value) }
}

func rename(line int, old, key string) change {
	return func(f *File) (Edit, error) { return f.Rename(line, old, key) }
}

var newSettings = []Setting{{"n.k", "2"}}

func addBeside(line int, key string) change {
	return func(f *File) (Edit, error) { return f.AddBeside(line, key, newSettings) }
}

func addTo(line int) change { return func(f *File) (Edit, error) { return f.AddTo(line, newSettings) } }

// editCase has a text in which «old→new» marks the edit.
type editCase struct {
	name, text string
	change     change
	err        error
}

// runCases tries each case with every kind of line end that the syntax has.
func runCases(t *testing.T, file string, lineEnds []string, cases []editCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			for _, lineEnd := range lineEnds {
				head, rest, _ := strings.Cut(strings.ReplaceAll(c.text, "\n", lineEnd), "«")
				old, rest, _ := strings.Cut(rest, "→")
				edited, tail, _ := strings.Cut(rest, "»")
				text := head + old + tail
				f, err := Parse(file, text)
				if err != nil {
					t.Fatal(err)
				}
				e, err := c.change(f)
				if !errors.Is(err, c.err) {
					t.Fatalf("error %v, want %v", err, c.err)
				}
				if got, want := Apply(text, []Edit{e}), head+edited+tail; got != want {
					t.Errorf("got  %q\nwant %q", got, want)
				}
			}
		})
	}
}

func TestProperties(t *testing.T) {
	runCases(t, "server.properties", []string{"\n", "\r\n", "\r"}, []editCase{
		{name: "equals", text: "# a.b=1\na.b = «1→2»  \n", change: set(2, "a.b", "1", "2")},
		{name: "colon", text: "a.b:«TRUE→false»\n", change: set(1, "a.b", "true", "false")},
		{name: "blank", text: "\ta.b \t«1→2»", change: set(1, "a.b", "1", "2")},
		{name: "value on the next line", text: "a.b=\\\n  «1→2»\n", change: set(1, "a.b", "1", "2")},
		{name: "value in pieces", text: "a.b=tr\\\n  ue\n", change: set(1, "a.b", "true", "false"), err: ErrNoValue},
		{name: "part of another value", text: "x=\\\n a.b=1\n", change: set(2, "a.b", "1", "2"), err: ErrNoValue},
		{name: "a comment does not continue", text: "# c:\\\na.b=«1→2»\n", change: set(2, "a.b", "1", "2")},
		{name: "ISO-8859-1", text: "rack=Z\xfcrich\na.b=«1→2»\n", change: set(2, "a.b", "1", "2")},
		{name: "byte order mark", text: "\ufeff«a.c→a.b»=1\n", change: rename(1, "a.c", "a.b")},
		{name: "env file", text: "export A_B=\"«1→2»\" # why\n", change: set(1, "A_B", "1", "2")},
		{name: "template", text: "a.b={{ x }}\n", change: set(1, "a.b", "1", "2"), err: ErrNoValue},
		{name: "escapes", text: "a.b=1\n", change: set(1, "a.b", "1", "2\nx=y"), err: ErrNotPlain},
		{name: "add", text: "a.b = 1\n# end\n«→n.k = 2\n»", change: addBeside(1, "a.b")},
		{name: "add with no final line end", text: "x=y\na.b=1«→\nn.k=2»", change: addBeside(2, "a.b")},
		{name: "add after a backslash", text: "a.b=1\nx=y\\\n«→\nn.k=2\n»", change: addBeside(1, "a.b")},
	})
}

const (
	strimziTopic   = "apiVersion: kafka.strimzi.io/v1\nkind: KafkaTopic\n"
	confluentTopic = "apiVersion: platform.confluent.io/v1beta1\nkind: KafkaTopic\n"
)

func TestYAML(t *testing.T) {
	runCases(t, "a.yaml", []string{"\n", "\r\n"}, []editCase{
		{name: "quotes and a comment", text: "a.b: '«1→2»' # was 1\n", change: set(1, "a.b", "1", "2")},
		{name: "later document", text: "a.b: 1\n---\na.b: «1→2»\n", change: set(3, "a.b", "1", "2")},
		{name: "flow", text: "\ufeff{é: 1, a.b: «1→2», c: 1}\n", change: set(1, "a.b", "1", "2")},
		{name: "variable", text: "unclean: «yes→false»\n", change: set(1, "a.b", "true", "false")},
		{name: "two variables", text: "{x: 1, y: 1}\n", change: set(1, "a.b", "1", "2"), err: ErrAmbiguous},
		{name: "anchor and tag", text: "a.b: &x !!str «1→2»\n", change: set(1, "a.b", "1", "2")},
		{name: "alias", text: "x: &x 1\na.b: *x\n", change: set(2, "a.b", "1", "2"), err: ErrNoValue},
		{name: "Compose's default", text: "- A_B=${X:-«1→2»}\n", change: set(1, "A_B", "1", "2")},
		{name: "env by its name", text: "- name: A_B\n  value: \"«1→2»\"\n", change: set(1, "A_B", "1", "2")},
		{name: "rename in env", text: "- value: x\n  name: «A_C→A_B»\n", change: rename(1, "A_C", "A_B")},
		{name: "block scalar", text: "p: |\n  x=1\n  a.b=«1→2»\n", change: set(3, "a.b", "1", "2")},
		{name: "patch in a string", text: "p: '[{path: /a.b, value: «1→2»}]'\n", change: set(1, "a.b", "1", "2")},
		{name: "patch in a block", text: "p: |\n  - {\"value\": \"«1→2»\"}\n", change: set(2, "a.b", "1", "2")},
		{name: "option", text: "c: start --override x=1 --override a.b=«1→2»\n", change: set(1, "a.b", "1", "2")},
		{name: "template", text: "{{ if .a }}\nx: {{ .é }}\na.b: «1→2»\n{{ end }}\n", change: set(3, "a.b", "1", "2")},

		{name: "add to a map", text: "c:\n  a.b: 1\n  l:\n  - x\n«→  n.k: 2\n»# next\nd: 1\n", change: addBeside(2, "a.b")},
		{name: "add to strings", text: "a.b: '1'\nt: |\n  x\n  # y\n«→n.k: '2'\n»", change: addBeside(1, "a.b")},
		{name: "add to a list", text: "e:\n- \"a.b=1\"\n«→- \"n.k=2\"\n»f: 1\n", change: addBeside(2, "a.b")},
		{name: "add to a flow list", text: "e: [«→n.k=2, »a.b=1]\n", change: addBeside(1, "a.b")},
		{name: "add to options", text: "[--override, a.b=1]\n", change: addBeside(1, "a.b"), err: ErrNoPlace},
		{name: "add to env", text: "- name: a.b\n  value: x\n«→- name: n.k\n  value: \"2\"\n»", change: addBeside(1, "a.b")},
		{name: "add to JSON", text: "{\n«→  \"n.k\": \"2\",\n»  \"a.b\": \"1\"\n}\n", change: addBeside(2, "a.b")},
		{name: "add to a block scalar", text: "p: |\n  a.b=1\n«→  n.k=2\n»q: 1\n", change: addBeside(2, "a.b")},

		{name: "no config", text: strimziTopic + "spec:\n    x: 3\n«→    config:\n        n.k: 2\n»", change: addTo(1)},
		{name: "null config", text: strimziTopic + "spec:\n  config: # none\n«→    n.k: 2\n»  x: 3\n", change: addTo(1)},
		{name: "empty spec", text: strimziTopic + "spec: {«→config: {n.k: 2}»}\n", change: addTo(1)},
		{name: "only strings", text: confluentTopic + "spec:\n  configs: {«→n.k: \"2\"»}\n", change: addTo(1)},
		{
			name: "config is an alias", text: strimziTopic + "x: &x {}\nspec: {config: *x}\n",
			change: addTo(1), err: ErrNoPlace,
		},
		{name: "kafka-gitops", text: "t:\n  partitions: 1\n  replication: 3\n«→  configs:\n    n.k: 2\n»", change: addTo(1)},
		{name: "JulieOps", text: "topics:\n  - name: t\n«→    config:\n      n.k: \"2\"\n»  - name: u\n", change: addTo(2)},
	})
}

func TestHCL(t *testing.T) {
	const topic, aiven = "resource \"kafka_topic\" \"t\" {\n", "resource \"aiven_kafka_topic\" \"t\" {\n"
	runCases(t, "main.tf", []string{"\n", "\r\n"}, []editCase{
		{name: "map", text: "c = { \"x\" = \"1\", \"a.b\" = \"«1→2»\" }\n", change: set(1, "a.b", "1", "2")},
		{name: "byte order mark", text: "\ufeffmin_isr = «1→2» # 1\n", change: set(1, "a.b", "1", "2")},
		{name: "heredoc", text: "p = <<-EOT\n  a.b = «1→2»\nEOT\n", change: set(2, "a.b", "1", "2")},
		{name: "expression", text: "x = 2 - 1\n", change: set(1, "a.b", "1", "2"), err: ErrNoValue},
		{name: "add to a heredoc", text: "p = <<EOT\na.b=1\n«→n.k=2\n»EOT\n", change: addBeside(2, "a.b")},
		{
			name: "add to a map", text: "c = {\n  \"a.bcd\" = 1, # c\n«→  \"n.k\"   = \"2\",\n»}\n",
			change: addBeside(2, "a.bcd"),
		},
		{name: "add on one line", text: "c = { \"a.b\" = 1«→, \"n.k\" = \"2\"» }\n", change: addBeside(1, "a.b")},
		{name: "no config", text: topic + "«→  config = {\n    \"n.k\" = \"2\"\n  }\n»}\n", change: addTo(1)},
		{name: "empty config", text: topic + "  config = {«→ \"n.k\" = \"2\" »}\n}\n", change: addTo(1)},
		{name: "config from a variable", text: topic + "  config = var.c\n}\n", change: addTo(1), err: ErrNoPlace},
		{name: "Aiven's block", text: aiven + "  config {\n«→    n.k = 2\n»  }\n}\n", change: addTo(1)},
	})
}

func TestUTF16IsRefused(t *testing.T) {
	if _, err := Parse("a.yaml", "\xff\xfea\x00"); !errors.Is(err, ErrUTF16) {
		t.Errorf("error %v", err)
	}
}
