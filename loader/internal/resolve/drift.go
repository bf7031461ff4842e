package resolve

import (
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/setting"
	"github.com/kafvet/kafvet/loader/internal/state"
)

// overlayNode merges a node's file with what the running node reports. Live values win. Where the file agrees, the live
// value gets the file's line, and where it differs, that is drift. If the file is complete, a static value that it
// leaves out is drift too.
func overlayNode(
	node *cluster.Node, running *state.Node, declared []setting.Given, complete bool,
) ([]setting.Given, []cluster.Line) {
	given := slices.Clone(running.Given)
	var drift []cluster.Line
	for _, line := range declared {
		if line.Source != cluster.FromFile {
			continue
		}
		static := indexOf(given, line.Key, cluster.FromStatic)
		byDefault := indexOf(given, line.Key, cluster.FromDefault)
		switch {
		case static >= 0 && mayMatch(line.Key, line.Value, given[static].Value):
			given[static].Place, given[static].Secret = line.Place, line.Secret
			if given[static].Value.IsZero() && !line.Value.IsZero() { // Kafka hides every key that it does not know
				given[static] = line
			}
		case static < 0 && (!running.DescribedKeys[line.Key] || byDefault >= 0 && given[byDefault].Value.Equal(line.Value)):
			given = append(given, line)
		default:
			line.Stale = true
			given = append(given, line)
			if !line.Value.IsZero() {
				drift = append(drift, driftLine(line.Layer, given))
			}
		}
	}
	if node.File != "" && complete {
		drift = append(drift, undeclaredDrift(node, given, declared)...)
	}
	return given, drift
}

// indexOf returns the index of the value that a source gives a key, or -1.
func indexOf(given []setting.Given, key string, source cluster.Source) int {
	return slices.IndexFunc(given, func(g setting.Given) bool { return g.Key == key && g.Source == source })
}

// mayMatch reports whether a file's value is the running one, or could be because one of the two is unknown.
func mayMatch(key string, declared, running cluster.Value) bool {
	if declared.IsZero() || running.IsZero() || declared.Equal(running) {
		return true
	}
	return key == "broker.id" && declared.String() == "-1" // Kafka replaces -1 with the node's real id
}

func driftLine(line cluster.Layer, given []setting.Given) cluster.Line {
	result := cluster.Line{File: line.File, Line: line.Line, Key: line.Key, Value: line.Value, Problem: cluster.Drifted}
	for _, source := range []cluster.Source{cluster.FromDefault, cluster.FromStatic} {
		if at := indexOf(given, line.Key, source); at >= 0 {
			result.Winner = &given[at].Layer
		}
	}
	return result
}

// undeclaredDrift finds the static values that a node is running with but that its file lacks. A restart would change
// them.
func undeclaredDrift(node *cluster.Node, given, declared []setting.Given) []cluster.Line {
	var lines []cluster.Line
	for _, g := range given {
		if g.Source != cluster.FromStatic || g.Value.IsZero() {
			continue
		}
		if catalog.PreferredSynonym(g.Key) == "node.id" || catalog.LatestKey(catalog.Broker, g.Key) == nil {
			continue
		}
		isDeclared := slices.ContainsFunc(declared, func(d setting.Given) bool {
			return d.Key == g.Key && (d.Source == cluster.FromFile || d.Value.Equal(g.Value))
		})
		if !isDeclared {
			lines = append(lines, cluster.Line{
				File: node.File, Line: node.Line, Key: g.Key, Problem: cluster.Drifted, Winner: &g.Layer,
			})
		}
	}
	return lines
}

// overlayTopic merges a topic's declaration into the running topic, as overlayNode does for a node, and returns the
// drift.
func overlayTopic(running, declared *cluster.Topic, defaults cluster.Config) (drift []cluster.Line) {
	running.Declared, running.Labels = declared.Declared, declared.Labels
	running.Annotations, running.Tags = declared.Annotations, declared.Tags
	addDrift := func(at cluster.Position, key string, written, actual cluster.Value) {
		drift = append(drift, cluster.Line{
			Topic: running.Name, File: at.File, Line: at.Line, Key: key, Value: written, Problem: cluster.Drifted,
			Winner: &cluster.Layer{Place: cluster.Place{Source: cluster.FromTopic}, Value: actual},
		})
	}
	count := func(n int) cluster.Value { return cluster.ValueOf(int64(n)) }
	if n := len(running.Partitions); n > 0 && declared.PartitionCount > 0 && n != declared.PartitionCount {
		addDrift(declared.Declared.Partitions, "partitions", count(declared.PartitionCount), count(n))
	}
	hasOtherFactor := func(p cluster.Partition) bool {
		return !p.Moving() && len(p.Replicas) != declared.ReplicationFactor
	}
	if at := slices.IndexFunc(running.Partitions, hasOtherFactor); at >= 0 && declared.ReplicationFactor > 0 {
		actual := len(running.Partitions[at].Replicas)
		addDrift(declared.Declared.Replicas, "replicas", count(declared.ReplicationFactor), count(actual))
	}
	if running.Config == nil {
		return drift
	}
	for key, written := range declared.Config {
		origin := declared.Origins[key]
		switch actual, own := running.Config[key]; {
		case own && actual.Equal(written):
			running.Origins[key] = origin
		case own:
			addDrift(cluster.Position{File: origin.File, Line: origin.Line}, key, written, actual)
		case running.Origins[key].Source == "" && !defaults[key].Equal(written):
			addDrift(cluster.Position{File: origin.File, Line: origin.Line}, key, written, defaults[key])
		}
	}
	for key, actual := range running.Config {
		// A reassignment sets the throttles, and removes them again.
		isThrottle := strings.HasSuffix(key, ".throttled.replicas")
		mayBeInherited := running.Origins[key].Source == cluster.FromDescribed
		if _, set := declared.Origins[key]; !set && !isThrottle && !mayBeInherited {
			addDrift(declared.Declared.Position, key, cluster.Value{}, actual)
		}
	}
	return drift
}
