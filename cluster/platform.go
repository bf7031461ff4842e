package cluster

import (
	"slices"
	"strings"
)

// The platforms, as [Kafka.Platform] names them.
const (
	Apache         = "apache"
	Confluent      = "confluent"
	Strimzi        = "strimzi"
	MSK            = "msk"
	MSKServerless  = "msk-serverless"
	ConfluentCloud = "confluent-cloud"
	Aiven          = "aiven"
	Redpanda       = "redpanda"
)

// platform is what this package needs to know about a platform. The rest is in internal/platforms.
type platform struct {
	name   string
	hosted bool
	// ownTopics are the prefixes of the topics that it keeps for itself.
	ownTopics []string
}

var platforms = []platform{
	{name: Apache},
	{name: Confluent},
	{name: Strimzi},
	{name: MSK, hosted: true, ownTopics: []string{"__amazon_msk_"}},
	{name: MSKServerless, hosted: true, ownTopics: []string{"__amazon_msk_"}},
	{name: ConfluentCloud, hosted: true, ownTopics: []string{"_confluent-"}},
	{name: Aiven, hosted: true},
	{name: Redpanda, hosted: true, ownTopics: []string{"_redpanda.", "__redpanda."}},
}

func platformNamed(name string) platform {
	if at := slices.IndexFunc(platforms, func(p platform) bool { return p.name == name }); at >= 0 {
		return platforms[at]
	}
	return platform{}
}

// Platforms returns the names of all the platforms.
func Platforms() []string {
	names := make([]string, len(platforms))
	for i, p := range platforms {
		names[i] = p.name
	}
	return names
}

// KeepsTopic reports whether a topic is the platform's own, which its users cannot configure.
func (k Kafka) KeepsTopic(name string) bool {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	return slices.ContainsFunc(platformNamed(k.Platform).ownTopics, hasPrefix)
}

// SetPlatform names the platform of a running cluster.
func (k *Kafka) SetPlatform(name string) {
	k.Platform = name
	k.Hosted = platformNamed(name).hosted
}
