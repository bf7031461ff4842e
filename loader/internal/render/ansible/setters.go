package ansible

import (
	"regexp"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// setterKind is the kind of place that sets a variable. The user can pass the kinds up to hostVars with --values.
type setterKind int

const (
	looseFile setterKind = iota // a mapping that could be given with -e or vars_files
	allVars
	groupVars
	hostVars
	roleDefaults
	roleVars
	playVars
	byTask // set_fact, register, include_vars' name, a task's vars or a role's parameters
)

// setter is a place that sets a variable.
type setter struct {
	name, file string
	line       int
	kind       setterKind
	// text is the whole file.
	text []byte
}

var (
	iniSection = regexp.MustCompile(`(?m)^\[[\w:.-]+\]`)
	// assignment matches name=value, in an INI inventory or in set_fact's short form.
	assignment = regexp.MustCompile(`(?:^|\s)(\w+)[ \t]*=`)
	yamlKey    = regexp.MustCompile(`^\s*(\w+):`)
)

// setterFinder gathers the setters of one file.
type setterFinder struct {
	source.File
	found []setter
}

func settersIn(file source.File) []setter {
	f := setterFinder{File: file}
	if isINI(file.Path) && iniSection.Match(file.Text) {
		f.addMatches(string(file.Text), 1, assignment, hostVars)
		return f.found
	}
	root, err := yamlnode.Parse(file.Path, file.Text)
	kind := kindOf(file.Path)
	if err != nil && kind != looseFile {
		f.addMatches(string(file.Text), 1, yamlKey, kind)
	}
	f.addKeys(root, kind)
	f.walk(root, root.IsList())
	return f.found
}

var allGroupFile = regexp.MustCompile(`(^|/)group_vars/all($|[./])`)

// kindOf returns the kind of setter that a file's top-level keys are.
func kindOf(file string) setterKind {
	switch {
	case allGroupFile.MatchString(file):
		return allVars
	case isUnderFolder(file, "group_vars"):
		return groupVars
	case isUnderFolder(file, "host_vars"):
		return hostVars
	case isUnderFolder(file, "defaults"):
		return roleDefaults
	case isUnderFolder(file, "vars"):
		return roleVars
	}
	return looseFile
}

func (f *setterFinder) add(name string, line int, kind setterKind) {
	f.found = append(f.found, setter{name: name, file: f.Path, line: line, kind: kind, text: f.Text})
}

func (f *setterFinder) addKeys(mapping yamlnode.Node, kind setterKind) {
	for _, member := range mapping.Members() {
		f.add(member.Key, member.Line, kind)
	}
}

func (f *setterFinder) addMatches(text string, firstLine int, pattern *regexp.Regexp, kind setterKind) {
	for i, line := range strings.Split(text, "\n") {
		if strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";") {
			continue
		}
		for _, m := range pattern.FindAllStringSubmatch(line, -1) {
			f.add(m[1], firstLine+i, kind)
		}
	}
}

// walk finds the variables in an inventory, a role's meta, or a list of plays or tasks.
func (f *setterFinder) walk(n yamlnode.Node, inPlay bool) {
	for _, item := range n.Items() {
		f.walk(item, inPlay)
	}
	for _, member := range n.Members() {
		switch key := strings.TrimPrefix(member.Key, "ansible.builtin."); {
		case key == "vars" && inPlay && n.Get("hosts").Exists():
			f.addKeys(member.Node, playVars)
		case key == "vars" && inPlay:
			f.addKeys(member.Node, byTask)
		case key == "vars":
			f.addKeys(member.Node, groupVars)
		case key == "hosts" && !inPlay:
			for _, host := range member.Members() {
				f.addKeys(host.Node, hostVars)
			}
		case key == "set_fact" || key == "add_host":
			f.addKeys(member.Node, byTask)
			f.addMatches(member.Text(), member.Line, assignment, byTask)
		case key == "register" || key == "loop_var" || key == "index_var":
			f.add(member.Text(), member.Line, byTask)
		case callsIncludeVars(member):
			if name := parseIncludeOptions(n, member).name; name != "" {
				f.add(name, member.Line, byTask)
			}
		case key == "vars_prompt":
			for _, prompt := range member.Items() {
				f.add(prompt.Get("name").Text(), prompt.Line, playVars)
			}
		case key == "roles" || key == "dependencies":
			for _, role := range member.Items() {
				f.addKeys(role, byTask)
			}
			f.walk(member.Node, true)
		default:
			f.walk(member.Node, inPlay)
		}
	}
}
