package ansible

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/inventory"
	"github.com/kafvet/kafvet/loader/internal/jinja"
	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// role is a role in one environment.
type role struct {
	*run
	render.Environment
	// defaults and vars are the paths of the role's own variable files.
	defaults, vars []string
	repository     *repository
	variables      inventory.Variables

	// included are the files that the current template has included.
	included []string
	// overriders are the places that may override a variable of the current template, where --values could settle it.
	overriders []setter
}

// variablePaths returns the paths of the variable files, from the lowest precedence to the highest.
func (r *role) variablePaths() []string { return slices.Concat(r.defaults, r.Values, r.vars) }

// load reads the variables. It returns false if some cannot be read.
func (r *role) load(ctx context.Context) bool {
	r.repository = r.repositoryOf(ctx, r.Source)
	r.variables = inventory.Variables{}
	for _, name := range r.variablePaths() {
		if !slices.Contains(r.Values, name) && !r.inRoleRepository(name, r.Source) {
			return false
		}
		file := r.variableFile(name)
		if file.err != nil {
			r.addError(file.err)
			return false
		}
		r.variables.Add(name, file.root, r.repository.mergesHashes)
	}
	return true
}

// magicVariables are the variables that Ansible sets itself, besides those that start with "ansible_".
var magicVariables = strings.Fields(`groups group_names hostvars inventory_dir inventory_file inventory_hostname
	inventory_hostname_short item omit play_hosts playbook_dir role_name role_names role_path vars environment
	template_destpath template_fullpath template_host template_mtime template_path template_run_date template_uid`)

// variable returns the value that the role's files give a variable. It is unknown if anything else may override it.
func (r *role) variable(name string) jinja.Value {
	unknown := jinja.Value{Data: jinja.Unknown{}}
	value, given := r.variables[name]
	switch {
	case name == "ansible_managed" && !given:
		return jinja.Value{Data: "Ansible managed"}
	case slices.Contains(magicVariables, name),
		!given && (strings.HasPrefix(name, "ansible_") || r.repository.hasVault):
		return unknown
	}
	givenBy := value.At.File
	for _, s := range r.repository.setters(name) {
		if !r.mayOverride(s, givenBy) {
			continue
		}
		value, given = unknown, true
		isPlaybookVars := s.kind == roleVars && !isUnderFolder(s.file, "roles") && !r.Tree.Within(r.Source, s.file)
		canBePicked := s.kind <= hostVars || isPlaybookVars
		if canBePicked && len(r.Values) == 0 {
			r.overriders = append(r.overriders, s)
		}
	}
	if !given {
		return jinja.Value{Data: jinja.Undefined{}}
	}
	return value
}

// mayOverride reports whether a setter may override the value that the file givenBy gives a variable. givenBy is "" if
// no file gives it one.
func (r *role) mayOverride(s setter, givenBy string) bool {
	inRole := r.Tree.Within(r.Source, s.file)
	isLoaded := slices.ContainsFunc(r.variablePaths(), func(file string) bool {
		return r.Tree.Target(file) == r.Tree.Target(s.file)
	})
	switch {
	case isLoaded && slices.Contains(r.vars, givenBy) && slices.Contains(r.Values, s.file):
		return r.repository.mayInclude(s)
	case isLoaded, inRole && r.Tree.Within(path.Join(r.Source, "tests"), s.file):
		return false
	case s.kind == byTask, s.kind == roleVars && inRole:
		return true
	case slices.Contains(r.vars, givenBy) && !r.repository.mergesHashes && !r.repository.mayInclude(s):
		return false
	case s.kind == roleDefaults && !inRole:
		return givenBy == ""
	case len(r.Values) == 0, s.kind == playVars:
		return true
	}
	return r.mayOverridePicked(s, givenBy)
}

// mayOverridePicked is mayOverride for an environment that the user has picked. Other inventories no longer count.
func (r *role) mayOverridePicked(s setter, givenBy string) bool {
	picked, repo := r.Values, r.repository
	folder := inventoryOf(s.file)
	sameInventory := slices.ContainsFunc(picked, func(file string) bool { return inventoryOf(file) == folder })
	givenByPicked := slices.Contains(picked, givenBy)
	switch s.kind { //nolint:exhaustive // the other kinds are not part of an inventory
	case allVars:
		return (sameInventory || repo.playFolders[folder]) && !givenByPicked
	case hostVars:
		hasPickedHost := slices.ContainsFunc(picked, func(file string) bool { return isUnderFolder(file, "host_vars") })
		return sameInventory && !hasPickedHost
	case groupVars:
		// In a shared folder, the groups may themselves be the environments. Only the hosts could tell.
		isSharedFolder := repo.playFolders[folder] || folder == repo.root
		return sameInventory && !givenByPicked && !isSharedFolder
	}
	// A file that a play reads itself outranks the inventory. If the user has picked one, the others are alternatives.
	if repo.isNamedByPlay(s.file) {
		return !slices.ContainsFunc(picked, repo.isNamedByPlay)
	}
	return repo.mayInclude(s, picked...)
}

// inventoryOf returns the folder of the inventory to which a file belongs.
func inventoryOf(file string) string {
	for _, name := range []string{"/group_vars/", "/host_vars/"} {
		if at := strings.LastIndex("/"+file, name); at >= 0 {
			return path.Clean(file[:at])
		}
	}
	return path.Dir(file)
}

// include returns a template of the role, if it is in the repository.
func (r *role) include(name string) (source.File, bool) {
	for _, folder := range []string{path.Join(r.Source, "templates"), r.Source} {
		file := path.Join(folder, name)
		if path.IsAbs(name) || !r.inRoleRepository(file, r.Source) {
			continue
		}
		if text, err := r.Tree.ReadFile(file); err == nil {
			if !slices.Contains(r.included, file) {
				r.included = append(r.included, file)
			}
			return text, true
		}
	}
	return source.File{}, false
}

// recordUse records which variables a rendered template has used, and reports as unread the files that
// may override them.
func (r *role) recordUse(template string, used []string) {
	for _, name := range r.variablePaths() {
		file := r.variableFile(name)
		file.isInput = true
		for _, variable := range used {
			file.used[variable] = true
		}
	}
	for _, s := range r.overriders {
		r.leaveUnread(s.file, s.line, s.text, "it sets %s, which %s uses; to have that judged, "+
			"pass one environment's files of variables with --values, or list them in a cluster's values", s.name, template)
	}
}
