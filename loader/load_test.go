package loader

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/kafvet/kafvet/cluster"
)

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func loadText(t *testing.T, text string) *cluster.Document {
	t.Helper()
	docs, errs := Load(t.Context(), Options{Paths: []string{"-"}, Stdin: strings.NewReader(text)})
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	return docs[0]
}

func utf16(text string) string {
	text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return text
}

func TestFileAsPeopleSaveIt(t *testing.T) {
	clean := string(readFile(t, "testdata/good/broker.properties"))
	want := loadText(t, clean)
	for name, text := range map[string]string{
		"CRLF":                 strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM before a comment": "\ufeff" + clean,
		"no last newline":      strings.TrimSpace(clean),
		"indented":             strings.ReplaceAll(clean, "\n", "\n\t"),
		"colons":               strings.ReplaceAll(clean, "s=", "s: "),
	} {
		got := loadText(t, text)
		got.CollectedAt = want.CollectedAt
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-clean +saved):\n%s", name, diff)
		}
	}
}

func TestFileThatKafkaMisreads(t *testing.T) {
	clean := string(readFile(t, "testdata/good/combined.properties"))
	for _, c := range []struct {
		text    string
		line    int
		problem cluster.Problem
		detail  string
	}{
		{"\ufeffnum.io.threads=4\n" + clean, 1, cluster.Garbled, "byte order mark"},
		{utf16(clean), 1, cluster.Invalid, "UTF-16"},
		{"\n" + `metadata.log.dir=C:\kafka\meta` + "\n" + clean, 2, cluster.Garbled, "backslash"},
		{"\n" + `metadata.log.dir=C:\users` + "\n" + clean, 2, cluster.Invalid, "hexadecimal"},
		{"num.io.threads=4\u00a0\n" + clean, 1, cluster.Invalid, "no-break space"},
	} {
		lines := loadText(t, c.text).Lines
		if len(lines) != 1 || lines[0].Line != c.line || lines[0].Problem != c.problem ||
			!strings.Contains(lines[0].Detail, c.detail) {
			t.Errorf("want %s at line %d for %q, got %+v", c.problem, c.line, c.detail, lines)
		}
	}
}

func TestTemplatedValuesAreUnknown(t *testing.T) {
	clean := string(readFile(t, "testdata/good/combined.properties"))
	for _, c := range []struct{ lines, unknown string }{
		{"num.partitions={{ n }}", "num.partitions"},
		{"num.partitions=<%= @n %>", "num.partitions"},
		{"num.partitions={n}", "num.partitions"},
		{"num.partitions=$COUNT", "num.partitions"},
		{"num.partitions=${file:/etc/k:n}", "num.partitions"},
		{"log.retention.minutes={{ n }}", "log.retention.ms"},
		{"{% if big %}\nnum.partitions=12\n{% endif %}", "num.partitions"},
		{"{{ extra_settings }}", "log.cleaner.enable"},
	} {
		doc := loadText(t, clean+c.lines+"\n")
		node := doc.Nodes[0]
		if _, ok := doc.GapIndex().Behind(node.Resource(), c.unknown); !ok || !node.Config[c.unknown].IsZero() {
			t.Errorf("%q: %s is %q, and should be absent with a gap", c.lines, c.unknown, node.Config[c.unknown])
		}
		isInvalid := slices.ContainsFunc(doc.Lines, func(l cluster.Line) bool { return l.Problem == cluster.Invalid })
		if node.Config[cluster.MinISRKey].String() != "2" || isInvalid {
			t.Errorf("%q: the literal lines were lost, or it was called invalid: %+v", c.lines, doc.Lines)
		}
	}
}

// PowerShell saves what it redirects as UTF-16.
func TestSnapshotAsPeopleSaveIt(t *testing.T) {
	want := loadText(t, string(readFile(t, "testdata/good/zookeeper.properties")))
	snapshot := cluster.Snapshot{SchemaVersion: cluster.SchemaVersion, Clusters: []*cluster.Document{want}}
	text, err := json.MarshalIndent(snapshot, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	fromPowerShell := utf16(strings.ReplaceAll(string(text), "\n", "\r\n"))
	for _, saved := range []string{string(text), "\ufeff" + string(text), fromPowerShell} {
		if diff := cmp.Diff(want, loadText(t, saved)); diff != "" {
			t.Errorf("(-source +snapshot):\n%s", diff)
		}
	}
}

func FuzzLoad(f *testing.F) {
	for _, name := range []string{"broker", "combined", "controller", "zookeeper"} {
		data, err := os.ReadFile("testdata/good/" + name + ".properties")
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Add([]byte("Topic: t PartitionCount: 1 ReplicationFactor: 1 Configs: a.b=c\n" +
		" Topic: t Partition: 0 Leader: 1 Replicas: 1 Isr: 1\n" +
		"All configs for broker 1 are:\n a.b=c sensitive=false synonyms={DEFAULT_CONFIG:a.b=c}\n" +
		"LeaderId: 1\nLeaderEpoch: 1\nCurrentVoters: [1]\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		docs, errs := Load(t.Context(), Options{Paths: []string{"-"}, Stdin: bytes.NewReader(data)})
		if len(docs)+len(errs) == 0 {
			t.Error("neither a document nor an error")
		}
		text, err := json.Marshal(cluster.Snapshot{SchemaVersion: cluster.SchemaVersion, Clusters: docs})
		if err != nil {
			t.Fatal(err)
		}
		_, lost := Load(t.Context(), Options{Paths: []string{"-"}, Stdin: bytes.NewReader(text)})
		if len(docs) > 0 && len(lost) > 0 {
			t.Errorf("its own snapshot is refused: %v", lost)
		}
	})
}
