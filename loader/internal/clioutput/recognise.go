package clioutput

import (
	"bytes"
	"regexp"
	"strings"
)

var (
	epochLine    = regexp.MustCompile(`(?:^|\s)LeaderEpoch:\s+\d+$`)
	replicaTitle = regexp.MustCompile(`\bNodeId\s+(?:DirectoryId\s+)?LogEndOffset\b`)
)

// signatures describe the lines that identify a tool's output. Each has a word to search for first, which is
// quick even in a long log.
var signatures = []struct {
	word    string
	matches func(line string) bool
}{
	{"PartitionCount:", hasTopic},
	{"Leader:", hasTopic},
	{"onfigs for ", func(line string) bool {
		m := configHeading.FindStringSubmatch(line)
		return m != nil && (strings.HasPrefix(m[2], "topic") || strings.HasPrefix(m[2], "broker"))
	}},
	{" for brokers in the cluster are:", defaultHeading.MatchString},
	{"LeaderEpoch:", func(line string) bool { return epochLine.MatchString(line) && !logLine.MatchString(line) }},
	{"LogEndOffset", replicaTitle.MatchString},
	{"CURRENT-OFFSET", func(line string) bool {
		var o Output
		return o.readGroupHeading(1, line) && o.groups.sawTable
	}},
}

// ContainsOutput reports whether a text contains the output of any of the tools.
func ContainsOutput(text []byte) bool {
	for _, signature := range signatures {
		for rest := text; ; {
			at := bytes.Index(rest, []byte(signature.word))
			if at < 0 {
				break
			}
			start, end := bytes.LastIndexAny(rest[:at], "\r\n")+1, len(rest)
			if n := bytes.IndexAny(rest[at:], "\r\n"); n >= 0 {
				end = at + n
			}
			if signature.matches(withoutPrefix(cleanLine(string(rest[start:end])))) {
				return true
			}
			rest = rest[end:]
		}
	}
	return false
}
