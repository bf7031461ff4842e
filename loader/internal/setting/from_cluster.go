package setting

import (
	"fmt"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
)

// FromCluster parses a value that a cluster has reported, using the key's type. It does not check the range, because
// the cluster is already running with the value. text is nil for a secret, which Kafka does not show.
func FromCluster(key *catalog.Key, place cluster.Place, text *string) Given {
	switch {
	case text == nil || IsSecretKey(place.Key) || HoldsSecret(*text):
		return Withheld(place)
	case key == nil:
		return Uncatalogued(place, *text)
	}
	value, err := key.Parse(*text)
	if err != nil {
		return Unknown(place, fmt.Sprintf("the cluster's value for %s is unexpected: it %s", place.Key, err))
	}
	return At(place, value)
}

// SetOnTopic sets a topic-level config on a topic. It returns a gap if the value is not known.
func SetOnTopic(topic *cluster.Topic, given Given) []cluster.Gap {
	key := given.Key
	given.Key = ""
	topic.Origins[key] = cluster.Origin{Place: given.Place}
	if given.Value.IsZero() {
		return []cluster.Gap{{Resource: topic.Resource(), Key: key, Cause: given.Cause, Reason: given.Reason}}
	}
	topic.Config[key] = given.Value
	return nil
}
