package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/internal/kafkatest"
)

// guideStep matches a block of commands with their output, or a YAML file whose first line is a comment with its path.
var guideStep = regexp.MustCompile("(?s)```console\n(.*?)```|```yaml\n# (\\S+)\n(.*?)```")

// Each guide is followed from its start to its end in one shell, and must show exactly what its commands print.
func TestManualGuidesCanBeFollowed(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob("../../docs/guides/*.md")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no guides: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			page := readFile(t, path)
			wantPage(t, path, withOutputs(page, follow(t, page)))
		})
	}
}

// follow runs a guide beside a copy of the examples, and returns what each command printed.
func follow(t *testing.T, page string) []string {
	t.Helper()
	kafkatest.Need(t, "git")
	const separator = "<end of output>"
	var script strings.Builder
	for _, step := range guideStep.FindAllStringSubmatch(page, -1) {
		if file, text := step[2], step[3]; file != "" {
			fmt.Fprintf(&script, "cat > %[1]s <<'END'\n# %[1]s\n%[2]sEND\n", file, text)
		}
		for _, command := range commandsIn(step[1]) {
			fmt.Fprintf(&script, "%scode=$?; printf '%s'; (exit $code)\n", command, separator)
		}
	}

	shell := kafkatest.Command(t, "bash", "-c", script.String()+"true")
	shell.Dir = filepath.Join(t.TempDir(), "kafvet")
	must(t, os.CopyFS(filepath.Join(shell.Dir, "examples"), os.DirFS("../../examples")))
	shell.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GORACE=" + os.Getenv("GORACE")}
	for _, role := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} { // so that commits have the same ids each time
		shell.Env = append(shell.Env, role+"NAME=test", role+"EMAIL=test@example.com", role+"DATE=2027-01-01T00:00:00Z")
	}
	printed, err := shell.CombinedOutput()
	must(t, err)
	return strings.Split(string(printed), separator)
}

// commandsIn returns the lines of a console block that follow a prompt.
func commandsIn(block string) (commands []string) {
	for line := range strings.Lines(block) {
		if command, ok := strings.CutPrefix(line, "$ "); ok {
			commands = append(commands, command)
		}
	}
	return commands
}

// withOutputs returns a guide in which each command is followed by the next of some outputs.
func withOutputs(page string, outputs []string) string {
	return guideStep.ReplaceAllStringFunc(page, func(step string) string {
		if !strings.HasPrefix(step, "```console") {
			return step
		}
		var block strings.Builder
		for _, command := range commandsIn(step) {
			block.WriteString("$ " + command + outputs[0])
			outputs = outputs[1:]
		}
		return "```console\n" + block.String() + "```"
	})
}
