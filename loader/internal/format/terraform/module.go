package terraform

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// module is a folder's files, parsed.
type module struct {
	dir string
	// sources are all the module's files. files are the paths of the ones that were parsed.
	sources []source.File
	files   []string
	// replaced are the .tf files that OpenTofu skips in favour of a .tofu file.
	replaced []source.File
	// kafkaFiles are the files, broken or not, that have a Kafka resource or call a public or missing Kafka module.
	kafkaFiles []string
	blocks     map[string]*hclsyntax.Block // by type and labels, as in "variable.size"
	resources  []*hclsyntax.Block
	calls      []call
	// publicCalls are the module blocks that call a [publicModule].
	publicCalls []*hclsyntax.Block
	providers   map[string]*hclsyntax.Block // by reference, as in "kafka.eu"
	moves       []move
	removed     []*hclsyntax.Block
	locals      map[string]*hclsyntax.Attribute
	tfvars      hclsyntax.Attributes
	// brokenVars means that a tfvars file cannot be parsed, so any variable may have been set.
	brokenVars bool
	errs       []error
	// contextFiles are the files that were not given. They are read only because the given files may refer to them.
	contextFiles map[string]bool
}

// call is a module block whose source is a local folder.
type call struct {
	// Block is nil if the file cannot be parsed, and the call was only guessed from its text.
	*hclsyntax.Block
	file, dir string
}

var (
	localSource  = regexp.MustCompile(`source"?\s*[=:]\s*"(\.\.?/[^"\n]*)`)
	publicSource = regexp.MustCompile(`(?i)msk-(apache-)?kafka-cluster`)
)

// name returns a name that no other module has.
func (m *module) name() string {
	if m.dir == "." {
		return "root-module"
	}
	return m.dir
}

// module returns the module in a folder. It is not parsed if it cannot have anything to do with Kafka.
func (r *reader) module(dir string) *module {
	if m, ok := r.modules[dir]; ok {
		return m
	}
	m := &module{
		dir: dir, blocks: map[string]*hclsyntax.Block{}, providers: map[string]*hclsyntax.Block{},
		locals: hclsyntax.Attributes{}, tfvars: hclsyntax.Attributes{},
	}
	r.modules[dir] = m
	m.sources, m.replaced = splitReplaced(r.moduleFiles(m))
	for _, f := range m.sources {
		if !isVars(f.Path) && hasJudgedResource(f) {
			m.kafkaFiles = append(m.kafkaFiles, f.Path)
		}
	}
	mayMatter := func(f source.File) bool { return localSource.Match(f.Text) || mayCallPublic(f) || mayRemove(f) }
	if m.kafkaFiles == nil && !slices.ContainsFunc(m.sources, mayMatter) {
		return m
	}
	m.parseAll(r)
	for _, key := range slices.Sorted(maps.Keys(m.blocks)) {
		if b := m.blocks[key]; localSourceOf(b) != "" && dir != stdin {
			m.calls = append(m.calls, call{b, b.TypeRange.Filename, r.joinPath(dir, localSourceOf(b))})
		} else if publicModuleOf(b) != nil {
			m.publicCalls = append(m.publicCalls, b)
			m.kafkaFiles = append(m.kafkaFiles, b.TypeRange.Filename)
		}
	}
	r.checkCalls(m)
	return m
}

func hasJudgedResource(f source.File) bool {
	if isJSON(f.Path) {
		return judgedKey.Match(f.Text)
	}
	return judgedBlock.Match(f.Text)
}

func mayRemove(f source.File) bool {
	return bytes.Contains(f.Text, []byte("removed")) && removedBlock.Match(f.Text)
}

func mayCallPublic(f source.File) bool {
	return bytes.Contains(f.Text, []byte("kafka-cluster")) && publicSource.Match(f.Text)
}

// parseAll parses the module's files, if they have not been parsed yet.
func (m *module) parseAll(r *reader) {
	if m.files != nil {
		return
	}
	for _, f := range m.sources {
		if isAutoLoaded(f.Path) {
			m.parse(f, r)
		}
	}
}

func (m *module) parse(f source.File, r *reader) {
	vars := isVars(f.Path)
	m.files = append(m.files, f.Path)
	body, err := parseBody(f)
	if err != nil {
		m.errs = append(m.errs, err)
		m.brokenVars = m.brokenVars || vars
		for _, source := range localSource.FindAllSubmatch(f.Text, -1) {
			m.calls = append(m.calls, call{file: f.Path, dir: r.joinPath(m.dir, string(source[1]))})
		}
		if mayCallPublic(f) {
			m.kafkaFiles = append(m.kafkaFiles, f.Path)
		}
		return
	}
	r.meter.instrument(body)
	for _, waiver := range format.WaiversIn(f) {
		r.waived[place{f.Path, waiver.Above}] = true
	}
	if vars {
		maps.Copy(m.tfvars, body.Attributes)
	}
	for _, b := range body.Blocks {
		m.add(b)
	}
}

// parseBody parses a module's file or a tfvars file, in either syntax.
func parseBody(f source.File) (*hclsyntax.Body, error) {
	text := f.Text
	if nestsTooDeep(text) || chainsTooLong(text) {
		return nil, place{f.Path, 1}.errorf("the file nests past the limit of %d levels", maxNesting)
	}
	if isJSON(f.Path) {
		body, diags := parseJSON(text, f.Path)
		return body, syntaxError(f.Path, diags)
	}
	file, diags := hclsyntax.ParseConfig(text, f.Path, hcl.InitialPos)
	if isVars(f.Path) && !diags.HasErrors() {
		_, diags = file.Body.JustAttributes()
	}
	body, _ := file.Body.(*hclsyntax.Body)
	return body, syntaxError(f.Path, diags)
}

// syntaxError returns the first error without its detail, which may quote the file.
func syntaxError(file string, diags hcl.Diagnostics) error {
	if !diags.HasErrors() {
		return nil
	}
	at := place{file, 1}
	if diags[0].Subject != nil {
		at = placeOf(*diags[0].Subject)
	}
	return at.errorf("not valid Terraform: %s", diags[0].Summary)
}

func (m *module) add(b *hclsyntax.Block) {
	key := strings.Join(append([]string{b.Type}, b.Labels...), ".")
	if alias := b.Body.Attributes["alias"]; b.Type == "provider" && alias != nil {
		key += "." + literal(alias.Expr)
	}
	switch earlier := m.blocks[key]; {
	case b.Type == "locals":
		maps.Copy(m.locals, b.Body.Attributes)
	case b.Type == "moved":
		m.addMove(b.Body)
	case b.Type == "removed":
		m.removed = append(m.removed, b)
	case earlier != nil && precedence(b.TypeRange.Filename) > 0:
		override(earlier.Body, b.Body)
	case b.Type == "resource" && len(b.Labels) == 2 && evaluatedArguments[b.Labels[0]] != nil:
		m.resources = append(m.resources, b)
		m.blocks[key] = b
	case b.Type == "provider" && len(b.Labels) == 1:
		m.providers[strings.TrimPrefix(key, "provider.")] = b
		m.blocks[key] = b
	case len(b.Labels) == 1:
		m.blocks[key] = b
	}
}

// override merges a block of an override file into body. An attribute replaces the attribute of its name, and a nested
// block replaces all the blocks of its type.
func override(body, with *hclsyntax.Body) {
	maps.Copy(body.Attributes, with.Attributes)
	isReplaced := func(old *hclsyntax.Block) bool {
		return slices.ContainsFunc(with.Blocks, func(b *hclsyntax.Block) bool { return blockType(b) == blockType(old) })
	}
	body.Blocks = append(slices.DeleteFunc(body.Blocks, isReplaced), with.Blocks...)
}

func placeOf(r hcl.Range) place { return place{r.Filename, r.Start.Line} }
