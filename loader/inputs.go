package loader

import (
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/format"
)

// Input says what became of a file that configures Kafka.
type Input struct {
	File   string `json:"file"`
	Status Status `json:"status"`
	// Format is "" for a file that no format reads.
	Format string `json:"format"`
	// Clusters are those that the file is part of, or that the config lists it under.
	Clusters []string `json:"clusters"`
	// Line and Reason say why a file is unread or excluded.
	Line   int    `json:"line,omitempty"`
	Reason string `json:"reason"`
}

// Status is what became of a file.
type Status string

// The statuses.
const (
	StatusRead Status = "read"
	// StatusRendered means that what the file yields was judged: it is a kustomization, a template, or an input of one.
	StatusRendered Status = "rendered"
	// StatusUnread means that the file, or a piece of it, was not judged: kafvet does not read its kind, or it is broken.
	StatusUnread Status = "unread"
	// StatusExcluded means that it was left out on purpose.
	StatusExcluded Status = "excluded"
)

var statuses = map[format.State]Status{
	format.Judged: StatusRead, format.Rendered: StatusRendered,
	format.Unsupported: StatusUnread, format.Broken: StatusUnread, format.Excluded: StatusExcluded,
}

// inputs returns what became of each file, except for the files of clusters that were not asked for.
func (l *loadedTree) inputs() []Input {
	byPath, byTarget := map[string][]string{}, map[string][]string{}
	for _, c := range l.clusters {
		for _, file := range append(c.Files(), c.RenderSources()...) {
			if input := l.reading.Inputs[file]; input != nil {
				byPath[file] = append(byPath[file], c.Name)
				byTarget[input.Target] = append(byTarget[input.Target], c.Name)
			}
		}
	}
	// A path that is in no cluster may lead to the same file as one that is.
	clustersOf := func(file string) []string {
		if input := l.reading.Inputs[file]; byPath[file] == nil && input != nil {
			return byTarget[input.Target]
		}
		return byPath[file]
	}
	inputs := []Input{}
	for _, input := range l.reading.SortedInputs() {
		names := append([]string{}, clustersOf(input.Path)...)
		for _, user := range input.UsedFor {
			names = append(names, clustersOf(user)...)
		}
		// If a file holds no part itself, the config decides which clusters it belongs to.
		if listedIn := l.clustersListing(input.Path); listedIn != nil && byPath[input.Path] == nil {
			names = listedIn
		}
		slices.Sort(names)
		if len(names) == 0 || slices.ContainsFunc(names, l.wants) {
			inputs = append(inputs, Input{
				File: input.Path, Status: statuses[input.State], Format: input.Format, Clusters: slices.Compact(names),
				Line: input.Line, Reason: input.Reason,
			})
		}
	}
	return inputs
}

// clustersListing returns the names of the configured clusters whose paths hold a file.
func (s *scope) clustersListing(file string) (names []string) {
	for _, c := range s.configured {
		if c.Paths.Covers(file) {
			names = append(names, c.Name)
		}
	}
	return names
}

// unread returns the inputs that are unread, and the files that a snapshot among the inputs recorded as unread.
func (l *loadedTree) unread(inputs []Input) (unread []cluster.UnreadFile) {
	for _, input := range inputs {
		if input.Status == StatusUnread {
			unread = append(unread, cluster.UnreadFile{
				File: input.File, Line: input.Line, Reason: input.Reason, Clusters: input.Clusters,
			})
		}
	}
	for _, snapshot := range l.reading.Snapshots {
		for _, file := range snapshot.Unread {
			isListed := slices.ContainsFunc(unread, func(known cluster.UnreadFile) bool { return known.File == file.File })
			if !isListed && (len(file.Clusters) == 0 || slices.ContainsFunc(file.Clusters, l.wants)) {
				unread = append(unread, file)
			}
		}
	}
	return unread
}
