package initconfig

import (
	"maps"
	"os"
	"path"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/textfile"
)

// clusterPaths returns the paths of each cluster whose files are known. It prefers a folder to its files, so that files
// added later are included, if the whole folder was read and no other cluster has a file in it.
func clusterPaths(roots []string, docs []*cluster.Document) map[string][]string {
	owners := map[string]string{}
	for _, doc := range slices.Backward(docs) { // if a cluster and its snapshot share files, the first one wins
		for _, file := range filesOf(doc) {
			owners[file] = doc.Name
		}
	}
	files := slices.Sorted(maps.Keys(owners))
	useFolder := map[string]bool{}
	paths := map[string][]string{}
	for _, file := range files {
		name, dir := owners[file], path.Dir(file)
		if _, known := useFolder[dir]; !known {
			useFolder[dir] = anyContains(roots, dir) && !slices.ContainsFunc(files, func(other string) bool {
				return owners[other] != name && textfile.Within(dir, other)
			})
		}
		if useFolder[dir] {
			file = dir
		}
		if !anyContains(paths[name], file) {
			isCovered := func(old string) bool { return textfile.Within(file, old) }
			paths[name] = append(slices.DeleteFunc(paths[name], isCovered), file)
		}
	}
	maps.DeleteFunc(paths, func(name string, own []string) bool {
		isRendered := slices.ContainsFunc(docs, func(doc *cluster.Document) bool {
			return doc.Name == name && doc.RenderedFrom != nil
		})
		// A snapshot may name files outside the roots, which were not read.
		return isRendered || slices.ContainsFunc(own, func(p string) bool { return !anyContains(roots, p) })
	})
	return paths
}

func anyContains(roots []string, file string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return textfile.Within(root, file) })
}

// filesOf returns the files that a document names and that exist. A snapshot may name some that do not.
func filesOf(doc *cluster.Document) []string {
	files := map[string]bool{}
	add := func(origins cluster.Origins) {
		for _, origin := range origins {
			files[origin.File] = true
		}
	}
	add(doc.TopicDefaultOrigins)
	for _, node := range doc.Nodes {
		files[node.File] = true
		add(node.Origins)
	}
	for _, topic := range doc.Topics {
		add(topic.Origins)
	}
	return slices.DeleteFunc(slices.Collect(maps.Keys(files)), func(file string) bool {
		_, err := os.Stat(file)
		return err != nil
	})
}
