package report

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/kafvet/kafvet/audit"
)

const jsonSchemaVersion = 1

func writeJSON(w io.Writer, result *audit.Result, opts Options) error {
	whole := *result // with lists that are never null
	whole.Findings, whole.Suppressed = orEmpty(result.Findings), orEmpty(result.Suppressed)
	whole.Unknown = orEmpty(result.Unknown)
	return encodeJSON(w, struct {
		SchemaVersion int    `json:"schema_version"`
		Version       string `json:"kafvet_version"`
		*audit.Result
	}{jsonSchemaVersion, opts.Version, &whole})
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// encodeJSON writes what encoding/json would, but streams it. encoding/json holds all the text in memory twice.
func encodeJSON(w io.Writer, value any) error {
	encoder := jsontext.NewEncoder(w,
		jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false), jsontext.WithIndent(indent))
	return json.MarshalEncode(encoder, value)
}
