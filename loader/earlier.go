package loader

import (
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/assign"
	"github.com/kafvet/kafvet/loader/internal/format"
)

// prepareEarlier adjusts the earlier side's documents for the comparison. They lack what was broken then, so everything
// that is wrong with such a file now counts as new. What cannot be read now is removed from them, because it is not
// known to be gone.
func (c *comparison) prepareEarlier() {
	lost := c.now.tree.NewPathSet(c.lostFiles()...)
	deployed := c.deployedTopics()
	for i, doc := range c.earlier.docs {
		if isState(c.earlier.clusters[i]) {
			continue
		}
		doc.Previous = nil // a Terraform plan sets it
		c.followEnvironment(doc, c.earlier.clusters[i])
		doc.Topics = slices.DeleteFunc(doc.Topics, func(t cluster.Topic) bool {
			isLeftover := doc.Environment == cluster.Unlisted && deployed[t.Name]
			return isLeftover || t.Declared != nil && lost.Covers(t.Declared.File)
		})
		doc.Nodes = slices.DeleteFunc(doc.Nodes, func(n cluster.Node) bool { return lost.Covers(n.File) })
		doc.Deployments = slices.DeleteFunc(doc.Deployments, func(d cluster.Deployment) bool { return lost.Covers(d.File) })
		doc.ACLs = slices.DeleteFunc(doc.ACLs, func(acl cluster.ACL) bool { return lost.Covers(acl.Declared.File) })
	}
	c.applyLifecycles()
}

// lostFiles returns the files that are broken now, and the templates that no longer render. Each has an error.
func (c *comparison) lostFiles() (files []string) {
	for path, input := range c.now.reading.Inputs {
		wasRendered := orEmpty(c.earlier.reading.Inputs[path]).State == format.Rendered
		if input.State == format.Broken || input.State == format.Unsupported && !input.Idle && wasRendered {
			files = append(files, path)
		}
	}
	return files
}

// deployedTopics returns the topics that an environment deploys on both sides, and that no unlisted file declares any
// more. An unlisted file that declared such a topic before was only a leftover.
func (c *comparison) deployedTopics() map[string]bool {
	names := func(l *loadedTree, unlisted bool) map[string]bool {
		names := map[string]bool{}
		for _, env := range l.reading.Environments {
			for _, topic := range env.Topics {
				names[topic.Name] = names[topic.Name] || env.Unlisted == unlisted
			}
		}
		return names
	}
	deployed, now, unlisted := names(c.earlier, false), names(c.now, false), names(c.now, true)
	for name, was := range deployed {
		deployed[name] = was && now[name] && !unlisted[name]
	}
	return deployed
}

// followEnvironment gives an earlier document the name that its environment has now. A name may get longer to differ
// from a new environment's, and a base turns into the first overlay that includes it.
//
// It keeps RenderedFrom only if the environment still exists in its own right, in which case no other can have replaced
// it.
func (c *comparison) followEnvironment(doc *cluster.Document, earlier *assign.Cluster) {
	renderedFrom := doc.RenderedFrom
	doc.RenderedFrom = nil
	at := slices.IndexFunc(earlier.Environments, func(env format.Environment) bool {
		return env.Name == earlier.Environment
	})
	if at < 0 || !c.samePaths {
		return
	}
	old := earlier.Environments[at]
	wasRendered := orEmpty(c.earlier.reading.Inputs[old.File]).State == format.Rendered
	if _, err := c.now.tree.Stat(old.File); err == nil && wasRendered {
		doc.RenderedFrom = renderedFrom
	}
	for _, env := range slices.Backward(c.now.reading.Environments) {
		switch {
		case env.Unlisted || env.Cluster != old.Cluster:
		case env.File == old.File:
			doc.Environment, doc.RenderedFrom = env.Name, renderedFrom
			return
		case slices.Contains(env.Uses, old.File) && env.Values == nil:
			doc.Environment = env.Name
		}
	}
}
