package cluster

import "testing"

func TestGapBehind(t *testing.T) {
	topic := func(name string) Resource { return Resource{KindTopic, name} }
	node, whole := Resource{KindNode, "1"}, Resource{KindCluster, "prod"}
	doc := Document{Name: "prod", Gaps: []Gap{
		{Resource: topic("orders"), Key: "a", Reason: "its key"},
		{Resource: topic("orders"), Reason: "its config"},
		{Resource: whole, Key: "b", Reason: "the default"},
		{Resource: node, Section: LogDirs, Reason: "a section"},
	}}
	for _, c := range []struct {
		resource  Resource
		key, want string
	}{
		{topic("orders"), "a", "its key"},
		{topic("orders"), "b", "its config"},
		{topic("refunds"), "b", "the default"},
		{topic("refunds"), "a", ""},
		{node, "b", ""}, // a node inherits nothing, and a section's gap hides no setting
	} {
		if gap, ok := doc.GapIndex().Behind(c.resource, c.key); gap.Reason != c.want || ok != (c.want != "") {
			t.Errorf("%s of %s: got %q and %v, want %q", c.key, c.resource, gap.Reason, ok, c.want)
		}
	}
}

func TestFailuresListsEachFailedReadOnce(t *testing.T) {
	doc := Document{Gaps: []Gap{
		{Section: Topics, Cause: Unreadable, Reason: "refused"},
		{Cause: Unknowable, Reason: "a template"},
		{Cause: Withheld, Reason: "a secret"},
		{Cause: ControllerUnseen, Reason: "no controller"},
		{Cause: Unreadable, Reason: "denied"},
		{Section: Nodes, Cause: Unreadable, Reason: "refused"},
	}}
	wantEqual(t, doc.Failures(), []string{"refused", "denied"})
}
