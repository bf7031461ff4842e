package bench

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A dimension is one way in which an input grows.
type dimension struct {
	name string
	// size is that of the smaller input. It is large enough that starting the program is not most of the time.
	size int
	// write puts an input into the working folder. If changed is set, it is that input after a change.
	write    func(b *testing.B, size int, changed bool)
	commands []string
}

var (
	reviews  = []string{"check", "check --since HEAD", "diff --since HEAD", "fix"}
	listings = []string{"check .", "check . --against ../before", "diff ../before ."}
	plans    = append([]string{
		"plan restart .", "plan election .", "plan reorder .", "plan replicas . --even",
		"plan replicas . --drain 6", "plan recover .", "plan fixes . --out ../fixes", "gate . --stop 6",
	}, listings...)
	inRacks = []string{
		"check .", "plan restart . --by-rack", "gate . --stop-rack zone-1", "plan replicas . --even",
		"plan replicas . --drain 6",
	}
)

var dimensions = []dimension{
	{"running-topics", 2000, writeRunningTopics, plans},
	{"brokers", 30, writeBrokers, plans},
	{"brokers-in-racks", 30, writeBrokersInRacks, inRacks},
	{"groups", 500, writeGroups, append([]string{"lag ."}, listings...)},
	{"declared-topics", 500, writeTopicsInOneFile, reviews},
	{"files", 500, writeTopicFiles, reviews},
	{"broker-files", 30, writeBrokerFiles, reviews},
	{"acls", 300, writeUsers, reviews},
	{"clusters", 20, writeClusters, reviews},
	{"environments", 20, writeEnvironments, reviews},
	{"terraform-instances", 300, writeTerraform, reviews},
	{"log-lines", 100_000, writeServerLog, []string{"check --logs server.log"}},
}

// BenchmarkTenfold runs each command on an input, and on one that is ten times as large in one dimension.
func BenchmarkTenfold(b *testing.B) {
	program := kafvet(b)
	for _, d := range dimensions {
		b.Run(d.name, func(b *testing.B) {
			small, large := d.repository(b, d.size), d.repository(b, 10*d.size)
			for _, args := range d.commands {
				b.Run(args, func(b *testing.B) {
					words := append([]string{program}, strings.Fields(args)...)
					b.Chdir(small)
					once := measure(b, "once", cost{}, commandToVerdict(b, words...))
					b.Chdir(large)
					measure(b, "tenfold", once, commandToVerdict(b, words...))
				})
			}
		})
	}
}

// repository returns a git repository with an uncommitted change. What was committed is also in ../before.
func (d dimension) repository(b *testing.B, size int) string {
	b.Helper()
	root := filepath.Join(workDir, fmt.Sprint(d.name, "-", size))
	before, after := filepath.Join(root, "before"), filepath.Join(root, "after")
	must(b, os.RemoveAll(root))
	must(b, os.MkdirAll(before, 0o700))
	b.Chdir(before)
	d.write(b, size, false)

	must(b, os.CopyFS(after, os.DirFS(before)))
	b.Chdir(after)
	run(b, 0, "git", "init")
	run(b, 0, "git", "add", ".")
	run(b, 0, "git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "--message=before")
	d.write(b, size, true)
	return after
}

func writeRunningTopics(b *testing.B, topics int, changed bool) {
	b.Helper()
	write(b, "topics.txt", describeTopics(shape{topics: topics, brokers: 30, failing: changed}.runningTopics()))
}

// The topics grow with the brokers, as they do in real clusters.
func writeBrokers(b *testing.B, brokers int, changed bool) {
	b.Helper()
	write(b, "topics.txt", describeTopics(shape{topics: 50 * brokers, brokers: brokers, unclean: changed}.runningTopics()))
}

// Only the brokers' files tell their racks.
func writeBrokersInRacks(b *testing.B, brokers int, changed bool) {
	b.Helper()
	writeBrokers(b, brokers, false)
	writeBrokerFiles(b, brokers, changed)
}

func writeGroups(b *testing.B, groups int, changed bool) {
	b.Helper()
	write(b, "groups.txt", describeGroups(groups, pick(changed, 900_000, 500_000)))
}

// pick returns one of two values.
func pick[T any](condition bool, ifTrue, ifFalse T) T {
	if condition {
		return ifTrue
	}
	return ifFalse
}

// kafkaTopic returns a Strimzi resource. A change lowers the min ISR of one topic in ten.
func kafkaTopic(n int, changed bool) string {
	return fmt.Sprintf(`---
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaTopic
metadata:
  name: topic-%d
  labels:
    strimzi.io/cluster: events
spec:
  partitions: 12
  replicas: 3
  config:
    min.insync.replicas: %d
    unclean.leader.election.enable: false
    retention.ms: %d
`, n, pick(changed && n%10 == 0, 1, 2), 604_800_001+2*n)
}

func writeTopicsInOneFile(b *testing.B, topics int, changed bool) {
	b.Helper()
	var text bytes.Buffer
	for n := range topics {
		text.WriteString(kafkaTopic(n, changed))
	}
	write(b, "topics.yaml", text.Bytes())
}

func writeTopicFiles(b *testing.B, files int, changed bool) {
	b.Helper()
	for n := range files {
		write(b, fmt.Sprintf("topics/topic-%d.yaml", n), []byte(kafkaTopic(n, changed)))
	}
}

// changedBrokerFile returns a broker's file. A change turns unclean election on.
func changedBrokerFile(id int, changed bool) []byte {
	return fmt.Appendf(nil, "%sunclean.leader.election.enable=%t\n", brokerFile(id), changed)
}

func writeBrokerFiles(b *testing.B, brokers int, changed bool) {
	b.Helper()
	for id := 1; id <= brokers; id++ {
		write(b, fmt.Sprintf("kafka-%d.properties", id), changedBrokerFile(id, changed))
	}
}

func writeClusters(b *testing.B, clusters int, changed bool) {
	b.Helper()
	for n := range clusters {
		for id := 1; id <= racks; id++ {
			text := bytes.ReplaceAll(changedBrokerFile(id, changed), []byte("kafka-"), fmt.Appendf(nil, "site%d-kafka-", n))
			write(b, fmt.Sprintf("site%d/kafka-%d.properties", n, id), text)
		}
	}
}

// Each user has four ACLs. A change gives one user in ten all rights on its topics.
func writeUsers(b *testing.B, users int, changed bool) {
	b.Helper()
	var text bytes.Buffer
	for n := range users {
		fmt.Fprintf(&text, `---
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaUser
metadata: {name: app-%[1]d, labels: {strimzi.io/cluster: events}}
spec:
  authentication: {type: tls}
  authorization:
    type: simple
    acls:
      - {resource: {type: topic, name: app-%[1]d., patternType: prefix}, operations: [Read, Describe, %[2]s]}
      - {resource: {type: group, name: app-%[1]d}, operations: [Read]}
`, n, pick(changed && n%10 == 0, "All", "Write"))
	}
	write(b, "users.yaml", text.Bytes())
}

// Each environment is an overlay of one base with ten topics.
func writeEnvironments(b *testing.B, environments int, changed bool) {
	b.Helper()
	var base bytes.Buffer
	for n := range 10 {
		base.WriteString(kafkaTopic(n, changed))
	}
	write(b, "base/topics.yaml", base.Bytes())
	write(b, "base/kustomization.yaml", []byte("resources: [topics.yaml]\n"))
	for n := range environments {
		write(b, fmt.Sprintf("overlays/site%d/kustomization.yaml", n), fmt.Appendf(nil, `resources: [../../base]
patches:
  - target: {kind: KafkaTopic, name: topic-1}
    patch: '[{op: replace, path: /spec/partitions, value: %d}]'
`, 13+n))
	}
}

// Every instance looks into a map and a list that have an entry for each.
func writeTerraform(b *testing.B, instances int, changed bool) {
	b.Helper()
	var topics, retentions, counts bytes.Buffer
	for n := range instances {
		fmt.Fprintf(&topics, "    topic-%d = { index = %d, min_isr = %d }\n", n, n, pick(changed && n%10 == 0, 1, 2))
		fmt.Fprintf(&retentions, "    topic-%d = %d\n", n, 604_800_001+2*n)
		fmt.Fprintf(&counts, "    %d,\n", 1+n%24)
	}
	write(b, "main.tf", fmt.Appendf(nil, `locals {
  topics = {
%s  }
  retentions = {
%s  }
  partitions = [
%s  ]
}

resource "kafka_topic" "all" {
  for_each           = local.topics
  name               = each.key
  replication_factor = 3
  partitions         = element(local.partitions, each.value.index)
  config = {
    "min.insync.replicas"            = each.value.min_isr
    "unclean.leader.election.enable" = false
    "retention.ms"                   = lookup(local.retentions, each.key, 604800000)
  }
}
`, &topics, &retentions, &counts))
}

// One line in ten is a shrinking ISR.
func writeServerLog(b *testing.B, lines int, _ bool) {
	b.Helper()
	var text bytes.Buffer
	start := time.Now().UTC().Add(-time.Hour)
	for n := range lines {
		message := "[LocalLog partition=topic-%d-0, dir=/var/lib/kafka] Rolled new log segment at offset 7 in 2 ms. " +
			"(kafka.log.LocalLog)"
		if n%10 == 0 {
			message = "[Partition topic-%d-0 broker=1] Shrinking ISR from 1,2,3 to 1,2. (kafka.cluster.Partition)"
		}
		stamp := start.Add(time.Duration(n) * time.Millisecond).Format("2006-01-02 15:04:05,000")
		fmt.Fprintf(&text, "[%s] INFO %s\n", stamp, fmt.Sprintf(message, n%1000))
	}
	write(b, "server.log", text.Bytes())
}

// BenchmarkLargeYAML checks one file of 20 MB.
func BenchmarkLargeYAML(b *testing.B) {
	program, folder := kafvet(b), filepath.Join(workDir, "large-yaml")
	must(b, os.MkdirAll(folder, 0o700))
	b.Chdir(folder)
	writeTopicsInOneFile(b, 20<<20/len(kafkaTopic(10_000, false)), false)
	measure(b, "check", cost{}, command(b, 0, program, "check"))
}
