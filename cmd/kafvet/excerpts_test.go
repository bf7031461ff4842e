package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

var codeBlock = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")

// A reference page may show an input, and in the next block one of the findings that kafvet prints for it.
func TestManualFindingsAreReal(t *testing.T) {
	for _, example := range []struct{ page, input, command string }{
		{"clients.md", "producer.properties", "check ."},
		{"logging.md", "log4j.properties", "check ."},
		{"platforms.md", "compose.yaml", "check ."},
		{"platforms.md", "main.tf", "check ."},
		{"server-logs.md", "logs/server.log", "check --logs logs"},
	} {
		t.Run(example.input, func(t *testing.T) {
			input, finding := findingAt(t, readFile(t, "../../docs/"+example.page), example.input)
			t.Chdir(t.TempDir())
			writeFile(t, example.input, input)
			if printed := kafvet(t, strings.Fields(example.command)...).Stdout; !strings.Contains(printed, finding) {
				t.Errorf("docs/%s shows\n%s\nbut kafvet prints\n%s", example.page, finding, printed)
			}
		})
	}
}

// findingAt returns the first block of a page that shows a finding in a file, and the block before it.
func findingAt(t *testing.T, page, file string) (input, finding string) {
	t.Helper()
	for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
		if block[1] == "text" && strings.Contains(block[2], "  "+file+":") {
			return input, block[2]
		}
		input = block[2]
	}
	t.Fatalf("the page shows no finding in %s", file)
	return "", ""
}

// A plan command may write files, so it runs on a copy of the examples.
func TestManualPlansAreReal(t *testing.T) {
	plan := regexp.MustCompile("(?s)```text\n\\$ kafvet (plan [^\n]*)\n(.*?)```")
	for _, name := range []string{"mending.md", "replicas.md"} {
		t.Run(name, func(t *testing.T) {
			shown := plan.FindStringSubmatch(readFile(t, "../../docs/"+name))
			if shown == nil {
				t.Fatal("the page shows no plan")
			}
			dir := t.TempDir()
			must(t, os.CopyFS(dir+"/examples", os.DirFS("../../examples")))
			t.Chdir(dir)
			command, _, isRedirected := strings.Cut(shown[1], " > ")
			result := kafvet(t, strings.Fields(command)...)
			if isRedirected {
				result.Stdout = ""
			}
			if printed := result.Stdout + result.Stderr; printed != shown[2] {
				t.Errorf("docs/%s shows\n%s\nbut kafvet prints\n%s", name, shown[2], printed)
			}
		})
	}
}
