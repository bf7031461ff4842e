package loader

import (
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/diff"
	"github.com/kafvet/kafvet/loader/internal/assign"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/resolve"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// comparison is the two sides of a change.
type comparison struct {
	now, earlier *loadedTree
	review       *cluster.Review
	// samePaths means that a file has the same path on both sides. mount is set if a mount makes that so.
	samePaths bool
	mount     *source.Mount
}

// isState reports whether a cluster is running, or is a snapshot or saved output of a running one. Any other cluster is
// declared in files.
func isState(c *assign.Cluster) bool { return c.Snapshot != nil || c.Outputs != nil || c.Live != nil }

func isDeclared(c *assign.Cluster) bool { return !isState(c) }

// docsOf returns the documents of the clusters that pass a test.
func (l *loadedTree) docsOf(test func(*assign.Cluster) bool) (docs []*cluster.Document) {
	for i, c := range l.clusters {
		if test(c) {
			docs = append(docs, l.docs[i])
		}
	}
	return docs
}

// run sets the Previous of each document, and adds a document for each cluster that is gone.
func (c *comparison) run() {
	c.now.errs = append(c.now.errs, c.changesToUnread()...)
	c.prepareEarlier()
	states, declared := c.now.docsOf(isState), c.now.docsOf(isDeclared)
	var docs []*cluster.Document
	for _, pair := range c.match() {
		if doc := c.join(pair); doc != nil {
			doc.Review = c.review
			docs = append(docs, doc)
		}
	}
	for _, doc := range states {
		if c.now.isChange && doc.Has(cluster.Partitions) {
			resolve.ApplyChangedDefaults(doc, declared)
		}
	}
	c.now.docs = docs
}

// match pairs the documents of the two sides. It pairs files with files and states with states, unless the user is
// comparing one kind with the other.
func (c *comparison) match() []diff.Pair {
	var configured []string
	for _, entry := range c.now.configured {
		configured = append(configured, entry.Name)
	}
	declaredBefore, declared := c.earlier.docsOf(isDeclared), c.now.docsOf(isDeclared)
	if c.mixesKinds() {
		pairs := diff.MatchAny(c.earlier.docs, c.now.docs, configured)
		// A running cluster may be only one of many that the earlier side has, and files need not declare everything
		// that runs.
		return slices.DeleteFunc(pairs, func(p diff.Pair) bool {
			return p.After == nil && (c.now.Live != nil || (declared != nil && p.Before.Has(cluster.Partitions)))
		})
	}
	if c.samePaths {
		return append(c.matchStates(configured), diff.Match(declaredBefore, declared, configured)...)
	}
	return append(c.matchStates(configured), diff.MatchAny(declaredBefore, declared, configured)...)
}

// mixesKinds reports whether there are no files to compare with files, so that any cluster may be paired with any
// other.
func (c *comparison) mixesKinds() bool {
	if !c.samePaths {
		return c.earlier.docsOf(isDeclared) == nil || c.now.docsOf(isDeclared) == nil
	}
	only := func(l *loadedTree, test func(*assign.Cluster) bool) bool {
		return len(l.docs) > 0 && len(l.docsOf(test)) == len(l.docs)
	}
	filesAfterStates := only(c.earlier, isState) && only(c.now, isDeclared)
	statesAfterFiles := only(c.earlier, isDeclared) && only(c.now, isState)
	return c.mount != nil && c.now.Live == nil && (filesAfterStates || statesAfterFiles)
}

// matchStates pairs snapshots and saved output. In a review of git history, saved output is only evidence, so it is not
// compared, and deleting a snapshot's file does not delete its cluster.
func (c *comparison) matchStates(configured []string) []diff.Pair {
	inGit := c.review.Since != ""
	isComparable := func(cl *assign.Cluster) bool { return cl.Snapshot != nil || (cl.Outputs != nil && !inGit) }
	fileIsGone := c.earlier.docsOf(func(cl *assign.Cluster) bool {
		return inGit && cl.Snapshot != nil && orEmpty(c.now.reading.Inputs[cl.Snapshots[0].File]).State != format.Judged
	})
	pairs := diff.MatchAny(c.earlier.docsOf(isComparable), c.now.docsOf(isComparable), configured)
	pairs = slices.DeleteFunc(pairs, func(p diff.Pair) bool {
		return p.After == nil && slices.Contains(fileIsGone, p.Before)
	})
	for _, doc := range c.now.docsOf(func(cl *assign.Cluster) bool { return isState(cl) && !isComparable(cl) }) {
		pairs = append(pairs, diff.Pair{After: doc})
	}
	return pairs
}

// join returns the document that stands for a pair, or nil if there is nothing to review in it.
func (c *comparison) join(pair diff.Pair) *cluster.Document {
	before, after := pair.Before, pair.After
	switch {
	case after == nil && !hasContent(before):
		return nil
	case after == nil:
		after = absentDocument(before)
	case after.Previous != nil:
		addToPlan(after.Previous, before)
		return after
	case len(after.Observed) == 0 && len(after.Failures()) > 0: // it did not answer
		return after
	case before == nil && after.Has(cluster.ACLs) && !after.Has(cluster.Partitions): // a new cluster: all its ACLs are new
		before = absentDocument(after)
	case before == nil:
		return after
	}
	diff.DropUnseen(before, after)
	c.locateRemoved(before, after)
	after.Previous = before
	return after
}

// locateRemoved points whatever the change removes at the real path of its file on the earlier side, and not at the
// mounted path.
func (c *comparison) locateRemoved(before, after *cluster.Document) {
	if c.mount == nil || before.Has(cluster.Partitions) {
		return
	}
	remaining := map[string]bool{}
	for i := range after.Topics {
		remaining[after.Topics[i].Name] = true
	}
	for _, topic := range before.Topics {
		if topic.Declared != nil && !remaining[topic.Name] {
			topic.Declared.File = c.earlierPath(topic.Declared.File)
		}
	}
	for i, node := range before.Nodes {
		if node.File != "" && after.Node(node.Name) == nil {
			before.Nodes[i].File = c.earlierPath(node.File)
			if node.Replicas != nil {
				before.Nodes[i].Replicas = new(*node.Replicas)
				before.Nodes[i].Replicas.File = c.earlierPath(node.Replicas.File)
			}
		}
	}
	kept := map[cluster.ACL]bool{}
	for _, acl := range after.ACLs {
		kept[withoutPosition(acl)] = true
	}
	for i, acl := range before.ACLs {
		if acl.Declared.File != "" && !kept[withoutPosition(acl)] {
			before.ACLs[i].Declared.File = c.earlierPath(acl.Declared.File)
		}
	}
	if after.Deployments == nil {
		for i, d := range before.Deployments {
			before.Deployments[i].File = c.earlierPath(d.File)
		}
	}
}

func withoutPosition(acl cluster.ACL) cluster.ACL {
	acl.Declared = cluster.Position{}
	return acl
}

// addToPlan adds the topics that the cluster's other files had to the state that a Terraform plan starts from. It
// ignores the earlier version of the plan file, which is not part of the change.
func addToPlan(start, earlier *cluster.Document) {
	if earlier == nil {
		return
	}
	names, plans := map[string]bool{}, map[string]bool{}
	for _, topic := range start.Topics {
		names[topic.Name], plans[topic.Declared.File] = true, true
	}
	for _, topic := range earlier.Topics {
		if topic.Declared != nil && !names[topic.Name] && !plans[topic.Declared.File] {
			start.Topics = append(start.Topics, topic)
		}
	}
}

func hasContent(doc *cluster.Document) bool {
	return len(doc.Topics)+len(doc.Nodes)+len(doc.Deployments)+len(doc.ACLs) > 0
}

// absentDocument returns the document of a cluster for the side of a change that does not have it.
func absentDocument(doc *cluster.Document) *cluster.Document {
	return &cluster.Document{
		Name: doc.Name, Environment: doc.Environment, FormerNames: doc.FormerNames,
		CollectedAt: doc.CollectedAt, Profile: doc.Profile, Absent: true,
		Observed: []cluster.Section{cluster.Lines, cluster.Topics},
		Lines:    []cluster.Line{}, Topics: []cluster.Topic{}, Gaps: []cluster.Gap{},
	}
}
