package sniff

import (
	"regexp"
	"slices"
	"strings"
)

var (
	partitionKeys   = strings.Fields("partitions partitioncount partitionscount numpartitions numberofpartitions")
	replicationKeys = strings.Fields("replicas replication replicationfactor rf")
	// otherQueues have topics with partitions too.
	otherQueues = []string{"pulsar", "eventhub", "servicebus", "pubsub", "rocketmq", "fluvio", "iggy"}
	// flatTopicKey matches the key for a topic's partitions or replicas in a properties or env file,
	// once its words are joined by dots.
	flatTopicKey = regexp.MustCompile(`(^kafka\.topics?|(^|\.)topics\.\w+)(\.\w+)*\.(partitions|replication\.factor)$`)
)

// squash returns a key in lower case and without separators, so that all its spellings are the same.
func squash(key string) string { return strings.Join(splitWords(key), "") }

// isCount reports whether a value is a number, or a template tag or variable that may stand for one.
func isCount(value string) bool {
	return value != "" && (strings.Trim(value, "-0123456789") == "" || strings.IndexByte("{$<*", value[0]) >= 0)
}

// setsPartitionsOrReplicas reports whether an entry gives a topic its partitions or its replicas.
func setsPartitionsOrReplicas(f *file, e *entry) bool {
	if e.key == "" || !isCount(e.value) {
		return false
	}
	words := splitWords(e.key)
	key := strings.Join(words, "")
	isPartitions := slices.Contains(partitionKeys, key)
	if !isPartitions && !slices.Contains(replicationKeys, key) {
		return f.namesKafka && flatTopicKey.MatchString(strings.Join(words, ".")) && !hasClientWord(words)
	}
	if isClientSetting(e) || f.namesOtherQueue && !f.namesKafka {
		return false
	}
	inList := isTopicsKey(e.parentKey()) ||
		e.parent.parent != nil && e.parent.key != "" && isTopicsKey(e.parent.parentKey())
	if inList || e.parent.has("topic", "topicName", "topic_name") && key != "replicas" {
		return true
	}
	if !isPartitions {
		return false
	}
	hasReplicas := e.parent.has("replicas", "replication", "replicationFactor",
		"replication_factor", "replication-factor", "rf")
	return e.isUnder(isTopicsKey) || containsAny(f.base+"/"+f.folder(1), "topic") ||
		hasReplicas && (e.isUnder(isBrokerName) || f.namesKafka && e.parent.has("name"))
}

// isTopicsKey is true of topics, kafka_topic and topicDefaults, and not of topicOperator.
func isTopicsKey(key string) bool {
	key = squash(key)
	for _, suffix := range []string{"defaults", "list", "config", "configs"} {
		key = strings.TrimSuffix(key, suffix)
	}
	return strings.HasSuffix(key, "topic") || strings.HasSuffix(key, "topics")
}

// isReassignment reports whether an entry gives the replicas of a partition, as kafka-reassign-partitions takes them.
func isReassignment(_ *file, e *entry) bool {
	return e.key == "replicas" && e.parent.has("topic") && e.parent.has("partition") && !e.parent.has("isr", "leader")
}

// topicTable finds the heading of a table of topics in a CSV file.
func topicTable(f *file) (match, bool) {
	if !oneOf(f.ext, ".csv", ".tsv") {
		return match{}, false
	}
	table := strings.TrimSpace(f.text)
	heading, _, _ := strings.Cut(table, "\n")
	var hasTopic, hasName, hasPartitions, hasReplicas bool
	for column := range strings.FieldsFuncSeq(heading, func(r rune) bool { return strings.ContainsRune(",;\t|", r) }) {
		column = squash(column)
		hasTopic = hasTopic || oneOf(column, "topic", "topicname")
		hasName = hasName || column == "name"
		hasPartitions = hasPartitions || slices.Contains(partitionKeys, column)
		hasReplicas = hasReplicas || slices.Contains(replicationKeys, column)
	}
	namesAreTopics := strings.Contains(f.base, "topic") || f.namesKafka || hasPartitions && hasReplicas
	isTopics := hasTopic || hasName && namesAreTopics
	return match{offset: strings.Index(f.text, table)}, isTopics && (hasPartitions || hasReplicas)
}
