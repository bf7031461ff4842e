//go:build unix

package main

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/clitest"
)

func TestReferenceToAPipeIsRefused(t *testing.T) {
	for name, r := range references {
		t.Run(name, func(t *testing.T) {
			args := r.setUp(t)
			must(t, syscall.Mkfifo(r.file, 0o600))
			kafvet(t, args...).WantRefusal(t, r.file, "it is a pipe, a socket or a device")
		})
	}
}

func TestWalkSkipsIrregularFiles(t *testing.T) {
	chdirBesideHealthyCluster(t)
	writeFile(t, "ignored/topic.yaml", clitest.StrimziTopic)
	writeFile(t, "healthy/.gitignore", "")
	commit(t)
	writeFile(t, ".gitignore", "ignored\n")
	must(t, os.Remove("healthy/.gitignore"))
	for _, pipe := range []string{"kafka.pipe", "healthy/.gitignore"} {
		must(t, syscall.Mkfifo(pipe, 0o600))
	}
	for link, target := range map[string]string{"healthy/up": "..", "a": "b", "b": "a", "device": os.DevNull} {
		must(t, os.Symlink(target, link))
	}
	socket, err := new(net.ListenConfig).Listen(t.Context(), "unix", "kafka.sock")
	must(t, err)
	t.Cleanup(func() { must(t, socket.Close()) })

	got := check(t)
	got.Finding(t, "replication-factor", "topic t")
	if got.Code != 1 {
		t.Errorf("exit code %d: %s", got.Code, got.Stderr)
	}
	must(t, os.Symlink("loop.properties", "loop.properties"))
	kafvet(t, "check").WantRefusal(t, "loop.properties: cannot read")
}

func TestPipeNamedOutrightIsRead(t *testing.T) {
	chdirBesideHealthyCluster(t)
	for pipe, text := range map[string]string{
		"topic":    clitest.StrimziTopic,
		"config":   "rules: {replication-factor: {severity: info}}",
		"data":     "a: 1",
		"baseline": `{"baseline": []}`,
		"rule.rego": `package kafvet.rules.piped
findings contains {"resource": {"kind": "cluster", "name": input.name}, "message": "m"} if data.user.a == 1
`,
	} {
		must(t, syscall.Mkfifo(pipe, 0o600))
		go func() { _ = os.WriteFile(pipe, []byte(text), 0o600) }() // a failure shows in what is read
	}
	got := check(t, "topic", "--config", "config", "--data", "data", "--baseline", "baseline", "--policy", "rule.rego")
	got.Want(t, audit.Failed, "piped")
	if f := got.Finding(t, "replication-factor", "topic t"); f.Severity != audit.Info {
		t.Errorf("the config was not applied: %+v", f)
	}
}

func TestCtrlCEndsAWait(t *testing.T) {
	for _, command := range append(commandsNamingAFile, "check --logs", "check -", "check --logs -") {
		t.Run(command, func(t *testing.T) {
			chdirBesideHealthyCluster(t)
			must(t, syscall.Mkfifo("pipe.rego", 0o600))
			args := strings.Fields(command)
			if !strings.HasSuffix(command, "-") {
				args = append(args, "pipe.rego")
			}
			var stderr bytes.Buffer
			cmd := exec.CommandContext(t.Context(), "kafvet", args...)
			cmd.Stderr = &stderr
			pipe, err := cmd.StdinPipe()
			must(t, err)
			must(t, cmd.Start())
			if !strings.HasSuffix(command, "-") {
				pipe, err = os.OpenFile("pipe.rego", os.O_WRONLY, 0)
				must(t, err)
			}
			// This is more than a pipe holds, so kafvet is reading by the time that it is written.
			_, err = pipe.Write(bytes.Repeat([]byte("# wait\n"), 1<<18))
			must(t, err)
			must(t, cmd.Process.Signal(os.Interrupt))
			_ = cmd.Wait() // the exit code tells
			_ = pipe.Close()
			if cmd.ProcessState.ExitCode() != 2 || !strings.Contains(stderr.String(), "interrupted") {
				t.Errorf("%v: %s", cmd.ProcessState, &stderr)
			}
		})
	}
}
