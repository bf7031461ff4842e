package sniff

import (
	"slices"
	"strings"
)

// A tool is a program that can set up or change Kafka.
type tool struct {
	name string
	// changes reports whether the arguments change something. The string starts and ends with a space.
	changes func(arguments string) bool
	// ownOptions are options that only this tool takes together with such arguments. They reveal the tool when it is
	// called through a wrapper.
	ownOptions []string
}

const changeVerbs = `(add\S*|alter\S*|apply|create|delete|import|remove|set|trim\S*|update)`

var tools = []tool{
	{"kafka-topics", hasWords(`--(create|alter|delete)`), []string{"--topic ", "--topic=", "--replication-factor"}},
	{"kafka-configs", hasWords(`--alter`), []string{"--add-config", "--delete-config"}},
	{"kafka-acls", hasWords(`--(add|remove)`), []string{"--allow-principal", "--deny-principal"}},
	{"kafka-reassign-partitions", hasWords(`--(execute|cancel)`), []string{"--reassignment-json-file"}},
	{"kafka-features", hasWords(`upgrade|downgrade|disable`), nil},
	{"kafka-storage", hasWords(`format`), nil},
	{"kafka-metadata-quorum", hasWords(`(add|remove)-controller`), nil},
	{"kafka-client-metrics", hasWords(`--(alter|delete)`), nil},
	{"kafka-delete-records", hasWords(`--offset-json-file\S*`), nil},
	{"kafka-server-start", hasWords(`\S*(\.properties|\$)\S*|--override|\{\{`), nil},
	{"kafka-run-class", hasWords(`kafka\.kafka \S+\.properties|` +
		`\S+\.(topic|config|acl)command .*--(create|alter|delete|add|remove)`), nil},
	{"rpk", hasWords(`(topic|acl|user|config) ` + changeVerbs + `|redpanda start`), nil},
	{"kafkactl", hasWords(`(create|alter|delete|clone) (topics?|acls?|access-control-list|partition|broker|user)|` +
		`apply`), nil},
	{"kcl", hasWords(`(topic|acl|configs?|partas) ` + changeVerbs), nil},
	{"kaf", hasWords(`topics? ` + changeVerbs + `\S*`), nil},
	{"confluent", hasWords(`kafka (topic|acl|cluster|broker|link|mirror|quota)( configuration)? ` + changeVerbs), nil},
	{"ccloud", hasWords(`kafka (topic|acl|cluster) ` + changeVerbs), nil},
	{"avn", hasWords(`service ((topic|acl|kafka-acl)-` + changeVerbs + `|` +
		`(create|update) .*((-t|--service-type)[ =]kafka|-c kafka\.\S+))`), nil},
	{"aws", hasWords(`kafka (create|update|delete|put|batch)-\S+`), nil},
	{"gcloud", hasWords(`managed-kafka (clusters|topics|acls) ` + changeVerbs), nil},
	{"az", hasWords(`hdinsight create .*(-t|--type)[ =]kafka`), nil},
	{"curl", callsRESTProxy, nil},
	{"kubectl", changesKafkaKind, nil},
	{"oc", changesKafkaKind, nil},
	{"helm", installsKafkaChart, nil},
	{"docker", runsBrokerImage, nil},
	{"podman", runsBrokerImage, nil},
}

// hasWords returns a test for whole words that match a pattern.
func hasWords(pattern string) func(string) bool {
	words := lazyRegexp(` (` + pattern + `) `)
	return func(text string) bool { return words().MatchString(text) }
}

var (
	changesKafkaKind = hasWords(`(patch|edit|delete|scale) (-\S+ \S+ |--\S+=\S+ )*` +
		`(kafka(topic|user|nodepool)?s?|kt|knp)([./]\S+)?`)
	installsOrUpgrades = hasWords(`install|upgrade`)
	setsKafkaValue     = hasWords(`(--set\S*=)?kafka\.` +
		`(replicas|replicacount|controller|broker|provisioning|persistence|listeners)[.=]\S+`)
	hasAdminURL = hasWords(`\S*/v3/clusters/.*/(topics|acls|broker-configs)\S*`)
	sendsChange = hasWords(`(-x ?|--request[ =])(post|put|patch|delete)|-d|--data\S*`)
)

// callsRESTProxy looks for a request that changes a topic, an ACL or a broker through Confluent's REST API.
func callsRESTProxy(arguments string) bool {
	return hasAdminURL(arguments) && sendsChange(arguments) && !strings.Contains(arguments, "/records")
}

// installsKafkaChart looks for a Kafka chart that is named with its repository or folder, because a bare "kafka" may be
// a release or a namespace. It recognises an umbrella chart by the values that are set.
func installsKafkaChart(arguments string) bool {
	words := strings.Fields(arguments)
	for i, word := range words {
		isPath := strings.Contains(word, "/") && !strings.Contains(word, "=") || strings.HasSuffix(word, ".tgz")
		followsRelease := i > 0 && !strings.HasPrefix(words[i-1], "-") && !oneOf(words[i-1], "install", "upgrade")
		if (isPath || followsRelease) && isBrokerName(referenceName(word)) {
			return installsOrUpgrades(arguments)
		}
	}
	return installsOrUpgrades(arguments) && setsKafkaValue(arguments)
}

// runsBrokerImage looks for a broker's image that is run with its default command.
func runsBrokerImage(arguments string) bool {
	words := strings.Fields(arguments)
	if !slices.Contains(words, "run") || slices.Contains(words, "compose") ||
		strings.Contains(arguments, "--entrypoint") {
		return false
	}
	return isBrokerImage(words[len(words)-1])
}

// toolCall finds a command that changes Kafka.
func toolCall(f *file) (match, bool) {
	present := slices.DeleteFunc(slices.Clone(tools), func(t tool) bool { return !t.mayBeIn(f.lower) })
	if len(present) == 0 {
		return match{}, false
	}
	for _, c := range f.commands() {
		for _, t := range present {
			if t.isCalledIn(c.text) {
				return match{offset: c.offset, name: t.name}, true
			}
		}
	}
	return match{}, false
}

// mayBeIn is a quick test of whether a whole text could call the tool.
func (t tool) mayBeIn(lower string) bool {
	if strings.HasPrefix(t.name, "kafka-") {
		return containsAny(lower, t.name, strings.ReplaceAll(t.name, "-", "_")) || containsAny(lower, t.ownOptions...)
	}
	for {
		at := strings.Index(lower, t.name)
		if at < 0 {
			return false
		}
		end := nameEnd(lower, at)
		if (at == 0 || !isNameByte(lower[at-1]) || lower[at-1] == '-') && t.isNamedBy(lower[at:end]) {
			return true
		}
		lower = lower[end:]
	}
}

func (t tool) isCalledIn(command string) bool {
	if containsAny(command, " --help ", " --dry-run ", " --validate-only ") {
		return false
	}
	if containsAny(command, t.ownOptions...) && t.changes(command) {
		return true
	}
	for rest := command; rest != ""; {
		word, after, _ := strings.Cut(rest, " ")
		if t.isNamedBy(word) {
			return t.changes(" " + after)
		}
		rest = after
	}
	return false
}

// isNamedBy reports whether a word is the tool's name or path, or a variable named after it, such as $KAFKA_TOPICS_CMD.
func (t tool) isNamedBy(word string) bool {
	word = strings.TrimRight(word[strings.LastIndexAny(word, "/=@${%")+1:], "}")
	if strings.HasPrefix(t.name, "kafka-") {
		return strings.HasPrefix(strings.ReplaceAll(word, "_", "-"), t.name)
	}
	return strings.TrimSuffix(word, ".exe") == t.name
}
