package cluster

import (
	"regexp"
	"slices"
)

// StateOwner is a program that keeps its state in a compacted topic.
type StateOwner string

// The programs.
const (
	KafkaState          StateOwner = "kafka"
	SchemaRegistryState StateOwner = "schema-registry"
	ConnectState        StateOwner = "connect"
)

var stateTopics = map[string]StateOwner{
	"__consumer_offsets":  KafkaState,
	"__transaction_state": KafkaState,
	"_schemas":            SchemaRegistryState,
	"connect-configs":     ConnectState,
	"connect-offsets":     ConnectState,
	"connect-status":      ConnectState,
	// These are the names in Strimzi's examples.
	"connect-cluster-configs": ConnectState,
	"connect-cluster-offsets": ConnectState,
	"connect-cluster-status":  ConnectState,
}

// connectTopic matches the names that people and operators give to a Connect cluster's three topics.
// It captures the prefix, the topic's purpose (config, offset or status), and the suffix.
var connectTopic = regexp.MustCompile(
	`^((?:.*connect.*|mm2|mirrormaker2.*)[-_.])(config|offset|status)(?:s|es)?(\..+\.internal)?$`)

// deriveStateTopics recognises state topics by their names. An application's topic may happen to look like one of
// Connect's, so a name other than the stock ones counts only if a worker's config names it, or if both the offsets
// topic and at least one of the other two exist.
func (d *Document) deriveStateTopics() {
	byWorker := map[string]map[string]*Topic{}
	for i := range d.Topics {
		topic := &d.Topics[i]
		topic.StateOf = stateTopics[topic.Name]
		if m := connectTopic.FindStringSubmatch(topic.Name); m != nil {
			worker, purpose := m[1]+m[3], m[2]
			if byWorker[worker] == nil {
				byWorker[worker] = map[string]*Topic{}
			}
			byWorker[worker][purpose] = topic
		}
	}
	for _, byPurpose := range byWorker {
		if byPurpose["offset"] == nil || len(byPurpose) == 1 {
			continue
		}
		for _, topic := range byPurpose {
			topic.StateOf = ConnectState
		}
	}
	for i := range d.Clients {
		if d.Clients[i].Kind == Connect {
			d.deriveStorageTopics(&d.Clients[i])
		}
	}
}

// deriveStorageTopics marks the topics that a Connect worker names as its own.
func (d *Document) deriveStorageTopics(worker *Client) {
	worker.ExistingTopics = nil
	for _, key := range []string{"config.storage.topic", "offset.storage.topic", "status.storage.topic"} {
		name := worker.Config[key].String()
		if at := slices.IndexFunc(d.Topics, func(t Topic) bool { return t.Name == name }); at >= 0 {
			d.Topics[at].StateOf = ConnectState
			worker.ExistingTopics = append(worker.ExistingTopics, name)
		}
	}
}
