package render

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// Environment is one way to render some files.
type Environment struct {
	// Name is "" when the source is rendered with its own defaults.
	Name string
	// Source identifies what is rendered, such as a chart's folder. The environments of one source are alternatives, so
	// they never form one cluster.
	Source string
	// File defines the environment. It is a kustomization, a values file or, for the defaults, the source's own file.
	File string
	// Values are the values files that override the defaults, in order.
	Values []string
	// Cluster, if set, names the cluster in the config that lists these values. Only that cluster gets the environment.
	Cluster string
	// Unlisted marks the environment of the resources that sit among a kustomization's files, but that no
	// kustomization deploys.
	Unlisted bool
}

// Folder returns the folder of the overlay, chart, role or module, or "" if the environment has none.
func (e Environment) Folder() string {
	switch {
	case e.File == "":
		return ""
	case e.Values != nil:
		return e.Source
	}
	return path.Dir(e.File)
}

// genericWords matches the words in a path that do not help to identify an environment.
var genericWords = regexp.MustCompile(`(?i)(^|[-_.])(values?|vars|variables|terraform|kustomization|kustomize|` +
	`overlays?|envs?|environments?|group_vars|inventory|inventories|all|main)($|[-_.])`)

// EnvironmentNames names alternative environments after the files that define them. Each name is the shortest suffix of
// the path that is unique among them, so env/prod.tfvars, values-prod.yaml and prod/kustomization.yaml all give "prod".
func EnvironmentNames(files []string) []string {
	words, lengths := make([][]string, len(files)), make([]int, len(files))
	for i, file := range files {
		words[i] = significantWords(file)
		lengths[i] = 1
	}
	names := make([]string, len(files))
	for grown := true; grown; {
		count := map[string]int{}
		for i := range files {
			names[i] = strings.Join(words[i][max(0, len(words[i])-lengths[i]):], "/")
			count[names[i]]++
		}
		grown = false
		for i, name := range names {
			switch {
			case count[name] == 1:
			case lengths[i] < len(words[i]):
				lengths[i]++
				grown = true
			default:
				names[i] = files[i]
			}
		}
	}
	return names
}

// significantWords returns the elements of a path, without the file's extension and without generic words.
func significantWords(file string) (words []string) {
	file = strings.TrimSuffix(file, ".json")
	if slices.Contains([]string{".yaml", ".yml", ".tfvars"}, path.Ext(file)) {
		file = strings.TrimSuffix(file, path.Ext(file))
	}
	for name := range strings.SplitSeq(file, "/") {
		if word := strings.Trim(genericWords.ReplaceAllString(name, "$1"), "-_."); word != "" {
			words = append(words, word)
		}
	}
	return words
}

var (
	// environmentParents are the folders that usually hold one subfolder for each environment.
	environmentParents = strings.Fields("overlays envs env environments clusters")

	environmentName = regexp.MustCompile(
		`(?i)^(prod|production|prd|preprod|stage|staging|stg|uat|qa|dev|development)\d*$`)
	sharedName = regexp.MustCompile(
		`(?i)^_|(^|[-_.])(bases?|common|shared|defaults?|templates?|components?)($|[-_.])`)
)

// IsEnvironmentName reports whether a name is a usual one for an environment, such as prod.
func IsEnvironmentName(name string) bool { return environmentName.MatchString(name) }

// SplitAtEnvironment splits a folder's path around the environment's name: envs/prod/topics gives envs, prod and
// topics. The name is "" if the path has none, or if the environments share the folder, as they do envs/common.
func SplitAtEnvironment(folder string) (above, name, below string) {
	names := strings.Split(folder, "/")
	for i := len(names) - 1; i > 0; i-- {
		if slices.Contains(environmentParents, names[i-1]) && !slices.ContainsFunc(names[i:], sharedName.MatchString) {
			return path.Join(names[:i]...), names[i], path.Join(names[i+1:]...)
		}
	}
	return "", "", ""
}
