package quote

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestCommandSurvivesTheShell(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("no bash")
	}
	words := []string{
		"plain=1,2", "", "a b", "it's", "$(id)", "`id`", "*", "a;b", "line\nbreak", "\x1b[2J'\\", "é\u202e", "\xff",
	}
	line := Command(append([]string{"printf", `%s\0`}, words...)...)
	if Printable(line) != line {
		t.Errorf("the command does not print as one line: %q", line)
	}
	out, err := exec.CommandContext(t.Context(), "bash", "-c", line).Output()
	if got := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"); err != nil || !slices.Equal(got, words) {
		t.Errorf("bash read %q (%v) from %s", got, err, line)
	}
}
