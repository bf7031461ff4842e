//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/internal/kafkatest"
)

// topicTemplates are the usual ways in which a chart makes topics of its values.
var topicTemplates = []string{
	`{{- range $name, $topic := .Values.topics }}
---
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaTopic
metadata:
  name: {{ $.Values.prefix }}-{{ $name }}
  labels: {strimzi.io/cluster: bus}
spec:
  replicas: {{ $topic.replicas | default $.Values.global.replicas }}
  config:
    {{- toYaml (mergeOverwrite (deepCopy $.Values.config) ($topic.config | default dict)) | nindent 4 }}
    retention.ms: {{ mul ($topic.days | default 7) 86400000 }}
{{- end }}
`,
	`{{- define "PREFIX.topic" }}
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaTopic
metadata:
  name: {{ printf "%s-%s" .root.prefix .name | trunc 63 | quote }}
  labels:
    strimzi.io/cluster: bus
spec:
  {{- if .topic.replicas }}
  {{- if lt (int .topic.replicas) 1 }}{{ fail "too few replicas" }}{{ end }}
  replicas: {{ .topic.replicas | int }}
  {{- else }}
  replicas: 3
  {{- end }}
  config:
    segment.ms: 3600000
    {{- range $key, $value := .root.config }}
    {{ $key }}: {{ $value | quote }}
    {{- end }}
    {{- with .topic.config }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
{{- range $name, $topic := .Values.topics }}
---
{{ include "PREFIX.topic" (dict "name" $name "topic" $topic "root" $.Values) }}
{{- end }}
`,
	`{{- range $name, $topic := .Values.topics }}
{{- $tier := index $.Values.tiers ($topic.tier | default "gold") }}
{{- if ne $.Values.mode "off" }}
---
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaTopic
metadata:
  name: {{ $.Values.prefix }}-{{ $name }}
  labels: {strimzi.io/cluster: bus}
spec:
  replicas: {{ $tier.replicas }}
  config:
    {{- if eq $.Values.mode "strict" }}
    min.insync.replicas: 2
    {{- else }}
    min.insync.replicas: {{ add $tier.replicas 1 }}
    {{- end }}
    cleanup.policy: {{ index $.Values.config "cleanup.policy" }}
{{- end }}
{{- end }}
`,
}

// addChart adds a chart of topics, whose names start with a prefix.
func (r *renderedRepository) addChart(folder, prefix, dependencies string) {
	r.add(folder+"Chart.yaml", "apiVersion: v2\nname: %s\nversion: 1.0.0\n%s", prefix, dependencies)
	r.add(folder+"templates/topics.yaml", "%s", strings.ReplaceAll(r.oneOf(topicTemplates...), "PREFIX", prefix))
	r.add(folder+"values.yaml", "prefix: %s\nenabled: true\nmode: %s\nglobal:\n  replicas: %d\n", prefix,
		r.oneOf("strict", "loose"), r.small())
	r.add(folder+"values.yaml", "tiers:\n  gold:\n    replicas: %d\n  tin: {replicas: %d}\n", r.small(), r.small())
	r.add(folder+"values.yaml",
		"config:\n  min.insync.replicas: %d\n  cleanup.policy: delete\n  unclean.leader.election.enable: false\n", r.small())
	r.add(folder+"values.yaml", "%s", r.topicValues(""))
}

// topicValues returns values for some of three topics.
func (r *renderedRepository) topicValues(indent string) string {
	lines := []string{"topics:"}
	for _, name := range []string{"orders", "refunds", "clicks"}[r.IntN(3):] {
		lines = append(lines, "  "+name+":", "    tier: "+r.oneOf("gold", "tin"))
		for _, line := range []string{
			fmt.Sprint("    replicas: ", r.small()),
			fmt.Sprint("    days: ", r.small()),
			fmt.Sprintf("    config:\n%s      min.insync.replicas: %d", indent, r.small()) +
				"\n" + indent + "      " + r.oneOf("unclean.leader.election.enable: true", "cleanup.policy: compact",
				`retention.bytes: "5000000000"`),
		} {
			if r.IntN(2) == 0 {
				lines = append(lines, line)
			}
		}
	}
	return indent + strings.Join(lines, "\n"+indent) + "\n"
}

func TestHelmAsOracle(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := newRenderedRepository(seed)
			r.addChart("shop/", "shop", `dependencies:
  - {name: team, version: 1.0.0, condition: team.enabled}
  - {name: local, alias: outside, version: 1.0.0, repository: "file://../local"}
`)
			r.addChart("shop/charts/team/", "team", "")
			r.addChart("shop/charts/team/charts/squad/", "squad", "")
			r.addChart("local/", "local", "")
			r.add("shop/templates/kafka.yaml",
				"%s      num.partitions: {{ .Values.partitions }}\n      num.io.threads: 8\n", strimziClusterHead)
			r.add("shop/values.yaml", "partitions: %d\n", r.small())
			r.environments = []string{"", "dev", "staging", "prod"}[:2+r.IntN(3)]
			for _, name := range r.environments[1:] {
				r.add("shop/values-"+name+".yaml", "%s\n%s",
					r.oneOf("partitions: 2", "global: {replicas: 2}", "mode: strict"), r.topicValues(""))
				r.add("shop/values-"+name+".yaml", "outside:\n%s", r.topicValues("  "))
				r.add("shop/values-"+name+".yaml", "team:\n  enabled: %s\n  squad:\n%s", r.oneOf("true", "true", "false"),
					r.topicValues("    "))
			}
			r.render = helmTemplate
			r.compare(t, 8)
		})
	}
}

// helmTemplate renders a copy of the repository, as the dependencies must first be packed into it.
func helmTemplate(t *testing.T, environment string) string {
	t.Helper()
	copied := t.TempDir()
	must(t, os.CopyFS(copied+"/shop", os.DirFS("shop")))
	must(t, os.CopyFS(copied+"/shop/charts/local", os.DirFS("local")))
	args := []string{"template", "shop", copied + "/shop"}
	if environment != "" {
		args = append(args, "--values", "shop/values-"+environment+".yaml")
	}
	manifests, err := kafkatest.Command(t, "helm", args...).Output()
	must(t, err)
	return string(manifests)
}
