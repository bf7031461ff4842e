package topicfiles

import (
	"slices"

	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// settingsByName holds the ConfigMaps or plans that topics refer to.
type settingsByName map[string][]sharedSettings

// sharedSettings is a mapping of settings, and the document that holds it.
type sharedSettings struct {
	yamlnode.Field
	doc *document
}

func (s settingsByName) add(name string, settings sharedSettings) {
	if name != "" {
		s[name] = append(s[name], settings)
	}
}

// resolveShared returns the settings that a reference names, from the nearest file that has them. It also says why
// there may be more. noun is what the tool calls such settings.
func (r *reader) resolveShared(
	byName settingsByName, ref yamlnode.Field, noun string,
) (entries []nodeconfig.Entry, partial string) {
	if ref.Unknown() != "" {
		return nil, "a template chooses the topic's " + noun
	}
	var nearest []sharedSettings
	best := -1
	for _, settings := range byName[ref.Text()] {
		closeness := settings.PathCloseness(ref)
		if closeness > best {
			nearest, best = nil, closeness
		}
		if closeness == best {
			nearest = append(nearest, settings)
		}
	}
	if len(nearest) == 0 {
		return nil, "a " + noun + " that the topic refers to is not among the files"
	}
	// Links can give one file two paths, so compare their targets.
	inSameFile := func(s sharedSettings) bool { return s.doc.target == nearest[0].doc.target }
	if slices.ContainsFunc(nearest, func(s sharedSettings) bool { return !inSameFile(s) || s.Line != nearest[0].Line }) {
		return nil, "a " + noun + " that the topic refers to is declared more than once"
	}
	for _, settings := range byName[ref.Text()] {
		if inSameFile(settings) {
			settings.doc.isUsed = settings.doc.isUsed || settings.Line == nearest[0].Line
			use := format.Use{File: settings.Path(), For: ref.Path()}
			if len(r.Used) == 0 || r.Used[len(r.Used)-1] != use {
				r.Used = append(r.Used, use)
			}
		}
	}
	entries = nearest[0].Entries()
	if file := nearest[0].Path(); file != ref.Path() {
		for i := range entries {
			entries[i].File = file
		}
	}
	return entries, nearest[0].Partial()
}

func indexOf(entries []nodeconfig.Entry, key string) int {
	return slices.IndexFunc(entries, func(e nodeconfig.Entry) bool { return e.Key == key })
}

// mergeUnordered merges two lists of entries when it is not known which takes precedence. A key on which they disagree
// becomes unknown, for the given reason.
func mergeUnordered(entries, more []nodeconfig.Entry, why string) []nodeconfig.Entry {
	for _, e := range more {
		switch i := indexOf(entries, e.Key); {
		case i < 0:
			entries = append(entries, e)
		case entries[i].Value != e.Value || e.Unknown != "":
			entries[i].Value, entries[i].Unknown = "", why
		}
	}
	return entries
}

// markUnknown makes every entry unknown, for when unseen settings may override any of them.
func markUnknown(entries []nodeconfig.Entry, why string) {
	for i := range entries {
		entries[i].Value, entries[i].Unknown = "", why
	}
}
