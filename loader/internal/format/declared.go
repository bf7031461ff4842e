package format

import (
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// Cluster is a cluster as a platform's file declares it, before any of its settings is parsed or judged.
type Cluster struct {
	// Name is the name that the platform gives it. If it is "", the cluster is named after File's folder.
	Name string
	// Ref is the name by which topics refer to the cluster; see [Topic.Ref].
	Ref  string
	File string
	Line int
	// Platform is apache, confluent, strimzi, msk, confluent-cloud or aiven.
	Platform string
	// Version is Apache Kafka's X.Y, or "" if the files do not tell.
	Version string
	// NodeVersions holds the version of each node by its name, if the nodes have their own images or packages.
	NodeVersions map[string]string
	// MetadataVersion is the metadata.version at which an operator keeps it, or nil if the files do not tell.
	MetadataVersion *cluster.Feature
	// FloatingImage is the first of the nodes' images whose tag follows the newest release.
	FloatingImage *cluster.Field
	// Mode is "" if the nodes' own settings show the mode.
	Mode cluster.Mode
	// Profile is "" unless the cluster is plainly one for development.
	Profile cluster.Profile
	Assumed []string
	// MayBeLocal means that the cluster may only run on a laptop, as under Compose. A topic does not join such a cluster
	// just because its file is nearby, so that the development profile and the defaults are not applied to another
	// cluster's topics.
	MayBeLocal bool
	// Unconfirmed, if set, says why the nodes' settings may not be the ones in force. Rules can fail on them, but not
	// pass.
	Unconfirmed string

	// Nodes is empty if the platform does not show them. One item may stand for a pool of nodes that share a config.
	Nodes []nodeconfig.File
	// BrokerCount is 0 if it is not known.
	BrokerCount int
	// Voters is the number of controllers, if a field of the platform gives it rather than a Kafka setting. It is nil on a
	// platform that runs the quorum itself.
	Voters *nodeconfig.Entry
	// TopicDefaults, by topic key, are what topics inherit when no node shows it. Any other default is unknown.
	TopicDefaults []nodeconfig.Entry
	// Logging is set if the cluster's resource configures the nodes' loggers inline.
	Logging *LogConfig

	// Deployments are the resources that make the platform run the cluster. It is empty if the files only refer to the
	// cluster.
	Deployments []cluster.Deployment
	// Instances has an entry for each deployment that is in a Terraform module.
	Instances []Instance
	// Bare means that the files have only the cluster's deployment or its ACLs. Parts join a bare cluster only by its Ref,
	// and it contributes no settings to a cluster that other files describe.
	Bare bool
	// Before is the cluster's earlier state, if the file describes a change to it or its ACLs, as a Terraform plan does.
	Before *Cluster
}

// Access is the ACLs and quotas that one resource declares.
type Access struct {
	// Owner, Ref, File and Line are as in a [Topic].
	Owner, Ref, File string
	Line             int

	ACLs   []cluster.ACL
	Quotas []cluster.Quota
	// Partial, if set, says why the list of ACLs may be incomplete.
	Partial string
	// Before means that this is the resource as it was before a Terraform plan. Its cluster then has a Before too.
	Before bool
}

// Topic is a topic as a file declares it.
type Topic struct {
	// Name is its name in Kafka. If that cannot be known, it is the Owner.
	Name string
	// Owner identifies the resource whose deletion would delete the topic, such as "KafkaTopic shop/orders" or
	// "kafka_topic.orders". It is "" in a format that identifies topics only by name.
	Owner string
	// Replaced means that the owner is being destroyed and made anew.
	Replaced bool
	// ClusterID, ClusterResource and FixedReplicas tell which changes replace the owner. See [cluster.Declaration].
	ClusterID, ClusterResource string
	FixedReplicas              bool
	// KeptBy and ProtectedBy are as in [cluster.Declaration].
	KeptBy, ProtectedBy string
	// Instance is set if the owner is in a Terraform module.
	Instance *Instance
	// Ref is the [Cluster.Ref] of the topic's cluster. If no file declares that cluster, Ref becomes its name, so it must
	// be suitable as one. If Ref is "", the topic joins the one cluster in the nearest enclosing folder.
	Ref string
	// FormerRef is set if kafvet's first release gave the topic a different Ref, which old baselines and waivers still
	// use.
	FormerRef *string
	// Platform is set if the topic can only exist on one platform, as with a topic of Aiven's operator.
	Platform string
	File     string
	Line     int
	Labels   map[string]string
	// Annotations are those of a Kubernetes or Jikkou resource, and Tags are Terraform's. Neither holds a secret.
	Annotations, Tags map[string]string

	// Spelling is set if its resource has names of its own for Kafka's keys. See [cluster.Declaration].
	Spelling string
	// Partitions and Replicas are nil where the cluster's default applies. Their Key is the field's name as written.
	Partitions, Replicas *nodeconfig.Entry
	// Entries are its settings, by topic key.
	Entries []nodeconfig.Entry
	// Partial, if set, says why Entries may be incomplete.
	Partial string
	// Lines are problems that are specific to the format, such as a field that is ignored.
	Lines []cluster.Line
}
