//go:build linux

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/report"
)

// process is kafvet as a process of its own, which TestMain has put on the PATH.
type process struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

// inShell prepares a shell script. It must end with exec kafvet, so that signals and the exit code are kafvet's.
func inShell(t *testing.T, dir, script string) *process {
	t.Helper()
	p := &process{Cmd: exec.CommandContext(t.Context(), "sh", "-c", script)}
	p.Dir, p.Stdout, p.Stderr = dir, &p.stdout, &p.stderr
	return p
}

// wantFailure waits for exit 2, and for a last line on stderr.
func (p *process) wantFailure(t *testing.T, last string) {
	t.Helper()
	_ = p.Wait() // ProcessState has it
	stderr := p.stderr.String()
	if p.ProcessState.ExitCode() != 2 || !strings.HasSuffix(stderr, last+"\n") || strings.Count(stderr, "kafvet: ") != 1 {
		t.Errorf("%s: want exit 2 and %q, got %s:\n%s", p.Args[2], last, p.ProcessState, &p.stderr)
	}
}

// wantOnlyOldFile checks that a folder holds the file "out" as it was, and nothing else.
func wantOnlyOldFile(t *testing.T, dir string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	if text := readFile(t, filepath.Join(dir, "out")); text != "old" || len(entries) != 1 {
		t.Errorf("the folder holds %v, and the file %.100q", entries, text)
	}
}

func dirWithOldFile(t *testing.T) string {
	t.Helper()
	return filepath.Dir(writeFile(t, filepath.Join(t.TempDir(), "out"), "old"))
}

func TestCtrlC(t *testing.T) {
	for _, c := range []struct {
		command string
		// The signal comes with the n-th request of a kind, which hangs or is answered.
		api   kmsg.Key
		n     int
		hangs bool
	}{
		{"check --report json=out", kmsg.Metadata, 1, true},
		{"check --save-snapshot out", kmsg.DescribeConfigs, 1, true},
		{"check --write-baseline out", kmsg.ListGroups, 1, true},
		{"check --sample 1h --report html=out", kmsg.OffsetFetch, 1, false},
		{"snapshot --output out", kmsg.DescribeLogDirs, 1, true},
		{"snapshot --sample 1h --output out", kmsg.OffsetFetch, 1, false},
		{"lag --sample 1h", kmsg.OffsetFetch, 1, false},
		{"leaders --sample 1h", kmsg.ListOffsets, 2, false},
		{"gate --wait 1h --poll-interval 1ms --safe-polls 100000 --config ../c.yaml", kmsg.Metadata, 3, true},
		{"gate --wait 1h --poll-interval 1h --config ../c.yaml", kmsg.ListOffsets, 1, false},
		{"plan reorder --rollback out", kmsg.DescribeConfigs, 1, true},
	} {
		t.Run(c.command, func(t *testing.T) {
			kafka, bootstrap := fakeGroups(t, 1)
			reached, n := make(chan struct{}), 0
			kafka.ControlKey(c.api.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
				kafka.KeepControl()
				n++
				if n == c.n {
					close(reached)
				}
				return nil, nil, c.hangs && n >= c.n
			})
			dir := dirWithOldFile(t)
			writeFile(t, filepath.Join(dir, "../c.yaml"), "rules: {stop-quorum: {enabled: false}}")
			p := inShell(t, dir, "exec kafvet "+c.command+" --timeout 1h -b "+bootstrap)
			must(t, p.Start())
			<-reached
			must(t, p.Process.Signal(os.Interrupt))
			p.wantFailure(t, "kafvet: interrupted")
			wantOnlyOldFile(t, dir)
			if p.stdout.Len() > 0 {
				t.Errorf("it printed:\n%s", &p.stdout)
			}
		})
	}
}

func TestFullDiskKeepsTheOldFile(t *testing.T) {
	_, bootstrap := fakeGroups(t, 1)
	for _, command := range []string{
		"check --report sarif=", "check --save-snapshot ", "check --write-baseline ", "snapshot --output ",
		"gate --stop 1 --config ../c.yaml --report json=", "plan reorder --rollback ",
	} {
		dir := dirWithOldFile(t)
		writeFile(t, filepath.Join(dir, "../c.yaml"), "rules: {stop-quorum: {enabled: false}}")
		script, file := "ulimit -f 1; exec kafvet ", "out" // one block fits, so the write fails half way
		if strings.HasPrefix(command, "plan") {
			script, file = "ulimit -f 0; exec kafvet ", "new"
		}
		p := inShell(t, dir, script+command+file+" -b "+bootstrap)
		must(t, p.Start())
		p.wantFailure(t, file+": cannot write: file too large")
		wantOnlyOldFile(t, dir)
	}
	got := kafvet(t, "snapshot", "--output", "/dev/full", "-b", bootstrap)
	wantPhrases(t, got.Stderr, "/dev/full: cannot write: no space left")
	if got.Code != 2 {
		t.Errorf("exit %d", got.Code)
	}
}

func TestUnwritableStdout(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	must(t, err)
	defer full.Close()
	reader, closed, err := os.Pipe()
	must(t, err)
	defer closed.Close()
	must(t, reader.Close())
	_, bootstrap := fakeGroups(t, 1)
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, ".kafvet.yaml"), "rules: {stop-quorum: {enabled: false}}")
	commands := []string{
		"gate", "lag", "lag -f json", "leaders", "plan restart", "plan election", "plan reorder", "snapshot",
	}
	for _, format := range report.Formats() {
		commands = append(commands, "check --fail-on never -f "+format)
	}
	for _, command := range commands {
		for stdout, cause := range map[*os.File]string{full: "no space left on device", closed: "broken pipe"} {
			p := inShell(t, dir, "exec kafvet "+command+" -b "+bootstrap)
			p.Stdout = stdout
			must(t, p.Start())
			p.wantFailure(t, cause)
		}
	}
}
