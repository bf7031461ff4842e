// Package plan works out changes for Kafka's own tools to make. It applies nothing.
package plan

import "fmt"

// Partition names a partition, as Kafka's tools take it.
type Partition struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
}

func (p Partition) String() string { return fmt.Sprintf("%s-%d", p.Topic, p.Partition) }

// Reassignment is, as JSON, what kafka-reassign-partitions.sh takes.
type Reassignment struct {
	Version    int          `json:"version"`
	Partitions []Assignment `json:"partitions"`
}

func newReassignment() Reassignment { return Reassignment{Version: 1, Partitions: []Assignment{}} }

// Assignment is a partition's replicas, the preferred leader first.
type Assignment struct {
	Partition
	Replicas []int32 `json:"replicas"`
}
