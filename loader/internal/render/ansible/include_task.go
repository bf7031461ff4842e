package ansible

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

const includeVars = "include_vars"

var (
	templateTag = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	// inlineOption matches one word of a module's options, such as file=x.yml. A template tag in it may hold spaces.
	inlineOption = regexp.MustCompile(`(?s)(?:(\w+)=)?((?:\{\{.*?\}\}|\S)+)`)
)

// includeOptions are the options of an include_vars task. With name, the task nests all it reads in that variable.
type includeOptions struct{ file, dir, name string }

// includesIn returns the paths that the include_vars tasks of a file read.
func includesIn(file source.File) []include {
	if !bytes.Contains(file.Text, []byte(includeVars)) {
		return nil
	}
	root, _ := yamlnode.Parse(file.Path, file.Text) // Ansible runs no task of a file that is not YAML
	return includesUnder(root, roleOf(file.Path))
}

// includesUnder looks for such tasks at any depth.
func includesUnder(n yamlnode.Node, role string) (found []include) {
	for _, member := range n.Members() {
		found = append(found, includesUnder(member.Node, role)...)
		if !callsIncludeVars(member) {
			continue
		}
		options := parseIncludeOptions(member.Node, member.Get("module"), member.Get("args"), n.Get("args"))
		if options.name != "" {
			continue
		}
		for _, path := range expandLoop(cmp.Or(options.dir, options.file), n) {
			include := newInclude(path, role, options.dir != "")
			include.readsEveryMatch = n.Get("with_fileglob").Exists()
			found = append(found, include)
		}
	}
	for _, item := range n.Items() {
		found = append(found, includesUnder(item, role)...)
	}
	return found
}

// callsIncludeVars reports whether a member of a task names that module, in its key or as an action.
func callsIncludeVars(member yamlnode.Member) bool {
	if member.Key == "action" || member.Key == "local_action" {
		return strings.Contains(member.Text()+member.Get("module").Text(), includeVars)
	}
	return strings.HasSuffix("."+member.Key, "."+includeVars)
}

// parseIncludeOptions reads the options from each place where a task may have them, as one line or as a mapping.
func parseIncludeOptions(places ...yamlnode.Node) includeOptions {
	values := map[string]string{}
	for _, place := range places {
		for _, member := range place.Members() {
			values[member.Key] = member.Text()
		}
		for _, m := range inlineOption.FindAllStringSubmatch(place.Text(), -1) {
			values[m[1]] = strings.Trim(m[2], `"'`)
		}
	}
	return includeOptions{file: cmp.Or(values["file"], values[""]), dir: values["dir"], name: values["name"]}
}

// expandLoop returns a path once for each item of the task's loop, or for each file that first_found may pick.
func expandLoop(path string, task yamlnode.Node) (paths []string) {
	var items []string
	for _, member := range task.Members() {
		if member.Key == "loop" || strings.HasPrefix(member.Key, "with_") {
			items = namesUnder(member.Node)
		}
	}
	variable := cmp.Or(task.Get("loop_control").Get("loop_var").Text(), "item")
	itemTag := regexp.MustCompile(`\{\{\s*` + regexp.QuoteMeta(variable) + `\s*\}\}`)
	for _, item := range items {
		paths = append(paths, itemTag.ReplaceAllLiteralString(path, item))
	}
	if paths == nil {
		paths = []string{path}
	}
	if names := namesUnder(task.Get("vars")); names != nil && strings.Contains(paths[0], "first_found") {
		return names
	}
	return paths
}

// namesUnder returns the scalars at any depth, except the folders that first_found searches.
func namesUnder(n yamlnode.Node) (names []string) {
	if n.IsScalar() {
		return []string{n.Text()}
	}
	for _, item := range n.Items() {
		names = append(names, namesUnder(item)...)
	}
	for _, member := range n.Members() {
		if member.Key != "paths" {
			names = append(names, namesUnder(member.Node)...)
		}
	}
	return names
}
