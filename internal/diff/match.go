// Package diff matches two sets of documents, and lists what changed. It knows which cluster became which, which topics
// only moved, and which resources only changed their names. It gives no verdict.
package diff

import (
	"maps"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
)

// Pair is one cluster before and after a change. Before is nil if the cluster is new, and After if it is gone.
type Pair struct{ Before, After *cluster.Document }

// Match pairs the clusters before a change with those after it. configured are the cluster names in kafvet's config.
//
// It modifies the earlier documents so that each can be compared with its successor. Each takes its successor's name,
// and gains the topics whose files have merely moved into that cluster.
func Match(before, after []*cluster.Document, configured []string) []Pair {
	pairs := make([]Pair, len(after))
	for i, doc := range after {
		pairs[i].After = doc
	}
	unmatched := slices.Clone(before)
	// The strongest evidence comes first. Matching by content finds a folder that has moved.
	for _, score := range []scorer{
		sameNameAndFiles,
		inOneEnvironment(sharedFiles),
		exceptPlans(sameName),
		sameClusterID,
		exceptPlans(inOneEnvironment(sharedContent)),
		exceptPlans(intoEnvironment(sharedContent)),
		exceptPlans(renamedEnvironment),
	} {
		for i, pair := range pairs {
			if pair.Before != nil {
				continue
			}
			if best := bestMatch(unmatched, pair.After, keepConfiguredApart(score, configured)); best >= 0 {
				pairs[i].Before = unmatched[best]
				pairs[i].Before.Rename(pair.After.Name)
				unmatched = slices.Delete(unmatched, best, best+1)
			}
		}
	}
	for _, gone := range unmatched {
		pairs = append(pairs, Pair{Before: gone})
	}
	followMoves(pairs, configured)
	return pairs
}

// MatchAny is [Match] for inputs that the user chose to compare. If each side has one cluster, those are a pair.
func MatchAny(before, after []*cluster.Document, configured []string) []Pair {
	if len(before) != 1 || len(after) != 1 {
		return Match(before, after, configured)
	}
	before[0].Rename(after[0].Name)
	return []Pair{{before[0], after[0]}}
}

// scorer says how much evidence there is that two documents are one cluster.
type scorer func(before, after *cluster.Document) int

// exceptPlans gives no score to a document that brings its own Previous, as a Terraform plan does. Such a document did
// not replace another folder's cluster, however alike they are.
func exceptPlans(score scorer) scorer {
	return func(before, after *cluster.Document) int {
		if after.Previous != nil {
			return 0
		}
		return score(before, after)
	}
}

// inOneEnvironment gives no score to clusters of different environments. Those look alike, as they share their files
// and most of their topics.
func inOneEnvironment(score scorer) scorer {
	return func(before, after *cluster.Document) int {
		if before.Environment != after.Environment {
			return 0
		}
		return score(before, after)
	}
}

// intoEnvironment scores only a cluster that had no environment, against one that is now deployed in one. It gives no
// score if the earlier cluster's chart or kustomization still exists, as that has then lost what it deployed.
func intoEnvironment(score scorer) scorer {
	return func(before, after *cluster.Document) int {
		if before.Environment != "" || before.RenderedFrom != nil || after.Environment == cluster.Unlisted {
			return 0
		}
		return score(before, after)
	}
}

// renamedEnvironment matches an environment whose file is gone with another that deploys exactly the same. One name
// must be a prefix of the other: prod may become production, but not qa.
func renamedEnvironment(before, after *cluster.Document) int {
	isNamed := func(doc *cluster.Document) bool { return doc.Environment != "" && doc.Environment != cluster.Unlisted }
	if !isNamed(before) || !isNamed(after) || before.RenderedFrom != nil {
		return 0
	}
	oldName, newName := before.Environment, after.Environment
	if !strings.HasPrefix(oldName, newName) && !strings.HasPrefix(newName, oldName) {
		return 0
	}
	earlier, later := *before, *after
	earlier.Name = later.Name
	later.Previous = &earlier
	if Changes(&later) != nil {
		return 0
	}
	return 1
}

// keepConfiguredApart lets a configured cluster match only one with its name or its cluster id, as the config gives it
// the same name on both sides.
func keepConfiguredApart(score scorer, configured []string) scorer {
	return func(before, after *cluster.Document) int {
		if before.Name != after.Name && sameClusterID(before, after) == 0 && slices.Contains(configured, before.Name) {
			return 0
		}
		return score(before, after)
	}
}

// bestMatch returns the index of the candidate with the highest score above zero, or -1.
func bestMatch(candidates []*cluster.Document, doc *cluster.Document, score scorer) int {
	best, highest := -1, 0
	for i, candidate := range candidates {
		if n := score(candidate, doc); n > highest {
			best, highest = i, n
		}
	}
	return best
}

func sameName(a, b *cluster.Document) int {
	if a.Name != b.Name {
		return 0
	}
	return 1
}

func sameClusterID(a, b *cluster.Document) int {
	if a.Kafka.ClusterID == "" || a.Kafka.ClusterID != b.Kafka.ClusterID {
		return 0
	}
	return 1
}

func sameNameAndFiles(a, b *cluster.Document) int {
	if a.Name != b.Name {
		return 0
	}
	return sharedFiles(a, b)
}

// sharedFiles counts the topics, nodes and other resources that two clusters have under one name in one file.
func sharedFiles(a, b *cluster.Document) (shared int) {
	theirs := declarations(b)
	for declaration := range declarations(a) {
		if theirs[declaration] {
			shared++
		}
	}
	return shared
}

type declaration struct{ file, name string }

func declarations(doc *cluster.Document) map[declaration]bool {
	set := map[declaration]bool{}
	for _, node := range doc.Nodes {
		if node.File != "" {
			set[declaration{node.File, node.Name}] = true
		}
	}
	for _, acl := range doc.ACLs {
		if acl.Declared.File != "" {
			set[declaration{acl.Declared.File, acl.Principal}] = true
		}
	}
	for _, d := range doc.Deployments {
		set[declaration{d.File, d.Owner}] = true
	}
	for _, topic := range doc.Topics {
		if topic.Declared != nil {
			set[declaration{topic.Declared.File, topic.Name}] = true
		}
	}
	return set
}

// sharedContent counts what two clusters share: topics, ACLs, nodes with the same name or config, and clients and
// logging configs that have only moved.
func sharedContent(a, b *cluster.Document) (shared int) {
	if isRunning(a) && isRunning(b) {
		return 0 // any two have a node 1, and Kafka's own topics
	}
	names := topicNames(a)
	for _, topic := range b.Topics {
		if names[topic.Name] {
			shared++
		}
	}
	for _, node := range b.Nodes {
		if slices.ContainsFunc(a.Nodes, func(old cluster.Node) bool {
			return old.Name == node.Name || maps.EqualFunc(old.Config, node.Config, cluster.Value.Equal)
		}) {
			shared++
		}
	}
	return shared + len(b.ACLs) - countACLs(aclsOnlyIn(b, a, Added)) + len(movedFiles(a, b))
}

// topicNames returns the set of a document's topic names. The document may be nil.
func topicNames(doc *cluster.Document) map[string]bool {
	names := map[string]bool{}
	if doc != nil {
		for i := range doc.Topics {
			names[doc.Topics[i].Name] = true
		}
	}
	return names
}
