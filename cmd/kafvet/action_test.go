package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/kafvet/kafvet/internal/kafkatest"
)

// runAction runs the check step of action.yml as a runner would, in dir, and returns the step's summary too.
// The kafvet on the PATH is this test binary.
func runAction(t *testing.T, dir string, with map[string]string) (outcome, string) {
	t.Helper()
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				ID, Run string
				Env     map[string]string
			}
		}
	}
	must(t, yaml.Unmarshal([]byte(readFile(t, "../../action.yml")), &action))
	var expressions []string
	for name, input := range action.Inputs {
		value, ok := with[name]
		if !ok {
			value = input.Default
		}
		expressions = append(expressions, "${{ inputs."+name+" }}", value)
	}
	temp := t.TempDir()
	summary := writeFile(t, filepath.Join(temp, "summary"), "")
	for _, step := range action.Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			t.Fatalf("step %s has an expression in its script", step.ID)
		}
		if step.ID != "check" {
			continue
		}
		cmd := kafkatest.Command(t, "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
		cmd.Dir = dir
		env := []string{"RUNNER_TEMP=" + temp, "GITHUB_STEP_SUMMARY=" + summary}
		for name, value := range step.Env {
			env = append(env, name+"="+strings.NewReplacer(expressions...).Replace(value))
		}
		got := execute(t, cmd, env)
		return got, readFile(t, summary)
	}
	t.Fatal("action.yml has no step with the id check")
	return outcome{}, ""
}

func TestAction(t *testing.T) {
	const odd = "--my $(echo dir) *"
	dir := t.TempDir()
	must(t, os.CopyFS(filepath.Join(dir, odd), os.DirFS("../../examples/quickstart")))
	must(t, os.CopyFS(filepath.Join(dir, "healthy"), os.DirFS("../../examples/healthy")))
	writeFile(t, filepath.Join(dir, "lax.yaml"), "rules: {min-isr-default: {enabled: false}}")

	got, summary := runAction(t, dir, map[string]string{"sarif": "out/k.sarif"})
	if got.Code != 1 {
		t.Fatalf("exit %d, want 1: %s", got.Code, got.Stderr)
	}
	wantPhrases(t, got.Stdout, "::error ", odd+"/controller.properties")
	wantPhrases(t, summary, "<!-- kafvet -->", "min-isr-default")
	wantPhrases(t, readFile(t, filepath.Join(dir, "out/k.sarif")), "min-isr-default")

	for _, c := range []struct {
		with   map[string]string
		code   int
		stderr string
	}{
		{map[string]string{"paths": "healthy"}, 0, ""},
		{map[string]string{"paths": "healthy\n\n" + odd + "\n"}, 1, ""},
		{map[string]string{"fail-on": "never"}, 0, ""},
		{map[string]string{"config": "lax.yaml"}, 0, ""},
		{map[string]string{"baseline": "no such.json"}, 2, "no such.json: cannot read"},
		{map[string]string{"since": "main"}, 2, "--since needs a git repository"},
		{map[string]string{"strict": "maybe"}, 2, "--strict"},
	} {
		if got, _ := runAction(t, dir, c.with); got.Code != c.code || !strings.Contains(got.Stderr, c.stderr) {
			t.Errorf("with %q: exit %d and %q, want %d and %q", c.with, got.Code, got.Stderr, c.code, c.stderr)
		}
	}
}
