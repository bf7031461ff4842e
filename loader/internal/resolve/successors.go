package resolve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
)

// The functions in this file say how to carry the value of a removed key over to the next release.

// nodeSets reports whether a node has a value of its own for a key, even for one that its release does not know yet.
func (u upgradeBuilder) nodeSets(node *cluster.Node, key string) bool {
	return isSet(node.Origins[key]) || slices.ContainsFunc(u.Lines, func(line cluster.Line) bool {
		return line.Problem == cluster.TooNew && line.Node == node.Name && line.Key == key
	})
}

// isSet reports whether a value is set somewhere. That includes a default that an image derives from a line in a file.
func isSet(origin cluster.Origin) bool {
	return origin.Source != "" && (origin.Source != cluster.FromDefault || origin.File != "")
}

// removedJMXAliases returns a line for each old key of JmxReporter's in a node's file, if the upgrade reaches Kafka 4.
// The catalogue lacks them, as they are not in the broker's ConfigDef.
func (u upgradeBuilder) removedJMXAliases(node *cluster.Node) (lines []cluster.Line) {
	if u.from.Version.AtLeast(4, 0) || !u.to.Version.AtLeast(4, 0) {
		return nil
	}
	for _, key := range []string{"metrics.jmx.blacklist", "metrics.jmx.whitelist"} {
		if at, ok := staticLayer(node, key); ok {
			lines = append(lines, cluster.Line{File: at.File, Line: at.Line, Key: key, Problem: cluster.Removed, Detail: "4.0"})
		}
	}
	return lines
}

// successorFix returns what to do for a removed key in a node's file before the restart, or "" if there is nothing.
func successorFix(node *cluster.Node, s cluster.UpgradeSetting) string {
	// value returns the value of the first of the keys that the node has, which is the one that Kafka 2.8 uses.
	value := func(ifUnknown string, keys ...string) string {
		for _, key := range keys {
			if given, isKnown := node.Config[key]; isKnown {
				return given.String()
			}
			if isSet(node.Origins[key]) {
				break
			}
		}
		return ifUnknown
	}
	switch {
	case s.Key == "quota.producer.default":
		return "set a default producer_byte_rate for clients with kafka-configs.sh"
	case s.Key == "quota.consumer.default":
		return "set a default consumer_byte_rate for clients with kafka-configs.sh"
	case len(s.ReplacedBy) == 0:
		return ""
	}
	setting := strings.Join(s.ReplacedBy, " and ") + " to the same value"
	switch s.ReplacedBy[0] {
	case "listeners":
		setting = fmt.Sprintf("listeners=PLAINTEXT://%s:%s", value("HOST", "host.name"), value("PORT", "port"))
	case "advertised.listeners":
		setting = fmt.Sprintf("advertised.listeners=PLAINTEXT://%s:%s",
			value("HOST", "advertised.host.name", "host.name"), value("PORT", "advertised.port", "port"))
	}
	return fmt.Sprintf("set %s in %s", setting, cmp.Or(s.File, "the node's properties file"))
}

// addDynamicSuccessors fills in the keys that replace a removed dynamic setting. Only keys that the running release
// knows can be set dynamically, so the fix may need an intermediate release. siblings are the origins of the other
// settings of the same node or topic.
func (u upgradeBuilder) addDynamicSuccessors(s *cluster.UpgradeSetting, scope catalog.Scope, siblings cluster.Origins) {
	successors := catalog.Replacements(s.Key)
	for _, name := range successors {
		if u.from.Key(scope, name) == nil {
			added, _ := catalog.Lifetime(scope, name)
			s.Fix = fmt.Sprintf("first upgrade to Kafka %s, or a later release that still has it, "+
				"and there set %s to the same value", added, strings.Join(successors, " and "))
			return
		}
		if source := siblings[name].Source; source == "" || source == cluster.FromDefault {
			s.ReplacedBy = append(s.ReplacedBy, name)
		}
	}
}
