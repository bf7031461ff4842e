package diff

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/quote"
)

var someKeys = []string{"retention.ms", "min.insync.replicas", "max.message.bytes"}

// randomDocument draws from few names and values, so that two documents have much in common.
func randomDocument(r *rand.Rand) *cluster.Document {
	doc := &cluster.Document{
		Name: "bus", Observed: []cluster.Section{cluster.Topics, cluster.ACLs},
		TopicDefaults: cluster.Config{}, TopicDefaultOrigins: cluster.Origins{},
	}
	fill := func(config cluster.Config, origins cluster.Origins, source cluster.Source) {
		for _, key := range someKeys {
			if r.IntN(3) > 0 {
				config[key] = cluster.ValueOf(r.Int64N(3))
				origins[key] = cluster.Origin{Place: cluster.Place{Source: source, File: "bus.yaml", Line: 1 + r.IntN(2)}}
			}
		}
	}
	fill(doc.TopicDefaults, doc.TopicDefaultOrigins, cluster.FromFile)
	for _, i := range r.Perm(8)[:r.IntN(8)] {
		topic := cluster.Topic{
			Name: fmt.Sprint("t", i), PartitionCount: r.IntN(3), ReplicationFactor: r.IntN(3),
			Config: cluster.Config{}, Origins: cluster.Origins{},
		}
		fill(topic.Config, topic.Origins, cluster.FromTopic)
		doc.Topics = append(doc.Topics, topic)
	}
	for _, i := range r.Perm(8)[:r.IntN(8)] {
		doc.ACLs = append(doc.ACLs, cluster.ACL{
			Principal: fmt.Sprint("User:", i%2), Operation: []string{"READ", "WRITE"}[i/2%2], ResourceName: fmt.Sprint("t", i/4),
			Declared: cluster.Position{File: "users.yaml", Line: 1 + r.IntN(9)},
		})
	}
	return doc
}

// state is a document's topics with their effective settings, and its ACLs.
type state struct {
	Defaults map[string]string
	Topics   map[string]map[string]string
	ACLs     map[cluster.ACL]bool
}

func put(settings map[string]string, key string, value cluster.Value) {
	settings[key] = value.String()
	if value.IsZero() {
		delete(settings, key)
	}
}

func stateOf(doc *cluster.Document) state {
	s := state{map[string]string{}, map[string]map[string]string{}, map[cluster.ACL]bool{}}
	for key, value := range doc.TopicDefaults {
		put(s.Defaults, key, value)
	}
	for _, topic := range doc.Topics {
		settings := maps.Clone(s.Defaults)
		for key, value := range topic.Config {
			put(settings, key, value)
		}
		for key, n := range map[string]int{"partitions": topic.PartitionCount, "replicas": topic.ReplicationFactor} {
			if n > 0 {
				settings[key] = fmt.Sprint(n)
			}
		}
		s.Topics[topic.Name] = settings
	}
	for _, acl := range doc.ACLs {
		acl.Declared = cluster.Position{}
		s.ACLs[acl] = true
	}
	return s
}

func (s state) apply(t *testing.T, c Change) {
	t.Helper()
	for _, acl := range c.ACLs {
		s.ACLs[acl] = true
		if c.Action == Removed {
			delete(s.ACLs, acl)
		}
	}
	if c.Kind == KindDefault {
		put(s.Defaults, c.Key, c.New)
	}
	for i := 0; i < len(c.Names) && c.Kind != KindACL; i++ {
		switch name := c.Names[i]; c.Action {
		case Removed:
			delete(s.Topics, name)
		case Added:
			s.Topics[name] = maps.Clone(s.Defaults)
			for key, value := range c.Settings {
				put(s.Topics[name], key, value)
			}
		default:
			if had := s.Topics[name][c.Key]; had != c.Old.String() || c.Old.Equal(c.New) {
				t.Errorf("%s had %q, and the change is %s", name, had, c.Line(true))
			}
			put(s.Topics[name], c.Key, c.New)
		}
	}
}

func TestChangesLeadFromOldToNew(t *testing.T) {
	for seed := range uint64(500) {
		r := rand.New(rand.NewPCG(seed, 0))
		before, after := randomDocument(r), randomDocument(r)
		after.Previous = before
		got := stateOf(before)
		for _, change := range Changes(after) {
			got.apply(t, change)
		}
		if diff := cmp.Diff(stateOf(after), got); diff != "" {
			t.Fatalf("seed %d (-new +old with the changes):\n%s", seed, diff)
		}
	}
}

func TestAStateHasNoChangesFromItself(t *testing.T) {
	for seed := range uint64(500) {
		doc, moved := randomDocument(rand.New(rand.NewPCG(seed, 0))), randomDocument(rand.New(rand.NewPCG(seed, 0)))
		slices.Reverse(moved.Topics)
		slices.Reverse(moved.ACLs)
		for i := range moved.ACLs {
			moved.ACLs[i].Declared.File = "moved.yaml"
		}
		for _, topic := range moved.Topics {
			clear(topic.Origins)
		}
		moved.Previous = doc
		if Changes(moved) != nil {
			t.Fatalf("seed %d: %v", seed, Changes(moved))
		}
	}
}

func TestMarkdownFitsACommentAndKeepsRemovals(t *testing.T) {
	before := &cluster.Document{Name: "@bus"}
	after := &cluster.Document{Name: "@bus", Observed: []cluster.Section{cluster.Topics}}
	before.Topics = []cluster.Topic{{Name: "zebra```"}}
	for i := range 5000 {
		after.Topics = append(after.Topics, cluster.Topic{Name: fmt.Sprint("topic-", i), PartitionCount: 1 + i})
	}
	after.Previous = before
	text := NewReport([]*cluster.Document{after}, nil).Markdown()
	for _, want := range []string{
		"5000 added, 1 removed", "`@bus`", "````diff\n", "\n- topic zebra```\n````\n", "more do not fit here",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing", want)
		}
	}
	if len(text) > quote.MaxComment+100 {
		t.Errorf("it is %d bytes long", len(text))
	}
}

func TestClustersAndPoolsThatStartEmpty(t *testing.T) {
	deployed := func(owner, subnets, pool string) *cluster.Document {
		return &cluster.Document{
			Name: "bus", Observed: []cluster.Section{cluster.Nodes}, Nodes: []cluster.Node{{Name: pool, Managed: true}},
			Deployments: []cluster.Deployment{{Owner: owner, Immutable: map[string]cluster.Field{"subnets": {Value: subnets}}}},
		}
	}
	for want, after := range map[string]*cluster.Document{
		"-/+ cluster bus\n~ cluster bus: resource a -> b": deployed("b", "x", "all"),
		"-/+ cluster bus\n~ cluster bus: subnets x -> y":  deployed("a", "y", "all"),
		"- node all\n+ node new":                          deployed("a", "x", "new"),
		"- cluster bus\n- node all":                       {Name: "bus"},
	} {
		after.Previous = deployed("a", "x", "all")
		var lines []string
		for _, change := range Changes(after) {
			lines = append(lines, change.Line(true))
		}
		if got := strings.Join(lines, "\n"); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestACLsThatOneSideLacksAreNotCompared(t *testing.T) {
	before := &cluster.Document{Observed: []cluster.Section{cluster.Partitions, cluster.ACLs}, ACLs: []cluster.ACL{{}}}
	after := &cluster.Document{Observed: []cluster.Section{cluster.Partitions}, Previous: before}
	if got := NewReport([]*cluster.Document{after}, nil); len(got.Errors) != 1 || len(got.Clusters) > 0 {
		t.Errorf("%+v", got)
	}
}
