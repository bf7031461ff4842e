package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/clitest"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

func TestCorpusLookalikesAreNotKafka(t *testing.T) {
	for _, path := range kafkatest.Corpus(t, "other") {
		if filepath.Base(path) == "connect-distributed.properties" { // a Connect worker's config, not a broker's
			wantPhrases(t, kafvet(t, "snapshot", path).Stdout, `"kind": "connect"`)
		} else if got := kafvet(t, "check", path); got.Code != 2 || !strings.Contains(got.Stderr, "not a Kafka input") {
			t.Errorf("%s: exit %d\n%s%s", path, got.Code, got.Stdout, got.Stderr)
		}
	}
}

// The clients' files have real passwords in them, and one has the host name check off. Nothing else is wrong with them.
func TestCorpusClientsGiveNoNoise(t *testing.T) {
	for _, path := range kafkatest.Corpus(t, "client") {
		got := check(t, "--strict", path)
		if filepath.Ext(path) == ".yml" { // an application's own keys, not Spring's
			wantPhrases(t, got.Stderr, "not a Kafka input")
			continue
		}
		var flaggedLines []string
		for _, f := range got.Findings {
			flaggedLines = append(flaggedLines, strings.Split(readFile(t, path), "\n")[f.Location.Line-1])
		}
		isHarmless := func(line string) bool {
			return !strings.Contains(line, "password=") && !strings.HasSuffix(line, `\`) &&
				line != "ssl.endpoint.identification.algorithm="
		}
		if got.Code != 0 || slices.ContainsFunc(flaggedLines, isHarmless) {
			t.Errorf("%s: exit %d, and findings at %q\n%s", path, got.Code, flaggedLines, got.Stderr)
		}
	}
}

func TestCorpusBrokerFilesAreRead(t *testing.T) {
	for _, path := range kafkatest.Corpus(t, "properties") {
		if got := kafvet(t, "check", "--fail-on", "never", path); got.Code != 0 {
			t.Errorf("%s: exit %d\n%s", path, got.Code, got.Stderr)
		}
	}
}

func TestCorpusFoldersAreRead(t *testing.T) {
	for _, kind := range []string{"compose", "strimzi", "topics"} {
		folders := map[string]bool{}
		for _, path := range kafkatest.Corpus(t, kind) {
			folders[filepath.Dir(path)] = true
		}
		for folder := range folders {
			got := check(t, "--fail-on", "never", folder)
			refused := slices.ContainsFunc(got.Findings, func(f audit.Finding) bool { return f.Rule == "config-invalid" })
			if got.Code != 0 || refused {
				t.Errorf("%s: exit %d, findings %v\n%s", folder, got.Code, clitest.RulesAndResources(got.Findings), got.Stderr)
			}
		}
	}
}

func TestStockConfigFitsOneScreen(t *testing.T) {
	const rows = 40
	stock := 0
	for _, path := range kafkatest.Corpus(t, "properties") {
		if !strings.Contains(path, "apache") || filepath.Base(path) != "server.properties" {
			continue
		}
		stock++
		t.Chdir(filepath.Dir(path))
		got := kafvet(t, "check", "server.properties")
		if n := strings.Count(got.Stdout, "\n"); got.Code != 1 || n > rows {
			t.Errorf("%s: exit %d, and %d lines, want 1 and at most %d:\n%s", path, got.Code, n, rows, got.Stdout)
		}
	}
	if stock == 0 {
		t.Error("the corpus has no stock server.properties")
	}
}
