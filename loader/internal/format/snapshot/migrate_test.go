package snapshot

import (
	"fmt"
	"testing"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/source"
)

func TestOldLinesGetAReader(t *testing.T) {
	const text = `{"schema_version": 1, "clusters": [{"name": "a", ` +
		`"collected_at": "2026-01-01T00:00:00Z", "observed": ["lines"],
		"lines": [{"file": "f", "line": 1, "key": "k", "problem": %q, "detail": %q}]}]}`
	for _, c := range []struct {
		problem cluster.Problem
		detail  string
		want    cluster.Reader
	}{
		{cluster.Unread, "the controller", cluster.ReadByController},
		{cluster.Unread, "a broker", cluster.ReadByBroker},
		{cluster.Unread, "a cluster on ZooKeeper", cluster.ReadOnZooKeeper},
		{cluster.Overruled, "a broker", ""},
	} {
		snapshot, err := read(source.NewFile("old.json", fmt.Appendf(nil, text, c.problem, c.detail)))
		if err != nil {
			t.Fatal(err)
		}
		if got := snapshot.Clusters[0].Lines[0].Reader; got != c.want {
			t.Errorf("%s, %s: the reader is %q, want %q", c.problem, c.detail, got, c.want)
		}
	}
}
