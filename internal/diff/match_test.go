package diff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kafvet/kafvet/cluster"
)

// document returns a cluster of topics, each written as "name file".
func document(name string, topics ...string) *cluster.Document {
	doc := &cluster.Document{Name: name}
	for _, topic := range topics {
		name, file, _ := strings.Cut(topic, " ")
		declared := &cluster.Declaration{Position: cluster.Position{File: file}}
		doc.Topics = append(doc.Topics, cluster.Topic{Name: name, Declared: declared})
	}
	return doc
}

func summary(doc *cluster.Document) string {
	if doc == nil {
		return "none"
	}
	var topics []string
	for _, topic := range doc.Topics {
		topics = append(topics, topic.Name)
	}
	return fmt.Sprint(doc.Name, topics)
}

func TestMatch(t *testing.T) {
	type docs = []*cluster.Document
	for name, c := range map[string]struct {
		before, after docs
		configured    []string
		want          []string
	}{
		"a folder that moves": {
			before: docs{document("a", "x a/t.yaml")}, after: docs{document("b", "x b/t.yaml")},
			want: []string{"b[x] -> b[x]"},
		},
		"files outrank names": {
			before: docs{document("bus", "x prod/t.yaml")},
			after:  docs{document("bus", "x dev/t.yaml"), document("prod bus", "x prod/t.yaml")},
			want:   []string{"none -> bus[x]", "prod bus[x] -> prod bus[x]"},
		},
		"a cluster that goes": {
			before: docs{document("a", "x a/t.yaml"), document("b", "y b/t.yaml")}, after: docs{document("a", "x a/t.yaml")},
			want: []string{"a[x] -> a[x]", "b[y] -> none"},
		},
		"a topic that moves to another folder": {
			before: docs{document("a", "x a/x.yaml", "y a/y.yaml")},
			after:  docs{document("a", "x a/x.yaml"), document("b", "y b/y.yaml")},
			want:   []string{"a[x] -> a[x]", "b[y] -> b[y]"},
		},
		"a topic that moves to another Terraform state": {
			before: docs{document("a", "x a/x.tf", "y a/y.tf")},
			after:  docs{document("a", "x a/x.tf"), document("b", "y b/y.tf")},
			want:   []string{"a[x y] -> a[x]", "none -> b[y]"},
		},
		"a topic that moves to another configured cluster": {
			before: docs{document("a", "x a/x.yaml", "y a/y.yaml")},
			after:  docs{document("a", "x a/x.yaml"), document("b", "y b/y.yaml")}, configured: []string{"a", "b"},
			want: []string{"a[x y] -> a[x]", "none -> b[y]"},
		},
		"the only topic of a configured cluster moves to another": {
			before: docs{document("a", "y a/y.yaml")}, after: docs{document("b", "y b/y.yaml")}, configured: []string{"a", "b"},
			want: []string{"none -> b[y]", "a[y] -> none"},
		},
		"a topic that leaves a configured cluster's paths": {
			before: docs{document("a", "y a/y.yaml")}, after: docs{document("old", "y old/y.yaml")}, configured: []string{"a"},
			want: []string{"none -> old[y]", "a[y] -> none"},
		},
		"a shared file is no sign that two configured clusters are one": {
			before: docs{document("a", "x shared/x.yaml", "y a/y.yaml")},
			after:  docs{document("b", "x shared/x.yaml")}, configured: []string{"a", "b"},
			want: []string{"none -> b[x]", "a[x y] -> none"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, pair := range Match(c.before, c.after, c.configured) {
				got = append(got, summary(pair.Before)+" -> "+summary(pair.After))
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestRenamed(t *testing.T) {
	acks := cluster.Config{"acks": cluster.ValueOf("all")}
	before := &cluster.Document{
		Nodes:   []cluster.Node{{Name: "old.properties"}},
		Clients: []cluster.Client{{Name: "a:producer", Config: acks}, {Name: "changed:producer", Config: acks}},
	}
	after := &cluster.Document{
		Nodes:   []cluster.Node{{Name: "new.properties"}},
		Clients: []cluster.Client{{Name: "b:producer", Config: acks}, {Name: "other:producer"}},
	}
	want := map[cluster.Resource]cluster.Resource{
		before.Nodes[0].Resource():   after.Nodes[0].Resource(),
		before.Clients[0].Resource(): after.Clients[0].Resource(),
	}
	if diff := cmp.Diff(want, Renamed(before, after)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
