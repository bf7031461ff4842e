package clioutput

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
)

func sampleGroups(tb testing.TB) string {
	tb.Helper()
	text, err := os.ReadFile("../../../examples/consumer-groups/groups.txt")
	if err != nil {
		tb.Fatal(err)
	}
	return string(text)
}

func groupsIn(text string) (doc *cluster.Document, recognised bool) {
	output, ok := Read("groups.txt", []byte(text)), ContainsOutput([]byte(text))
	if !ok {
		return nil, false
	}
	read := Combine([]*Output{output}, "", catalog.Version{})
	doc = &cluster.Document{Groups: read.Groups, Gaps: read.Gaps}
	doc.Derive()
	return doc, true
}

// The only cuts that cannot be detected are between two rows, and within a row's last column.
func TestGroupsCutWithinARowAreAFailure(t *testing.T) {
	text := sampleGroups(t)
	for end := range len(text) {
		line := text[strings.LastIndex(text[:end], "\n")+1 : end]
		doc, ok := groupsIn(text[:end])
		if columns := len(strings.Fields(line)); ok && columns > 0 && columns < 8 && doc.Failures() == nil {
			t.Errorf("a file that ends in %q passes for whole", line)
		}
	}
}

func FuzzGroups(f *testing.F) {
	f.Add(sampleGroups(f))
	f.Add("kafka-consumer-groups --group g\n" +
		"TOPIC PARTITION LEADER-EPOCH CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID\n" +
		"t 0 - 5 4 -1 - - -\n")
	f.Fuzz(func(t *testing.T, text string) {
		doc, ok := groupsIn(text)
		hasBadLag := func(g cluster.Group) bool { return g.Lag != nil && (*g.Lag < 0 || g.Incomplete) }
		if ok && slices.ContainsFunc(doc.Groups, hasBadLag) {
			t.Errorf("a lag that is negative, or of a group that is not whole: %+v", doc.Groups)
		}
	})
}
