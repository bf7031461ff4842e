package ansible

import (
	"bytes"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

const includeVars = "include_vars"

// includesAnyFile reports whether a file has an include_vars task that reads a folder, or a file with a templated name.
func includesAnyFile(file source.File) bool {
	if !bytes.Contains(file.Text, []byte(includeVars)) {
		return false
	}
	root, _ := yamlnode.Parse(file.Path, file.Text) // Ansible runs no task of a file that is not YAML
	return tasksIncludeAnyFile(root)
}

// tasksIncludeAnyFile looks for such a task at any depth.
func tasksIncludeAnyFile(n yamlnode.Node) bool {
	for _, member := range n.Members() {
		options := []yamlnode.Node{member.Node, member.Get("module"), member.Get("args"), n.Get("args")}
		if callsIncludeVars(member) && slices.ContainsFunc(options, namesAnyFile) {
			return true
		}
		if tasksIncludeAnyFile(member.Node) {
			return true
		}
	}
	return slices.ContainsFunc(n.Items(), tasksIncludeAnyFile)
}

// callsIncludeVars reports whether a member of a task names that module, in its key or as an action.
func callsIncludeVars(member yamlnode.Member) bool {
	if member.Key == "action" || member.Key == "local_action" {
		return strings.Contains(member.Text()+member.Get("module").Text(), includeVars)
	}
	return strings.HasSuffix("."+member.Key, "."+includeVars)
}

// namesAnyFile reports whether the options of include_vars, as one line or as a mapping, have a folder or a template.
func namesAnyFile(options yamlnode.Node) bool {
	text := options.Text() + options.Get("file").Text()
	return strings.Contains(text, "{{") || strings.Contains(text, "dir=") || options.Get("dir").Exists()
}
