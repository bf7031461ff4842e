package topicfiles

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/internal/kafkatest"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/format/formattest"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// Each archive in testdata holds some files, and its comment says what they declare.
func TestFormat(t *testing.T) { formattest.Compare(t, Format{}, describe) }

func TestCorpus(t *testing.T) {
	var files []source.File
	for _, folder := range []string{"topics", "strimzi", "other"} {
		for _, path := range kafkatest.Corpus(t, folder) {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			file := source.NewFile(filepath.ToSlash(path), data)
			inPath := func(s string) bool { return strings.Contains(file.Path, s) }
			isOurs := slices.ContainsFunc([]string{"+julie/", "+jikkou/", "+topicctl/", "-gitops/"}, inPath)
			want := folder == "topics" && isOurs && filepath.Base(path) != "cluster.yaml"
			if (Format{}).Claims(file) != want {
				t.Errorf("Claims(%s) = %t", path, !want)
			}
			if want {
				files = append(files, file)
			}
		}
	}
	result := (Format{}).Read(files, nil)
	if len(result.Errors) > 0 || len(result.Topics) == 0 {
		t.Errorf("%d topics, errors %v", len(result.Topics), result.Errors)
	}
	for _, topic := range result.Topics {
		if topic.Partial != "" || topic.Replicas == nil || topic.Replicas.Value == "" {
			t.Errorf("not read in full: %+v", topic)
		}
	}
}

func FuzzRead(f *testing.F) { formattest.FuzzYAML(f, Format{}) }

func describe(out *strings.Builder, result format.Result) {
	entry := func(label string, e *nodeconfig.Entry) {
		if e != nil {
			fmt.Fprintf(out, "  %s%s:%d %s = %s\n", label, e.File, e.Line, e.Key, cmp.Or(e.Value, "? "+e.Unknown))
		}
	}
	for _, t := range result.Topics {
		fmt.Fprintf(out, "topic %s %s:%d %v\n", t.Name, t.File, t.Line, t.Labels)
		entry("partitions ", t.Partitions)
		entry("replicas ", t.Replicas)
		for _, e := range t.Entries {
			entry("", &e)
		}
		for _, l := range t.Lines {
			fmt.Fprintf(out, "  %s %s:%d %s: %s\n", l.Problem, l.File, l.Line, l.Key, l.Detail)
		}
		if t.Partial != "" {
			fmt.Fprintln(out, "  partial:", t.Partial)
		}
	}
	for _, err := range result.Errors {
		fmt.Fprintln(out, "error", err)
	}
}
