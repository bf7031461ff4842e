// Package clients reads the settings of producers and consumers, from the Java client's own properties and from
// Spring Boot's, and the properties of Connect workers.
package clients

import (
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// Format reads these files.
type Format struct{}

// Name returns "client".
func (Format) Name() string { return "client" }

// Claims reports whether a file has a Kafka client's settings.
func (Format) Claims(file source.File) bool {
	return isSpring(file) || isClientProperties(file) || isWorker(file)
}

// Read returns the clients of each file.
func (Format) Read(files []source.File, tree format.Tree) format.Result {
	var workers []format.ClientConfig
	for _, file := range files {
		if isWorker(file) {
			workers = append(workers, readWorker(file, tree))
		}
	}
	files = slices.DeleteFunc(slices.Clone(files), isWorker)

	var setups []setup
	var springFiles []source.File
	for _, file := range files {
		if isSpring(file) {
			springFiles = append(springFiles, file)
		} else {
			setups = append(setups, propertiesSetups(file)...)
		}
	}
	fromSpring, errs := springSetups(springFiles)

	// Every file becomes a part, even if it has no client of its own, so that its waivers count.
	parts := make([]format.ClientConfig, len(files))
	for i, file := range files {
		parts[i].File = file.Path
	}
	for _, s := range append(setups, fromSpring...) {
		part := &parts[slices.IndexFunc(files, func(f source.File) bool { return f.Path == s.File })]
		client, gaps := s.Resolve(s.name(tree))
		part.Clients = append(part.Clients, client)
		part.Gaps = append(part.Gaps, gaps...)
	}
	return format.Result{Parts: format.Parts{Clients: append(parts, workers...)}, Errors: errs}
}

// name names a client by its path from the repository's root, so that fingerprints do not depend on the working folder.
func (s setup) name(tree format.Tree) string {
	words := []string{tree.Name(s.File)}
	for _, word := range []string{string(s.scope), string(s.Kind), s.Profile} {
		if word != "" && word != string(cluster.Connection) {
			words = append(words, word)
		}
	}
	return strings.Join(words, ":")
}
