package clioutput

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
)

func heading(topic string) string {
	return "Topic: " + topic + "\tPartitionCount: 1\tReplicationFactor: 3\tConfigs: min.insync.replicas=2\n"
}

func partition(topic, isr string) string {
	return "\tTopic: " + topic + "\tPartition: 0\tLeader: 1\tReplicas: 1,2,3\tIsr: " + isr + "\n"
}

func lagTable(topic string, committed, end int) string {
	return fmt.Sprintf("%s\ng %s 0 %d %d %d m /192.0.2.1 c\n", groupColumns, topic, committed, end, end-committed)
}

func readAll(texts ...string) (outputs []*Output) {
	for i, text := range texts {
		outputs = append(outputs, Read(fmt.Sprintf("%d.txt", i), []byte(text)))
	}
	return outputs
}

func TestListingIsWholePartialOrCut(t *testing.T) {
	const describe = "$ kafka-topics.sh --bootstrap-server k:9092 --describe"
	a, b := heading("a")+partition("a", "1,2,3"), heading("b")+partition("b", "1,2")
	for want, texts := range map[cluster.Cause][]string{
		"": {
			a + b,
			describe + " 2>&1 | tee out.txt\n" + a,
			describe + " || true\n" + a,
			describe + " --topic '.*'\n" + a,
			describe + " \\\n  --command-config c.properties\n" + a,
			describe + " --under-replicated-partitions\n" + describe + "\n" + a,
			describe + "\n" + a + describe + " --unavailable-partitions\n",
			describe + "\n" + a + b + describe + " --under-replicated-partitions\n" + partition("b", "1,2"),
			describe + " --topic a\n" + a + describe + "\n" + a + b,
			describe + " --topics-with-overrides\n" + heading("a") + describe + "\n" + a + b,
			describe + " && kafka-configs.sh --describe --topic a | grep min\n" + a,
			"$ kafka-topics.sh --create --topic a\n" + a,
			"...\n" + describe + "\n" + a,
			"java.io.IOException\n\t... 12 more\n" + a,
			"../describe.sh\n" + a,
			describe + "\n^C\n" + describe + "\n" + a,
			"$ docker exec -t -u k -e A=b k kafka-topics --describe | tee -a out\n" + a,
			describe + " |\n> tee out\n" + a,
			"ERROR StatusLogger No log4j2 configuration file found\n" + a,
			a + lagTable("a", 1, 2),
			a + groupColumns + "\ng deleted 0 5 - - - - -\n",
		},
		cluster.Unknowable: {
			describe + " --topic a\n" + a,
			describe + "\n  --exclude-internal\n" + a,
			"$ docker exec \\\n -it \\\n k \\\n kafka-topics --topic a \\\n --describe\n" + a,
			describe + " --topic=a\n" + a,
			describe + " --topic-id x\n" + a,
			describe + " --exclude-internal\n" + a,
			describe + " \\\n>   --exclude-internal\n" + a,
			"$ docker exec k \\\n  kafka-topics \\\n  --describe | head -2\n" + a,
			describe + " |\n  sed 2q\n" + a,
			"PS> kafka-topics.bat --describe `\n --topic a\n" + a,
			"# kafka-topics.sh --describe | tee all | /bin/grep -v __\n" + a,
			"$ kt --describe --topic a\n" + a,
			"[ops@k ~]$ tail -2 topics.txt\n" + a,
			describe + " --topic a\n" + a + describe + " --topic b\n" + b,
			describe + "\n" + a + describe + " --topic b\n" + b,
			describe + " --under-min-isr-partitions\n" + partition("b", "1"),
			a + "...\n", "…\n" + a, a + "[snip]\n" + b, a + "(40 more topics)\n", a + "# ...\n", a + "--\n" + b,
			a + "<output truncated>\n",
			a + "^C\n", a + "^C" + describe + "\n", a + "Killed\n", a + "Terminated\n", a + "Killed: 9\n",
			a + "run.sh: line 3:  412 Killed    kafka-topics.sh --describe\n",
			a + "command terminated with exit code 137\n",
			a + "[2026-01-05 10:00:00,000] ERROR org.apache.kafka.common.errors.TimeoutException: Timed out\n",
			describe + " |\n> grep a\n" + a, describe + " |\npipe> grep a\n" + a, describe + " | $FILTER\n" + a,
			describe + " --exclude-int\n" + a, describe + " -ex\n" + a, "$ kafka-topics.sh --desc --topic a\n" + a,
			heading("a"), heading("a") + heading("b") + "ops@k:~$ \n", heading("a") + "...\n",
			describe + " | grep Count\n" + heading("a") + describe + " --topic b\n" + b,
			a + lagTable("b", 1, 2),
			a + "Dynamic configs for topic b are:\n",
		},
		cluster.Unreadable: {
			a + heading("b"),
			heading("a") + b,
			describe + "\n" + heading("a"),
			describe + " | head -3\n" + a + heading("b"),
			heading("a") + "00,retention.ms=5\n",
			heading("a") + "some other words\n" + partition("a", "1,2,3"),
			a + a,
			describe + "\n" + a + describe + " --under-replicated-partitions\n" + partition("a", "1,2"),
		},
	} {
		for _, text := range texts {
			var got cluster.Cause
			for _, gap := range Combine(readAll(text), "", catalog.Version{}).Gaps {
				if (gap.Section == cluster.Topics || gap.Section == cluster.Partitions) && got != cluster.Unreadable {
					got = gap.Cause
				}
			}
			if got != want {
				t.Errorf("the gap in the topics is %q, want %q, for:\n%s", got, want, text)
			}
		}
	}
}

func TestTrendInOneFileOrSeveral(t *testing.T) {
	at := func(server string) string {
		return "$ kafka-consumer-groups.sh --describe --bootstrap-server " + server + "\n"
	}
	for _, c := range []struct {
		listings []string
		trend    cluster.Trend // "" if they are not one cluster
		end      int64
	}{
		{[]string{lagTable("t", 1, 10), lagTable("t", 2, 20)}, cluster.Rising, 20},
		{[]string{lagTable("t", 1, 10), lagTable("t", 19, 20)}, cluster.Falling, 20},
		{[]string{lagTable("t", 1, 10), lagTable("t", 2, 20), lagTable("t", 21, 30)}, cluster.Steady, 30},
		{[]string{at("a:1,b:1") + lagTable("t", 1, 10), at("b:1") + lagTable("t", 1, 11)}, cluster.Rising, 11},
		{listings: []string{at("a:1") + lagTable("t", 1, 10), at("b:1") + lagTable("t", 2, 20)}},
		{listings: []string{at("a:1") + lagTable("t", 2, 20), at("b:1") + lagTable("t", 1, 10)}},
		{listings: []string{lagTable("t", 1, 10), lagTable("u", 2, 20)}},
	} {
		files := readAll(c.listings...)
		if Compatible(files) != (c.trend != "") {
			t.Errorf("Compatible is %t for %q", Compatible(files), c.listings)
		}
		for _, outputs := range [][]*Output{files, readAll(strings.Join(c.listings, ""))} {
			read := Combine(outputs, "", catalog.Version{})
			failed := slices.ContainsFunc(read.Gaps, func(g cluster.Gap) bool { return g.Cause == cluster.Unreadable })
			g := read.Groups[0]
			if failed != (c.trend == "") || !failed && (g.Trend != c.trend || *g.Partitions[0].End != c.end || g.Window != nil) {
				t.Errorf("%q in %d files: %+v, gaps %v", c.listings, len(outputs), g, read.Gaps)
			}
		}
	}
	if Compatible(readAll(heading("a"), heading("a")+partition("a", "1"))) {
		t.Error("two listings of a topic are compatible")
	}
}

func TestOffsetsThatGoBack(t *testing.T) {
	old, recreated := lagTable("t", 1000, 910000), lagTable("t", 30, 30)
	for _, c := range []struct {
		files []string
		trend cluster.Trend
		end   int64
	}{
		{[]string{old + recreated}, "", 30},
		{[]string{lagTable("t", 5, 10) + lagTable("t", 2, 20)}, "", 20},
		{[]string{old + recreated + lagTable("t", 31, 90)}, cluster.Rising, 90},
		{[]string{old, recreated}, cluster.Rising, 910000}, // the order of files tells nothing
	} {
		read := Combine(readAll(c.files...), "", catalog.Version{})
		failed := slices.ContainsFunc(read.Gaps, func(g cluster.Gap) bool { return g.Cause == cluster.Unreadable })
		if g := read.Groups[0]; failed || g.Trend != c.trend || *g.Partitions[0].End != c.end {
			t.Errorf("%q: %+v, gaps %v", c.files, g, read.Gaps)
		}
	}
	if Compatible(readAll(lagTable("t", 5, 10), lagTable("t", 2, 20))) {
		t.Error("files in which a commit falls while the end rises are compatible")
	}
}

func TestLogLinesAreNotOutput(t *testing.T) {
	for _, line := range []string{
		"INFO Received Topic: orders Partition: 0 Offset: 5",
		"INFO state ClusterId: abc LeaderEpoch: 4",
		"INFO Replica(NodeId=1, LogEndOffset=7)",
		"+ kafka-consumer-groups.sh --describe | grep -v CURRENT-OFFSET",
		"+ kafka-topics.sh --describe | grep 'PartitionCount: 3'",
	} {
		if ContainsOutput([]byte("start\n" + line + "\nend\n")) {
			t.Errorf("%q is taken for output", line)
		}
	}
}

func BenchmarkHoldsInALog(b *testing.B) {
	line := "[2026-01-05 10:00:00,000] INFO [Partition a-0 broker=1] " +
		"Log loaded with high watermark 0 (kafka.cluster.Partition)\n"
	text := []byte(strings.Repeat(line, 30_000))
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		ContainsOutput(text)
	}
}

func TestOfflinePartitionCutInItsLastList(t *testing.T) {
	const listing = "Topic: a\tPartitionCount: 1\tReplicationFactor: 2\tConfigs: \n" +
		"\tTopic: a\tPartition: 0\tLeader: none\tReplicas: 1,2\tIsr: \tElr: \tLastKnownElr: 1,2"
	if gaps := Read("topics.txt", []byte(listing)).gaps; len(gaps) != 0 {
		t.Errorf("the whole line gave %v", gaps)
	}
	if gaps := Read("topics.txt", []byte(strings.TrimSuffix(listing, "2"))).gaps; len(gaps) != 1 {
		t.Errorf("the cut line gave %v, want one gap", gaps)
	}
}
