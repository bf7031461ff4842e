package script

import (
	"context"
	"maps"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/internal/fix"
	"github.com/kafvet/kafvet/internal/platforms"
)

// planSettings adds the changes to all keys but the min ISR, a key at a time.
func (p *planner) planSettings(ctx context.Context) error {
	wanted := p.wantedSteps()
	delete(wanted, cluster.MinISRKey)
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		safe, err := p.applySafe(ctx, wanted[key])
		if err != nil {
			return err
		}
		p.Settings = append(p.Settings, safe...)
	}
	return nil
}

// planMinISR comes last, as a higher min ISR is safe only once the replicas are there.
func (p *planner) planMinISR(ctx context.Context) error {
	restores := undoSteps(p.DuringMove)
	for i := range restores {
		restores[i].Why = "as it was before the move"
	}
	restores, err := p.applySafe(ctx, restores)
	if err != nil {
		return err
	}
	wanted := p.wantedSteps()[cluster.MinISRKey]
	pins, err := p.pinsFor(ctx, wanted)
	if err != nil {
		return err
	}
	before := p.After
	steps, err := p.applySafe(ctx, slices.Concat(pins, wanted))
	if err == nil && len(pins) > 0 && !slices.ContainsFunc(steps, changesDefault) { // the default was withheld anyway
		p.After = before
		steps, err = p.applySafe(ctx, slices.DeleteFunc(wanted, changesDefault))
	}
	p.MinISR = append(without(restores, steps), steps...)
	return err
}

// without returns the steps whose settings the others do not change.
func without(steps, others []Step) []Step {
	changed := map[fix.Setting]bool{}
	for _, other := range others {
		changed[other.Setting()] = true
	}
	return slices.DeleteFunc(slices.Clone(steps), func(step Step) bool { return changed[step.Setting()] })
}

func changesDefault(step Step) bool { return step.Resource.Kind != cluster.KindTopic }

// pinsFor returns steps that pin a topic's present min ISR on the topic itself, for each topic whose writes a higher
// default would stop.
func (p *planner) pinsFor(ctx context.Context, steps []Step) (pins []Step, err error) {
	defaults := slices.DeleteFunc(slices.Clone(steps), func(step Step) bool { return !changesDefault(step) })
	if len(defaults) == 0 {
		return nil, nil
	}
	_, harms, err := p.try(ctx, fix.Apply(p.After.Document, changesOf(defaults)))
	stopped := map[cluster.Resource]bool{}
	for _, harm := range harms {
		stopped[harm.Resource] = stopped[harm.Resource] || harm.StopsWrites
	}
	for i := range p.After.Document.Topics {
		if topic := &p.After.Document.Topics[i]; stopped[topic.Resource()] && topic.MinISR > 0 && !p.hasOwner(topic) {
			pin := minISRStep(topic, topic.MinISR, "too few replicas for the new default")
			pins = append(pins, pin)
			p.withheld[pin.Setting()] = "the topic has too few replicas for a higher min ISR"
		}
	}
	return pins, err
}

func minISRStep(topic *cluster.Topic, value int, why string) Step {
	change := fix.Change{
		Resource: topic.Resource(), Key: cluster.MinISRKey, Value: cluster.ValueOf(int64(value)), By: fix.ByCommand,
	}
	return Step{Change: change, Old: topic.Config[cluster.MinISRKey], Why: why}
}

// hasOwner reports whether a file declares a topic, or an operator may manage it. Either would undo a command.
func (p *planner) hasOwner(topic *cluster.Topic) bool {
	return topic.Declared != nil || !topic.Internal && platforms.Of(p.After.Document.Kafka.Platform).UndoesCommands
}

// applySafe takes steps that all change one key. It applies and returns those that add no error and stop no writes, and
// records why it withheld the others.
func (p *planner) applySafe(ctx context.Context, steps []Step) ([]Step, error) {
	for len(steps) > 0 {
		judged, harms, err := p.try(ctx, fix.Apply(p.After.Document, changesOf(steps)))
		if err != nil || len(harms) == 0 {
			p.After = judged
			return steps, err
		}
		cautions := fix.NewCautions(changesOf(steps), harms)
		isToBlame := func(step Step) bool { return len(cautions.Harms(step.Change)) > 0 }
		blameAll := !slices.ContainsFunc(steps, isToBlame)
		steps = slices.DeleteFunc(slices.Clone(steps), func(step Step) bool {
			if isToBlame(step) {
				p.withheld[step.Setting()] = cautions.Harms(step.Change)[0].String()
			} else if blameAll {
				p.withheld[step.Setting()] = harms[0].String()
			}
			return blameAll || isToBlame(step)
		})
	}
	return nil, nil
}

// wantedSteps returns, by key, the changes that the findings ask for and kafka-configs.sh can make.
func (p *planner) wantedSteps() map[string][]Step {
	steps, seen := map[string][]Step{}, map[fix.Setting]bool{}
	for _, f := range p.After.Findings {
		for _, change := range f.Remedy.Changes {
			if change.By != fix.ByCommand || f.Remedy.First != "" || seen[change.Setting()] {
				continue
			}
			seen[change.Setting()] = true
			old, known := topicOverride(p.topics[change.Resource.Name], change.Key)
			if change.Resource.Kind != cluster.KindTopic {
				old, known = dynamicValue(p.Before.Document, change)
			}
			effective := p.effectiveValue(change)
			switch key := catalog.LatestKey(catalog.Broker, change.Key); {
			case mayDeleteRecords(change.Key, effective, change.Value):
				p.withheld[change.Setting()] = "it could delete records, which no script can undo"
			case key != nil && key.Type == catalog.Password:
				p.withheld[change.Setting()] = "a script holds no secret"
			case !known:
				p.withheld[change.Setting()] = "its present value is not known, so it could not be rolled back"
			default:
				steps[change.Key] = append(steps[change.Key], Step{Change: change, Old: old, Why: f.Rule, effective: effective})
			}
		}
	}
	return steps
}

// effectiveValue returns the value that a change replaces. For a default it is that of the first node to show one.
func (p *planner) effectiveValue(change fix.Change) cluster.Value {
	doc := p.Before.Document
	if topic := p.topics[change.Resource.Name]; change.Resource.Kind == cluster.KindTopic && topic != nil {
		return doc.TopicSetting(topic, change.Key).Value
	}
	for i := range doc.Nodes {
		node := &doc.Nodes[i]
		isAffected := change.Resource == doc.Resource() || change.Resource == node.Resource()
		if value := node.Config[change.Key]; isAffected && !value.IsZero() {
			return value
		}
	}
	return cluster.Value{}
}

// topicOverride returns the value that a topic itself sets for a key. It is zero if the topic sets none.
func topicOverride(topic *cluster.Topic, key string) (value cluster.Value, known bool) {
	if topic == nil || topic.Config == nil {
		return value, false
	}
	_, isSet := topic.Origins[key]
	return topic.Config[key], !isSet || !topic.Config[key].IsZero()
}

// dynamicValue returns the dynamic config that a change to a broker or the default replaces. It is zero if unset.
func dynamicValue(doc *cluster.Document, change fix.Change) (value cluster.Value, known bool) {
	source, nodes := cluster.FromDynamicDefault, doc.Nodes
	if node := doc.Node(change.Resource.Name); change.Resource.Kind == cluster.KindNode && node != nil {
		source, nodes = cluster.FromDynamicBroker, []cluster.Node{*node}
	}
	for i := range nodes {
		for _, layer := range nodes[i].Setting(change.Key).Layers() {
			if layer.Source == source && layer.Key == "" {
				return layer.Value, !layer.Value.IsZero()
			}
		}
	}
	return value, change.Origin.Source != source
}

func changesOf(steps []Step) []fix.Change {
	changes := make([]fix.Change, len(steps))
	for i, step := range steps {
		changes[i] = step.Change
	}
	return changes
}
