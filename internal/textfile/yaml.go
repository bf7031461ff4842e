package textfile

import (
	"bytes"
	"regexp"
	"strconv"
)

var (
	// yamlErrorPrefix has no line number if the error is on the first line.
	yamlErrorPrefix = regexp.MustCompile(`^yaml: (?:unmarshal errors:\s*)?(?:line (\d+): )?`)
	unknownAnchor   = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
)

// SplitYAMLError splits the YAML library's error for a text into a line and a cause. It leaves out the name of an
// unknown anchor, which is often a password that starts with *.
func SplitYAMLError(text []byte, err error) (line int, cause string) {
	line, cause = 1, yamlErrorPrefix.ReplaceAllString(err.Error(), "")
	if m := yamlErrorPrefix.FindStringSubmatch(err.Error()); m != nil && m[1] != "" {
		line, _ = strconv.Atoi(m[1])
	}
	if m := unknownAnchor.FindStringSubmatch(cause); m != nil {
		before, _, _ := bytes.Cut(text, []byte("*"+m[1]))
		line = 1 + bytes.Count(before, []byte("\n"))
		cause = "unknown anchor; put quotes around a value that starts with *"
	}
	return line, cause
}
