package terraform

// The resource types that are read.
const (
	kafkaTopic       = "kafka_topic"
	confluentTopic   = "confluent_kafka_topic"
	confluentConfig  = "confluent_kafka_cluster_config"
	mskTopic         = "aws_msk_topic"
	aivenTopic       = "aiven_kafka_topic"
	aivenService     = "aiven_kafka"
	mskCluster       = "aws_msk_cluster"
	mskConfiguration = "aws_msk_configuration"
	mskServerless    = "aws_msk_serverless_cluster"
	confluentCluster = "confluent_kafka_cluster"
	kafkaACL         = "kafka_acl"
	kafkaQuota       = "kafka_quota"
	confluentACL     = "confluent_kafka_acl"
	aivenACL         = "aiven_kafka_acl"
	aivenNativeACL   = "aiven_kafka_native_acl"
)

// evaluatedArguments lists the arguments that are evaluated, by resource type. It leaves out credentials.
var evaluatedArguments = map[string][]string{
	kafkaTopic:      {"name", "partitions", "replication_factor", "config", "tags"},
	confluentTopic:  {"topic_name", "partitions_count", "config", "kafka_cluster", "tags"},
	confluentConfig: {"config", "kafka_cluster"},
	mskTopic:        {"name", "partition_count", "replication_factor", "configs", "cluster_arn", "tags"},
	aivenTopic: {
		"topic_name", "partitions", "replication", "config", "project", "service_name", "tag", "tags",
		"cleanup_policy", "minimum_in_sync_replicas", "retention_bytes", "retention_hours", "termination_protection",
	},
	aivenService: {"project", "service_name", "kafka_user_config"},
	mskCluster: {
		"kafka_version", "number_of_broker_nodes", "broker_node_group_info", "configuration_info", "storage_mode",
		"client_authentication", "encryption_info",
	},
	mskConfiguration: {"kafka_versions", "server_properties"},
	mskServerless:    {"cluster_name"},
	confluentCluster: {"availability"},
	kafkaACL: {
		"resource_type", "resource_name", "resource_pattern_type_filter", "acl_principal", "acl_host", "acl_operation",
		"acl_permission_type",
	},
	kafkaQuota: {"entity_type", "entity_name", "config"},
	confluentACL: {
		"kafka_cluster", "resource_type", "resource_name", "pattern_type", "principal", "host", "operation", "permission",
	},
	aivenACL: {"project", "service_name", "permission", "topic", "username"},
	aivenNativeACL: {
		"project", "service_name", "resource_type", "resource_name", "pattern_type", "principal", "host", "operation",
		"permission_type",
	},
}

// resource is an instance of a resource, from a module or a plan.
type resource struct {
	kind, address string
	// owner is the address that the resource had before any move.
	owner string
	// alias is the alias in the resource's own provider argument. provider is the configuration that it resolves to.
	alias      string
	provider   provider
	clusterKey clusterKey
	replaced   bool
	lifecycle
	// unexpanded means that the block's instances are unknown, so this resource stands for all of them.
	unexpanded bool
	// clusterID and clusterResource say which hosted cluster a module's topic is in.
	clusterID, clusterResource string
	// inPublicModule means that it is not in the files, but made by a [publicModule].
	inPublicModule bool
	// block is where the resource is declared. isContextOnly means that this file was not given.
	block         place
	isContextOnly bool
	*node
}

// ofKind returns the resources of one type.
func ofKind(resources []resource, kind string) []resource {
	return filter(resources, func(r resource) bool { return r.kind == kind })
}
