// Package reporttest makes results for the tests of reports, both the quick ones and those that open a browser.
package reporttest

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
)

// The size of the largest cluster that a report must cope with.
const (
	LargestTopics = 20_000
	LargestRules  = 4
)

// ReadAt is when the clusters of Fleet were read.
var ReadAt = time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)

// Finding returns an error about a topic.
func Finding(rule, topic string) audit.Finding {
	return audit.Finding{
		Rule: rule, Severity: audit.Error, Cluster: "prod/eu",
		Resource: cluster.Resource{Kind: cluster.KindTopic, Name: topic},
		Fix:      "mend " + strings.Fields(topic)[0][:1], Fingerprint: rule + topic, Cause: rule + topic,
		Parts: audit.Parts{Summary: "It is wrong."},
	}
}

// Result returns a result with two clusters. One has the findings, an unknown and a waived finding; the other is clean.
func Result(findings ...audit.Finding) *audit.Result {
	waived := Finding("a", "waived-topic")
	waived.Reason = "accepted"
	return &audit.Result{
		Findings: findings,
		Clusters: []audit.Cluster{
			{Name: "prod/eu", Nodes: 3, Observed: []cluster.Section{cluster.Nodes}},
			{Name: "clean", Observed: []cluster.Section{cluster.Nodes}},
		},
		Rules: []audit.Rule{
			{ID: "a", Title: "A", Severity: audit.Error, Description: strings.Repeat("long ", 500)},
			{ID: "b", Title: "B", Severity: audit.Info},
		},
		Outcomes: []audit.Outcome{
			{ID: "a", Cluster: "prod/eu", Status: audit.Failed},
			{ID: "b", Cluster: "prod/eu", Status: audit.Undecided},
			{ID: "a", Cluster: "clean", Status: audit.Passed},
		},
		Unknown: []audit.Unknown{
			{Rule: "b", Cluster: "prod/eu", Resource: cluster.Resource{Kind: cluster.KindNode, Name: "1"}, Reason: "not seen"},
		},
		Suppressed: []audit.Finding{waived},
	}
}

// Many returns a finding for each of n topics.
func Many(n int) []audit.Finding {
	findings := make([]audit.Finding, n)
	for i := range findings {
		findings[i] = Finding("a", fmt.Sprint("topic-", i))
	}
	return findings
}

// Fleet returns a result with four clusters: one fails, one passes, one was partly read and one never answered.
func Fleet() *audit.Result {
	seen := []cluster.Section{cluster.Nodes, cluster.Topics}
	r := Result(Many(30)...)
	r.Digest = "sha256:" + strings.Repeat("0123456789abcdef", 4)
	r.Errors = []string{"topics are denied", "connection refused"}
	r.Clusters = []audit.Cluster{
		{
			Name: "prod/eu", Observed: seen,
			Kafka:   cluster.Kafka{Version: "4.1", Platform: cluster.MSK, ClusterID: "q1Sh-9_ISia"},
			Brokers: []audit.Broker{{Name: "1", Leaders: 8, Preferred: 4}, {Name: "2", State: cluster.Down, Preferred: 4}},
		},
		{Name: "clean", Observed: seen},
		{Name: "partial", Observed: seen, Errors: r.Errors[:1]},
		{Name: "dead", Errors: r.Errors[1:]},
	}
	for i := range r.Clusters {
		r.Clusters[i].CollectedAt = ReadAt
	}
	r.Rules[0].Controls = []string{"SOC2:A1.2", "RISK-7"}
	r.Suppressed[0].Expires = "2030-06-30"
	r.Unknown = append(r.Unknown, audit.Unknown{
		Rule: "a", Cluster: "dead", Resource: cluster.Resource{Kind: cluster.KindCluster, Name: "dead"},
		Reason: "connection refused",
	})
	r.Outcomes = append(r.Outcomes,
		audit.Outcome{ID: "a", Cluster: "partial", Status: audit.Passed},
		audit.Outcome{ID: "a", Cluster: "dead", Status: audit.Undecided},
		audit.Outcome{ID: "b", Cluster: "clean", Status: audit.NotApplicable, Reason: "disabled in the config"},
	)
	return r
}

// AllFailing returns a fleet in which every topic fails four rules. Each topic has its own fix, and its finding of the
// last rule also has a detail.
func AllFailing(clusters, topics int) *audit.Result {
	r := &audit.Result{}
	for i := range LargestRules {
		r.Rules = append(r.Rules, audit.Rule{ID: fmt.Sprint("rule-", i), Title: "Topics are durable", Severity: audit.Error})
	}
	for c := range clusters {
		name := fmt.Sprint("prod-", c)
		r.Clusters = append(r.Clusters, audit.Cluster{
			Name: name, Nodes: 60, Topics: topics, Observed: []cluster.Section{cluster.Nodes, cluster.Topics},
		})
		for i, rule := range r.Rules {
			r.Outcomes = append(r.Outcomes, audit.Outcome{ID: rule.ID, Cluster: name, Status: audit.Failed})
			for n := range topics {
				topic := fmt.Sprintf("shop.orders.events-%05d", n)
				hash := fmt.Sprintf("%.16x", sha256.Sum256([]byte(name+rule.ID+topic)))
				f := audit.Finding{
					Rule: rule.ID, Severity: audit.Error, Cluster: name,
					Resource: cluster.Resource{Kind: cluster.KindTopic, Name: topic},
					Fix: "kafka-configs.sh --bootstrap-server kafka:9092 --alter --topic " + topic +
						" --add-config min.insync.replicas=2",
					Fingerprint: hash, Cause: hash, Key: "min.insync.replicas",
					Parts: audit.Parts{
						Summary: "One lost disk can lose acknowledged data.",
						Origin:  "min.insync.replicas is 1, set on the topic.",
					},
				}
				if i == LargestRules-1 {
					f.Parts.Detail = fmt.Sprintf("Partition %d has one replica.", n%10)
				}
				f.Message = f.Parts.String()
				r.Findings = append(r.Findings, f)
			}
		}
	}
	return r
}
