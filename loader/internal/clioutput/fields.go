package clioutput

import (
	"slices"
	"strings"
)

// This file parses by hand. A listing has a line for each partition, so regular expressions would take most of
// the time of a large check.

type pair struct{ key, value string }

// topicFields are the labelled values of one line of kafka-topics.sh.
type topicFields []pair

// lookup returns the last value that has a label.
func (f topicFields) lookup(label string) (value string, ok bool) {
	for _, field := range slices.Backward(f) {
		if field.key == label {
			return field.value, true
		}
	}
	return "", false
}

func (f topicFields) get(label string) string {
	value, _ := f.lookup(label)
	return value
}

func (f topicFields) has(label string) bool {
	_, ok := f.lookup(label)
	return ok
}

// splitFields appends a line's fields to a list. It splits at the labels, because they are all that marks the columns
// once tabs have become spaces.
func splitFields(fields topicFields, text string) topicFields {
	for start, colon := findLabel(text, 0); start < len(text); {
		next, nextColon := findLabel(text, colon)
		fields = append(fields, pair{text[start:colon], strings.TrimSpace(text[colon+1 : next])})
		start, colon = next, nextColon
	}
	return fields
}

// findLabel returns the offsets of the next label and of its colon, or the text's length for both.
// The search begins at the start of the text, or at the colon of a label.
func findLabel(text string, from int) (start, colon int) {
	for colon = from; ; colon++ {
		skip := strings.IndexByte(text[colon:], ':')
		if skip < 0 {
			return len(text), len(text)
		}
		colon += skip
		for start = colon; start > 0 && isLetter(text[start-1]); {
			start--
		}
		if start < from || start > 0 && !isSpace(text[start-1]) || !isLabel(text[start:colon]) {
			continue
		}
		if text[start:colon] == "Replicas" {
			start = startOfReplicasLabel(text, start)
		}
		return start, colon
	}
}

func isLetter(b byte) bool { return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' }

func isLabel(word string) bool {
	switch word {
	case "Topic", "TopicId", "PartitionCount", "ReplicationFactor", "Configs", "MarkedForDeletion",
		"Partition", "Leader", "Replicas", "Isr", "Elr", "LastKnownElr", "Offline", "Observers", "LiveObservers":
		return true
	}
	return false
}

// startOfReplicasLabel takes the offset of the word "Replicas" and returns the offset of its whole label, which may be
// "Adding Replicas" or "Removing Replicas".
func startOfReplicasLabel(text string, replicas int) int {
	for _, word := range []string{"Adding ", "Removing "} {
		if before, ok := strings.CutSuffix(text[:replicas], word); ok && (before == "" || isSpace(before[len(before)-1])) {
			return len(before)
		}
	}
	return replicas
}

// findTopic finds where a topic's heading or partition line starts, and returns the text from there on.
func findTopic(text string) (from string, found bool) {
	for start, colon := findLabel(text, 0); start < len(text); {
		next, nextColon := findLabel(text, colon)
		name := strings.TrimPrefix(text[colon+1:next], " ")
		nextLabel := text[next:nextColon]
		followsName := nextLabel == "TopicId" || nextLabel == "PartitionCount" || nextLabel == "Partition"
		if text[start:colon] == "Topic" && followsName && isName(strings.TrimRight(name, spaces)) {
			return text[start:], true
		}
		start, colon = next, nextColon
	}
	return "", false
}

func hasTopic(text string) bool {
	_, found := findTopic(text)
	return found
}

func hasLabel(text string) bool {
	start, _ := findLabel(text, 0)
	return start < len(text)
}

// parsePairs parses text such as "a=1,b=x,y". A value may hold commas, so it ends only at the next key and its =.
func parsePairs(text string) []pair {
	var list []pair
	valueStart, at := 0, 0
	for item := range strings.SplitSeq(text, ",") {
		if key, _, ok := strings.Cut(item, "="); ok && isConfigKey(key) {
			list = append(list, pair{key: key})
			valueStart = at + len(key+"=")
		}
		at += len(item)
		if len(list) > 0 {
			list[len(list)-1].value = text[valueStart:at]
		}
		at += len(",")
	}
	return list
}

func isConfigKey(key string) bool {
	return isName(key) && 'a' <= key[0] && key[0] <= 'z' && !strings.HasSuffix(key, ".") && !strings.Contains(key, "..")
}

// isName reports whether a text is made of the characters that a topic's name may have.
func isName(text string) bool {
	for _, b := range []byte(text) {
		if !isLetter(b) && (b < '0' || b > '9') && b != '.' && b != '-' && b != '_' {
			return false
		}
	}
	return text != ""
}

const spaces = " \t\n\f\r"

func isSpace(b byte) bool { return b == ' ' || b == '\t' || b == '\n' || b == '\f' || b == '\r' }
