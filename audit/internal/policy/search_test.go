package policy

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/kafvet/kafvet/cluster"
)

func TestSearches(t *testing.T) {
	const items = `[{"n": 1}, {"n": 5}, {"n": "text"}, {}]`
	for search, want := range map[string]string{
		`where(ITEMS, ["n"], {"==": 5})`:         `[{"n": 5}]`,
		`where(ITEMS, ["n"], {"!=": null})`:      `[{"n": 1}, {"n": 5}, {"n": "text"}]`,
		`where(ITEMS, ["n"], {"<": 5})`:          `[{"n": 1}, {}]`,
		`where(ITEMS, ["n"], {">": 1, "<": 10})`: `[{"n": 5}]`,
		`where(ITEMS, ["n", "m"], {"!=": null})`: `[]`,
		`values(ITEMS, ["n"])`:                   `{1, 5, "text", null}`,
		`values({"a": {"n": 1}}, ["n"])`:         `{1}`,
	} {
		got, _, _ := evalSelectedAndWhole(t, "x := kafvet."+strings.Replace(search, "ITEMS", items, 1))
		if !got.Equal(ast.MustParseTerm(want)) {
			t.Errorf("%s: got %v, want %s", search, got, want)
		}
	}
}

func TestOnlyTheTopicsThatAreFoundAreConverted(t *testing.T) {
	set, doc := loadBuiltins(t), twoTopics()
	doc.Topics[0].ReplicationFactor, doc.Topics[1].ReplicationFactor = 3, 1
	rule := set.Program("replication-factor")
	in := set.NewInput(doc, []*Program{rule})
	out, err := rule.Eval(t.Context(), in, rule.Params)
	if err != nil || len(out.Findings) != 1 || out.Findings[0].Resource.Name != "b" {
		t.Fatalf("got %+v, %v", out, err)
	}
	if converted := in.topics.converted; converted[0] != nil || converted[1] == nil {
		t.Errorf("converted %v, want only the second", converted)
	}
}

// A search must see the same in Go's topics as it would in the converted ones.
func TestTopicTableEqualsTheConvertedTopics(t *testing.T) {
	topics := twoTopics().Topics
	topics = append(topics, cluster.Topic{}, cluster.Topic{
		UncleanElection: new(false), Offline: []int32{}, UnderMinISR: []int32{3}, StateOf: cluster.ConnectState,
		Declared: &cluster.Declaration{Position: cluster.Position{File: "f", Line: 1}},
		Config:   cluster.Config{"retention.ms": {}}, Tags: map[string]string{"team": ""},
		Origins: cluster.Origins{"retention.ms": {Place: cluster.Place{Source: cluster.FromTopic}}},
	})
	paths := [][]string{
		nil, {"no_such_field"}, {"name", "below"}, {"labels", "team"}, {"tags", "team"}, {"declared", "file"},
		{"declared", "owner"}, {"config", "retention.ms"}, {"config", "retention.ms", "below"}, {"config", "cleanup.policy"},
		{"origins", "retention.ms"}, {"origins", "retention.ms", "source"}, {"origins", "retention.ms", "line"},
	}
	for _, f := range jsonFields(reflect.TypeFor[cluster.Topic]()) {
		paths = append(paths, []string{f.name})
	}
	inGo, converted := newTopicTable(topics, everything), termTable(convertTopics(topics, everything))
	for _, path := range paths {
		if got, want := fmt.Sprint(inGo.column(path)), fmt.Sprint(converted.column(path)); got != want {
			t.Errorf("%q: got %s, want %s", path, got, want)
		}
	}
}
