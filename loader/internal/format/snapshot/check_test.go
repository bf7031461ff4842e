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

func TestBadTimeIsRefusedAtItsLine(t *testing.T) {
	const text = `{"schema_version": 1, "clusters": [
		{"name": "c", "collected_at": "2026-01-01 00:00:00"}]}`
	_, err := read(source.NewFile("snapshot.json", []byte(text)))
	if err == nil || !strings.Contains(err.Error(), "snapshot.json:2: a time must be in RFC 3339") {
		t.Errorf("got %v", err)
	}
}
