package clients

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/setting"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// standaloneKey names the file in which a standalone worker keeps its offsets. Such a worker has no storage topics.
const standaloneKey = "offset.storage.file.filename"

var (
	storageTopicKey = regexp.MustCompile(`^(?:config|offset|status)\.storage\.topic$`)
	// notWorkerKey marks MirrorMaker's and an embedded connector's properties, which may have a worker's keys too.
	notWorkerKey = regexp.MustCompile(`^(?:clusters|connector\.class)$`)
)

// isWorker reports whether a file is the properties of a Connect worker, and not a text that quotes them.
func isWorker(file source.File) bool {
	isWorkerKey := func(key string) bool { return key == standaloneKey || storageTopicKey.MatchString(key) }
	if slices.Contains(otherFormats, strings.ToLower(path.Ext(file.Path))) || !anyLineStartsWith(file.Text, isWorkerKey) {
		return false
	}
	entries, _ := readProperties(file.Path, string(file.Text))
	keyLike := 0
	for _, e := range entries {
		if notWorkerKey.MatchString(e.Key) {
			return false
		}
		if setting.IsKey(e.Key) {
			keyLike++
		}
	}
	return keyLike > 0 && keyLike*3 >= len(entries)*2
}

// readWorker reads a worker. For a standalone worker it keeps only the connection settings.
func readWorker(file source.File, tree format.Tree) format.ClientConfig {
	entries, partial := readProperties(file.Path, string(file.Text))
	client := cluster.Client{Kind: cluster.Connection, File: file.Path, Line: entries[0].Line, Secrets: secretsIn(entries)}
	if slices.ContainsFunc(entries, func(e nodeconfig.Entry) bool { return storageTopicKey.MatchString(e.Key) }) {
		client.Kind = cluster.Connect
	}
	s := newSetup(client, directAssignments(entries), partial)
	return s.ResolveWorker(s.name(tree))
}
