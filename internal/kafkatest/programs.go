package kafkatest

import (
	"os"
	"os/exec"
	"testing"
)

// Run runs a program, such as keytool or openssl, and returns what it printed. The test fails if the program does.
func Run(tb testing.TB, program string, args ...string) string {
	tb.Helper()
	return run(tb, Command(tb, program, args...))
}

// Need returns a program's path. It skips the test on a machine without the program, or with CI=true fails it.
func Need(tb testing.TB, program string) string {
	tb.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		path, err = exec.LookPath("/usr/sbin/" + program) // on root's PATH alone
	}
	if err != nil && os.Getenv("CI") == "true" {
		tb.Fatalf("%s is not on PATH", program)
	} else if err != nil {
		tb.Skipf("%s is not on PATH", program)
	}
	return path
}

// Command prepares a program to run, if [Need] finds it.
func Command(tb testing.TB, program string, args ...string) *exec.Cmd {
	tb.Helper()
	cmd := exec.CommandContext(tb.Context(), Need(tb, program), args...)
	dieWithParent(cmd)
	return cmd
}

func run(tb testing.TB, cmd *exec.Cmd) string {
	tb.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		tb.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}
