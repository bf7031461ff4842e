package ansible

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

const includeVars = "include_vars"

// wildcard replaces each template tag in a path, since a tag may itself hold spaces and slashes.
const wildcard = "*"

var (
	templateTag = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	// osFact matches the facts that name a host's operating system.
	osFact = regexp.MustCompile(`\bansible_(facts\W+)?(os_family|distribution|system)`)
)

// dynamicInclude is an include_vars task that reads a folder, or a file whose name is a template.
type dynamicInclude struct {
	// folder is the last folder in its path that is not a template, or "".
	folder string
	// isNamedAfterOS means that the file is named after the host's operating system. Such files are kept in vars/.
	isNamedAfterOS bool
	// dir is the path of the folder that the task reads whole, or "" if it reads one file.
	dir string
}

// mayRead reports whether the task may read a file.
func (include dynamicInclude) mayRead(file string) bool {
	if include.folder != "" {
		return isUnderFolder(file, include.folder)
	}
	return kindOf(file) == roleVars || kindOf(file) == looseFile && !include.isNamedAfterOS
}

// rulesOut reports whether the task chooses between two files, so that it cannot read the other if it reads the first.
func (include dynamicInclude) rulesOut(file, other string) bool {
	if include.dir == "" {
		return include.mayRead(file)
	}
	choosesFolder := strings.Contains(include.dir, wildcard)
	return choosesFolder && include.mayRead(file) && !strings.HasPrefix(other, path.Dir(file)+"/")
}

func dynamicIncludesIn(file source.File) []dynamicInclude {
	if !bytes.Contains(file.Text, []byte(includeVars)) {
		return nil
	}
	root, _ := yamlnode.Parse(file.Path, file.Text) // Ansible runs no task of a file that is not YAML
	return dynamicIncludesUnder(root)
}

// dynamicIncludesUnder looks for such tasks at any depth.
func dynamicIncludesUnder(n yamlnode.Node) (found []dynamicInclude) {
	for _, member := range n.Members() {
		found = append(found, dynamicIncludesUnder(member.Node)...)
		if !callsIncludeVars(member) {
			continue
		}
		for _, options := range []yamlnode.Node{member.Node, member.Get("module"), member.Get("args"), n.Get("args")} {
			if include, ok := parseDynamicInclude(options); ok {
				found = append(found, include)
			}
		}
	}
	for _, item := range n.Items() {
		found = append(found, dynamicIncludesUnder(item)...)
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

// parseDynamicInclude reads the options of include_vars, as one line or as a mapping. It returns false if they name
// one fixed file.
func parseDynamicInclude(options yamlnode.Node) (dynamicInclude, bool) {
	line := options.Text() + options.Get("file").Text()
	if dir := options.Get("dir"); dir.Exists() {
		line = "dir=" + dir.Text()
	}
	include := dynamicInclude{isNamedAfterOS: isNamedAfterOS(line)}
	for word := range strings.FieldsSeq(templateTag.ReplaceAllString(line, wildcard)) {
		word = strings.NewReplacer(`"`, "", "'", "").Replace(word)
		if dir, isDir := strings.CutPrefix(word, "dir="); isDir {
			include.dir, include.folder = dir, lastFixedFolder(dir)
			return include, true
		}
		file := strings.TrimPrefix(word, "file=")
		isOtherOption := strings.Contains(file, "=")
		if !isOtherOption && strings.Contains(file, wildcard) {
			include.folder = lastFixedFolder(path.Dir(file))
			return include, true
		}
	}
	return include, false
}

// isNamedAfterOS reports whether each template tag in a name holds a fact about the operating system.
func isNamedAfterOS(name string) bool {
	tags := templateTag.FindAllString(name, -1)
	return len(tags) > 0 && !slices.ContainsFunc(tags, func(tag string) bool { return !osFact.MatchString(tag) })
}

// lastFixedFolder returns the last name in a path that has no wildcard, or "".
func lastFixedFolder(dir string) string {
	for _, name := range slices.Backward(strings.Split(path.Clean(dir), "/")) {
		if name != "." && name != ".." && !strings.Contains(name, wildcard) {
			return name
		}
	}
	return ""
}
