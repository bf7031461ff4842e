package policy

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/kafvet/kafvet/cluster"
)

func loadBuiltins(t *testing.T) *Set {
	t.Helper()
	set := newSet()
	if err := cmp.Or(set.addBuiltins(true), set.compile()); err != nil {
		t.Fatal(err)
	}
	return set
}

func TestBuiltinsPassStrictTypeCheck(t *testing.T) {
	set := loadBuiltins(t)
	if err := set.typeCheck(true); err != nil {
		t.Fatal(err)
	}
	// The check is worth something only if the schema is really applied.
	if err := set.add(parse("slip.rego", []byte("package slip\n\nx := input.topics[0].label\n"))); err != nil {
		t.Fatal(err)
	}
	if err := set.typeCheck(true); err == nil || !strings.Contains(err.Error(), "slip.rego:3") {
		t.Errorf("a misspelt field gave %v", err)
	}
}

// The built-in rules must pass the checks that users' rules do, and declare each section that is read only on demand.
func TestBuiltinsNameOnlyWhatExists(t *testing.T) {
	set := loadBuiltins(t)
	if err := set.Prepare(set.Programs); err != nil {
		t.Fatal(err)
	}
	for _, program := range set.Programs {
		declared := slices.Concat(program.Needs, program.Uses)
		program.Needs, program.Uses = []cluster.Section{}, nil
		if err := program.analyse(nil, map[string]bool{}); err != nil {
			t.Errorf("%s: %v", program.ID, err)
		}
		if reads := slices.Contains(program.Uses, cluster.Topics); reads != program.ReadsTopics() {
			t.Errorf("%s: the analyser says that it reads topics: %t, and the tracer disagrees", program.ID, reads)
		}
		for _, section := range []cluster.Section{cluster.LogDirs, cluster.Reassignments, cluster.Sizes} {
			if slices.Contains(program.Uses, section) && !slices.Contains(declared, section) {
				t.Errorf("%s reads %s, and lists it under neither needs nor uses", program.ID, section)
			}
		}
	}
}

func TestInputIsTheDocumentsJSON(t *testing.T) {
	id, off := int32(0), false
	origin := cluster.Origin{
		Place:     cluster.Place{Source: cluster.FromFile, File: "f", Line: 1},
		Overrides: []cluster.Layer{{Place: cluster.Place{Source: cluster.FromDefault}, Value: cluster.ValueOf(false)}},
	}
	doc := &cluster.Document{
		Name: "c", CollectedAt: time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC),
		Observed: []cluster.Section{cluster.Nodes}, Gaps: []cluster.Gap{},
		Nodes: []cluster.Node{{
			ID: &id, Name: "0", Roles: []cluster.Role{cluster.Broker}, Origins: cluster.Origins{"a": origin},
			Config: cluster.Config{
				"a": cluster.ValueOf(int64(9223372036854775807)), "b": cluster.ValueOf(0.5),
				"c": cluster.ValueOf([]string{}), "d": cluster.ValueOf(""),
			},
		}},
		Topics: []cluster.Topic{{
			Name: "t", Labels: map[string]string{}, UncleanElection: &off, Config: cluster.Config{}, Offline: []int32{},
			Annotations: map[string]string{"a": "b"}, Tags: map[string]string{"c": "d"},
			Partitions: []cluster.Partition{{Leader: -1, Replicas: []int32{0}, ISR: []int32{}, Adding: []int32{}}},
		}},
	}
	text, err := json.Marshal(doc)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := convert(doc, everything).Value, ast.MustParseTerm(string(text)).Value; got.Compare(want) != 0 {
		t.Errorf("the input is\n%s\nand the JSON\n%s", got, want)
	}
}

// Partitions are most of a large document. Rules read the lists and counts that are derived from them.
func TestBuiltinsReadNoPartitions(t *testing.T) {
	set := loadBuiltins(t)
	for _, program := range set.Programs {
		reads := union(set.selectionsFor([]*Program{program})...)
		for _, list := range []string{"topics", "groups"} {
			if reads.member(list).item().member("partitions") != nil {
				t.Errorf("%s can read the partitions of %s; it may compare or collect whole ones", program.ID, list)
			}
		}
	}
}

// A part of the library that was left out would be undefined, and so a silent pass.
func TestEachRuleGetsAllOfTheLibraryThatItReads(t *testing.T) {
	whole := loadBuiltins(t)
	set, err := Load(nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	library := ast.MustParseRef("data.kafvet.lib")
	for _, program := range set.Programs {
		compiler, err := set.compileBuiltins([]*Program{program})
		if err != nil {
			t.Fatal(err)
		}
		for _, module := range compiler.Modules {
			ast.WalkRefs(module, func(ref ast.Ref) bool {
				if len(ref) > len(library) && ref.HasPrefix(library) {
					name := ref[:len(library)+1]
					got, want := len(compiler.GetRulesWithPrefix(name)), len(whole.compiler.GetRulesWithPrefix(name))
					if got != want || want == 0 {
						t.Errorf("%s has %d of the %d definitions of %s", program.ID, got, want, name)
					}
				}
				return false
			})
		}
	}
}

// Sets share what is compiled of the library, so no user's file may pass for a part of it.
func TestUsersFolderCannotPassForTheLibrary(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", fstest.MapFS{"builtin:lib/words.rego": {Data: []byte("package kafvet.lib\n")}}); err != nil {
		t.Fatal(err)
	}
	for _, root := range []string{".", "builtin:lib"} {
		if _, err := Load([]string{root}, nil); err == nil || !strings.Contains(err.Error(), "builtin: are kafvet's own") {
			t.Errorf("%s: got %v", root, err)
		}
	}
}
