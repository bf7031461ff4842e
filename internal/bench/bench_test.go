package bench

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/kafvet/kafvet/internal/kafkatest"
)

// The run on the healthy cluster is the baseline for the others.
func BenchmarkLargeSnapshot(b *testing.B) {
	check := []string{kafvet(b), "check", "--fail-on", "info", "--strict"}
	failing, tenfold := large, large
	failing.failing = true
	tenfold.topics, tenfold.brokers = 10*large.topics, 10*large.brokers

	healthy := measure(b, "kafvet", cost{}, command(b, 0, append(check, large.snapshot(b))...))
	measure(b, "failing", healthy, command(b, 1, append(check, failing.snapshot(b))...))
	measure(b, "failing-sarif", healthy, command(b, 1, append(check, failing.snapshot(b), "-f", "sarif")...))
	measure(b, "tenfold", healthy, command(b, 0, append(check, tenfold.snapshot(b))...))
}

// The two programs take turns, as a shared machine's speed changes from one minute to the next.
func BenchmarkAgainstConftest(b *testing.B) {
	conftest := []string{install(b, "conftest", conftestModule), "test", "--policy", "testdata/peer.rego"}
	run(b, 1, append(conftest, shape{topics: 100, brokers: 6, failing: true}.minimalJSON(b))...) // its rules can fail
	theirs := command(b, 0, append(conftest, large.minimalJSON(b))...)
	compare := func(name string, ours func() cost) {
		b.Run(name, func(b *testing.B) {
			var ourRuns, theirRuns []cost
			for b.Loop() {
				ourRuns = append(ourRuns, ours())
				theirRuns = append(theirRuns, theirs())
			}
			us, them := medianOf(ourRuns), medianOf(theirRuns)
			us.report(b, cost{})
			b.ReportMetric(them.wall.Seconds(), "conftest-s")
			b.ReportMetric(them.peakMB, "conftest-MB")
			b.ReportMetric(float64(them.wall)/float64(us.wall), "x-as-fast")
			b.ReportMetric(us.peakMB/them.peakMB, "x-memory")
		})
	}

	check := []string{kafvet(b), "check", large.snapshot(b), "--fail-on", "info", "--strict"}
	compare("snapshot", command(b, 0, check...))
	compare("users-rule", command(b, 0, append(check, "--config", "../../examples/custom-rule/.kafvet.yaml")...))
	compare("saved-output", commandToVerdict(b, kafvet(b), "check", large.savedOutput(b)))
}

func BenchmarkMaintenance(b *testing.B) {
	program, snapshot := kafvet(b), large.snapshot(b)
	measure(b, "gate", cost{}, command(b, 0, program, "gate", snapshot, "--stop-rack", "zone-1"))
	measure(b, "plan-restart", cost{}, command(b, 0, program, "plan", "restart", snapshot))
	measure(b, "plan-restart-by-rack", cost{}, command(b, 0, program, "plan", "restart", snapshot, "--by-rack"))
	measure(b, "plan-reorder", cost{}, command(b, 0, program, "plan", "reorder", snapshot))
}

// A drain is compared with check of the same snapshot. The planner audits the cluster as it would be after the
// moves. If that finds anything, as when every topic allows unclean election, it audits the current cluster too.
func BenchmarkDrain(b *testing.B) {
	unclean := large
	unclean.unclean = true
	compare := func(name, snapshot string) {
		check := measure(b, name+"/check", cost{}, command(b, 0, kafvet(b), "check", snapshot, "--fail-on", "never"))
		drain := []string{kafvet(b), "plan", "replicas", snapshot, "--drain", "60"}
		measure(b, name+"/drain", check, command(b, 0, drain...))
		measure(b, name+"/drain-even", check, command(b, 0, append(drain, "--even")...))
	}
	compare("healthy", large.snapshot(b))
	compare("unclean", unclean.snapshot(b))
}

func BenchmarkOneFile(b *testing.B) {
	file := filepath.Join(b.TempDir(), "server.properties")
	write(b, file, []byte(brokerFile(1)))
	measure(b, "kafvet", cost{}, command(b, 0, kafvet(b), "check", file))
}

func BenchmarkRealKafka(b *testing.B) {
	kafka := kafkatest.Start(b, kafkatest.Options{Mode: kafkatest.Combined})
	var names []string
	for i := range 1000 {
		names = append(names, fmt.Sprint("topic-", i))
	}
	created, err := kafka.Admin(b).CreateTopics(b.Context(), 1, 3,
		map[string]*string{"retention.ms": new("86400000")}, names...)
	must(b, err)
	must(b, created.Error())
	kafka.Settle(b)

	check := command(b, 0, kafvet(b), "check", "-b", kafka.Bootstrap(), "--fail-on", "never")
	for range 30 { // the brokers are still busy with their new logs, and have compiled none of this code; both sides gain
		check()
	}
	ours := measure(b, "kafvet", cost{}, check)
	tool := func(class string, args ...string) []string {
		cmd, err := kafkatest.Java(b.Context(), kafkatest.Latest,
			append([]string{class, "--bootstrap-server", kafka.Bootstrap(), "--describe"}, args...)...)
		must(b, err)
		return cmd.Args
	}
	topics := tool("org.apache.kafka.tools.TopicCommand")
	configs := tool("org.apache.kafka.tools.ConfigCommand", "--entity-type", "topics")
	measure(b, "kafka-tools", ours, func() cost {
		first, second := run(b, 0, topics...), run(b, 0, configs...)
		return cost{wall: first.wall + second.wall, cpu: first.cpu + second.cpu, peakMB: max(first.peakMB, second.peakMB)}
	})
}
