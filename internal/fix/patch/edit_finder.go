package patch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/internal/fix"
	"github.com/kafvet/kafvet/internal/fix/edit"
)

// editFinder works out the edits of files that carry out a change.
type editFinder struct {
	*planner
	byCluster []holders
}

func (p *planner) newEditFinder() *editFinder {
	finder := &editFinder{planner: p}
	for _, c := range p.loaded.Clusters {
		finder.byCluster = append(finder.byCluster, holdersOf(c.Document))
	}
	return finder
}

// findEdits gives a candidate its edits.
func (p *editFinder) findEdits(c *candidate) error {
	done := map[string]bool{} // the topics that inherit a default all ask for the same change
	for _, g := range c.goals {
		if err := checkEditable(g.Remedy); err != nil {
			return err
		}
		if g.Remedy.Rename != "" {
			e, err := p.rename(g)
			if err != nil {
				return err
			}
			c.edits = append(c.edits, e)
		}
		changes := slices.DeleteFunc(slices.Clone(g.Remedy.Changes), func(change fix.Change) bool {
			id := change.Resource.String() + " " + change.Key
			repeated := done[id]
			done[id] = true
			return repeated
		})
		if reason := p.limits[g.cluster].whyNotChange(p.byCluster[g.cluster], changes); reason != "" {
			return errors.New(reason)
		}
		edits, err := p.editsFor(p.byCluster[g.cluster], changes)
		if err != nil {
			return err
		}
		c.edits = append(c.edits, edits...)
	}
	c.edits = edit.Sorted(c.edits)
	if !new(editSet).add(c.edits) {
		return errors.New("the nodes share a line, and need different edits of it")
	}
	for _, e := range c.edits {
		if err := p.files.checkDiffHidesSecrets(e); p.HideSecrets && err != nil {
			return err
		}
	}
	return nil
}

func (p *editFinder) rename(g goal) (e edit.Edit, err error) {
	file, err := p.files.parse(g.At.File)
	if err != nil {
		return e, err
	}
	for _, h := range p.byCluster[g.cluster][g.Resource].spellings() {
		old, _ := h.spell(g.Key, "")
		renamed, _ := h.spell(g.Remedy.Rename, "")
		if e, err = file.Rename(g.At.Line, old.Key, renamed.Key); err == nil {
			break
		}
	}
	return e, inFile(g.At.File, err)
}

// editsFor returns edits that replace the values which the files already give, and add the settings which they lack.
func (p *editFinder) editsFor(all holders, changes []fix.Change) (edits []edit.Edit, err error) {
	var lacking []cluster.Resource
	missing := map[cluster.Resource][]fix.Change{}
	for _, c := range changes {
		h := all[c.Resource]
		if origin := h.origins[holderKey(c)]; !isInFile(origin) {
			if missing[c.Resource] == nil {
				lacking = append(lacking, c.Resource)
			}
			missing[c.Resource] = append(missing[c.Resource], c)
			continue
		}
		set, err := p.set(h, holderKey(c), c.Value)
		if err != nil {
			return nil, err
		}
		edits = append(edits, set...)
	}
	for _, resource := range lacking {
		e, err := p.add(all[resource], missing[resource])
		if err != nil {
			return nil, err
		}
		edits = append(edits, e)
	}
	return edits, nil
}

func isInFile(origin cluster.Origin) bool {
	return origin.File != "" && origin.Line > 0 && origin.Source != cluster.FromDefault
}

// set changes the line that gives a value. It also changes the lines that repeat the value, so that they still agree.
func (p *editFinder) set(h holder, key string, value cluster.Value) (edits []edit.Edit, err error) {
	written := cluster.Layer{Place: h.origins[key].Place, Value: h.origins[key].Written}
	if written.Value.IsZero() {
		written.Value = h.config[key]
	}
	key = cmp.Or(written.Key, key)
	text, err := inUnitOf(key, value)
	if err != nil {
		return nil, err
	}
	old, _ := h.spell(key, written.Value.String())
	wanted, _ := h.spell(key, text)
	lines := []cluster.Position{{File: written.File, Line: written.Line}}
	for _, repeat := range h.repeats {
		if repeat.Key == key {
			lines = append(lines, cluster.Position{File: repeat.File, Line: repeat.Line})
		}
	}
	for _, at := range lines {
		e, err := p.setAt(at, old, wanted.Value)
		if err != nil {
			return nil, err
		}
		edits = append(edits, e)
	}
	return edits, nil
}

// setAt changes the value on a line. If the line only refers to a Terraform variable or local, it changes the module's
// definition of that.
func (p *editFinder) setAt(at cluster.Position, old edit.Setting, value string) (edit.Edit, error) {
	file, err := p.files.parse(at.File)
	if err != nil {
		return edit.Edit{}, err
	}
	if reference := file.Reference(at.Line, old.Key); reference != "" {
		for _, name := range moduleFiles(at.File) {
			if other, err := p.files.parse(name); err == nil && other.Definition(reference) > 0 {
				file, at = other, cluster.Position{File: name, Line: other.Definition(reference)}
			}
		}
	}
	e, err := file.Set(at.Line, old, value)
	return e, inFile(at.File, err)
}

// moduleFiles returns the files in the same folder as file that have the same extension.
func moduleFiles(file string) (names []string) {
	entries, _ := os.ReadDir(path.Dir(file)) // the loader has read the same folder
	for _, entry := range entries {
		if path.Ext(entry.Name()) == path.Ext(file) {
			names = append(names, path.Join(path.Dir(file), entry.Name()))
		}
	}
	return names
}

// inUnitOf returns a value in the unit of the synonym that gives it, such as log.retention.hours.
func inUnitOf(synonym string, value cluster.Value) (string, error) {
	n, _ := value.Int()
	for _, s := range catalog.Synonyms(catalog.PreferredSynonym(synonym)) {
		switch {
		case s.Name != synonym || n <= 0:
		case n%s.Scale != 0:
			return "", fmt.Errorf("the value is not a whole number in the unit of %s", synonym)
		default:
			return strconv.FormatInt(n/s.Scale, 10), nil
		}
	}
	return value.String(), nil
}

// add puts new settings beside the holder's others, or in its declaration. It prefers the file that declares it.
func (p *editFinder) add(h holder, changes []fix.Change) (edit.Edit, error) {
	own, elsewhere := h.neighbours()
	if e, ok := p.addBeside(h, own, changes); ok {
		return e, nil
	}
	e, err := p.addToDeclaration(h, changes)
	if err != nil {
		if e, ok := p.addBeside(h, elsewhere, changes); ok {
			return e, nil
		}
	}
	return e, err
}

func (p *editFinder) addBeside(h holder, neighbours []cluster.Place, changes []fix.Change) (edit.Edit, bool) {
	for _, place := range neighbours {
		for _, h := range h.spellings() {
			file, fileErr := p.files.parse(place.File)
			settings, err := h.spellAll(changes)
			if fileErr != nil || err != nil {
				continue
			}
			neighbour, _ := h.spell(place.Key, "")
			if e, err := file.AddBeside(place.Line, neighbour.Key, settings); err == nil {
				return e, true
			}
		}
	}
	return edit.Edit{}, false
}

func (p *editFinder) addToDeclaration(h holder, changes []fix.Change) (edit.Edit, error) {
	settings, err := h.spellAll(changes)
	if err != nil {
		return edit.Edit{}, err
	}
	file, err := p.files.parse(h.declared.File)
	if err != nil {
		return edit.Edit{}, err
	}
	e, err := file.AddTo(h.declared.Line, settings)
	return e, inFile(h.declared.File, err)
}

func inFile(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}
