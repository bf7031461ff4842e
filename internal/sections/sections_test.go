package sections

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/kafvet/kafvet/cluster"
)

// The schema lists cluster's constants, so a section that lacks a row fails here.
func TestEverySectionOfTheSchemaHasARow(t *testing.T) {
	data, err := os.ReadFile("../../docs/schema/snapshot.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	var schema struct {
		Defs struct {
			Gap struct {
				Properties struct {
					Section struct{ Enum []cluster.Section }
				}
			}
		} `json:"$defs"`
	}
	if err := json.Unmarshal(data, &schema); err != nil {
		t.Fatal(err)
	}
	want := schema.Defs.Gap.Properties.Section.Enum
	want = append(want, Brokers, Producers, Consumers, Versions, Waivers, Previous, Gate, Stop, Recovery)
	slices.Sort(want)
	if got := slices.Sorted(slices.Values(Names())); !slices.Equal(got, want) {
		t.Errorf("the rows are %v, want %v", got, want)
	}
}

func TestSkippable(t *testing.T) {
	skipped := Skippable(func(s cluster.Section) bool { return s == cluster.Sizes })
	for section, want := range map[cluster.Section]bool{
		cluster.Sizes: false, cluster.LogDirs: false, cluster.Topics: false, cluster.QuorumState: false, cluster.ACLs: true,
	} {
		if got := slices.Contains(skipped, section); got != want {
			t.Errorf("%s is skipped: %v, want %v", section, got, want)
		}
	}
}

func TestMismatched(t *testing.T) {
	doc := &cluster.Document{
		Observed: []cluster.Section{cluster.Topics, cluster.Groups}, Topics: []cluster.Topic{}, ACLs: []cluster.ACL{},
		Nodes: []cluster.Node{{Name: "1"}},
	}
	if got, want := Mismatched(doc), []cluster.Section{cluster.ACLs, cluster.Groups}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
