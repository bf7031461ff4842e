package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kafvet/kafvet/internal/kafkatest"
)

func TestRulesPageIsCurrent(t *testing.T) {
	if diff := cmp.Diff(kafvet(t, "rules", "-f", "markdown").Stdout, readFile(t, "../../docs/rules.md")); diff != "" {
		t.Errorf("docs/rules.md is stale; run go generate ./cmd/kafvet (-want +got):\n%s", diff)
	}
}

func pages(t *testing.T) []string {
	t.Helper()
	t.Chdir("../..")
	paths, err := filepath.Glob("docs/*.md")
	must(t, err)
	return append(paths, "README.md", "CONTRIBUTING.md", "examples/README.md")
}

var stampLine = regexp.MustCompile(`(?m)^---- kafvet \S+, policies [0-9a-f]{12}, \d{4}-\d\d-\d\d ----$`)

// unstamped masks the version, the digest and the day in a text report.
func unstamped(text string) string { return stampLine.ReplaceAllString(text, "---- stamp ----") }

// wantPage checks that a page is the given text, but for stamps. With UPDATE set, it rewrites a page that is not.
func wantPage(t *testing.T, path, want string) {
	t.Helper()
	switch diff := cmp.Diff(unstamped(want), unstamped(readFile(t, path))); {
	case diff == "":
	case os.Getenv("UPDATE") != "":
		writeFile(t, path, want)
	default:
		t.Errorf("%s is stale; run UPDATE=1 go test ./cmd/kafvet -run Manual (-printed +page):\n%s", path, diff)
	}
}

// Every console block in the docs is a command, run from the root of a clone, and exactly what it prints but for the
// stamp.
func TestManualConsoleBlocksAreReal(t *testing.T) {
	block := regexp.MustCompile("(?s)```console\n\\$ (?:kafvet|go run ./cmd/kafvet) ([^\n]*)\n(.*?)```")
	for _, page := range pages(t) {
		text := readFile(t, page)
		blocks := block.FindAllStringSubmatch(text, -1)
		if len(blocks) != strings.Count(text, "```console") || page == "README.md" && len(blocks) == 0 {
			t.Errorf("%s has a console block that this test cannot run, or the README has none", page)
		}
		for _, m := range blocks {
			text = withBlockOutput(text, m[0], m[2], kafvet(t, strings.Fields(m[1])...).Stdout)
		}
		wantPage(t, page, text)
	}
}

// withBlockOutput returns the page with one block's shown output replaced by the printed output.
func withBlockOutput(page, block, shown, printed string) string {
	return strings.Replace(page, block, strings.TrimSuffix(block, shown+"```")+printed+"```", 1)
}

func TestDocumentPageShowsARealDocument(t *testing.T) {
	_, rest, _ := strings.Cut(readFile(t, "../../docs/document.md"), "```json\n")
	block, _, _ := strings.Cut(rest, "```")
	var shown any
	must(t, json.Unmarshal([]byte(block), &shown))
	var snapshot struct{ Clusters []any }
	must(t, json.Unmarshal([]byte(kafvet(t, "snapshot", "../../examples/custom-rule/snapshot.json").Stdout), &snapshot))
	if diff := cmp.Diff(snapshot.Clusters[0], shown); diff != "" {
		t.Errorf("(-printed +page):\n%s", diff)
	}
}

func TestTableCellsAreShort(t *testing.T) {
	longCell := regexp.MustCompile(`(?m)^(?:\|.*)?\|[^|\n]{301,}\|`)
	for _, page := range pagesAndGuides(t) {
		for _, row := range longCell.FindAllString(readFile(t, page), -1) {
			t.Errorf("%s has a cell of over 300 characters: %.60s", page, row)
		}
	}
}

func pagesAndGuides(t *testing.T) []string {
	t.Helper()
	paths := pages(t)
	guides, err := filepath.Glob("docs/guides/*.md")
	must(t, err)
	return append(paths, guides...)
}

func TestLinksResolve(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	for _, page := range pagesAndGuides(t) {
		for _, m := range link.FindAllStringSubmatch(readFile(t, page), -1) {
			target := page
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
				continue
			}
			heading := `(?mi)^#+ ` + strings.ReplaceAll(strings.ReplaceAll(m[2], "s-", "'?s-"), "-", "[ -]") + `$`
			if m[2] != "" && !regexp.MustCompile(heading).MatchString(readFile(t, target)) {
				t.Errorf("%s: %s has no heading %s", page, target, m[2])
			}
		}
	}
}

// The README's review is of the change that it shows, made to the example chart.
func TestManualReviewInTheReadmeIsReal(t *testing.T) {
	kafkatest.Need(t, "helm")
	const pattern = "(?s)```diff\n--- ([^\n]+)\n-([^\n]+)\n\\+([^\n]+)\n```\\s+```text\n\\$ kafvet ([^\n]+)\n(.*?)```"
	path, err := filepath.Abs("../../README.md")
	must(t, err)
	readme := readFile(t, path)
	m := regexp.MustCompile(pattern).FindStringSubmatch(readme)
	if m == nil {
		t.Fatal("the README shows no change with its review")
	}
	file, before, after, command, shown := m[1], m[2], m[3], m[4], m[5]
	clone := t.TempDir()
	must(t, os.CopyFS(filepath.Join(clone, "examples"), os.DirFS("../../examples")))
	t.Chdir(clone)
	kafkatest.Run(t, "git", "init", "--quiet")
	kafkatest.Run(t, "git", "add", "--all")
	kafkatest.Run(t, "git", "-c", "user.name=test", "-c", "user.email=test@example.com",
		"commit", "--quiet", "--message", "start")
	must(t, os.WriteFile(file, []byte(strings.Replace(readFile(t, file), before, after, 1)), 0o600))
	wantPage(t, path, withBlockOutput(readme, m[0], shown, kafvet(t, strings.Fields(command)...).Stdout))
}
