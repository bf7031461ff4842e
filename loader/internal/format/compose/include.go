package compose

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// maxIncludes limits the included files of a project, because nested includes can multiply.
const maxIncludes = 1000

var (
	includeKey = regexp.MustCompile(`(?m)^["']?include["']?[ \t]*:`)
	topKey     = regexp.MustCompile(`^(include|name|version|services|networks|volumes|configs|secrets|models|x-.*)$`)
	remotePath = regexp.MustCompile(`^([a-z][a-z0-9+.-]*://|git@|github\.com/)`)
	kafkaWord  = regexp.MustCompile(`(?i)kafka|confluent`)
)

// hasInclude reports whether a file is a valid Compose file that includes others.
func hasInclude(file source.File) bool {
	ext := path.Ext(file.Path)
	isYAML := ext == ".yml" || ext == ".yaml"
	if !isYAML || !bytes.Contains(file.Text, []byte("include")) || !includeKey.Match(file.Text) {
		return false
	}
	docs := yamlnode.ReadLiteral(file.Path, file.Text)
	if len(docs) != 1 || docs[0].Node.Get("include").Items() == nil {
		return false
	}
	isForeignKey := func(m yamlnode.Member) bool { return !topKey.MatchString(m.Key) }
	return !slices.ContainsFunc(docs[0].Node.Members(), isForeignKey)
}

// readServices returns the services of files and of the files that they include. Later files override earlier ones.
// includers is the chain of files whose includes led here.
func (p *project) readServices(files []string, in *scope, includers []string) (all []*service) {
	for _, file := range files {
		var own []*service
		for _, m := range p.root(file).Get("services").Members() {
			if m.IsMapping() {
				own = addServices(own, []*service{p.newService(layer{origin{file, m.Key}, m.Node, in})}, false)
			}
		}
		for _, item := range p.root(file).Get("include").Items() {
			entry := layer{origin{path: file}, item, in}
			own = addServices(own, p.readInclude(entry, append(slices.Clone(includers), file)), true)
		}
		all = addServices(all, own, false)
	}
	return all
}

// addServices adds services to a list. If the list has a service of the same name, the added one overrides it or, if
// asBase is set, is overridden by it.
func addServices(services, added []*service, asBase bool) []*service {
	for _, s := range added {
		at := slices.IndexFunc(services, func(other *service) bool { return other.Name == s.Name })
		if at < 0 {
			services = append(services, s)
			continue
		}
		existing := services[at]
		existing.Partial = cmp.Or(existing.Partial, s.Partial)
		if asBase {
			existing.layers = slices.Concat(s.layers, existing.layers)
		} else {
			existing.layers = append(existing.layers, s.layers...)
		}
	}
	return services
}

// readInclude returns the services of one entry of an include.
func (p *project) readInclude(entry layer, includers []string) []*service {
	written := scalarOrItems(entry.Get("path"))
	if entry.IsScalar() {
		written = scalarOrItems(entry.Node)
	}
	files, found := p.resolvePaths(entry, written)
	isMissing := func(file string) bool { return !p.root(file).Exists() }
	found = found && len(files) > 0 && !slices.ContainsFunc(files, isMissing)
	var in *scope
	if found {
		in, found = p.includedScope(entry, path.Dir(files[0]))
	}
	switch {
	case !found:
		p.noteUnreadInclude(entry, written)
	case slices.Contains(includers, files[0]):
		p.errs = append(p.errs, textfile.Errorf(entry.path, entry.Line, "include forms a cycle"))
	case len(p.included) > maxIncludes:
		err := textfile.Errorf(entry.path, entry.Line, "include is past the limit of %d files", maxIncludes)
		p.errs = append(p.errs, err)
	default:
		p.included = append(p.included, files...)
		return p.readServices(files, in, includers)
	}
	return nil
}

// resolvePaths resolves the paths of an include. It returns false if one is not in the repository.
func (p *project) resolvePaths(entry layer, written []yamlnode.Node) (files []string, ok bool) {
	for _, name := range written {
		file, ok := entry.resolvePath(name.Text())
		if !ok || remotePath.MatchString(entry.with(name).value()) || !p.tree.InRepository(file, p.path) {
			return nil, false
		}
		files = append(files, file)
	}
	return files, true
}

// includedScope returns the scope for an included file in a folder. It returns false if the scope cannot be known.
func (p *project) includedScope(entry layer, folder string) (*scope, bool) {
	folders, ok := p.resolvePaths(entry, scalarOrItems(entry.Get("project_directory")))
	if !ok {
		return nil, false
	}
	if len(folders) > 0 {
		folder = folders[0]
	}
	written := scalarOrItems(entry.Get("env_file"))
	if len(written) == 0 {
		return p.withDotenv(entry.scope, folder), true
	}
	written = slices.DeleteFunc(written, func(n yamlnode.Node) bool { return n.Text() == "/dev/null" })
	paths, ok := p.resolvePaths(entry, written)
	var files []source.File
	for _, name := range paths {
		file, err := p.tree.ReadFile(name)
		files = append(files, file)
		ok = ok && err == nil
	}
	return entry.withEnv(folder, files...), ok
}

// noteUnreadInclude records an entry of an include that cannot be followed.
func (p *project) noteUnreadInclude(entry layer, written []yamlnode.Node) {
	var text []string
	what := "it includes a file that is not in the repository or cannot be read"
	for _, name := range written {
		target := entry.with(name).value()
		text = append(text, target)
		if remotePath.MatchString(target) {
			what = "it includes a remote file, which kafvet does not fetch"
		}
	}
	p.unread = append(p.unread, format.Unread{
		File: entry.path, Line: entry.Line, Text: []byte(strings.Join(text, "\n")),
		Reason: what + "; check the output of docker compose config",
	})
}

// reportKafkaIncludes is for a project with no node or worker. It reports the unread includes whose paths mention
// Kafka.
func (p *project) reportKafkaIncludes(result *format.Result) {
	for _, unread := range p.unread {
		if kafkaWord.Match(unread.Text) {
			result.Unread = append(result.Unread, unread)
		}
	}
}

// isIncluded reports whether another project includes this one. Its services then run as a part of that project.
func (p *project) isIncluded(projects []*project) bool {
	return slices.ContainsFunc(projects, func(other *project) bool {
		return slices.Contains(other.included, p.path) && !slices.Contains(p.included, other.path)
	})
}

// sharesInclude reports whether two projects both include a file, while neither includes the other.
func (p *project) sharesInclude(other *project, file string) bool {
	return slices.Contains(p.included, file) && slices.Contains(other.included, file) &&
		!slices.Contains(p.included, other.path) && !slices.Contains(other.included, p.path)
}
