package impact

import (
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// WithoutDeclaredQuorum returns the document without its quorum if a platform's file gives only the quorum's size.
// The voters' ids then match no node, so the gate cannot use them.
func WithoutDeclaredQuorum(doc *cluster.Document) *cluster.Document {
	if doc.Quorum == nil || doc.Quorum.Declared == nil {
		return doc
	}
	running := *doc
	running.Quorum = nil
	isQuorum := func(s cluster.Section) bool { return s == cluster.QuorumState }
	running.Observed = slices.DeleteFunc(slices.Clone(doc.Observed), isQuorum)
	return &running
}
