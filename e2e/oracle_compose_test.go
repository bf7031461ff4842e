//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

// Each project runs the brokers that Compose gives it, with the same values. Editing the reported line changes one.
func TestOracleCompose(t *testing.T) {
	const projects = 24
	t.Chdir(t.TempDir())
	random := rand.New(rand.NewPCG(3, 13))
	settings := map[string]cluster.Setting{}
	for i := range projects {
		folder := fmt.Sprintf("p%d/", i)
		for file, text := range composeProject(random) {
			writeFile(t, folder+file, text)
		}
		want := slices.Sorted(maps.Keys(composeServices(t, folder)))
		docs := snapshotOf(t, folder)
		running := slices.IndexFunc(docs, func(doc *cluster.Document) bool {
			return doc.Environment == "" && slices.ContainsFunc(doc.Nodes, func(n cluster.Node) bool { return n.Name == "1" })
		})
		if running < 0 {
			t.Fatalf("%s has no cluster with the first broker", folder)
		}
		var got []string
		for _, node := range docs[running].Nodes {
			got = append(got, "k"+node.Name)
			for _, key := range freeTextKeys {
				settings[folder+"k"+node.Name+" "+variableFor(key)] = node.Setting(key)
			}
		}
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Errorf("%s runs %v, and Compose gives %v", folder, got, want)
		}
	}
	wantValuesAndLines(t, settings, func() map[string]string {
		values := map[string]string{}
		for i := range projects {
			folder := fmt.Sprintf("p%d/", i)
			for name, service := range composeServices(t, folder) {
				for variable, value := range service.Environment {
					values[folder+name+" "+variable] = value
				}
			}
		}
		return values
	})
}

func variableFor(key string) string {
	return "KAFKA_" + strings.ToUpper(strings.ReplaceAll(key, ".", "_"))
}

// composeProject returns the files of a project of up to four brokers.
func composeProject(random *rand.Rand) map[string]string {
	pick := func(choices ...string) string { return fillForm(random, choices[random.IntN(len(choices))], "", "") }
	assignments := func(form string) (text string) {
		for _, at := range random.Perm(len(freeTextKeys))[:3] {
			value := pick("NUM", "NUM", "NUM-${A:-none}", "NUM-${B:-none}", "NUM-${C:-none}")
			text += strings.ReplaceAll(form, "KEY", variableFor(freeTextKeys[at])) + value
		}
		return text
	}
	overlay := func(id int) string { return fmt.Sprintf("  k%d:\n    environment:\n", id) + assignments("      KEY: ") }
	broker := func(id int) string {
		return overlay(id) + fmt.Sprintf("      KAFKA_BROKER_ID: %d\n      KAFKA_ZOOKEEPER_CONNECT: zk\n", id) +
			"    image: confluentinc/cp-kafka:7.6.0\n    env_file: broker.env\n"
	}
	files := map[string]string{
		".env": "A=root\n" + pick("", "COMPOSE_PROFILES=extra", "COMPOSE_PROFILES=other, extra", "COMPOSE_PROFILES=other") +
			pick("", "", "COMPOSE_FILE=compose.yaml", "COMPOSE_FILE=compose.yaml:more/prod.yaml",
				"COMPOSE_PATH_SEPARATOR=,\nCOMPOSE_FILE=./compose.yaml,more/prod.yaml,compose.override.yaml"),
		"compose.yaml": "include:\n" + pick(
			"  - sub/kafka.yaml",
			"  - path: [sub/kafka.yaml, more/tuning.yaml]",
			"  - {path: sub/kafka.yaml, env_file: [more/a.env, more/b.env]}",
			"  - {path: sub/kafka.yaml, project_directory: more}",
		) + "services:\n" + broker(1) + broker(2) + pick("", "    profiles: [extra]", "    profiles: [debug]"),
		"compose.override.yaml": "services:\n" + overlay(1) + overlay(3),
		"more/prod.yaml":        "services:\n" + overlay(1) + "    env_file: prod.env\n",
		"more/tuning.yaml":      "services:\n" + overlay(3),
		"sub/kafka.yaml":        pick("", "include: [../deep/kafka.yaml]") + "services:\n" + broker(3),
		"deep/kafka.yaml":       "services:\n" + broker(4),
		"sub/.env":              "A=sub\nB=sub\n",
		"more/.env":             "B=more\n",
		"deep/.env":             "B=deep\nC=deep\n",
		"more/a.env":            "A=a\nB=a\nC=a\n",
		"more/b.env":            "C=b${B}\n",
	}
	for _, file := range []string{
		"broker.env", "prod.env", "sub/broker.env", "more/broker.env", "more/prod.env", "deep/broker.env",
	} {
		files[file] = assignments("KEY=")
	}
	return files
}

type composeService struct{ Environment map[string]string }

func composeServices(t *testing.T, folder string) map[string]composeService {
	t.Helper()
	var stderr strings.Builder
	cmd := kafkatest.Command(t, "docker-compose", "config", "--format", "json")
	cmd.Dir, cmd.Env, cmd.Stderr = folder, []string{"HOME=" + t.TempDir()}, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("docker-compose in %s: %v\n%s", folder, err, stderr.String())
	}
	var project struct{ Services map[string]composeService }
	must(t, json.Unmarshal(out, &project))
	return project.Services
}
