package live

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/setting"
	"github.com/kafvet/kafvet/loader/internal/state"
)

const elrFeature = "eligible.leader.replicas.version"

var versionInText = regexp.MustCompile(`\d+\.\d+`)

// detectRelease takes the release and the mode from the first broker that answered. It uses the release that the user
// stated only if that broker's APIs match no release exactly.
func (r *reader) detectRelease(apis *kmsg.ApiVersionsResponse) {
	r.apis = kversion.FromApiVersionsResponse(apis)
	version, isExact := guessRelease(r.apis)
	switch {
	case isExact:
	case !r.Version.IsZero():
		version = r.Version
		r.statedRelease = r.Version.String()
	default:
		r.Assumed = append(r.Assumed,
			fmt.Sprintf("Kafka %s, as the brokers' APIs match no release exactly (--kafka-version)", version))
	}
	r.release = catalog.For(version)
	r.Kafka.Version, r.Kafka.Mode = version.String(), modeOf(r.apis)
	r.applyFeatures(apis)
}

// guessRelease returns the release whose APIs are closest to a node's, and whether they match exactly.
func guessRelease(apis *kversion.Versions) (version catalog.Version, isExact bool) {
	guess := apis.VersionGuess()
	version, err := catalog.ParseVersion(versionInText.FindString(guess))
	if err != nil {
		return catalog.Newest().Version, false
	}
	if guess != "v"+version.String() {
		return version, false
	}
	// If two releases have the same APIs, kversion guesses the newer: 3.4 for a 3.3 broker, and 3.8 for a 3.7 controller.
	// They differ in a ZooKeeper broker's LeaderAndIsr version, and in a KRaft node's newest metadata.version.
	if highest, ok := apis.LookupMaxKeyVersion(kmsg.LeaderAndISR.Int16()); ok && highest == 6 && version.AtLeast(3, 4) {
		return catalog.Version{Major: 3, Minor: 3}, true
	}
	apis.EachSupportedFeature(func(name string, _, highest int16) {
		newest, err := catalog.ParseVersion(versionInText.FindString(catalog.FeatureAt(name, highest).Name))
		if err == nil && newest.Before(version) {
			version = newest
		}
	})
	return version, true
}

func modeOf(apis *kversion.Versions) cluster.Mode {
	if apis.HasKey(kmsg.LeaderAndISR.Int16()) && !apis.HasKey(kmsg.DescribeQuorum.Int16()) {
		return cluster.ZooKeeper
	}
	return cluster.KRaft
}

// setNodeRelease sets a node's release, if the user stated it or the node's APIs match one exactly.
func (r *reader) setNodeRelease(node *state.Node, apis *kmsg.ApiVersionsResponse) {
	node.Release = r.statedRelease
	if version, isExact := guessRelease(kversion.FromApiVersionsResponse(apis)); isExact && r.statedRelease == "" {
		node.Release = version.String()
	}
}

// applyFeatures keeps the newest list of finalized features, as brokers learn of a change one by one.
func (r *reader) applyFeatures(apis *kmsg.ApiVersionsResponse) {
	if len(apis.FinalizedFeatures) == 0 || r.Features != nil && apis.FinalizedFeaturesEpoch <= r.featuresEpoch {
		return
	}
	r.Features = map[string]cluster.Feature{}
	r.featuresEpoch = apis.FinalizedFeaturesEpoch
	for _, f := range apis.FinalizedFeatures {
		r.Features[f.Name] = catalog.FeatureAt(f.Name, f.MaxVersionLevel)
	}
	r.Kafka.ELR = r.Features[elrFeature].Level > 0
}

// applyAPIs merges one broker's APIs into the cluster's release and mode, so that it does not matter which broker
// answered first. A cluster runs the release of its oldest broker, and is on ZooKeeper until its last broker has left.
func (r *reader) applyAPIs(broker *state.Node, apis *kmsg.ApiVersionsResponse) {
	r.setNodeRelease(broker, apis)
	r.applyFeatures(apis)
	current, _ := catalog.ParseVersion(r.Kafka.Version) // detectRelease wrote it
	if own, err := catalog.ParseVersion(broker.Release); err == nil && own.Before(current) {
		r.Kafka.Version = broker.Release
	}
	if modeOf(kversion.FromApiVersionsResponse(apis)) == cluster.ZooKeeper {
		r.Kafka.Mode = cluster.ZooKeeper
	}
}

// addMigrationControllers adds the controllers named in the config of brokers that are migrating from ZooKeeper. Such a
// broker cannot describe the quorum, yet the controllers' settings may already be in force.
func (r *reader) addMigrationControllers() {
	if r.Kafka.Mode != cluster.ZooKeeper {
		return
	}
	for _, node := range r.Nodes() {
		static := func(key string) cluster.Value {
			at := slices.IndexFunc(node.Given, func(g setting.Given) bool {
				return g.Key == key && g.Source == cluster.FromStatic
			})
			if at < 0 {
				return cluster.Value{}
			}
			return node.Given[at].Value
		}
		if isMigrating, _ := static("zookeeper.metadata.migration.enable").Bool(); isMigrating {
			for _, id := range nodeconfig.VoterIDs(static("controller.quorum.voters")) {
				r.Add(id, cluster.Controller)
			}
		}
	}
}
