package report

import "github.com/kafvet/kafvet/audit"

func findingRule(f audit.Finding) string { return f.Rule }
func unknownRule(u audit.Unknown) string { return u.Rule }

// clusterResult is the part of a result that is about one cluster.
type clusterResult struct {
	audit.Cluster
	findings, suppressed []audit.Finding
	unknown              []audit.Unknown
	outcomes             []audit.Outcome
	sharedFindings
}

func byCluster(result *audit.Result) []*clusterResult {
	findings := indexBy(result.Findings, func(f audit.Finding) string { return f.Cluster })
	suppressed := indexBy(result.Suppressed, func(f audit.Finding) string { return f.Cluster })
	unknown := indexBy(result.Unknown, func(u audit.Unknown) string { return u.Cluster })
	outcomes := indexBy(result.Outcomes, func(o audit.Outcome) string { return o.Cluster })
	clusters := make([]*clusterResult, len(result.Clusters))
	for i, c := range result.Clusters {
		clusters[i] = &clusterResult{
			Cluster: c, findings: findings[c.Name], suppressed: suppressed[c.Name],
			unknown: unknown[c.Name], outcomes: outcomes[c.Name],
		}
	}
	return clusters
}
