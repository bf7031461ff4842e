package policy

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/kafvet/kafvet/cluster"
)

// twoTopics differ only in their names and their partitions' leaders.
func twoTopics() *cluster.Document {
	doc := &cluster.Document{Name: "partitions"}
	for i, name := range []string{"a", "b"} {
		doc.Topics = append(doc.Topics, cluster.Topic{
			Name: name, Tier: cluster.Critical, Labels: map[string]string{"team": "shop"},
			Config: cluster.Config{
				"retention.ms": cluster.ValueOf(int64(7)), "cleanup.policy": cluster.ValueOf([]string{"compact"}),
			},
			Partitions: []cluster.Partition{{Leader: int32(i), Replicas: []int32{0, 1}, ISR: []int32{0, 1}}},
		})
	}
	return doc
}

// evalSelectedAndWhole returns the value of x in some rules, on what is selected for them and on the whole document.
func evalSelectedAndWhole(t *testing.T, rules string) (selected, whole *ast.Term, reads *selection) {
	t.Helper()
	module := parse("p.rego", []byte("package p\n\n"+rules))
	if module.err != nil {
		t.Fatal(module.err)
	}
	compiler := ast.NewCompiler().WithCapabilities(capabilities())
	compiler.Compile(map[string]*ast.Module{"p.rego": module.module})
	if compiler.Failed() {
		t.Fatal(compiler.Errors)
	}
	q, err := newQuery(compiler, noData, "data.p.x", ast.MustParseRef("data.p.x"))
	if err != nil {
		t.Fatal(err)
	}
	if whole, err = readingAll(q).eval(t.Context(), newInput(twoTopics(), everything), nil); err != nil {
		t.Fatal(err)
	}
	if selected, err = q.eval(t.Context(), newInput(twoTopics(), q.reads), nil); err != nil {
		t.Fatal(err)
	}
	return selected, whole, q.reads
}

func readingAll(q *query) *query { return &query{q.text, q.prepared, everything} }

func TestRulesThatReadNoPartitionsGetNone(t *testing.T) {
	for name, rules := range map[string]string{
		"a loop":        `x := [t.name | some t in input.topics]`,
		"a count":       `x := count(input.topics)`,
		"a test":        "x if input.topics",
		"a function":    "x := [f(t) | some t in input.topics]\nf(t) := t.config[\"retention.ms\"]",
		"a filter":      "x := [t.name | some t in kept]\nkept := [t | some t in input.topics; t.tier == \"critical\"]",
		"an index":      "x := named.a.tier\nnamed := {t.name: t | some t in input.topics}",
		"listed keys":   `x := [t[k] | some t in input.topics; some k in ["tier", "name"]]`,
		"every":         `x if every t in input.topics { t.labels.team == "shop" }`,
		"object.get":    `x := [object.get(t, ["config", "cleanup.policy"], []) | some t in input.topics]`,
		"object.filter": `x := object.filter(input.topics[0], ["tier", "config"])`,
		"array.concat":  `x := [t.name | some t in array.concat(input.topics, input.topics)]`,
		"a search":      `x := [t.name | some t in kafvet.where(input.topics, ["labels", "team"], {"==": "shop"})]`,
		"its values":    `x := kafvet.values(input.topics, ["config", "retention.ms"])`,
		"another input": "x := y if y := tier with input as input.topics[1]\ntier := input.tier",
		"all keys":      `x := [input.topics[0].config["cleanup.policy"], [k | some k, _ in input.topics[0].config]]`,
	} {
		t.Run(name, func(t *testing.T) {
			selected, whole, reads := evalSelectedAndWhole(t, rules)
			if !selected.Equal(whole) || reads.member("topics").item().member("partitions") != nil {
				t.Errorf("got %v, want %v and no partitions", selected, whole)
			}
		})
	}
}

// Each of these rules reaches the partitions in some roundabout way.
func TestSelectionHasAllThatARuleCanReach(t *testing.T) {
	for name, rules := range map[string]string{
		"by name":            `x := input.topics[1].partitions[0].leader`,
		"a computed key":     `x := input.topics[1][concat("", ["parti", "tions"])]`,
		"a key from input":   `x := input.topics[1][input.name]`,
		"a key of a pair":    "x := input.topics[1][key]\nkey := \"tier\" if { false } else := input.name",
		"a default key":      "x := input.topics[1][key]\ndefault key := \"partitions\"\nkey := \"tier\" if false",
		"a loop over fields": `x := [v[0].leader | some v in input.topics[1]; is_array(v)]`,
		"a count of fields":  `x := count(input.topics[1])`,
		"keys":               `x := object.keys(input.topics[1])`,
		"walk":               `x := [v | walk(input, [_, v]); v.leader]`,
		"json":               `x := json.marshal(input.topics[1])`,
		"a template":         `x := $"{input.topics[1]}"`,
		"a comparison":       `x if input.topics[0].partitions != input.topics[1].partitions`,
		"a late comparison":  "x if { a := input.topics[0].partitions; not a = input.topics[1].partitions }",
		"a set":              `x := count({t.partitions | some t in input.topics})`,
		"a set literal":      `x := count({input.topics[0].partitions, input.topics[1].partitions})`,
		"a set rule":         "x := count(s)\ns contains t.partitions if some t in input.topics",
		"a key":              `x := count({t.partitions: 1 | some t in input.topics})`,
		"a key of a rule":    "x := count(o)\no[t.partitions] := 1 if some t in input.topics",
		"an object rule":     "x := o.b.partitions[0].leader\no[t.name] := t if some t in input.topics",
		"a nested rule":      "x := o.p.q.partitions[0].leader\no.p.q := input.topics[1]",
		"above a rule":       "x := json.marshal(o)\no.p.q := input.topics[1]",
		"a computed rule":    "x := o[lower(\"P\")].partitions\no.p := input.topics[1]",
		"a pattern":          `x := p if { [_, t] := input.topics; p := t.partitions }`,
		"a parameter":        "x := f(input.topics)\nf([_, t]) := t.partitions",
		"a repeated one":     "x if not f(input.topics[0].partitions, input.topics[1].partitions)\nf(a, a) := true",
		"else":               "x := f(input.topics[1])\nf(t) := 1 if { false } else := t.partitions",
		"a wrapper":          `x := {"t": [input.topics[1]]}.t[0].partitions`,
		"an empty path":      "x := object.get(input.topics[1], p, 0)\np := \"tier\" if { false } else := []",
		"a path in a rule":   "x := object.get(input.topics[1], p, 0)\np := [\"partitions\", 0]",
		"a default":          `x := object.get({}, "k", input.topics[1]).partitions`,
		"a filter's keys":    `x := object.filter(input.topics[1], {"partitions": "tier"})`,
		"a union":            `x := object.union(input.topics[1], {}).partitions`,
		"every": "x if not all_led_by_0\n" +
			"all_led_by_0 if every t in input.topics { every p in t.partitions { p.leader == 0 } }",
		"with": "x := y if y := f(input.topics[1]) with f as g\nf(_) := 0\ng(t) := t.partitions",
		"another input": "x := [y, z] if { y := p; z := p with input as input.topics[1] }\n" +
			"p := object.get(input, \"partitions\", 0)",
		"searched values":    `x := count(kafvet.values(input.topics, ["partitions"]))`,
		"a found topic":      `x := kafvet.where(input.topics, ["tier"], {"==": "critical"})[1].partitions`,
		"a second search":    `x := count(kafvet.values(kafvet.where(input.topics, ["name"], {">": ""}), ["partitions"]))`,
		"an operand":         `x := count(kafvet.where([{"p": []}], ["p"], {"<": input.topics[1].partitions}))`,
		"a search and index": `x := [kafvet.values(input.topics, ["name"]), input.topics[1].partitions]`,
		"a search and count": `x := [kafvet.values(input.topics, ["partitions"]), count(input.topics)]`,
		"a search and keys":  `x := [kafvet.values(input.topics, ["name"]), [v[1].partitions | some v in input]]`,
	} {
		t.Run(name, func(t *testing.T) {
			if selected, whole, _ := evalSelectedAndWhole(t, rules); !selected.Equal(whole) {
				t.Errorf("got %v, want %v", selected, whole)
			}
		})
	}
}

func TestBuiltinsGiveTheSameOutputOnTheWholeDocument(t *testing.T) {
	paths, err := filepath.Glob("../../../cmd/kafvet/testdata/kept/*/*snapshot*.json")
	if err != nil {
		t.Fatal(err)
	}
	set, findings := loadBuiltins(t), 0
	for _, path := range paths {
		var snapshot cluster.Snapshot
		text, err := os.ReadFile(path)
		if err != nil || json.Unmarshal(text, &snapshot) != nil {
			t.Fatalf("cannot read %s: %v", path, err)
		}
		for _, doc := range snapshot.Clusters {
			whole := newInput(doc, everything)
			whole.programs = set.Programs
			for _, p := range set.Programs {
				got, gotErr := p.Eval(t.Context(), set.NewInput(doc, []*Program{p}), p.Params)
				selective := p.query
				p.query = readingAll(selective)
				want, wantErr := p.Eval(t.Context(), whole, p.Params)
				p.query = selective
				if !reflect.DeepEqual(got, want) || (gotErr == nil) != (wantErr == nil) {
					t.Errorf("%s on %s of %s: got %+v, %v, want %+v, %v", p.ID, doc.Name, path, got, gotErr, want, wantErr)
				}
				findings += len(want.Findings)
			}
		}
	}
	if findings < 20 {
		t.Errorf("only %d findings were compared", findings)
	}
}

func TestUsersRuleCanReadABuiltinOne(t *testing.T) {
	for _, reference := range []string{
		"key := data.kafvet.rules.min_isr.key",
		"import data.kafvet.rules.min_isr\nkey := min_isr.key",
		"keys[data.kafvet.rules.min_isr.key] contains 1\nkey := min(object.keys(keys))",
		"import data.kafvet\nkey := kafvet.rules.min_isr.key",
	} {
		path := filepath.Join(t.TempDir(), "own.rego")
		text := "package kafvet.rules.own\n" + reference + `
findings contains {"resource": {"kind": "cluster", "name": input.name}, "message": key}`
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		set, err := Load([]string{path}, nil)
		if err != nil {
			t.Fatal(err)
		}
		own := set.Program("own")
		out, err := own.Eval(t.Context(), set.NewInput(twoTopics(), []*Program{own}), nil)
		if err != nil || len(out.Findings) != 1 || out.Findings[0].Message != cluster.MinISRKey {
			t.Errorf("%s: got %+v, %v", reference, out, err)
		}
	}
}
