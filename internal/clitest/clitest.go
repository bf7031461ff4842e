// Package clitest runs kafvet and checks what it printed. The tests in
// cmd/kafvet use it in process, and those in e2e on the built binary.
package clitest

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Program runs kafvet with some arguments, and returns its exit code.
type Program func(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int

// Outcome is how a run of kafvet ended.
type Outcome struct {
	Code           int
	Stdout, Stderr string
}

// Run runs kafvet with an empty stdin.
func (p Program) Run(tb testing.TB, args ...string) Outcome {
	tb.Helper()
	var stdout, stderr bytes.Buffer
	code := p(tb.Context(), args, strings.NewReader(""), &stdout, &stderr)
	return Outcome{code, stdout.String(), stderr.String()}
}

// WantPhrases checks that a text has each phrase.
func WantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in:\n%s", phrase, text)
		}
	}
}

// Must ends the test at an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ReadFile returns a file's text.
func ReadFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	Must(t, err)
	return string(data)
}

// WriteFile writes a file and the folders above it, and returns its path.
func WriteFile(t *testing.T, path, text string) string {
	t.Helper()
	Must(t, os.MkdirAll(filepath.Dir(path), 0o750))
	Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// SetProperties appends lines to a properties file, and removes the file's lines that have the same keys. A line that
// is commented out only removes its key.
func SetProperties(t *testing.T, path, lines string) {
	t.Helper()
	kept := slices.Collect(strings.Lines(ReadFile(t, path)))
	for line := range strings.Lines(lines) {
		key, _, _ := strings.Cut(strings.TrimPrefix(line, "#"), "=")
		kept = slices.DeleteFunc(kept, func(old string) bool { return strings.HasPrefix(old, key+"=") })
	}
	WriteFile(t, path, strings.Join(kept, "")+lines)
}

// WantRefusal checks that the run exited 2 with one line on stderr, and that the line has each phrase.
func (o Outcome) WantRefusal(t *testing.T, phrases ...string) {
	t.Helper()
	if o.Code != 2 || strings.Count(o.Stderr, "\n") != 1 {
		t.Errorf("exit code %d, want 2 and one line:\n%s", o.Code, o.Stderr)
	}
	WantPhrases(t, o.Stderr, phrases...)
}
