package inventory

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/source"
)

// Tree is the part of a [source.Tree] that is needed here.
type Tree interface {
	ReadFile(path string) (source.File, error)
	ReadDir(path string) ([]fs.DirEntry, error)
}

var extensions = []string{"", ".yml", ".yaml", ".json"}

// Files returns the files that Ansible reads for a name such as group_vars/all. It tries each extension in turn, and
// takes the first path that exists. If that is a folder, it returns the files in it, in order.
func Files(tree Tree, name string) []string { return findFiles(tree, name, extensions) }

// RoleFiles is [Files] for a role's defaults/main or vars/main, where the name without an extension is tried last.
func RoleFiles(tree Tree, name string) []string {
	return findFiles(tree, name, slices.Concat(extensions[1:], extensions[:1]))
}

func findFiles(tree Tree, name string, extensions []string) []string {
	siblings, _ := tree.ReadDir(path.Dir(name)) // most such folders do not exist
	for _, extension := range extensions {
		if slices.ContainsFunc(siblings, func(e fs.DirEntry) bool { return e.Name() == path.Base(name)+extension }) {
			return filesIn(tree, name+extension, 0)
		}
	}
	return nil
}

// maxFolderDepth stops links that loop.
const maxFolderDepth = 4

func filesIn(tree Tree, name string, depth int) (files []string) {
	entries, err := tree.ReadDir(name)
	if err != nil || depth > maxFolderDepth {
		return []string{name}
	}
	for _, e := range entries {
		hidden := strings.HasPrefix(e.Name(), ".") || strings.HasSuffix(e.Name(), "~")
		if !hidden && slices.Contains(extensions, path.Ext(e.Name())) {
			files = append(files, filesIn(tree, path.Join(name, e.Name()), depth+1)...)
		}
	}
	return files
}
