package main

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/fix/patch"
	"github.com/kafvet/kafvet/internal/spell"
	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader"
)

// fixInputs connects package patch to the loader and the rules.
type fixInputs struct {
	options loader.Options
	auditor *audit.Auditor
	// running are the clusters that were read over the network. patchOptions adds those that come from snapshots.
	running []*cluster.Document

	// hiddenFiles maps each snapshot and saved output among the inputs to empty content, which hides it from the loader.
	hiddenFiles map[string][]byte

	// unedited is the result of reading the files before any edit.
	unedited *loader.Result
}

// patchOptions reads the unedited files, and returns the options for planning a patch of them.
func (in *fixInputs) patchOptions(ctx context.Context) (patch.Options, error) {
	paths := slices.Concat(in.options.Paths, in.options.Values)
	for _, path := range paths {
		if path == "-" || textfile.CheckRegular(path) != nil {
			return patch.Options{}, fmt.Errorf("%s: fix reads its inputs more than once, so it takes no pipe or stdin", path)
		}
	}
	first := in.fileOptions(nil)
	first.Note = in.options.Note
	read := loader.Read(ctx, first)
	in.unedited = read
	if len(read.Documents) == 0 && len(read.Errors) > 0 {
		return patch.Options{}, problemsOf(read.Errors)
	}
	in.hiddenFiles = map[string][]byte{}
	for _, input := range read.Inputs {
		if input.Format == "snapshot" || input.Format == "saved-output" {
			in.hiddenFiles[input.File] = nil
		}
	}
	running := slices.DeleteFunc(slices.Concat(in.running, read.Documents), func(doc *cluster.Document) bool {
		return !doc.Has(cluster.Partitions)
	})
	opts := patch.Options{Load: in.load, Paths: paths, Running: running, Judge: in.auditor.Judge}
	if n := len(read.Unread); n > 0 {
		opts.Notes = []string{
			fmt.Sprintf("unread Kafka files, which the edits were not tested against: %d; kafvet inputs lists them", n),
		}
	}
	if len(read.Errors) > 0 {
		return opts, noEditError(problemsOf(read.Errors))
	}
	return opts, in.checkClusterNames()
}

// noEditError explains why nothing is edited: kafvet cannot tell which other files an unreadable file depends on.
func noEditError(inputErrs problems) error {
	return append(inputErrs, "no edit is made, as it could harm what was not read; mend that, or list the file under "+
		"exclude in .kafvet.yaml")
}

// fileOptions returns options that read every cluster, because any may share a line with a selected one. They make no
// connection and hide snapshots and saved output, because live values would override those of the files.
func (in *fixInputs) fileOptions(edited map[string][]byte) loader.Options {
	o := in.options
	opts := loader.Options{
		Paths: o.Paths, Values: o.Values, Config: o.Config, KafkaVersion: o.KafkaVersion, Platform: o.Platform,
		Edited: map[string][]byte{},
	}
	maps.Copy(opts.Edited, in.hiddenFiles)
	maps.Copy(opts.Edited, edited)
	return opts
}

func (in *fixInputs) checkClusterNames() error {
	var names []string
	for _, doc := range in.unedited.Documents {
		names = append(names, doc.Name)
	}
	for _, name := range in.options.Clusters {
		if !slices.ContainsFunc(in.unedited.Documents, func(doc *cluster.Document) bool { return isCluster(doc, name) }) {
			return fmt.Errorf("--cluster: the input has no cluster %q%s", name, spell.Hint(name, names))
		}
	}
	return nil
}

// isCluster reports whether a document belongs to the named cluster, in any environment.
func isCluster(doc *cluster.Document, name string) bool {
	return doc.Name == name || doc.Name == name+"@"+doc.Environment
}

// load is a [patch.Load]. With --values, it also loads the environments that the files define without that flag.
func (in *fixInputs) load(ctx context.Context, edited map[string][]byte, earlier *patch.Loaded) (*patch.Loaded, error) {
	opts, read := in.fileOptions(edited), in.unedited
	if len(opts.Edited) > 0 {
		read = loader.Read(ctx, opts)
	}
	loaded := &patch.Loaded{}
	err := in.judge(ctx, read, "", earlier, loaded)
	for i := range loaded.Clusters {
		matches := func(name string) bool { return isCluster(loaded.Clusters[i].Document, name) }
		loaded.Clusters[i].Picked = in.options.Clusters == nil || slices.ContainsFunc(in.options.Clusters, matches)
	}
	if opts.Values != nil && err == nil {
		opts.Values = nil
		err = in.judge(ctx, loader.Read(ctx, opts), " without --values", earlier, loaded)
	}
	return loaded, err
}

// judge judges the clusters that were read, and adds them to into. Each cluster's ID is its name plus suffix.
func (in *fixInputs) judge(ctx context.Context, read *loader.Result, suffix string, earlier, into *patch.Loaded) error {
	docs := slices.DeleteFunc(slices.Clone(read.Documents), func(doc *cluster.Document) bool {
		return doc.Previous != nil // a Terraform plan, which no one edits
	})
	var unchanged map[string]patch.Cluster
	// Whether a waiver in the config is used depends on all the clusters. So if there is one, no verdict is reused.
	if config := in.options.Config; config == nil || len(config.Waivers) == 0 {
		unchanged = unchangedClusters(docs, suffix, earlier)
	}
	var changed []*cluster.Document
	for _, doc := range docs {
		if _, ok := unchanged[doc.Name+suffix]; !ok {
			changed = append(changed, earlier.WithPrevious(doc.Name+suffix, doc))
		}
	}
	judged, judgeErrs := in.auditor.JudgeAll(ctx, changed)
	for _, doc := range docs {
		c, ok := unchanged[doc.Name+suffix]
		if !ok {
			c = patch.Cluster{ID: doc.Name + suffix, AsRead: doc, Judged: judged[0]}
			judged = judged[1:]
		}
		into.Clusters = append(into.Clusters, c)
	}
	failures, fatal := problemsOf(read.Errors), problems(judgeErrs)
	for _, failure := range failures {
		// An error that also occurs with the flags as given is caused by a hidden file, because patchOptions has already
		// stopped at all others. Only an error that is new without --values is fatal.
		if suffix != "" && !slices.Contains(into.Failures, failure) {
			fatal = append(fatal, failure)
		}
	}
	if earlier == nil && len(fatal) > 0 && ctx.Err() == nil {
		return noEditError(fatal)
	}
	into.Failures = slices.Concat(into.Failures, failures, judgeErrs)
	for _, file := range read.Unread {
		into.Failures = append(into.Failures, file.File+": "+file.Reason)
	}
	return ctx.Err()
}
