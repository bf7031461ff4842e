//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/clitest"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

func TestRealLogFailures(t *testing.T) {
	for name, opts := range map[string]kafkatest.Options{
		"4.4":           {Mode: kafkatest.Combined, Brokers: 1},
		"3.9-zookeeper": {Mode: kafkatest.ZooKeeper, Brokers: 1},
	} {
		t.Run(name, func(t *testing.T) {
			d := logDrill{Cluster: kafkatest.Start(t, opts), kraft: opts.Mode != kafkatest.ZooKeeper}
			t.Run("a failed start", d.failedStart)
			t.Run("a refused topic", d.refusedTopic)
			if d.kraft {
				t.Run("JsonLayout", d.jsonLayout)
			}
		})
	}
}

func TestRealRefusedWrites(t *testing.T) {
	d := logDrill{Cluster: kafkatest.Start(t, kafkatest.Options{Brokers: 2}), kraft: true}
	d.CreateTopic(t, "invoices", kafkatest.Settings{"min.insync.replicas": "2"}, []int32{1, 2})
	d.Stop(t, 2)
	d.Settle(t)
	client := d.Client(t, kgo.DisableIdempotentWrite(), kgo.RecordRetries(1))
	kafkatest.Eventually(t, "a write to be refused", func() bool {
		err := client.ProduceSync(t.Context(), &kgo.Record{Topic: "invoices", Value: []byte("x")}).FirstErr()
		return errors.Is(err, kerr.NotEnoughReplicas)
	})
	got := d.check(t)
	got.Finding(t, "log-writes-refused", "topic invoices", "min.insync.replicas", "invoices-0", "node 1")
	got.Want(t, audit.Passed, "log-errors")
}

func (d logDrill) failedStart(t *testing.T) {
	d.Stop(t, 1)
	taken, err := new(net.ListenConfig).Listen(t.Context(), "tcp", d.Address(1))
	must(t, err)
	d.Launch(t, 1)
	failedLog := d.Log(1)
	d.AwaitLogged(t, "Exiting Kafka due to fatal exception", 1)
	d.Kill(1) // it may have ended already
	must(t, taken.Close())

	got := check(t, "--logs", failedLog)
	got.Finding(t, "log-start-failed", "node 1", "Once", "java.net.BindException", "port was in use")
	if len(got.Findings) != 1 || got.Code != 1 {
		t.Errorf("want one finding and exit 1, got exit %d:\n%s", got.Code, got.Stdout)
	}

	d.Boot(t, 1)
	if f := d.check(t).Finding(t, "log-start-failed", "node 1", "has started since"); f.Severity != audit.Warning {
		t.Errorf("a mended start is at %s", f.Severity)
	}
}

func (d logDrill) refusedTopic(t *testing.T) {
	admin := d.Admin(t)
	kafkatest.Eventually(t, "the topic to be refused", func() bool {
		_, err := admin.CreateTopic(t.Context(), 1, 3, nil, "ledger")
		return errors.Is(err, kerr.InvalidReplicationFactor)
	})
	f := d.check(t).Finding(t, "log-writes-refused", "topic ledger", "could not be created")
	if f.Severity != audit.Error {
		t.Errorf("a refused topic is at %s", f.Severity)
	}
	d.CreateTopic(t, "ledger", nil, []int32{1})
	d.check(t).Finding(t, "log-writes-refused", "topic ledger", "created later")
}

// jsonLayout has the node write the same records as text, and in each form of log4j2's JsonLayout.
func (d logDrill) jsonLayout(t *testing.T) {
	layouts := map[string][]string{
		"text":     {"type=PatternLayout", "pattern=[%d] %p %m (%c)%n"},
		"compact":  {"type=JsonLayout", "compact=true", "eventEol=true"},
		"indented": {"type=JsonLayout"},
	}
	dir := t.TempDir()
	config := []string{"rootLogger=INFO, text, compact, indented"}
	for name, layout := range layouts {
		lines := []string{"type=File", "name=" + name, "fileName=" + filepath.Join(dir, name)}
		for _, line := range layout {
			lines = append(lines, "layout."+line)
		}
		for _, line := range lines {
			config = append(config, fmt.Sprintf("appender.%s.%s", name, line))
		}
	}
	d.Relaunch(t, 1, clitest.WriteFile(t, filepath.Join(dir, "log4j2.properties"), strings.Join(config, "\n")), dir)
	admin := d.Admin(t)
	kafkatest.Eventually(t, "the topic to be refused", func() bool {
		_, err := admin.CreateTopic(t.Context(), 1, 3, nil, "journal")
		return errors.Is(err, kerr.InvalidReplicationFactor)
	})
	d.Stop(t, 1) // so that no record is half written
	for name := range layouts {
		got := check(t, "--logs", filepath.Join(dir, name))
		got.Finding(t, "log-writes-refused", "topic journal", "could not be created")
		got.Want(t, audit.Passed, "log-start-failed", "log-errors")
		if got.Code != 1 {
			t.Errorf("%s: exit %d\n%s", name, got.Code, got.Stderr)
		}
	}
}
