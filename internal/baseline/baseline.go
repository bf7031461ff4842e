// Package baseline keeps the findings that a team has inherited, so that only new and worse ones fail a run.
package baseline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/textfile"
)

// SchemaVersion is the version of the [File] format.
const SchemaVersion = 1

// File is a baseline as it is saved.
type File struct {
	SchemaVersion int     `json:"schema_version"`
	Baseline      []Entry `json:"baseline"`
}

// Entry is a finding as it was when it was accepted.
type Entry struct {
	Identity
	Severity string   `json:"severity"`
	Measure  *float64 `json:"measure,omitempty"`
}

// Identity is the part of a finding that stays the same when lines move and counts change.
type Identity struct {
	Rule     string           `json:"rule"`
	Cluster  string           `json:"cluster"`
	Resource cluster.Resource `json:"resource"`
	Key      string           `json:"key,omitempty"`
}

// Encode returns the text of a baseline file. It has one entry per line, sorted, so that it diffs and merges well.
func Encode(entries []Entry) ([]byte, error) {
	lines := make([][]byte, len(entries))
	for i, entry := range entries {
		line, err := json.Marshal(entry)
		if err != nil {
			return nil, err
		}
		lines[i] = append([]byte("\n"), line...)
	}
	slices.SortFunc(lines, bytes.Compare)
	list := bytes.Join(lines, []byte(","))
	return fmt.Appendf(nil, "{\"schema_version\": %d, \"baseline\": [%s\n]}\n", SchemaVersion, list), nil
}

// Read returns a file's entries.
func Read(path string) ([]Entry, error) {
	data, err := textfile.Read(path, textfile.MaxListingSize)
	if err != nil {
		return nil, textfile.ReadError(err)
	}
	text := textfile.Decode(data)
	var file File
	err = textfile.JSONError(path, text, json.Unmarshal(text, &file))
	if file.SchemaVersion > SchemaVersion {
		return nil, fmt.Errorf("%s: the baseline has schema_version %d, and this kafvet reads up to %d: upgrade kafvet",
			path, file.SchemaVersion, SchemaVersion)
	}
	if file.Baseline == nil {
		return nil, cmp.Or(err, errors.New(path+": not a baseline; --write-baseline writes one"))
	}
	return file.Baseline, err
}
