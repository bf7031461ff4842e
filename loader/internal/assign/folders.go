package assign

import (
	"iter"
	"path"
	"slices"
)

// folder returns the absolute path of a file's folder, so that comparisons do not depend on where kafvet runs.
func (in Input) folder(file string) string { return path.Dir(in.Tree.Abs(file)) }

// isNamed reports whether the user gave the path of a file itself, and not of a folder above it.
func (in Input) isNamed(file string) bool {
	input := in.Reading.Inputs[file]
	return input != nil && input.Named
}

// enclosing yields a folder, and then each folder above it.
func enclosing(folder string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(folder) && folder != path.Dir(folder) {
			folder = path.Dir(folder)
		}
	}
}

// folderIndex maps a folder to the clusters that a part in or below that folder may join.
type folderIndex map[string][]*Cluster

func (x folderIndex) add(folder string, c *Cluster) {
	if !slices.Contains(x[folder], c) {
		x[folder] = append(x[folder], c)
	}
}

// nearest returns the cluster of the nearest enclosing folder that has any, or nil if that folder has several.
func (x folderIndex) nearest(from string) *Cluster {
	for folder := range enclosing(from) {
		if clusters := x[folder]; len(clusters) == 1 {
			return clusters[0]
		} else if len(clusters) > 1 {
			break
		}
	}
	return nil
}
