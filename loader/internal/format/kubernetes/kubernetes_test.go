package kubernetes

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/kafkatest"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/format/formattest"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// Each archive in testdata holds some files, and its comment says what they declare.
func TestFormat(t *testing.T) { formattest.Compare(t, Format{}, describe) }

func TestWindowsFiles(t *testing.T) {
	for name, archive := range formattest.Archives(t) {
		var plain, windows []source.File
		for _, f := range archive.Files {
			file := source.NewFile(f.Name, f.Data)
			saved := source.NewFile(f.Name, []byte("\ufeff"+strings.ReplaceAll(string(f.Data), "\n", "\r\n")))
			if (Format{}).Claims(file) {
				plain = append(plain, file)
			}
			if (Format{}).Claims(saved) {
				windows = append(windows, saved)
			}
		}
		var want, got strings.Builder
		describe(&want, (Format{}).Read(plain, formattest.Tree(archive.Files)))
		describe(&got, (Format{}).Read(windows, formattest.Tree(archive.Files)))
		if diff := gocmp.Diff(want.String(), got.String()); diff != "" {
			t.Errorf("%s (-plain +windows):\n%s", name, diff)
		}
	}
}

func TestCorpus(t *testing.T) {
	var files []source.File
	for _, folder := range []string{"strimzi", "topics", "other"} {
		for _, path := range kafkatest.Corpus(t, folder) {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			file := source.NewFile(filepath.ToSlash(path), data)
			want := folder == "strimzi" || folder == "topics" && strings.Contains(path, "confluent-kubernetes")
			if (Format{}).Claims(file) != want {
				t.Errorf("Claims(%s) = %t", path, !want)
			}
			if want {
				files = append(files, file)
			}
		}
	}
	result := (Format{}).Read(files, formattest.Tree(nil))
	if len(result.Errors) > 0 || len(result.Clusters) == 0 || len(result.Topics) == 0 {
		t.Errorf("%d clusters, %d topics, errors %v", len(result.Clusters), len(result.Topics), result.Errors)
	}
	for _, c := range result.Clusters {
		if c.BrokerCount == 0 || c.Version == "" || c.Mode == "" || c.Voters != nil && c.Voters.Unknown != "" {
			t.Errorf("not read in full: %+v", c)
		}
	}
}

func BenchmarkTopics(b *testing.B) {
	const topic = `apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: t%d
  labels:
    strimzi.io/cluster: main
spec:
  partitions: 6
  replicas: 3
  config:
    retention.ms: 1000
`
	files := make([]source.File, 3000)
	for i := range files {
		files[i] = source.NewFile(fmt.Sprintf("topics/t%d.yaml", i), fmt.Appendf(nil, topic, i))
	}
	for b.Loop() {
		for _, file := range files {
			(Format{}).Claims(file)
		}
		(Format{}).Read(files, formattest.Tree(nil))
	}
}

func FuzzRead(f *testing.F) { formattest.FuzzYAML(f, Format{}) }

func describe(out *strings.Builder, result format.Result) {
	entry := func(label string, e *nodeconfig.Entry) {
		if e == nil {
			return
		}
		value := e.Value
		if e.Unknown != "" {
			value = "? " + e.Unknown
		}
		fmt.Fprintf(out, "  %s%s:%d %s = %s\n", label, e.File, e.Line, e.Key, value)
	}
	settings := func(entries []nodeconfig.Entry, lines []cluster.Line, partial string) {
		for _, e := range entries {
			entry("", &e)
		}
		for _, l := range lines {
			fmt.Fprintf(out, "  %s %s:%d %s: %s\n", l.Problem, l.File, l.Line, l.Key, l.Detail)
		}
		if partial != "" {
			fmt.Fprintln(out, "  partial:", partial)
		}
	}
	node := func(n *nodeconfig.File) {
		fmt.Fprintf(out, " node %s %s:%d %v\n", n.Name, n.Path, n.Start, n.Roles())
		entry("ephemeral ", n.Ephemeral)
		if n.Managed == nil {
			settings(n.Entries, n.Lines, n.Partial)
			return
		}
		settings(slices.Concat(n.Defaults, n.Entries), n.Lines, n.Partial)
	}
	for _, c := range result.Clusters {
		fmt.Fprintf(out, "cluster %q %s:%d %s %q %q, %d brokers\n",
			c.Ref, c.File, c.Line, c.Platform, c.Version, c.Mode, c.BrokerCount)
		entry("voters ", c.Voters)
		for _, n := range c.Nodes {
			node(&n)
		}
	}
	for _, n := range result.Nodes {
		node(n)
	}
	for _, t := range result.Topics {
		fmt.Fprintf(out, "topic %s (%s) of %q %s:%d\n", t.Name, t.Owner, t.Ref, t.File, t.Line)
		if t.Platform != "" {
			fmt.Fprintln(out, "  platform", t.Platform)
		}
		entry("partitions ", t.Partitions)
		entry("replicas ", t.Replicas)
		settings(t.Entries, t.Lines, t.Partial)
	}
	for _, err := range result.Errors {
		fmt.Fprintln(out, "error", err)
	}
}
