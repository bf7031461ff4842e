package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
)

// clusterItems returns the cluster itself as an item, under its name. other is the same cluster on the other side.
func clusterItems(doc, other *cluster.Document) map[string]item {
	// A mere folder of topics is not listed as a cluster that was added or removed.
	isOnlyTopics := len(doc.Nodes)+len(doc.Deployments) == 0
	if doc.Absent || isOnlyTopics && (other.Absent || other.Deployments != nil) {
		return nil
	}
	it := item{identity: doc.Kafka.ClusterID, settings: map[string]cluster.Setting{}}
	if isRunning(doc) && isRunning(other) {
		it.settings["release"] = textSetting(doc.Kafka.Version, cluster.Position{})
	}
	var owners []string
	for _, d := range doc.Deployments {
		it.at = cmp.Or(it.at, d.Position)
		it.replaced = it.replaced || replacesDeployment(d, doc, other)
		owners = append(owners, d.Owner)
		if d.Release != nil {
			it.settings["release"] = fieldSetting(d.Release)
		}
		for name, value := range d.Immutable {
			it.settings[name] = fieldSetting(&value)
		}
	}
	slices.Sort(owners)
	it.settings["resource"] = textSetting(strings.Join(owners, ", "), it.at)
	return map[string]item{doc.Name: it}
}

// replacesDeployment reports whether a deployment in doc starts empty, in the place of one in the earlier document.
func replacesDeployment(d cluster.Deployment, doc, earlier *cluster.Document) bool {
	return d.Replaced || slices.ContainsFunc(earlier.Deployments, func(old cluster.Deployment) bool {
		if old.Owner != d.Owner {
			hasOldOwner := func(other cluster.Deployment) bool { return other.Owner == old.Owner }
			stays := slices.ContainsFunc(doc.Deployments, hasOldOwner)
			return !stays && old.KeptBy == ""
		}
		return slices.ContainsFunc(sortedKeys(old.Immutable, d.Immutable), func(name string) bool {
			from, to := old.Immutable[name], d.Immutable[name]
			return from.Value != to.Value && !from.Unknown && !to.Unknown
		})
	})
}

// nodeItems returns the nodes by the names that they have after the change.
func nodeItems(doc *cluster.Document, renamed map[cluster.Resource]cluster.Resource) map[string]item {
	items := map[string]item{}
	for i := range doc.Nodes {
		node := &doc.Nodes[i]
		at := cluster.Position{File: node.File, Line: node.Line}
		it := item{at: at, settings: settingsOf(node.Config, node.Origins)}
		it.settings["nodes"] = countSetting(node.Count, at)
		if node.Replicas != nil {
			it.settings["nodes"] = fieldSetting(node.Replicas)
		}
		if node.Managed {
			it.settings["roles"] = textSetting(joinRoles(node), at)
		}
		for _, v := range node.Volumes {
			it.settings["volume "+v.Name] = textSetting(describeVolume(v), v.Position)
		}
		for _, l := range node.Listeners {
			it.settings["listener "+l.Name] = textSetting(describeListener(l), l.Position)
		}
		if node.State != "" && node.State != cluster.Up {
			it.settings = nil // it could not be asked
		}
		name := node.Name
		if !node.Managed && node.Volumes == nil { // disks are named after their node, so a new name is a new node
			name = cmp.Or(renamed[node.Resource()].Name, name)
		}
		items[name] = it
	}
	return items
}

func joinRoles(node *cluster.Node) string {
	var words []string
	for _, role := range node.Roles {
		words = append(words, string(role))
	}
	return strings.Join(words, ",")
}

func describeVolume(v cluster.Volume) string {
	words := cmp.Or(fieldSetting(v.Size).Value.String(), "persistent")
	if v.DeleteClaim != nil {
		words += ", " + v.DeleteClaim.Value
	}
	return words
}

func describeListener(l cluster.Listener) string {
	words := "authentication " + cmp.Or(l.Authentication, "unknown")
	if l.Exposure != "" {
		words += ", " + l.Exposure
	}
	switch {
	case l.TLS == nil:
		return words
	case *l.TLS:
		return "TLS, " + words
	}
	return "no TLS, " + words
}

func clientItems(doc *cluster.Document, renamed map[cluster.Resource]cluster.Resource) map[string]item {
	items := map[string]item{}
	for _, client := range doc.Clients {
		items[cmp.Or(renamed[client.Resource()], client.Resource()).Name] = item{
			at: cluster.Position{File: client.File, Line: client.Line}, settings: settingsOf(client.Config, client.Origins),
		}
	}
	return items
}

func settingsOf(config cluster.Config, origins cluster.Origins) map[string]cluster.Setting {
	all := make(map[string]cluster.Setting, len(config))
	for key, value := range config {
		all[key] = cluster.Setting{Value: value, Origin: origins[key]}
	}
	return all
}

// textSetting returns a string as a setting. The empty string gives a setting with no value.
func textSetting(words string, at cluster.Position) cluster.Setting {
	setting := cluster.Setting{Origin: cluster.Origin{Place: placeAt(at)}}
	if words != "" {
		setting.Value = cluster.ValueOf(words)
	}
	return setting
}

func fieldSetting(f *cluster.Field) cluster.Setting {
	if f == nil {
		return cluster.Setting{}
	}
	return textSetting(f.Value, f.Position)
}
