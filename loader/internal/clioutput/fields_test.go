package clioutput

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// These patterns do the same as fields.go, more briefly and far more slowly.
var (
	topicStart = regexp.MustCompile(`(?:^|\s)Topic: ?[\w.-]+\s+(?:TopicId|PartitionCount|Partition):`)
	topicField = regexp.MustCompile(`(?:^|\s)(Topic|TopicId|PartitionCount|ReplicationFactor|Configs|MarkedForDeletion|` +
		`Partition|Leader|Adding Replicas|Removing Replicas|Replicas|Isr|Elr|LastKnownElr|Offline|Observers|LiveObservers):`)
	configStart = regexp.MustCompile(`(?:^|,)([a-z][\w-]*(?:\.[\w-]+)*)=`)
)

// splitAt returns what each match captures, with the text between it and the next.
func splitAt(pattern *regexp.Regexp, text string, tidy func(string) string) (list []pair) {
	matches := pattern.FindAllStringSubmatchIndex(text, -1)
	for i, at := range matches {
		end := len(text)
		if i+1 < len(matches) {
			end = matches[i+1][0]
		}
		list = append(list, pair{text[at[2]:at[3]], tidy(text[at[1]:end])})
	}
	return list
}

func FuzzFields(f *testing.F) {
	for _, line := range []string{
		"Topic: a\tTopicId: x\tPartitionCount: 1\tReplicationFactor: 1\tConfigs: a.b=1,cleanup.policy=compact,delete",
		"Topic: a Partition: 0 Leader: none Replicas: 1,2 Isr:  Adding Replicas: 2 Removing Replicas: 1",
		"12:00 Topic: not here Topic:a\tPartition: 0", "Topic:  a Partition: 0",
		"Topic:Topic:a Partition:", "Topic: Partition:",
		"Isr:Elr: 1 xAdding Replicas: 2", "Isr:Adding Replicas: 2", "a=,b..c=1,d.=2,E=3,f=0:1,1:2,,g_h-i.j==",
	} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		fields := []pair(splitFields(nil, text))
		if got, want := fields, splitAt(topicField, text, strings.TrimSpace); !slices.Equal(got, want) {
			t.Errorf("fields: got %q, want %q", got, want)
		}
		if got, want := parsePairs(text), splitAt(configStart, text, strings.Clone); !slices.Equal(got, want) {
			t.Errorf("pairs: got %q, want %q", got, want)
		}
		want := ""
		if at := topicStart.FindStringIndex(text); at != nil {
			want = strings.TrimLeft(text[at[0]:], spaces)
		}
		if got, _ := findTopic(text); got != want {
			t.Errorf("findTopic: got %q, want %q", got, want)
		}
	})
}
