// Package script plans every fix that Kafka's own tools can make on a running cluster, in an order in which no step
// stops writes. It prints the plan as a shell script, with a second script that rolls it back.
package script

import (
	"context"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/fix"
	"github.com/kafvet/kafvet/internal/plan"
)

// Script is the steps, in their order.
type Script struct {
	// Settings need no other step first.
	Settings []Step
	// DuringMove lowers the min ISR of topics whose writes would otherwise stall during the move. MinISR restores it.
	DuringMove []Step
	Move       plan.ReplicaPlan
	Election   plan.Election
	MinISR     []Step

	// Before and After are the cluster as it is, and as the script would leave it.
	Before, After fix.Judged

	// withheld says why a change was left out. unmoved says, by topic, why replicas were not moved.
	withheld map[fix.Setting]string
	unmoved  map[string]string
}

// Step is a change, and the old value that undoes it. Old is zero if the resource did not set the key itself.
type Step struct {
	fix.Change
	Old cluster.Value
	// Why is a rule's id, or the reason for a step that only makes another safe.
	Why string
	// effective is the value before the change, whether the resource set it or inherited it.
	effective cluster.Value
}

func (s Step) undoMayDelete() bool { return mayDeleteRecords(s.Key, s.Value, s.effective) }

// mayDeleteRecords reports whether retention may delete records under a setting's new value that it keeps under the
// old. Compaction does not count.
func mayDeleteRecords(key string, from, to cluster.Value) bool {
	if strings.HasSuffix(key, "cleanup.policy") {
		deletes := func(policy cluster.Value) bool { return policy.IsZero() || strings.Contains(policy.String(), "delete") }
		return deletes(to) && (from.IsZero() || !deletes(from))
	}
	old, oldKnown := from.Int()
	limit, known := to.Int()
	return strings.Contains(key, "retention.") && (!known || limit != -1 && (!oldKnown || old == -1 || limit < old))
}

// Empty reports whether there is nothing to run.
func (s *Script) Empty() bool {
	return len(s.Settings)+len(s.Move.Forward.Partitions)+len(s.Election.Partitions)+len(s.MinISR) == 0
}

// planner builds a script. While it does, After is the cluster as the steps so far would leave it.
type planner struct {
	*Script
	judge          fix.Judge
	maxDiskPercent float64
	// topics are those of Before, by name.
	topics map[string]*cluster.Topic
}

// Plan works out the script. Each step is applied to a copy of the document and judged before it is added.
func Plan(ctx context.Context, doc *cluster.Document, judge fix.Judge, maxDiskPercent float64) (*Script, error) {
	before, err := judge(ctx, doc)
	if err != nil {
		return nil, err
	}
	p := &planner{judge: judge, maxDiskPercent: maxDiskPercent, Script: &Script{
		Before: before, After: before, withheld: map[fix.Setting]string{}, unmoved: map[string]string{},
	}}
	p.topics = make(map[string]*cluster.Topic, len(doc.Topics))
	for i := range before.Document.Topics {
		p.topics[before.Document.Topics[i].Name] = &before.Document.Topics[i]
	}
	for _, stage := range []func(context.Context) error{p.planSettings, p.planMove, p.planLeaders, p.planMinISR} {
		if err := stage(ctx); err != nil {
			return nil, err
		}
	}
	return p.Script, nil
}

// asksFor reports whether a finding that is still there asks for a plan.
func (p *planner) asksFor(name fix.Plan) bool {
	return slices.ContainsFunc(p.After.Findings, func(f fix.Finding) bool { return f.Remedy.Plan == name })
}

// try judges a changed document, and returns the harms of severity Error that it adds to the steps so far.
func (p *planner) try(ctx context.Context, changed *cluster.Document) (fix.Judged, []fix.Harm, error) {
	judged, err := p.judge(ctx, changed)
	if err != nil {
		return judged, nil, err
	}
	isMinor := func(h fix.Harm) bool { return h.Severity < fix.Error }
	return judged, slices.DeleteFunc(fix.Harms(p.After, judged), isMinor), nil
}
