package resolve

import (
	"reflect"
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// addAccess adds the ACLs and quotas that files declare.
func (b *builder) addAccess() {
	if len(b.access) == 0 {
		return
	}
	b.Observe(cluster.ACLs)
	b.ACLs = append([]cluster.ACL{}, b.ACLs...)
	b.Quotas = slices.Clone(b.Quotas)
	indexes := map[cluster.ACL]int{}
	for i, acl := range b.ACLs {
		indexes[acl] = i
	}
	for _, access := range b.access {
		for _, acl := range access.ACLs {
			b.addACL(acl, indexes)
		}
		for _, quota := range access.Quotas {
			b.addQuota(quota)
		}
		if access.Partial != "" {
			b.addGap(b.Resource(), cluster.Gap{Section: cluster.ACLs, Cause: cluster.Unknowable, Reason: access.Partial})
		}
	}
	b.Gaps = slices.Compact(b.Gaps)
}

// addACL adds an ACL unless the document has it already. indexes maps each ACL in the document, with Declared cleared,
// to its index.
func (b *builder) addACL(acl cluster.ACL, indexes map[cluster.ACL]int) {
	declared := acl.Declared
	acl.Declared = cluster.Position{}
	at, known := indexes[acl]
	if !known {
		if acl.Permission == "DENY" && b.reached != nil {
			return // it is not in force, so it must not hide an ACL that is
		}
		at = len(b.ACLs)
		indexes[acl] = at
		b.ACLs = append(b.ACLs, acl)
	}
	if b.ACLs[at].Declared.File == "" {
		b.ACLs[at].Declared = declared
	}
}

// addQuota adds a declared quota, unless its entity has one already or the cluster's own state was read.
func (b *builder) addQuota(quota cluster.Quota) {
	sameEntity := func(other cluster.Quota) bool { return reflect.DeepEqual(other.Entity, quota.Entity) }
	if b.reached == nil && !slices.ContainsFunc(b.Quotas, sameEntity) {
		b.Observe(cluster.Quotas)
		b.Quotas = append(b.Quotas, quota)
	}
}
