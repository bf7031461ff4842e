package diff

import (
	"slices"
	"strconv"

	"github.com/kafvet/kafvet/cluster"
)

// showsAdditions reports whether anything that the earlier document lacks in a section is new, and not merely unseen.
func showsAdditions(before *cluster.Document, section cluster.Section) bool {
	return !isRunning(before) || before.Has(section) || section == cluster.ACLs && before.Kafka.NoAuthorizer
}

func aclChanges(before, after *cluster.Document) (changes []Change) {
	if showsAdditions(before, cluster.ACLs) {
		changes = aclsOnlyIn(after, before, Added)
	}
	if showsRemovals(before, after, cluster.ACLs) {
		changes = append(changes, aclsOnlyIn(before, after, Removed)...)
	}
	return changes
}

// aclsOnlyIn lists the ACLs that doc has and other lacks. Those that differ only in operation form one change.
func aclsOnlyIn(doc, other *cluster.Document, action Action) (changes []Change) {
	theirs := map[cluster.ACL]bool{}
	for _, acl := range other.ACLs {
		acl.Declared = cluster.Position{}
		theirs[acl] = true
	}
	indexes := map[cluster.ACL]int{}
	for _, acl := range doc.ACLs {
		cause := placeAt(acl.Declared)
		acl.Declared = cluster.Position{}
		if theirs[acl] {
			continue
		}
		grant := acl
		grant.Operation = ""
		if _, seen := indexes[grant]; !seen {
			indexes[grant] = len(changes)
			changes = append(changes, Change{Action: action, Kind: KindACL, Names: []string{acl.Principal}, Cause: cause})
		}
		changes[indexes[grant]].ACLs = append(changes[indexes[grant]].ACLs, acl)
	}
	return changes
}

func quotaChanges(before, after *cluster.Document) []Change {
	return slices.DeleteFunc(compare(KindQuota, quotaItems(before), quotaItems(after)), func(c Change) bool {
		if c.Action == Added {
			return !showsAdditions(before, cluster.Quotas)
		}
		return c.Action == Removed && !showsRemovals(before, after, cluster.Quotas)
	})
}

func quotaItems(doc *cluster.Document) map[string]item {
	items := map[string]item{}
	for _, quota := range doc.Quotas {
		it := item{at: quota.Declared, settings: map[string]cluster.Setting{}}
		for key, limit := range quota.Values {
			it.settings[key] = textSetting(strconv.FormatFloat(limit, 'f', -1, 64), quota.Declared)
		}
		items[quota.Name()] = it
	}
	return items
}

func countACLs(changes []Change) (n int) {
	for _, c := range changes {
		n += len(c.ACLs)
	}
	return n
}

// notCompared names the sections that cannot be compared between two states of a running cluster, because one side has
// entries and the other side's were not read.
func notCompared(doc *cluster.Document) (names []string) {
	before := doc.Previous
	if before == nil || !isRunning(before) || !isRunning(doc) {
		return nil
	}
	lacks := func(side *cluster.Document, section cluster.Section) bool {
		return !side.Has(section) && (section != cluster.ACLs || !side.Kafka.NoAuthorizer)
	}
	if len(before.ACLs)+len(doc.ACLs) > 0 && (lacks(before, cluster.ACLs) || lacks(doc, cluster.ACLs)) {
		names = append(names, "ACLs")
	}
	if len(before.Quotas)+len(doc.Quotas) > 0 && (lacks(before, cluster.Quotas) || lacks(doc, cluster.Quotas)) {
		names = append(names, "quotas")
	}
	return names
}
