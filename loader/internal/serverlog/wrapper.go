package serverlog

import (
	"bytes"
	"strconv"
	"unicode/utf8"
)

// streamLabel returns the part of a line's prefix that names its container or systemd unit, or nil.
func streamLabel(line []byte) []byte {
	if len(line) < 3 {
		return nil
	}
	line = line[:min(len(line), 256)]
	first, rest := cut(line, " ")
	// The prefixes of kubectl logs --prefix and docker compose logs.
	if hasPrefix(line, "[pod/") || hasPrefix(bytes.TrimLeft(rest, " "), "|") {
		return first
	}
	// journalctl has the time, the host, and the unit with its process.
	if end := bytes.Index(line, []byte("]: ")); end > 0 && isDigit(line[end-1]) {
		unit := bytes.LastIndexByte(line[:end], ' ')
		if host := bytes.LastIndexByte(line[:max(unit, 0)], ' '); host > 0 {
			return line[host+1 : end]
		}
	}
	return nil
}

// unwrapJSON appends to text the log line that Docker's json-file driver or journalctl -o json has
// wrapped. For other JSON it appends nothing. It avoids jsontext.AppendUnquote, which makes a scan
// 50% slower and would cut the line at a stray control character.
func unwrapJSON(text, line []byte) []byte {
	rest, ok := bytes.CutPrefix(line, []byte(`{"log":"`))
	if !ok {
		if _, rest, ok = bytes.Cut(line, []byte(`"MESSAGE":"`)); !ok {
			return text
		}
	}
	for {
		end := bytes.IndexByte(rest, '"')
		if end < 0 {
			end = len(rest)
		}
		// Each stretch up to a quote is searched once, however many escapes it has.
		for {
			escape := bytes.IndexByte(rest[:end], '\\')
			if escape < 0 || escape == len(rest)-1 {
				return trimEnd(append(text, rest[:end]...))
			}
			char, size := unescape(rest[escape:])
			text = append(text, rest[:escape]...)
			text = utf8.AppendRune(text, char)
			rest = rest[escape+size:]
			end -= escape + size
			if end < 0 { // the quote was escaped
				break
			}
		}
	}
}

// unescape decodes the escape at the start of text, and returns its character and its length.
func unescape(text []byte) (rune, int) {
	if at := bytes.IndexByte([]byte("ntrbf"), text[1]); at >= 0 {
		return rune("\n\t\r\b\f"[at]), 2
	}
	if text[1] == 'u' && len(text) >= 6 {
		if code, err := strconv.ParseUint(string(text[2:6]), 16, 16); err == nil {
			return rune(code), 6
		}
	}
	return rune(text[1]), 2
}
