package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/kafvet/kafvet/audit/internal/policy"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/config"
	"github.com/kafvet/kafvet/internal/impact"
	"github.com/kafvet/kafvet/internal/sections"
)

// Verdict is the gate's answer.
type Verdict string

// The verdicts, each outranking those before it.
const (
	Safe   Verdict = "safe"
	Unsure Verdict = "unknown" // something that could change the answer was not readable
	Wait   Verdict = "wait"    // unsafe now, and safe once replicas catch up or a node returns
	Never  Verdict = "never"   // unsafe with everything in sync
)

// Raise makes the verdict at least as grave as another.
func (v *Verdict) Raise(to Verdict) {
	order := []Verdict{Safe, Unsure, Wait, Never}
	if slices.Index(order, to) > slices.Index(order, *v) {
		*v = to
	}
}

// Gate answers whether nodes of one cluster may stop.
type Gate struct {
	auditor *Auditor
	audit   *clusterAudit
	waivers *waiverSet
	impacts *impact.Index
	// failedDisks are the same for every question.
	failedDisks []impact.FailedDisk
	// topicClasses holds a class number for each topic. Topics that the rules cannot tell apart share a class.
	topicClasses []int
}

// Gate returns the gate of a cluster. Topics that match a pattern of allowOffline may go offline.
func (a *Auditor) Gate(doc *cluster.Document, allowOffline []config.Glob) *Gate {
	g := &Gate{
		auditor: a, audit: a.newClusterAudit(a.withProfileAndTiers(impact.WithoutDeclaredQuorum(doc))),
		waivers: newWaiverSet(a.config), failedDisks: impact.FailedDisks(doc),
	}
	g.impacts = impact.NewIndex(g.audit.Document)
	g.waivers.exempt = func(resource cluster.Resource) string {
		topic := g.audit.topicOf(resource)
		if topic == nil {
			return ""
		}
		if at := slices.IndexFunc(allowOffline, func(p config.Glob) bool { return p.Match(topic.Name) }); at >= 0 {
			return "--allow-offline " + allowOffline[at].String()
		}
		if topic.Tier == cluster.BestEffort {
			return "its tier is best-effort"
		}
		return ""
	}
	return g
}

// Exempts reports whether a topic is exempt from the gate, so that it never blocks a stop.
func (g *Gate) Exempts(topic *cluster.Topic) bool {
	return g.waivers.accept(g.audit, &Finding{Rule: "stop-offline", Resource: topic.Resource()}) != "" &&
		g.waivers.accept(g.audit, &Finding{Rule: "stop-under-min-isr", Resource: topic.Resource()}) != ""
}

// Judge answers whether the nodes may stop together now or, given none, whether the cluster has recovered.
func (g *Gate) Judge(ctx context.Context, stop []int32) *Result {
	return g.judgeRun(ctx, g.prepareRun(ctx, stop))
}

// JudgeRetirement answers whether the nodes may stop together now, and never come back.
func (g *Gate) JudgeRetirement(ctx context.Context, nodes []int32) *Result {
	run := g.prepareRun(ctx, nodes)
	run.Retire = impact.Retirees(g.audit.Document, run.Stop)
	return g.judgeRun(ctx, run)
}

// prepareRun works out what the rules need to know about a stop.
func (g *Gate) prepareRun(ctx context.Context, stop []int32) policy.Run {
	doc := g.audit.Document
	stop = slices.Compact(slices.Sorted(slices.Values(stop)))
	return policy.Run{
		Stop:        append([]int32{}, stop...),
		Impacts:     g.relevantImpacts(ctx, stop, g.impacts.Of(stop)),
		WeakBrokers: impact.WeakBrokers(doc, stop, g.diskErrorPercent(), g.Exempts),
		FailedDisks: g.failedDisks,
	}
}

// diskErrorPercent returns disk-space's error_percent, so that check and the gate agree on what is too full.
func (g *Gate) diskErrorPercent() (percent float64) {
	_ = json.Unmarshal(g.auditor.rule("disk-space").params["error_percent"], &percent) // the config's type was checked
	return percent
}

func (g *Gate) judgeRun(ctx context.Context, run policy.Run) *Result {
	ca := g.audit
	ca.results = nil
	g.waivers.apply(ca, ca.judge(ctx, g.auditor.rulesNeeding(sections.Gate), run))
	result := g.auditor.buildResult(ca)
	result.Verdict, result.Stop, result.Retire = Safe, run.Stop, run.Retire != nil

	for _, f := range result.Findings {
		result.Verdict.Raise(f.Verdict)
	}
	for _, u := range result.Unknown {
		if u.Waived == "" && g.auditor.rule(u.Rule).blocksGate() {
			result.Verdict.Raise(Unsure)
		}
	}
	for _, o := range result.Outcomes {
		if off := g.auditor.rule(o.ID).offReason; off != "" {
			result.Notes = append(result.Notes, o.ID+" is "+off+", and was not judged")
		}
	}
	// A failed read matters only through the rules that it leaves unknown.
	if result.Verdict != Unsure {
		result.Errors = []string{}
	}
	for _, problem := range g.validateStop(run) {
		result.Verdict = Unsure
		result.AddError(problem)
	}
	return result
}

// relevantImpacts drops the impacts about which the rules would say nothing. To find those, it runs the rules on one
// representative topic for each class and outcome. That lets a plan ask about every node of a large cluster.
func (g *Gate) relevantImpacts(ctx context.Context, stop []int32, impacts []impact.Topic) []impact.Topic {
	ca, rules := g.audit, g.auditor.rulesNeeding(sections.Gate)
	// A user's rule may read more of an impact than its counts. So does a built-in rule if a broker could not be read.
	hasUserRule := slices.ContainsFunc(rules, func(r *rule) bool { return !r.IsBuiltin() })
	if len(impacts) == 0 || ca.Failures() != nil || hasUserRule {
		return impacts
	}
	if g.topicClasses == nil {
		g.topicClasses = g.auditor.set.TopicClasses(ca.Topics, programsOf(rules))
	}
	type outcome struct {
		class  int
		counts impact.Counts
	}
	representative := map[outcome]cluster.Resource{}
	var sample []impact.Topic
	for _, topic := range impacts {
		isNew := false
		for _, c := range topic.Cases {
			if key := (outcome{g.topicClasses[topic.Index], c.Counts}); representative[key].Name == "" {
				representative[key] = ca.Topics[topic.Index].Resource()
				isNew = true
			}
		}
		if isNew {
			sample = append(sample, topic)
		}
	}
	flagged := map[cluster.Resource]bool{}
	for _, rr := range ca.judge(ctx, rules, policy.Run{Stop: stop, Impacts: sample}) {
		for _, f := range rr.findings {
			flagged[f.Resource] = true
		}
		for _, miss := range rr.misses {
			flagged[miss.Resource] = true
		}
		if len(rr.unknown) > 0 {
			return impacts
		}
	}
	return slices.DeleteFunc(impacts, func(topic impact.Topic) bool {
		return !slices.ContainsFunc(topic.Cases, func(c impact.Case) bool {
			return flagged[representative[outcome{g.topicClasses[topic.Index], c.Counts}]]
		})
	})
}

func programsOf(rules []*rule) (programs []*policy.Program) {
	for _, r := range rules {
		programs = append(programs, r.Program)
	}
	return programs
}

// validateStop returns the reasons why the gate cannot judge this stop on this cluster.
func (g *Gate) validateStop(run policy.Run) (problems []string) {
	ca := g.audit
	if !ca.Has(cluster.Partitions) {
		if failures := ca.Failures(); failures != nil {
			return failures
		}
		return []string{"the input shows no partitions; use -b, a snapshot, or what kafka-topics.sh --describe prints"}
	}
	if run.Retire != nil && ca.Kafka.BootstrapServer == "" {
		return nil // saved output does not show a broker that holds nothing
	}
	for _, id := range run.Stop {
		// A node that only a file declares is not part of the running cluster.
		if node := ca.Node(strconv.Itoa(int(id))); (node == nil || node.State == "") && !ca.Votes(id) {
			problems = append(problems, fmt.Sprintf("the cluster shows no node %d", id))
		}
	}
	return problems
}

// blocksGate reports whether the rule has a say in the gate's verdict.
func (r *rule) blocksGate() bool { return r.Severity == Error || r.severity == Error }
