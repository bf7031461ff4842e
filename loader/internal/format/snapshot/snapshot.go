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
	objectStart = regexp.MustCompile(`^\s*\{`)
	// nativeStart matches the start of a snapshot as kafvet writes it.
	nativeStart = regexp.MustCompile(`^\s*\{\s*"schema_version"\s*:\s*\d+\s*,\s*"clusters"`)
	// likelyStart also matches a snapshot whose keys another tool has reordered.
	likelyStart = regexp.MustCompile(`^\s*\{\s*("schema_version"\s*:\s*[\d.]+\s*,\s*"clusters"|` +
		`"clusters"\s*:\s*\[\s*\{\s*"(acls|active_controller|assumed|broker_count|clients|collected_at|name)")`)
)

// isSnapshot tells a snapshot from other JSON, kafvet's reports included, whatever the order of its keys.
func isSnapshot(text []byte) bool {
	if nativeStart.Match(text[:min(len(text), 256)]) {
		return true
	}
	if !objectStart.Match(text) || !bytes.Contains(text, []byte(`"schema_version"`)) {
		return false
	}
	var top struct {
		Clusters, Findings json.RawMessage
	}
	if bytes.Contains(text, []byte(`"findings"`)) || !likelyStart.Match(text) {
		return json.Unmarshal(text, &top) == nil && top.Clusters != nil && top.Findings == nil
	}
	return true
}

// Format reads snapshots of this release and of every earlier one.
type Format struct{}

// Name returns "snapshot".
func (Format) Name() string { return "snapshot" }

// Claims reports whether a file is a snapshot.
func (Format) Claims(file source.File) bool { return isSnapshot(file.Text) }

// ClaimsHead reports whether a file that starts with head may be a snapshot, even a broken one.
func (Format) ClaimsHead(head source.File) bool { return likelyStart.Match(head.Text) }

// CanStream reports whether a file starts the way kafvet writes a snapshot.
func (Format) CanStream(head source.File) bool {
	// The extension rules out /dev/stdin, which may not start from the beginning when it is reopened.
	return path.Ext(head.Path) == ".json" && nativeStart.Match(head.Text)
}

// Read returns the snapshots. A snapshot that recorded errors when it was taken is returned along with an error.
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
		return snapshot, textfile.Errorf(file.Path, 0,
			"the snapshot has schema_version %d, and this kafvet reads up to %d: upgrade kafvet",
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
