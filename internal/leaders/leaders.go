// Package leaders says how leadership is spread over a cluster's brokers, and what to do about it.
package leaders

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/quote"
)

const maxHotPartitions = 5

// Report is the answer of kafvet leaders.
type Report struct {
	Cluster string   `json:"cluster"`
	Brokers []Broker `json:"brokers"`
	Racks   []Rack   `json:"racks"`
	Cause   string   `json:"cause"`
	// Why and Remedy are sentences.
	Why    []string `json:"why"`
	Remedy []string `json:"remedy"`
	// Hot are the busiest partitions of the overloaded brokers.
	Hot []HotPartition `json:"hot_partitions"`
}

// Broker is one broker's load.
type Broker struct {
	ID    int32         `json:"id"`
	Rack  string        `json:"rack,omitempty"`
	State cluster.State `json:"state"`
	cluster.Load
}

// Rack is the load of a rack's brokers together.
type Rack struct {
	Name string `json:"name"`
	cluster.Load
}

// HotPartition is a busy partition.
type HotPartition struct {
	Topic            string  `json:"topic"`
	Partition        int32   `json:"partition"`
	Leader           int32   `json:"leader"`
	RecordsPerSecond float64 `json:"records_per_second"`
}

// Describe returns the report on a cluster, given the cause that the policies found and the brokers that it affects.
func Describe(doc *cluster.Document, cause string, affected []int32) *Report {
	r := &Report{
		Cluster: doc.Name, Cause: cause,
		Brokers: []Broker{}, Racks: []Rack{}, Why: []string{}, Remedy: []string{}, Hot: []HotPartition{},
	}
	for _, node := range doc.Nodes {
		if node.State != "" && node.Load != nil {
			r.addBroker(Broker{*node.ID, node.Rack, node.State, *node.Load})
		}
	}
	slices.SortFunc(r.Racks, func(a, b Rack) int { return cmp.Compare(a.Name, b.Name) })
	switch cause {
	case "election":
		r.explainElection(doc, affected)
	case "assignment":
		r.Why = []string{fmt.Sprintf(
			"The preferred replicas are themselves uneven, on %s, so no election can even out the leaders.",
			nameBrokers(affected),
		)}
		r.Remedy = []string{"kafvet plan reorder changes which replica is preferred, and moves no data. " +
			"What it cannot even out needs kafvet plan replicas --even."}
	case "workload":
		r.Why = []string{fmt.Sprintf(
			"The traffic is well over an even share on %s, and even counts would not mend that.", nameBrokers(affected),
		)}
		r.Remedy = []string{
			"kafvet plan reorder --by traffic gives the hot partitions different leaders, and moves no data.",
			"If a single partition is hot, change its producers' keys, or add partitions.",
		}
		r.findHotPartitions(doc, affected)
	default:
		r.Why = []string{"The counts are even, and leaders are where the assignment puts them."}
		if away := r.ledElsewhere(); away > 0 {
			r.Why[0] = fmt.Sprintf(
				"The counts are even enough. Leaders away from their preferred replicas: %d, which is within the limit.", away)
		}
		if !doc.Has(cluster.Traffic) {
			r.Why = append(r.Why, "Traffic was not measured; --sample 30s does that.")
		}
	}
	offline := 0
	for _, topic := range doc.Topics {
		offline += len(topic.Offline)
	}
	if offline > 0 {
		r.Why = append(r.Why,
			fmt.Sprintf("Partitions with no leader at all: %d. kafvet plan recover says how to bring them back.", offline))
	}
	return r
}

func (r *Report) addBroker(b Broker) {
	r.Brokers = append(r.Brokers, b)
	at := slices.IndexFunc(r.Racks, func(rack Rack) bool { return rack.Name == b.Rack })
	switch {
	case b.Rack == "":
	case at < 0:
		r.Racks = append(r.Racks, Rack{b.Rack, b.Load})
	default:
		sum := &r.Racks[at].Load
		*sum = cluster.Load{
			Replicas:         sum.Replicas + b.Replicas,
			Leaders:          sum.Leaders + b.Leaders,
			Preferred:        sum.Preferred + b.Preferred,
			LedElsewhere:     sum.LedElsewhere + b.LedElsewhere,
			BytesHeld:        addOptional(sum.BytesHeld, b.BytesHeld),
			BytesLed:         addOptional(sum.BytesLed, b.BytesLed),
			RecordsPerSecond: addOptional(sum.RecordsPerSecond, b.RecordsPerSecond),
		}
	}
}

func addOptional[T int64 | float64](a, b *T) *T {
	if a == nil || b == nil {
		return nil
	}
	return new(*a + *b)
}

// ledElsewhere counts the partitions whose leader is not their preferred replica.
func (r *Report) ledElsewhere() (n int) {
	for _, b := range r.Brokers {
		n += b.LedElsewhere
	}
	return n
}

func (r *Report) explainElection(doc *cluster.Document, affected []int32) {
	away := r.ledElsewhere()
	var absent []int32
	for _, b := range r.Brokers {
		if b.LedElsewhere > 0 && b.State != cluster.Up {
			absent = append(absent, b.ID)
		}
	}
	r.Why = []string{
		fmt.Sprintf("Leaders are away from their preferred replicas: %d that prefer %s.", away, nameBrokers(affected)),
		describeAutoRebalance(doc),
	}
	if absent != nil {
		r.Remedy = append(r.Remedy, fmt.Sprintf("First bring back %s, which cannot lead while away.", nameBrokers(absent)))
	}
	r.Remedy = append(r.Remedy, "kafvet plan election prints the election for those whose preferred replica is in sync.")
}

// describeAutoRebalance says whether and when the controller will hand leaders back by itself.
func describeAutoRebalance(doc *cluster.Document) string {
	var controller *cluster.Node
	if doc.ActiveController != nil {
		controller = doc.Node(fmt.Sprint(*doc.ActiveController))
	}
	if controller == nil {
		controller = &cluster.Node{}
	}
	on, known := controller.Config["auto.leader.rebalance.enable"].Bool()
	seconds := controller.Config["leader.imbalance.check.interval.seconds"]
	percent := controller.Config["leader.imbalance.per.broker.percentage"]
	switch {
	case known && !on:
		return "Auto rebalance is off, so Kafka will not mend this."
	case !known || seconds.IsZero():
		return "Whether auto rebalance will mend this is unknown: " +
			"it is the controller's setting, which its file or --bootstrap-controller shows."
	case doc.Kafka.Mode == cluster.ZooKeeper:
		return fmt.Sprintf(
			"Auto rebalance is on: within %s s of a broker being in sync it returns its leaders, if over %s%% are away.",
			seconds, percent)
	}
	return fmt.Sprintf("Auto rebalance is on: it returns each leader within %s s of its preferred replica being in sync.",
		seconds)
}

func (r *Report) findHotPartitions(doc *cluster.Document, overloaded []int32) {
	for _, topic := range doc.Topics {
		for _, p := range topic.Partitions {
			if p.RecordsPerSecond != nil && *p.RecordsPerSecond > 0 && slices.Contains(overloaded, p.Leader) {
				r.Hot = append(r.Hot, HotPartition{topic.Name, p.ID, p.Leader, *p.RecordsPerSecond})
			}
		}
	}
	slices.SortStableFunc(r.Hot, func(a, b HotPartition) int {
		return cmp.Compare(b.RecordsPerSecond, a.RecordsPerSecond)
	})
	r.Hot = r.Hot[:min(len(r.Hot), maxHotPartitions)]
}

func nameBrokers(ids []int32) string {
	list := quote.List(ids, ", ")
	if len(ids) == 1 {
		return "broker " + list
	}
	return "brokers " + list
}
