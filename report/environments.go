package report

import (
	"slices"
	"strings"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
)

// sharedFindings says which findings a cluster has in common with other environments.
type sharedFindings struct {
	// alsoIn holds, by a finding's fingerprint, the later clusters that have the same finding.
	alsoIn map[string][]string
	// hidden counts the findings that are left out because earlier clusters show them.
	// shownIn names those clusters.
	hidden  int
	shownIn []string
}

// sameFinding is equal for findings that say the same of the same line.
type sameFinding struct {
	rule, message, fix string
	severity           audit.Severity
	resource           cluster.Resource
	location           audit.Location
}

// foldEnvironments returns copies of the clusters, in which a finding that several environments share appears only
// under the first of them.
func foldEnvironments(clusters []*clusterResult) []*clusterResult {
	if !slices.ContainsFunc(clusters, func(c *clusterResult) bool { return c.Environment != "" }) {
		return clusters
	}
	type shown struct {
		in          *clusterResult
		fingerprint string
	}
	first := map[sameFinding]shown{}
	folded := make([]*clusterResult, len(clusters))
	for i, whole := range clusters {
		c := new(*whole)
		c.findings = nil
		c.alsoIn = map[string][]string{}
		folded[i] = c
		for _, f := range whole.findings {
			if f.Location == nil {
				c.findings = append(c.findings, f)
				continue
			}
			key := sameFinding{f.Rule, f.Message, f.Fix, f.Severity, f.Resource, *f.Location}
			if f.Resource.Kind == cluster.KindCluster {
				key.resource.Name = ""
			}
			earlier, isShown := first[key]
			if !isShown || earlier.in == c || earlier.in.Environment+c.Environment == "" {
				first[key] = shown{c, f.Fingerprint}
				c.findings = append(c.findings, f)
				continue
			}
			earlier.in.alsoIn[earlier.fingerprint] = append(earlier.in.alsoIn[earlier.fingerprint], c.Name)
			c.hidden++
			if !slices.Contains(c.shownIn, earlier.in.Name) {
				c.shownIn = append(c.shownIn, earlier.in.Name)
			}
		}
	}
	return folded
}

// sharedNote says where the cluster's hidden findings are shown, or returns "".
func (s sharedFindings) sharedNote() string {
	if s.hidden == 0 {
		return ""
	}
	return "also has " + counted(s.hidden, "finding") + " shown above, under " + strings.Join(s.shownIn, ", ")
}
