package loader

import (
	"io"
	"slices"
	"strings"
	"time"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/config"
)

// Options say what to load.
type Options struct {
	// Paths are files and folders. "-" is Stdin.
	Paths []string
	Stdin io.Reader
	// Logs are files and folders of server logs. "-" is Stdin.
	Logs []string
	// LogsSince and LogsUntil, if set, bound the time of the records that count.
	LogsSince, LogsUntil time.Time
	// Values, if set, pick the environment. They are values files for charts and roles, or tfvars files, and apply in
	// order.
	Values []string
	// Edited holds, by path, content to read instead of what those files really contain.
	Edited map[string][]byte
	// Since, if set, is a git ref. The Previous of each document is then the cluster as it was at the merge base with that
	// ref.
	Since string
	// Against is an alternative to Since. It names the earlier inputs: files, folders or snapshots.
	Against []string

	// Config is what audit.ReadConfig returns. Its clusters, exclusions and release add to Named, Exclude and
	// DefaultKafkaVersion. It gives the documents their profiles and tiers, and opens no connection.
	Config *config.File
	// Named are clusters whose files the user has listed. The rest are grouped by their content.
	Named []Named
	// Exclude is what to leave out of folders, besides what git ignores.
	Exclude Exclude
	// DefaultKafkaVersion is the release to assume for files whose release nothing else gives.
	DefaultKafkaVersion string

	// KafkaVersion, as X.Y, overrides what files show. A snapshot keeps its own release, and so does a running
	// cluster whose APIs match one exactly.
	KafkaVersion string
	// UpgradeTo, as X.Y, gives each document an [cluster.Upgrade] to that release.
	UpgradeTo string
	// Platform, one of [cluster.Platforms], overrides what the inputs show.
	Platform string

	// Live, if set, is a running cluster, which all the files then describe.
	Live *Live
	// Fleet is an alternative to Live, for several running clusters. Each is described by the files of the cluster with
	// the same name. With a Config and no Paths, only the files that the config lists are read.
	Fleet []*Live

	// Clusters, if set, are the names of the only clusters to return.
	Clusters []string
	// OnlyClusters leaves out clients' and loggers' configs. Naming one is then an error, unless a cluster lists it.
	OnlyClusters bool
	// ListExcluded makes [Result.Inputs] list the excluded files too, which requires reading them.
	ListExcluded bool
	// Note, if set, receives a message about any input that the user may not have meant to give.
	Note func(string)
}

func (o Options) wants(name string) bool {
	return len(o.Clusters) == 0 || slices.Contains(o.Clusters, name)
}

// wantsAnyEnvironment reports whether a cluster is wanted in at least one of its environments.
func (o Options) wantsAnyEnvironment(name string) bool {
	isEnvironment := func(wanted string) bool { return strings.HasPrefix(wanted, name+"@") }
	return o.wants(name) || slices.ContainsFunc(o.Clusters, isEnvironment)
}

// Named is a cluster that the user has declared.
type Named struct {
	Name string
	// Paths are its files and folders, or globs of them.
	Paths        []string
	KafkaVersion string
	Platform     string
}

// Exclude holds patterns to leave out. They work as if they were in a .gitignore file in Folder.
type Exclude struct {
	Folder   string
	Patterns []string
}

// Live is a running cluster to read.
type Live struct {
	Name string // by default the cluster's id
	// BootstrapServer is by default the bootstrap.servers of CommandConfig.
	BootstrapServer     string
	BootstrapController string
	ProbeController     bool
	// CommandConfig is the path of a client.properties. ControllerConfig is the path of a separate one for the
	// controllers, if they need it.
	CommandConfig, ControllerConfig string
	// Platform, if set, is used in place of the one that the cluster shows.
	Platform string
	Timeout  time.Duration
	// Fallbacks are more brokers to ask, should those of BootstrapServer be down.
	Fallbacks []string
	// Patience, if set, is how long a broker or the quorum gets to show that it is alive.
	Patience time.Duration
	// Sample, if set, is how long to watch the traffic, beyond the timeout.
	Sample time.Duration
	// Skip lists sections that need not be read.
	Skip []cluster.Section
	// Groups, if set, picks the consumer groups to read.
	Groups func(name string) bool
	// Progress, if set, is told what is being read.
	Progress func(string)
}
