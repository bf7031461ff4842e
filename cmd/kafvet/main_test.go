package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kafvet/kafvet/internal/clitest"
)

var cli = clitest.Program(run)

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

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"kafvet": main}) }

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			return errors.Join(
				os.CopyFS(filepath.Join(env.WorkDir, "examples"), os.DirFS("../../examples")),
				os.CopyFS(filepath.Join(env.WorkDir, "captures"), os.DirFS("testdata/captures")),
			)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "append": appendLines, "commit": commitAll, "only": onlyPrograms, "unix2mac": unixToMac,
		},
	})
}

// exits CODE ARGS... runs kafvet and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec("kafvet", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// unix2mac FILE ends each line of a file with a lone carriage return.
func unixToMac(ts *testscript.TestScript, _ bool, args []string) {
	text := strings.ReplaceAll(ts.ReadFile(args[0]), "\n", "\r")
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o600))
}

// commit commits all of the working folder, and first makes it a repository if needed.
func commitAll(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("git", "init", "--quiet", "--initial-branch", "main"))
	ts.Check(ts.Exec("git", "add", "--all"))
	ts.Check(ts.Exec("git", "-c", "user.name=test", "-c", "user.email=test@example.com",
		"commit", "--quiet", "--message", "change"))
}

// only PROGRAM... leaves no other programs on PATH.
func onlyPrograms(ts *testscript.TestScript, _ bool, programs []string) {
	folder := ts.MkAbs(filepath.Join(ts.Getenv("WORK"), ".bin"))
	ts.Check(os.Mkdir(folder, 0o700))
	for _, program := range programs {
		path, err := exec.LookPath(program)
		ts.Check(errors.Join(err, os.Symlink(path, filepath.Join(folder, program))))
	}
	ts.Setenv("PATH", folder)
}

// append FILE LINE... adds lines to a file.
func appendLines(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0]) + strings.Join(args[1:], "\n") + "\n"
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o600))
}
