package helm

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/render/yamltree"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// loader reads charts from the tree.
type loader struct {
	tree *source.Tree
	// loaded holds the charts by folder, with links resolved. An entry is nil while its chart is being read.
	loaded map[string]*chart
}

// load returns the chart in a folder, or nil if there is none or it depends on itself.
func (l *loader) load(folder string) *chart {
	target := l.tree.Target(folder)
	if c, ok := l.loaded[target]; ok {
		return c
	}
	l.loaded[target] = nil
	manifest, err := l.tree.ReadFile(path.Join(folder, manifestName))
	if err != nil || !l.tree.InRepository(manifest.Path, folder) {
		return nil
	}
	c := &chart{folder: folder, files: map[string]source.File{manifestName: manifest}}
	l.addFiles(c, folder, "templates", 0)
	for _, name := range []string{valuesName, requirementsName, ".helmignore"} {
		l.addFile(c, folder, name)
	}
	c.parse(l.subcharts(c, folder), func(relative string) *chart {
		other := path.Join(l.tree.Target(folder), relative)
		if !path.IsAbs(relative) && l.tree.InRepository(other, manifest.Path) {
			return l.load(other)
		}
		return nil
	})
	l.addOtherFiles(c)
	l.loaded[target] = c
	return c
}

// addOtherFiles adds the files that templates may read, to a chart and its subcharts. A named template reads the files
// of whichever chart includes it, so if one uses .Files, every chart needs them.
func (l *loader) addOtherFiles(root *chart) {
	isShared := slices.ContainsFunc(root.withSubcharts(), func(c *chart) bool {
		return c.hasTemplate(func(text []byte) bool { return readsFiles(text) && definition.Match(text) })
	})
	for _, c := range root.withSubcharts() {
		if c.folder != "" && !c.hasOtherFiles && (isShared || c.hasTemplate(readsFiles)) {
			c.hasOtherFiles = true
			l.addFiles(c, c.folder, ".", 0)
		}
	}
}

func readsFiles(template []byte) bool { return bytes.Contains(template, []byte(".Files")) }

// hasTemplate reports whether the text of one of the chart's own templates passes a test.
func (c *chart) hasTemplate(test func(text []byte) bool) bool {
	return slices.ContainsFunc(c.templateNames(), func(name string) bool { return test(c.files[name].Text) })
}

func (l *loader) addFiles(c *chart, folder, below string, depth int) {
	entries, err := l.tree.ReadDir(path.Join(folder, below))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.errs = append(c.errs, textfile.ReadError(err))
	}
	for _, entry := range entries {
		switch name := path.Join(below, entry.Name()); {
		case name == "charts", name == "templates", strings.HasPrefix(entry.Name(), "."),
			slices.Contains(hiddenFromHelm, name):
		case !l.tree.IsFolder(path.Join(folder, name)):
			l.addFile(c, folder, name)
		case depth < maxDepth && l.checkInRepository(c, folder, name):
			l.addFiles(c, folder, name, depth+1)
		}
	}
}

// addFile adds a file if it exists. A read error is recorded only if helm is sure to need the file.
func (l *loader) addFile(c *chart, folder, name string) {
	if !l.checkInRepository(c, folder, name) {
		return
	}
	file, err := l.tree.ReadFile(path.Join(folder, name))
	if err == nil {
		c.files[name] = file
	} else if !errors.Is(err, fs.ErrNotExist) && (isTemplate(name) || name == valuesName) {
		c.errs = append(c.errs, textfile.ReadError(err))
	}
}

// checkInRepository reports whether a path in a chart stays inside the repository. If it is a link that leads out, the
// chart gets an error.
func (l *loader) checkInRepository(c *chart, folder, name string) bool {
	file := path.Join(folder, name)
	inside := l.tree.InRepository(file, path.Join(folder, manifestName))
	if !inside {
		err := textfile.Errorf(file, 0, "it is a link out of the repository, which kafvet does not render")
		c.errs = append(c.errs, err)
	}
	return inside
}

// subcharts returns the charts in a chart's charts folder, packed or not.
func (l *loader) subcharts(c *chart, folder string) (charts []*chart) {
	entries, _ := l.tree.ReadDir(path.Join(folder, "charts")) // a dependency that is not found is reported
	for _, entry := range entries {
		name := path.Join("charts", entry.Name())
		var sub *chart
		switch {
		case strings.IndexAny(entry.Name(), "_.") == 0, !l.checkInRepository(c, folder, name):
		case path.Ext(name) != ".tgz":
			sub = l.load(path.Join(folder, name))
		default:
			if archive, err := l.tree.ReadFile(path.Join(folder, name)); err == nil {
				sub = unpack(archive, 0)
			}
		}
		if sub != nil {
			charts = append(charts, sub)
		}
	}
	return charts
}

// unpack returns the chart in an archive, or nil if it has none. Every line in it is traced to line 1 of the archive.
func unpack(archive source.File, depth int) *chart {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive.Text))
	if err != nil || depth > maxDepth {
		return nil
	}
	files := map[string]source.File{}
	packed := tar.NewReader(io.LimitReader(unzipped, maxArchive))
	for {
		header, err := packed.Next()
		if errors.Is(err, io.EOF) {
			return chartFromFiles(files, depth)
		}
		if err != nil {
			return nil
		}
		text, err := io.ReadAll(io.LimitReader(packed, maxArchive))
		_, name, _ := strings.Cut(header.Name, "/")
		if err == nil && header.Typeflag == tar.TypeReg && fs.ValidPath(name) {
			file := source.NewFile(archive.Path, text)
			file.Origins = []source.Origin{source.OriginAt(archive.Path, 1)}
			files[name] = file
		}
	}
}

// chartFromFiles returns the chart that some unpacked files make, or nil.
func chartFromFiles(files map[string]source.File, depth int) *chart {
	if _, ok := files[manifestName]; !ok || depth > maxDepth {
		return nil
	}
	c := &chart{files: map[string]source.File{}}
	var subcharts []*chart
	below := map[string]map[string]source.File{} // by the subchart's folder
	for _, name := range slices.Sorted(maps.Keys(files)) {
		rest, inSubchart := strings.CutPrefix(name, "charts/")
		switch folder, inner, inFolder := strings.Cut(rest, "/"); {
		case slices.Contains(hiddenFromHelm, name):
		case !inSubchart:
			c.files[name] = files[name]
		case !inFolder:
			subcharts = append(subcharts, unpack(files[name], depth+1))
		case below[folder] == nil:
			below[folder] = map[string]source.File{inner: files[name]}
		default:
			below[folder][inner] = files[name]
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(below)) {
		subcharts = append(subcharts, chartFromFiles(below[folder], depth+1))
	}
	subcharts = slices.DeleteFunc(subcharts, func(sub *chart) bool { return sub == nil })
	c.parse(subcharts, func(string) *chart { return nil })
	return c
}

// parse reads the manifest and the defaults, and finds each dependency. A dependency with a file:// repository is
// loaded from that folder, because a packed copy of it may be stale.
func (c *chart) parse(subcharts []*chart, local func(relative string) *chart) {
	parse := func(name string) *yamltree.Node {
		doc, err := yamltree.ParseOne(c.files[name])
		if err != nil {
			c.errs = append(c.errs, err)
		}
		return doc
	}
	c.manifest = c.files[manifestName]
	c.doc = parse(manifestName)
	c.defaults = parse(valuesName)
	c.name = c.doc.Get("name").Str()
	requirements := parse(requirementsName)
	listed := map[string]bool{}
	for _, entry := range slices.Concat(c.doc.Get("dependencies").Items(), requirements.Get("dependencies").Items()) {
		name := entry.Get("name").Str()
		d := &dependency{name: cmp.Or(entry.Get("alias").Str(), name), entry: entry}
		if relative, ok := strings.CutPrefix(entry.Get("repository").Str(), "file://"); ok {
			d.chart = local(relative)
		}
		at := slices.IndexFunc(subcharts, func(sub *chart) bool { return sub.name == name })
		if d.chart == nil && at >= 0 {
			d.chart = subcharts[at]
		}
		c.dependencies = append(c.dependencies, d)
		listed[name] = true
	}
	for _, sub := range subcharts {
		if !listed[sub.name] {
			c.dependencies = append(c.dependencies, &dependency{name: sub.name, chart: sub})
		}
	}
}
