package snapshot

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/loader/internal/source"
)

func TestMisspeltKeywordIsRefused(t *testing.T) {
	const layout = `{"schema_version": 1, "clusters": [{"name": "c", "collected_at": "2026-01-01T00:00:00Z", %s}]}`
	for field, want := range map[string]string{
		`"kafka": {"mode": "KRaft"}`: `kafka.mode of cluster c is "KRaft"`,
		`"profile": "prod"`:          `the profile of cluster c is "prod"`,
	} {
		_, err := read(source.NewFile("snapshot.json", fmt.Appendf(nil, layout, field)))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", field, err, want)
		}
	}
}
