package terraform

// output returns the binding of a reference such as module.defaults.replicas. The value is known only if the module is
// local, the call has no count or for_each, and the files alone determine it.
func (s *scope) output(call, name string) *binding {
	ref := "module." + call + "." + name
	return s.cached(ref, func() *binding {
		unknown := s.unresolved(ref)
		inner := s.outputScope(call)
		if inner == nil || inner.module.blocks["output."+name] == nil {
			return unknown
		}
		attributes := inner.module.blocks["output."+name].Body.Attributes
		sensitive := attributes["sensitive"]
		mayBeSensitive := sensitive != nil && literal(sensitive.Expr) != "false"
		if attributes["value"] == nil || mayBeSensitive {
			return unknown
		}
		b := bind(inner.env.attribute(attributes["value"]))
		if !b.value.IsKnown() {
			return unknown
		}
		for _, file := range inner.module.files {
			s.used[file] = true
		}
		return b
	})
}

// outputScope returns the scope in which to evaluate a local module's outputs, or nil unless the call has one instance.
func (s *scope) outputScope(label string) *scope {
	if inner, ok := s.outputScopes[label]; ok {
		return inner
	}
	s.outputScopes[label] = nil
	block := s.module.blocks["module."+label]
	if block == nil || localSourceOf(block) == "" || s.module.dir == stdin {
		return nil
	}
	if block.Body.Attributes["count"] != nil || block.Body.Attributes["for_each"] != nil {
		return nil
	}
	called := s.reader.module(s.joinPath(s.module.dir, localSourceOf(block)))
	called.parseAll(s.reader)
	if len(called.errs) > 0 || s.isWithin(called) {
		return nil
	}
	for _, in := range s.expand(block) {
		s.outputScopes[label] = s.newCallScope(called, block, in)
		s.outputScopes[label].onlyOutputs = true
	}
	return s.outputScopes[label]
}
