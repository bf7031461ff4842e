package kubernetes

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/kafkachart"
	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

var (
	// valuesKey matches the top-level keys of the values for Bitnami's chart. A values file has at least one.
	valuesKey = regexp.MustCompile(`(?m)^(provisioning|kraft|listeners|controller|broker|auth|extraConfig\w*|` +
		`extraEnvVars|overrideConfiguration|replicaCount|\w+(ReplicationFactor|Enable)|numPartitions|log[A-Z]\w+):`)
)

// mayBeValues reports whether a file's name and top-level keys suggest values for a Kafka chart.
func mayBeValues(file source.File) bool {
	name := strings.ToLower(file.Path)
	isNamed := strings.Contains(name, "values") || strings.Contains(name, "kafka")
	return isNamed && hasYAMLExtension(name) && !file.IsRendered() && valuesKey.Match(file.Text)
}

// valuesFileReleases returns the release for a values file that names no chart. It returns nil if the files around it
// show that the values are for another chart.
func (p *genericReader) valuesFileReleases(r *resource) []kafkachart.Release {
	for _, dir := range []string{r.dir(), path.Dir(r.dir())} {
		if _, err := p.tree.ReadFile(path.Join(dir, "Chart.yaml")); err == nil {
			return nil
		}
	}
	release := r.newRelease("")
	release.Layers = []yamlnode.Field{r.Field}
	release.IsPartial = slices.ContainsFunc(p.valuesFiles(), func(other *resource) bool {
		return other != r && other.dir() == r.dir()
	})
	commands := p.installCommands(r.Path())
	if len(commands) > 0 && !slices.ContainsFunc(commands, func(c installCommand) bool { return c.isBitnami }) {
		return nil
	}
	commands = slices.DeleteFunc(commands, func(c installCommand) bool { return !c.isBitnami })
	applyVersion(commands, &release)
	applyOverrides(commands, &release)
	p.leaveOverlays(r)
	if !release.IsPartial {
		release.Assumed = append(release.Assumed, "Bitnami's Kafka chart, with no other values file")
	}
	return []kafkachart.Release{release}
}
