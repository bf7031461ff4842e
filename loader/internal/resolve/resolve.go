// Package resolve is the loader's last stage. It turns one cluster's parts and live state into a document: which
// value wins, what topics inherit, where files and cluster differ, and what cannot be known. It knows no syntax.
package resolve

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/assign"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/serverlog"
)

// Options are the user's settings that apply to all clusters.
type Options struct {
	// KafkaVersion overrides what files show, and Platform what any input shows.
	KafkaVersion, Platform string
	// DefaultKafkaVersion is the release where nothing else gives one.
	DefaultKafkaVersion string
	// UpgradeTo, if set, is the release to which the user wants to upgrade.
	UpgradeTo catalog.Version
	// LostLogs has an error for each path of server logs that could not be read. Any cluster's logs may have been there.
	LostLogs []error
	// LogWindow is the period of the server logs to read.
	LogWindow serverlog.Window
}

// Documents returns a document for each cluster, in the same order.
func Documents(ctx context.Context, clusters []*assign.Cluster, opts Options) (docs []*cluster.Document, errs []error) {
	now := time.Now().UTC().Truncate(time.Second)
	for _, c := range clusters {
		doc, nodeFiles := buildDocument(c, opts)
		if err := addUpgrade(doc, c, nodeFiles, opts.UpgradeTo); err != nil {
			errs = append(errs, err)
		}
		doc.Profile = cmp.Or(doc.Profile, cluster.Production)
		doc.CollectedAt = cmp.Or(doc.CollectedAt, now)
		for _, former := range c.FormerNames {
			if !slices.ContainsFunc(doc.FormerNames, func(known cluster.FormerName) bool { return known.Name == former.Name }) {
				doc.FormerNames = append(doc.FormerNames, former)
			}
		}
		doc.Assumed = append(doc.Assumed, c.Assumed...)
		addEnvironments(doc, c.Environments)
		doc.Derive()
		switch {
		case len(c.Logs) == 0:
		case doc.Has(cluster.LogEvents):
			errs = append(errs, fmt.Errorf("the snapshot of cluster %s has log events already, "+
				"and they would be mixed up with those of --logs; check the logs alone", doc.Name))
		default:
			addLogEvents(doc, serverlog.Read(ctx, c.Logs, opts.LogWindow), opts.LostLogs)
		}
		docs = append(docs, doc)
	}
	return docs, errs
}

// buildDocument returns a cluster's document, and the files of its nodes by their names.
func buildDocument(c *assign.Cluster, opts Options) (*cluster.Document, map[string]*nodeconfig.File) {
	if doc := c.Snapshot; doc != nil {
		doc.Rename(c.Name)
		if opts.Platform != "" {
			doc.Kafka.SetPlatform(opts.Platform)
		}
		return doc, nil
	}
	b := newBuilder(c, opts)
	doc := b.build()
	if c.PlanFile() != "" {
		doc.Previous = newBuilder(beforePlan(c), opts).build()
		doc.Previous.Derive()
	}
	for _, config := range c.LogConfigs {
		doc.Logging = append(doc.Logging, config.Logging)
		if config.Kind == cluster.Logrotate {
			doc.Observe(cluster.LogRotation)
		} else {
			doc.Observe(cluster.LogConfigs)
		}
		addGaps(doc, config.Gaps)
	}
	for _, config := range c.Clients {
		doc.Clients = append(doc.Clients, config.Clients...)
		if len(config.Clients) > 0 {
			doc.Observe(cluster.Clients)
		}
		addGaps(doc, config.Gaps)
	}
	// With no section observed, a declared cluster would look like one that did not answer.
	if len(doc.Observed) == 0 && len(c.Clusters) > 0 && c.Live == nil {
		doc.Observe(cluster.Deployments)
	}
	return doc, b.nodeFiles
}

// addEnvironments records what a document was rendered from.
func addEnvironments(doc *cluster.Document, envs []format.Environment) {
	addNew := func(list *[]string, items ...string) {
		for _, item := range items {
			if !slices.Contains(*list, item) {
				*list = append(*list, item)
			}
		}
	}
	for _, env := range envs {
		if folder := env.Folder(); folder != "" {
			addNew(&doc.RenderedFrom, folder)
			addNew(&doc.Values, env.Values...)
		}
	}
}

// addLogEvents adds the events of the server logs. Each path that could not be read becomes a gap, so that no rule
// passes on incomplete logs.
func addLogEvents(doc *cluster.Document, logs serverlog.Result, lost []error) {
	if logs.Events != nil {
		doc.LogEvents = logs.Events
		doc.Observe(cluster.LogEvents)
		doc.Observe(cluster.LogFailures)
	}
	for _, err := range lost {
		logs.Gaps = append(logs.Gaps, cluster.Gap{Section: cluster.LogEvents, Cause: cluster.Unreadable, Reason: err.Error()})
	}
	addGaps(doc, logs.Gaps)
	doc.Assumed = append(doc.Assumed, logs.Assumed...)
}

// addGaps adds gaps to a document. A gap with no resource becomes the cluster's own.
func addGaps(doc *cluster.Document, gaps []cluster.Gap) {
	for _, gap := range gaps {
		gap.Resource = cmp.Or(gap.Resource, doc.Resource())
		doc.Gaps = append(doc.Gaps, gap)
	}
}
