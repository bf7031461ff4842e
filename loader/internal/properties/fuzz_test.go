package properties

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/source"
)

func FuzzReadNode(f *testing.F) {
	for _, seed := range []string{
		"process.roles=broker\nlog.dirs = C:\\data\\\n  ,/b\r! comment\r\nnode.id:1\\",
		"\ufeffnode.id=1\nprocess.roles broker\na\\ b=\\u00e9\\u12\n=\n",
		"process.roles=broker\n{% if x %}\nnode.id={{ id }}\n{% endif %}\n<%= more %>\n",
		"\xff\xfep\x00r\x00o\x00c\x00e\x00s\x00s\x00.\x00r\x00o\x00l\x00e\x00s\x00=\x00",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		given := source.NewFile("server.properties", []byte(text))
		if !IsNode(given) {
			return
		}
		file := ReadNode(given)
		decoded := textfile.Decode([]byte(text))
		lines, last := len(textfile.Lines(decoded)), 0
		for _, e := range file.Entries {
			if e.Line <= last || e.Line > lines {
				t.Errorf("%q is at line %d of %d, after one at %d", e.Key, e.Line, lines, last)
			}
			last = e.Line
		}

		// Any text, escaped as Java would store it, comes back as it was. The library does not join surrogates.
		want := strings.Map(func(r rune) rune { return min(r, 0xD7FF) }, text)
		var stored strings.Builder
		for _, unit := range utf16.Encode([]rune(want)) {
			fmt.Fprintf(&stored, `\u%04x`, unit)
		}
		got := Entries(stored.String() + "=" + stored.String())
		if len(got) != 1 || got[0].Key != want || got[0].Value != want {
			t.Errorf("%q came back as %+v", want, got)
		}
	})
}
