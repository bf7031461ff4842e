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

// maxIncludes stops includes that multiply.
const maxIncludes = 1000

var (
	includeKey = regexp.MustCompile(`(?m)^["']?include["']?[ \t]*:`)
	topKey     = regexp.MustCompile(`^(include|name|version|services|networks|volumes|configs|secrets|models|x-.*)$`)
	remotePath = regexp.MustCompile(`^([a-z][a-z0-9+.-]*://|git@|github\.com/)`)
	kafkaWord  = regexp.MustCompile(`(?i)kafka|confluent`)
)

// hasInclude reports whether a file is a sound Compose file that includes others.
func hasInclude(file source.File) bool {
	if ext := path.Ext(file.Path); ext != ".yml" && ext != ".yaml" || !bytes.Contains(file.Text, []byte("include")) ||
		!includeKey.Match(file.Text) {
		return false
	}
	docs := yamlnode.ReadLiteral(file.Path, file.Text)
	return len(docs) == 1 && docs[0].Node.Get("include").Items() != nil &&
		!slices.ContainsFunc(docs[0].Node.Members(), func(m yamlnode.Member) bool { return !topKey.MatchString(m.Key) })
}

// readServices returns the services of some files that are laid over one another, and of those that they include.
// Outer are the files that have led here.
func (p *project) readServices(files []string, in *scope, outer []string) (all []*service) {
	for _, file := range files {
		var own []*service
		for _, m := range p.root(file).Get("services").Members() {
			if m.IsMapping() {
				own = addServices(own, []*service{p.newService(layer{origin{file, m.Key}, m.Node, in})}, false)
			}
		}
		for _, item := range p.root(file).Get("include").Items() {
			entry := layer{origin{path: file}, item, in}
			own = addServices(own, p.include(entry, append(slices.Clone(outer), file)), true)
		}
		all = addServices(all, own, false)
	}
	return all
}

// addServices adds services to others. Where two have one name, the added one goes over the other, or under it.
func addServices(services, added []*service, under bool) []*service {
	for _, s := range added {
		at := slices.IndexFunc(services, func(other *service) bool { return other.Name == s.Name })
		if at < 0 {
			services = append(services, s)
			continue
		}
		known := services[at]
		if known.Gap = cmp.Or(known.Gap, s.Gap); under {
			known.layers = slices.Concat(s.layers, known.layers)
		} else {
			known.layers = append(known.layers, s.layers...)
		}
	}
	return services
}

// include returns the services of one entry of an include.
func (p *project) include(entry layer, outer []string) []*service {
	written := list(entry.Get("path"))
	if entry.IsScalar() {
		written = list(entry.Node)
	}
	files, found := p.locateAll(entry, written)
	found = found && len(files) > 0 && !slices.ContainsFunc(files, func(file string) bool { return !p.root(file).Exists() })
	var in *scope
	if found {
		in, found = p.includedScope(entry, path.Dir(files[0]))
	}
	switch {
	case !found:
		p.leaveInclude(entry, written)
	case slices.Contains(outer, files[0]):
		p.errs = append(p.errs, textfile.Errorf(entry.path, entry.Line, "include goes round in a circle"))
	case len(p.included) > maxIncludes:
		p.errs = append(p.errs, textfile.Errorf(entry.path, entry.Line, "include is past the limit of %d files", maxIncludes))
	default:
		p.included = append(p.included, files...)
		return p.readServices(files, in, outer)
	}
	return nil
}

// locateAll resolves some paths. It returns false if one is not in the repository.
func (p *project) locateAll(entry layer, written []yamlnode.Node) (files []string, ok bool) {
	for _, name := range written {
		file, ok := entry.locate(name.Text())
		if !ok || remotePath.MatchString(entry.with(name).value()) || !p.tree.InRepository(file, p.path) {
			return nil, false
		}
		files = append(files, file)
	}
	return files, true
}

// includedScope returns the scope of an included file that is in a folder. It returns false if that cannot be known.
func (p *project) includedScope(entry layer, folder string) (*scope, bool) {
	folders, ok := p.locateAll(entry, list(entry.Get("project_directory")))
	if !ok {
		return nil, false
	}
	if len(folders) > 0 {
		folder = folders[0]
	}
	written := list(entry.Get("env_file"))
	if len(written) == 0 {
		return p.withDotenv(entry.scope, folder), true
	}
	paths, ok := p.locateAll(entry, slices.DeleteFunc(written, func(n yamlnode.Node) bool { return n.Text() == "/dev/null" }))
	var files []source.File
	for _, name := range paths {
		file, err := p.tree.ReadFile(name)
		files, ok = append(files, file), ok && err == nil
	}
	return entry.withEnv(folder, files...), ok
}

// leaveInclude records an entry of an include that cannot be followed.
func (p *project) leaveInclude(entry layer, written []yamlnode.Node) {
	var text []string
	what := "it includes a file that is not in the repository or cannot be read"
	for _, name := range written {
		if text = append(text, entry.with(name).value()); remotePath.MatchString(entry.with(name).value()) {
			what = "it includes a remote file, which kafvet does not fetch"
		}
	}
	p.unread = append(p.unread, format.Unread{
		File: entry.path, Line: entry.Line, Text: []byte(strings.Join(text, "\n")),
		Reason: what + "; check the output of docker compose config",
	})
}

// leaveKafkaIncludes lists the unread includes of a project with no node, if their names show Kafka.
func (p *project) leaveKafkaIncludes(result *format.Result) {
	for _, unread := range p.unread {
		if kafkaWord.Match(unread.Text) {
			result.Unread = append(result.Unread, unread)
		}
	}
}

// isIncluded reports whether another project includes this one, and so is where it runs.
func (p *project) isIncluded(projects []*project) bool {
	return slices.ContainsFunc(projects, func(other *project) bool {
		return slices.Contains(other.included, p.path) && !slices.Contains(p.included, other.path)
	})
}

// shares reports whether two projects both include a file, and neither the other.
func (p *project) shares(other *project, file string) bool {
	return slices.Contains(p.included, file) && slices.Contains(other.included, file) &&
		!slices.Contains(p.included, other.path) && !slices.Contains(other.included, p.path)
}
