package assign

import (
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// addConfigured adds a cluster for each entry of the config that lists some of the parts. It returns the other parts.
func (a *assigner) addConfigured(parts format.Parts, envs environments) (format.Parts, environments) {
	parts.Snapshots = nil // they are whole clusters already
	if a.runningOwnsAllFiles() {
		return parts, envs
	}
	for i := range a.Configured {
		config := &a.Configured[i]
		a.addConfigEntry(config, a.listedParts(config, parts), a.listedEnvironments(config, envs))
	}
	isUnlisted := func(file string) bool { return !a.Listed.Covers(file) }
	var rest environments
	for _, env := range envs {
		if a.isClaimed(env) {
			continue
		}
		candidates := filter(a.Configured, func(config Configured) bool { return !a.claimsAnyFrom(&config, env.Source) })
		env.Parts = env.In(func(file string) bool {
			return !slices.ContainsFunc(candidates, func(config Configured) bool { return config.Paths.Covers(file) })
		})
		if len(env.Files()) > 0 {
			rest = append(rest, env)
		}
	}
	return parts.In(isUnlisted), rest
}

// listedParts returns those of some parts that an entry of the config lists.
func (a *assigner) listedParts(config *Configured, parts format.Parts) format.Parts {
	listed := config.Paths.Covers
	own := parts.In(listed)
	// A file that clusters share must be read with this cluster's node pools and the like, and not with another's.
	othersOnly := func(file string) bool { return !listed(file) && a.Listed.Covers(file) }
	if a.usesAny(listed, othersOnly) {
		reread := a.Reading.PartsWithout(othersOnly)
		own = reread.In(listed)
		own.Snapshots = nil
	}
	copies := a.copiesWithin(&own)
	return own.In(func(file string) bool { return !copies[file] })
}

// claims reports whether a config entry owns a whole environment. It does if it supplied the environment's values, or
// if it lists the file that defines the environment.
func (c *Configured) claims(env format.Environment) bool {
	if env.Cluster != "" {
		return env.Cluster == c.Name
	}
	return !env.Unlisted && c.Paths.Covers(env.File)
}

func (a *assigner) isClaimed(env format.Environment) bool {
	return slices.ContainsFunc(a.Configured, func(config Configured) bool { return config.claims(env) })
}

// claimsAnyFrom reports whether a config entry claims any environment that was rendered from a source.
func (a *assigner) claimsAnyFrom(config *Configured, source string) bool {
	return slices.ContainsFunc(a.Reading.Environments, func(env format.Environment) bool {
		return env.Source == source && config.claims(env)
	})
}

// listedEnvironments returns the environments that a config entry claims. From an environment that no entry claims, it
// also returns the parts that the entry lists, unless the entry claims another environment of the same source.
func (a *assigner) listedEnvironments(config *Configured, envs environments) (own environments) {
	for _, env := range envs {
		if config.claims(env) {
			own = append(own, env)
			continue
		}
		env.Parts = env.In(config.Paths.Covers)
		if len(env.Files()) > 0 && !a.isClaimed(env) && !a.claimsAnyFrom(config, env.Source) {
			own = append(own, env)
		}
	}
	return own
}

// addConfigEntry adds the cluster of a config entry. If the entry covers alternative environments, it adds a cluster
// for each.
func (a *assigner) addConfigEntry(config *Configured, written format.Parts, envs environments) {
	add := func(name, environment string, parts format.Parts, envs environments) {
		all := format.Parts{}
		all.Add(parts)
		all.Add(envs.parts())
		if len(all.Files()) == 0 {
			return
		}
		c := a.add(&Cluster{Name: name, Config: config, Parts: all, Environment: environment, Environments: envs})
		_, c.DuplicateIDs = splitDuplicateIDs(c.Nodes)
		a.separateOutputs(c)
	}
	unlisted, listed := partition(envs, func(env format.Environment) bool { return env.Unlisted })
	alternatives, shared := environments(listed).alternatives()
	switch names := shared.names(); {
	case len(alternatives) > 0:
		for _, name := range alternatives.names() {
			add(nameInEnvironment(config.Name, name), name, written, append(alternatives.named(name), shared...))
		}
	case len(names) == 1:
		add(config.Name, names[0], written, shared)
	default:
		add(config.Name, "", written, shared)
	}
	add(nameInEnvironment(config.Name, cluster.Unlisted), cluster.Unlisted, format.Parts{}, unlisted)
}

// usesAny reports whether a file for which isUsed is true was read for the sake of one for which isUser is true.
func (a *assigner) usesAny(isUser, isUsed func(string) bool) bool {
	for _, input := range a.Reading.Inputs {
		if slices.ContainsFunc(input.UsedFor, isUser) && isUsed(input.Path) {
			return true
		}
	}
	return false
}

// configEntry returns the config's entry with a name, or nil.
func (a *assigner) configEntry(name string) *Configured {
	if at := slices.IndexFunc(a.Configured, func(c Configured) bool { return c.Name == name }); at >= 0 {
		return &a.Configured[at]
	}
	return nil
}

// defaultsOf returns the topic defaults that the config states for a cluster.
func (a *assigner) defaultsOf(c *Cluster) []nodeconfig.Entry {
	if c.Config != nil {
		return c.Config.Defaults
	}
	if entry := a.configEntry(c.Name); entry != nil && entry.Paths.IsEmpty() {
		return entry.Defaults
	}
	entry := a.configEntry(c.baseName)
	if entry != nil && entry.Paths.IsEmpty() && a.clusterNamed(c.baseName) == nil {
		return entry.Defaults
	}
	if c.Live == nil {
		return nil
	}
	// If the config does not name a running cluster, use the one entry that lists some of its files.
	files := c.Files()
	entries := filter(a.Configured, func(entry Configured) bool { return slices.ContainsFunc(files, entry.Paths.Covers) })
	if len(entries) != 1 {
		return nil
	}
	return entries[0].Defaults
}
