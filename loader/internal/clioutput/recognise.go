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

// signs are the lines by which output is known. Each has a word that is quick to look for in a long log.
var signs = []struct {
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
		return o.groupHeading(1, line) && o.groups.seen
	}},
}

// Holds reports whether a text has any such output in it.
func Holds(text []byte) bool {
	for _, sign := range signs {
		for rest := text; ; {
			at := bytes.Index(rest, []byte(sign.word))
			if at < 0 {
				break
			}
			start, end := bytes.LastIndexAny(rest[:at], "\r\n")+1, len(rest)
			if n := bytes.IndexAny(rest[at:], "\r\n"); n >= 0 {
				end = at + n
			}
			if sign.matches(withoutPrefix(uncoloured(string(rest[start:end])))) {
				return true
			}
			rest = rest[end:]
		}
	}
	return false
}
