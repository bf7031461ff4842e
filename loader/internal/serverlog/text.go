package serverlog

import "bytes"

// These helpers replace regular expressions, which are far too slow to run on every line.

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func contains(text []byte, phrase string) bool { return bytes.Contains(text, []byte(phrase)) }

// cut returns the text before and after a separator. If there is no separator, before is the whole text.
func cut(text []byte, separator string) (before, after []byte) {
	before, after, _ = bytes.Cut(text, []byte(separator))
	return before, after
}

// between returns the text between start and end, or nil if either is missing.
func between(text []byte, start, end string) []byte {
	_, rest := cut(text, start)
	if inner, _, ok := bytes.Cut(rest, []byte(end)); ok {
		return inner
	}
	return nil
}

func trimEnd(line []byte) []byte {
	for len(line) > 0 && (line[len(line)-1] == '\n' || line[len(line)-1] == '\r') {
		line = line[:len(line)-1]
	}
	return line
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// leadingJavaName returns the class or logger name at the start of text.
func leadingJavaName(text []byte) []byte {
	for i, c := range text {
		if letter := c | 0x20; (letter < 'a' || letter > 'z') && !isDigit(c) && c != '.' && c != '$' && c != '_' {
			return text[:i]
		}
	}
	return text
}

// leadingNumber returns the id or count at the start of text.
func leadingNumber(text []byte) (int32, bool) {
	n, digits := int64(0), 0
	for ; digits < len(text) && digits <= 10 && isDigit(text[digits]); digits++ {
		n = n*10 + int64(text[digits]-'0')
	}
	return int32(n), digits > 0 && n == int64(int32(n))
}

func numberAfter(text []byte, mark string) (int32, bool) {
	_, rest := cut(text, mark)
	return leadingNumber(rest)
}

// listContains reports whether a list such as "1,2" or "1, 2" contains an id.
func listContains(list []byte, id int32) bool {
	for item := range bytes.SplitSeq(list, []byte(",")) {
		if n, ok := leadingNumber(bytes.TrimSpace(item)); ok && n == id {
			return true
		}
	}
	return false
}

// topicOf returns the topic of a partition such as "orders-3", or nil if the text is not a partition's name.
func topicOf(partition []byte) []byte {
	dash := bytes.LastIndexByte(partition, '-')
	if _, ok := leadingNumber(partition[dash+1:]); !ok || dash <= 0 {
		return nil
	}
	return partition[:dash]
}
