package render

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/source"
)

// Values are the values files with which the user picks environments. A nil *Values picks none.
type Values struct {
	// Given are the files passed with --values. They take precedence over those in the config.
	Given []string
	// Clusters are the files that the config lists for each cluster.
	Clusters []ClusterValues

	taken map[string]bool
}

// ClusterValues are the values files of one cluster in the config.
type ClusterValues struct {
	Name  string
	Paths source.PathSet
	Files []string
}

// hasSource reports whether the cluster's paths cover some or all of the source in a folder.
func (c ClusterValues) hasSource(folder string) bool {
	return c.Paths.Covers(folder) || c.Paths.HasBelow(folder)
}

// Pick returns the environments that the user has picked for the source in a folder, and marks their files as taken.
// It returns nil if the renderer should find the environments itself. fits reports whether a file is of the kind
// that the source accepts.
func (v *Values) Pick(folder string, fits func(file string) bool) []Environment {
	picked := v.Peek(folder, fits, func(string) string { return "" })
	v.MarkTaken(picked)
	return picked
}

// Peek is like [Values.Pick], but marks nothing as taken, because the source may turn out not to use the values.
//
// ownerOf returns the folder of the source that contains a file, or "". Such a file applies only to that source, unless
// a cluster lists the file and does not have that source.
func (v *Values) Peek(folder string, fits func(file string) bool, ownerOf func(file string) string) []Environment {
	if v == nil {
		return nil
	}
	fitting := func(files []string, hasSource func(folder string) bool) []string {
		return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
			owner := ownerOf(file)
			belongsToOther := owner != "" && owner != folder && hasSource(owner)
			return !fits(file) || belongsToOther
		})
	}
	if files := fitting(v.Given, func(string) bool { return true }); len(files) > 0 {
		last := files[len(files)-1]
		name := cmp.Or(EnvironmentNames([]string{last})[0], path.Base(last))
		return []Environment{{Name: name, Source: folder, File: last, Values: files}}
	}
	var picked []Environment
	for _, c := range v.Clusters {
		if !c.hasSource(folder) {
			continue
		}
		if files := fitting(c.Files, c.hasSource); len(files) > 0 {
			name := c.Name[strings.LastIndexByte(c.Name, '@')+1:]
			picked = append(picked, Environment{
				Name: name, Source: folder, File: files[len(files)-1], Values: files, Cluster: c.Name,
			})
		}
	}
	return picked
}

// MarkTaken records that a source has used the values files of some environments.
func (v *Values) MarkTaken(picked []Environment) {
	for _, env := range picked {
		if v.taken == nil {
			v.taken = map[string]bool{}
		}
		for _, file := range env.Values {
			v.taken[file] = true
		}
	}
}

// Unpicked returns, as unread, the values files that a renderer has found but that the config leaves out in favour of
// others. Otherwise a file that is added later would silently never be judged.
func (v *Values) Unpicked(tree FileReader, picked, found []Environment) (unread []Unread) {
	if len(picked) == 0 || picked[0].Cluster == "" {
		return nil
	}
	for _, env := range found {
		if env.Values != nil && !v.IsTaken(env.File) {
			file, _ := tree.ReadFile(env.File) // the text only tells whether it has changed
			unread = append(unread, Unread{
				File: env.File, Line: 1, Text: file.Text, Reason: "no cluster in the config lists this values file",
			})
		}
	}
	return unread
}

// FileReader reads a file of a tree.
type FileReader interface {
	ReadFile(path string) (source.File, error)
}

// IsTaken reports whether some source was given a file.
func (v *Values) IsTaken(file string) bool { return v.taken[file] }

// IsYAML reports whether a file is YAML or JSON, going by its name. Terraform's .tfvars.json does not count.
func IsYAML(file string) bool {
	switch path.Ext(file) {
	case ".yaml", ".yml":
		return true
	case ".json":
		return path.Ext(file[:len(file)-len(".json")]) != ".tfvars"
	}
	return false
}
