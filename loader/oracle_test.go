//go:build e2e

package loader

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/internal/kafkatest"
	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/properties"
	"github.com/kafvet/kafvet/loader/internal/source"
)

var (
	oracleSeed  = flag.Uint64("oracle.seed", 1, "seed of the mutations")
	oracleCount = flag.Int("oracle.count", 1000, "mutations for each recent release; an older one gets three tenths")
)

// These tests are not in e2e because they compare each raw entry of a file with Java's, which no document shows.

// verdict is what Kafka's own code made of a file.
type verdict struct {
	Properties map[string]string // as java.util.Properties read them
	Values     map[string]string // as KafkaConfig did, if it accepted the file
	Inherited  map[string]string
	Refusal    string
}

func TestOracleOnMutations(t *testing.T) {
	kafkatest.Require(t)
	for _, version := range kafkatest.Releases {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			compareWithKafka(t, version, writeMutations(t, version))
		})
	}
}

func TestOracleOnCorpus(t *testing.T) {
	files := kafkatest.Corpus(t, "properties")
	kafkatest.Require(t)
	files = slices.DeleteFunc(files, func(path string) bool {
		return !properties.IsNode(source.NewFile(path, readFile(t, path)))
	})
	for _, version := range []string{kafkatest.LastZK, kafkatest.Latest} {
		t.Run(version, func(t *testing.T) { compareWithKafka(t, version, files) })
	}
}

func writeMutations(t *testing.T, version string) []string {
	t.Helper()
	parsed, _ := catalog.ParseVersion(version)
	m := mutator{rand.New(rand.NewPCG(*oracleSeed, uint64(parsed.Major*100+parsed.Minor))), catalog.For(parsed)}
	good := []string{"combined", "broker", "controller"}
	if !parsed.AtLeast(4, 0) {
		good = append(good, "zookeeper")
	}
	// The kinds are used in turn. Those with the most to explore are used more often.
	kinds := append(slices.Sorted(maps.Keys(mutations)), "any key", "any key", "network", "network", "network", "boundary")
	count := *oracleCount
	if !parsed.AtLeast(3, 9) {
		// Older releases have the same syntax as recent ones, so only keys and the checks across keys are tested.
		kinds, count = []string{"any key", "boundary", "network", "network", "deletion", "new value"}, count*3/10
	}
	dir := t.TempDir()
	var files []string
	for i := range count {
		kind, text := kinds[i%len(kinds)], goodFile(t, pick(m, good...), parsed)
		if m.IntN(4) == 0 {
			text = mutations[pick(m, "network", "separator", "deletion", "boundary")](m, text)
		}
		path := filepath.Join(dir, fmt.Sprintf("%d-%s.properties", i, kind))
		if err := os.WriteFile(path, []byte(mutations[kind](m, text)), 0o600); err != nil {
			t.Fatal(err)
		}
		files = append(files, path)
	}
	return files
}

// goodFile returns a file that a release accepts.
func goodFile(t *testing.T, name string, version catalog.Version) string {
	t.Helper()
	text := string(readFile(t, "testdata/good/"+name+".properties"))
	if !version.AtLeast(3, 9) {
		text = strings.NewReplacer(
			"protocol.version=3.9", "protocol.version="+version.String(),
			"quorum.bootstrap.servers=controller-1:9093,controller-2:9093,controller-3:9093",
			"quorum.voters=100@controller-1:9093",
		).Replace(text)
	}
	if !version.AtLeast(3, 1) && !strings.Contains(text, "protocol.map") {
		text += "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SSL:SSL,CONTROLLER:PLAINTEXT\n"
	}
	return text
}

func compareWithKafka(t *testing.T, version string, files []string) {
	t.Helper()
	var accepted, refused, caught, undecided int
	for i, kafka := range askKafka(t, version, files) {
		docs, errs := Load(t.Context(), Options{Paths: files[i : i+1], KafkaVersion: version})
		if len(errs) > 0 && kafka.Refusal != "" && textfile.IsBinary(textfile.Decode(readFile(t, files[i]))) {
			refused++ // it is UTF-16 with no byte order mark, which kafvet refuses too
			caught++
			continue
		}
		if len(errs) > 0 {
			t.Errorf("not read: %v\n%s", errs, readFile(t, files[i]))
			continue
		}
		doc := docs[0]
		problems := compareProperties(t, files[i], kafka)
		invalid := slices.IndexFunc(doc.Lines, func(l cluster.Line) bool { return l.Problem == cluster.Invalid })
		switch {
		case kafka.Refusal == "":
			accepted++
			problems = append(problems, compareValues(doc, kafka)...)
			// A line with a fix is from a check that comes after KafkaConfig. TestRealRefusals tests those on Kafka.
			if invalid >= 0 && doc.Lines[invalid].Fix == "" {
				problems = append(problems, "Kafka accepts it, and kafvet says: "+doc.Lines[invalid].Detail)
			}
		case invalid >= 0:
			refused++
			caught++
		case isTemplate(doc):
			undecided++
		default:
			refused++
			t.Logf("missed %s: %s", filepath.Base(files[i]), kafka.Refusal)
		}
		if len(problems) > 0 {
			t.Errorf("%s:\n%s\n%q", files[i], strings.Join(problems, "\n"), readFile(t, files[i]))
		}
	}
	t.Logf("%d files: Kafka accepts %d; it refuses %d, of which kafvet catches %d; "+
		"%d more are templates or fragments, and unknown",
		len(files), accepted, refused, caught, undecided)
	if accepted == 0 || refused == 0 || caught*100 < refused*95 {
		t.Errorf("caught %d of the %d files that Kafka refuses, with %d accepted; want 95%%, and some of each",
			caught, refused, accepted)
	}
}

// isTemplate reports whether config-invalid is unknown for the file.
func isTemplate(doc *cluster.Document) bool {
	return slices.ContainsFunc(doc.Lines, func(l cluster.Line) bool { return l.Problem == cluster.Unresolved }) ||
		slices.ContainsFunc(doc.Gaps, func(g cluster.Gap) bool { return g.Resource.Kind == cluster.KindNode && g.Key == "" })
}

func askKafka(t *testing.T, version string, files []string) []verdict {
	t.Helper()
	cmd, err := kafkatest.Java(t.Context(), version, "testdata/Oracle.java")
	if err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Join(files, "\n")), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	verdicts := make([]verdict, len(files))
	decoder := json.NewDecoder(bytes.NewReader(out))
	for i := range verdicts {
		if err := decoder.Decode(&verdicts[i]); err != nil {
			t.Fatal(err)
		}
	}
	return verdicts
}

func compareProperties(t *testing.T, path string, kafka verdict) (problems []string) {
	t.Helper()
	saved := source.NewFile(path, readFile(t, path))
	file := properties.ReadNode(saved)
	if kafka.Properties == nil || saved.Mark == textfile.UTF16Mark || file.Partial != "" {
		return nil // Java found nothing there to compare with, or the file is not yet what Java will see
	}
	got := map[string]string{}
	for _, e := range file.Entries {
		got[e.Key] = e.Value
	}
	// Java makes a key of a byte order mark, where kafvet drops the line and says so.
	maps.DeleteFunc(kafka.Properties, func(key, _ string) bool { return strings.HasPrefix(key, "ï»¿") })
	if !maps.Equal(got, kafka.Properties) {
		problems = append(problems, fmt.Sprintf("read %q, and Java read %q", got, kafka.Properties))
	}
	return problems
}

func compareValues(doc *cluster.Document, kafka verdict) (problems []string) {
	node, gaps := doc.Nodes[0], doc.GapIndex()
	for key, want := range kafka.Values {
		gap, _ := gaps.Behind(node.Resource(), key)
		fromTemplate := strings.Contains(gap.Reason, "template")
		if got := node.Config[key]; !sameValue(got, want) && gap.Cause != cluster.Withheld && !fromTemplate {
			problems = append(problems, fmt.Sprintf("%s is %q, and Kafka has %q", key, got, want))
		}
	}
	for key, got := range node.Config {
		if _, ok := kafka.Values[key]; !ok && node.Origins[key].Source == cluster.FromDefault {
			problems = append(problems, fmt.Sprintf("%s is %q by default, and Kafka has no value", key, got))
		}
	}
	for key, got := range doc.TopicDefaults {
		if want, ok := kafka.Inherited[key]; ok && !sameValue(got, want) {
			problems = append(problems, fmt.Sprintf("topics inherit %s=%q, and in Kafka %q", key, got, want))
		}
	}
	return problems
}

func sameValue(got cluster.Value, want string) bool {
	switch value := got.Any().(type) {
	case nil:
		return false
	case float64:
		number, err := strconv.ParseFloat(want, 64)
		return err == nil && number == value
	case []string: // some are plain strings in older releases
		fields := func(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }
		return slices.Equal(fields(got.String()), fields(want))
	}
	return got.String() == want
}
