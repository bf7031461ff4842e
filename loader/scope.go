package loader

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/kafvet/kafvet/internal/config"
	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/assign"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// scope is the options as they apply to one tree: which files to read, and which of them the config's clusters list.
type scope struct {
	Options
	tree       *source.Tree
	selection  source.Selection
	configured []assign.Configured
	values     *render.Values
	// listed are the paths of all the configured clusters.
	listed []string
	// writtenPaths maps each path that the user gave through a link to the way in which the user wrote it.
	writtenPaths map[string]string
	// unmatched are the entries of the config's paths that match nothing.
	unmatched []clusterPath
	// unselected are the entries that match something outside the paths to read.
	unselected []clusterPath
	// isChange means that the files are one side of a change to files. They then describe no running cluster.
	isChange bool
}

// clusterPath is an entry of a cluster's paths.
type clusterPath struct {
	cluster config.Cluster
	pattern string
	// err is set if the pattern is malformed.
	err error
}

func newScope(tree *source.Tree, opts Options) *scope {
	s := &scope{Options: opts, tree: tree, writtenPaths: map[string]string{}}
	s.values = &render.Values{Given: s.cleanPaths(opts.Values)}
	s.selection = source.Selection{Stdin: opts.Stdin, ListExcluded: opts.ListExcluded}
	s.selection.Exclude = []source.Exclude{source.Exclude(opts.Exclude)}
	for _, exclude := range opts.config().Excludes() {
		s.selection.Exclude = append(s.selection.Exclude, source.Exclude(exclude))
	}
	var matches []pathMatch
	for _, c := range opts.declaredClusters() {
		matches = append(matches, s.addCluster(c)...)
	}
	s.selection.Listed = tree.NewPathSet(s.listed...)
	for _, path := range opts.Paths {
		s.addPath(path)
	}
	given := tree.NewPathSet(s.selection.Paths...)
	for _, match := range matches {
		s.selectListed(match, given)
	}
	return s
}

func (s *scope) asChange() *scope {
	s.isChange = true
	return s
}

func (o Options) config() *config.File {
	if o.Config == nil {
		return &config.File{}
	}
	return o.Config
}

// declaredClusters returns the clusters of Named and of the config.
func (o Options) declaredClusters() []config.Cluster {
	var clusters []config.Cluster
	for _, n := range o.Named {
		clusters = append(clusters, config.Cluster{
			Name: n.Name, Paths: n.Paths,
			KafkaVersion: config.KafkaVersion(n.KafkaVersion), Platform: config.Platform(n.Platform),
		})
	}
	return append(clusters, o.config().Clusters...)
}

// pathMatch is a file or folder that an entry of a cluster's paths matches.
type pathMatch struct {
	clusterPath
	path string
}

// addCluster expands a cluster's paths. A link among them stands for itself and for the folder that it leads to.
func (s *scope) addCluster(c config.Cluster) (matches []pathMatch) {
	configured := assign.Configured{Name: c.Name, KafkaVersion: string(c.KafkaVersion), Platform: string(c.Platform)}
	for _, d := range c.Defaults {
		entry := nodeconfig.Entry{Key: d.Key, Value: d.Value, File: d.File, Line: d.Line}
		configured.Defaults = append(configured.Defaults, entry)
	}
	var listed []string
	for _, pattern := range c.Paths {
		paths, err := s.tree.Glob(pattern)
		if len(paths) == 0 {
			s.unmatched = append(s.unmatched, clusterPath{c, pattern, err})
			listed = append(listed, pattern) // so that the cluster is not mistaken for one with no paths
		}
		for _, path := range paths {
			matches = append(matches, pathMatch{clusterPath{cluster: c, pattern: pattern}, path})
			listed = append(listed, slices.Compact([]string{path, s.tree.Canonical(path)})...)
		}
	}
	configured.Paths = s.tree.NewPathSet(listed...)
	if len(c.Values) > 0 {
		values := render.ClusterValues{Name: c.Name, Paths: configured.Paths, Files: s.cleanPaths(c.Values)}
		s.values.Clusters = append(s.values.Clusters, values)
	}
	s.configured = append(s.configured, configured)
	s.listed = append(s.listed, listed...)
	return matches
}

// cleanPaths returns the paths as reports show them.
func (s *scope) cleanPaths(paths []string) (cleaned []string) {
	for _, path := range paths {
		cleaned = append(cleaned, s.tree.Clean(path))
	}
	return cleaned
}

// addPath selects a path that the user gave, in its canonical spelling, so that it does not matter which links lead to
// it. A link that the config lists under a cluster keeps its own name, because that name is what ties it to the
// cluster.
func (s *scope) addPath(written string) {
	path := s.tree.Clean(written)
	if !s.selection.Listed.Covers(path) {
		path = s.tree.Canonical(path)
	}
	if asWritten := textfile.DisplayPath(written); asWritten != path {
		s.writtenPaths[path] = asWritten
	}
	s.selection.Paths = append(s.selection.Paths, path)
}

// selectListed adds one of a cluster's paths to the selection, if the user has asked for everything that the config
// covers.
func (s *scope) selectListed(match pathMatch, given source.PathSet) {
	switch c := match.cluster; {
	case c.File == "", !s.wantsAnyEnvironment(c.Name),
		given.Covers(match.path), given.Covers(s.tree.Canonical(match.path)):
	case s.readsOnlyFleetFiles() && match.path == s.tree.Clean(match.pattern):
		s.selection.Paths = append(s.selection.Paths, match.path)
	case s.readsOnlyFleetFiles(), given.Covers(s.tree.Clean(filepath.Dir(c.File))):
		s.selection.Matched = append(s.selection.Matched, match.path)
	case !given.HasBelow(match.path):
		s.unselected = append(s.unselected, match.clusterPath)
	}
}

// readsOnlyFleetFiles reports whether the files to read are those of the config's clusters, and no others.
func (s *scope) readsOnlyFleetFiles() bool { return s.Fleet != nil && len(s.Paths) == 0 }

// unmatchedError says that an entry of a cluster's paths matches nothing.
func (c clusterPath) unmatchedError() error {
	cause := "matches nothing"
	if c.err != nil {
		cause = fmt.Sprintf("is not a valid pattern: %v", c.err)
	}
	return textfile.Errorf(c.cluster.File, c.cluster.Line, "%s, in the paths of cluster %s, %s",
		filepath.ToSlash(c.pattern), c.cluster.Name, cause)
}
