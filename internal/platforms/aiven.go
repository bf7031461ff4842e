package platforms

import (
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/quote"
)

// The settings that Aiven offers on a service and on a topic, except those that no rule is likely to ask for. Each is
// Kafka's key with underscores instead of dots.
var (
	aivenServiceOptions = strings.Fields(`auto_create_topics_enable compression_type connections_max_idle_ms
		default_replication_factor group_initial_rebalance_delay_ms group_max_session_timeout_ms group_min_session_timeout_ms
		log_cleaner_delete_retention_ms log_cleaner_max_compaction_lag_ms log_cleaner_min_cleanable_ratio
		log_cleaner_min_compaction_lag_ms log_cleanup_policy log_flush_interval_messages log_flush_interval_ms
		log_index_interval_bytes log_index_size_max_bytes log_local_retention_bytes log_local_retention_ms
		log_message_downconversion_enable log_message_timestamp_after_max_ms log_message_timestamp_before_max_ms
		log_message_timestamp_difference_max_ms log_message_timestamp_type log_preallocate log_retention_bytes
		log_retention_hours log_retention_ms log_roll_jitter_ms log_roll_ms log_segment_bytes log_segment_delete_delay_ms
		max_connections_per_ip max_incremental_fetch_session_cache_slots message_max_bytes min_insync_replicas num_partitions
		offsets_retention_minutes producer_purgatory_purge_interval_requests replica_fetch_max_bytes
		replica_fetch_response_max_bytes socket_request_max_bytes transaction_partition_verification_enable
		transaction_remove_expired_transaction_cleanup_interval_ms transaction_state_log_segment_bytes`)
	aivenTopicOptions = strings.Fields(`cleanup_policy compression_type delete_retention_ms file_delete_delay_ms
		flush_messages flush_ms index_interval_bytes local_retention_bytes local_retention_ms max_compaction_lag_ms
		max_message_bytes message_downconversion_enable message_format_version message_timestamp_after_max_ms
		message_timestamp_before_max_ms message_timestamp_difference_max_ms message_timestamp_type min_cleanable_dirty_ratio
		min_compaction_lag_ms min_insync_replicas preallocate remote_storage_enable retention_bytes retention_ms segment_bytes
		segment_index_bytes segment_jitter_ms segment_ms unclean_leader_election_enable`)
)

// NoAivenOption is the fix for a setting that Aiven does not offer.
const NoAivenOption = "Aiven has no option for this setting; ask its support, or waive the finding"

// AivenServiceOption returns Aiven's name for a broker key, and whether a service has that option.
func AivenServiceOption(key string) (string, bool) { return aivenOption(key, aivenServiceOptions) }

// AivenTopicOption returns Aiven's name for a topic key, and whether a topic has that option.
func AivenTopicOption(key string) (string, bool) { return aivenOption(key, aivenTopicOptions) }

func aivenOption(key string, offered []string) (string, bool) {
	name := strings.ReplaceAll(key, ".", "_")
	return name, slices.Contains(offered, name)
}

func setOnAiven(key, value string) string {
	if name, ok := AivenServiceOption(key); ok {
		return quote.Command("avn", "service", "update", "SERVICE", "-c", "kafka."+name+"="+value)
	}
	if name, ok := AivenTopicOption(key); ok {
		return quote.Printable("set " + name + " to " + value + " on each topic; an Aiven service has no such option")
	}
	return NoAivenOption
}
