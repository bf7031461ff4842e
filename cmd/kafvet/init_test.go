package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kafvet/kafvet/internal/config"
)

func TestInitTakesOddNames(t *testing.T) {
	example, err := filepath.Abs("../../examples/quickstart")
	must(t, err)
	for _, name := range []string{
		"null", "1.10", "a: b #c", `"it's", [x]`, "\ttwo\nlines ", "*x", "é\u2028\x1b[0m",
		strings.Repeat("long name ", 20), strings.Repeat("\xff", 80),
	} {
		t.Chdir(t.TempDir())
		if err := os.CopyFS(name, os.DirFS(example)); err != nil {
			t.Logf("this file system has no folder %q: %v", name, err)
			continue
		}
		before := kafvet(t, "check")
		if got := kafvet(t, "init"); got.Code != 0 {
			t.Fatalf("%q: %s", name, got.Stderr)
		}
		cfg, err := config.Find()
		must(t, err)
		want := []config.Cluster{
			{File: configName, Line: 6, Keys: []string{"name", "paths"}, Name: name, Paths: []string{name}},
		}
		if diff := cmp.Diff(want, cfg.Clusters); diff != "" {
			t.Errorf("%q (-want +got):\n%s", name, diff)
		}
		after := kafvet(t, "check")
		sameReport := unstamped(after.Stdout) == unstamped(before.Stdout)
		if after.Code != before.Code || after.Stderr != before.Stderr || !sameReport {
			t.Errorf("%q: check gave\n%v\nand with the config\n%v", name, before, after)
		}
	}
}

func TestInitExamplesWorkOnceUncommented(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("../../examples/healthy")))
	t.Chdir(dir)
	kafvet(t, "init")
	example := regexp.MustCompile(`(?m)^( *)# (\w+:|  - )`)
	writeFile(t, configName, example.ReplaceAllString(readFile(t, configName), "$1$2"))
	cfg, err := config.Find()
	must(t, err)
	c := cfg.Clusters[0]
	if len(cfg.Tiers) != 1 || len(cfg.Waivers) != 1 || c.Profile != "development" || c.KafkaVersion != "4.4" {
		t.Errorf("an example did not take effect: %+v", cfg)
	}
	if got := kafvet(t, "check"); got.Code != 0 {
		t.Errorf("exit %d: %s%s", got.Code, got.Stdout, got.Stderr)
	}
}
