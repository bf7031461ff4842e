//go:build e2e

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/kafvet/kafvet/cluster"
)

// renderedRepository is a generated repository of Strimzi resources, and the real program that renders it.
type renderedRepository struct {
	*rand.Rand
	files        map[string]string
	environments []string
	// render returns the manifests of an environment, from the working folder.
	render func(t *testing.T, environment string) string
}

func newRenderedRepository(seed uint64) *renderedRepository {
	return &renderedRepository{Rand: rand.New(rand.NewPCG(seed, 0)), files: map[string]string{}}
}

func (r *renderedRepository) add(file, format string, args ...any) {
	r.files[file] += fmt.Sprintf(format, args...)
}

// small returns one of so few numbers that many values are equal, and only their origins differ.
func (r *renderedRepository) small() int { return 1 + r.IntN(3) }

func (r *renderedRepository) oneOf(choices ...string) string { return choices[r.IntN(len(choices))] }

// renderedValue names a topic's replicas or setting or, with no topic, a setting of the brokers.
type renderedValue struct{ topic, key string }

// valuesIn returns all the values in some manifests.
func valuesIn(t *testing.T, manifests string) map[renderedValue]string {
	t.Helper()
	values := map[renderedValue]string{}
	for decoder := yaml.NewDecoder(strings.NewReader(manifests)); ; {
		var resource struct {
			Kind     string
			Metadata struct{ Name string }
			Spec     struct {
				Replicas string
				Config   yaml.Node // a key may repeat, and the last wins
				Kafka    struct{ Config map[string]string }
			}
		}
		err := decoder.Decode(&resource)
		if errors.Is(err, io.EOF) {
			return values
		}
		must(t, err)
		for key, value := range resource.Spec.Kafka.Config {
			values[renderedValue{"", key}] = plainNumber(value)
		}
		if resource.Kind == "KafkaTopic" {
			values[renderedValue{resource.Metadata.Name, "replicas"}] = resource.Spec.Replicas
			for pair := range slices.Chunk(resource.Spec.Config.Content, 2) {
				values[renderedValue{resource.Metadata.Name, pair[0].Value}] = plainNumber(pair[1].Value)
			}
		}
	}
}

// plainNumber undoes the exponent with which Helm prints a large number.
func plainNumber(text string) string {
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return text
}

// placedValue is a value in a document, with its line.
type placedValue struct {
	text string
	cluster.Position
}

func placedValuesOf(doc *cluster.Document) map[renderedValue]placedValue {
	values := map[renderedValue]placedValue{}
	add := func(topic string, config cluster.Config, origins cluster.Origins) {
		for key, value := range config {
			if at := origins[key]; at.File != "" {
				values[renderedValue{topic, key}] = placedValue{value.String(), cluster.Position{File: at.File, Line: at.Line}}
			}
		}
	}
	for _, topic := range doc.Topics {
		values[renderedValue{topic.Name, "replicas"}] = placedValue{
			strconv.Itoa(topic.ReplicationFactor), topic.Declared.Replicas,
		}
		add(topic.Name, topic.Config, topic.Origins)
	}
	for _, node := range doc.Nodes {
		add("", node.Config, node.Origins)
	}
	return values
}

// compare checks each environment's document against the program's output. For some values, it then edits the
// reported line and checks that the output changes.
func (r *renderedRepository) compare(t *testing.T, edits int) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range r.files {
		must(t, os.MkdirAll(filepath.Dir(name), 0o700))
		must(t, os.WriteFile(name, []byte(text), 0o600))
	}
	got := kafvet(t, "snapshot", ".")
	var snapshot cluster.Snapshot
	err := json.Unmarshal([]byte(got.Stdout), &snapshot)
	if err != nil || got.Code != 0 || len(snapshot.Clusters) != len(r.environments) {
		t.Fatalf("exit %d, %d clusters for %q: %v\n%s", got.Code, len(snapshot.Clusters), r.environments, err, got.Stderr)
	}
	for _, doc := range snapshot.Clusters {
		want := valuesIn(t, r.render(t, doc.Environment))
		placed := placedValuesOf(doc)
		for name, value := range placed {
			if _, ok := want[name]; !ok && name.topic != "" {
				t.Errorf("%s has %v = %s, which the program does not print", doc.Name, name, value.text)
			}
		}
		names := slices.SortedFunc(maps.Keys(want), func(a, b renderedValue) int {
			return strings.Compare(a.topic+a.key, b.topic+b.key)
		})
		for _, name := range names {
			if placed[name].text != want[name] {
				t.Errorf("%s has %v = %q, and the program %q", doc.Name, name, placed[name].text, want[name])
			}
		}
		for _, i := range r.Perm(len(names))[:min(edits, len(names))] {
			at := placed[names[i]].Position
			line, edited := editValueAt(r.files[at.File], at.Line)
			must(t, os.WriteFile(at.File, []byte(edited), 0o600))
			if valuesIn(t, r.render(t, doc.Environment))[names[i]] == want[names[i]] {
				t.Errorf("%s: %v stays %s when %s:%d is edited: %s", doc.Name, names[i], want[names[i]], at.File, at.Line, line)
			}
			must(t, os.WriteFile(at.File, []byte(r.files[at.File]), 0o600))
		}
	}
}

var (
	editableValue = regexp.MustCompile(`[ ="](\d+|true|false|compact|delete)\b`)
	otherWords    = map[string]string{"true": "false", "false": "true", "compact": "delete", "delete": "compact"}
)

// editValueAt returns a line of a text, and the text with each value on that line changed.
func editValueAt(text string, number int) (line, edited string) {
	lines := strings.Split(text, "\n")
	line = lines[number-1]
	lines[number-1] = editableValue.ReplaceAllStringFunc(line, func(value string) string {
		if n, err := strconv.Atoi(value[1:]); err == nil {
			return value[:1] + strconv.Itoa(n+4)
		}
		return value[:1] + otherWords[value[1:]]
	})
	return line, strings.Join(lines, "\n")
}

const strimziClusterHead = `apiVersion: kafka.strimzi.io/v1beta2
kind: Kafka
metadata:
  name: bus
spec:
  zookeeper: {replicas: 3, storage: {type: ephemeral}}
  kafka:
    version: 3.9.0
    replicas: 3
    storage: {type: ephemeral}
    listeners:
      - {name: plain, port: 9092, type: internal, tls: false}
    config:
`
