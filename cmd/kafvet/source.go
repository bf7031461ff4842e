package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/sections"
	"github.com/kafvet/kafvet/loader"
)

var errNoPartitions = errors.New(
	"the input shows no partitions; use -b, a snapshot, or what kafka-topics.sh --describe prints",
)

// source is where a command's clusters come from.
type source struct {
	options     loader.Options
	unreachable problems  // a line for each cluster that --live has no address for
	filesOnly   []string  // the clusters that --live judges by their files alone
	stderr      io.Writer // for progress; nil for none
}

// limitToGate skips the optional sections, except those that the gate needs and any in more. It also shortens the wait
// for a node that hangs.
func (s *source) limitToGate(more ...cluster.Section) {
	const patience = 3 * time.Second
	s.skipAllBut(append(more, cluster.Reassignments, cluster.Disks)...)
	for _, live := range s.liveClusters() {
		live.Patience = min(patience, live.Timeout/2)
	}
}

// skipAllBut skips every optional section of a running cluster, except the wanted ones.
func (s *source) skipAllBut(wanted ...cluster.Section) {
	for _, live := range s.liveClusters() {
		live.Skip = sections.Skippable(func(section cluster.Section) bool { return slices.Contains(wanted, section) })
	}
}

// read loads the inputs, and returns a message for each that could not be read.
func (s *source) read(ctx context.Context) (*loader.Result, problems) {
	if running := s.liveClusters(); running != nil && s.stderr != nil {
		progress := startProgress(s.stderr, time.Second)
		defer progress.stop()
		if len(running) == 1 {
			running[0].Progress = progress.set
		} else {
			progress.set(fmt.Sprintf("reading %d clusters", len(running)))
		}
	}
	result := loader.Read(ctx, s.options)
	if ctx.Err() != nil { // a partial read must not pass for a complete one, in a snapshot or anywhere else
		return &loader.Result{}, problems{errInterrupted.Error()}
	}
	for _, doc := range result.Documents {
		if slices.Contains(s.filesOnly, doc.Name) {
			doc.Assumed = append(doc.Assumed, "its files describe all of it, as the config gives --live no address")
		}
	}
	return result, slices.Concat(s.unreachable, problemsOf(result.Errors))
}

// load is read for a command that needs only the documents.
func (s *source) load(ctx context.Context) ([]*cluster.Document, problems) {
	result, inputErrs := s.read(ctx)
	return result.Documents, inputErrs
}

// loadClusters is load without the clients' and loggers' configs, for commands that do not use them.
func (s *source) loadClusters(ctx context.Context) ([]*cluster.Document, problems) {
	bare := *s
	bare.options.OnlyClusters = true
	return bare.load(ctx)
}

func isUnobserved(doc *cluster.Document) bool { return len(doc.Observed) == 0 }

// readFailures returns a message for each part of the clusters that could not be read.
func readFailures(docs []*cluster.Document) (errs problems) {
	for _, doc := range docs {
		for _, reason := range doc.Failures() {
			if len(docs) > 1 {
				reason = "cluster " + doc.Name + ": " + reason
			}
			errs = append(errs, reason)
		}
	}
	return errs
}

// loadOne loads the only cluster in the input. Any parts that could not be read are recorded in the document's gaps.
func (s *source) loadOne(ctx context.Context) (*cluster.Document, error) {
	if len(s.liveClusters()) > 1 {
		return nil, errors.New("this command is about one cluster; pick one with --cluster")
	}
	docs, inputErrs := s.loadClusters(ctx)
	if len(inputErrs) > 0 {
		return nil, inputErrs
	}
	if len(docs) > 1 {
		var names []string
		for _, doc := range docs {
			names = append(names, doc.Name)
		}
		return nil, fmt.Errorf("this command is about one cluster, and the input has %d: %s; pick one with --cluster",
			len(docs), strings.Join(names, ", "))
	}
	return docs[0], nil
}

// loadComplete is loadOne, but fails if a needed section has a gap or there are no partitions. It is for commands whose
// answer would then mislead.
func (s *source) loadComplete(ctx context.Context, needed ...cluster.Section) (*cluster.Document, error) {
	doc, err := s.loadOne(ctx)
	if err != nil {
		return nil, err
	}
	for _, gap := range doc.Gaps {
		if slices.Contains(needed, gap.Section) {
			return nil, errors.New(gap.Reason)
		}
	}
	if !doc.Has(cluster.Partitions) {
		return nil, errNoPartitions
	}
	return doc, nil
}
