//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

// Each value that kafvet reads from a module must be the one that OpenTofu plans, and must change with its line.
// No provider can be had without a network, so OpenTofu is given a copy of the module, with terraform_data for
// kafka_topic.
func TestOracleTofu(t *testing.T) {
	known, all := 0, 0
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			module := newTofuModule(random)
			read := module.read(t)
			if len(read) != len(module.varFiles) {
				t.Fatalf("the environments are %q, want those of %v", slices.Sorted(maps.Keys(read)), module.varFiles)
			}
			for _, env := range slices.Sorted(maps.Keys(module.varFiles)) {
				known += module.compare(t, random, env, read[env])
				all += len(read[env])
			}
		})
	}
	if known < all*9/10 {
		t.Errorf("only %d of %d values are known", known, all)
	}
	t.Logf("%d of %d values are known", known, all)
}

// compare checks what kafvet read in an environment against OpenTofu's plan. For a few values, it also checks
// that editing the reported line changes the plan.
// It returns how many of the values are known.
func (m tofuModule) compare(t *testing.T, random *rand.Rand, env string, read map[string]tracedValue) int {
	t.Helper()
	planned := m.plan(t, env)
	names := slices.Sorted(maps.Keys(read))
	if want := slices.Sorted(maps.Keys(planned)); !slices.Equal(names, want) {
		t.Fatalf("in %q the settings are %v, want %v", env, names, want)
	}
	known := slices.DeleteFunc(names, func(name string) bool { return read[name].value == "" })
	for _, name := range known {
		if read[name].value != planned[name] {
			t.Errorf("in %q, %s is %+v, want %s", env, name, read[name], planned[name])
		}
	}
	for _, i := range random.Perm(len(known))[:3] {
		name, at := known[i], read[known[i]].at
		if after := m.edited(t, at).plan(t, env)[name]; after == planned[name] || after == "" {
			t.Errorf("in %q, an edit of %v takes %s from %s to %q", env, at, name, planned[name], after)
		}
	}
	return len(known)
}

// tofuModule is a root module with its tfvars files and a child module.
type tofuModule struct {
	files map[string]string
	// varFiles holds each environment's file, by name. The defaults have none.
	varFiles map[string]string
}

// newTofuModule returns a module in which each value has a line to itself, and comes from any of the places
// that it can.
func newTofuModule(random *rand.Rand) tofuModule {
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	maybe := func(text string) string { return pick(text, "") }
	m := tofuModule{files: map[string]string{}, varFiles: map[string]string{"": ""}}
	write := func(name, text string) { // with a number of its own for each #
		m.files[name] = regexp.MustCompile("#").ReplaceAllStringFunc(text, func(string) string {
			return strconv.Itoa(1 + random.IntN(30_000))
		})
	}
	write("variables.tf", `variable "replicas" { default = # }
variable "keep" { default = null }
variable "topics" {
  type = map(object({ partitions = optional(number, #), config = optional(map(string), {}) }))
  default = {
    stock = { partitions = # }
  }
}
`)
	write("locals.tf", "locals {\n  bytes = #\n  shared = {\n    \"segment.ms\" = #\n  }\n}\n")
	if random.IntN(2) == 0 {
		write("locals.tofu", "locals {\n  shared = {\n    \"segment.ms\" = #\n  }\n  bytes = #\n}\n")
	}
	replicas := pick("var.replicas", "var.replicas + 1", "module.sizes.replicas",
		`var.replicas > 15000 ? var.replicas : #`)
	keep := pick("coalesce(var.keep, #)", `lookup(local.shared, "absent", #)`, `length(md5("a")) + #`)
	write("main"+pick(".tf", ".tofu"), `resource "kafka_topic" "each" {
  for_each = var.topics
  name = each.key
  partitions = each.value.partitions
  replication_factor = `+replicas+`
  config = merge(local.shared, each.value.config)
}
module "sizes" {
  source = "./sizes"
  least = var.replicas
}
module "child" {
  source = "./child"
  count = 2
  name = "child-${count.index}"
`+maybe("  replicas = "+pick("var.replicas", "#")+"\n")+`  keep = `+keep+`
}
`)
	write("child/main.tf", `variable "name" {}
variable "keep" {}
variable "replicas" { default = # }
resource "kafka_topic" "this" {
  name = var.name
  partitions = #
  replication_factor = var.replicas
  config = {
    "retention.ms" = var.keep
  }
}
`)
	write("sizes/main.tf", "variable \"least\" {}\noutput \"replicas\" {\n  value = "+
		pick("#", "var.least", "max(var.least, #)")+"\n}\n")
	write("generated"+pick(".tf.json", ".tofu.json"), `{"resource": {"kafka_topic": {"json": {
  "name": "json",
  "partitions": #,
  "replication_factor": "${var.replicas}",
  "config": {
    "retention.bytes": `+pick(`"${local.bytes}"`, `"${local.bytes * 2}"`, `"#"`)+`
  }
}}}}
`)
	overrides := map[string]string{
		"override.tf":        "resource \"kafka_topic\" \"json\" {\n  partitions = #\n}\n",
		"a_override.tofu":    "locals {\n  bytes = #\n}\nvariable \"replicas\" { default = # }\n",
		"b_override.tf.json": "{\"module\": {\"child\": {\n  \"replicas\": #\n}}}\n",
		"z_override.tf": "resource \"kafka_topic\" \"json\" {\n  partitions = #\n" +
			"  config = {\n    \"flush.ms\" = #\n  }\n}\n",
		"terraform.tfvars":   "replicas = #\nkeep = #\n",
		"a.auto.tfvars.json": "{\n  \"replicas\": #\n}\n",
	}
	for _, name := range slices.Sorted(maps.Keys(overrides)) {
		if random.IntN(2) == 0 {
			write(name, overrides[name])
		}
	}
	m.varFiles["prod"] = pick("prod.tfvars", "env/prod.tfvars", "env/prod/terraform.tfvars")
	write(m.varFiles["prod"], maybe("replicas = #\n")+maybe("keep = #\n")+`topics = {
  orders = {
    partitions = #
    config = {
      "`+pick("segment.ms", "retention.ms")+`" = #
    }
  }
  audit = {}
}
`)
	m.varFiles["dev"] = pick("dev.tfvars.json", "env/dev.tfvars.json")
	write(m.varFiles["dev"], "{\n"+maybe("  \"topics\": {\"scratch\": {\n    \"partitions\": #\n  }},\n")+
		"  \"replicas\": #\n}\n")
	return m
}

// tracedValue is a setting as kafvet read it. Its value is "" if that is unknown.
type tracedValue struct {
	value string
	at    cluster.Position
}

// read returns the settings in kafvet's documents, by environment and then by topic and key.
func (m tofuModule) read(t *testing.T) map[string]map[string]tracedValue {
	t.Helper()
	dir := t.TempDir()
	for name, text := range m.files {
		writeFile(t, filepath.Join(dir, name), text)
	}
	t.Chdir(dir)
	got := kafvet(t, "snapshot", ".")
	var snapshot struct{ Clusters []cluster.Document }
	if err := json.Unmarshal([]byte(got.Stdout), &snapshot); err != nil || got.Code != 0 {
		t.Fatalf("exit %d: %v\n%s", got.Code, err, got.Stderr)
	}
	count := func(n int) string { return strings.TrimPrefix(strconv.Itoa(n), "0") }
	read := map[string]map[string]tracedValue{}
	for _, doc := range snapshot.Clusters {
		values := map[string]tracedValue{}
		for _, topic := range doc.Topics {
			values[topic.Name+" partitions"] = tracedValue{count(topic.PartitionCount), topic.Declared.Partitions}
			values[topic.Name+" replicas"] = tracedValue{count(topic.ReplicationFactor), topic.Declared.Replicas}
			for key, origin := range topic.Origins {
				at := cluster.Position{File: origin.File, Line: origin.Line}
				values[topic.Name+" "+key] = tracedValue{topic.Config[key].String(), at}
			}
		}
		read[doc.Environment] = values
	}
	return read
}

// assignment matches a line up to the start of its value.
var assignment = regexp.MustCompile(`^\s*("[\w.]+"\s*[:=]|\w+ =|variable "\w+" \{ default =|stock = \{ partitions =) `)

// edited returns the module with another value on one line.
func (m tofuModule) edited(t *testing.T, at cluster.Position) tofuModule {
	t.Helper()
	lines := strings.Split(m.files[at.File], "\n")
	line := lines[at.Line-1]
	key := assignment.FindString(line)
	if strings.HasSuffix(line, " }") { // the value is in a block or an object of one line
		key = line[:strings.LastIndex(line, "= ")+2]
	}
	if key == "" {
		t.Fatalf("%v assigns nothing: %s", at, line)
	}
	lines[at.Line-1] = key + "31000" + regexp.MustCompile(`(,| \})$`).FindString(line)
	m.files = maps.Clone(m.files)
	m.files[at.File] = strings.Join(lines, "\n")
	return m
}

var (
	nativeTopic = regexp.MustCompile(`(?ms)^resource "kafka_topic" "(\w+)" \{\n(.*?)^\}\n`)
	jsonTopic   = regexp.MustCompile(`(?s)^\{"resource": \{"kafka_topic": \{"(\w+)": (\{.*\})\}\}\}\n$`)
)

// withoutProvider returns a file with each kafka_topic turned into a call of the module in topicModule.
// Terraform expands and overrides a module block by the same rules as a resource.
func withoutProvider(name, text string) string {
	source := "./topic"
	if filepath.Dir(name) != "." {
		source = "../topic"
	}
	text = nativeTopic.ReplaceAllString(text, "module \"topic_$1\" {\n  source = \""+source+"\"\n$2}\n")
	return jsonTopic.ReplaceAllStringFunc(text, func(file string) string {
		m := jsonTopic.FindStringSubmatch(file)
		return fmt.Sprintf(`{"module": {"topic_%s": {"source": %q, %s}}`, m[1], source, m[2][1:])
	})
}

const topicModule = `variable "name" { type = string }
variable "partitions" { type = string }
variable "replication_factor" { type = string }
variable "config" { type = map(string) }
resource "terraform_data" "topic" {
  input = merge(var.config, { name = var.name, partitions = var.partitions, replicas = var.replication_factor })
}
`

// plan returns the settings that OpenTofu plans in an environment, by topic and key.
func (m tofuModule) plan(t *testing.T, env string) map[string]string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range m.files {
		writeFile(t, filepath.Join(dir, name), withoutProvider(name, text))
	}
	writeFile(t, filepath.Join(dir, "topic", "main.tf"), topicModule)
	settings := writeFile(t, filepath.Join(t.TempDir(), "tofurc"), "")
	tofu := func(args ...string) []byte {
		cmd := kafkatest.Command(t, "tofu", args...)
		var stderr strings.Builder
		cmd.Dir, cmd.Stderr = dir, &stderr
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TF_CLI_CONFIG_FILE=" + settings}
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
		}
		return out
	}
	tofu("get")
	args := []string{"plan", "-input=false", "-no-color", "-out=plan"}
	if file := m.varFiles[env]; file != "" {
		args = append(args, "-var-file="+file)
	}
	tofu(args...)
	var plan struct {
		Changes []struct {
			Change struct {
				After struct{ Input map[string]string }
			}
		} `json:"resource_changes"`
	}
	must(t, json.Unmarshal(tofu("show", "-json", "plan"), &plan))
	values := map[string]string{}
	for _, c := range plan.Changes {
		for key, value := range c.Change.After.Input {
			if key != "name" {
				values[c.Change.After.Input["name"]+" "+key] = value
			}
		}
	}
	return values
}
