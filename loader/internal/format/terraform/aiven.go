package terraform

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// aivenSettings are the settings of a service that its topics inherit, with Aiven's defaults.
var aivenSettings = []struct{ argument, key, value string }{
	{"compression_type", "compression.type", "producer"},
	{"log_cleaner_delete_retention_ms", "delete.retention.ms", "86400000"},
	{"log_cleaner_max_compaction_lag_ms", "max.compaction.lag.ms", "9223372036854775807"},
	{"log_cleaner_min_cleanable_ratio", "min.cleanable.dirty.ratio", "0.5"},
	{"log_cleaner_min_compaction_lag_ms", "min.compaction.lag.ms", "0"},
	{"log_cleanup_policy", "cleanup.policy", "delete"},
	{"log_flush_interval_messages", "flush.messages", "9223372036854775807"},
	{"log_message_timestamp_type", "message.timestamp.type", "CreateTime"},
	{"log_retention_bytes", "retention.bytes", "-1"},
	{"log_retention_ms", "retention.ms", "604800000"},
	{"log_roll_ms", "segment.ms", "604800000"},
	{"log_segment_bytes", "segment.bytes", "1073741824"},
	{"message_max_bytes", "max.message.bytes", "1048588"},
	{"min_insync_replicas", "min.insync.replicas", "1"},
}

// inheritedAivenDefaults returns the settings that a topic inherits from its service. It returns nil if the service is
// not among the resources, because the service could then have set any of them.
func inheritedAivenDefaults(topic resource, resources []resource) []nodeconfig.Entry {
	i := slices.IndexFunc(resources, topic.isServedBy)
	if i < 0 {
		return nil
	}
	return resources[i].aivenDefaults(topic.file)
}

// aivenDefaults returns the settings that a service's topics inherit, for a cluster that is declared in mainFile.
func (r resource) aivenDefaults(mainFile string) []nodeconfig.Entry {
	config := r.get("kafka_user_config", "kafka")
	set := func(argument, key string) *nodeconfig.Entry {
		if e := config.get(argument).entry(key, mainFile); e != nil && e.Value+e.Unknown != "" {
			return e
		}
		return nil
	}
	var defaults []nodeconfig.Entry
	for _, setting := range aivenSettings {
		e := set(setting.argument, setting.key)
		if e == nil && setting.key == "retention.ms" {
			if e = set("log_retention_hours", setting.key); e != nil {
				e.Value = hoursToMillis(e.Value)
			}
		}
		defaults = append(defaults, *cmp.Or(e, &nodeconfig.Entry{Key: setting.key, Value: setting.value}))
	}
	return defaults
}

func (r resource) isServedBy(service resource) bool {
	name := r.get("service_name").identity()
	sameName := name == service.get("service_name").identity()
	sameProject := r.get("project").identity() == service.get("project").identity()
	return service.kind == aivenService && name != "" && (name == service.address || sameName && sameProject)
}

// completeAivenTopic fills in the parts of a topic that aiven_kafka_topic writes in its own way.
func (r resource) completeAivenTopic(t *format.Topic) {
	t.Partitions, t.Replicas = r.argument("partitions"), r.argument("replication")
	config := t.Entries
	t.Entries = nil
	for _, e := range slices.Concat(config, r.aivenLegacyEntries()) {
		e.Key = strings.ReplaceAll(e.Key, "_", ".")
		switch {
		case e.Value == "" && e.Unknown == "": // how a plan shows what is not set
		case e.Key == "diskless.enable", e.Key == "inkless.enable":
			if e.Value == "true" && t.Replicas != nil {
				t.Replicas.Value = ""
				t.Replicas.Unknown = "a diskless topic keeps its data in object storage, not in replicas"
			}
		case !slices.ContainsFunc(t.Entries, func(set nodeconfig.Entry) bool { return set.Key == e.Key }):
			t.Entries = append(t.Entries, e)
		}
	}
	if tags := r.tagBlocks(); len(tags) > 0 {
		t.Labels = tags
	}
}

// aivenLegacyEntries returns the settings that providers before version 4 took outside the config block.
func (r resource) aivenLegacyEntries() []nodeconfig.Entry {
	var entries []nodeconfig.Entry
	for _, legacy := range []struct{ argument, key string }{
		{"cleanup_policy", "cleanup.policy"},
		{"minimum_in_sync_replicas", "min.insync.replicas"},
		{"retention_bytes", "retention.bytes"},
		{"retention_hours", "retention.ms"},
	} {
		e := r.get(legacy.argument).entry(legacy.key, r.file)
		if e == nil {
			continue
		}
		if legacy.argument == "retention_hours" {
			e.Value = hoursToMillis(e.Value)
		}
		entries = append(entries, *e)
	}
	return entries
}

// hoursToMillis converts a number of hours. Anything else, such as -1, stays as it is.
func hoursToMillis(hours string) string {
	if n, err := strconv.ParseInt(hours, 10, 32); err == nil && n > 0 {
		return strconv.FormatInt(n*3_600_000, 10)
	}
	return hours
}
