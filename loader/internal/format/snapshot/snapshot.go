// Package snapshot reads the JSON that kafvet snapshot writes.
package snapshot

import (
	"bytes"
	"encoding/json"
	"errors"
	"path"
	"regexp"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/source"
)

var (
	object = regexp.MustCompile(`^\s*\{`)
	native = regexp.MustCompile(`^\s*\{\s*"schema_version"\s*:\s*\d+\s*,\s*"clusters"`) // as kafvet writes it
	start  = regexp.MustCompile(`^\s*\{\s*("schema_version"\s*:\s*[\d.]+\s*,\s*"clusters"|"clusters"\s*:\s*\[\s*\{\s*"(acls|active_controller|assumed|broker_count|clients|collected_at|name)")`)
)

// is tells a snapshot from other JSON, kafvet's reports included, whatever the order of its keys.
func is(text []byte) bool {
	if native.Match(text[:min(len(text), 256)]) {
		return true
	}
	if !object.Match(text) || !bytes.Contains(text, []byte(`"schema_version"`)) {
		return false
	}
	var top struct {
		Clusters, Findings json.RawMessage
	}
	if bytes.Contains(text, []byte(`"findings"`)) || !start.Match(text) {
		return json.Unmarshal(text, &top) == nil && top.Clusters != nil && top.Findings == nil
	}
	return true
}

// Format reads snapshots of this release and of every earlier one.
type Format struct{}

// Name returns "snapshot".
func (Format) Name() string { return "snapshot" }

// Claims reports whether a file is a snapshot.
func (Format) Claims(file source.File) bool { return is(file.Text) }

// Starts reports whether a file that begins in this way may be a snapshot, even a broken one.
func (Format) Starts(head source.File) bool { return start.Match(head.Text) }

// Streams reports whether a file begins as kafvet writes one.
func (Format) Streams(head source.File) bool {
	return path.Ext(head.Path) == ".json" && native.Match(head.Text) // /dev/stdin may not start again when it is reopened
}

// Read returns the snapshots. One that says that it is not whole gives an error too.
func (Format) Read(files []source.File, _ format.Tree) (result format.Result) {
	for _, file := range files {
		snapshot, err := read(file)
		if err == nil {
			result.Snapshots = append(result.Snapshots, format.Snapshot{File: file.Path, Snapshot: snapshot})
		}
		if err == nil && len(snapshot.Errors) > 0 {
			err = textfile.Errorf(file.Path, 0, "it was taken without some input: %s", strings.Join(snapshot.Errors, "; "))
		}
		if err != nil {
			result.Errors = append(result.Errors, err)
		}
	}
	return result
}

func read(file source.File) (cluster.Snapshot, error) {
	snapshot, err := decodeFile(file)
	if snapshot.SchemaVersion > cluster.SchemaVersion {
		return snapshot, textfile.Errorf(file.Path, 0, "the snapshot has schema_version %d, and this kafvet reads up to %d: upgrade kafvet",
			snapshot.SchemaVersion, cluster.SchemaVersion)
	}
	if err != nil {
		return snapshot, err
	}
	if len(snapshot.Clusters) == 0 {
		err = errors.New("it holds no cluster")
	}
	for _, doc := range snapshot.Clusters {
		if err == nil {
			err = check(doc)
		}
	}
	if err != nil {
		return snapshot, textfile.Errorf(file.Path, 0, "broken snapshot: %w", err)
	}
	for _, doc := range snapshot.Clusters {
		fillReaders(doc)
	}
	return snapshot, nil
}
