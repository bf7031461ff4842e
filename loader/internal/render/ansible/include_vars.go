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

// includePath is a path that an include_vars task reads. The files that it is compared with are named from the root of
// the repository.
type includePath struct {
	// pattern is the end of the path, as a glob. It has a * for each template tag.
	pattern string
	// role is the folder of the role that has the task, or "".
	role string
	// isFolder means that the task reads all the files under the path.
	isFolder bool
	// isBareName means that the path is a file's name alone, such as {{ stage }}.yml.
	isBareName bool
	// isNamedAfterOS means that the path depends only on the host's operating system.
	isNamedAfterOS bool
	// staysInRole means that the path leads to the task's own role, if that has a file that fits.
	staysInRole bool
	// readsEveryMatch means that the task reads all the files of a folder that match, and not just one of them.
	readsEveryMatch bool
}

func newIncludePath(template, role string, isFolder bool) includePath {
	glob := path.Clean(templateTag.ReplaceAllString(template, "*"))
	hasOnlyOSTags := !slices.ContainsFunc(templateTag.FindAllString(template, -1), func(tag string) bool {
		return !osFact.MatchString(tag)
	})
	isRelativeFolder := isFolder && !strings.HasPrefix(glob, "*")
	mayBeInRole := role != "" && !strings.Contains(template, "../..")
	return includePath{
		pattern: unknownStart.ReplaceAllString(glob, ""), role: role, isFolder: isFolder,
		isBareName:     !isFolder && glob != "*" && !strings.Contains(glob, "/"),
		isNamedAfterOS: osFact.MatchString(template) && hasOnlyOSTags,
		staysInRole:    mayBeInRole && (hasOnlyOSTags || isRelativeFolder || strings.Contains(template, "role_path")),
	}
}

// findIncludePaths returns the paths that the repository's include_vars tasks read.
func (repo *repository) findIncludePaths() (all []includePath) {
	filesByRole := map[string][]string{}
	for _, file := range repo.files {
		name := repo.nameOf(file.Path)
		role := roleOf(name)
		filesByRole[role] = append(filesByRole[role], name)
		all = append(all, includePathsIn(file, role)...)
	}
	for i, in := range all {
		// Ansible looks outside a role if the role has no file that fits.
		all[i].staysInRole = in.staysInRole && slices.ContainsFunc(filesByRole[in.role], in.mayRead)
	}
	return all
}

// roleOf returns the folder under roles/ that has a file, or "".
func roleOf(file string) string { return roleFolder.FindString(file) }

// match returns the file, or the folder above it, whose path ends in the pattern. It returns "" if there is none.
func (in includePath) match(file string) string {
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
func (in includePath) namesFolder() bool {
	return strings.Contains(in.pattern, "/") || in.isFolder && in.pattern != "*"
}

// mayRead reports whether the task may read a file.
func (in includePath) mayRead(file string) bool {
	matched, role := in.match(file), roleOf(file)
	switch {
	case matched == "", role == "" && in.staysInRole:
		return false
	case role != "" && role != in.role:
		depthInRole := strings.Count(strings.TrimPrefix(matched, role), "/")
		namesThatRole := strings.Count(in.pattern, "/") > depthInRole
		return namesThatRole
	case in.namesFolder():
		return true
	}
	return kindOf(file) == roleVars || kindOf(file) == looseFile && !in.isNamedAfterOS
}

// rulesOut reports whether the task chooses between a file that the user has picked and another one.
func (in includePath) rulesOut(picked, other string) bool {
	isSameFolder := path.Dir(picked) == path.Dir(other)
	switch {
	case !in.mayRead(picked), in.match(picked) == in.match(other):
		return false
	case in.readsEveryMatch: // it chooses only the folder
		return !isSameFolder
	case in.isBareName: // it chooses only the name
		return isSameFolder
	}
	return true
}

// mayInclude reports whether include_vars may read a setter, which then outranks even a role's vars. A task that
// chooses one of several files is taken to choose a picked one, if it can.
func (repo *repository) mayInclude(s setter, picked ...string) bool {
	isTopLevelKey := s.kind == kindOf(s.file) // the variables in an inventory or a play are not read
	name := repo.nameOf(s.file)
	return isTopLevelKey && slices.ContainsFunc(repo.includePaths, func(in includePath) bool {
		rulesOut := func(file string) bool { return in.rulesOut(repo.nameOf(file), name) }
		return in.mayRead(name) && !slices.ContainsFunc(picked, rulesOut)
	})
}
