package kafkachart

import (
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/image"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

var (
	// distinctivePaths are values that hardly any other chart has.
	distinctivePaths = strings.Fields(`provisioning.topics kraft.enabled listeners.client.protocol listeners.interbroker
		controller.controllerOnly auth.clientProtocol auth.interBrokerProtocol externalAccess.autoDiscovery`)
	// commonPaths are values that other charts have too.
	commonPaths = strings.Fields("provisioning.enabled controller.replicaCount broker.replicaCount replicaCount")
	// topLevelPaths are the top-level values that affect a finding, besides the settingsSources.
	topLevelPaths = strings.Fields(`auth broker config controller existingConfigmap extraEnvVars kraft listeners
		persistence provisioning replicaCount zookeeper`)
	// foreignPaths show that a file is for another Kafka chart, or is not a values file at all.
	foreignPaths = strings.Fields("apiVersion kind services configurationOverrides imageTag replicas brokers")
)

// IsValues reports whether a mapping that names no chart clearly holds values for this one. It must have at least two
// of the chart's values, and one of them must be distinctive.
func IsValues(root yamlnode.Field) bool {
	v := &Values{Layers: []yamlnode.Field{root}}
	if slices.ContainsFunc(foreignPaths, v.isSet) || v.get("image").IsScalar() {
		return false
	}
	count := func(paths []string) int {
		return len(slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !v.isSet(path) }))
	}
	distinctive := count(distinctivePaths)
	if ref := image.Parse(v.get("image.repository").Text()); ref.IsBitnami() {
		distinctive++
	} else if ref.IsKafka() {
		return false
	}
	isBrokerKey := func(e nodeconfig.Entry) bool {
		key := catalog.LatestKey(catalog.Broker, e.Key)
		return key != nil && !key.Client
	}
	for _, s := range settingsSources("controller", "broker") {
		if v.isSet(s.path) && slices.ContainsFunc(s.read(v, s.path), isBrokerKey) {
			distinctive++
		}
	}
	if slices.ContainsFunc(v.get("extraEnvVars").Items(), func(item yamlnode.Field) bool {
		return strings.HasPrefix(item.Get("name").Text(), "KAFKA_CFG_")
	}) {
		distinctive++
	}
	return distinctive > 0 && distinctive+count(commonPaths) >= 2
}

// MayBeOverlay reports whether a mapping sets any of the chart's values that affect Kafka. The answer means something
// only for a file that is next to a known values file for the chart.
func MayBeOverlay(root yamlnode.Field) bool {
	v := &Values{Layers: []yamlnode.Field{root}}
	if slices.ContainsFunc(foreignPaths, v.isSet) {
		return false
	}
	return slices.ContainsFunc(topLevelPaths, v.isSet) ||
		slices.ContainsFunc(settingsSources(), func(s settingsSource) bool { return v.isSet(s.path) })
}

// IsBitnamiKafka reports whether a chart is Bitnami's Kafka, given its name and its repository's name or address.
func IsBitnamiKafka(chart, repository string) bool {
	reference := strings.ToLower(strings.TrimSuffix(repository+"/"+chart, "/"))
	return strings.HasSuffix(reference, "/kafka") && strings.Contains(reference, "bitnami")
}
