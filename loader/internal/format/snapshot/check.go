package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/internal/sections"
)

// check rejects a document with a missing field that a rule could mistake for good news. Where a missing field is valid
// by itself, the fields derived from it may still show that it was lost.
func check(doc *cluster.Document) error {
	if doc == nil || doc.Name == "" || doc.CollectedAt.IsZero() {
		return errors.New("a cluster has no name or no collected_at")
	}
	if err := cmp.Or(checkKeywords(doc), checkSections(doc)); err != nil {
		return err
	}
	if _, err := catalog.ParseVersion(doc.Kafka.Version); err != nil && doc.Has(cluster.Nodes) {
		return fmt.Errorf("kafka.version of cluster %s: %w", doc.Name, err)
	}
	setsRoles := func(n cluster.Node) bool { return len(n.Config["process.roles"].List()) > 0 }
	if doc.Kafka.Mode == "" && slices.ContainsFunc(doc.Nodes, setsRoles) {
		return fmt.Errorf("cluster %s needs a kafka.mode, as its nodes set process.roles", doc.Name)
	}
	c := checker{Document: doc, gaps: doc.GapIndex()}
	c.nodes()
	c.releases()
	c.upgrade()
	c.topics()
	c.lines()
	c.acls()
	c.scramUsers()
	c.quotas()
	c.groups()
	c.clients()
	c.logging()
	c.logEvents()
	return c.err
}

// checkKeywords rejects a misspelt mode or profile, to which some rules would not apply.
func checkKeywords(doc *cluster.Document) error {
	if !slices.Contains([]cluster.Mode{"", cluster.KRaft, cluster.ZooKeeper}, doc.Kafka.Mode) {
		return fmt.Errorf("kafka.mode of cluster %s is %q, and must be kraft or zookeeper", doc.Name, doc.Kafka.Mode)
	}
	if !slices.Contains([]cluster.Profile{"", cluster.Production, cluster.Development}, doc.Profile) {
		return fmt.Errorf("the profile of cluster %s is %q, and must be production or development", doc.Name, doc.Profile)
	}
	return nil
}

func checkSections(doc *cluster.Document) error {
	wrong := sections.Mismatched(doc)
	if doc.Has(cluster.Nodes) && len(doc.Nodes) == 0 {
		wrong = []cluster.Section{cluster.Nodes}
	}
	if len(wrong) > 0 {
		return fmt.Errorf("cluster %s must both have %s and list it under observed, or neither", doc.Name, wrong[0])
	}
	return nil
}

// checker checks a document's sections, and keeps the error for the first thing that is missing.
type checker struct {
	*cluster.Document
	gaps cluster.GapIndex
	err  error
}

func (c *checker) need(has bool, kind, name, what string) {
	if !has && c.err == nil {
		c.err = fmt.Errorf("%s %q of cluster %s needs %s", kind, name, c.Name, what)
	}
}

func (c *checker) hasGap(resource cluster.Resource, key string) bool {
	_, ok := c.gaps.Behind(resource, key)
	return ok
}

func allSet(fields ...string) bool { return !slices.Contains(fields, "") }

func (c *checker) nodes() {
	for _, n := range c.Nodes {
		if (n.Name == "" || len(n.Roles) == 0) && c.err == nil {
			c.err = fmt.Errorf("a node of cluster %s has no name or no roles", c.Name)
		}
		c.need(n.ID != nil || n.State == "" && n.Load == nil, "node", n.Name, "an id")
		c.need(n.State != "" || n.Load == nil || n.Load.Replicas == 0, "node", n.Name, "a state, as it holds replicas")
	}
	if c.Quorum != nil && c.Quorum.Leader != nil {
		c.need(!c.voterLacksID(), "the quorum", c.Name, "an id for each voter")
	}
}

// voterLacksID detects a missing id, which decodes as 0. Then either several voters have id 0, or voter 0 is the only
// one that is not among the nodes.
func (c *checker) voterLacksID() bool {
	others := slices.DeleteFunc(slices.Clone(c.Quorum.Voters), func(v cluster.Voter) bool { return v.ID == 0 })
	hasNoNode := func(v cluster.Voter) bool { return c.Node(strconv.Itoa(int(v.ID))) == nil }
	if zeros := len(c.Quorum.Voters) - len(others); zeros != 1 {
		return zeros > 1
	}
	return len(others) > 0 && hasNoNode(cluster.Voter{ID: 0}) && !slices.ContainsFunc(others, hasNoNode)
}

func (c *checker) releases() {
	for _, n := range c.Nodes {
		_, err := catalog.ParseVersion(n.Release)
		c.need(n.Release == "" || err == nil, "node", n.Name, "a release such as 3.9, or none")
		c.need(n.Release == "" || c.Kafka.Mode != "", "node", n.Name, "a kafka.mode, as it has a release")
	}
	if f, ok := c.Features[cluster.MetadataVersion]; ok {
		c.need(f.Level > 0, "the feature", cluster.MetadataVersion, "a level")
	}
}

func (c *checker) upgrade() {
	u := c.Upgrade
	if u == nil {
		return
	}
	_, err := catalog.ParseVersion(u.To)
	c.need(err == nil && u.Settings != nil, "the upgrade", u.To, "a release such as 4.1, and settings")
	c.need(u.Asked == (u.FloatingImage == nil), "the upgrade", u.To, "either asked or a floating_image")
	for _, s := range u.Settings {
		c.need(allSet(s.Resource.Name, string(s.Resource.Kind), string(s.Source), string(s.Problem), s.Detail),
			"the upgrade's setting", s.Key, "a resource, a source, a problem and a detail")
	}
}

func (c *checker) topics() {
	hasRacks := slices.ContainsFunc(c.Nodes, func(n cluster.Node) bool { return n.Rack != "" })
	isPartial := slices.ContainsFunc(c.Gaps, func(g cluster.Gap) bool {
		return g.Cause == cluster.Unknowable && (g.Section == cluster.Partitions || g.Section == cluster.Topics)
	})
	lacksReplicas := func(p cluster.Partition) bool { return len(p.Replicas) == 0 }
	lacksISR := func(p cluster.Partition) bool { return p.ISR == nil && p.Leader != cluster.NoLeader }
	isMoving := func(p cluster.Partition) bool { return p.Moving() }
	for i := range c.Topics {
		t := &c.Topics[i]
		need := func(has bool, what string) { c.need(has, "topic", t.Name, what) }
		onlyCounted := isPartial && t.Partitions == nil && t.PartitionCount > 0 && t.Offline == nil
		matchesObserved := t.OnlyDeclared() || onlyCounted || c.Has(cluster.Partitions) == (len(t.Partitions) > 0)
		need(t.Name != "" && matchesObserved && !slices.ContainsFunc(t.Partitions, lacksReplicas),
			"a name, and partitions with replicas if and only if observed lists partitions")
		need(!slices.ContainsFunc(t.Partitions, func(p cluster.Partition) bool { return lacksLeader(t, p) }),
			"a leader for each partition, or -1")
		need(!slices.ContainsFunc(t.Partitions, lacksISR), "an isr for each partition that has a leader")
		need(len(t.Reassigning) == 0 || slices.ContainsFunc(t.Partitions, isMoving),
			"adding or removing, as it lists partitions under reassigning")
		need(len(t.RackExposed) == 0 || hasRacks, "nodes with racks, as it lists partitions under rack_exposed")
	}
}

// lacksLeader detects a missing leader, which decodes as broker 0, from the other fields that then contradict it.
func lacksLeader(t *cluster.Topic, p cluster.Partition) bool {
	if p.Leader != 0 {
		return false
	}
	if !slices.Contains(p.Replicas, 0) || slices.Contains(t.Offline, p.ID) {
		return true
	}
	return p.Replicas[0] == 0 && slices.Contains(t.NotPreferred, p.ID)
}

func (c *checker) lines() {
	for _, l := range c.Lines {
		place := fmt.Sprintf("%s:%d", l.File, l.Line)
		need := func(has bool, what string) { c.need(has, "line", place, what) }
		switch l.Problem {
		case "":
			need(false, "a problem")
		case cluster.Invalid, cluster.InvalidLater, cluster.Unresolved, cluster.Garbled, cluster.Overruled:
			need(l.Detail != "", "a detail")
		case cluster.Misspelt, cluster.Removed, cluster.TooNew, cluster.Unread:
			need(allSet(l.Key, l.Detail), "a key and a detail")
		case cluster.TopicKey, cluster.Drifted:
			need(l.Key != "", "a key")
		case cluster.Repeated, cluster.Outranked:
			need(l.Key != "" && l.Winner != nil, "a key and a winner")
		case cluster.Contested:
			need(l.Winner != nil, "a winner")
		case cluster.Uncompared, cluster.Absent:
		}
	}
}

func (c *checker) acls() {
	for _, a := range c.ACLs {
		c.need(allSet(a.Principal, a.Permission, a.Operation, a.ResourceType, a.PatternType),
			"an ACL on", a.ResourceName, "a principal, a permission, an operation, a resource_type and a pattern_type")
		c.need(a.ResourceName != "" || a.ResourceType != "TOPIC" || a.PatternType != "LITERAL",
			"an ACL for", a.Principal, "a resource_name")
	}
}

func (c *checker) scramUsers() {
	for _, u := range c.SCRAMUsers {
		c.need(allSet(u.Name, u.Mechanism) && u.Iterations > 0, "SCRAM user", u.Name, "a name, a mechanism and iterations")
	}
}

func (c *checker) quotas() {
	incomplete := func(e cluster.QuotaEntity) bool { return e.Type == "" || e.Default == (e.Name != nil) }
	for i, q := range c.Quotas {
		c.need(len(q.Values) > 0 && len(q.Entity) > 0 && !slices.ContainsFunc(q.Entity, incomplete),
			"quota", strconv.Itoa(i+1), "values, and an entity whose parts each have a type and either a name or default")
	}
}

func (c *checker) groups() {
	derived := cluster.Document{Groups: slices.Clone(c.Groups)}
	derived.Derive()
	for i, g := range c.Groups {
		need := func(has bool, what string) { c.need(has, "group", g.Name, what) }
		fresh := &derived.Groups[i]
		lostFigure := g.Lag != nil && fresh.Lag == nil || g.Oldest != nil && fresh.Oldest == nil ||
			g.Still != nil && fresh.Still == nil || g.Lost != nil && fresh.Lost == nil
		need(!lostFigure, "the partitions and offsets from which its figures come")
		lacksMembers := g.State == cluster.GroupStable && g.Members == nil && !g.Incomplete
		need(!lacksMembers || c.hasGap(g.Resource(), cluster.MembersKey), "members, or a gap for them")
		need(g.State != "" || g.Members == nil, "a state")
		need(!slices.ContainsFunc(g.Partitions, func(p cluster.GroupPartition) bool { return p.Topic == "" }),
			"a topic for each partition")
	}
}

func (c *checker) clients() {
	for _, client := range c.Clients {
		need := func(has bool, what string) { c.need(has, "client", client.Name, what) }
		need(allSet(client.Name, string(client.Kind)) && client.Config != nil, "a name, a kind and a config")
		for _, key := range slices.Sorted(maps.Keys(client.Origins)) {
			need(!client.Config[key].IsZero() || c.hasGap(client.Resource(), key), "a value or a gap for "+key)
		}
	}
}

func (c *checker) logging() {
	for _, l := range c.Logging {
		file := cluster.Resource{Kind: cluster.KindFile, Name: l.File}
		live := l.Kind == cluster.LiveLoggers
		need := func(has bool, what string) { c.need(has, "the logging", l.File+l.Node, what) }
		need(l.Kind != "" && l.File+l.Node != "", "a kind, and a file or a node")
		need(len(l.Loggers)+len(l.Stanzas) > 0 || l.Kind == cluster.Logrotate || c.hasGap(file, ""), "loggers, or a gap")
		for _, stanza := range l.Stanzas {
			need(len(stanza.Paths) > 0 && (stanza.Method != "" || c.hasGap(file, "method")),
				"paths for each stanza, and a method or a gap")
		}
		for _, logger := range l.Loggers {
			need(logger.Name != "" && (live || logger.Line > 0), "a name for each logger, and in a file a line")
			need(live || logger.Level != "" || logger.Inherits || c.hasGap(file, "level"), "a level for each logger, or a gap")
			need(live || logger.Writes != nil || c.hasGap(file, "writes"), "writes for each logger, or a gap")
		}
	}
}

func (c *checker) logEvents() {
	for _, e := range c.LogEvents {
		c.need(e.Kind != "" && e.Count > 0 && (e.BusiestHour > 0 || e.Others),
			"log event", string(e.Kind), "a kind, a count and a busiest_hour")
	}
}
