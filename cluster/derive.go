package cluster

import "slices"

// Derive recomputes everything that follows from the settings and the partitions:
// each topic's counts, effective values and lists, and each broker's load.
// Rules read these, and so never have to loop over partitions.
func (d *Document) Derive() {
	brokers := map[int32]*Node{}
	for i := range d.Nodes {
		node := &d.Nodes[i]
		node.Load = nil
		if node.ID != nil && node.Is(Broker) && d.Has(Partitions) {
			node.Load = &Load{}
			if d.Has(Sizes) {
				node.Load.BytesHeld, node.Load.BytesLed = new(int64), new(int64)
			}
			if d.Has(Traffic) {
				node.Load.RecordsPerSecond = new(float64)
			}
			brokers[*node.ID] = node
		}
	}
	minISRByBroker := d.minISRWhereBrokersDiffer(brokers)
	for i := range d.Topics {
		topic := &d.Topics[i]
		if topic.Labels == nil {
			topic.Labels = map[string]string{}
		}
		d.deriveSettings(topic, minISRByBroker)
		// Saved output may have a topic's heading, with its partition count, and no partitions.
		hasOnlyCount := len(topic.Partitions) == 0 && topic.PartitionCount > 0
		if d.Has(Partitions) && !topic.OnlyDeclared() && !hasOnlyCount {
			topic.deriveObservers()
			topic.derivePlacement(brokers)
		}
	}
	d.deriveStateTopics()
	d.deriveGroups()
}

// minISRWhereBrokersDiffer returns each broker's own min.insync.replicas, or nil if all match the topic default.
func (d *Document) minISRWhereBrokersDiffer(brokers map[int32]*Node) map[int32]int {
	shared, _ := d.TopicDefaults[MinISRKey].Int()
	own, differ := map[int32]int{}, false
	for id, broker := range brokers {
		if n, ok := broker.Config[MinISRKey].Int(); ok {
			own[id] = int(n)
			differ = differ || n != shared
		}
	}
	if !differ {
		return nil
	}
	return own
}

func (d *Document) deriveSettings(t *Topic, minISRByBroker map[int32]int) {
	t.UncleanElection = nil
	if unclean, ok := d.topicValue(t, UncleanElectionKey).Bool(); ok {
		t.UncleanElection = &unclean
	}
	minISR, known := d.topicValue(t, MinISRKey).Int()
	t.MinISR, t.StrictestMinISR = int(minISR), int(minISR)
	if !known || minISRByBroker == nil || t.hasOwnValue(MinISRKey) {
		return
	}
	var enforced []int
	for _, p := range t.Partitions {
		for _, id := range p.Replicas {
			if n, ok := minISRByBroker[id]; ok {
				enforced = append(enforced, n)
			}
		}
	}
	if len(enforced) > 0 {
		t.MinISR, t.StrictestMinISR = slices.Min(enforced), slices.Max(enforced)
	}
}

func (t *Topic) derivePlacement(brokers map[int32]*Node) {
	t.PartitionCount, t.ReplicationFactor = len(t.Partitions), 0
	for _, list := range []*[]int32{
		&t.Offline, &t.UnderMinISR, &t.UnderReplicated, &t.NotPreferred, &t.Reassigning, &t.OverReplicated, &t.RackExposed,
	} {
		*list = []int32{}
	}
	for i := range t.Partitions {
		if n := t.Partitions[i].replicationFactor(); i == 0 || n < t.ReplicationFactor {
			t.ReplicationFactor = n
		}
	}
	replicaBrokers := make([]*Node, 0, 8)
	for i := range t.Partitions {
		p := &t.Partitions[i]
		replicaBrokers = replicaBrokers[:0]
		for _, id := range p.Replicas {
			replicaBrokers = append(replicaBrokers, brokers[id])
		}
		listIf := func(list *[]int32, condition bool) {
			if condition {
				*list = append(*list, p.ID)
			}
		}
		online := p.Leader != NoLeader
		listIf(&t.Offline, !online)
		listIf(&t.UnderMinISR, online && len(p.ISR) < min(t.minISRAt(brokers[p.Leader]), len(p.Replicas)))
		listIf(&t.UnderReplicated, online && p.isUnderReplicated())
		listIf(&t.NotPreferred, p.isLedElsewhere())
		listIf(&t.Reassigning, p.Moving())
		listIf(&t.OverReplicated, !p.Moving() && p.replicationFactor() > t.ReplicationFactor)
		listIf(&t.RackExposed, p.isRackExposed(replicaBrokers, t.StrictestMinISR))
		p.addLoad(replicaBrokers)
	}
	if t.MinISR == 0 {
		t.UnderMinISR, t.RackExposed = nil, nil
	}
}

// minISRAt returns the min ISR that a given leader enforces on the topic.
func (t *Topic) minISRAt(leader *Node) int {
	if t.MinISR != t.StrictestMinISR && leader != nil {
		if n, ok := leader.Config[MinISRKey].Int(); ok {
			return int(n)
		}
	}
	return t.StrictestMinISR
}

// isUnderReplicated reports whether a replica is out of sync. Observers and replicas still being added do not count.
func (p *Partition) isUnderReplicated() bool {
	return slices.ContainsFunc(p.Replicas, func(id int32) bool {
		return !slices.Contains(p.ISR, id) && !slices.Contains(p.Adding, id) && !p.Observes(id)
	})
}

func (p *Partition) isLedElsewhere() bool {
	return p.Leader != NoLeader && len(p.Replicas) > 0 && p.Leader != p.Replicas[0] && !p.Moving()
}

// isRackExposed reports whether losing one rack would leave fewer replicas than min ISR. A rack with a single replica
// does not count: if losing one replica is already too much, the placement is not to blame.
// replicaBrokers holds each replica's broker, or nil where that is unknown.
func (p *Partition) isRackExposed(replicaBrokers []*Node, minISR int) bool {
	racks := make([]string, 0, 8)
	for i, id := range p.Replicas {
		if slices.Contains(p.Removing, id) || p.Observes(id) {
			continue
		}
		var rack string
		if broker := replicaBrokers[i]; broker != nil {
			rack = broker.Rack
		}
		racks = append(racks, rack)
	}
	for _, rack := range racks {
		inside := 0
		for _, other := range racks {
			if other == rack {
				inside++
			}
		}
		if rack != "" && inside > 1 && len(racks)-inside < min(minISR, len(racks)) {
			return true
		}
	}
	return false
}

func (p *Partition) addLoad(replicaBrokers []*Node) {
	for i, id := range p.Replicas {
		broker := replicaBrokers[i]
		if broker == nil {
			continue
		}
		broker.Load.Replicas++
		broker.Load.BytesHeld = addIfKnown(broker.Load.BytesHeld, p.Bytes)
		if id == p.Leader {
			broker.Load.Leaders++
			broker.Load.BytesLed = addIfKnown(broker.Load.BytesLed, p.Bytes)
			broker.Load.RecordsPerSecond = addIfKnown(broker.Load.RecordsPerSecond, p.RecordsPerSecond)
		}
		if i == 0 {
			broker.Load.Preferred++
			if p.isLedElsewhere() {
				broker.Load.LedElsewhere++
			}
		}
	}
}

// addIfKnown adds part to total in place. If either is unknown (nil), so is the sum.
func addIfKnown[T int64 | float64](total, part *T) *T {
	if total == nil || part == nil {
		return nil
	}
	*total += *part
	return total
}
