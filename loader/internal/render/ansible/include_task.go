package ansible

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

const includeVars = "include_vars"

var (
	// templateTag matches an expression, or a run of statements with the text between them.
	templateTag = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*%\}`)
	// variableTag matches a tag that holds only a variable, or only a first_found lookup on a variable.
	variableTag = regexp.MustCompile(`\{\{\s*(?:(\w+)|\w+\([\w.'"]*first_found['"],\s*(\w+)\s*\))\s*\}\}`)
	// inlineOption matches one word of a module's options, such as file=x.yml. A template tag in it may hold spaces.
	inlineOption = regexp.MustCompile(`(?:(\w+)=)?((?:` + templateTag.String() + `|\S)+)`)
)

// includeOptions are the options of an include_vars task. With name, the task nests all it reads in that variable.
type includeOptions struct{ file, dir, name string }

// includePathsIn returns the paths that the include_vars tasks of a file read.
func includePathsIn(file source.File, role string) []includePath {
	if !bytes.Contains(file.Text, []byte(includeVars)) {
		return nil
	}
	root, _ := yamlnode.Parse(file.Path, file.Text) // Ansible runs no task of a file that is not YAML
	return includePathsUnder(root, role)
}

// includePathsUnder looks for such tasks at any depth.
func includePathsUnder(n yamlnode.Node, role string) (found []includePath) {
	for _, member := range n.Members() {
		found = append(found, includePathsUnder(member.Node, role)...)
		if !callsIncludeVars(member) {
			continue
		}
		options := parseIncludeOptions(n, member)
		if options.name != "" {
			continue
		}
		for _, template := range expandPath(cmp.Or(options.dir, options.file), n) {
			in := newIncludePath(template, role, options.dir != "")
			in.readsEveryMatch = n.Get("with_fileglob").Exists() || strings.Contains(template, "fileglob")
			found = append(found, in)
		}
	}
	for _, item := range n.Items() {
		found = append(found, includePathsUnder(item, role)...)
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
func parseIncludeOptions(task yamlnode.Node, call yamlnode.Member) includeOptions {
	values := map[string]string{}
	for _, place := range []yamlnode.Node{call.Node, call.Get("module"), call.Get("args"), task.Get("args")} {
		for _, member := range place.Members() {
			values[member.Key] = member.Text()
		}
		for _, m := range inlineOption.FindAllStringSubmatch(place.Text(), -1) {
			values[m[1]] = strings.Trim(m[2], `"'`)
		}
	}
	wordWithNoKey := values[""]
	return includeOptions{file: cmp.Or(values["file"], wordWithNoKey), dir: values["dir"], name: values["name"]}
}

// expandPath fills the task's own vars into a path. It returns the path once for each item of the task's loop, and for
// each file that first_found may pick.
func expandPath(path string, task yamlnode.Node) []string {
	values := map[string][]string{}
	for _, variable := range task.Get("vars").Members() {
		values[variable.Key] = namesUnder(variable.Node)
	}
	for _, member := range task.Members() {
		if member.Key == "loop" || strings.HasPrefix(member.Key, "with_") {
			values[cmp.Or(task.Get("loop_control").Get("loop_var").Text(), "item")] = namesUnder(member.Node)
		}
	}
	// A var may use the loop's item, and the loop may use a var. A tag that is left over stands for any name.
	return fillOneTag(fillOneTag([]string{path}, values), values)
}

// fillOneTag replaces the first known variable in each path, and so gives one path for each of its values.
func fillOneTag(paths []string, values map[string][]string) (filled []string) {
	valuesOf := func(tag []string) []string { return values[cmp.Or(tag[1], tag[2])] }
	for _, path := range paths {
		tags := variableTag.FindAllStringSubmatch(path, -1)
		at := slices.IndexFunc(tags, func(tag []string) bool { return valuesOf(tag) != nil })
		if at < 0 {
			filled = append(filled, path)
			continue
		}
		for _, value := range valuesOf(tags[at]) {
			filled = append(filled, strings.Replace(path, tags[at][0], value, 1))
		}
	}
	return filled
}

// namesUnder returns the scalars at any depth. It joins first_found's files to each of its paths.
func namesUnder(n yamlnode.Node) (names []string) {
	if n.IsScalar() {
		return []string{n.Text()}
	}
	if folders := n.Get("paths"); folders.Exists() {
		for _, folder := range namesUnder(folders) {
			for _, file := range namesUnder(n.Get("files")) {
				names = append(names, folder+"/"+file)
			}
		}
		return names
	}
	for _, item := range n.Items() {
		names = append(names, namesUnder(item)...)
	}
	for _, member := range n.Members() {
		names = append(names, namesUnder(member.Node)...)
	}
	return names
}
