package serverlog

import (
	"bytes"
	"strconv"
	"unicode/utf8"
)

// label returns the part of a line's prefix that names its container or unit, or nothing.
func label(line []byte) []byte {
	if len(line) < 3 {
		return nil
	}
	line = line[:min(len(line), 256)]
	first, rest := cut(line, " ")
	if has(line, "[pod/") || has(bytes.TrimLeft(rest, " "), "|") { // kubectl logs --prefix, and docker compose logs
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

// unwrapJSON appends the text in a line of Docker's json-file or of journalctl -o json. Other JSON holds none.
// With jsontext.AppendUnquote a scan takes half as long again, and a stray control character would cut the line.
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
			text, rest = utf8.AppendRune(append(text, rest[:escape]...), char), rest[escape+size:]
			if end -= escape + size; end < 0 {
				break
			}
		}
	}
}

// unescape returns the character of the escape with which text starts, and the escape's length.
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
