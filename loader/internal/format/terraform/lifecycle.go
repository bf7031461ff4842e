package terraform

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kafvet/kafvet/loader/internal/format"
)

// protectionArguments gives, by resource type, the argument that makes the platform or its provider refuse a deletion.
var protectionArguments = map[string]string{
	aivenService:     "termination_protection",
	aivenTopic:       "termination_protection",
	confluentCluster: "deletion_protection",
}

var (
	removedBlock = regexp.MustCompile(lineStart + `removed[ \t]*\{|"removed"\s*:`)
	// blockIndexes matches the indexes of blocks in a path, in the current syntax and in that of Terraform 0.11.
	blockIndexes = regexp.MustCompile(`\[\d+\]|\.\d+\b`)
)

// lifecycle is what the lifecycle block of a resource says.
type lifecycle struct {
	preventDestroy bool
	// ignored are the paths in ignore_changes, with no indexes.
	ignored []string
}

// lifecycleArgument returns an argument of a block's lifecycle, or nil.
func lifecycleArgument(block *hclsyntax.Block, name string) hclsyntax.Expression {
	for _, b := range block.Body.Blocks {
		if a := b.Body.Attributes[name]; b.Type == "lifecycle" && a != nil {
			return a.Expr
		}
	}
	return nil
}

func lifecycleOf(block *hclsyntax.Block) (l lifecycle) {
	if expr := lifecycleArgument(block, "prevent_destroy"); expr != nil {
		l.preventDestroy = literal(expr) == "true"
	}
	if expr := lifecycleArgument(block, "ignore_changes"); expr != nil {
		paths, diags := hcl.ExprList(expr)
		if diags.HasErrors() {
			paths = []hcl.Expression{expr}
		}
		for _, path := range paths {
			l.ignored = append(l.ignored, blockIndexes.ReplaceAllString(cmp.Or(address(path), literal(path)), ""))
		}
	}
	return l
}

// ignores reports whether ignore_changes covers a path.
func (l lifecycle) ignores(path string) bool {
	return slices.ContainsFunc(l.ignored, func(outer string) bool {
		return outer == "all" || withinAddress(path, outer)
	})
}

// protectedBy returns the setting that would stop the resource's deletion. The platform's own protection comes first,
// because it still holds after the block is removed.
func (r resource) protectedBy() string {
	switch argument := protectionArguments[r.kind]; {
	case argument != "" && r.get(argument).known() == "true":
		return argument
	case r.preventDestroy:
		return format.PreventDestroy
	}
	return ""
}

func (r resource) instanceOf() *format.Instance {
	return &format.Instance{
		Owner: r.owner, Address: r.address, Block: subscripts.ReplaceAllString(r.address, ""),
		Servers: r.provider.serverList(), KeepsSettings: r.kind == aivenTopic, IgnoresCount: r.ignores(brokerCountPath),
	}
}

// forgets reports whether a removed block leaves its resources in place. Without a destroy argument, Terraform destroys
// them and OpenTofu does not, so they are then safe only in a .tofu file, which Terraform does not read.
func forgets(removed *hclsyntax.Block) bool {
	if expr := lifecycleArgument(removed, "destroy"); expr != nil {
		return literal(expr) == "false"
	}
	return extension(removed.TypeRange.Filename) == ".tofu"
}

// recordLifecycle adds to the result, and returns, what the module in dir and the modules that it calls say about
// destroying resources.
func (r *reader) recordLifecycle(dir string) *format.Lifecycle {
	if l := r.result.Lifecycles[dir]; l != nil {
		return l
	}
	m, l := r.module(dir), &format.Lifecycle{Calls: map[string]*format.Lifecycle{}}
	r.result.Lifecycles[dir] = l
	for _, b := range m.removed {
		if from := addressIn(b.Body, "from"); from != "" && forgets(b) {
			l.Forgotten = append(l.Forgotten, from, originalAddress(from, m.moves))
		}
	}
	for _, b := range m.resources {
		if lifecycleOf(b).preventDestroy {
			l.Protected = append(l.Protected, strings.Join(b.Labels, "."))
		}
	}
	for _, c := range m.calls {
		if c.Block != nil {
			l.Calls[c.Labels[0]] = r.recordLifecycle(c.dir)
		}
	}
	return l
}
