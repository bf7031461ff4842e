// Package cluster defines the document: all that is known of one Kafka
// cluster, and the input of every policy. It does no I/O.
//
// A value that is not known is absent, and a [Gap] says why. It is never replaced by a zero or a guess.
package cluster

import (
	"cmp"
	"slices"
	"time"
)

// Document describes one cluster.
type Document struct {
	// Name is part of every fingerprint. It is the configured name, else the cluster id, else the files' folder.
	Name string `json:"name"`
	// Environment names the overlay or the values with which the files were rendered. It is absent for the defaults.
	Environment string `json:"environment,omitempty"`
	// RenderedFrom lists the folders of the overlays, charts, roles or modules, and Values the files passed to them.
	RenderedFrom []string `json:"rendered_from,omitempty"`
	Values       []string `json:"values,omitempty"`
	// FormerNames keep old baselines and waivers matching if the cluster used to have another name.
	FormerNames []FormerName `json:"former_names,omitempty"`

	// Absent means that this side of the change under review does not have the cluster. The document is then empty.
	Absent bool `json:"absent,omitempty"`

	CollectedAt time.Time `json:"collected_at"`
	Kafka       Kafka     `json:"kafka"`
	Profile     Profile   `json:"profile"`
	Observed    []Section `json:"observed"`
	// Assumed lists, in words, what kafvet assumed because no input said.
	Assumed []string `json:"assumed,omitempty"`

	// Deployments are the resources that tell a platform to run the cluster.
	Deployments []Deployment `json:"deployments,omitempty"`

	Nodes []Node `json:"nodes,omitzero"`
	// BrokerCount is absent if the inputs may cover only some of the brokers.
	BrokerCount int     `json:"broker_count,omitempty"`
	Topics      []Topic `json:"topics,omitzero"`
	// TopicDefaults is what a topic inherits, by topic key.
	TopicDefaults       Config   `json:"topic_defaults,omitzero"`
	TopicDefaultOrigins Origins  `json:"topic_default_origins,omitzero"`
	Lines               []Line   `json:"lines,omitzero"`
	Waivers             []Waiver `json:"waivers,omitempty"`
	Quorum              *Quorum  `json:"quorum,omitempty"`
	// ActiveController is the quorum's leader or, on ZooKeeper, the broker that acts as controller.
	ActiveController *int32 `json:"active_controller,omitempty"`
	// Features are a running KRaft cluster's finalized features, by name. Strimzi's files may give metadata.version.
	Features map[string]Feature `json:"features,omitzero"`
	// Upgrade is set under --upgrade-to, and if an image has a floating tag.
	Upgrade *Upgrade `json:"upgrade,omitempty"`

	ACLs       []ACL       `json:"acls,omitzero"`
	SCRAMUsers []SCRAMUser `json:"scram_users,omitzero"`
	Quotas     []Quota     `json:"quotas,omitzero"`
	Groups     []Group     `json:"groups,omitzero"`
	Clients    []Client    `json:"clients,omitzero"`
	Logging    []Logging   `json:"logging,omitzero"`
	LogEvents  []LogEvent  `json:"log_events,omitzero"`

	Gaps []Gap `json:"gaps"`

	// Unread are the files that may configure this cluster and were not judged. Several documents may
	// list the same file, so a [Snapshot] stores them once for all.
	Unread []UnreadFile `json:"-"`
	// Previous is the cluster before the change under review. It is never stored.
	Previous *Document `json:"-"`
	// Review is set if a change is under review, even one that adds the cluster. All of a run's documents share it.
	Review *Review `json:"-"`
}

// Unlisted is the environment of resources that lie among a kustomization's files, but that no kustomization deploys.
const Unlisted = "unlisted"

// FormerName is a name under which kafvet's first release reported a cluster.
// If Files is set, the name covered only the part of the cluster in those files.
type FormerName struct {
	Name  string   `json:"name"`
	Files []string `json:"files,omitempty"`
}

// Kafka says what software a cluster runs, and where.
type Kafka struct {
	// Version is the release, as X.Y. Where the brokers run several, it is the oldest.
	Version string `json:"version,omitempty"`
	// MayBeNewer means that Version is a guess, and may be too old because it rests on a line that could be a leftover.
	MayBeNewer bool   `json:"may_be_newer,omitempty"`
	Mode       Mode   `json:"mode,omitempty"`
	Platform   string `json:"platform,omitempty"`
	// Hosted means that the cluster runs on a platform whose users cannot see or configure the controllers.
	Hosted bool `json:"hosted,omitempty"`
	// ELR says whether eligible leader replicas are on. They move the default
	// min.insync.replicas from the brokers' files to the controller's.
	ELR             bool   `json:"elr"`
	ClusterID       string `json:"cluster_id,omitempty"`
	BootstrapServer string `json:"bootstrap_server,omitempty"`
	// NoAuthorizer means that a broker answered the request for ACLs by saying that it has no authorizer.
	NoAuthorizer bool `json:"no_authorizer,omitempty"`
	// CommandConfig is the path of the client.properties that was used to read the cluster.
	CommandConfig string `json:"command_config,omitempty"`
}

// Connection returns the arguments with which one of Kafka's tools reaches the cluster.
func (k Kafka) Connection(tool string) []string {
	args := []string{"--bootstrap-server", cmp.Or(k.BootstrapServer, "HOST")}
	switch {
	case k.CommandConfig == "":
		return args
	case tool == "kafka-leader-election.sh":
		return append(args, "--admin.config", k.CommandConfig)
	}
	return append(args, "--command-config", k.CommandConfig)
}

// Mode says where a cluster keeps its metadata.
type Mode string

// The modes.
const (
	KRaft     Mode = "kraft"
	ZooKeeper Mode = "zookeeper"
)

// Profile says how much is demanded of a cluster.
type Profile string

// The profiles.
const (
	Production  Profile = "production"
	Development Profile = "development" // no demands on redundancy
)

// Section names a part of the document that is read, or not, as a whole.
type Section string

// The sections.
const (
	Nodes         Section = "nodes"
	BrokerCount   Section = "broker_count"
	Lines         Section = "lines"
	Topics        Section = "topics"
	Partitions    Section = "partitions" // replicas, ISRs and leaders, and all that is derived from them
	Reassignments Section = "reassignments"
	LogDirs       Section = "log_dirs"
	Disks         Section = "disks" // the size and free space of each log folder's volume
	Sizes         Section = "sizes"
	Traffic       Section = "traffic"
	OfflineLogs   Section = "offline_logs" // what the replicas of offline partitions hold; absent if none is offline
	QuorumState   Section = "quorum"
	Controllers   Section = "controllers" // the configs, read or probed, of controllers that are not brokers
	ACLs          Section = "acls"
	SCRAMUsers    Section = "scram_users"
	Quotas        Section = "quotas"
	Groups        Section = "groups"
	Window        Section = "window" // the groups were watched for a while
	Clients       Section = "clients"
	LogConfigs    Section = "logging" // log4j's files
	LogRotation   Section = "logrotate"
	Loggers       Section = "loggers" // the levels on running brokers
	LogEvents     Section = "log_events"
	LogFailures   Section = "log_failures" // failed starts, refusals and other errors are among the log events
	Releases      Section = "releases"     // each node's release, if the node, its files or the user say
	Features      Section = "features"
	UpgradeTarget Section = "upgrade"
	Deployments   Section = "deployments" // only if the files say nothing else about the cluster
)

// Observe notes that a section was read.
func (d *Document) Observe(section Section) {
	if !d.Has(section) {
		d.Observed = append(d.Observed, section)
		slices.Sort(d.Observed)
	}
}

// Has reports whether a section was read.
func (d *Document) Has(section Section) bool { return slices.Contains(d.Observed, section) }

// Kind is a kind of resource.
type Kind string

// The kinds.
const (
	KindCluster Kind = "cluster"
	KindNode    Kind = "node"
	KindTopic   Kind = "topic"
	KindGroup   Kind = "group"
	KindClient  Kind = "client"
	KindFile    Kind = "file"
	// KindPrincipal is a user or a client, named as ACLs name it.
	KindPrincipal Kind = "principal"
)

// Resource names the thing that a finding or a gap is about.
type Resource struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
}

func (r Resource) String() string { return string(r.Kind) + " " + r.Name }

// Resource names the cluster as a whole.
func (d *Document) Resource() Resource { return Resource{KindCluster, d.Name} }

// Rename renames the cluster, in its gaps too. It clones the gaps, so copies of the document are not affected.
func (d *Document) Rename(name string) {
	old := d.Resource()
	d.Name = name
	d.Gaps = slices.Clone(d.Gaps)
	for i, gap := range d.Gaps {
		if gap.Resource == old {
			d.Gaps[i].Resource = d.Resource()
		}
	}
}

// Quorum is the set of KRaft controllers that vote.
type Quorum struct {
	Leader *int32  `json:"leader,omitempty"` // known only live
	Voters []Voter `json:"voters"`
	// Declared is set if a platform is told only how many voters to run. The voters' ids are then just placeholders.
	Declared *Position `json:"declared,omitempty"`
}

// Votes reports whether a node is known to be one of the quorum's voters.
func (d *Document) Votes(id int32) bool {
	return d.Quorum != nil && slices.ContainsFunc(d.Quorum.Voters, func(v Voter) bool { return v.ID == id })
}

// Voter is a member of the quorum.
type Voter struct {
	ID int32 `json:"id"`
	// LagSeconds is how long ago the voter was last caught up with the leader, rounded down.
	LagSeconds *int64 `json:"lag_seconds,omitempty"`
	// Silent means that the voter was not seen to fetch from the current leader.
	Silent bool `json:"silent,omitempty"`
}

// SchemaVersion is the version of the [Snapshot] format.
const SchemaVersion = 1

// Snapshot is the format in which documents are saved.
type Snapshot struct {
	SchemaVersion int         `json:"schema_version"`
	Clusters      []*Document `json:"clusters"`
	// Errors are the inputs that could not be read when it was taken, a line each.
	Errors []string `json:"errors,omitempty"`
	// Unread are the files that configure Kafka and were not judged.
	Unread []UnreadFile `json:"unread,omitempty"`
}
