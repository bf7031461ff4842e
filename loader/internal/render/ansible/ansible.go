// Package ansible renders the properties files among the templates of Ansible roles.
package ansible

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/inventory"
	"github.com/kafvet/kafvet/loader/internal/jinja"
	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// deadline limits the time to render all the templates of one role in one environment.
const deadline = 20 * time.Second

// Renderer renders roles' templates.
type Renderer struct{}

// Name returns "ansible".
func (Renderer) Name() string { return "ansible" }

// Render renders the wanted templates of each role, once for each environment.
func (Renderer) Render(ctx context.Context, in render.Input) render.Result {
	r := &run{Input: in, repositories: map[string]*repository{}, files: map[string]*variableFile{}}
	templates := r.findTemplates()
	for _, folder := range slices.Sorted(maps.Keys(templates)) {
		r.renderRole(ctx, folder, templates[folder])
	}
	r.leaveUnusedVariables()
	return r.result
}

// run holds the state of one call to Render.
type run struct {
	render.Input
	result       render.Result
	repositories map[string]*repository   // by root
	files        map[string]*variableFile // by path
}

var (
	// propertyLine matches the start of a property in a template. Its key either has dots or is printed by a tag.
	propertyLine = regexp.MustCompile(`(?m)^[ \t]*([\w-]+(\.[\w-]+)+|\{\{.*\}\})[ \t]*=`)
	// renderedProperty matches the start of a property in a template's output.
	renderedProperty = regexp.MustCompile(`(?m)^[ \t]*[\w-]+(\.[\w-]+)+[ \t]*[=:]`)
	// otherSyntax matches the names of templates that may have such lines, but are not properties files.
	otherSyntax = regexp.MustCompile(`\.(ya?ml|json|xml|sh|py|service|env|ini|toml)(\.(j2|jinja2?))?$`)

	roleSubfolders = []string{"tasks", "defaults", "vars", "meta"}
)

// findTemplates returns the templates that look like properties, by the folder of their role.
func (r *run) findTemplates() map[string][]source.File {
	templates, isRole := map[string][]source.File{}, map[string]bool{}
	for _, entry := range r.Entries {
		at := strings.LastIndex("/"+entry.Path, "/templates/")
		if at < 0 || entry.IsFolder || otherSyntax.MatchString(entry.Path) {
			continue
		}
		folder := path.Clean(entry.Path[:at])
		if _, seen := isRole[folder]; !seen {
			isRole[folder] = slices.ContainsFunc(roleSubfolders, func(part string) bool {
				return r.Tree.IsFolder(path.Join(folder, part))
			})
		}
		if !isRole[folder] || !r.inRoleRepository(entry.Path, folder) {
			continue
		}
		file, err := r.Tree.ReadFile(entry.Path) // the format stage reports a file that cannot be read
		if err == nil && isPropertiesTemplate(file) {
			file.Entry = entry
			templates[folder] = append(templates[folder], file)
		}
	}
	return templates
}

func isPropertiesTemplate(file source.File) bool {
	hasTag := bytes.Contains(file.Text, []byte("{{")) || bytes.Contains(file.Text, []byte("{%"))
	return hasTag && (strings.Contains(path.Base(file.Path), ".properties") || propertyLine.Match(file.Text))
}

func (r *run) renderRole(ctx context.Context, folder string, templates []source.File) {
	defaults, vars := r.roleFiles(folder, "defaults"), r.roleFiles(folder, "vars")
	environments := r.Values.Pick(folder, isVariableFile)
	if environments == nil {
		environments = []render.Environment{{Source: folder, File: templates[0].Path}}
		if len(defaults) > 0 {
			environments[0].File = defaults[0]
		}
	}
	for _, env := range environments {
		files := slices.Concat(defaults, env.Values, vars)
		wanted := templates
		if !slices.ContainsFunc(files, r.hasWantedVariables) {
			wanted = slices.DeleteFunc(slices.Clone(templates), func(f source.File) bool { return !r.Wanted(f) })
		}
		if len(wanted) > 0 && ctx.Err() == nil {
			r.renderEnvironment(ctx, &role{run: r, Environment: env, defaults: defaults, vars: vars}, wanted)
		}
	}
}

// isVariableFile reports whether a file may hold variables. In group_vars and host_vars it needs no extension.
func isVariableFile(file string) bool {
	return render.IsYAML(file) || isUnderFolder(file, "group_vars") || isUnderFolder(file, "host_vars")
}

func isUnderFolder(file, name string) bool { return strings.Contains("/"+file, "/"+name+"/") }

// roleFiles returns the files of a role's defaults or vars.
func (r *run) roleFiles(folder, part string) []string {
	return inventory.RoleFiles(r.Tree, path.Join(folder, part, "main"))
}

func (r *run) renderEnvironment(ctx context.Context, role *role, templates []source.File) {
	if !role.load(ctx) {
		return
	}
	ctx, cancel := context.WithTimeoutCause(ctx, deadline, fmt.Errorf("the role is past the limit of %v", deadline))
	defer cancel()
	output := render.Output{Environment: role.Environment}
	for _, template := range templates {
		role.included, role.overriders = nil, nil
		engine := jinja.Engine{Variable: role.variable, Include: role.include}
		pieces, err := engine.Render(ctx, template)
		if errors.Is(err, jinja.ErrEndless) {
			r.addError(textfile.Errorf(template.Path, 0, "%w", err))
		}
		if err != nil {
			continue
		}
		file := assemble(template, pieces)
		if !renderedProperty.Match(file.Text) || !r.Wanted(file) {
			continue
		}
		output.Files = append(output.Files, file)
		output.Inputs = append(output.Inputs, template.Path)
		output.Inputs = append(output.Inputs, role.included...)
		role.recordUse(template.Path, engine.Used)
	}
	if len(output.Files) > 0 {
		output.Inputs = slices.Compact(slices.Sorted(slices.Values(slices.Concat(output.Inputs, role.variablePaths()))))
		r.result.Outputs = append(r.result.Outputs, output)
	}
}

// addError records an error, unless an identical one is already recorded.
func (r *run) addError(err error) {
	if !slices.ContainsFunc(r.result.Errors, func(known error) bool { return known.Error() == err.Error() }) {
		r.result.Errors = append(r.result.Errors, err)
	}
}

func (r *run) leaveUnread(file string, line int, text []byte, format string, args ...any) {
	if !slices.ContainsFunc(r.result.Unread, func(u render.Unread) bool { return u.File == file }) {
		unread := render.Unread{File: file, Line: line, Reason: fmt.Sprintf(format, args...), Text: text}
		r.result.Unread = append(r.result.Unread, unread)
	}
}
