package compose

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kafvet/kafvet/internal/kafkatest"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/format/formattest"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// TestRead reads the files of each archive, and compares the result with the one named want.
func TestRead(t *testing.T) {
	t.Setenv("FROM_SHELL", "must not be read")
	for name, archive := range formattest.Archives(t) {
		t.Run(name, func(t *testing.T) {
			last := len(archive.Files) - 1
			got := describe(readTree(archive.Files[:last]))
			if diff := cmp.Diff(string(archive.Files[last].Data), got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestClaims(t *testing.T) {
	for _, tt := range []struct {
		name, service string
		want          bool
	}{
		{"known image", `{image: apache/kafka}`, true},
		{"mirrored image", `{image: "registry.example:5000/confluentinc/cp-server@sha256:00"}`, true},
		{"image named kafka", `{image: example/kafka}`, true},
		{"custom image", `{image: x, environment: [KAFKA_NODE_ID=1, KAFKA_PROCESS_ROLES=broker]}`, true},
		{"overlay", `{environment: {KAFKA_MIN_INSYNC_REPLICAS: 1}}`, true},
		{"broken", "\n    image: apache/kafka:4.0.0\n   ports: [", true},
		{"broken client", "\n    image: example/kafka-ui\n   ports: [", false},
		{"template", "\n    image: apache/kafka\n{% if x %}", false},
		{
			"client",
			`{image: app, environment: {KAFKA_BOOTSTRAP_SERVERS: "kafka:9092", KAFKA_ZOOKEEPER_CONNECT: zk}}`,
			false,
		},
		{
			"client overlay",
			`{environment: {KAFKA_BOOTSTRAP_SERVERS: "kafka:9092", KAFKA_SSL_KEYSTORE_LOCATION: x}}`,
			false,
		},
		{"connect", `{image: confluentinc/cp-kafka-connect}`, false},
		{"ui", `{image: x/kafka-ui, environment: [KAFKA_NODE_ID=1, KAFKA_PROCESS_ROLES=broker]}`, false},
		{
			"init",
			`{image: apache/kafka, command: [sh, -c, kafka-topics.sh --create], ` +
				`environment: [KAFKA_BROKER_ID=x, KAFKA_ZOOKEEPER_CONNECT=x]}`,
			false,
		},
		{"init script", `{image: bitnami/kafka, entrypoint: /init.sh}`, false},
		{"scaled to nothing", `{image: apache/kafka, deploy: {replicas: 0}}`, false},
	} {
		file := source.NewFile("x.yml", []byte("services:\n  a: "+tt.service+"\n"))
		if got := (Format{}).Claims(file); got != tt.want {
			t.Errorf("%s: claimed is %t, want %t", tt.name, got, tt.want)
		}
	}
}

func TestQuotedFileIsNotClaimed(t *testing.T) {
	script := "cat >compose.yml <<EOF\nservices:\n  a:\n    image: apache/kafka\nEOF\n"
	if (Format{}).Claims(source.NewFile("up.sh", []byte(script))) {
		t.Error("a script that writes a Compose file is claimed")
	}
}

func TestCorpus(t *testing.T) {
	for _, folder := range []string{"compose", "other"} {
		for _, path := range kafkatest.Corpus(t, folder) {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			file := source.NewFile(filepath.ToSlash(path), data)
			want := folder == "compose" && filepath.Ext(path) != ".properties"
			if got := (Format{}).Claims(file); got != want {
				t.Errorf("%s: claimed is %t, want %t", path, got, want)
			}
			if !want {
				continue
			}
			result := (Format{}).Read([]source.File{file}, source.Memory(os.DirFS("/")))
			if len(result.Errors) > 0 || len(result.Clusters) == 0 {
				t.Errorf("%s: %d clusters, errors %v", path, len(result.Clusters), result.Errors)
			}
			t.Log(describe(result))
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, archive := range formattest.Archives(f) {
		f.Add(archive.Files[0].Data, archive.Files[len(archive.Files)-2].Data)
	}
	f.Fuzz(func(t *testing.T, data, referred []byte) {
		file := source.NewFile("compose.yml", data)
		(Format{}).Claims(file)
		result := (Format{}).Read([]source.File{file}, everyFile{data: referred})
		for _, c := range result.Clusters {
			for _, n := range c.Nodes {
				for _, e := range n.Entries {
					if e.Line < 1 {
						t.Errorf("%q has no line", e.Key)
					}
				}
			}
		}
	})
}

// everyFile is a tree in which every path leads to the same data.
type everyFile struct {
	format.Tree
	data []byte
}

func (e everyFile) ReadFile(path string) (source.File, error) {
	return source.NewFile(path, e.data), nil
}

func (everyFile) InRepository(string, string) bool { return true }

func (everyFile) Name(path string) string { return path }

func readTree(tree []txtar.File) format.Result {
	result, _ := formattest.Read(Format{}, tree)
	return result
}

func describe(result format.Result) string {
	var b strings.Builder
	entries := func(kind string, entries ...nodeconfig.Entry) {
		for _, e := range entries {
			if e.Unknown != "" {
				e.Value = "? " + e.Unknown
			}
			at := kind
			if e.Line > 0 {
				at = fmt.Sprintf("%s:%d", e.File, e.Line)
			}
			fmt.Fprintf(&b, "    %s %s=%s\n", at, e.Key, e.Value)
		}
	}
	for _, c := range result.Clusters {
		fmt.Fprintf(&b, "cluster %s %s version=%s brokers=%d profile=%s\n",
			c.Ref, c.Platform, c.Version, c.BrokerCount, c.Profile)
		for _, n := range c.Nodes {
			fmt.Fprintf(&b, "  node %s %s:%d %s\n", n.Name, n.Path, n.Start, n.EnvPrefix)
			if n.Partial != "" {
				fmt.Fprintf(&b, "    partial: %s\n", n.Partial)
			}
			entries("", n.Entries...)
			entries("default", n.Defaults...)
			for _, l := range n.Lines {
				fmt.Fprintf(&b, "    %s %s:%d %s harmless=%t: %s\n", l.Problem, l.File, l.Line, l.Key, l.Harmless, l.Detail)
			}
		}
	}
	for _, t := range result.Topics {
		fmt.Fprintf(&b, "topic %s of %s %s:%d\n", t.Name, t.Ref, t.File, t.Line)
		entries("", append([]nodeconfig.Entry{*t.Partitions, *t.Replicas}, t.Entries...)...)
	}
	for _, use := range result.Used {
		fmt.Fprintln(&b, "used", use.File)
	}
	for _, err := range result.Errors {
		fmt.Fprintln(&b, "error", err)
	}
	return b.String()
}
