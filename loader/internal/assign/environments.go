package assign

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/format"
)

// environments holds rendered parts, with an item for each way in which a source was rendered.
type environments []format.Environment

func environmentName(env format.Environment) string {
	if env.Unlisted {
		return cluster.Unlisted
	}
	return env.Name
}

// nameInEnvironment returns the name that a cluster has in an environment.
func nameInEnvironment(name, environment string) string {
	if environment == "" {
		return name
	}
	return name + "@" + environment
}

func (envs environments) parts() (all format.Parts) {
	for _, env := range envs {
		all.Add(env.Parts)
	}
	return all
}

// names returns the environments' distinct names, sorted.
func (envs environments) names() []string {
	names := map[string]bool{}
	for _, env := range envs {
		names[environmentName(env)] = true
	}
	return slices.Sorted(maps.Keys(names))
}

func (envs environments) named(name string) environments {
	return filter(envs, func(env format.Environment) bool { return environmentName(env) == name })
}

// alternatives splits the environments into those that share their source with another, and the rest.
func (envs environments) alternatives() (several, single environments) {
	count := map[string]int{}
	for _, env := range envs {
		count[env.Source]++
	}
	return partition(envs, func(env format.Environment) bool { return count[env.Source] > 1 })
}

// groups collects the environments that may describe the same clusters: those with the same name and no file in common.
// The first group holds the default environments, which go with the files that need no rendering.
func (envs environments) groups() []environments {
	groups, files := []environments{nil}, []map[string]bool{{}}
	indexes := map[string][]int{"": {0}} // into groups, by name
	for _, env := range envs {
		name, own := environmentName(env), env.Files()
		at := slices.IndexFunc(indexes[name], func(i int) bool {
			return !slices.ContainsFunc(own, func(file string) bool { return files[i][file] })
		})
		if at < 0 {
			at = len(indexes[name])
			indexes[name] = append(indexes[name], len(groups))
			groups = append(groups, nil)
			files = append(files, map[string]bool{})
		}
		i := indexes[name][at]
		groups[i] = append(groups[i], env)
		for _, file := range own {
			files[i][file] = true
		}
	}
	return groups
}

// attach gives each cluster the environments in which any of its parts were rendered.
func (envs environments) attach(clusters []*Cluster) {
	byFile := map[string]int{}
	for i, env := range envs {
		for _, file := range env.Files() {
			byFile[file] = i
		}
	}
	for _, c := range clusters {
		seen := map[int]bool{}
		for _, file := range c.Files() {
			if i, ok := byFile[file]; ok && !seen[i] {
				seen[i] = true
				c.Environments = append(c.Environments, envs[i])
			}
		}
	}
}

// addByContent adds the clusters that nodes, declared clusters and topics form. It works on each group of environments
// separately.
func (a *assigner) addByContent(written format.Parts, envs environments) {
	first := len(a.clusters)
	for i, group := range envs.groups() {
		own := &assigner{Input: a.Input}
		parts := group.parts()
		if i == 0 { // these may join the clusters of the config
			own.clusters = a.clusters
			parts = written
			parts.Add(group.parts())
		}
		known := len(own.clusters)
		own.addNodes(parts.Nodes)
		own.addDeclared(parts.Clusters)
		own.addMembers(parts)
		added := own.clusters[known:]
		group.attach(added)
		for _, c := range added {
			if i > 0 {
				c.Environment = environmentName(group[0])
				c.baseName = c.Name
				c.Name = nameInEnvironment(c.Name, c.Environment)
			}
		}
		a.clusters = append(a.clusters, added...)
	}
	a.joinAcrossEnvironments(a.clusters[first:])
}

// joinAcrossEnvironments joins topics to the one cluster that they refer to when the two are deployed separately, for
// instance by a kustomization each. Among alternative environments only the default one joins, because at most one of
// them belongs to that cluster. Topics that stay apart get an assumption that says so.
func (a *assigner) joinAcrossEnvironments(found []*Cluster) {
	isUnlisted := func(c *Cluster) bool { return c.Environment == cluster.Unlisted }
	declaring := map[string][]*Cluster{} // by Ref
	for _, c := range filter(a.clusters, func(c *Cluster) bool { return !isUnlisted(c) && c.Live == nil }) {
		for _, declared := range c.Clusters {
			declaring[declared.Ref] = append(declaring[declared.Ref], c)
		}
	}
	alternatives, _ := environments(a.Reading.Environments).alternatives()
	hasAlternative := func(env format.Environment) bool {
		return slices.ContainsFunc(alternatives, func(other format.Environment) bool { return other.Source == env.Source })
	}
	isAlternative := func(c *Cluster) bool { return slices.ContainsFunc(c.Environments, hasAlternative) }
	joining := map[*Cluster][]*Cluster{} // by the cluster that they join
	apart := map[*Cluster]string{}       // the Ref of each
	for _, c := range found {
		members := slices.Concat(c.topicMembers(), c.accessMembers())
		if len(c.Nodes)+len(c.Clusters) > 0 || len(members) == 0 || isUnlisted(c) {
			continue
		}
		ref := members[0].ref
		to := declaring[ref]
		inSameEnvironment := func(other *Cluster) bool { return other.Environment == c.Environment }
		if ref == "" || len(to) == 0 || slices.ContainsFunc(to, inSameEnvironment) {
			continue
		}
		apart[c] = ref
		if len(to) == 1 && (!isAlternative(c) || c.Environment == "" && !shareSource(c, to[0])) {
			joining[to[0]] = append(joining[to[0]], c)
		}
	}
	for to, clusters := range joining {
		if shareTopic(append(clusters, to)) {
			clusters = slices.DeleteFunc(clusters, isAlternative)
		}
		if shareTopic(append(clusters, to)) {
			continue
		}
		for _, c := range clusters {
			to.Add(c.Parts)
			to.Environments = append(to.Environments, c.Environments...)
		}
		a.clusters = slices.DeleteFunc(a.clusters, func(c *Cluster) bool { return slices.Contains(clusters, c) })
	}
	for c, ref := range apart { // harmless for those that have joined, as they are no longer in a.clusters
		c.noteApartFrom(declaring[ref][0], ref)
	}
}

// noteApartFrom records that a cluster's topics were not judged together with the cluster that they refer to.
func (c *Cluster) noteApartFrom(named *Cluster, ref string) {
	declared := named.Clusters[slices.IndexFunc(named.Clusters, func(d format.Cluster) bool { return d.Ref == ref })]
	note := fmt.Sprintf("a cluster apart from the Kafka resource %s in %s (clusters[].paths joins them)",
		cmp.Or(declared.Name, ref), declared.File)
	c.Assumed = append(c.Assumed, note)
}

// shareSource reports whether two clusters have parts that were rendered from one source.
func shareSource(x, y *Cluster) bool {
	return slices.ContainsFunc(x.Environments, func(env format.Environment) bool {
		return slices.ContainsFunc(y.Environments, func(other format.Environment) bool { return other.Source == env.Source })
	})
}

// shareTopic reports whether two of the clusters declare the same topic.
func shareTopic(clusters []*Cluster) bool {
	owners := map[string]*Cluster{}
	for _, c := range clusters {
		for _, topic := range c.Topics {
			if owner := owners[topic.Name]; owner != nil && owner != c {
				return true
			}
			owners[topic.Name] = c
		}
	}
	return false
}

// forRunningCluster picks the environments that describe the one running cluster. Among alternatives, it picks the
// default one. It returns an error if some alternatives have no default.
func (envs environments) forRunningCluster() (picked environments, assumed []string, err error) {
	unlisted, listed := partition(envs, func(env format.Environment) bool { return env.Unlisted })
	several, picked := environments(listed).alternatives()
	picked = append(picked, several.named("")...)
	picked = append(picked, unlisted...)
	others := environments(filter(several, func(env format.Environment) bool { return env.Name != "" }))
	if len(others) == 0 {
		return picked, nil, nil
	}
	names := strings.Join(others.names(), ", ")
	lacksDefault := func(env format.Environment) bool {
		return !slices.ContainsFunc(picked, func(p format.Environment) bool { return p.Source == env.Source })
	}
	if slices.ContainsFunc(others, lacksDefault) {
		err = fmt.Errorf("with -b all files describe that one cluster, but they have several environments: %s; "+
			"give the folder of one overlay, or --values", names)
	}
	return picked, []string{"the defaults, and not the values of " + names + ", which --values picks"}, err
}
