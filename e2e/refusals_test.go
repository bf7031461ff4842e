//go:build e2e

package e2e

import (
	"errors"
	"net"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

const (
	aclAuthorizer      = "authorizer.class.name=kafka.security.authorizer.AclAuthorizer"
	standardAuthorizer = "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer"
)

// setLine gives a key of a properties file a value, in the place of any that it had.
func setLine(t *testing.T, path, line string) {
	t.Helper()
	key, _, _ := strings.Cut(line, "=")
	old := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(key) + `=.*\n`)
	writeFile(t, path, old.ReplaceAllString(readFile(t, path), "")+line+"\n")
}

// refusalIn returns the one error of config-invalid in a file.
func refusalIn(t *testing.T, path, version string) audit.Finding {
	t.Helper()
	got := check(t, path, "--kafka-version", version)
	findings := got.Of("config-invalid")
	if len(findings) != 1 || findings[0].Severity != audit.Error {
		t.Fatalf("want one error of config-invalid:\n%s", got.Stdout)
	}
	return findings[0]
}

// applySetFix applies a fix of the form "set KEY=VALUE".
func applySetFix(t *testing.T, path string, finding audit.Finding) {
	t.Helper()
	line, ok := strings.CutPrefix(finding.Fix, "set ")
	if !ok {
		t.Fatalf("the fix is %q", finding.Fix)
	}
	setLine(t, path, line)
}

// Each fault is added to one node's file in turn, and its fix stays. At the end the node starts with all the fixes.
func TestRealRefusals(t *testing.T) {
	const selector = "replica.selector.class=org.apache.kafka.common.replica.RackAwareReplicaSelector"
	type fault struct {
		line, logged string
		fixed        string // the line to write, where the fix is in words
	}
	for version, faults := range map[string][]fault{
		kafkatest.Latest: {
			{line: aclAuthorizer, logged: "ClassNotFoundException: kafka.security.authorizer.AclAuthorizer"},
			{line: strings.TrimSuffix(selector, "or") + "er", logged: "ClassNotFoundException"},
			{
				line:   "principal.builder.class=org.apache.kafka.common.security.authenticator.DefaultKafkaPrincipalBuider",
				logged: "could not be found",
			},
			{line: selector + " # for consumers", logged: "ClassNotFoundException", fixed: selector},
			{
				line: "listener.name.plaintext.oauthbearer.sasl.server.callback.handler.class=" +
					"org.apache.kafka.common.security.oauthbearer.secured.OAuthBearerValidatorCallbackHandler",
				logged: "could not be found",
			},
		},
		"3.8.1": {{line: aclAuthorizer, logged: "kafka.security.authorizer.AclAuthorizer.configure"}},
	} {
		t.Run(version, func(t *testing.T) {
			kafka := kafkatest.Start(t, kafkatest.Options{
				Version: version, Mode: kafkatest.Combined, Brokers: 1,
				Broker: kafkatest.Settings{"super.users": "User:ANONYMOUS"},
			})
			kafka.Stop(t, 1)
			file := kafka.File(1)
			voters := "controller.quorum.voters=1@" + kafka.BootstrapController()
			wildcard := fault{strings.Replace(voters, "127.0.0.1", "0.0.0.0", 1), "is not routeable", voters}
			for _, f := range append(faults, wildcard) {
				setLine(t, file, f.line)
				finding := refusalIn(t, file, version)
				wantPhrases(t, finding.Message, "would refuse to start")
				wantPhrases(t, kafka.FailedStart(t, 1), f.logged)
				if f.fixed == "" {
					applySetFix(t, file, finding)
				} else {
					setLine(t, file, f.fixed)
				}
			}
			check(t, file, "--kafka-version", version).Want(t, audit.Passed, "config-invalid")
			kafka.Boot(t, 1)
		})
	}
}

func TestRealStandardAuthorizerOnZooKeeper(t *testing.T) {
	kafka := kafkatest.Start(t, kafkatest.Options{
		Mode: kafkatest.ZooKeeper, Brokers: 1,
		Broker: kafkatest.Settings{
			"super.users": "User:ANONYMOUS", "zookeeper.session.timeout.ms": "10000", "zookeeper.connection.timeout.ms": "60000",
		},
	})
	kafka.Stop(t, 1)
	file := kafka.File(1)
	setLine(t, file, standardAuthorizer)
	finding := refusalIn(t, file, kafkatest.LastZK)

	kafka.Launch(t, 1)
	kafkatest.Eventually(t, "the broker to wait for its authorizer", func() bool {
		return strings.Contains(readFile(t, kafka.Log(1)), "Start processing authorizer futures")
	})
	// The broker hangs, so there is no event to wait for. With the other authorizer, this step takes a few milliseconds.
	for deadline := time.Now().Add(3 * time.Second); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		if conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", kafka.Address(1)); err == nil {
			t.Fatalf("the broker listens (%v)", conn.Close())
		}
	}
	if kafka.HasStarted(1) {
		t.Fatal("the broker started")
	}

	// ZooKeeper holds the id of a killed broker until its session ends.
	kafka.Kill(1)
	kafkatest.Eventually(t, "the broker's session to end", func() bool {
		return strings.Contains(readFile(t, kafka.Log(kafkatest.ControllerID)), "Expiring session")
	})
	applySetFix(t, file, finding)
	kafka.Boot(t, 1)
}

func TestRealLockout(t *testing.T) {
	kafka := kafkatest.Start(t, kafkatest.Options{Mode: kafkatest.Combined, Brokers: 2, Broker: kafkatest.Settings{
		"allow.everyone.if.no.acl.found": "true",
	}})
	kafka.Kill(1, 2)
	setOnBoth := func(line string) {
		setLine(t, kafka.File(1), line)
		setLine(t, kafka.File(2), line)
	}
	setOnBoth(standardAuthorizer)
	setOnBoth("super.users=User:admin")
	wantPhrases(t, refusalIn(t, kafka.File(1), kafkatest.Latest).Fix, "add User:ANONYMOUS")

	kafka.Launch(t, 1, 2)
	for _, id := range []int{1, 2} {
		kafkatest.Eventually(t, "each node to turn the other away, time after time", func() bool {
			return strings.Count(readFile(t, kafka.Log(id)), "AuthorizerNotReadyException") >= 3
		})
	}
	if kafka.HasStarted(1) || kafka.HasStarted(2) {
		t.Fatal("a node started")
	}

	kafka.Kill(1, 2)
	setOnBoth("super.users=User:admin;User:ANONYMOUS")
	check(t, kafka.ConfigDir).Want(t, audit.Passed, "config-invalid")
	kafka.Boot(t, 1, 2)
}

func TestRealTieringOff(t *testing.T) {
	kafka := kafkatest.Start(t, kafkatest.Options{Brokers: 1})
	writeFile(t, filepath.Join(kafka.ConfigDir, "topic.yaml"), `apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata: {name: archive}
spec: {partitions: 1, replicas: 1, config: {remote.storage.enable: true}}
`)
	// create returns Kafka's refusal of the topic, or nil. Any other error is a node that is not back yet.
	create := func() (refusal error) {
		admin := kadm.NewClient(kafka.Client(t))
		kafkatest.Eventually(t, "an answer about the topic", func() bool {
			_, err := admin.CreateTopic(t.Context(), 1, 1, map[string]*string{"remote.storage.enable": new("true")}, "archive")
			if errors.Is(err, kerr.InvalidConfig) {
				refusal = err
			}
			return err == nil || refusal != nil || errors.Is(err, kerr.TopicAlreadyExists)
		})
		return refusal
	}

	finding := refusalIn(t, kafka.ConfigDir, kafkatest.Latest)
	if finding.Resource.String() != "topic archive" || create() == nil {
		t.Fatalf("with tiering off, Kafka must refuse the topic, and kafvet say so: %+v", finding)
	}

	classes := t.TempDir()
	javac, err := kafkatest.Java(t.Context(), kafkatest.Latest,
		"com.sun.tools.javac.Main", "-proc:none", "-d", classes, "testdata/EmptyStore.java")
	must(t, err)
	if out, err := javac.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	kafka.Stop(t, 1)
	for _, line := range []string{
		"remote.log.storage.system.enable=true", "remote.log.metadata.manager.listener.name=PLAINTEXT",
		"remote.log.storage.manager.class.name=EmptyStore", "remote.log.storage.manager.class.path=" + classes,
		"rlmm.config.remote.log.metadata.topic.replication.factor=1",
		"rlmm.config.remote.log.metadata.topic.num.partitions=1",
	} {
		setLine(t, kafka.File(1), line)
	}
	kafka.Boot(t, 1)
	finding = refusalIn(t, kafka.ConfigDir, kafkatest.Latest)
	if finding.Resource.String() != "node 100" || create() == nil {
		t.Fatalf("with tiering off on the controller, Kafka must refuse the topic, and kafvet say so: %+v", finding)
	}

	kafka.Stop(t, kafkatest.ControllerID)
	applySetFix(t, kafka.File(kafkatest.ControllerID), finding)
	kafka.Boot(t, kafkatest.ControllerID)
	check(t, kafka.ConfigDir).Want(t, audit.Passed, "config-invalid")
	must(t, create())
}
