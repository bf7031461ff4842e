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
	threeVoters := strings.Replace(quorumStatus(1, 0), "[1,2]", "[1,2,3]", 1)
	const (
		votersDiffer = "1.txt:1: the list of voters differs from 0.txt:1"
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
		"another leader in one file": {[]string{quorumStatus(2, 0) + quorumTable(now, 0)}, "0.txt:4: the quorum's leader"},
		"a voter that was added":     {[]string{quorumStatus(1, 0), threeVoters}, votersDiffer},
		"a voter that was removed":   {[]string{threeVoters, quorumStatus(1, 0)}, votersDiffer},
		"a table that may be cut":    {[]string{threeVoters, quorumTable(now, 0)}, ""},
		"a lone line of a status":    {[]string{quorumStatus(1, 0) + "LeaderId: 1\n"}, ""},
		"a lone line before it":      {[]string{"LeaderId: 1\nClusterId: abc\n" + quorumStatus(1, 0)}, ""},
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
	static := func(value string) string { return minISRBlock("topic a", "STATIC_BROKER_CONFIG", value) }
	fullBroker := strings.Replace(minISRBlock("broker 1", "STATIC_BROKER_CONFIG", "2"), "Dynamic", "All", 1) +
		"  unclean.leader.election.enable=false sensitive=false synonyms={}\n"
	for name, c := range map[string]struct {
		files       []string
		wantUnknown bool
	}{
		"all agree":              {[]string{static("2"), listing, fullBroker}, false},
		"another spelling":       {[]string{static("02"), listing, fullBroker}, false},
		"a heading":              {[]string{static("1"), listing}, true},
		"Kafka's default":        {[]string{minISRBlock("topic a", "DEFAULT_CONFIG", "1"), listing}, true},
		"two blocks":             {[]string{static("2"), static("1")}, true},
		"a broker":               {[]string{static("1"), fullBroker}, true},
		"a broker and a heading": {[]string{static("1"), listing, fullBroker}, true},
	} {
		read := Combine(readAll(c.files...), "", catalog.Version{})
		_, hasValue := read.Topics[0].Config[cluster.MinISRKey]
		hasGap := slices.ContainsFunc(read.Gaps, func(g cluster.Gap) bool { return g.Key == cluster.MinISRKey })
		if hasGap != c.wantUnknown || hasGap && hasValue {
			t.Errorf("%s: the config is %v, and the gaps are %v", name, read.Topics[0].Config, read.Gaps)
		}
	}
}
