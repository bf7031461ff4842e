package clients

import (
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/clientconfig"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// setup is one client as written.
type setup struct {
	clientconfig.Setup
	// scope is streamsScope for the producer that Spring gives to Kafka Streams, as opposed to the
	// application's own producer.
	scope cluster.ClientKind
}

type assignment = clientconfig.Assignment

// directAssignments converts entries whose keys are already spelt as Kafka spells them.
func directAssignments(entries []nodeconfig.Entry) []assignment {
	assignments := make([]assignment, len(entries))
	for i, e := range entries {
		assignments[i] = assignment{Entry: e, KafkaKey: e.Key}
	}
	return assignments
}

func newSetup(client cluster.Client, assignments []assignment, partial string) setup {
	return setup{Setup: clientconfig.Setup{Client: client, Assignments: assignments, Partial: partial}}
}

// kindsAmong returns the kinds of client that the entries imply. If they imply neither a producer nor
// a consumer, it returns Connection.
func kindsAmong(entries []nodeconfig.Entry, kindOf func(nodeconfig.Entry) cluster.ClientKind) []cluster.ClientKind {
	var kinds []cluster.ClientKind
	for _, kind := range []cluster.ClientKind{cluster.Producer, cluster.Consumer} {
		if slices.ContainsFunc(entries, func(e nodeconfig.Entry) bool { return kindOf(e) == kind }) {
			kinds = append(kinds, kind)
		}
	}
	if len(kinds) == 0 {
		return []cluster.ClientKind{cluster.Connection}
	}
	return kinds
}

// secretsIn returns the entries that hold a secret.
func secretsIn(entries []nodeconfig.Entry) []cluster.Secret {
	return (&nodeconfig.File{Entries: entries}).Secrets()
}
