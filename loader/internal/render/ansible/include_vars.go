package ansible

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	// osFact matches the facts that name a host's operating system.
	osFact = regexp.MustCompile(`\bansible_(facts\W+)?(os_family|distribution|system)`)
	// unknownStart matches the start of a pattern that could lead to any folder.
	unknownStart = regexp.MustCompile(`^(?:(?:\*|\.\.)/)+`)
	roleFolder   = regexp.MustCompile(`^(?:.*/)?roles/[^/]+/`)
)

// include is a path that an include_vars task reads.
type include struct {
	// pattern is the end of the path, as a glob. It has a * for each template tag.
	pattern string
	// role is the folder of the role that has the task, or "".
	role string
	// isFolder means that the task reads all the files under the path.
	isFolder bool
	// isNamedAfterOS means that the path depends only on the host's operating system.
	isNamedAfterOS bool
	// staysInRole means that the path is in the task's own role.
	staysInRole bool
	// readsEveryMatch means that the task reads all the paths that match, and not just one of them.
	readsEveryMatch bool
}

func newInclude(template, role string, isFolder bool) include {
	glob := path.Clean(templateTag.ReplaceAllString(template, "*"))
	tags := templateTag.FindAllString(template, -1)
	isOtherTag := func(tag string) bool { return !osFact.MatchString(tag) && !strings.Contains(tag, "role_path") }
	in := include{
		pattern: unknownStart.ReplaceAllString(glob, ""), role: role, isFolder: isFolder,
		isNamedAfterOS: osFact.MatchString(template) && !slices.ContainsFunc(tags, isOtherTag),
	}
	isRelativeFolder := isFolder && in.pattern == glob
	in.staysInRole = role != "" && (in.isNamedAfterOS || isRelativeFolder || strings.Contains(template, "role_path"))
	return in
}

// roleOf returns the folder under roles/ that has a file, or "".
func roleOf(file string) string { return roleFolder.FindString(file) }

// match returns the file, or the folder above it, whose path ends in the pattern. It returns "" if there is none.
func (in include) match(file string) string {
	names := strings.Split(file, "/")
	length := strings.Count(in.pattern, "/") + 1
	for end := len(names); end >= length; end-- {
		isFolder := end < len(names)
		if ok, _ := path.Match(in.pattern, path.Join(names[end-length:end]...)); ok && isFolder == in.isFolder {
			return path.Join(names[:end]...)
		}
	}
	return ""
}

// namesFolder reports whether the pattern says anything about the folder of the files.
func (in include) namesFolder() bool {
	return strings.Contains(in.pattern, "/") || in.isFolder && in.pattern != "*"
}

// mayRead reports whether the task may read a file.
func (in include) mayRead(file string) bool {
	matched, role := in.match(file), roleOf(file)
	switch {
	case matched == "", role == "" && in.staysInRole:
		return false
	case role != "" && role != in.role: // the pattern must be long enough to name that role
		return strings.Count(in.pattern, "/") > strings.Count(strings.TrimPrefix(matched, role), "/")
	case in.namesFolder():
		return true
	}
	return kindOf(file) == roleVars || kindOf(file) == looseFile && !in.isNamedAfterOS
}

// rulesOut reports whether the task chooses between a file that the user has picked and another one.
func (in include) rulesOut(picked, other string) bool {
	if in.readsEveryMatch || !in.mayRead(picked) || in.match(picked) == in.match(other) {
		return false
	}
	return in.namesFolder() || in.pattern == "*" || path.Dir(picked) == path.Dir(other)
}

// mayInclude reports whether include_vars may read a setter, which then outranks even a role's vars. A task that
// chooses one of several files is taken to choose a picked one, if it can.
func (repo *repository) mayInclude(s setter, picked ...string) bool {
	isTopLevelKey := s.kind == kindOf(s.file) // the variables in an inventory or a play are not read
	return isTopLevelKey && slices.ContainsFunc(repo.includes, func(in include) bool {
		rulesOut := func(file string) bool { return in.rulesOut(file, s.file) }
		return in.mayRead(s.file) && !slices.ContainsFunc(picked, rulesOut)
	})
}
