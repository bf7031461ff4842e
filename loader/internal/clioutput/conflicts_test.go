package clioutput

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
)

// minISRBlock returns what kafka-configs.sh prints for an entity. An empty value is left out.
func minISRBlock(entity, source, value string) string {
	text := "Dynamic configs for " + entity + " are:\n"
	if value == "" {
		return text
	}
	const entry = "  min.insync.replicas=%s sensitive=false synonyms={%s:min.insync.replicas=%[1]s}\n"
	return text + fmt.Sprintf(entry, value, source)
}

func quorumStatus(leader, worstLag int) string {
	return fmt.Sprintf("LeaderId: %d\nMaxFollowerLagTimeMs: %d\nCurrentVoters: [1,2]\n", leader, worstLag)
}

func quorumTable(now, lag int) string {
	return "NodeId\tLogEndOffset\tLag\tLastFetchTimestamp\tLastCaughtUpTimestamp\tStatus\n" +
		fmt.Sprintf("1\t9\t0\t%d\t%[1]d\tLeader\n2\t9\t0\t%d\t%[2]d\tFollower\n", now, now-lag)
}

func TestOutputsFromDifferentTimesConflict(t *testing.T) {
	topic := func(value string) string { return minISRBlock("topic a", "DYNAMIC_TOPIC_CONFIG", value) }
	broker := func(value string) string { return minISRBlock("broker 1", "DYNAMIC_BROKER_CONFIG", value) }
	inherited := func(value string) string { return minISRBlock("topic a", "STATIC_BROKER_CONFIG", value) }
	static := func(value string) string { return minISRBlock("broker 1", "STATIC_BROKER_CONFIG", value) }
	listing := heading("a") + partition("a", "1,2,3") // with a min ISR of 2
	plainListing := strings.Replace(listing, "min.insync.replicas=2", "", 1)
	const (
		now          = 9_000_000
		configDiffer = "1.txt:1: min.insync.replicas differs from 0.txt:1"
		quorumDiffer = "1.txt:1: the quorum's leader differs from 0.txt:1"
	)
	for name, c := range map[string]struct {
		files []string
		want  string
	}{
		"a topic twice alike":        {[]string{topic("2"), topic("2")}, ""},
		"a topic that was altered":   {[]string{topic("2"), topic("1")}, configDiffer},
		"altered within one file":    {[]string{topic("2") + topic("1")}, "0.txt:3: min.insync.replicas differs"},
		"an override that was lost":  {[]string{topic("2"), topic("")}, configDiffer},
		"inherited values in one":    {[]string{inherited("2"), topic("")}, ""},
		"a broker that was altered":  {[]string{broker("2"), broker("1")}, configDiffer},
		"a heading that agrees":      {[]string{topic("2"), listing}, ""},
		"a heading that differs":     {[]string{topic("1"), listing}, configDiffer},
		"through ZooKeeper":          {[]string{"Configs for topic 'a' are min.insync.replicas=1", listing}, configDiffer},
		"a heading with no override": {[]string{topic("2"), plainListing}, configDiffer},
		"a heading that inherits":    {[]string{topic(""), listing}, ""},
		"another inherited value":    {[]string{inherited("1"), listing}, ""},
		"the later two differ":       {[]string{broker(""), static("2"), static("1")}, "2.txt:1: min.insync.replicas"},
		"another leader":             {[]string{quorumTable(now, 0), quorumStatus(2, 0)}, quorumDiffer},
	} {
		gaps := Combine(readAll(c.files...), "", catalog.Version{}).Gaps
		got := strings.Join((&cluster.Document{Gaps: gaps}).Failures(), "\n")
		if !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestInheritedValueThatDiffersIsUnknown(t *testing.T) {
	listing := heading("a") + partition("a", "1,2,3") // with a min ISR of 2
	for value, wantKnown := range map[string]bool{"1": false, "2": true} {
		read := Combine(readAll(minISRBlock("topic a", "STATIC_BROKER_CONFIG", value), listing), "", catalog.Version{})
		_, isKnown := read.Topics[0].Config[cluster.MinISRKey]
		hasGap := slices.ContainsFunc(read.Gaps, func(g cluster.Gap) bool { return g.Key == cluster.MinISRKey })
		if isKnown != wantKnown || hasGap == wantKnown {
			t.Errorf("inherited %s: known is %t, and the gaps are %v", value, isKnown, read.Gaps)
		}
	}
}
