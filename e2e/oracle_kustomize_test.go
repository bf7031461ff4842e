//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/internal/kafkatest"
)

var patchedTopics = []string{"orders", "refunds", "clicks"}

// addKustomization adds a kustomization that starts with some fields, and has a few changes of any kind.
func (r *renderedRepository) addKustomization(folder, start string) {
	fields := map[string]string{}
	for i := range 1 + r.IntN(4) {
		topic, file := r.oneOf(patchedTopics...), fmt.Sprintf("change%d.yaml", i)
		merge := fmt.Sprintf("apiVersion: kafka.strimzi.io/v1beta2\nkind: KafkaTopic\nmetadata:\n  name: %s\nspec:\n  %s%d\n",
			topic, r.oneOf("replicas: ", "config:\n    min.insync.replicas: "), r.small())
		operation := fmt.Sprintf("- op: add\n  path: %s\n  value: %d\n",
			r.oneOf("/spec/replicas", "/spec/config/min.insync.replicas"), r.small())
		target := r.oneOf("{kind: KafkaTopic, name: "+topic+"}", `{kind: KafkaTopic, name: ".*r.*s"}`,
			"{labelSelector: team=shop}")
		inline := func(text string) string {
			return "|-\n      " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n      ")
		}
		switch r.IntN(9) {
		case 0:
			r.add(folder+file, "%s", merge)
			fields["patches"] += "  - path: " + file + "\n"
		case 1:
			fields["patches"] += "  - target: " + target + "\n    patch: " + inline(merge) + "\n"
		case 2:
			fields["patches"] += "  - target: " + target + "\n    patch: " + inline(operation) + "\n"
		case 3:
			r.add(folder+file, "%s", merge)
			fields["patchesStrategicMerge"] += "  - " + file + "\n"
		case 4:
			r.add(folder+file, "%s", operation)
			fields["patchesJson6902"] += "  - {path: " + file +
				", target: {group: kafka.strimzi.io, version: v1beta2, kind: KafkaTopic, name: " + topic + "}}\n"
		case 5:
			r.add(folder+file, "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: change%d}\n"+
				"target: %s\npatch: %s\n", i, target, inline(operation))
			fields["transformers"] += "  - " + file + "\n"
		case 6:
			fields["replacements"] += "  - source: {kind: ConfigMap, name: sizes, fieldPath: data.minIsr}\n" +
				"    targets: [{select: {kind: KafkaTopic, name: " + topic +
				`}, fieldPaths: ["spec.config.[min.insync.replicas]"]}]` + "\n"
		case 7:
			fields["configMapGenerator"] = fmt.Sprintf(
				"  - name: sizes\n    behavior: merge\n    literals:\n      - minIsr=%d\n", r.small())
		case 8:
			fields["patches"] += fmt.Sprintf("  - target: {kind: Kafka}\n"+
				"    patch: '[{\"op\": \"add\", \"path\": \"/spec/kafka/config/num.partitions\", \"value\": %d}]'\n", r.small())
		}
	}
	r.add(folder+"kustomization.yaml", "%s", start)
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		r.add(folder+"kustomization.yaml", "%s:\n%s", field, fields[field])
	}
}

func TestKustomizeAsOracle(t *testing.T) {
	for seed := range uint64(16) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := newRenderedRepository(seed)
			r.add("base/kafka.yaml", "%s      num.partitions: %d\n", strimziClusterHead, r.small())
			for _, name := range patchedTopics {
				r.add("base/topics.yaml",
					"---\napiVersion: kafka.strimzi.io/v1beta2\nkind: KafkaTopic\nmetadata:\n  name: %s\n", name)
				r.add("base/topics.yaml", "  labels: {strimzi.io/cluster: bus, team: %s}\n", r.oneOf("shop", "web"))
				r.add("base/topics.yaml", "spec:\n  replicas: %d\n  config:\n    min.insync.replicas: %d\n", r.small(), r.small())
			}
			r.add("base/sizes.env", "# of topics\nminIsr=%d\n", r.small())
			r.add("base/kustomization.yaml",
				"resources: [kafka.yaml, topics.yaml]\nconfigMapGenerator: [{name: sizes, envs: [sizes.env]}]\n")
			r.addKustomization("region/", "bases: [../base]\n")
			r.addKustomization("components/one/", "kind: Component\n")
			r.addKustomization("components/two/", "kind: Component\ncomponents: [../one]\n")
			r.environments = []string{"dev", "prod"}
			r.addKustomization("overlays/dev/",
				"resources: [../../region]\ncomponents: [../../components/two]\n"+r.oneOf("", "commonLabels: {stage: dev}\n"))
			r.addKustomization("overlays/prod/", "resources: [../../"+r.oneOf("base", "region")+"]\n"+
				r.oneOf("", "namespace: prod\n")+
				r.oneOf("components: [../../components/one]\n", "components: [../../components/two]\n"))
			r.render = func(t *testing.T, environment string) string {
				t.Helper()
				manifests, err := kafkatest.Command(t, "kustomize", "build", "overlays/"+environment).Output()
				must(t, err)
				return string(manifests)
			}
			r.compare(t, 7)
		})
	}
}
