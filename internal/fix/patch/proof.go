package patch

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/internal/fix"
	"github.com/kafvet/kafvet/internal/fix/edit"
)

const (
	defaultReplicasKey = "default.replication.factor"
	offsetsReplicasKey = "offsets.topic.replication.factor"
	// noCluster is the cluster index of a fault that belongs to no single cluster.
	noCluster = -1
)

// fault is a reason not to make some edits. Its other fields help [blame] to tell which edits caused it.
type fault struct {
	reason string
	// cluster is an index of [Loaded.Clusters], and where is that cluster in words.
	cluster  int
	where    string
	resource cluster.Resource
	key      string
	// goal is set if the fault is that this finding is not mended.
	goal *fix.Finding
	// noEffect means that the goal's edit did not reach Kafka.
	noEffect bool
}

// explain describes the fault. It names the cluster and the topic, unless the candidate's own findings already do.
func (f *fault) explain(c *candidate) string {
	if at := slices.IndexFunc(c.edits, func(e edit.Edit) bool { return e.DefaultOf != "" }); f.noEffect && at >= 0 {
		return edit.VariableError(c.edits[at].DefaultOf).Error()
	}
	var place []string
	if f.where != "" && !slices.ContainsFunc(c.goals, func(g goal) bool { return g.cluster == f.cluster }) {
		place = append(place, "in "+f.where)
	}
	isOwn := len(c.goals) == 1 && c.goals[0].Resource == f.resource
	if f.resource.Kind == cluster.KindTopic && !isOwn {
		place = append(place, "for "+f.resource.String())
	}
	if place == nil {
		return f.reason
	}
	return strings.Join(place, ", ") + ", " + f.reason
}

// prove loads the inputs with some candidates' edits, and returns all that is wrong with the result.
func (p *planner) prove(ctx context.Context, candidates []*candidate) (*Loaded, []fault, error) {
	before := p.loaded
	after, err := p.Load(ctx, p.files.contentWith(editsOf(candidates)), before)
	if err != nil {
		return nil, nil, err
	}
	if len(after.Failures) > len(before.Failures) {
		at := slices.IndexFunc(after.Failures, func(f string) bool { return !slices.Contains(before.Failures, f) })
		reason := "the edited files would not load: " + after.Failures[max(at, 0)]
		return after, []fault{{cluster: noCluster, reason: reason}}, nil
	}
	if !slices.EqualFunc(before.Clusters, after.Clusters, func(a, b Cluster) bool { return a.ID == b.ID }) {
		return after, []fault{{cluster: noCluster, reason: "the edit would change which clusters there are"}}, nil
	}

	goals, wantedKeys := map[int][]goal{}, map[string]bool{}
	for _, c := range candidates {
		for _, g := range c.goals {
			goals[g.cluster] = append(goals[g.cluster], g)
			for _, key := range g.keys() {
				wantedKeys[key] = true
			}
		}
	}
	for _, key := range slices.Collect(maps.Keys(wantedKeys)) {
		topicKey, brokerKey := catalog.Counterparts(key)
		wantedKeys[topicKey], wantedKeys[brokerKey] = true, true
	}
	var faults []fault
	for i := range after.Clusters {
		c := &comparison{index: i, before: &before.Clusters[i], after: &after.Clusters[i]}
		if c.before.Document == c.after.Document && goals[i] == nil { // its verdict was reused
			continue
		}
		if c.after.Judged, err = p.dropRequestedMinISR(ctx, c.before.Judged, c.after.Judged); err != nil {
			return nil, nil, err
		}
		c.oldHolders, c.newHolders = holdersOf(c.before.Document), holdersOf(c.after.Document)
		c.checkLimits(p.limits[i])
		c.checkCounts()
		c.checkHarms()
		c.checkMinISR()
		c.checkGoals(goals[i])
		c.checkOtherSettings(wantedKeys)
		c.checkUnknowns()
		liveFaults, err := p.harmsToRunning(ctx, c)
		if err != nil {
			return nil, nil, err
		}
		faults = slices.Concat(faults, c.faults, liveFaults)
	}
	return after, faults, nil
}

// comparison is one cluster before and after some edits.
type comparison struct {
	index                  int
	before, after          *Cluster
	oldHolders, newHolders holders
	faults                 []fault
}

func (c *comparison) add(resource cluster.Resource, key, reason string) *fault {
	where := "cluster " + c.after.ID
	c.faults = append(c.faults, fault{reason: reason, cluster: c.index, where: where, resource: resource, key: key})
	return &c.faults[len(c.faults)-1]
}

// checkCounts refuses edits that change the nodes, topics, replicas or partitions, as a file can declare such a change
// but cannot carry it out. It also refuses a higher min ISR for a topic whose replicas are not known.
func (c *comparison) checkCounts() {
	before, after := c.before.Document, c.after.Document
	sameNode := func(a, b cluster.Node) bool { return a.Name == b.Name && a.Count == b.Count }
	sameTopic := func(a, b cluster.Topic) bool { return a.Name == b.Name }
	if before.BrokerCount != after.BrokerCount || !slices.EqualFunc(before.Nodes, after.Nodes, sameNode) ||
		!slices.EqualFunc(before.Topics, after.Topics, sameTopic) {
		c.add(after.Resource(), "", "the edit would also change which nodes or topics there are")
		return
	}
	for i := range after.Topics {
		switch oldTopic, newTopic := &before.Topics[i], &after.Topics[i]; {
		case oldTopic.ReplicationFactor != newTopic.ReplicationFactor:
			c.add(newTopic.Resource(), defaultReplicasKey, "the edit would also change the declared replicas, and an existing "+
				"topic keeps those it has; first give the topic a number of its own")
		case oldTopic.PartitionCount != newTopic.PartitionCount:
			c.add(newTopic.Resource(), "", "the edit would also change the declared partitions")
		case newTopic.ReplicationFactor == 0 && newTopic.StrictestMinISR > max(oldTopic.StrictestMinISR, 1):
			c.add(newTopic.Resource(), cluster.MinISRKey, "the replicas are not known, so a higher min ISR might stop writes")
		}
	}
}

func (c *comparison) checkHarms() {
	for _, harm := range fix.Harms(c.before.Judged, c.after.Judged) {
		c.add(harm.Resource, harm.Key, describeHarm(harm))
	}
}

func describeHarm(harm fix.Harm) string {
	summary := strings.TrimSuffix(harm.Summary, ".")
	if harm.StopsWrites {
		return strings.ToLower(summary[:1]) + summary[1:] + "; first " + harm.Fix
	}
	return "the edit would fail " + harm.Rule + ": " + summary
}

// checkMinISR protects the topics that no file declares, which get the default number of replicas.
func (c *comparison) checkMinISR() {
	minISR := highestValue(c.after.Document, cluster.MinISRKey)
	if !raises(c.before.Document, c.after.Document, cluster.MinISRKey) {
		return
	}
	for _, key := range []string{defaultReplicasKey, offsetsReplicasKey} {
		if replicas := highestValue(c.after.Document, key); replicas > 0 && replicas <= minISR {
			c.add(c.after.Document.Resource(), cluster.MinISRKey, fmt.Sprintf(
				"with min ISR %d and %s=%d there is no replica to spare; first raise that", minISR, key, replicas))
		}
	}
}

// highestValue returns the highest value that a node or the topic defaults have for a key, or 0.
func highestValue(doc *cluster.Document, key string) int64 {
	most, _ := doc.TopicDefaults[key].Int()
	for i := range doc.Nodes {
		n, _ := doc.Nodes[i].Config[key].Int()
		most = max(most, n)
	}
	return most
}

// raises reports whether some node, or the topic defaults, have a higher value afterwards.
func raises(before, after *cluster.Document, key string) bool {
	isHigher := func(oldConfig, newConfig cluster.Config) bool {
		old, _ := oldConfig[key].Int()
		n, _ := newConfig[key].Int()
		return n > max(old, 1)
	}
	risesOnNode := func(n cluster.Node) bool {
		old := before.Node(n.Name)
		return old != nil && isHigher(old.Config, n.Config)
	}
	return isHigher(before.TopicDefaults, after.TopicDefaults) || slices.ContainsFunc(after.Nodes, risesOnNode)
}

func (c *comparison) checkGoals(goals []goal) {
	remaining := map[string]bool{}
	for _, f := range c.after.Findings {
		remaining[f.Fingerprint] = true
	}
	notInForce := func(change fix.Change) bool {
		return !c.newHolders[change.Resource].config[holderKey(change)].Equal(change.Value)
	}
	for _, g := range goals {
		switch {
		case remaining[g.Fingerprint], slices.ContainsFunc(g.Remedy.Changes, notInForce):
			f := c.add(g.Resource, g.Key, "an edit there does not give Kafka the value")
			f.goal, f.noEffect = g.Finding, true
		case g.Remedy.Rename != "":
			if reason := c.whyNotRename(g, remaining); reason != "" {
				c.add(g.Resource, g.Key, reason).goal = g.Finding
			}
		}
	}
}

// checkOtherSettings finds settings that change along with a wanted one, as when two settings read the same variable.
func (c *comparison) checkOtherSettings(wanted map[string]bool) {
	var changed []fault
	for resource, h := range c.newHolders {
		for key, origin := range h.origins {
			isWanted := wanted[key] || wanted[origin.Key]
			if isInFile(origin) && !isWanted && !h.config[key].Equal(c.oldHolders[resource].config[key]) {
				changed = append(changed, fault{resource: resource, key: key})
			}
		}
	}
	slices.SortFunc(changed, func(a, b fault) int {
		return cmp.Or(cmp.Compare(a.resource.String(), b.resource.String()), cmp.Compare(a.key, b.key))
	})
	for _, f := range changed {
		c.add(f.resource, f.key, "the edit would also change "+f.key)
	}
}

func (c *comparison) checkUnknowns() {
	known := map[fix.Unknown]bool{} // without their reasons, which may name a line that has moved
	for _, u := range c.before.Unknown {
		known[fix.Unknown{Rule: u.Rule, Resource: u.Resource}] = true
	}
	for _, u := range c.after.Unknown {
		if !known[fix.Unknown{Rule: u.Rule, Resource: u.Resource}] {
			c.add(u.Resource, "", "the edit would leave "+u.Rule+" unknown: "+u.Reason)
		}
	}
}
