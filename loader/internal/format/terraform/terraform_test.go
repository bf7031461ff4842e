package terraform

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/format/formattest"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// TestRead reads the files of each archive in testdata, and compares the result with its file "want".
// A file whose name starts with "+" is not given, but can be opened.
func TestRead(t *testing.T) {
	for name, archive := range formattest.Archives(t) {
		t.Run(name, func(t *testing.T) {
			last := len(archive.Files) - 1
			got := describe(readFiles(archive.Files[:last]))
			if os.Getenv("UPDATE") != "" {
				archive.Files[last].Data = []byte(got)
				if err := os.WriteFile(filepath.Join("testdata", name), txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if diff := gocmp.Diff(string(archive.Files[last].Data), got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestClaims(t *testing.T) {
	const plan = `{"format_version":"1.2","resource_changes":[{"type":"kafka_topic"`
	for _, tt := range []struct {
		path, data string
		want       bool
	}{
		{"a/variables.tf", "", true},
		{"prod.tfvars", "", true},
		{"terraform.tfvars.json", "{}", true},
		{"a/.terraform/modules/b/main.tf", "", false},
		{"plan.json", plan, true},
		{"stdin", plan, true},
		{"plan.json", strings.Replace(plan, "kafka_topic", "aws_vpc", 1), false},
		{"terraform.tfstate", `{"version":4,"resources":[{"type":"kafka_topic"}]}`, false},
		{"stdin", `resource "kafka_topic" "a" {`, true},
		{"stdin", `resource "aws_msk_cluster_policy" "a" {}`, false},
		{"README.md", `resource "kafka_topic" "a" {}`, false},
	} {
		if got := (Format{}).Claims(source.NewFile(tt.path, []byte(tt.data))); got != tt.want {
			t.Errorf("Claims(%s, %q) = %t", tt.path, tt.data, got)
		}
	}
}

func TestExpressions(t *testing.T) {
	const unknown = "?"
	for expr, want := range map[string]string{
		`7 * 24 * 60 * 60 * 1000`:                "604800000",
		`9223372036854775807`:                    "9223372036854775807",
		`1e10`:                                   "10000000000",
		`1e99999999`:                             unknown,
		`0.5`:                                    "0.5",
		`coalesce(null, "", "a")`:                "a",
		`coalesce(data.a.b.c, "a")`:              unknown,
		`lookup({ a = 1 }, "b", 2)`:              "2",
		`lookup({ a = 1, b = data.a.b.c }, "a")`: "1",
		`lookup(data.a.b.c, "a", 2)`:             unknown,
		`length({ a = 1 }) + length("ab")`:       "3",
		`replace("a.b", "/[.]/", "-")`:           "a-b",
		`element(concat([], list(5)), 0)`:        "5",
		`one([4])`:                               "4",
		`startswith("ab", "a")`:                  "true",
		`yamldecode("a: 3").a`:                   "3",
		`try({}.a, 3)`:                           "3",
		`try(md5("a"), 3)`:                       unknown,
		`try(provider::a::b(), 3)`:               unknown,
		`try(var.undeclared, 3)`:                 unknown,
		`try(module.a.b, 3)`:                     unknown,
		`try(file("absent"), 3)`:                 unknown,
		`can(aws_vpc.a.id)`:                      unknown,
		`terraform.workspace == "prod" ? 3 : 1`:  unknown,
		`"a${null}"`:                             unknown,
		`[1]`:                                    unknown,
	} {
		main := fmt.Appendf(nil, "resource \"kafka_topic\" \"t\" {\n partitions = %s\n}\n", expr)
		e := readFiles([]txtar.File{{Name: "main.tf", Data: main}}).Topics[0].Partitions
		if got := cmp.Or(e.Value, unknown); got != want || (e.Unknown != "") != (want == unknown) {
			t.Errorf("%s = %+v, want %s", expr, e, want)
		}
	}
}

func BenchmarkForEach(b *testing.B) {
	main := []byte("locals {\n topics = {\n")
	for i := range 3000 {
		main = fmt.Appendf(main, "t%d = { partitions = 3, config = { \"retention.ms\" = 1 } }\n", i)
	}
	main = append(main, `}
}
resource "kafka_topic" "t" {
  for_each   = local.topics
  name       = each.key
  partitions = lookup(each.value, "partitions", 1)
  config     = merge({ "min.insync.replicas" = 2 }, local.topics[each.key].config)
}`...)
	for b.Loop() {
		readFiles([]txtar.File{{Name: "main.tf", Data: main}})
	}
}

func FuzzRead(f *testing.F) {
	for _, archive := range formattest.Archives(f) {
		for _, file := range archive.Files[:len(archive.Files)-1] {
			f.Add(file.Data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		files := []txtar.File{{Name: "main.tf", Data: data}, {Name: "json/main.tf.json", Data: data}}
		for _, topic := range readFiles(files).Topics {
			if topic.File == "" || topic.Line < 1 {
				t.Errorf("a topic has no place: %+v", topic)
			}
		}
	})
}

func readFiles(files []txtar.File) format.Result {
	result, _ := formattest.Read(Format{}, files)
	return result
}

// description is a result as text.
type description struct{ strings.Builder }

func (b *description) note(label, s string) {
	if s != "" {
		fmt.Fprintf(b, "  %s: %s\n", label, s)
	}
}

func (b *description) entries(all ...nodeconfig.Entry) {
	for _, e := range all {
		if e.Unknown != "" {
			e.Value += "? " + e.Unknown
		}
		fmt.Fprintf(b, "  %s:%d %s=%s\n", e.File, e.Line, e.Key, e.Value)
		if e.KeyAt.Line > 0 {
			fmt.Fprintf(b, "    key at %s:%d\n", e.KeyAt.File, e.KeyAt.Line)
		}
	}
}

func (b *description) topics(label string, all []format.Topic) {
	for _, t := range all {
		fmt.Fprintf(b, "%s %s %s:%d owner=%s ref=%s\n", label, t.Name, t.File, t.Line, t.Owner, t.Ref)
		for _, e := range []*nodeconfig.Entry{t.Partitions, t.Replicas} {
			if e != nil {
				b.entries(*e)
			}
		}
		b.entries(t.Entries...)
		b.note("partial", t.Partial)
		if t.FormerRef != nil {
			b.note("former ref", strconv.Quote(*t.FormerRef))
		}
		if t.Replaced {
			b.note("replaced", "true")
		}
		if t.Labels != nil {
			b.note("labels", fmt.Sprint(t.Labels))
		}
	}
}

func (b *description) access(all []format.Access) {
	for _, a := range all {
		fmt.Fprintf(b, "access %s %s:%d ref=%s before=%t\n", a.Owner, a.File, a.Line, a.Ref, a.Before)
		for _, acl := range a.ACLs {
			fmt.Fprintln(b, " ", acl.Permission, acl.Principal, acl.Host, acl.Operation,
				acl.ResourceType, acl.PatternType, acl.ResourceName)
		}
		for _, quota := range a.Quotas {
			entity := quota.Entity[0]
			fmt.Fprintln(b, " ", entity.Type, *cmp.Or(entity.Name, new("(default)")), quota.Values)
		}
		b.note("partial", a.Partial)
	}
}

func describe(result format.Result) string {
	b := &description{}
	for _, env := range result.Environments {
		fmt.Fprintf(b, "environment %q of %s in %s %v\n", env.Name, env.Source, env.File, env.Values)
		for line := range strings.Lines(describe(format.Result{Parts: env.Parts})) {
			b.WriteString("  " + line)
		}
	}
	for _, c := range result.Clusters {
		fmt.Fprintf(b, "cluster %s %s:%d %s version=%s mode=%s brokers=%d topic-defaults=%d\n",
			c.Ref, c.File, c.Line, c.Platform, c.Version, c.Mode, c.BrokerCount, len(c.TopicDefaults))
		b.note("unconfirmed", c.Unconfirmed)
		b.entries(slices.DeleteFunc(c.TopicDefaults, func(e nodeconfig.Entry) bool { return e.Line == 0 })...)
		for _, n := range c.Nodes {
			b.note("node", n.Name)
			b.entries(n.Defaults[:min(3, len(n.Defaults))]...)
			b.entries(n.Entries...)
			b.note("partial", n.Partial)
		}
	}
	b.topics("topic", result.Topics)
	b.topics("before", result.Before)
	b.access(result.Access)
	for _, use := range result.Used {
		if !strings.Contains(use.File, ".tf") {
			fmt.Fprintln(b, "used", use.File)
		}
	}
	for _, err := range result.Errors {
		fmt.Fprintln(b, "error", err)
	}
	return b.String()
}

// Terraform refuses a lone carriage return, so the file must not pass for one with no Kafka resource.
func TestCarriageReturnsAreAnError(t *testing.T) {
	for _, kind := range []string{"kafka_topic", "aws_msk_serverless_cluster"} {
		file := txtar.File{Name: "main.tf", Data: []byte("locals {}\rresource \"" + kind + "\" \"t\" {\r}\r")}
		if got := describe(readFiles([]txtar.File{file})); !strings.Contains(got, "main.tf:1: not valid Terraform") {
			t.Errorf("%s: got %q", kind, got)
		}
	}
}

func TestJSONNumbersAreSpeltAsInTerraform(t *testing.T) {
	for written, want := range map[string]string{"3": "3", "3.0": "3", "1e3": "1000", "0.50": "0.5", "-1.0": "-1"} {
		if n, _ := decodeJSON("plan.json", []byte(written)); n.text != want {
			t.Errorf("%s is read as %s, want %s", written, n.text, want)
		}
	}
}
