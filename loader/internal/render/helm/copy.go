package helm

import (
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/kafvet/kafvet/loader/internal/render/yamltree"
)

// releaseName matches the release names that helm accepts.
var releaseName = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,51}[a-z0-9])?$`)

// variant says how a copy of a chart differs from the chart.
type variant struct {
	// dropped are the templates that are emptied, so that they print nothing.
	dropped []templateRef
	// placeholder, if set, replaces each required value that is missing, so that its template goes on instead of failing.
	placeholder int
	// markers, if set, replace the values.
	markers *markers
}

// command returns the files and the arguments with which helm renders ./chart. The variant is copied to folder, which
// is either ./chart or a folder below it.
func (p *project) command(folder string, v variant, values []*yamltree.Node) (files map[string][]byte, args []string) {
	files = map[string][]byte{}
	p.copyChart(files, folder, p.chart, v)
	if p.stubs != nil {
		files[folder+"/templates/_kafvet_stubs.tpl"] = p.stubs
	}
	release := p.name
	if !releaseName.MatchString(release) {
		release = "release-name"
	}
	args = []string{"template", release, "./chart", "--skip-tests"}
	for i, doc := range values {
		name := fmt.Sprintf("values-%d.yaml", i)
		files[name] = yamltree.Text(doc)
		args = append(args, "--values="+name)
	}
	for _, version := range p.apiVersions {
		args = append(args, "--api-versions="+version)
	}
	return files, args
}

// copyChart adds a chart's files below a folder, with its subcharts in its charts folder.
func (p *project) copyChart(files map[string][]byte, folder string, c *chart, v variant) {
	for name, file := range c.files {
		text, ref := file.Text, templateRef{c, name}
		switch {
		case name == manifestName, name == requirementsName:
			text = c.relaxedManifest(file.Text, name)
		case isTemplate(name):
			text = p.rewrite(ref, v.placeholder)
		case v.markers != nil && p.data[ref] != nil:
			text = yamltree.Text(v.markers.apply(p.data[ref]))
		}
		if slices.Contains(v.dropped, ref) {
			// Other templates may use its definitions or include it by path, so keep both: a partial and an empty file.
			files[path.Join(folder, path.Dir(name), "_"+path.Base(name))] = text
			text = nil
		}
		files[path.Join(folder, name)] = text
	}
	var copied []*chart
	for _, d := range c.dependencies {
		if d.chart != nil && !slices.Contains(copied, d.chart) {
			copied = append(copied, d.chart)
			p.copyChart(files, fmt.Sprintf("%s/charts/%d", folder, len(copied)), d.chart, v)
		}
	}
}

// relaxedManifest returns a manifest or a requirements file without the parts that would make helm refuse it here: the
// missing dependencies, and the constraint on the Kubernetes version.
func (c *chart) relaxedManifest(text []byte, name string) []byte {
	doc, _ := yamltree.ParseOne(c.files[name]) // it was parsed before
	if doc == nil {
		return text
	}
	doc.Delete("kubeVersion")
	if list := doc.Get("dependencies"); list != nil {
		list.Children = slices.DeleteFunc(list.Children, func(entry *yamltree.Node) bool {
			return slices.ContainsFunc(c.dependencies, func(d *dependency) bool {
				return d.chart == nil && d.entry.Equal(entry)
			})
		})
	}
	return yamltree.Text(doc)
}
