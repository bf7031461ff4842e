package cluster

import (
	"encoding/json"
	"slices"
)

// placementKey is the topic setting with which Confluent Server is told how many replicas and observers to place.
const placementKey = "confluent.placement.constraints"

// Observes reports whether a broker is one of the partition's observers, and so is not expected in its ISR.
// An observer that was promoted to the ISR counts as an ordinary replica while it is there.
func (p *Partition) Observes(broker int32) bool {
	return slices.Contains(p.Observers, broker) && !slices.Contains(p.ISR, broker)
}

// deriveObservers finds the observers from the topic's placement, as Metadata does not tell them from other replicas.
// They are the last of each partition's replicas.
func (t *Topic) deriveObservers() {
	value, ok := t.Config[placementKey]
	if !ok {
		return
	}
	var placement struct{ Replicas, Observers []placementRule }
	if json.Unmarshal([]byte(value.String()), &placement) != nil {
		return // then every replica is expected to be in sync
	}
	replicas, observers := totalCount(placement.Replicas), totalCount(placement.Observers)
	for i := range t.Partitions {
		p := &t.Partitions[i]
		matchesPlacement := replicas > 0 && observers > 0 && len(p.Replicas) == replicas+observers
		if len(p.Observers) == 0 && matchesPlacement && !p.Moving() {
			p.Observers = p.Replicas[replicas:]
		}
	}
}

// placementRule puts a number of replicas in one rack.
type placementRule struct{ Count uint16 }

func totalCount(rules []placementRule) (total int) {
	for _, rule := range rules {
		total += int(rule.Count)
	}
	return total
}
