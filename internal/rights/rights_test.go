package rights

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kafvet/kafvet/cluster"
)

// acls reads lines such as "User:a ALLOW READ TOPIC LITERAL orders".
func acls(lines ...string) (list []cluster.ACL) {
	for _, line := range lines {
		f := strings.Fields(line)
		list = append(list, cluster.ACL{
			Principal: f[0], Host: "*", Permission: f[1], Operation: f[2],
			ResourceType: f[3], PatternType: f[4], ResourceName: f[5],
		})
	}
	return list
}

func describe(grants []Grant) (lines []string) {
	for _, g := range grants {
		lines = append(lines, fmt.Sprint(g.Principal, " ", g.Permission, " ", g.Operations, " ", g.ResourceName))
	}
	return lines
}

var shop = &cluster.Document{
	Topics: []cluster.Topic{{Name: "clicks"}, {Name: "shop.carts"}, {Name: "shop.orders"}, {Name: "shop.stock"}},
	ACLs: acls(
		"User:shop ALLOW WRITE TOPIC PREFIXED shop.",
		"User:shop ALLOW READ TOPIC PREFIXED shop.",
		"User:shop DENY WRITE TOPIC LITERAL shop.stock",
		"User:shop ALLOW READ GROUP LITERAL clicks",
		"User:old ALLOW READ TOPIC LITERAL shop",
	),
}

func TestByPrincipal(t *testing.T) {
	got := map[string][]string{}
	for _, p := range Of(shop).ByPrincipal() {
		got[p.Name] = describe(p.Grants)
	}
	want := map[string][]string{
		"User:old": {"User:old ALLOW [READ] shop"},
		"User:shop": {
			"User:shop DENY [WRITE] shop.stock", "User:shop ALLOW [READ] clicks", "User:shop ALLOW [READ WRITE] shop.",
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestByTopic(t *testing.T) {
	got := map[string][]string{}
	for _, set := range Of(shop).ByTopic() {
		got[strings.Join(set.Topics, " ")] = describe(set.Grants)
	}
	want := map[string][]string{
		"clicks":                 nil,
		"shop":                   {"User:old ALLOW [READ] shop"},
		"shop.carts shop.orders": {"User:shop ALLOW [READ WRITE] shop."},
		"shop.stock":             {"User:shop DENY [WRITE] shop.stock", "User:shop ALLOW [READ WRITE] shop."},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestWildcardsAndGlobs(t *testing.T) {
	doc := &cluster.Document{
		Topics: shop.Topics,
		ACLs:   acls("User:audit ALLOW READ TOPIC LITERAL *", "User:bi ALLOW READ TOPIC GLOB *s"),
	}
	var got []string
	for _, set := range Of(doc).ByTopic() {
		got = append(got, fmt.Sprint(set.Topics, len(set.Grants)))
	}
	if diff := cmp.Diff([]string{"[clicks shop.carts shop.orders] 2", "[shop.stock] 1"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestSuperUsers(t *testing.T) {
	shown := cluster.Node{Name: "1", Config: cluster.Config{"super.users": cluster.ValueOf("User:ops; User:kafka;")}}
	static := cluster.Origin{Place: cluster.Place{Source: cluster.FromStatic}}
	hidden := cluster.Node{Name: "2", Origins: cluster.Origins{"super.users": static}}
	for _, test := range []struct {
		nodes    []cluster.Node
		complete bool
	}{
		{[]cluster.Node{shown, shown}, true},
		{[]cluster.Node{shown, hidden}, false},
	} {
		names, complete := Of(&cluster.Document{Nodes: test.nodes}).SuperUsers()
		if fmt.Sprint(names) != "[User:kafka User:ops]" || complete != test.complete {
			t.Errorf("got %v and %t, want both and %t", names, complete, test.complete)
		}
	}
}
