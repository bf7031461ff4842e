//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/internal/clitest"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

// Git applies the patch for real users' files, and KafkaConfig still accepts each edited file that it accepted.
func TestFixOnCorpus(t *testing.T) {
	kafkatest.Corpus(t, "properties")
	kafkatest.Require(t)
	corpus, err := filepath.Abs(os.Getenv("KAFVET_CORPUS"))
	clitest.Must(t, err)
	oracle, err := filepath.Abs("../loader/testdata/Oracle.java")
	clitest.Must(t, err)
	t.Chdir(t.TempDir())
	clitest.Must(t, os.CopyFS(".", os.DirFS(corpus)))

	before := cli.Check(t, "--profile", "production")
	patch := cli.Run(t, "fix", "--profile", "production").Stdout
	clitest.ApplyPatch(t, patch)
	cli.Run(t, "fix", "--profile", "production", "--write") // the edits beside secrets
	clitest.WantNoNewFinding(t, before, cli.Check(t, "--profile", "production"))

	var files []string // each edited file after its original
	for _, original := range kafkatest.Corpus(t, "properties") {
		edited, err := filepath.Rel(corpus, original)
		clitest.Must(t, err)
		if clitest.ReadFile(t, original) != clitest.ReadFile(t, edited) {
			files = append(files, original, edited)
		}
	}
	accepted := 0
	for _, version := range []string{kafkatest.LastZK, kafkatest.Latest} {
		refusals := kafkaConfigRefusals(t, version, oracle, files)
		for i := 0; i < len(files); i += 2 {
			if refusals[i] != "" {
				continue
			}
			accepted++
			if refusals[i+1] != "" {
				t.Errorf("Kafka %s now refuses %s: %s", version, files[i+1], refusals[i+1])
			}
		}
	}
	t.Logf("%d files in the patch; %d edited properties files, accepted %d times", strings.Count(patch, "\n+++ "),
		len(files)/2, accepted)
	if patch == "" || accepted == 0 {
		t.Error("nothing was put to the test")
	}
}

// kafkaConfigRefusals returns why KafkaConfig refuses each file, or "".
func kafkaConfigRefusals(t *testing.T, version, oracle string, files []string) []string {
	t.Helper()
	java, err := kafkatest.Java(t.Context(), version, oracle)
	clitest.Must(t, err)
	java.Stdin = strings.NewReader(strings.Join(files, "\n"))
	out, err := java.Output()
	clitest.Must(t, err)
	refusals := make([]string, len(files))
	decoder := json.NewDecoder(bytes.NewReader(out))
	for i := range refusals {
		var answer struct{ Refusal string }
		clitest.Must(t, decoder.Decode(&answer))
		refusals[i] = answer.Refusal
	}
	return refusals
}
