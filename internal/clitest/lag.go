package clitest

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kafvet/kafvet/internal/lag"
)

// LagRun is a run of kafvet lag, with its JSON report.
type LagRun struct {
	lag.Report
	Outcome
	ByName map[string]lag.Group
}

// Lag runs kafvet lag.
func (p Program) Lag(t *testing.T, args ...string) LagRun {
	t.Helper()
	l := LagRun{Outcome: p.Run(t, append([]string{"lag", "-f", "json"}, args...)...), ByName: map[string]lag.Group{}}
	if err := json.Unmarshal([]byte(l.Stdout), &l.Report); err != nil {
		t.Fatalf("lag %q: %v\n%s", args, err, l.Stderr)
	}
	for _, g := range l.Groups {
		l.ByName[g.Name] = g
	}
	return l
}

// Statuses returns each group's status.
func (l LagRun) Statuses() map[string]string {
	statuses := map[string]string{}
	for name, g := range l.ByName {
		statuses[name] = g.Status
	}
	return statuses
}

// Offsets returns each group's partitions, with only the fields that kafka-consumer-groups.sh also shows.
func (l LagRun) Offsets() map[string][]lag.Partition {
	offsets := map[string][]lag.Partition{}
	for name, g := range l.ByName {
		for _, p := range g.Partitions {
			p.Start = nil
			p.Distance = lag.Distance{Lag: p.Lag}
			offsets[name] = append(offsets[name], p)
		}
	}
	return offsets
}

// ProduceAged writes n records whose timestamps are age in the past.
func ProduceAged(t *testing.T, client *kgo.Client, topic string, partition int32, n int, age time.Duration) {
	t.Helper()
	records, at := make([]*kgo.Record, n), time.Now().Add(-age)
	for i := range records {
		records[i] = &kgo.Record{Topic: topic, Partition: partition, Key: []byte("k"), Timestamp: at}
	}
	Must(t, client.ProduceSync(t.Context(), records...).FirstErr())
}

// CommitOffsets commits the offsets for a topic's partitions 0, 1 and so on.
func CommitOffsets(t *testing.T, client *kgo.Client, group, topic string, offsets ...int64) {
	t.Helper()
	var commits kadm.Offsets
	for partition, offset := range offsets {
		commits.AddOffset(topic, int32(partition), offset, -1)
	}
	Must(t, kadm.NewClient(client).CommitAllOffsets(t.Context(), group, commits))
}
