package formattest

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kafvet/kafvet/loader/internal/format"
)

// CompareSummary runs a format on each archive in testdata/account, and checks the archive's comment against a summary
// of the result: which files are unclaimed, used, unread or broken, and the parts that they give. With UPDATE set, it
// rewrites the comments.
func CompareSummary(t *testing.T, f format.Format) {
	t.Helper()
	paths, err := filepath.Glob("testdata/account/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no archives in testdata/account", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			checkComment(t, path, archive, summarize(Read(f, archive.Files)))
		})
	}
}

func summarize(result format.Result, unclaimed []string) string {
	var out strings.Builder
	for _, name := range unclaimed {
		fmt.Fprintln(&out, "unclaimed", name)
	}
	for _, env := range result.Environments {
		fmt.Fprintf(&out, "environment %q in %s\n", env.Name, env.File)
		result.Add(env.Parts)
	}
	for _, c := range result.Clusters {
		fmt.Fprintf(&out, "cluster %s:%d brokers=%d", c.File, c.Line, c.BrokerCount)
		for _, n := range c.Nodes {
			fmt.Fprintf(&out, " %s*%d", n.Name, n.Count)
		}
		fmt.Fprintln(&out)
	}
	for _, t := range result.Topics {
		fmt.Fprintf(&out, "topic %s %s:%d", t.Name, t.File, t.Line)
		if t.Replicas != nil {
			fmt.Fprintf(&out, " replicas=%s", t.Replicas.Value)
		}
		if len(t.Annotations)+len(t.Tags) > 0 {
			fmt.Fprintf(&out, " annotations=%v tags=%v", t.Annotations, t.Tags)
		}
		fmt.Fprintln(&out)
	}
	for _, a := range result.Access {
		fmt.Fprintf(&out, "access %s %s:%d acls=%d quotas=%d\n", a.Owner, a.File, a.Line, len(a.ACLs), len(a.Quotas))
	}
	for _, config := range result.Clients {
		for _, client := range config.Clients {
			fmt.Fprintf(&out, "client %s acks=%s\n", client.Name, client.Config["acks"])
		}
	}
	for _, use := range result.Used {
		fmt.Fprintf(&out, "used %s for %s\n", use.File, use.For)
	}
	for _, unread := range result.Unread {
		fmt.Fprintf(&out, "unread %s:%d (%d lines) %s\n", unread.File, unread.Line, countLines(unread.Text), unread.Reason)
	}
	for _, err := range result.Errors {
		fmt.Fprintln(&out, "error", err)
	}
	return out.String()
}

// countLines counts the lines that are not blank.
func countLines(text []byte) (n int) {
	for line := range strings.Lines(string(text)) {
		if strings.TrimSpace(line) != "" {
			n++
		}
	}
	return n
}
