package logging

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// InlineLoggers are the inline loggers of a Strimzi resource. The operator merges them into its own properties file,
// which is for log4j up to Kafka 3 and for log4j2 from Kafka 4.
type InlineLoggers struct {
	File    string
	Line    int
	Entries []nodeconfig.Entry
	// Partial means that the resource may have more loggers than Entries shows.
	Partial bool
	// Version is Kafka's X.Y. If it is "", the style of the keys decides.
	Version string
}

// Read returns the config that the nodes get.
func (in InlineLoggers) Read() format.LogConfig {
	file := &configFile{path: in.File}
	if in.Partial {
		file.uncertainLine = in.Line
	}
	var logging cluster.Logging
	if in.usesLog4j2() {
		logging = in.readLog4j2(file)
	} else {
		logging = in.readLog4j(file)
	}
	logging.File = in.File
	return format.LogConfig{Logging: logging, Gaps: file.gaps}
}

const strimziRootLevel = "kafka.root.logger.level"

func isLog4jKey(e nodeconfig.Entry) bool {
	return e.Key == strimziRootLevel || strings.HasPrefix(e.Key, "log4j.")
}

func (in InlineLoggers) usesLog4j2() bool {
	if in.Version == "" {
		return !slices.ContainsFunc(in.Entries, isLog4jKey)
	}
	major, _, _ := strings.Cut(in.Version, ".")
	return !slices.Contains([]string{"0", "1", "2", "3"}, major)
}

// withDefaults returns the operator's defaults that no entry overrides, followed by the entries.
func (in InlineLoggers) withDefaults(defaults map[string]string) propertyList {
	var given, lines propertyList
	for _, e := range in.Entries {
		if e.Unknown != "" {
			e.Value = unknownValue
		}
		given = append(given, property{e.Key, strings.TrimSpace(e.Value), e.Line})
	}
	for key, value := range defaults {
		if given.get(key).key == "" {
			lines = append(lines, property{key, value, in.Line})
		}
	}
	slices.SortFunc(lines, func(a, b property) int { return cmp.Compare(a.key, b.key) })
	return append(lines, given...)
}

func (in InlineLoggers) readLog4j(file *configFile) cluster.Logging {
	defaults := map[string]string{
		"log4j.appender.CONSOLE": "org.apache.log4j.ConsoleAppender",
		"log4j.rootLogger":       "${" + strimziRootLevel + "}, CONSOLE",
		strimziRootLevel:         "INFO",
	}
	for _, l := range strimziLoggers {
		defaults["log4j.logger."+l.name] = l.level
	}
	lines := in.withDefaults(defaults)
	root := &lines[slices.IndexFunc(lines, func(p property) bool { return p.key == "log4j.rootLogger" })]
	if !strings.Contains(root.value, ",") { // the operator adds its appender
		root.value += ", CONSOLE"
	}
	if strings.Contains(root.value, strimziRootLevel) {
		root.line = lines.get(strimziRootLevel).line
	}
	return log4jHierarchy(lines).toLogging(file, cluster.Log4j)
}

func (in InlineLoggers) readLog4j2(file *configFile) cluster.Logging {
	defaults := map[string]string{
		"appender.console.type": "Console", "appender.console.name": "STDOUT",
		"rootLogger.level": "INFO", "rootLogger.appenderRef.console.ref": "STDOUT",
	}
	for _, l := range strimziLoggers {
		if l.id != "" {
			prefix := "logger." + l.id
			defaults[prefix+".name"] = l.name
			defaults[prefix+".level"] = l.level
			defaults[prefix+".appenderRef.console.ref"] = "STDOUT"
			defaults[prefix+".additivity"] = "false"
		}
	}
	var log4jKeyLines []int
	for _, e := range in.Entries {
		if isLog4jKey(e) {
			log4jKeyLines = append(log4jKeyLines, e.Line)
		}
	}
	in.Entries = slices.DeleteFunc(slices.Clone(in.Entries), isLog4jKey)

	logging := cluster.Logging{Kind: cluster.Log4j2}
	if root, err := propertiesElement(file, in.withDefaults(defaults)); err != nil {
		file.addGap("", err.Error())
	} else {
		logging = readLog4j2(file, root)
	}
	logging.Log4jKeyLines = log4jKeyLines
	return logging
}

// strimziLoggers are the loggers in the operator's own files. The id is what log4j2's keys call a logger; those with no
// id are only in the log4j file.
var strimziLoggers = []struct{ id, name, level string }{
	{"kafka", "kafka", "INFO"},
	{"orgapachekafka", "org.apache.kafka", "INFO"},
	{"requestlogger", "kafka.request.logger", "WARN"},
	{"requestchannel", "kafka.network.RequestChannel$", "WARN"},
	{"controller", "org.apache.kafka.controller", "INFO"},
	{"logcleaner", "kafka.log.LogCleaner", "INFO"},
	{"statechange", "state.change.logger", "INFO"},
	{"authorizer", "kafka.authorizer.logger", "INFO"},
	{"", "org.apache.zookeeper", "INFO"},
	{"", "kafka.network.Processor", "OFF"},
	{"", "kafka.server.KafkaApis", "OFF"},
	{"", "kafka.controller", "TRACE"},
}
