package patch

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/catalog"
)

var (
	// pureStructure matches a blank line, brackets, and what opens a map or a block.
	pureStructure = regexp.MustCompile(`^\s*([-\[\]{}(),\s]*|(- )?"?[\w.-]+"?(:|\s*[:=] [\[{|])|\w+( "[\w-]+")* \{)\s*$`)
	// simpleAssignment matches a key with a value of one word, and nothing after that.
	simpleAssignment = regexp.MustCompile(
		`^\s*(?:-\s+|export\s+)?["']?([\w./-]+)["']?(?:\s*[=:]\s*|\s+)["']?[\w.,:/@-]*["']?,?\s*$`)
)

// imageVariables are the variables that Kafka's images read themselves. The JVM's options are left out, as they can
// hold passwords.
var imageVariables = []string{
	"ALLOW_PLAINTEXT_LISTENER", "BITNAMI_DEBUG", "JMX_PORT", "KAFKA_CREATE_TOPICS", "KAFKA_ENABLE_KRAFT",
	"KAFKA_HEAP_OPTS", "KAFKA_JMX_HOSTNAME", "KAFKA_JMX_PORT", "KAFKA_KRAFT_CLUSTER_ID", "KAFKA_LOG4J_LOGGERS",
	"KAFKA_LOG4J_ROOT_LOGLEVEL", "KAFKA_TOOLS_LOG4J_LOGLEVEL",
}

// resourceFields are fields of Compose's services, Kubernetes' resources, topic files and Terraform's resources.
var resourceFields = []string{
	"apiVersion", "container_name", "hostname", "image", "kind", "name", "namespace", "op", "partitions", "path", "port",
	"replicas", "replication", "replicationFactor", "replication_factor", "restart", "size", "strimzi.io/cluster", "tls",
	"topicName", "topic_name", "type", "version",
}

// isSafeContext reports whether a diff may show a line that git does not need. A comment is never safe.
func isSafeContext(line string) bool {
	if pureStructure.MatchString(line) {
		return true
	}
	m := simpleAssignment.FindStringSubmatch(line)
	return m != nil && (slices.Contains(resourceFields, m[1]) || isPublicSetting(m[1]))
}

// isPublicSetting reports whether a key or a variable is known, and is no password.
func isPublicSetting(name string) bool {
	if slices.Contains(imageVariables, name) {
		return true
	}
	if variableName.MatchString(name) {
		name = strings.TrimPrefix(strings.TrimPrefix(name, "KAFKA_"), "CFG_")
		name = strings.ToLower(strings.ReplaceAll(name, "_", "."))
	}
	for _, scope := range []catalog.Scope{catalog.Broker, catalog.Topic} {
		if key := catalog.LatestKey(scope, name); key != nil {
			return key.Type != catalog.Password
		}
	}
	return catalog.Unlisted(name)
}
