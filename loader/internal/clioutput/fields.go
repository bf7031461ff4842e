package clioutput

import (
	"slices"
	"strings"
)

// A listing has a line for each partition, and a regular expression would take most of the time of a large check.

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

// splitFields appends a line's fields to a list. It splits at the labels, as nothing else is left of the columns once
// tabs are spaces.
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
			start = startOfMove(text, start)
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

// startOfMove returns where "Adding Replicas" or "Removing Replicas" starts, if the word at an offset ends one of them.
func startOfMove(text string, replicas int) int {
	for _, word := range []string{"Adding ", "Removing "} {
		if before, ok := strings.CutSuffix(text[:replicas], word); ok && (before == "" || isSpace(before[len(before)-1])) {
			return len(before)
		}
	}
	return replicas
}

// findTopic returns the text from where a topic's heading or one of its partitions starts.
func findTopic(text string) (from string, found bool) {
	for start, colon := findLabel(text, 0); start < len(text); {
		next, nextColon := findLabel(text, colon)
		name, nextLabel := strings.TrimPrefix(text[colon+1:next], " "), text[next:nextColon]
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

// pairs reads "a=1,b=x,y", in which only a key and its = show where a list ends.
func pairs(text string) []pair {
	var list []pair
	valueStart, at := 0, 0
	for item := range strings.SplitSeq(text, ",") {
		if key, _, ok := strings.Cut(item, "="); ok && isConfigKey(key) {
			list, valueStart = append(list, pair{key: key}), at+len(key+"=")
		}
		if at += len(item); len(list) > 0 {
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
