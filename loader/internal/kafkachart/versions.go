package kafkachart

import (
	"math"
	"regexp"
	"slices"
	"strconv"
)

// versionRange is a range of the chart's versions, each written as 100*major+minor.
type versionRange struct{ first, last int }

const newest = math.MaxInt

// The chart's layouts.
var (
	anyVersion = versionRange{0, newest}
	// oneStatefulSet passes top-level values to the image as variables.
	oneStatefulSet = versionRange{0, 2399}
	// withPools has the sections controller and broker.
	withPools           = versionRange{2400, newest}
	withExtraConfig     = versionRange{2400, 3199}
	withExtraConfigYaml = versionRange{2902, 3199}
	// withOverrides runs Kafka 4, and takes its config as a mapping.
	withOverrides = versionRange{3200, newest}
	// kraftByDefault has kraft.enabled true unless it is set.
	kraftByDefault = versionRange{2200, newest}
)

func (v versionRange) isEmpty() bool                  { return v.first > v.last }
func (v versionRange) within(other versionRange) bool { return v.intersect(other) == v }
func (v versionRange) intersect(other versionRange) versionRange {
	return versionRange{max(v.first, other.first), min(v.last, other.last)}
}

// versionPattern matches the constraints that stay within one major version.
var versionPattern = regexp.MustCompile(`^(\^?)[~=v]*(\d{1,3})(?:\.(\d{1,2}))?[.\dx*]*$`)

// parseVersion returns the versions that a constraint allows. It returns false if they may span major versions.
func parseVersion(constraint string) (versionRange, bool) {
	m := versionPattern.FindStringSubmatch(constraint)
	if m == nil {
		return anyVersion, false
	}
	major, _ := strconv.Atoi(m[2])
	minor, _ := strconv.Atoi(m[3])
	if m[1] != "" || m[3] == "" {
		return versionRange{100*major + minor, 100*major + 99}, true
	}
	return versionRange{100*major + minor, 100*major + minor}, true
}

// kafkaRelease is the Kafka that some of the chart's versions ship.
type kafkaRelease struct {
	chart versionRange
	kafka string
}

// kafkaReleases omits each minor version of the chart whose patches ship different releases of Kafka.
var kafkaReleases = []kafkaRelease{
	{versionRange{1205, 1216}, "2.7"}, {versionRange{1218, 1499}, "2.8"}, {versionRange{1501, 1699}, "3.1"},
	{versionRange{1700, 1899}, "3.2"}, {versionRange{1900, 2000}, "3.3"}, {versionRange{2001, 2299}, "3.4"},
	{versionRange{2300, 2599}, "3.5"}, {versionRange{2600, 2699}, "3.6"}, {versionRange{2700, 2999}, "3.7"},
	{versionRange{3000, 3099}, "3.8"}, {versionRange{3100, 3199}, "3.9"}, {versionRange{3200, 3299}, "4.0"},
}

// kafkaVersion returns the release of Kafka that all the versions ship, or "".
func (v versionRange) kafkaVersion() string {
	if at := slices.IndexFunc(kafkaReleases, func(r kafkaRelease) bool { return v.within(r.chart) }); at >= 0 {
		return kafkaReleases[at].kafka
	}
	return ""
}

// compatibleVersions returns the chart versions that read every one of the values. If none does, it returns anyVersion.
func compatibleVersions(v *Values) versionRange {
	compatible := anyVersion
	for _, s := range settingsSources("controller", "broker") {
		if v.isSet(s.path) {
			compatible = compatible.intersect(s.readBy)
		}
	}
	if v.isSet("replicaCount") {
		compatible = compatible.intersect(oneStatefulSet)
	}
	if v.isSet("controller") || v.isSet("broker") || v.get("listeners").IsMapping() {
		compatible = compatible.intersect(withPools)
	}
	if compatible.isEmpty() {
		return anyVersion
	}
	older := compatible.intersect(versionRange{0, withOverrides.first - 1})
	if v.equals("kraft.enabled", "false") && !older.isEmpty() {
		return older
	}
	return compatible
}
