package helm

import (
	"path"
	"regexp"
	"slices"

	"github.com/kafvet/kafvet/loader/internal/render"
)

var developmentName = regexp.MustCompile(
	`(?i)(^|[-_.])(dev|development|local|sandbox|minikube|e2e|demo|examples?)($|[-_.])`)

// role is how a chart relates to the other charts.
type role int

const (
	// standalone means that it is installed by itself.
	standalone role = iota
	// shared means that another chart depends on it, from outside that chart's charts folder.
	shared
	// vendored means that it is in another chart's charts folder. Its values files are only examples.
	vendored
)

func (f *finder) rolesOf(charts []*chart) map[*chart]role {
	roles := map[*chart]role{}
	for _, c := range charts {
		for _, sub := range c.withSubcharts()[1:] {
			if f.Tree.Within(path.Join(f.Tree.Target(c.folder), "charts"), f.Tree.Target(sub.folder)) {
				roles[sub] = vendored
			} else if !c.isForDevelopment() {
				roles[sub] = max(roles[sub], shared)
			}
		}
	}
	return roles
}

// isForDevelopment reports whether the name of a chart or of its folder says that production does not run it. The
// charts that it depends on must then be deployed in some other way.
func (c *chart) isForDevelopment() bool {
	return developmentName.MatchString(c.name) || developmentName.MatchString(path.Base(c.folder))
}

// isInstalledAlone reports whether a chart is rendered by itself, given the environments found and picked for it.
func (f *finder) isInstalledAlone(c *chart, found, picked []render.Environment) bool {
	return f.roles[c] == standalone || f.hasOwnValues(c, picked) || f.roles[c] == shared && f.hasOwnValues(c, found)
}

// hasOwnValues reports whether any of the environments' values files is in a chart's own folder.
func (f *finder) hasOwnValues(c *chart, envs []render.Environment) bool {
	return slices.ContainsFunc(envs, func(env render.Environment) bool {
		return slices.ContainsFunc(env.Values, func(file string) bool { return f.ownerOf(file) == c.folder })
	})
}

// ownerOf returns the folder of the innermost chart that contains a file, or "".
func (f *finder) ownerOf(file string) (folder string) {
	for _, c := range f.charts {
		if f.Tree.Within(c.folder, file) && (folder == "" || f.Tree.Within(folder, c.folder)) {
			folder = c.folder
		}
	}
	return folder
}
