package compose

import (
	"slices"
	"strings"
)

// profileCluster is the nodes that form a cluster while a profile is on.
type profileCluster struct {
	// profile is "" for the nodes that run with only the profiles in COMPOSE_PROFILES.
	profile string
	nodes   []*node
}

func (c profileCluster) overlaps(other profileCluster) bool {
	return slices.ContainsFunc(c.nodes, func(n *node) bool { return slices.Contains(other.nodes, n) })
}

// clustersByProfile returns the clusters that run by default, followed by each different cluster that would run with
// one more profile on.
func (p *project) clustersByProfile() (all []profileCluster) {
	setting, _ := p.scope.variables.Get("COMPOSE_PROFILES")
	var active []string
	for name := range strings.SplitSeq(setting.Text, ",") {
		active = append(active, strings.TrimSpace(name))
	}
	profiles := []string{""}
	for _, n := range p.nodes {
		profiles = append(profiles, n.service.profiles...)
	}
	slices.Sort(profiles)
	for _, profile := range slices.Compact(profiles) {
		on := append(slices.Clone(active), profile)
		running := slices.DeleteFunc(slices.Clone(p.nodes), func(n *node) bool { return !n.service.runsWith(on) })
		for _, nodes := range groupIntoClusters(running) {
			if !slices.ContainsFunc(all, func(c profileCluster) bool { return slices.Equal(c.nodes, nodes) }) {
				all = append(all, profileCluster{profile, nodes})
			}
		}
	}
	return all
}

func (s *service) runsWith(profiles []string) bool {
	return len(s.profiles) == 0 || slices.Contains(profiles, "*") ||
		slices.ContainsFunc(s.profiles, func(profile string) bool { return slices.Contains(profiles, profile) })
}
