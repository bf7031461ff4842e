package textfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"time"
)

// JSONError turns an error from decoding a file's text into an [Error].
func JSONError(path string, text []byte, err error) error {
	lineAt := func(offset int64) int { return 1 + bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		if strings.HasSuffix(err.Error(), "exceeded max depth") { // the library's error has no type, and no number
			return Errorf(path, lineAt(syntax.Offset), "the file nests past the limit of 10,000 levels")
		}
		return Errorf(path, lineAt(syntax.Offset), "broken JSON: %w", err)
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return Errorf(path, lineAt(mistyped.Offset), "%s cannot be a JSON %s", mistyped.Field, mistyped.Value)
	}
	if badTime, ok := errors.AsType[*time.ParseError](err); ok { // it has no offset
		before, _, _ := bytes.Cut(text, []byte(`"`+badTime.Value+`"`))
		return Errorf(path, lineAt(int64(len(before))), "a time must be in RFC 3339, such as 2026-01-31T12:00:00Z")
	}
	if err != nil {
		return &Error{File: path, Err: err}
	}
	return nil
}
