package helm

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/render/yamltree"
	"github.com/kafvet/kafvet/loader/internal/source"
)

const (
	manifestName     = "Chart.yaml"
	valuesName       = "values.yaml"
	requirementsName = "requirements.yaml" // where a chart of the first API version lists its dependencies

	// maxArchive limits the unpacked size of a chart's archive, and maxDepth how deep charts and folders may nest.
	maxArchive = 100 << 20
	maxDepth   = 16
)

// hiddenFromHelm are the files that helm must not see. It would fetch the URLs in a schema, and check the dependencies
// against a lock file.
var hiddenFromHelm = []string{"values.schema.json", "Chart.lock", "requirements.lock"}

// chart is a chart with all its files.
type chart struct {
	name     string
	manifest source.File
	// folder is "" if the chart is packed.
	folder string
	// doc is the parsed manifest, and defaults the parsed values.yaml.
	doc, defaults *yamltree.Node
	// files are keyed by their paths within the chart. The subcharts' files are not among them.
	files        map[string]source.File
	dependencies []*dependency
	// hasOtherFiles means that files also holds the files that templates may read through .Files.
	hasOtherFiles bool
	// errs are the errors in the chart's own files.
	errs []error
}

// dependency is a subchart, or a chart that is listed as a dependency but is missing.
type dependency struct {
	// name is its alias, if it has one.
	name string
	// entry is its item in the list of dependencies, or nil if it is not listed. chart is nil if it is missing.
	entry *yamltree.Node
	chart *chart
}

func isTemplate(name string) bool { return strings.HasPrefix(name, "templates/") }
func isPartial(name string) bool  { return strings.HasPrefix(path.Base(name), "_") }

// isChartFile reports whether a path within a chart is its manifest, its defaults or its requirements.
func isChartFile(name string) bool {
	return name == manifestName || name == valuesName || name == requirementsName
}

func (c *chart) templateNames() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.files)), func(name string) bool { return !isTemplate(name) })
}

// withSubcharts returns the chart and its subcharts at any depth, each once.
func (c *chart) withSubcharts() []*chart {
	charts := []*chart{c}
	for i := 0; i < len(charts); i++ {
		for _, d := range charts[i].dependencies {
			if d.chart != nil && !slices.Contains(charts, d.chart) {
				charts = append(charts, d.chart)
			}
		}
	}
	return charts
}

// templateRef identifies a template of the chart or of a subchart.
type templateRef struct {
	chart *chart
	name  string
}

func (t templateRef) file() source.File { return t.chart.files[t.name] }

// templateAt returns the template that helm refers to by a path such as shop/charts/topics/templates/topic.yaml.
func (c *chart) templateAt(helmPath string) (templateRef, bool) {
	_, name, _ := strings.Cut(helmPath, "/")
	if _, ok := c.files[name]; ok {
		return templateRef{c, name}, true
	}
	rest, inSubchart := strings.CutPrefix(name, "charts/")
	if !inSubchart {
		return templateRef{}, false
	}
	for _, d := range c.dependencies {
		if d.chart != nil && (strings.HasPrefix(rest, d.name+"/") || strings.HasPrefix(rest, d.chart.name+"/")) {
			return d.chart.templateAt(rest)
		}
	}
	return templateRef{}, false
}
