package catalog

import (
	"maps"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/kafvet/kafvet/cluster"
)

// FeatureAt returns a level of a feature, with its name if it has one.
func FeatureAt(feature string, level int16) cluster.Feature {
	f := cluster.Feature{Level: int(level)}
	if feature == cluster.MetadataVersion {
		f.Name, _, _ = strings.Cut(kversion.FeatureLevelDescription(feature, level), ":")
	}
	return f
}

// MetadataVersionNamed returns the level with a name such as 3.7-IV4, or nil if there is none. As in Kafka, 3.7 and
// 3.7.1 stand for that release's last level.
func MetadataVersionNamed(name string) (found *cluster.Feature) {
	if parts := strings.Split(name, "."); len(parts) > 2 {
		name = parts[0] + "." + parts[1]
	}
	for level := int16(1); ; level++ {
		switch f := FeatureAt(cluster.MetadataVersion, level); {
		case f.Name == "":
			return found
		case f.Name == name || strings.HasPrefix(f.Name, name+"-IV"):
			found = &f
		}
	}
}

// MinMetadataVersion returns the oldest metadata.version that a release can read, or nil if it has no such feature.
func MinMetadataVersion(release Version) (oldest *cluster.Feature) {
	if known := kversion.FromString(release.String()); known != nil {
		known.EachSupportedFeature(func(name string, lowest, _ int16) {
			if name == cluster.MetadataVersion {
				oldest = new(FeatureAt(name, lowest))
			}
		})
	}
	return oldest
}

// replacements maps each removed broker or topic key to the keys that replace it.
var replacements = map[string][]string{
	"advertised.host.name":        {"advertised.listeners"},
	"advertised.port":             {"advertised.listeners"},
	"delegation.token.master.key": {"delegation.token.secret.key"},
	"host.name":                   {"listeners"},
	"metrics.jmx.blacklist":       {"metrics.jmx.exclude"},
	"metrics.jmx.whitelist":       {"metrics.jmx.include"},
	"port":                        {"listeners"},
	"log.message.timestamp.difference.max.ms": {
		"log.message.timestamp.after.max.ms", "log.message.timestamp.before.max.ms",
	},
	"message.timestamp.difference.max.ms": {"message.timestamp.after.max.ms", "message.timestamp.before.max.ms"},
}

// Replacements returns the keys that replace a removed key.
func Replacements(name string) []string { return replacements[name] }

// KeyOrPredecessor returns the release's definition of a key or, if it has none, of the older key that it replaces. It
// returns nil if the release has neither.
func (r *Release) KeyOrPredecessor(scope Scope, name string) *Key {
	if key := r.Key(scope, name); key != nil {
		return key
	}
	for _, old := range slices.Sorted(maps.Keys(replacements)) {
		if slices.Contains(replacements[old], name) {
			return r.Key(scope, old)
		}
	}
	return nil
}
