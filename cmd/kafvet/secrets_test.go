package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/report"
)

// marker appears in testdata/secrets.txtar in every place where people keep secrets.
const marker = "hush"

// plantSecrets moves to a folder with secrets in every kind of input. It also starts a cluster that returns secrets to
// any client.
func plantSecrets(t *testing.T) (bootstrap string) {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/secrets.txtar")
	must(t, err)
	t.Chdir(t.TempDir())
	for _, file := range archive.Files {
		if !strings.Contains(string(file.Data), marker) {
			t.Fatalf("%s has no marker", file.Name)
		}
		writeFile(t, file.Name, string(file.Data))
	}
	kafka, bootstrap := fakeCluster(t, "orders")
	kafka.ControlKey(kmsg.DescribeConfigs.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		kafka.KeepControl()
		req := r.(*kmsg.DescribeConfigsRequest)
		resp := req.ResponseKind().(*kmsg.DescribeConfigsResponse)
		for _, asked := range req.Resources {
			answer := kmsg.DescribeConfigsResponseResource{ResourceType: asked.ResourceType, ResourceName: asked.ResourceName}
			source := kmsg.ConfigSourceStaticBrokerConfig
			if asked.ResourceType == kmsg.ConfigResourceTypeTopic {
				source = kmsg.ConfigSourceDynamicTopicConfig
			}
			for _, key := range []string{"ssl.key.password", "listener.name.a.plain.sasl.jaas.config", "vendor.api.token"} {
				answer.Configs = append(answer.Configs, kmsg.DescribeConfigsResponseResourceConfig{
					Name: key, Value: new(marker + "-live"), Source: source,
				})
			}
			resp.Resources = append(resp.Resources, answer)
		}
		return resp, nil, req.Resources[0].ResourceType != kmsg.ConfigResourceTypeBrokerLogger
	})
	return bootstrap
}

func TestSecretsReachNoOutput(t *testing.T) {
	bootstrap, out := plantSecrets(t), t.TempDir()
	// A user's rule can print all that it sees.
	echo := writeFile(t, filepath.Join(t.TempDir(), "echo.rego"), `package kafvet.rules.echo

findings contains {"resource": {"kind": "cluster", "name": input.name}, "message": json.marshal(input)}
`)
	reports := []string{"--verbose", "--policy", echo, "--save-snapshot", filepath.Join(out, "snapshot")}
	for _, format := range report.Formats() {
		reports = append(reports, "--report", format+"="+filepath.Join(out, format))
	}
	wantClean := func(args ...string) outcome {
		t.Helper()
		got := kafvet(t, args...)
		texts := []string{got.Stdout, got.Stderr}
		files, err := os.ReadDir(out)
		must(t, err)
		for _, file := range files {
			texts = append(texts, readFile(t, filepath.Join(out, file.Name())))
		}
		for line := range strings.Lines(strings.Join(texts, "\n")) {
			if at := strings.Index(strings.ToLower(line), marker); at >= 0 {
				t.Fatalf("kafvet %s shows: %s", strings.Join(args, " "), line[max(0, at-200):min(len(line), at+50)])
			}
		}
		return got
	}

	wantClean(append([]string{"check", "inputs", "--logs", "logs"}, reports...)...)
	saved := readFile(t, filepath.Join(out, "snapshot"))
	wantPhrases(t, saved, "broker/server.properties", "compose.yaml", "kafka.yaml", "main.tf",
		"producer.properties", "application.yml", "log4j2.xml", "server.log")
	for _, inputs := range [][]string{
		{"inputs"}, {"broken"}, {"inputs/saved"}, {"inputs/broker"}, {"-b", bootstrap}, {"-b", bootstrap, "inputs/broker"},
		{"-b", bootstrap, "--timeout", "5s", "--command-config", "login.properties"},
		{"-b", bootstrap, "--command-config", "broken-login.properties"},
	} {
		wantClean(slices.Concat([]string{"check"}, inputs, reports)...)
		for _, command := range []string{
			"snapshot", "fix --profile production", "gate", "lag", "leaders",
			"explain ssl.key.password", "explain vendor.api.token",
		} {
			wantClean(append(strings.Fields(command), inputs...)...)
		}
	}
	if got := wantClean("check", "broken"); strings.Count(got.Stderr, "\n") < 4 {
		t.Errorf("too few of the broken files gave an error that could have quoted them:\n%s", got.Stderr)
	}
	t.Chdir("inputs")
	wantClean("init")
	if strings.Contains(readFile(t, ".kafvet.yaml"), marker) {
		t.Error("init wrote a secret")
	}
}
