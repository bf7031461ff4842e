package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/reporttest"
)

var (
	readAt  = reporttest.ReadAt
	options = Options{Version: "v1.2.3", Time: readAt.Add(time.Hour)}
)

func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in:\n%.6000s", phrase, text)
		}
	}
}

func TestEveryFormatCarriesTheEvidence(t *testing.T) {
	for _, format := range Formats() {
		when := map[string]string{"html": "2030-01-02 03:04:05 UTC", "prometheus": "} 1893553445\n"}[format]
		if when == "" {
			when = "2030-01-02T03:04:05Z"
		}
		t.Run(format, func(t *testing.T) {
			wantPhrases(t, render(t, format, fleet(), options), "v1.2.3", "0123456789ab", "q1Sh-9_ISia", when)
		})
	}
	for _, format := range []string{"text", "markdown", "html"} {
		wantPhrases(t, render(t, format, fleet(), options), "Kafka 4.1 (msk)")
	}
}

func TestSARIFNamesControls(t *testing.T) {
	r := fleet()
	r.Rules[1].Controls = strings.Fields("a a b c d e f g h i j k l m n o p q r s t u")
	log := parseSARIF(t, render(t, "sarif", r, options))
	if err := log.Validate(); err != nil {
		t.Fatal(err)
	}
	rules := log.Runs[0].Tool.Driver.Rules
	diff := cmp.Diff(r.Rules[0].Controls, rules[0].Properties.Tags)
	if diff != "" || len(rules[1].Properties.Tags) != maxSARIFTags {
		t.Errorf("too many tags, or (-want +got):\n%s", diff)
	}
	wantPhrases(t, *rules[1].Help.Text, "Evidence for: a, a, b", "t, u")
}

func TestTextOfAFleetEndsWithEachCluster(t *testing.T) {
	const want = `
4 clusters: 1 not read, 1 incomplete, 1 failed, 1 passed
  result      name     passed  failed  waived  unknown  findings
  not read    dead
  incomplete  partial       1       0       0        0
  failed      prod/eu       0       1       0        1  30 errors, 1 waived
  passed      clean         1       0       0        0
---- kafvet v1.2.3, policies 0123456789ab, 2030-01-02 ----
incomplete  2 errors kept part of the input from being judged
rules: 2 passed, 1 failed, 2 unknown, 1 not applicable
`
	text := render(t, "text", fleet(), options)
	if !strings.HasSuffix(text, want) {
		t.Errorf("want the end%s\ngot\n%s", want, text)
	}
	wantPhrases(t, text, "topic: waived-topic\n  until: 2030-06-30\n")
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestEveryFormatReturnsAWriteError(t *testing.T) {
	for format, write := range writers {
		if err := write(fullDisk{}, fleet(), options); !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("%s: %v", format, err)
		}
	}
}

func indentedJSON(t *testing.T, value any) string {
	t.Helper()
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func FuzzJSONIsWhatTheLibraryWrites(f *testing.F) {
	for _, seed := range []string{"", hostile, `\`, `\"`, `"findings":null`, `\\",[{}]:`, "\xff\u2028"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r := fleet()
		r.Notes, r.Stop, r.Findings, r.Suppressed = []string{text}, []int32{}, r.Findings[:2], []audit.Finding{}
		r.Findings[0].Message, r.Unknown[0].Reason, r.Clusters[0].Name = text, text, text
		want := indentedJSON(t, struct {
			SchemaVersion int    `json:"schema_version"`
			Version       string `json:"kafvet_version"`
			*audit.Result
		}{1, options.Version, r})
		// Only encoding/json escapes the character that replaces a bad byte.
		unescaped := strings.NewReplacer(`\ufffd`, "\ufffd").Replace
		if diff := cmp.Diff(unescaped(want), unescaped(render(t, "json", r, options))); diff != "" {
			t.Errorf("(-library +stream):\n%s", diff)
		}
	})
}
