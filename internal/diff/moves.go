package diff

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
)

// topicKey tells a declared topic from others of the same name. A key with no file matches the topic in any file.
type topicKey struct{ name, owner, cluster, file string }

func keyAnywhere(t cluster.Topic) topicKey {
	return topicKey{t.Name, t.Declared.Owner, t.Declared.Cluster, ""}
}

func keyInFile(t cluster.Topic) topicKey {
	return topicKey{t.Name, t.Declared.Owner, t.Declared.Cluster, t.Declared.File}
}

// followMoves finds the topics whose files have only moved, and gives each to the earlier side of the pair that now has
// it. Such a topic is then neither removed nor added.
func followMoves(pairs []Pair, configured []string) {
	isConfigured := func(p *Pair) bool { return slices.Contains(configured, cmp.Or(p.After, p.Before).Name) }
	// A folder of topics may belong to any cluster. Nodes, or a name in the config, show that a cluster is a separate one.
	isSeparate := func(p *Pair) bool { return isConfigured(p) || p.After != nil && len(p.After.Nodes) > 0 }
	arrivals := findArrivals(pairs)
	for i := range pairs {
		from := &pairs[i]
		remaining := topicNames(pairs[i].After)
		// The config says what a configured cluster has, so a topic that leaves it is deleted.
		if from.Before == nil || isConfigured(from) {
			continue
		}
		from.Before.Topics = slices.DeleteFunc(from.Before.Topics, func(t cluster.Topic) bool {
			if t.Declared == nil || remaining[t.Name] {
				return false
			}
			to := cmp.Or(arrivals[keyInFile(t)], arrivals[keyAnywhere(t)])
			if to == nil || to.After.Environment != from.Before.Environment && from.Before.Environment != cluster.Unlisted {
				return false // an environment deletes what leaves it
			}
			if arrivals[keyInFile(t)] == nil {
				// Each Terraform folder has its own state, and destroys what leaves it.
				if isSeparate(from) && isSeparate(to) || isTerraform(t.Declared.File) {
					return false
				}
				delete(arrivals, keyAnywhere(t))
			}
			handOver(t, from.Before, to)
			return true
		})
	}
}

func isTerraform(file string) bool {
	return slices.Contains([]string{".tf", ".tfvars", ".tofu"}, path.Ext(strings.TrimSuffix(file, ".json")))
}

// findArrivals returns, for each topic that is new in a cluster, that cluster's pair.
func findArrivals(pairs []Pair) map[topicKey]*Pair {
	arrivals := map[topicKey]*Pair{}
	var earlier []cluster.Topic
	for i, pair := range pairs {
		if pair.Before != nil {
			earlier = append(earlier, pair.Before.Topics...)
		}
		if pair.After == nil || pair.After.Previous != nil { // a plan's new topics are created, not moved
			continue
		}
		had := topicNames(pair.Before)
		for _, t := range pair.After.Topics {
			if t.Declared != nil && !had[t.Name] {
				arrivals[keyInFile(t)], arrivals[keyAnywhere(t)] = &pairs[i], &pairs[i]
			}
		}
	}
	// If a topic arrives with its file unchanged, no topic from another folder can have moved there.
	for _, t := range earlier {
		if t.Declared != nil && arrivals[keyInFile(t)] != nil {
			delete(arrivals, keyAnywhere(t))
		}
	}
	return arrivals
}

// handOver adds an earlier topic, with its lines, to the earlier side of another pair.
func handOver(t cluster.Topic, from *cluster.Document, to *Pair) {
	if to.Before == nil {
		to.Before = new(*from)
		to.Before.Topics, to.Before.Lines, to.Before.Nodes, to.Before.Deployments, to.Before.ACLs = nil, nil, nil, nil, nil
		to.Before.Rename(to.After.Name)
	}
	to.Before.Topics = append(to.Before.Topics, t)
	for _, line := range from.Lines {
		if line.Topic == t.Name {
			to.Before.Lines = append(to.Before.Lines, line)
		}
	}
}
