package format

import (
	"strings"
	"testing"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/source"
)

func FuzzWaiverComments(f *testing.F) {
	f.Add([]byte("# kafvet:ignore a why\r\n\n  // kafvet:ignore b\n! other\nkey=1\n#kafvet:ignore"))
	f.Add([]byte("\ufeff!kafvet:ignore a \xe9\rb"))
	f.Fuzz(func(t *testing.T, data []byte) {
		text := textfile.Decode(data)
		lines := textfile.Lines(text)
		for _, w := range WaiversIn(source.NewFile("a", data)) {
			isAtComment := strings.Contains(lines[w.Line-1], "kafvet:ignore")
			isAboveSetting := w.Above > w.Line && strings.TrimSpace(lines[w.Above-1]) != ""
			if !isAtComment || w.Above != 0 && !isAboveSetting {
				t.Errorf("a waiver is not at its comment, or not above a setting: %+v", w)
			}
		}
	})
}
