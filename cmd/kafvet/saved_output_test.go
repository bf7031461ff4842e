package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func captures(t *testing.T, pattern string) []string {
	t.Helper()
	return mustGlob(t, "testdata/captures/*", pattern)
}

func TestSavedOutputAsPeoplePasteIt(t *testing.T) {
	varying := regexp.MustCompile(`"(collected_at|line)": [^,\n]*`)
	path := filepath.Join(t.TempDir(), "pasted")
	snapshot := func(text string) string {
		got := kafvet(t, "snapshot", writeFile(t, path, text))
		return varying.ReplaceAllString(got.Stdout+got.Stderr, "")
	}
	const noise = "[2026-12-25 10:00:00,000] WARN [AdminClient] Connection to node -1 could not be established. " +
		"(org.apache.kafka.clients.NetworkClient)\n"
	const slf4j = "SLF4J: Class path contains multiple SLF4J bindings.\n"
	for _, capture := range captures(t, "*.txt") {
		clean := readFile(t, capture)
		want := snapshot(clean)
		for name, text := range map[string]string{
			"one space":          strings.ReplaceAll(clean, "\t", " "),
			"spaces":             strings.ReplaceAll(clean, "\t", "        "),
			"CRLF":               strings.ReplaceAll(clean, "\n", "\r\n"),
			"trimmed":            strings.TrimSpace(regexp.MustCompile(`(?m)^[ \t]+|[ \t]+$`).ReplaceAllString(clean, "")),
			"prompts":            "ops@kafka-1:~$ ./describe.sh\n" + clean + "ops@kafka-1:~$ ",
			"log lines":          slf4j + strings.Replace(clean, "\n", "\n"+noise, 2),
			"a mark and a fence": "\ufeff```\n" + clean + "```\n",
		} {
			if diff := cmp.Diff(want, snapshot(text)); diff != "" {
				t.Errorf("%s with %s (-clean +pasted):\n%s", capture, name, diff)
			}
		}
	}
}

// A listing that is cut anywhere but between two topics must never open the gate, or pass a check.
func TestSavedOutputCutShort(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "cut")
	for _, capture := range captures(t, "topics-healthy.txt") {
		whole := readFile(t, capture)
		if got := kafvet(t, "snapshot", capture); got.Code != 0 {
			t.Fatalf("%s: %s", capture, got.Stderr)
		}
		second := strings.Index(whole, "\nTopic: ") + 1
		for end := second + 1; end < len(whole); end++ {
			rest := strings.TrimLeft(whole[end:], " N/A\n") // kafvet does not use the last column
			if rest == "" || strings.HasPrefix(rest, "Topic: ") && !strings.HasSuffix(whole[:end], "\t") {
				continue
			}
			got := kafvet(t, "snapshot", writeFile(t, path, whole[:end]))
			if got.Code != 2 || !strings.Contains(got.Stderr, "cut short") {
				t.Fatalf("%s cut after %q: exit %d: %s", capture, whole[end-40:end], got.Code, got.Stderr)
			}
		}
		writeFile(t, path, whole[:strings.LastIndex(whole, "\tTopic")])
		if got := gate(t, path, "--stop", "1", "--allow-offline", "*"); got.Code != 2 || got.Verdict != "unknown" {
			t.Errorf("the gate says %s, with exit %d", got.Verdict, got.Code)
		}
	}
	for _, capture := range captures(t, "configs-*-all.txt") {
		whole := readFile(t, capture)
		for _, end := range []int{len(whole) - 5, strings.Index(whole, "  min.insync.replicas")} {
			if got := check(t, writeFile(t, path, whole[:end])); got.Code != 2 || !strings.Contains(got.Stderr, "cut short") {
				t.Errorf("%s cut after %q: exit %d: %s", capture, whole[end-40:end], got.Code, got.Stderr)
			}
		}
	}
}
