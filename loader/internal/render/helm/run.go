package helm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

const (
	maxOutput = 64 << 20
	maxStderr = 1 << 20
)

// limitError is the error for templates that exceed a limit on time, output or memory.
type limitError string

func (e limitError) Error() string { return string(e) }

func isLimitError(err error) bool {
	_, ok := errors.AsType[limitError](err)
	return ok
}

// helmError holds what helm printed when it failed. That may quote a secret, so the error's text leaves it out.
type helmError struct{ stderr string }

func (*helmError) Error() string { return "run helm template to see why" }

// program is the user's helm.
type program struct {
	path     string
	deadline time.Duration
	// slots is a semaphore that limits how many runs are under way.
	slots chan struct{}
}

func findProgram(deadline time.Duration) (program, error) {
	path, err := exec.LookPath("helm")
	return program{path: path, deadline: deadline, slots: make(chan struct{}, runtime.GOMAXPROCS(0))}, err
}

// run writes some files into a temporary folder, and runs helm there. Helm's only environment variable is an empty HOME
// of its own, so that it finds no plug-in, repository or cluster.
func (p program) run(ctx context.Context, files map[string][]byte, args ...string) (output []byte, err error) {
	folder, err := os.MkdirTemp("", "kafvet-helm-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	if err := writeFiles(folder, files); err != nil {
		return nil, err
	}
	p.slots <- struct{}{}
	defer func() { <-p.slots }()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	timeout := limitError(fmt.Sprintf("a template did not end within %v", p.deadline))
	ctx, cancel := context.WithTimeoutCause(ctx, p.deadline, timeout)
	defer cancel()

	stdout := &cappedBuffer{limit: maxOutput, onFull: func() { stop(limitError("its templates print over 64 MiB")) }}
	stderr := &cappedBuffer{limit: maxStderr, onFull: func() {}}
	cmd := exec.CommandContext(ctx, p.path, args...) //nolint:gosec // the path is PATH's, and no argument is a user's
	cmd.Dir = folder
	cmd.Env = []string{"HOME=" + filepath.Join(folder, "home")}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	cmd.WaitDelay = time.Second
	if err = cmd.Start(); err == nil {
		limitMemory(cmd.Process.Pid)
		err = cmd.Wait()
	}
	switch _, exited := errors.AsType[*exec.ExitError](err); {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case exited && strings.HasPrefix(stderr.text.String(), "fatal error: runtime: out of memory"):
		return nil, limitError("its templates need more memory than the limit of 2 GiB")
	case exited:
		return nil, &helmError{stderr.text.String()}
	}
	return stdout.text.Bytes(), err
}

func writeFiles(folder string, files map[string][]byte) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // it holds nothing unwritten
	for name, text := range files {
		if err := errors.Join(root.MkdirAll(filepath.Dir(name), 0o700), root.WriteFile(name, text, 0o600)); err != nil {
			return err
		}
	}
	return nil
}

// cappedBuffer keeps what is written up to a limit, and calls onFull for each write that would exceed it.
type cappedBuffer struct {
	text   bytes.Buffer
	limit  int
	onFull func()
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > b.limit {
		b.onFull()
		return len(p), nil
	}
	return b.text.Write(p)
}
