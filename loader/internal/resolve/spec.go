package resolve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/assign"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// mergeSpecs returns what platforms' files say about a cluster as a whole. A cluster has several such specs only if the
// config lists them together, such as a resource and its patch. Anything that they disagree on is then unknown.
func mergeSpecs(c *assign.Cluster) format.Cluster {
	specs := c.Described()
	if len(c.Clusters) == 1 && len(c.Nodes)+len(c.Topics)+len(c.Outputs) == 0 && c.Live == nil {
		specs = c.Clusters // even a bare spec counts, as nothing else describes the cluster
	}
	if len(specs) == 0 {
		return format.Cluster{}
	}
	merged := specs[0]
	if len(specs) == 1 && (len(c.Nodes) == 0 || len(merged.Nodes) == 0) {
		return merged
	}
	merged.Profile, merged.Assumed = "", nil
	merged.Version = agreedValue(specs, func(spec format.Cluster) string { return spec.Version })
	if len(specs) > 1 { // each resource is a cluster of its own to the operator
		merged.MetadataVersion = nil
	}
	merged.Mode = agreedValue(specs, func(spec format.Cluster) cluster.Mode { return spec.Mode })
	merged.BrokerCount = agreedValue(specs, func(spec format.Cluster) int { return spec.BrokerCount })
	if len(c.Nodes) > 0 {
		merged.BrokerCount = 0
	}
	merged.Voters = agreedVoters(specs)

	var places []string
	for _, spec := range specs {
		merged.Unconfirmed = cmp.Or(merged.Unconfirmed, spec.Unconfirmed)
		places = append(places, fmt.Sprintf("%s:%d", spec.File, spec.Line))
		if !slices.Equal(spec.TopicDefaults, merged.TopicDefaults) {
			merged.TopicDefaults = nil
		}
	}
	if len(c.Nodes) > 0 {
		places = append(places, c.Nodes[0].Path)
	}
	if len(c.AllNodes()) > 0 {
		merged.Assumed = []string{"one cluster in " + strings.Join(places, ", ") + ", as the config lists them together"}
	}
	return merged
}

// agreedValue returns the value of a field if all the specs that set it agree, and otherwise the zero value.
func agreedValue[S any, T comparable](specs []S, field func(S) T) T {
	var value, none T
	for _, spec := range specs {
		given := field(spec)
		if given != none && value != none && given != value {
			return none
		}
		value = cmp.Or(value, given)
	}
	return value
}

// agreedVoters returns the number of controllers that the specs agree on, as an entry that has its file and line.
func agreedVoters(specs []format.Cluster) (voters *nodeconfig.Entry) {
	for _, spec := range specs {
		switch given := spec.Voters; {
		case given == nil:
		case voters == nil, voters.Unknown != "" && given.Unknown == "":
			voters = new(*given)
			voters.File = cmp.Or(given.File, spec.File)
		case given.Unknown == "" && given.Value != voters.Value:
			return &nodeconfig.Entry{Unknown: "the cluster's files disagree on the number of controllers"}
		}
	}
	return voters
}
