// Package rights shows who may do what in a cluster, by principal and by topic. It judges nothing.
package rights

import (
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
)

// View presents a cluster's rights, and computes each part on demand. The zero View is empty.
type View struct{ Document *cluster.Document }

// Of returns the rights in a document.
func Of(doc *cluster.Document) View { return View{doc} }

// Empty reports whether the inputs say nothing about the cluster's rights, and no attempt to read them failed.
func (v View) Empty() bool {
	if v.Document == nil {
		return true
	}
	superUsers, _ := v.SuperUsers()
	attempted := func(section cluster.Section) bool { return v.Document.Has(section) || v.Failure(section) != "" }
	return len(superUsers) == 0 && !v.Document.Kafka.NoAuthorizer &&
		!slices.ContainsFunc([]cluster.Section{cluster.ACLs, cluster.SCRAMUsers, cluster.Quotas}, attempted)
}

// Failure says why a section, or a part of it, is missing. It is "" if there is no such gap.
func (v View) Failure(section cluster.Section) string {
	var reasons []string
	for _, gap := range v.Document.Gaps {
		if gap.Section == section && !slices.Contains(reasons, gap.Reason) {
			reasons = append(reasons, gap.Reason)
		}
	}
	return strings.Join(reasons, "; ")
}

// SCRAMUsers returns the credentials.
func (v View) SCRAMUsers() []cluster.SCRAMUser { return v.Document.SCRAMUsers }

// Quotas returns the client quotas.
func (v View) Quotas() []cluster.Quota { return v.Document.Quotas }

// SuperUsers returns the super users of all nodes, sorted, and whether every node's list is known. A running node hides
// its list, so it is known only if the node's file was read too.
func (v View) SuperUsers() (names []string, complete bool) {
	values, complete := v.nodeValues("super.users")
	for _, value := range values {
		for name := range strings.SplitSeq(value, ";") {
			if name = strings.TrimSpace(name); name != "" {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), complete
}

// OpenByDefault reports whether some node lets everyone use a resource that no ACL matches, and whether that is known.
func (v View) OpenByDefault() (open, known bool) {
	values, complete := v.nodeValues("allow.everyone.if.no.acl.found")
	open = slices.ContainsFunc(values, func(value string) bool { return strings.EqualFold(value, "true") })
	return open, open || complete
}

// nodeValues returns the nodes' values for a key, and whether the others are known not to set it.
func (v View) nodeValues(key string) (values []string, complete bool) {
	complete = len(v.Document.Nodes) > 0 && !v.Document.Kafka.Hosted
	gaps := v.Document.GapIndex()
	for _, node := range v.Document.Nodes {
		if value := node.Config[key]; !value.IsZero() {
			values = append(values, value.String())
			continue
		}
		_, hasGap := gaps.Behind(node.Resource(), key)
		if hasGap || node.Managed || node.Origins[key].Source != "" {
			complete = false
		}
	}
	return values, complete
}
