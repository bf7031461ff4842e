package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

func TestLoggingExamplesPass(t *testing.T) {
	got := check(t, "--strict", "--fail-on", "info", "../../examples/logging")
	got.Want(t, audit.Passed, "log-unbounded", "log-level", "log-separation")
	if got.Code != 0 {
		t.Errorf("exit %d\n%s", got.Code, got.Stdout)
	}
	cli.WantSnapshotAgrees(t, "../../examples/logging")
}

func TestCorpusLogConfigs(t *testing.T) {
	want := map[string][]string{ // the rule of each finding, by folder
		"3.8.0":           {"log-unbounded"},
		"apache-trunk":    {"log-unbounded"},
		"kafka":           {"log-unbounded"},
		"log4j2":          {"log-level", "log-unbounded"},
		"pr-7898":         {"log-unbounded", "log-separation"},
		"sasl":            {"log-level"},
		"broker":          {"log-separation"},
		"config":          nil,
		"default-logging": nil,
	}
	stock := slices.DeleteFunc(kafkatest.Corpus(t, "properties"), func(path string) bool {
		return !strings.HasPrefix(filepath.Base(path), "log4j")
	})
	found := map[string][]string{}
	for _, path := range append(stock, kafkatest.Corpus(t, "log4j")...) {
		got := check(t, path)
		if got.Code != 0 {
			t.Errorf("%s: exit %d\n%s", path, got.Code, got.Stderr)
		}
		var rules []string
		for _, f := range got.Findings {
			rules = append(rules, f.Rule)
		}
		found[filepath.Base(filepath.Dir(path))] = rules
	}
	if diff := cmp.Diff(want, found); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestLoggersThatCannotBeRead(t *testing.T) {
	for name, c := range map[string]struct {
		code    int16
		reason  string
		failure bool
	}{
		"unsupported": {kerr.InvalidRequest.Code, "does not show its loggers", false},
		"empty":       {0, "does not show its loggers", false},
		"denied":      {kerr.ClusterAuthorizationFailed.Code, "lacks the ACL DescribeConfigs on the cluster", true},
	} {
		t.Run(name, func(t *testing.T) {
			kafka, bootstrap := fakeCluster(t)
			kafka.ControlKey(kmsg.DescribeConfigs.Int16(), func(req kmsg.Request) (kmsg.Response, error, bool) {
				kafka.KeepControl()
				resp := req.ResponseKind().(*kmsg.DescribeConfigsResponse)
				resp.Resources = []kmsg.DescribeConfigsResponseResource{{ErrorCode: c.code}}
				kind := req.(*kmsg.DescribeConfigsRequest).Resources[0].ResourceType
				return resp, nil, kind == kmsg.ConfigResourceTypeBrokerLogger
			})
			got := check(t, "-b", bootstrap)
			got.Want(t, audit.Undecided, "log-level")
			wantPhrases(t, got.Stdout, c.reason)
			if failed := len(got.Errors) > 0; failed != c.failure {
				t.Errorf("errors: %q", got.Errors)
			}
		})
	}
}

func TestLogrotateJoinsTheLog4jFileAboveIt(t *testing.T) {
	const stanza = "/var/log/kafka/*.log {\n daily\n rotate 7\n copytruncate\n}\n"
	for folder, status := range map[string]audit.Status{"prod/logrotate.d": audit.Passed, "dev": audit.Failed} {
		t.Chdir(t.TempDir())
		applyFiles(t, map[string]string{"prod/log4j.properties": brokerLog4j, folder + "/kafka": stanza})
		if got := check(t, "."); (len(got.Of("log-unbounded")) == 0) != (status == audit.Passed) {
			t.Errorf("with logrotate in %s, want %s:\n%s", folder, status, got.Stdout)
		}
	}
}

func TestAConsoleConfigIsABrokersOnlyBesideItsFile(t *testing.T) {
	const console = "log4j.rootLogger=INFO, out\nlog4j.appender.out=org.apache.log4j.ConsoleAppender\n" +
		"log4j.logger.kafka=DEBUG\n"
	for file, findings := range map[string]int{
		"kafka/log4j.properties": 1, "kafka/tools-log4j.properties": 0, "kafka/app/log4j.properties": 0,
	} {
		t.Chdir(t.TempDir())
		applyFiles(t, map[string]string{
			"kafka/server.properties": "process.roles=broker\nnode.id=1\nlog.dirs=/data\n", file: console,
		})
		if got := check(t, "."); len(got.Of("log-level")) != findings || got.Code == 2 {
			t.Errorf("%s: want %d of log-level:\n%s", file, findings, got.Stdout)
		}
	}
}

func TestARootLoggerThatWritesNowhere(t *testing.T) {
	const rest = "\nlog4j.logger.state.change.logger=INFO\nlog4j.appender.out=org.apache.log4j.ConsoleAppender\n" +
		"log4j.appender.none=org.apache.log4j.varia.NullAppender\n"
	for root, status := range map[string]audit.Status{
		"INFO": audit.Failed, "INFO, typo": audit.Failed, "INFO, none": audit.Failed,
		"INFO, out": audit.Passed, "INFO, ${appenders}": audit.Undecided,
	} {
		t.Run(root, func(t *testing.T) {
			t.Chdir(t.TempDir())
			applyFiles(t, map[string]string{"log4j.properties": "log4j.rootLogger=" + root + rest})
			check(t, ".").Want(t, status, "log-level")
		})
	}
}

func TestStrimziInlineLoggers(t *testing.T) {
	const resource = `apiVersion: kafka.strimzi.io/v1beta2
kind: Kafka
metadata: {name: shop}
spec:
  kafka:
    version: %s
    listeners: [{name: tls, port: 9093, type: internal, tls: true}]
    logging:
      type: inline
      loggers:
        %s
`
	for _, c := range []struct {
		version, logger string
		status          audit.Status
	}{
		{"3.9.0", "kafka.root.logger.level: INFO", audit.Passed},
		{"3.9.0", "kafka.root.logger.level: DEBUG", audit.Failed},
		{"3.9.0", "log4j.rootLogger: INFO", audit.Passed}, // the operator adds the appender
		{"3.9.0", "log4j.logger.kafka.authorizer.logger: DEBUG", audit.Failed},
		{"3.9.0", "rootLogger.level: DEBUG", audit.Passed}, // log4j 1 ignores it
		{"3.9.0", "kafka.root.logger.level: {{ .Values.level }}", audit.Undecided},
		{"4.0.0", "rootLogger.level: DEBUG", audit.Failed},
		{"4.0.0", "logger.requestlogger.level: TRACE", audit.Failed},
		{"4.0.0", "logger.logcleaner.level: DEBUG", audit.Passed},
		{"4.0.0", "kafka.root.logger.level: INFO", audit.Failed},
		{"", "logger.kafka.level: DEBUG", audit.Failed},
		{"", "log4j.logger.kafka: DEBUG", audit.Failed},
	} {
		t.Run(c.version+" "+c.logger, func(t *testing.T) {
			t.Chdir(t.TempDir())
			applyFiles(t, map[string]string{"kafka.yaml": fmt.Sprintf(resource, c.version, c.logger)})
			got := check(t, ".")
			got.Want(t, c.status, "log-level")
			for _, f := range got.Of("log-level") {
				if f.Cluster != "shop" || f.Location.Line != 11 {
					t.Errorf("in cluster %s, at %v", f.Cluster, f.Location)
				}
			}
			cli.WantSnapshotAgrees(t, ".")
		})
	}
}
