package logging

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/properties"
)

const brokerFiles = `(state-change|kafka-request|kafka-authorizer|log-cleaner|kafkaServer-gc)\.log|kafkaServer\.out`

var (
	comment = regexp.MustCompile(`(?m)^\s*[#!].*|(?s:<!--.*?-->)`)

	xmlStart  = regexp.MustCompile(`(?is)^\s*<.*<loggers\b|^\s*(<[?!][^>]*>\s*)*<configuration\b.*<appenders\b`)
	yamlStart = regexp.MustCompile(`(?is)^[\s{-]*["']?configuration["']?\s*:.*\b(loggers|appenders)\b`)
	log4jLine = regexp.MustCompile(`(?m)^\s*(log4j\.|rootLogger|appender\.|logger\.\w+\.name)`)
	log4jKey  = regexp.MustCompile(`^log4j\.`)
	log4j2Key = regexp.MustCompile(`^(rootLogger|appenders?|loggers?|property)(\.|$)`)
	// embeddedConfig matches a manifest, a script or a page that has a config inside it.
	embeddedConfig = regexp.MustCompile("(?m)^(#!/|```|\\s*[\\w.\"-]+:\\s*[|>][-+]?$|.*<<-?\\s*['\"]?[A-Z]+)")

	// brokerMark matches a logger or a log file that only a broker has. It checks what comes before a logger's name, so
	// that an application's com.example.kafka.controller does not match.
	brokerMark = regexp.MustCompile(`([^\w.]|\.logger\.|\.category\.)` +
		`(state\.change\.logger|(org\.apache\.)?kafka\.controller\b|` +
		`kafka\.(request\.logger|authorizer\.logger|network\.|log\.LogCleaner))|` +
		brokerFiles + `|(?i:kafka)\S*/server\.log|kafka[^\s=]*/(broker|kafka)\.log`)
	kafkaLogger = regexp.MustCompile(`(?m)^\s*log4j\.logger\.kafka\s*[=:]|name["']?\s*[=:]\s*["']?kafka(["'\s,]|$)`)
	stockName   = regexp.MustCompile(`^log4j2?\.`)
	brokerFile  = regexp.MustCompile(brokerFiles)

	// otherProgram matches the programs that run beside a broker, or have Kafka in their names.
	otherProgram = regexp.MustCompile(`(?i)(^|[^a-z]|kafka)(connect(or)?s?|zookeeper|mirror(maker)?|mm2|tools?|rest|` +
		`proxy|schema|registry|ksql(db)?|streams|exporter|ui|manager|monitor|eagle|cruise|bridge|` +
		`consumers?|producers?|clients?|app)([^a-z]|$)`)
	otherProgramLog = regexp.MustCompile(`(?i)(connect|zookeeper|mirror|trogdor)[\w-]*\.log|connector\.context`)
	kafkaFolder     = regexp.MustCompile(`(?i)(^|/)(apache-|confluent-|cp-|\$\{[^}]*)?kafka[^/]*/|/logs?/kafka[^/]*$`)
)

// mentionsKafkaLogging is a quick test that rules out most files.
func mentionsKafkaLogging(file string, text []byte) bool {
	lower := bytes.ToLower(text)
	has := func(word string) bool { return bytes.Contains(lower, []byte(word)) }
	namesKafka := has("kafka") || has("state.change") || has("state-change") ||
		strings.Contains(path.Base(file), "kafka")
	return namesKafka && (has("logger") || has("appender") || slices.ContainsFunc(commonDirectives, has))
}

// log4jReader returns the reader for a text's syntax, or nil if it is neither log4j's nor log4j2's.
func log4jReader(text string) reader {
	switch bare := comment.ReplaceAllString(text, ""); {
	case xmlStart.MatchString(bare):
		return log4j2Reader(parseXML)
	case yamlStart.MatchString(bare):
		return log4j2Reader(parseYAML)
	case !log4jLine.MatchString(bare), embeddedConfig.MatchString(text):
		return nil
	}
	entries := properties.Entries(text)
	var log4jKeys, log4j2Keys int
	for _, e := range entries {
		if log4jKey.MatchString(e.Key) {
			log4jKeys++
		} else if log4j2Key.MatchString(e.Key) {
			log4j2Keys++
		}
	}
	switch {
	case (log4jKeys+log4j2Keys)*2 < len(entries) || log4jKeys+log4j2Keys == 0:
		return nil
	case log4jKeys >= log4j2Keys:
		return readLog4j
	}
	return log4j2Reader(parseProperties)
}

// isBrokerLog4j reports whether a log4j or log4j2 config is a broker's. It rules out Connect's, which is often a copy
// of a broker's, and those of tests that embed a broker.
func isBrokerLog4j(file, text string) bool {
	text = "\n" + comment.ReplaceAllString(text, "")
	switch {
	case otherProgram.MatchString(path.Base(file)), strings.Contains("/"+file, "/src/test/"):
		return false
	case strings.Contains(text, "server.log") && kafkaLogger.MatchString(text):
		return true
	case otherProgramLog.MatchString(text) && !strings.Contains(text, "server.log"):
		return false
	}
	return brokerMark.MatchString(text) || strings.Contains(text, logsDir)
}

// mayBeBrokerLog4j also accepts a config that merely sets the level of the "kafka" logger, which an
// application may do too.
func mayBeBrokerLog4j(file, text string) bool {
	bare := comment.ReplaceAllString(text, "")
	return isBrokerLog4j(file, text) ||
		kafkaLogger.MatchString(bare) && !otherProgramLog.MatchString(bare) && !strings.Contains("/"+file, "/src/")
}

// isBrokerLogPath reports whether a path pattern in a logrotate file is for a broker's logs.
func isBrokerLogPath(file, pattern string) bool {
	if brokerFile.MatchString(pattern) {
		return true
	}
	if at := kafkaFolder.FindStringIndex(pattern); at != nil {
		return !otherProgram.MatchString(pattern[at[0]:])
	}
	// If the pattern does not settle it, the config file's own name may.
	name := path.Base(file)
	return strings.HasPrefix(name, "kafka") && !otherProgram.MatchString(name) && !otherProgram.MatchString(pattern) &&
		(!isKnown(pattern) || path.Base(pattern) == "server.log")
}
