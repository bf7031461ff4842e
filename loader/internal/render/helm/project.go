package helm

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/render/yamltree"
	"github.com/kafvet/kafvet/loader/internal/source"
)

var (
	// valuesFolders hold values files, whatever their names. otherFolders hold none that are deployed.
	valuesFolders = strings.Fields("values env envs environments overrides clusters")
	otherFolders  = strings.Fields("templates charts crds files tests example examples docs")
	// testFolders hold a chart's own tests when they are at its top level. Further down, they name environments.
	testFolders = strings.Fields("ci test")
)

// project is a chart that is to be rendered, with its environments.
type project struct {
	*chart
	*templates
	wanted       func(source.File) bool
	environments []*environment
	// isNarrowed means that the command line has picked only some of the chart's environments.
	isNarrowed bool
	// markersHang records, for each tracing attempt, whether its markers made a template exceed a limit.
	markersHang [2]atomic.Bool
}

// finder finds the projects among some entries.
type finder struct {
	render.Input
	loader
	// charts are the installable charts among the entries.
	charts []*chart
	roles  map[*chart]role
	// result holds the reasons why charts or environments cannot be rendered.
	result render.Result
}

// findProjects returns the charts that may yield a wanted file, and a result that lists what cannot be rendered.
func findProjects(in render.Input) (projects []*project, _ render.Result) {
	f := &finder{Input: in, loader: loader{tree: in.Tree, loaded: map[string]*chart{}}}
	charts, filesOf := f.givenCharts()
	f.roles = f.rolesOf(charts)
	f.charts = slices.DeleteFunc(charts, func(c *chart) bool { return c.doc.Get("type").Str() == "library" })
	for _, c := range f.charts {
		if p := f.project(c, filesOf[c]); p != nil {
			projects = append(projects, p)
		}
	}
	return projects, f.result
}

// givenCharts returns the charts whose manifest is among the entries, or whose values file the user has named. For each
// chart it also returns the YAML entries in or below its folder, except those of a chart further down.
func (f *finder) givenCharts() (charts []*chart, filesOf map[*chart][]string) {
	filesOf = map[*chart][]string{}
	byFolder := map[string]*chart{}
	for _, entry := range f.Entries {
		folder, name := path.Dir(entry.Path), path.Base(entry.Path)
		isNamedValues := entry.Named && strings.Contains(name, "values")
		if name != manifestName && !isNamedValues {
			continue
		}
		c := f.load(folder)
		switch {
		case c == nil:
		case c.manifest.Path == path.Join(folder, manifestName) && byFolder[folder] == nil:
			charts = append(charts, c)
			byFolder[folder] = c
		case !slices.Contains(charts, c): // it was first reached by another path
			charts = append(charts, c)
			byFolder[path.Dir(c.manifest.Path)] = c
		}
	}
	if len(charts) == 0 {
		return nil, filesOf
	}
	for _, entry := range f.Entries {
		if !render.IsYAML(entry.Path) {
			continue
		}
		if c := nearestChart(byFolder, entry.Path); c != nil {
			filesOf[c] = append(filesOf[c], entry.Path)
		}
	}
	return charts, filesOf
}

// nearestChart returns the chart in the nearest folder above a file, or nil.
func nearestChart(byFolder map[string]*chart, file string) *chart {
	for folder := file; folder != path.Dir(folder); {
		folder = path.Dir(folder)
		if c := byFolder[folder]; c != nil {
			return c
		}
	}
	return nil
}

// project returns a chart with its environments, or nil if it is not to be rendered.
func (f *finder) project(c *chart, files []string) *project {
	found := f.findEnvironments(c, files)
	envs := f.Values.Peek(c.folder, render.IsYAML, f.ownerOf)
	if !f.isInstalledAlone(c, found, envs) {
		return nil
	}
	isWanted := f.isWanted(c, slices.Concat(found, envs))
	// If an unwanted chart took the values in its own folder, they would be neither judged nor reported as unused.
	if isWanted || !f.hasOwnValues(c, envs) {
		f.Values.MarkTaken(envs)
	}
	if !isWanted {
		return nil
	}
	hasGivenValues := envs != nil && envs[0].Cluster == ""
	isNarrowed := hasGivenValues || envs == nil && !slices.Contains(files, c.manifest.Path)
	if envs == nil {
		envs = found
	}
	f.result.Unread = append(f.result.Unread, f.Values.Unpicked(f.Tree, envs, found)...)
	errorsBefore := len(f.result.Errors)
	for _, sub := range c.withSubcharts() {
		f.result.Errors = append(f.result.Errors, sub.errs...)
	}
	if len(f.result.Errors) > errorsBefore {
		return nil
	}
	p := &project{chart: c, templates: scanTemplates(c, f.Wanted), wanted: f.Wanted, isNarrowed: isNarrowed}
	for _, env := range envs {
		if values, ok := f.readValues(env.Values); ok {
			p.environments = append(p.environments, &environment{Environment: env, project: p, values: values})
		}
	}
	return p
}

func (f *finder) isWanted(c *chart, envs []render.Environment) bool {
	for _, sub := range c.withSubcharts() {
		if slices.ContainsFunc(slices.Collect(maps.Values(sub.files)), f.Wanted) {
			return true
		}
	}
	for _, env := range envs {
		for _, name := range env.Values {
			if file, err := f.Tree.ReadFile(name); err == nil && f.Wanted(file) {
				return true
			}
		}
	}
	return false
}

// readValues parses some values files. If it cannot, it records why.
func (f *finder) readValues(names []string) (values []*yamltree.Node, ok bool) {
	for _, name := range names {
		file, err := f.Tree.ReadFile(name)
		if err != nil {
			f.result.Errors = append(f.result.Errors, textfile.ReadError(err))
			return nil, false
		}
		docs, err := yamltree.Parse(file)
		isNotMapping := func(doc *yamltree.Node) bool { return doc.Kind != yamltree.Mapping }
		if at := slices.IndexFunc(docs, isNotMapping); at >= 0 {
			err = textfile.Errorf(name, docs[at].Origin.Key.Line, "a chart's values must be a mapping")
		}
		if err != nil {
			f.result.Errors = append(f.result.Errors, err)
			return nil, false
		}
		values = append(values, docs...)
	}
	return values, true
}

// findEnvironments returns an environment for a chart's defaults, and one for each values file among its files.
func (f *finder) findEnvironments(c *chart, files []string) (envs []render.Environment) {
	folder := path.Dir(c.manifest.Path)
	if slices.Contains(files, c.manifest.Path) || slices.Contains(files, path.Join(folder, valuesName)) {
		envs = append(envs, render.Environment{Source: folder, File: c.manifest.Path})
	}
	var found, inChart []string
	for _, file := range files {
		if name := strings.TrimPrefix(file, folder+"/"); f.isValuesFile(c, file, name) {
			found = append(found, file)
			inChart = append(inChart, name)
		}
	}
	for i, name := range render.EnvironmentNames(inChart) {
		if name == "" {
			name = inChart[i]
		}
		envs = append(envs, render.Environment{Name: name, Source: folder, File: found[i], Values: found[i : i+1]})
	}
	return envs
}

// isValuesFile reports whether a file holds an environment's values. name is its path within the chart. Either its name
// or its folder must say so, or it must be at the chart's top level and set only keys that the chart knows.
func (f *finder) isValuesFile(c *chart, file, name string) bool {
	folders := strings.Split(name, "/")
	folders, base := folders[:len(folders)-1], folders[len(folders)-1]
	if isChartFile(name) || slices.Contains(hiddenFromHelm, base) || strings.HasPrefix(base, ".") {
		return false
	}
	isOther := func(folder string) bool {
		return slices.Contains(otherFolders, folder) || strings.HasPrefix(folder, ".")
	}
	if slices.ContainsFunc(folders, isOther) || len(folders) > 0 && slices.Contains(testFolders, folders[0]) {
		return false
	}
	isNamed := strings.Contains(base, "values") || len(folders) > 0 && slices.Contains(valuesFolders, folders[0])
	text, err := f.Tree.ReadFile(file)
	if err != nil || !isNamed && len(folders) > 0 {
		return isNamed
	}
	doc, err := yamltree.ParseOne(text)
	switch {
	case err != nil:
		return isNamed && !bytes.Contains(text.Text, []byte("{{")) // with tags it is another tool's template
	case doc.Get("sops") != nil, doc.Get("apiVersion") != nil && doc.Get("kind") != nil:
		return false
	}
	isForeign := func(member *yamltree.Node) bool { return !c.knowsValue(member.Key) }
	return isNamed || doc.Members() != nil && !slices.ContainsFunc(doc.Members(), isForeign)
}

// knowsValue reports whether a top-level key of values means anything to the chart.
func (c *chart) knowsValue(key string) bool {
	return key == "global" || c.defaults.Get(key) != nil ||
		slices.ContainsFunc(c.dependencies, func(d *dependency) bool { return d.name == key }) ||
		c.hasTemplate(func(text []byte) bool { return bytes.Contains(text, []byte(".Values."+key)) })
}

// looksLikeValues reports whether a file looks like values for the chart or a subchart: it is in the chart's folder or
// has "values" in its path, and it sets a key that one of them knows.
func (c *chart) looksLikeValues(tree *source.Tree, file source.File) bool {
	if !render.IsYAML(file.Path) || !strings.Contains(file.Path, "values") && !tree.Within(c.folder, file.Path) {
		return false
	}
	doc, err := yamltree.ParseOne(file)
	if err != nil || doc.Get("apiVersion") != nil && doc.Get("kind") != nil {
		return false
	}
	return slices.ContainsFunc(doc.Members(), func(member *yamltree.Node) bool {
		return slices.ContainsFunc(c.withSubcharts(), func(sub *chart) bool { return sub.knowsValue(member.Key) })
	})
}
