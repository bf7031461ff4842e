package compose

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// maxLevels is how many folders above a Compose file to search for an .env whose COMPOSE_FILE lists it.
const maxLevels = 4

var defaultName = regexp.MustCompile(`^(?:docker-)?compose\.ya?ml$`)

// findFiles finds the files and variables of the project that a file is a part of.
// It returns false if COMPOSE_FILE lists a file that is not there.
func (p *project) findFiles(file string) bool {
	folder := path.Dir(file)
	own := p.withDotenv(&scope{}, folder)
	for level := 0; level <= maxLevels && (level == 0 || p.tree.InRepository(folder, file)); level++ {
		in := own
		if level > 0 {
			// An unreadable .env further up is not an error of this file.
			env, _ := p.tree.ReadFile(path.Join(folder, ".env"))
			in = new(scope).withEnv(folder, env)
		}
		if listed, complete := in.composeFiles(); slices.Contains(listed, file) {
			p.files = slices.DeleteFunc(slices.Clone(listed), func(f string) bool {
				return f != file && (!p.tree.InRepository(f, file) || !p.root(f).Exists())
			})
			p.path = p.files[0]
			p.scope = in
			if path.Dir(listed[0]) != folder {
				p.scope = p.withDotenv(in, path.Dir(listed[0]))
			}
			return complete && len(p.files) == len(listed)
		}
		folder = path.Join(folder, "..")
	}
	p.path = file
	p.files = []string{file}
	p.scope = own
	list, isSet := own.variables.Get("COMPOSE_FILE")
	if !isSet {
		p.files = append(p.files, p.overrideFiles()...)
	}
	return list.Unknown == ""
}

// composeFiles returns the files that COMPOSE_FILE lists. complete is false if some depend on the machine.
func (in *scope) composeFiles() (files []string, complete bool) {
	list, _ := in.variables.Get("COMPOSE_FILE")
	names := strings.FieldsFunc(list.Text, func(r rune) bool { return r == ':' || r == ';' }) // as on Linux and Windows
	if separator, _ := in.variables.Get("COMPOSE_PATH_SEPARATOR"); separator.Text != "" {
		names = strings.Split(list.Text, separator.Text)
	}
	for _, name := range names {
		if file, ok := in.resolvePath(name); ok {
			files = append(files, file)
		}
	}
	return files, len(files) == len(names)
}

// withDotenv returns the scope of a project's folder, with the variables of any .env in it.
func (p *project) withDotenv(outer *scope, folder string) *scope {
	env, err := p.tree.ReadFile(path.Join(folder, ".env"))
	// Other failures are not errors, because .env is also a common name for a folder.
	if errors.Is(err, fs.ErrPermission) || textfile.Refused(err) {
		p.errs = append(p.errs, textfile.ReadError(err))
	}
	if err != nil {
		env = source.File{}
	}
	return outer.withEnv(folder, env)
}

// overrideFiles returns the override file that Compose applies automatically, if there is one.
func (p *project) overrideFiles() []string {
	if !defaultName.MatchString(path.Base(p.path)) {
		return nil
	}
	for _, name := range []string{
		"compose.override.yml", "compose.override.yaml", "docker-compose.override.yml", "docker-compose.override.yaml",
	} {
		if file := path.Join(path.Dir(p.path), name); p.root(file).Exists() {
			return []string{file}
		}
	}
	return nil
}
