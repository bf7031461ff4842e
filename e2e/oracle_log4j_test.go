//go:build e2e

package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/kafkatest"
	"github.com/kafvet/kafvet/internal/logtest"
	"github.com/kafvet/kafvet/loader"
)

const log4jRefuses = "refused"

// For each example, the Log4j that Kafka ships must agree with kafvet on the levels, on how many times a line
// is written, and on whether the files grow without limit.
func TestOracleLog4j(t *testing.T) {
	kafkatest.Require(t)
	oracle, err := filepath.Abs("testdata/Log4jOracle.java")
	must(t, err)
	cases := slices.Clone(logtest.Examples)
	for _, c := range logtest.Faults {
		if strings.Contains(c.Want, "log4j2 refuses") {
			cases = append(cases, logtest.Example{Name: c.Want, File: c.File, Text: c.Text, Want: log4jRefuses})
		}
	}
	for _, version := range []string{kafkatest.LastZK, kafkatest.Latest} {
		root := t.TempDir()
		byPath := map[string]logtest.Example{}
		args := []string{oracle}
		for i, e := range cases {
			if (e.File == "log4j.properties") == (version == kafkatest.LastZK) && !strings.HasSuffix(e.Want, "/") {
				path := writeFile(t, filepath.Join(root, strconv.Itoa(i), e.File), e.Text)
				args = append(args, path)
				byPath[path] = e
			}
		}
		cmd, err := kafkatest.Java(t.Context(), version, args...)
		must(t, err)
		var stderr bytes.Buffer
		cmd.Dir, cmd.Stderr = t.TempDir(), &stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%v\n%s", err, stderr.Bytes()[max(0, stderr.Len()-4000):])
		}
		for line := range strings.Lines(string(out)) {
			if fields := strings.Fields(line); len(fields) > 0 && fields[0] == "RESULT" {
				t.Run(byPath[fields[1]].Name, func(t *testing.T) { wantAgreement(t, byPath[fields[1]], fields[2:]) })
				delete(byPath, fields[1])
			}
		}
		if len(byPath) > 0 {
			t.Errorf("no result for %d configs", len(byPath))
		}
	}
}

func wantAgreement(t *testing.T, e logtest.Example, result []string) {
	t.Helper()
	if e.Want == log4jRefuses || result[0] == log4jRefuses {
		if e.Want != result[0] {
			t.Errorf("got %v, want %s", result, e.Want)
		}
		return
	}
	docs, errs := loader.Load(t.Context(), loader.Options{
		Paths: []string{writeFile(t, filepath.Join(t.TempDir(), e.File), e.Text)},
	})
	must(t, errors.Join(errs...))
	config := docs[0].Logging[0]
	var got []string
	for _, name := range []string{"kafka.server.KafkaApis", "state.change.logger", "kafka.request.logger"} {
		var level string
		var writes []string
		for _, l := range config.Loggers { // parents come first
			if l.Name == cluster.RootLogger || strings.HasPrefix(name+".", l.Name+".") {
				writes = l.Writes
				if !l.Inherits {
					level = l.Level
				}
			}
		}
		if level == "OFF" {
			writes = nil
		}
		got = append(got, level, strconv.Itoa(len(writes)))
	}
	if !slices.Equal(got, result[:6]) && !strings.Contains(e.Text, "log4j.threshold") || got[1] != result[1] {
		t.Errorf("levels and copies are read as %v, and are really %v", got, result[:6])
	}
	halfway, _ := strconv.Atoi(result[6])
	end, _ := strconv.Atoi(result[7])
	unbounded := slices.ContainsFunc(config.Appenders, func(a cluster.Appender) bool { return a.Limit == cluster.NoLimit })
	if grew := end > halfway*3/2; grew != unbounded {
		t.Errorf("read as %+v, and the files went from %d to %d bytes", config.Appenders, halfway, end)
	}
}

// logrotate must move, copy or truncate a log just as kafvet predicts from the stanza.
func TestOracleLogrotate(t *testing.T) {
	if _, err := exec.LookPath("logrotate"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("logrotate is not on PATH")
	}
	for _, c := range logtest.Rotations {
		t.Run(c.Name, func(t *testing.T) {
			dir := t.TempDir()
			path := writeFile(t, filepath.Join(dir, "kafka", "server.log"), "a line\n")
			before, err := os.Stat(path)
			must(t, err)
			config := writeFile(t, filepath.Join(dir, "config"), "rotate 2\n"+fmt.Sprintf(c.Text, path))
			out, err := exec.CommandContext(t.Context(), "logrotate", "--force", "--state", filepath.Join(dir, "state"),
				config).CombinedOutput()
			if err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			did := cluster.RotateByCopy
			if after, err := os.Stat(path); err != nil || !os.SameFile(before, after) {
				did = cluster.RotateByMove
			} else if after.Size() == 0 {
				did = cluster.RotateByCopyTruncate
			}
			if did != c.Want {
				t.Errorf("logrotate did %s, want %s", did, c.Want)
			}
		})
	}
}
