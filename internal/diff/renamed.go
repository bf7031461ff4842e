package diff

import (
	"maps"
	"reflect"
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// Renamed returns the new name of each resource that is named after a file which has moved.
func Renamed(before, after *cluster.Document) map[cluster.Resource]cluster.Resource {
	names := movedFiles(before, after)
	gone, added := nodesOnlyIn(before, after), nodesOnlyIn(after, before)
	if len(gone) == 1 && len(added) == 1 {
		names[gone[0].Resource()] = added[0].Resource()
	}
	return names
}

// nodesOnlyIn returns the nodes without an id that one document has and another lacks.
func nodesOnlyIn(doc, other *cluster.Document) []cluster.Node {
	return slices.DeleteFunc(slices.Clone(doc.Nodes), func(n cluster.Node) bool {
		return n.ID != nil || other.Node(n.Name) != nil
	})
}

// movedFiles finds the clients and logging configs that have moved with their settings unchanged. It returns the new
// name of each such client, and of each of their files.
func movedFiles(before, after *cluster.Document) map[cluster.Resource]cluster.Resource {
	names := map[cluster.Resource]cluster.Resource{}
	file := func(path string) cluster.Resource { return cluster.Resource{Kind: cluster.KindFile, Name: path} }

	clientName := func(c cluster.Client) string { return c.Name }
	for _, p := range findRenames(before.Clients, after.Clients, clientName, sameClient) {
		names[p.old.Resource()] = p.now.Resource()
		for i, secret := range p.old.Secrets {
			names[file(secret.File)] = file(p.now.Secrets[i].File)
		}
	}
	loggingFile := func(l cluster.Logging) string { return l.File }
	for _, p := range findRenames(before.Logging, after.Logging, loggingFile, sameLogging) {
		names[file(p.old.File)] = file(p.now.File)
	}
	return names
}

func sameClient(a, b cluster.Client) bool {
	return a.Kind == b.Kind && a.Profile == b.Profile && len(a.Secrets) == len(b.Secrets) &&
		maps.EqualFunc(a.Config, b.Config, cluster.Value.Equal)
}

func sameLogging(a, b cluster.Logging) bool {
	a.File = b.File
	return reflect.DeepEqual(a, b)
}

type rename[T any] struct{ old, now T }

// findRenames pairs each item whose name is gone with the first equal item that has a new name.
func findRenames[T any](before, after []T, name func(T) string, same func(a, b T) bool) (found []rename[T]) {
	onlyIn := func(in, notIn []T) []T {
		names := map[string]bool{}
		for _, item := range notIn {
			names[name(item)] = true
		}
		return slices.DeleteFunc(slices.Clone(in), func(item T) bool { return names[name(item)] })
	}
	added := onlyIn(after, before)
	for _, old := range onlyIn(before, after) {
		if at := slices.IndexFunc(added, func(now T) bool { return same(old, now) }); at >= 0 {
			found = append(found, rename[T]{old, added[at]})
			added = slices.Delete(added, at, at+1)
		}
	}
	return found
}
