package terraform

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// varsFile is a tfvars file that applies only with -var-file.
type varsFile struct {
	source.File
	// attributes is nil if the file cannot be read or parsed.
	attributes hclsyntax.Attributes
	err        error
}

// sets reports whether the file sets a variable or, if it is broken, seems to.
func (f *varsFile) sets(variable string) bool {
	return f.attributes[variable] != nil || f.err != nil && bytes.Contains(f.Text, []byte(variable))
}

// inOrder returns the file's attributes in the order in which they are written.
func (f *varsFile) inOrder() []*hclsyntax.Attribute {
	return slices.SortedFunc(maps.Values(f.attributes), func(a, b *hclsyntax.Attribute) int {
		return a.SrcRange.Start.Byte - b.SrcRange.Start.Byte
	})
}

// varsFile returns a tfvars file, which it parses once.
func (r *reader) varsFile(name string) *varsFile {
	if f := r.varsFiles[name]; f != nil {
		return f
	}
	f := &varsFile{}
	r.varsFiles[name] = f
	var err error
	if at, ok := r.indexOf(name); ok {
		f.File = r.files[at]
	} else if f.File, err = r.tree.ReadFile(name); err != nil {
		f.Path, f.err = name, textfile.ReadError(err)
		return f
	}
	var body *hclsyntax.Body
	if body, f.err = parseBody(f.File); f.err == nil {
		r.meter.instrument(body)
		f.attributes = body.Attributes
	}
	return f
}

// readRoot adds a root module's parts to the result, once for each environment if the module has any.
func (r *reader) readRoot(root *module) {
	if picked := r.values.Pick(root.dir, isVars); picked != nil {
		for _, env := range picked {
			r.addEnvironment(env, r.evaluate(root, env.Values))
		}
		return
	}
	defaults := r.evaluate(root, nil)
	envs := r.environmentsOf(defaults)
	if envs == nil {
		parts, _ := r.finish(defaults)
		r.result.Add(parts)
		return
	}
	if !r.needsEnvironment(defaults, envs) || r.allOverrideAutoValue(defaults, envs) {
		r.addEnvironment(render.Environment{Source: root.dir, File: r.firstKafkaFile(root)}, defaults)
	}
	var applied []appliedFile
	for _, env := range envs {
		ev := r.evaluate(root, env.Values)
		r.addEnvironment(env, ev)
		applied = append(applied, appliedFile{r.varsFile(env.File), ev.variables})
	}
	r.noteLayeredValues(applied)
}

// appliedFile is a tfvars file that was applied by itself, with the variables that the Kafka resources then looked up.
type appliedFile struct {
	*varsFile
	lookedUp map[string]bool
}

// lacks reports whether a variable was looked up, and the file does not set it.
func (f appliedFile) lacks(variable string) bool { return f.lookedUp[variable] && !f.sets(variable) }

// completes reports whether the file sets a variable that another lacks.
func (f appliedFile) completes(other appliedFile) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(f.attributes)), other.lacks)
}

// noteLayeredValues records as unread each value that takes effect only together with another file. For example,
// prod.tfvars may give the replicas of the topics that common.tfvars lists.
func (r *reader) noteLayeredValues(files []appliedFile) {
	for _, f := range files {
		for _, a := range f.inOrder() {
			if f.lookedUp[a.Name] {
				continue
			}
			at := slices.IndexFunc(files, func(other appliedFile) bool {
				return other.lacks(a.Name) && other.completes(f)
			})
			if at >= 0 {
				other := r.tree.Name(files[at].Path)
				reason := "the value takes effect only together with " + other + "; give both with --values"
				r.noteUnread(placeOf(a.NameRange), reason, a.SrcRange.SliceBytes(f.Text))
			}
		}
	}
}

func (r *reader) addEnvironment(env render.Environment, ev *evaluation) {
	parts, used := r.finish(ev)
	r.result.Environments = append(r.result.Environments, format.Environment{
		Environment: env, Parts: parts, Uses: filter(used, isVars),
	})
}

// finish returns the parts that an evaluation declares and the files that it used. It also records the files as used.
func (r *reader) finish(ev *evaluation) (parts format.Parts, used []string) {
	r.evaluations = append(r.evaluations, ev)
	parts = r.declare(declaration{
		name: ev.root.name(), resources: ev.resources, accessAndDeployments: ev.accessAndDeployments,
	})
	site := ""
	if all := slices.Concat(ev.resources, ev.accessAndDeployments); len(all) > 0 {
		site = all[0].file
	}
	used = slices.Sorted(maps.Keys(ev.used))
	for _, file := range used {
		r.result.Used = append(r.result.Used, format.Use{File: file, For: site})
	}
	return parts, used
}

// firstKafkaFile returns the file of a module's first Kafka resource, or else of its first call that leads to one.
func (r *reader) firstKafkaFile(m *module) string {
	if len(m.kafkaFiles) > 0 {
		return m.kafkaFiles[0]
	}
	return m.calls[slices.IndexFunc(m.calls, func(c call) bool { return r.leadsToKafka(r.module(c.dir)) })].file
}

// environmentsOf returns an environment for each given tfvars file that belongs to a root module and needs -var-file.
func (r *reader) environmentsOf(defaults *evaluation) (envs []render.Environment) {
	root := defaults.root
	var files, paths []string
	for _, name := range r.givenVars {
		if !slices.Contains(root.files, name) && r.belongsToRoot(name, defaults) {
			files = append(files, name)
			paths = append(paths, r.tree.Name(name))
		}
	}
	for i, name := range render.EnvironmentNames(paths) {
		if name == "" {
			name = path.Base(files[i])
		}
		envs = append(envs, render.Environment{Name: name, Source: root.dir, File: files[i], Values: files[i : i+1]})
	}
	return envs
}

// belongsToRoot reports whether a tfvars file is meant for a root module. It is if it lies in or beside the module's
// folder, and sets a variable that the Kafka resources depend on. In the folder, it is enough that most of what it sets
// are the module's variables, which is not true of a file for -backend-config.
func (r *reader) belongsToRoot(name string, defaults *evaluation) bool {
	root, owner := defaults.root, r.ownerFolder(path.Dir(name))
	declared := 0
	for key := range root.blocks {
		variable, ok := strings.CutPrefix(key, "variable.")
		if ok && r.mayBeFor(owner, variable, root) && r.varsFile(name).sets(variable) {
			declared++
			if defaults.variables[variable] {
				return true
			}
		}
	}
	return owner == root.dir && 2*declared > len(r.varsFile(name).attributes)
}

// mayBeFor reports whether a tfvars file's variable may be meant for a root module. owner is the file's
// [reader.ownerFolder]. If that is another module, above or below the root, the variable stays with that module if the
// module mentions it or has Kafka resources of its own.
func (r *reader) mayBeFor(owner, variable string, root *module) bool {
	switch {
	case owner == root.dir:
		return true
	case !r.isModule(owner):
		return isAbove(owner, root.dir)
	case !isAbove(owner, root.dir) && !isAbove(root.dir, owner):
		return false
	}
	other := r.module(owner)
	return !r.leadsToKafka(other) && !slices.ContainsFunc(other.sources, func(f source.File) bool {
		return !isVars(f.Path) && bytes.Contains(f.Text, []byte(variable))
	})
}

// ownerFolder returns the nearest folder, at or above a tfvars file's, that is a module or has a root module below it.
func (r *reader) ownerFolder(dir string) string {
	isAboveRoot := func(root *module) bool { return isAbove(dir, root.dir) }
	for !r.isModule(dir) && !slices.ContainsFunc(r.rootModules, isAboveRoot) && dir != path.Dir(dir) {
		dir = path.Dir(dir)
	}
	return dir
}

// isModule reports whether more than tfvars files were given in a folder.
func (r *reader) isModule(dir string) bool {
	return hasMoreThanVars(r.folders[dir])
}

func hasMoreThanVars(files []source.File) bool {
	return slices.ContainsFunc(files, func(f source.File) bool { return !isVars(f.Path) })
}

// isAbove reports whether the folder outer is above dir.
func isAbove(outer, dir string) bool {
	return outer == "." && dir != stdin || strings.HasPrefix(dir, outer+"/")
}

// needsEnvironment reports whether the Kafka resources need a variable that has no value unless an environment sets it.
// Such a module is never applied with its defaults alone.
func (r *reader) needsEnvironment(defaults *evaluation, envs []render.Environment) bool {
	return slices.ContainsFunc(envs, func(env render.Environment) bool {
		return slices.ContainsFunc(defaults.unset, r.varsFile(env.File).sets)
	})
}

// allOverrideAutoValue reports whether every environment overrides some value that the Kafka resources take from
// terraform.tfvars or an auto.tfvars file. Such a value is meant for a run with no -var-file, so it is judged only if
// the defaults are.
func (r *reader) allOverrideAutoValue(defaults *evaluation, envs []render.Environment) bool {
	for variable := range defaults.root.tfvars {
		keeps := func(env render.Environment) bool { return !r.varsFile(env.File).sets(variable) }
		if defaults.variables[variable] && !slices.ContainsFunc(envs, keeps) {
			return true
		}
	}
	return false
}

// noteUnreadVars records a tfvars file that was not applied as unread, if it sets a variable that a Kafka resource
// depends on.
func (r *reader) noteUnreadVars(f source.File) {
	const reason = "the tfvars file sets variables of Kafka's resources, and is not applied; give it with --values"
	var variables []string
	owner := r.ownerFolder(path.Dir(f.Path))
	for _, ev := range r.evaluations {
		for variable := range ev.variables {
			if r.mayBeFor(owner, variable, ev.root) {
				variables = append(variables, variable)
			}
		}
	}
	if variables == nil || !r.wasGiven(f.Path) {
		return
	}
	vars := r.varsFile(f.Path)
	if vars.err != nil && slices.ContainsFunc(variables, vars.sets) {
		r.noteUnread(place{f.Path, 1}, reason, f.Text)
	}
	for _, a := range vars.inOrder() {
		if slices.Contains(variables, a.Name) {
			r.noteUnread(placeOf(a.NameRange), reason, a.SrcRange.SliceBytes(f.Text))
		}
	}
}
