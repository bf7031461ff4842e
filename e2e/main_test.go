//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"testing"

	"github.com/kafvet/kafvet/internal/clitest"
)

var cli = clitest.Program(runBinary)

// Short names for what nearly every test uses.
var (
	kafvet, check, gate = cli.Run, cli.Check, cli.Gate
	must, wantPhrases   = clitest.Must, clitest.WantPhrases
	readFile, writeFile = clitest.ReadFile, clitest.WriteFile
)

type (
	outcome  = clitest.Outcome
	checkRun = clitest.CheckRun
)

// TestMain builds kafvet and puts it first on the PATH, where the example scripts find it too.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "kafvet-e2e-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	build := exec.CommandContext(context.Background(), "go", "build", "-o", dir, "../cmd/kafvet")
	build.Stderr = os.Stderr
	if err := errors.Join(build.Run(), os.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))); err != nil {
		log.Panicf("building kafvet: %v", err)
	}
	m.Run()
}

func runBinary(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	cmd := exec.CommandContext(ctx, "kafvet", args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		fmt.Fprintln(stderr, err)
	}
	return cmd.ProcessState.ExitCode() // -1 if it did not start
}
