package kustomize

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/kafvet/kafvet/internal/interrupt"
	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/render/yamltree"
	"github.com/kafvet/kafvet/loader/internal/source"
)

const (
	// deadline is long, because the library takes quadratic time: 3,000 resources take over a minute.
	deadline = 10 * time.Minute
	// maxInclusions stops exponential growth: twenty kustomizations that each include the next twice make a million.
	maxInclusions = 10_000
)

// buildMutex serialises builds, because the library keeps the OpenAPI schema in a global variable.
var buildMutex sync.Mutex

// builder copies kustomizations into memory, and builds them there.
type builder struct {
	*graph
	copies map[*kustomization]*memoryCopy
	// nameCount counts the names that have been generated for folders, files and steps.
	nameCount int
}

func newBuilder(g *graph) *builder {
	return &builder{graph: g, copies: map[*kustomization]*memoryCopy{}}
}

func (b *builder) newName() string {
	b.nameCount++
	return fmt.Sprint("n", b.nameCount)
}

// plan is everything that goes into one build.
type plan struct {
	root           *memoryCopy
	kustomizations []*memoryCopy
	// steps are in the order in which they apply.
	steps  []*step
	unread []render.Unread
	errs   []error
	// broken means that an error makes the build impossible.
	broken     bool
	inclusions int
}

// isPartial reports whether something was left out of the build. A patch may have been meant for that.
func (p *plan) isPartial() bool { return len(p.unread)+len(p.errs) > 0 }

// text returns everything that the build reads.
func (p *plan) text() (text []byte) {
	for _, k := range p.kustomizations {
		text = append(text, k.Text...)
	}
	for _, s := range p.steps {
		if s.writes != nil {
			text = append(text, yamltree.Text(s.writes)...)
		}
	}
	return text
}

func (b *builder) plan(root *kustomization) *plan {
	p := &plan{root: b.copyOf(root)}
	p.add(p.root, nil)
	return p
}

// add adds a kustomization and all that it includes. ancestors is the chain of kustomizations that led to it.
func (p *plan) add(k *memoryCopy, ancestors []*memoryCopy) {
	fail := func(err error) {
		p.errs = append(p.errs, err)
		p.broken = true
	}
	p.inclusions++
	switch {
	case p.broken:
		return
	case k.err != nil:
		fail(k.err)
		return
	case slices.Contains(ancestors, k):
		fail(textfile.Errorf(k.Path, 0, "it includes itself through %s", ancestors[len(ancestors)-1].Path))
		return
	case p.inclusions > maxInclusions:
		fail(textfile.Errorf(p.root.Path, 0, "it includes other kustomizations more than 10,000 times"))
		return
	}
	ancestors = append(ancestors, k)
	for _, base := range k.bases {
		p.add(base, ancestors)
	}
	p.steps = append(p.steps, k.sources...)
	for _, component := range k.components {
		p.add(component, ancestors)
	}
	p.steps = append(p.steps, k.changes...)
	if !slices.Contains(p.kustomizations, k) {
		p.kustomizations = append(p.kustomizations, k)
		p.unread = append(p.unread, k.unread...)
		p.errs = append(p.errs, k.errs...)
	}
}

// build returns the resources that Kustomize builds from a plan. Their origins are not yet set.
func (b *builder) build(ctx context.Context, p *plan) ([]*yamltree.Node, error) {
	memory := filesys.MakeFsInMemory()
	for _, k := range p.kustomizations {
		if err := k.writeTo(memory, p.isPartial()); err != nil {
			return nil, err
		}
	}
	limited, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	docs, err := interrupt.Wait(limited, func() ([]*yamltree.Node, error) {
		return runKustomize(memory, "/"+p.root.folder)
	})
	if errors.Is(limited.Err(), context.DeadlineExceeded) {
		return nil, fmt.Errorf("it did not end within %v", deadline)
	}
	return docs, err
}

func runKustomize(memory filesys.FileSystem, folder string) (docs []*yamltree.Node, err error) {
	buildMutex.Lock()
	defer buildMutex.Unlock()
	defer func() {
		if recover() != nil { // the library panics on some malformed patches
			err = errUnexplained
		}
	}()
	if openapi.GetSchemaVersion() == customSchema { // otherwise this build would use the previous build's schema
		openapi.ResetOpenAPI()
	}
	options := &krusty.Options{
		LoadRestrictions: types.LoadRestrictionsRootOnly,
		PluginConfig:     types.DisabledPluginConfig(),
	}
	built, err := krusty.MakeKustomizer(options).Run(memory, folder)
	if err != nil {
		return nil, explainError(err)
	}
	for _, resource := range built.Resources() {
		text, err := resource.MarshalJSON() // as kustomize build does, which settles each value's type
		if err != nil {
			return nil, explainError(err)
		}
		doc, err := yamltree.ParseOne(source.NewFile("", text))
		if err != nil {
			return nil, errUnexplained
		}
		docs = append(docs, doc)
	}
	return docs, nil
}

const customSchema = "using custom schema from file provided"

var errUnexplained = errors.New("run kustomize build to see why")

// knownErrors rewords the library's usual errors. Its own messages have the generated names, and may quote a secret.
var knownErrors = []struct{ phrase, cause string }{
	{"no matches for Id", "a patch is for a resource that is not there"},
	{"already registered id", "two resources have the same kind and name"},
	{"already defined", "a key repeats in a resource or a patch"},
	{"operation does not apply", "a JSON patch names a path that the resource lacks"},
	{"missing value", "a JSON patch names a path that the resource lacks"},
	{"must specify a target", "a JSON patch has no target"},
	{"missing metadata.name", "a resource or a patch has no name"},
	{"missing kind", "a resource or a patch has no kind"},
	{"nothing selected by", "the source of a replacement is not there"},
	{"unable to find field", "the target of a replacement lacks the field"},
	{"does not exist; cannot merge or replace", "a generator merges into a ConfigMap that is not there"},
}

func explainError(err error) error {
	for _, known := range knownErrors {
		if strings.Contains(err.Error(), known.phrase) {
			return fmt.Errorf("%s; kustomize build says more", known.cause)
		}
	}
	return errUnexplained
}
