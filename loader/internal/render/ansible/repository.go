package ansible

import (
	"bytes"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/inventory"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// repository knows where a repository's files set variables, including files that the user did not ask to check.
type repository struct {
	root  string
	files []source.File
	// nameOf returns a file's path from the root, wherever kafvet runs.
	nameOf func(path string) string
	// mergesHashes means that an ansible.cfg has hash_behaviour=merge.
	mergesHashes bool
	// hasVault means that there is an encrypted file, which may set any variable.
	hasVault     bool
	includePaths []includePath
	// playFolders hold an ansible.cfg or a folder of roles. Their group_vars apply to every inventory.
	playFolders map[string]bool
	parsed      map[string][]setter // by file
}

var mergeOption = regexp.MustCompile(`(?m)^hash_behaviour[ \t]*[=:][ \t]*merge`)

// repositoryRoot returns the highest folder above a role that is still in the role's repository.
func (r *run) repositoryRoot(role string) string {
	root := role
	for {
		parent := r.Tree.Clean(path.Join(root, ".."))
		isTop := r.Tree.Abs(parent) == r.Tree.Abs(path.Join(parent, ".."))
		if isTop || !r.inRoleRepository(parent, role) {
			return root
		}
		root = parent
	}
}

func (r *run) repositoryOf(ctx context.Context, role string) *repository {
	root := r.repositoryRoot(role)
	if repo, ok := r.repositories[root]; ok {
		return repo
	}
	repo := &repository{root: root, nameOf: r.Tree.Name, playFolders: map[string]bool{}, parsed: map[string][]setter{}}
	r.repositories[root] = repo
	entries := r.Tree.Walk(ctx, source.Selection{Paths: []string{root}})
	entries = slices.DeleteFunc(entries, func(e source.Entry) bool {
		return !mayAffectVariables(e.Path) || !r.inRoleRepository(e.Path, role)
	})
	for _, entry := range r.Entries { // outside git, the user may have asked to check files beyond the root
		if mayAffectVariables(entry.Path) && !r.Tree.Within(root, entry.Path) {
			entries = append(entries, entry)
		}
	}
	for _, entry := range entries {
		if at := strings.Index("/"+entry.Path, "/roles/"); at >= 0 {
			repo.playFolders[path.Clean(entry.Path[:at])] = true
		}
		switch file, err := r.Tree.ReadFile(entry.Path); {
		case err != nil:
		case path.Base(file.Path) == "ansible.cfg":
			repo.mergesHashes = repo.mergesHashes || mergeOption.Match(file.Text)
			repo.playFolders[path.Dir(file.Path)] = true
		case inventory.IsEncrypted(file.Text):
			repo.hasVault = true
		case !textfile.IsBinary(file.Text):
			repo.files = append(repo.files, file)
		}
	}
	repo.includePaths = repo.findIncludePaths()
	return repo
}

// inRoleRepository reports whether a file is in a role's repository.
func (r *run) inRoleRepository(file, role string) bool {
	return r.Tree.InRepository(file, path.Join(r.Tree.Target(role), "tasks", "main.yml"))
}

// mayAffectVariables reports whether a file may affect a role's variables. Molecule's files do not, because its
// tests deploy nothing.
func mayAffectVariables(file string) bool {
	return (isVariableFile(file) || isINI(file) || path.Base(file) == "ansible.cfg") && !isUnderFolder(file, "molecule")
}

// isINI reports whether a file may be an inventory that is not YAML.
func isINI(file string) bool {
	return slices.Contains([]string{"", ".ini", ".hosts", ".inventory", ".inv"}, path.Ext(file)) && !isVariableFile(file)
}

// isNamedByPlay reports whether a play's vars_files or a task's include_vars may name a file.
func (repo *repository) isNamedByPlay(name string) bool {
	return !isUnderFolder(name, "group_vars") && slices.ContainsFunc(repo.files, func(file source.File) bool {
		readsFiles := bytes.Contains(file.Text, []byte("vars_files")) || bytes.Contains(file.Text, []byte(includeVars))
		return readsFiles && bytes.Contains(file.Text, []byte(path.Base(name)))
	})
}

// setters returns the places that set a variable.
func (repo *repository) setters(name string) (found []setter) {
	for _, file := range repo.files {
		if !bytes.Contains(file.Text, []byte(name)) {
			continue
		}
		all, ok := repo.parsed[file.Path]
		if !ok {
			all = settersIn(file)
			repo.parsed[file.Path] = all
		}
		for _, s := range all {
			if s.name == name {
				found = append(found, s)
			}
		}
	}
	return found
}
