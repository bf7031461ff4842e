// Package maintenance puts questions to a cluster's [audit.Gate]: whether nodes or racks may stop, and in which batches
// they can restart.
package maintenance

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/config"
	"github.com/kafvet/kafvet/internal/impact"
	"github.com/kafvet/kafvet/internal/plan"
)

// Question asks whether some nodes and racks may stop together.
// If it names none, it asks whether the cluster has recovered.
type Question struct {
	Stop  []int32
	Racks []string
	// Retire means that the nodes are not to come back.
	Retire bool
	// IgnoreOffline leaves out the partitions that have no leader already.
	IgnoreOffline bool
	// AllowOffline matches the topics that may go offline.
	AllowOffline []config.Glob
	// Saved means that the document comes from saved input, and not from a running cluster.
	Saved bool
}

// Ask answers the question, with notes on what the answer rests on.
func (q Question) Ask(ctx context.Context, auditor *audit.Auditor, doc *cluster.Document) *audit.Result {
	doc = impact.WithoutDeclaredQuorum(doc)
	stop := slices.Clone(q.Stop)
	for i := 0; i < len(q.Racks) && doc.Has(cluster.Partitions); i++ {
		ids, err := nodesInRack(doc, q.Racks[i])
		if err != nil {
			result := Question{Stop: stop}.Unanswered(ctx, auditor, err)
			result.AddUnread(doc.Unread...)
			return result
		}
		stop = append(stop, ids...)
	}
	var result *audit.Result
	switch {
	case q.Retire:
		result = auditor.Gate(doc, q.AllowOffline).JudgeRetirement(ctx, stop)
		result.Notes = append(result.Notes, unlistedNotes(doc, result.Stop)...)
	case q.IgnoreOffline:
		online, ignored := withoutOffline(doc)
		result = auditor.Gate(online, q.AllowOffline).Judge(ctx, stop)
		result.Notes = append(result.Notes, fmt.Sprintf("partitions not judged, as they are offline already: %d", ignored))
	default:
		result = auditor.Gate(doc, q.AllowOffline).Judge(ctx, stop)
	}
	if len(stop) == 0 {
		result.Notes = append(result.Notes, plan.RetiredNotes(doc)...)
	}
	if q.Saved && doc.Has(cluster.Partitions) {
		result.Notes = append(result.Notes, savedInputNotes(doc)...)
	}
	return result
}

// Unanswered returns the result for a question that could not be asked because of an error.
func (q Question) Unanswered(ctx context.Context, auditor *audit.Auditor, err error) *audit.Result {
	result := auditor.Check(ctx, nil)
	result.Verdict, result.Stop, result.Retire = audit.Unsure, q.Stop, q.Retire
	result.AddError(err.Error())
	return result
}

// withoutOffline returns a copy of the document without the partitions that have no leader, and their number.
func withoutOffline(doc *cluster.Document) (online *cluster.Document, removed int) {
	online = new(*doc)
	online.Topics = slices.Clone(doc.Topics)
	isOffline := func(p cluster.Partition) bool { return p.Leader == cluster.NoLeader }
	for i, topic := range doc.Topics {
		if slices.ContainsFunc(topic.Partitions, isOffline) {
			online.Topics[i].Partitions = slices.DeleteFunc(slices.Clone(topic.Partitions), isOffline)
			removed += len(topic.Partitions) - len(online.Topics[i].Partitions)
		}
	}
	return online, removed
}

// unlistedNotes returns a note for each id that saved output does not show, as the id may be mistyped.
func unlistedNotes(doc *cluster.Document, ids []int32) (notes []string) {
	isSavedOutput := doc.Has(cluster.Partitions) && doc.Kafka.BootstrapServer == ""
	for _, id := range ids {
		node := doc.Node(fmt.Sprint(id))
		isUnlisted := (node == nil || node.State == "") && !doc.Votes(id)
		if isSavedOutput && isUnlisted {
			notes = append(notes, fmt.Sprintf("the cluster shows no node %d, and no replica on it; check the id", id))
		}
	}
	return notes
}

func savedInputNotes(doc *cluster.Document) []string {
	notes := []string{"saved input is judged as recorded: no broker was asked, and the cluster may have changed since"}
	if doc.Quorum == nil && doc.Kafka.Mode == cluster.KRaft {
		notes = append(notes, "the input does not show the controller quorum, which was not judged")
	}
	return notes
}

func nodesInRack(doc *cluster.Document, rack string) ([]int32, error) {
	var ids []int32
	for _, node := range doc.Nodes {
		if node.ID != nil && node.Rack == rack && rack != "" {
			ids = append(ids, *node.ID)
		}
	}
	if ids == nil {
		return nil, fmt.Errorf("the cluster shows no rack %q", rack)
	}
	for _, node := range doc.Nodes {
		if node.Rack == "" && (node.State == cluster.Up || node.State == cluster.Silent) {
			return nil, fmt.Errorf("broker %s shows no rack, so it may be in %q; name the nodes with --stop", node.Name, rack)
		}
	}
	return ids, nil
}

// Obstacle says in one line what keeps the verdict from being safe.
func Obstacle(result *audit.Result) string {
	blocking := slices.DeleteFunc(slices.Clone(result.Findings), func(f audit.Finding) bool { return f.Verdict == "" })
	switch {
	case len(blocking) > 1:
		return fmt.Sprintf("%s and %d more: %s", blocking[0].Resource, len(blocking)-1, blocking[0].Parts)
	case len(blocking) == 1:
		return fmt.Sprintf("%s: %s", blocking[0].Resource, blocking[0].Parts)
	case len(result.Errors) > 0:
		return strings.Join(result.Errors, "; ")
	}
	at := slices.IndexFunc(result.Unknown, func(u audit.Unknown) bool { return u.Waived == "" })
	return fmt.Sprintf("%s is unknown: %s", result.Unknown[at].Rule, result.Unknown[at].Reason)
}
