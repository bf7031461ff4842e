package terraform

import (
	"maps"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// evaluation is the state of one pass over a root module.
type evaluation struct {
	*reader
	root      *module
	pass      pass
	instances int
	// limitReported means that the meter has stopped an expression, and that the error has been recorded.
	limitReported bool
	resources     []resource
	// accessAndDeployments are the resources of the [accessPass]. [reader.evaluate] adds them after both passes.
	accessAndDeployments []resource
	moves                []move
	// allProviders are the provider configurations of all the modules that were run.
	allProviders []provider
	// used holds the files of the modules that were run, and those that their functions read.
	used map[string]bool
	// variables holds the root module's variables that were looked up.
	variables map[string]bool
	// unset are the looked-up variables that have no value.
	unset []string
	// tfvars are the values from all the tfvars files that apply. brokenVars means that one of the files cannot be
	// parsed, so any variable may have been set.
	tfvars     hclsyntax.Attributes
	brokenVars bool
}

// runPass evaluates the resources that a pass reads.
func (r *reader) runPass(p pass, root *module, varsFiles []string) *evaluation {
	ev := &evaluation{
		reader: r, root: root, pass: p, used: map[string]bool{}, variables: map[string]bool{},
		tfvars: maps.Clone(root.tfvars), brokenVars: root.brokenVars,
	}
	for _, name := range varsFiles {
		f := r.varsFile(name)
		maps.Copy(ev.tfvars, f.attributes)
		ev.used[name] = true
		if f.err != nil {
			r.fail(f.err)
			ev.brokenVars = true
		}
	}
	r.meter = meter{}
	(&scope{evaluation: ev, module: root}).initialize().run()
	for i := range ev.resources {
		ev.resources[i].owner = originalAddress(ev.resources[i].address, ev.moves)
	}
	return ev
}

// reportLimit reports the first expression that the meter stops.
func (ev *evaluation) reportLimit(at place) {
	if !ev.limitReported {
		ev.limitReported = true
		limit := ev.meter.exceeded
		ev.fail(at.errorf("the expression is past the limit of %s, so no more of the module is evaluated", limit))
	}
}

func (s *scope) run() {
	s.fail(s.module.errs...)
	for _, file := range s.module.files {
		s.used[file] = true
	}
	for _, mv := range s.module.moves {
		s.moves = append(s.moves, move{s.prefix + mv.from, s.prefix + mv.to})
	}
	s.configureProviders()
	for _, block := range s.module.resources {
		kind := block.Labels[0]
		names, lifecycle := s.pass.arguments(kind), lifecycleOf(block)
		if names == nil {
			continue
		}
		for _, in := range s.expand(block) {
			fields := in.env.body(block.Body, names)
			fields.place = in.site
			s.resources = append(s.resources, resource{
				kind:          kind,
				address:       s.prefix + kind + "." + block.Labels[1] + in.subscript,
				alias:         strings.TrimPrefix(path.Ext(addressIn(block.Body, "provider")), "."),
				provider:      s.providerOf(block, in),
				node:          fields,
				block:         placeOf(block.TypeRange),
				isContextOnly: s.module.contextFiles[block.TypeRange.Filename],
				lifecycle:     lifecycle,
				unexpanded:    in.unexpanded || s.unexpandedCall,
			})
		}
	}
	for _, b := range s.module.publicCalls {
		s.callPublic(b)
	}
	for _, c := range s.module.calls {
		s.runCall(c)
	}
}

func (s *scope) runCall(c call) {
	called := s.reader.module(c.dir)
	if c.Block == nil || !s.shouldEnter(called) {
		return
	}
	if s.isWithin(called) {
		s.fail(placeOf(c.TypeRange).errorf("the module calls itself"))
		return
	}
	for _, in := range s.expand(c.Block) {
		s.newCallScope(called, c.Block, in).run()
	}
}

// isWithin reports whether the scope, or one of its callers, is an instance of m.
func (s *scope) isWithin(m *module) bool {
	return s != nil && (s.module.dir == m.dir || s.caller.isWithin(m))
}

// newCallScope returns the scope of an instance of a module block.
func (s *scope) newCallScope(called *module, block *hclsyntax.Block, in instance) *scope {
	args := map[string]term{}
	for name, a := range block.Body.Attributes {
		args[name] = in.env.attribute(a)
	}
	inner := &scope{
		evaluation:      s.evaluation,
		module:          called,
		prefix:          s.prefix + "module." + block.Labels[0] + in.subscript + ".",
		caller:          s,
		args:            args,
		site:            in.site,
		passedProviders: in.env.passedProviders(block),
		unexpandedCall:  s.unexpandedCall || in.unexpanded,
	}
	return inner.initialize()
}
