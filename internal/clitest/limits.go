package clitest

import (
	"fmt"
	"maps"
	"strings"
)

// PastLimit is an input that goes past one of the limits in docs/limits.md.
type PastLimit struct {
	// Files maps each path to its text. File is the one that the error must name.
	Files map[string]string
	File  string
	// Args are the arguments of kafvet check.
	Args string
	// Limit is the phrase with which the error must name the limit.
	Limit string
}

// The smallest files of each kind, for tests to append to.
const (
	ComposeNode  = "services:\n  kafka:\n    image: apache/kafka:4.0.0\n"
	StrimziTopic = "apiVersion: kafka.strimzi.io/v1beta2\nkind: KafkaTopic\nmetadata: {name: t}\nspec: {replicas: 1}\n"
)

// TerraformTopic returns a resource whose name is an expression.
func TerraformTopic(name string) string {
	return "resource \"kafka_topic\" \"t\" {\n  name = " + name + "\n}\n"
}

// Chain returns n lines. It formats each with its own number, counted from 1, and the number before that.
func Chain(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format+"\n", i+1, i)
	}
	return text.String()
}

func oneFile(file, text, args, limit string) PastLimit {
	return PastLimit{map[string]string{file: text}, file, args, limit}
}

// PastLimits returns inputs that nest too deep or expand too far, by name. They need no other program.
func PastLimits() map[string]PastLimit {
	all := map[string]PastLimit{}
	maps.Copy(all, tooDeep())
	maps.Copy(all, tooManyAliases())
	maps.Copy(all, tooMuchTerraform())
	maps.Copy(all, tooMuchJinja())
	maps.Copy(all, tooManyFiles())
	return all
}

func tooDeep() map[string]PastLimit {
	deep := strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000)
	const yamlLimit, jsonLimit = "max depth of 10000", "limit of 10,000 levels"
	const plan = `{"format_version": "1", "resource_changes": [{"type": "kafka_topic"}], "x": `
	const loggers = `<Configuration><Loggers><Logger name="kafka.controller"/><Logger name="state.change.logger"/>`
	return map[string]PastLimit{
		"deep Compose":  oneFile("compose.yml", ComposeNode+"x: "+deep, "", yamlLimit),
		"deep manifest": oneFile("a.yaml", StrimziTopic+"x: "+deep, "", yamlLimit),
		"deep config":   oneFile(".kafvet.yaml", "data: "+deep, "", yamlLimit),
		"deep data":     oneFile("a.yaml", deep, "--data a.yaml", yamlLimit),
		"deep snapshot": oneFile("a.json", `{"schema_version": 1, "clusters": [], "x": `+deep+"}", "", jsonLimit),
		"deep baseline": oneFile("a.json", `{"x": `+deep+"}", "--baseline a.json", jsonLimit),
		"deep plan":     oneFile("a.json", plan+deep+"}", "", jsonLimit),
		"deep policy":   oneFile("a.rego", "package a\nx := "+deep, "--policy a.rego", "limit of 100000 steps"),
		"deep XML":      oneFile("log4j2.xml", loggers+strings.Repeat("<a>", 100_000), "log4j2.xml", "limit of 50 levels"),
		"deep Spring": oneFile("application.yml", "spring:\n  kafka: "+strings.Repeat("{a: ", 99)+strings.Repeat("}", 99),
			"", "limit of 20 levels"),
		"deep Terraform": oneFile("main.tf", TerraformTopic(deep), "", "limit of 1000 levels"),
		"long pattern": oneFile(".kafvet.yaml", "tiers: [{tier: standard, topics: ['"+strings.Repeat("{", 70_000)+"']}]",
			"", "limit of 64 KiB"),
		"long extends": oneFile("compose.yml", ComposeNode+"    extends: s31\n  s0: {}\n"+Chain("  s%d: {extends: s%d}", 31),
			"", "limit of 32"),
	}
}

func tooManyAliases() map[string]PastLimit {
	const limit = "past the limit of 2,000,000"
	aliases := "a0: &a0 x\n" + Chain("a%[1]d: &a%[1]d [*a%[2]d, *a%[2]d, *a%[2]d]", 40)
	spring := "a0: &a0 x\n" + Chain("a%[1]d: &a%[1]d {a: *a%[2]d, b: *a%[2]d, c: *a%[2]d}", 11) +
		"spring:\n  kafka: *a11\n"
	return map[string]PastLimit{
		"aliases in Compose":  oneFile("compose.yml", ComposeNode+aliases, "", limit),
		"aliases in manifest": oneFile("a.yaml", StrimziTopic+aliases, "", limit),
		"aliases in template": oneFile("a.yaml", StrimziTopic+"x: {{ .x }}\n"+aliases, "", limit),
		"an alias that loops": oneFile("a.yaml", StrimziTopic+"x: &x {<<: *x}", "", "a.yaml:5: its aliases loop"),
		"aliases in config":   oneFile(".kafvet.yaml", aliases, "", "limit of 99%"),
		"aliases in data":     oneFile("a.yaml", aliases, "--data a.yaml", "limit of 99%"),
		"aliases in Spring":   oneFile("application.yml", spring, "", "limit of 100000"),
		"yamldecode":          oneFile("main.tf", TerraformTopic(fmt.Sprintf("yamldecode(%q)", aliases)), "", limit),
	}
}

func tooMuchTerraform() map[string]PastLimit {
	const values = "past the limit of 2,000,000 values, so"
	locals := func(format string, n int, limit string) PastLimit {
		text := "locals {\na0 = \"" + strings.Repeat("x", 1<<10) + "\"\n" + Chain(format, n) + "}\n"
		return oneFile("main.tf", text+TerraformTopic(fmt.Sprint("local.a", n)), "", limit)
	}
	named := func(expression, limit string) PastLimit {
		return oneFile("main.tf", TerraformTopic(expression), "", limit)
	}
	loops := func(body string) string {
		return "[for a in range(999) : [for b in range(999) : [for c in range(999) : " + body + "]]]"
	}
	return map[string]PastLimit{
		"chained operators": named(strings.Repeat("!", 70_000)+"true", "limit of 1000 levels"),
		"chained locals":    locals("a%d = local.a%d", 1001, "limit of 1000 references"),
		"count":             named("1\n  count = 100001", "main.tf:3: the module expands to more than 100000 instances"),
		"doubling text":     locals(`a%[1]d = "${local.a%[2]d}${local.a%[2]d}"`, 40, values),
		"doubling list":     locals(`a%[1]d = [local.a%[2]d, local.a%[2]d]`, 40, values),
		"loops of text":     named(loops(`"`+strings.Repeat("x", 999)+`"`), values),
		"loops of numbers":  named(loops("c"), values),
		"setproduct":        named("setproduct(range(999), range(999), range(999))", values),
		"format under try":  named(`try(format("%9999999999s", ""), "t")`, values),
	}
}

func tooMuchJinja() map[string]PastLimit {
	role := func(tags, limit string) PastLimit {
		const template = "roles/kafka/templates/server.properties.j2"
		text := "broker.id=1\nlog.dirs=/data\nzookeeper.connect=zk:2181\n" + tags
		return PastLimit{map[string]string{"roles/kafka/tasks/main.yml": "", template: text}, template, "", limit}
	}
	loops := strings.Repeat("{% for i in range(999) %}", 5) + strings.Repeat("{% endfor %}", 5)
	return map[string]PastLimit{
		"Jinja's loops":     role(loops, "limit of 128 MiB"),
		"Jinja's recursion": role("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "limit of 100 levels"),
		"Jinja's text":      role("{{ 'x' * 10**12 }}", "limit of 4 MiB"),
	}
}

// tooManyFiles returns files that each include the next twice.
func tooManyFiles() map[string]PastLimit {
	const levels = 20
	compose := map[string]string{
		fmt.Sprintf("c%d.yml", levels): ComposeNode, "compose.yml": "include: [c0.yml]\n" + ComposeNode,
	}
	kustomize := map[string]string{
		fmt.Sprintf("k%d/kustomization.yaml", levels): "resources: [t.yaml]", fmt.Sprintf("k%d/t.yaml", levels): StrimziTopic,
	}
	for i := range levels {
		compose[fmt.Sprintf("c%d.yml", i)] = fmt.Sprintf("include: [c%[1]d.yml, c%[1]d.yml]", i+1)
		kustomize[fmt.Sprintf("k%d/kustomization.yaml", i)] = fmt.Sprintf("resources: [../k%[1]d, ../k%[1]d]", i+1)
	}
	return map[string]PastLimit{
		"Compose's includes":     {compose, ".yml", "compose.yml", "limit of 1000 files"},
		"Kustomize's inclusions": {kustomize, "k0/kustomization.yaml", "", "more than 10,000 times"},
	}
}
