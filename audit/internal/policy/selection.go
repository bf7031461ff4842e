package policy

// A selection is the part of a value that some rules can read. Only that part is converted for them.
// A nil selection is nothing, and an empty one is only whether the value is there.
type selection struct {
	// whole means all of the value, whatever the other fields say.
	whole bool
	// named are the members that are read by name, and each is what is read of every member.
	named map[string]*selection
	each  *selection
	// iterated means that a rule loops over the members or indexes them itself, and not only through a search.
	iterated bool
}

var everything = &selection{whole: true}

// member returns what is read of the member with a name.
func (s *selection) member(name string) *selection {
	if s == nil || s.whole {
		return s
	}
	if named := s.named[name]; named != nil {
		return named
	}
	return s.each
}

// item returns what is read of a list's items.
func (s *selection) item() *selection {
	if s == nil || s.whole {
		return s
	}
	return s.each
}

// withoutItemsOf returns a copy that selects none of a member's items, only whether the member is there.
func (s *selection) withoutItemsOf(name string) *selection {
	rest := union(s)
	rest.addMember(name).each = nil
	return rest
}

// addMember selects the member with a name, and returns its selection.
func (s *selection) addMember(name string) *selection {
	if s.named == nil {
		s.named = map[string]*selection{}
	}
	if s.named[name] == nil {
		s.named[name] = &selection{}
	}
	return s.named[name]
}

// addEach selects every member, and returns their selection.
func (s *selection) addEach() *selection {
	if s.each == nil {
		s.each = &selection{}
	}
	return s.each
}

// union returns everything that any of the selections has.
// In the result, a named member also includes what is read of every member.
func union(selections ...*selection) *selection {
	var each []*selection
	named := map[string][]*selection{}
	found, iterated := false, false
	for _, s := range selections {
		if s == nil {
			continue
		}
		if s.whole {
			return everything
		}
		each = append(each, s.each)
		found = true
		iterated = iterated || s.iterated
		for name, member := range s.named {
			named[name] = append(named[name], member)
		}
	}
	if !found {
		return nil
	}
	all := &selection{named: make(map[string]*selection, len(named)), each: union(each...), iterated: iterated}
	for name, members := range named {
		all.named[name] = union(append(members, all.each)...)
	}
	return all
}
