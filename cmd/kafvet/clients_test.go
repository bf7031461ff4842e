package main

import (
	"testing"

	"github.com/kafvet/kafvet/audit"
)

func TestReviewOfClientsAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "app/consumer.properties", "max.poll.interval.ms=10000\n")
	writeFile(t, "app/producer.properties", "acks=all\n")
	commit(t)
	writeFile(t, "app/producer.properties", "acks=1\n")
	got := check(t, "--since", "HEAD")
	got.Want(t, audit.Failed, "producer-acks")
	got.Want(t, audit.NotApplicable, "consumer-timeouts")
}

const brokerLog4j = "log4j.rootLogger=INFO, f\nlog4j.appender.f=org.apache.log4j.FileAppender\n" +
	"log4j.appender.f.File=/var/log/kafka/server.log\n"

func TestAWorseValueIsAChange(t *testing.T) {
	const listener = "process.roles=broker\nnode.id=1\nlisteners=A://kafka:9092\n" +
		"inter.broker.listener.name=A\nlistener.security.protocol.map=A:"
	for _, c := range []struct{ rule, file, text, bad, worse string }{
		{"producer-acks", "p.properties", "acks=", "1", "0"},
		{"producer-idempotence", "p.properties", "acks=1\n", "", "enable.idempotence=true"},
		{"consumer-timeouts", "c.properties", "heartbeat.interval.ms=", "20000", "40000"},
		{"consumer-timeouts", "c.properties", "max.poll.interval.ms=", "10000", "5000"},
		{"tls-weak", "c.properties", "security.protocol=SSL\nssl.enabled.protocols=", "TLSv1.1", "TLSv1"},
		{"listener-plaintext", "server.properties", listener, "SASL_PLAINTEXT", "PLAINTEXT"},
		{"log-level", "log4j.properties", brokerLog4j + "log4j.logger.kafka=", "DEBUG", "TRACE"},
	} {
		t.Run(c.rule, func(t *testing.T) {
			t.Chdir(t.TempDir())
			writeFile(t, c.file, c.text+c.bad+"\n")
			commit(t)
			writeFile(t, c.file, c.text+c.worse+"\n")
			check(t, "--since", "HEAD").Want(t, audit.Failed, c.rule)
			commit(t)
			writeFile(t, c.file, c.text+c.bad+"\n")
			check(t, "--since", "HEAD").Want(t, audit.NotApplicable, c.rule)
		})
	}
}

func TestABrokenClientStopsOnlyCheck(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "kafka/server.properties", "process.roles=broker\nnode.id=1\nlog.dirs=/data\n")
	writeFile(t, "kafka/topics.txt", "Topic: a\tPartitionCount: 1\tReplicationFactor: 1\tConfigs: \n"+
		"\tTopic: a\tPartition: 0\tLeader: 1\tReplicas: 1\tIsr: 1\n")
	writeFile(t, "app/application.yml", "spring:\n\tkafka:\n\t\tproducer:\n\t\t\tacks: 1\n")
	for _, args := range [][]string{{"explain", "log.dirs", "."}, {"leaders", "."}, {"init"}} {
		if got := kafvet(t, args...); got.Code != 0 {
			t.Errorf("%q: exit %d\n%s", args, got.Code, got.Stderr)
		}
	}
	wantPhrases(t, readFile(t, configName), `paths: ["kafka"]`)
	wantPhrases(t, kafvet(t, "check", ".").Stderr, "app/application.yml:2")
	wantPhrases(t, kafvet(t, "leaders", "kafka", "app/application.yml").Stderr,
		"app/application.yml: a client's or a logger's config")
}

func TestMovesAndNewProfilesDoNotReviveOldFindings(t *testing.T) {
	const base = "spring.kafka.producer.acks: 1\nspring.kafka.ssl.key-password: hunter2hunter2\n"
	const servers = "spring.kafka.bootstrap-servers: qa:9092\n"
	for name, c := range map[string]struct {
		change map[string]string
		acks   int
	}{
		"a moved client":         {map[string]string{"app/application.yml": "", "svc/application.yml": base}, 0},
		"a moved log4j file":     {map[string]string{"logs/log4j.properties": "", "conf/log4j.properties": brokerLog4j}, 0},
		"a profile":              {map[string]string{"app/application-qa.yml": servers}, 0},
		"a profile's own acks":   {map[string]string{"app/application-qa.yml": "spring.kafka.producer.acks: 1\n"}, 1},
		"an override taken away": {map[string]string{"shop/application-prod.yml": servers}, 1},
		"a copy":                 {map[string]string{"svc/application.yml": "spring.kafka.producer.acks: 1\n"}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			applyFiles(t, map[string]string{
				"app/application.yml": base, "logs/log4j.properties": brokerLog4j,
				"shop/application.yml": base, "shop/application-prod.yml": "spring.kafka.producer.acks: all\n",
			})
			commit(t)
			applyFiles(t, c.change)
			got := check(t, "--since", "HEAD")
			if len(got.Of("producer-acks")) != c.acks || c.acks == 0 && len(got.Findings) > 0 {
				t.Errorf("want %d of producer-acks:\n%s", c.acks, got.Stdout)
			}
		})
	}
}
