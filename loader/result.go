package loader

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/config"
	"github.com/kafvet/kafvet/internal/spell"
	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/assign"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// ErrNoInput is among the errors if the paths hold nothing that can be judged.
var ErrNoInput = errors.New("no Kafka input")

// Result is all that was loaded.
type Result struct {
	// Documents has one for each cluster, sorted by name.
	Documents []*cluster.Document
	// Inputs has an entry for each file that configures Kafka, sorted by file.
	Inputs []Input
	// Unread are the inputs that are unread, and the files that a snapshot recorded as unread. The documents list them
	// too.
	Unread []cluster.UnreadFile
	// Errors each mean that some input was lost.
	Errors []error
}

// result checks that the run was what the user meant, and keeps the clusters that were asked for.
func (l *loadedTree) result() *Result {
	l.expandWantedNames()
	l.checkNamedFiles()
	l.checkValues()
	l.checkClusterPaths()
	l.noteSnapshots()
	l.noteEmptyClusters()
	result := &Result{Inputs: l.inputs()}
	result.Unread = l.unread(result.Inputs)
	needsFiles := len(l.Paths) > 0 && l.Since == "" && l.Against == nil
	if len(l.errs) == 0 && (len(l.docs) == 0 || needsFiles && l.foundNothing()) {
		l.errs = append(l.errs, l.noInputError(result.Unread))
	}
	result.Documents = l.wantedDocuments()
	result.Errors = l.errs // wantedDocuments may add to them
	slices.SortFunc(result.Documents, func(a, b *cluster.Document) int { return cmp.Compare(a.Name, b.Name) })
	shareUnread(result.Documents, result.Unread)
	if l.Config != nil {
		l.Config.Classify(result.Documents)
	}
	return result
}

// shareUnread gives each unread file to its clusters. If those are unknown or not among the documents, the file could
// belong to any cluster, so all of them get it.
func shareUnread(docs []*cluster.Document, unread []cluster.UnreadFile) {
	for _, file := range unread {
		isOwner := func(doc *cluster.Document) bool { return slices.Contains(file.Clusters, doc.Name) }
		hasOwner := slices.ContainsFunc(docs, isOwner)
		for _, doc := range docs {
			if !hasOwner || isOwner(doc) {
				doc.Unread = append(doc.Unread, file)
			}
		}
	}
}

// foundNothing reports whether the paths hold nothing that any command judges.
func (l *loadedTree) foundNothing() bool {
	return len(l.reading.Files())+len(l.reading.Environments) == 0 &&
		!slices.ContainsFunc(l.reading.SortedInputs(), isSkipped)
}

// isSkipped reports whether a file was left out because the command has no use for its format.
func isSkipped(input *format.Input) bool {
	return input.State == format.Excluded && input.Excluded == ""
}

func (l *loadedTree) noInputError(unread []cluster.UnreadFile) error {
	err := fmt.Errorf("%w in %s", ErrNoInput, strings.Join(l.Paths, ", "))
	if len(unread) == 0 {
		return err
	}
	first := &textfile.Error{File: unread[0].File, Line: unread[0].Line, Err: errors.New(unread[0].Reason)}
	if len(unread) == 1 {
		return fmt.Errorf("%w can be judged; %w", err, first)
	}
	return fmt.Errorf("%w can be judged; %d files are unread, such as %w", err, len(unread), first)
}

// checkNamedFiles rejects a client's or a logger's config that the user named to a command about clusters. The config's
// paths are used by every command, so they may name such a file.
func (l *loadedTree) checkNamedFiles() {
	for _, input := range l.reading.SortedInputs() {
		if input.Named && isSkipped(input) && !slices.Contains(l.listed, input.Path) {
			l.errs = append(l.errs, textfile.Errorf(input.Path, 0,
				"a client's or a logger's config, which this command does not use; check judges it"))
		}
	}
}

// checkValues rejects a values file that is missing or that nothing used. Otherwise the defaults would be judged
// instead.
func (l *loadedTree) checkValues() {
	check := func(file, whose string) {
		if _, err := l.tree.Stat(file); err != nil {
			if l.reading.Inputs[file] == nil { // otherwise the renderer has said so
				l.errs = append(l.errs, textfile.ReadError(err))
			}
		} else if !l.values.IsTaken(file) {
			l.errs = append(l.errs, textfile.Errorf(file, 0, "no chart, role or Terraform module %s takes these values", whose))
		}
	}
	for _, file := range l.values.Given {
		check(file, "among the inputs")
	}
	for _, c := range l.config().Clusters {
		for _, file := range l.cleanPaths(c.Values) {
			if len(l.values.Given) == 0 && l.wants(c.Name) && l.readsAllOf(c) {
				check(file, "of cluster "+c.Name)
			}
		}
	}
}

// isOfCluster reports whether a document belongs to the cluster with a name, in any environment.
func isOfCluster(doc *cluster.Document, name string) bool {
	return doc.Name == name || doc.Name == name+"@"+doc.Environment
}

// expandWantedNames adds to the wanted names. If no cluster has one of them exactly, that name stands for all the
// environments of its cluster.
func (l *loadedTree) expandWantedNames() {
	var wanted []string
	for _, name := range l.Clusters {
		names := []string{name}
		if !slices.ContainsFunc(l.docs, func(doc *cluster.Document) bool { return doc.Name == name }) {
			for _, doc := range l.docs {
				if isOfCluster(doc, name) {
					names = append(names, doc.Name)
				}
			}
		}
		wanted = append(wanted, names...)
	}
	l.Clusters = wanted
}

// checkClusterPaths rejects an entry in a cluster's paths that matches nothing. It is most likely a typo, which would
// leave the intended files under another name and profile. A job that has the config but no checkout reads no such
// files, so it gets no error.
func (l *loadedTree) checkClusterPaths() {
	hasCheckout := l.readsRepository()
	for _, entry := range l.unmatched {
		name := entry.cluster.Name
		isRunning := slices.ContainsFunc(l.Fleet, func(live *Live) bool { return live.Name == name })
		switch {
		case entry.cluster.File == "", !l.wants(name):
		case l.readsOnlyFleetFiles() && isRunning && entry.err == nil: // the running cluster is still judged
			l.addAssumption(name, "no files to compare with in "+entry.pattern+", which is not there")
		case hasCheckout, l.readsOnlyFleetFiles(), entry.err != nil:
			l.errs = append(l.errs, entry.unmatchedError())
		}
	}
	for _, entry := range l.unselected {
		if hasCheckout {
			l.addAssumption(entry.cluster.Name, "the cluster is complete without "+entry.pattern+", which was not read")
		}
	}
}

// readsRepository reports whether the run found files that a repository holds, and not only snapshots and saved output.
func (l *loadedTree) readsRepository() bool {
	parts := l.reading.AllParts()
	parts.Snapshots, parts.Outputs = nil, nil
	isFile := func(file string) bool { return file != source.StdinName }
	return slices.ContainsFunc(parts.Files(), isFile) || len(l.docs) == 0 && len(l.Paths) > 0
}

func (l *loadedTree) addAssumption(name, what string) {
	for _, doc := range l.docs {
		if isOfCluster(doc, name) && !slices.Contains(doc.Assumed, what) {
			doc.Assumed = append(doc.Assumed, what)
		}
	}
}

func (l *loadedTree) noteSnapshots() {
	for _, snapshot := range l.reading.Snapshots {
		if l.Note != nil && !l.reading.Inputs[snapshot.File].Named {
			l.Note(snapshot.File + " is a snapshot, and is judged as it was taken; exclude in the config leaves it out")
		}
	}
}

// noteEmptyClusters tells the user about each configured cluster that has no document, although all its paths were
// read.
func (l *loadedTree) noteEmptyClusters() {
	if l.Note == nil || l.OnlyClusters {
		return
	}
	for _, c := range l.config().Clusters {
		hasItsName := func(doc *cluster.Document) bool { return isOfCluster(doc, c.Name) }
		if l.wants(c.Name) && l.readsAllOf(c) && !slices.ContainsFunc(l.docs, hasItsName) {
			l.Note("the paths of cluster " + c.Name + " hold nothing that kafvet can judge")
		}
	}
}

// readsAllOf reports whether a configured cluster has paths, and all of them were read.
func (l *loadedTree) readsAllOf(c config.Cluster) bool {
	isUnmatched := slices.ContainsFunc(l.unmatched, func(entry clusterPath) bool { return entry.cluster.Name == c.Name })
	if len(c.Paths) == 0 || isUnmatched {
		return false
	}
	configFolder := l.tree.Clean(filepath.Dir(c.File))
	return l.tree.NewPathSet(l.selection.Paths...).Covers(configFolder)
}

// wantedDocuments returns the documents that were asked for, and adds an error for each name that matches none.
func (l *loadedTree) wantedDocuments() []*cluster.Document {
	var names []string
	for _, doc := range l.docs {
		names = append(names, doc.Name)
	}
	for _, c := range l.clusters {
		if !l.wants(c.Name) && c.Config == nil && c.Live == nil && len(c.Files()) == 0 {
			l.errs = append(l.errs, fmt.Errorf("--cluster leaves out the logs in %s, which belong to no cluster; "+
				"list them in its paths", c.Name))
		}
	}
	for _, name := range l.Clusters {
		switch {
		case slices.ContainsFunc(l.docs, func(doc *cluster.Document) bool { return isOfCluster(doc, name) }):
		case slices.ContainsFunc(l.configured, func(c assign.Configured) bool { return c.Name == name }):
			l.errs = append(l.errs, fmt.Errorf("--cluster: the input has no file of %s; --live connects to it", name))
		default:
			l.errs = append(l.errs, fmt.Errorf("--cluster: the input has no cluster %q%s", name, spell.Hint(name, names)))
		}
	}
	return slices.DeleteFunc(l.docs, func(doc *cluster.Document) bool { return !l.wants(doc.Name) })
}
