package kubernetes

import (
	"slices"
	"strings"
)

var (
	// specFields lists, for each kind, the fields of spec that affect a finding.
	specFields = map[kind][]string{
		strimziKafka:        {"kafka", "zookeeper"},
		strimziPool:         {"replicas", "roles", "storage"},
		strimziTopic:        {"topicName", "partitions", "replicas", "config"},
		strimziUser:         {"authentication", "authorization", "quotas"},
		strimziConnect:      {"bootstrapServers", "config"},
		confluentKafka:      {"replicas", "image", "configOverrides", "dependencies"},
		confluentController: {"replicas", "image", "configOverrides"},
		confluentTopic:      {"partitionCount", "replicas", "configs", "kafkaClusterRef"},
	}
	// brokerFields lists the same for spec.kafka in Strimzi's Kafka.
	brokerFields = []string{"version", "replicas", "listeners", "config", "storage", "authorization", "rack"}
)

// misplacedFieldError returns an error for the first field whose indentation hides it from the operator, or nil.
func (r *resource) misplacedFieldError() error {
	parents := [][]string{nil, {"metadata"}, {"metadata", "labels"}, {"metadata", "annotations"}, {"spec"}}
	for _, parent := range parents {
		isLabel := len(parent) == 2
		for _, f := range r.Get(parent...).Members() {
			wantParent, known := r.parentOf(f.Key)
			switch {
			case !known, wantParent == strings.Join(parent, "."), f.IsUncertain():
			case isLabel && !f.IsMapping(): // a label may have any name
			case wantParent == "":
				return f.Errorf("%s belongs at the top level; check its indentation", f.Key)
			default:
				return f.Errorf("%s belongs under %s; check its indentation", f.Key, wantParent)
			}
		}
	}
	return nil
}

// parentOf returns the path of the mapping in which a field belongs, and false if the field is not known.
func (r *resource) parentOf(field string) (string, bool) {
	switch {
	case slices.Contains(specFields[r.kind], field):
		return "spec", true
	case r.kind == strimziKafka && slices.Contains(brokerFields, field):
		return "spec.kafka", true
	case r.kind == strimziUser && field == "acls":
		return "spec.authorization", true
	}
	return "", field == "spec"
}
