package audit

import (
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// fullName names a resource and its cluster, as a baseline or a waiver does.
type fullName struct {
	cluster  string
	resource cluster.Resource
}

// formerNames returns the names under which kafvet's first release may have reported a resource.
func (ca *clusterAudit) formerNames(resource cluster.Resource) []fullName {
	var names []fullName
	for _, former := range ca.FormerNames {
		if !ca.wasPartOf(former, resource) {
			continue
		}
		if resource == ca.Resource() {
			names = append(names, fullName{former.Name, cluster.Resource{Kind: cluster.KindCluster, Name: former.Name}})
			continue
		}
		names = append(names, fullName{former.Name, resource})
		if node := ca.nodeOf(resource); node != nil && node.FormerName != "" {
			names = append(names, fullName{former.Name, cluster.Resource{Kind: cluster.KindNode, Name: node.FormerName}})
		}
	}
	return names
}

// wasPartOf reports whether a former name covers the file that declares a resource.
func (ca *clusterAudit) wasPartOf(former cluster.FormerName, resource cluster.Resource) bool {
	if len(former.Files) == 0 {
		return true
	}
	file := ca.fileOf(resource)
	return file == "" || slices.Contains(former.Files, file)
}
