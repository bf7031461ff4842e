package patch

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/fix"
)

// topicList is a file with a line NAME=MIN_ISR for each topic. Topics on odd lines have two replicas, the rest three.
type topicList struct {
	path  string
	loads int
}

func newTopicList(t *testing.T, topics int) *topicList {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for i := range topics {
		fmt.Fprintf(&text, "t%d=1\n", i)
	}
	l := &topicList{path: filepath.Join(dir, "topics")}
	l.write(t, text.String())
	return l
}

func (l *topicList) write(t *testing.T, text string) {
	t.Helper()
	if err := os.WriteFile(l.path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func (l *topicList) load(_ context.Context, edited map[string][]byte, _ *Loaded) (*Loaded, error) {
	l.loads++
	text, err := os.ReadFile(l.path)
	if content, ok := edited[l.path]; ok {
		text = content
	}
	judged := fix.Judged{Document: &cluster.Document{}}
	for i, line := range strings.Fields(string(text)) {
		name, value, _ := strings.Cut(line, "=")
		minISR, _ := strconv.Atoi(value)
		topic := cluster.Topic{
			Name: name, ReplicationFactor: 2 + i%2, StrictestMinISR: minISR,
			Config:  cluster.Config{cluster.MinISRKey: cluster.ValueOf(int64(minISR))},
			Origins: cluster.Origins{cluster.MinISRKey: {Place: cluster.Place{File: l.path, Line: i + 1}}},
		}
		judged.Document.Topics = append(judged.Document.Topics, topic)
		if minISR < 2 {
			change := fix.Change{Resource: topic.Resource(), Key: cluster.MinISRKey, Value: cluster.ValueOf(int64(2))}
			judged.Findings = append(judged.Findings, fix.Finding{
				Rule: "min-isr", Resource: topic.Resource(), Fingerprint: name, Remedy: fix.Remedy{Changes: []fix.Change{change}},
			})
		}
	}
	return &Loaded{Clusters: []Cluster{{Judged: judged, Picked: true}}}, err
}

func (l *topicList) plan(t *testing.T) *Patch {
	t.Helper()
	p, err := Plan(t.Context(), Options{Load: l.load, Paths: []string{l.path}})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestLoadsDoNotGrowWithTopics(t *testing.T) {
	list := newTopicList(t, 1000)
	p := list.plan(t)
	if len(p.Mended) != 1 || len(p.Mended[0].Subjects) != 500 || len(p.Left) != 1 || len(p.Left[0].Subjects) != 500 {
		t.Errorf("want 500 topics mended, and 500 left for one reason; got %v and %v", p.Mended, p.Left)
	}
	if list.loads > 5 {
		t.Errorf("%d loads", list.loads)
	}
}

func TestWriteRefusesAFileThatChanged(t *testing.T) {
	list := newTopicList(t, 2)
	p := list.plan(t)
	list.write(t, "t0=1\nt1=3\n")
	if written, err := p.Write(); err == nil || written != nil {
		t.Errorf("wrote %v, with error %v", written, err)
	}
	if text, _ := os.ReadFile(list.path); string(text) != "t0=1\nt1=3\n" {
		t.Errorf("the file now holds %q", text)
	}
}
