package compose

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/image"
	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// maxExtendsChain limits the number of services in a chain of extends.
const maxExtendsChain = 32

// project is a Compose file with all that Compose reads along with it.
type project struct {
	// path is the first of the files.
	path string
	// files are the files that Compose merges, in order.
	files []string
	tree  fileTree
	// roots caches the content of each Compose file. For a file that cannot be read, it holds a node that does not exist.
	roots map[string]yamlnode.Node
	// docs holds the YAML documents of each file that was read. The first document is the file's root.
	docs map[string][]yamlnode.Document
	// scope applies to the project's own files. An included file has a scope of its own.
	scope    *scope
	services []*service
	// nodes includes the nodes whose profile is off.
	nodes []*node
	// workers are the services that run Kafka Connect.
	workers []*service
	// mounted are the nodes' own config files, and included the files that an include has brought in.
	mounted, included []string
	unread            []format.Unread
	errs              []error
	// repeatedKeys counts the errors that only report a scalar that is given twice. Such an error hides no setting.
	repeatedKeys int
}

// fileTree is the part of a [format.Tree] that a project needs.
type fileTree interface {
	ReadFile(path string) (source.File, error)
	InRepository(path, of string) bool
	Name(path string) string
}

// noFiles is a tree with nothing in it.
type noFiles struct{}

func (noFiles) ReadFile(string) (source.File, error) { return source.File{}, fs.ErrNotExist }
func (noFiles) InRepository(string, string) bool     { return false }
func (noFiles) Name(path string) string              { return path }

// origin names a service's definition in one file.
type origin struct{ path, name string }

// layer is one of the definitions that merge into a service.
type layer struct {
	origin
	yamlnode.Node
	*scope
}

// with returns a value within the layer.
func (l layer) with(n yamlnode.Node) layer { return layer{l.origin, n, l.scope} }

func (l layer) position() cluster.Position { return cluster.Position{File: l.path, Line: l.Line} }

// load reads the project of a Compose file. It fails only if that file is broken. Errors in the files that it refers to
// go into the project's errs.
func load(file source.File, tree fileTree) (*project, error) {
	p := &project{tree: tree, roots: map[string]yamlnode.Node{}, docs: map[string][]yamlnode.Document{}}
	if err := p.parse(file); err != nil {
		return nil, err
	}
	allFound := p.findFiles(file.Path)
	incomplete := !allFound || len(p.errs) > p.repeatedKeys
	p.services = p.readServices(p.files, p.scope, nil)
	for _, s := range p.services {
		p.mergeLayers(s)
	}
	for _, s := range p.services {
		switch {
		case s.replicas == 0:
		case s.RunsKafka():
			n := p.newNode(s)
			if incomplete {
				n.MarkPartial("may be changed by a file that cannot be read")
			}
			n.Volumes = p.dataVolumes(n)
			n.MisplacedData = p.misplacedData(n)
			n.Network = p.network(s, incomplete)
			p.nodes = append(p.nodes, n)
		case s.RunsConnect():
			if incomplete {
				s.markPartial(s.path, s.line, "may be changed by a file that cannot be read")
			}
			p.workers = append(p.workers, s)
		}
	}
	return p, nil
}

// hasKafka reports whether the project runs a node or a worker.
func (p *project) hasKafka() bool { return len(p.nodes)+len(p.workers) > 0 }

// kafkaServices returns the services of the nodes, and then the workers.
func (p *project) kafkaServices() (services []*service) {
	for _, n := range p.nodes {
		services = append(services, n.service)
	}
	return append(services, p.workers...)
}

// uses returns the files that affect the project's nodes and workers, other than mainFile, which declares its cluster.
func (p *project) uses(mainFile string) []format.Use {
	files := append(slices.Clone(p.mounted), p.path)
	for _, s := range p.kafkaServices() {
		for _, l := range s.layers {
			files = append(files, l.path)
			for _, v := range l.variables {
				files = append(files, v.File)
			}
		}
		for _, v := range s.Env {
			files = append(files, v.File)
		}
	}
	slices.Sort(files)
	var uses []format.Use
	for _, file := range slices.Compact(files) {
		if file != mainFile {
			uses = append(uses, format.Use{File: file, For: mainFile})
		}
	}
	return uses
}

// parse adds a Compose file to the project's cache. It fails if the first document is broken, and records other errors.
func (p *project) parse(file source.File) error {
	docs := yamlnode.ReadLiteral(file.Path, file.Text)
	if len(docs) == 0 {
		return nil
	}
	if docs[0].Broken {
		return docs[0].Err
	}
	p.roots[file.Path], p.docs[file.Path] = docs[0].Node, docs
	for _, doc := range docs {
		if doc.Err != nil {
			p.errs = append(p.errs, doc.Err)
		}
		if doc.Err != nil && !doc.Broken {
			p.repeatedKeys++
		}
	}
	return nil
}

// root returns a Compose file's content. It records any error, except that the file does not exist.
func (p *project) root(file string) yamlnode.Node {
	if root, ok := p.roots[file]; ok {
		return root
	}
	p.roots[file] = yamlnode.Node{}
	text, err := p.tree.ReadFile(file)
	if err == nil {
		err = p.parse(text)
	} else {
		err = textfile.ReadError(err)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		p.errs = append(p.errs, err)
	}
	return p.roots[file]
}

// topLevel returns a value from the last of the project's own files that has it.
func (p *project) topLevel(keys ...string) yamlnode.Node {
	for _, file := range slices.Backward(p.files) {
		if n := p.root(file).Get(keys...); n.Exists() {
			return n
		}
	}
	return yamlnode.Node{}
}

// newService returns the service that a definition gives. The definitions that it extends become its lower layers.
func (p *project) newService(l layer) *service {
	s := &service{Container: image.Container{Kind: "service", Name: l.name}, path: l.path, line: l.Line}
	chain := []layer{l}
	for l.Get("extends").Exists() {
		base := p.extendedLayer(l)
		if !base.Exists() {
			s.markPartial(l.path, l.Get("extends").Line, "extends a service that cannot be found")
			break
		}
		if slices.ContainsFunc(chain, func(l layer) bool { return l.path == base.path && l.name == base.name }) {
			p.errs = append(p.errs, textfile.Errorf(s.path, s.line, "extends forms a cycle"))
			s.markPartial(s.path, s.line, "extends itself")
			break
		}
		if len(chain) == maxExtendsChain {
			err := textfile.Errorf(s.path, s.line,
				"extends is past the limit of %d services in a chain", maxExtendsChain)
			p.errs = append(p.errs, err)
			s.markPartial(s.path, s.line, "extends too many services")
			break
		}
		chain = append(chain, base)
		l = base
	}
	slices.Reverse(chain)
	s.layers = chain
	return s
}

// extendedLayer returns the definition that a layer extends. If that cannot be found, the result does not exist.
func (p *project) extendedLayer(l layer) layer {
	extends := l.Get("extends")
	base := origin{l.path, l.expand(extends.Text() + extends.Get("service").Text()).Text}
	in := l.scope
	if file := extends.Get("file"); file.Exists() {
		var ok bool
		if base.path, ok = l.resolvePath(file.Text()); !ok {
			return layer{}
		}
		in = &scope{path.Dir(base.path), l.variables}
	}
	return layer{base, p.root(base.path).Get("services", base.name), in}
}
