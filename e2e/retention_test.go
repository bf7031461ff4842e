//go:build e2e

package e2e

import (
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/clitest"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

// anyDisk returns the flags with which disk-space passes however full the machine's own volume is.
func anyDisk(t *testing.T) []string {
	t.Helper()
	config := "rules: {disk-space: {warn_percent: 100, error_percent: 100}}"
	return []string{"--config", writeFile(t, filepath.Join(t.TempDir(), "c.yaml"), config)}
}

func TestRealDisksAndRetention(t *testing.T) {
	lab := startLagLab(t, kafkatest.Options{Mode: kafkatest.Combined}, nil)
	t.Run("a folder's volume and its largest topics", lab.diskSpace)
	t.Run("days written as milliseconds", lab.mistakenUnit)
	t.Run("state that is not compacted", lab.stateTopic)
	t.Run("a record close to its deletion", lab.nearRetention)
}

// awaitDeletion waits until retention has deleted the records of a topic's first partition.
func (l lagLab) awaitDeletion(t *testing.T, topic string) {
	t.Helper()
	admin := l.Admin(t)
	kafkatest.Eventually(t, "the records of "+topic+" to be deleted", func() bool {
		starts, _ := admin.ListStartOffsets(t.Context(), topic) // an error shows as no deletion
		return starts[topic][0].Offset > 0
	})
}

func (l lagLab) diskSpace(t *testing.T) {
	for topic, records := range map[string]int{"orders": 2000, "small": 1} {
		l.topic(t, topic, 1, nil)
		clitest.ProduceAged(t, l.producer(), topic, 0, records, 0)
	}
	dir := cli.WantConnects(t, "-b", l.Bootstrap()).Nodes[0].LogDirs[0]
	var volume syscall.Statfs_t
	must(t, syscall.Statfs(dir.Path, &volume))
	total := int64(volume.Blocks) * volume.Bsize
	if dir.TotalBytes != total || dir.UsableBytes <= 0 || dir.UsableBytes >= total {
		t.Errorf("%+v, on a volume of %d bytes", dir, total)
	}

	strict := writeFile(t, filepath.Join(t.TempDir(), "c.yaml"),
		"rules: {disk-space: {warn_percent: 0, error_percent: 0}}")
	check(t, "-b", l.Bootstrap(), "--config", strict).Finding(t, "disk-space", "node 1", dir.Path,
		"largest topics: orders (")
	check(t, append(anyDisk(t), "-b", l.Bootstrap())...).Want(t, audit.Passed, "disk-space")
}

func (l lagLab) mistakenUnit(t *testing.T) {
	l.topic(t, "week", 1, kafkatest.Settings{"retention.ms": "7"})
	clitest.ProduceAged(t, l.producer(), "week", 0, 3, 0)
	l.awaitDeletion(t, "week")
	check(t, l.live...).Finding(t, "retention-implausible", "topic week", "looks like days")
}

func (l lagLab) stateTopic(t *testing.T) {
	l.topic(t, "_schemas", 1, kafkatest.Settings{"cleanup.policy": "compact,delete"})
	schema := &kgo.Record{
		Topic: "_schemas", Key: []byte("orders"), Value: []byte("{}"), Timestamp: time.Now().AddDate(0, 0, -8),
	}
	must(t, l.producer().ProduceSync(t.Context(), schema).FirstErr())
	l.awaitDeletion(t, "_schemas") // though it is the only record of its key
	runFixes(t, l.Cluster, await(t, l.live, audit.Failed, "state-topic"), "state-topic")
	await(t, l.live, audit.Passed, "state-topic")
}

func (l lagLab) nearRetention(t *testing.T) {
	l.topic(t, "daily", 1, kafkatest.Settings{"retention.ms": strconv.FormatInt((24 * time.Hour).Milliseconds(), 10)})
	clitest.ProduceAged(t, l.producer(), "daily", 0, 5, 22*time.Hour)
	clitest.CommitOffsets(t, l.Client(t), "late", "daily", 1)
	clitest.CommitOffsets(t, l.Client(t), "done", "daily", 5)
	got := check(t, l.live...)
	got.Finding(t, "consumer-near-retention", "group late", "daily-0")
	if len(got.Of("consumer-near-retention")) != 1 {
		t.Errorf("want no other group:\n%s", got.Stdout)
	}
}
