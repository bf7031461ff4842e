package nodeconfig

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/setting"
)

var inlineComment = regexp.MustCompile(`\s#`)

// Reading is a file as one Kafka release would understand it.
type Reading struct {
	// Given holds the effective lines and, unless the file is partial, the defaults.
	Given   []setting.Given
	Partial string
	// Unconfirmed, if set, says why some of the effective lines may not be in force.
	Unconfirmed string
	Lines       []cluster.Line

	file    *File
	release *catalog.Release
}

// Read reads the file as a release would.
func (f *File) Read(release *catalog.Release) *Reading {
	r := &Reading{Partial: f.Partial, Lines: slices.Clone(f.Lines), file: f, release: release}
	if f.isFragment() {
		r.Partial = cmp.Or(r.Partial, f.Path+" names no node, so it is treated as a partial config")
	}
	final := map[string]Entry{}
	for _, e := range f.Entries {
		final[e.Key] = e
	}
	for _, e := range f.Entries {
		if winner := final[e.Key]; winner != e {
			r.noteRepeated(e, winner)
		} else if key := release.Key(catalog.Broker, e.Key); key != nil {
			r.Given = append(r.Given, r.readKnownKey(e, key))
			r.Unconfirmed = cmp.Or(e.Unconfirmed(f.Path), r.Unconfirmed)
		} else {
			r.readUnknownKey(e)
		}
	}
	r.noteUndeclaredProviders(final)
	r.addDefaults()
	r.validate()
	return r
}

// addDefaults adds what the platform derives and then, unless the file is partial, the image's or platform's defaults
// and Kafka's for the rest.
func (r *Reading) addDefaults() {
	replaced := map[string]bool{}
	for _, e := range r.file.Derived {
		// A derived value ranks as a default, so that any line that sets the key itself wins.
		at := e.At(r.file.Path)
		place := cluster.Place{Source: cluster.FromDefault, Key: e.Key, File: at.File, Line: at.Line}
		r.Given = append(r.Given, e.Given(r.release.Key(catalog.Broker, e.Key), place))
		replaced[e.Key] = true
	}
	if r.Partial != "" {
		return
	}
	for _, e := range r.file.Defaults {
		given := e.Given(r.release.Key(catalog.Broker, e.Key), cluster.Place{Source: cluster.FromDefault, Key: e.Key})
		r.Given = append(r.Given, given)
		replaced[e.Key] = true
	}
	isReplaced := func(g setting.Given) bool { return replaced[g.Key] }
	r.Given = append(r.Given, slices.DeleteFunc(setting.Defaults(r.release), isReplaced)...)
}

// Given converts an entry to its key's type without checking its range. The key is nil if the catalogue lacks it.
func (e Entry) Given(key *catalog.Key, place cluster.Place) setting.Given {
	if e.Unknown != "" {
		return setting.Unknown(place, e.Unknown)
	}
	return setting.FromCluster(key, place, &e.Value)
}

func (r *Reading) place(e Entry) cluster.Place {
	at := e.At(r.file.Path)
	indirect := e.KeyAt.Line > 0 && e.KeyAt != at
	return cluster.Place{Source: cluster.FromFile, Key: e.Key, File: at.File, Line: at.Line, Indirect: indirect}
}

func (r *Reading) note(e Entry, problem cluster.Problem, detail string) *cluster.Line {
	file := e.At(r.file.Path).File
	r.Lines = append(r.Lines, cluster.Line{File: file, Line: e.Line, Key: e.Key, Problem: problem, Detail: detail})
	return &r.Lines[len(r.Lines)-1]
}

func (r *Reading) noteRepeated(e, winner Entry) {
	if e.Unknown != "" || winner.Unknown != "" || !setting.IsKey(e.Key) {
		return
	}
	line := r.note(e, cluster.Repeated, "")
	line.Winner = &cluster.Layer{Place: r.place(winner)}
	line.Harmless = catalog.Trim(e.Value) == catalog.Trim(winner.Value)
}

func (r *Reading) readKnownKey(e Entry, key *catalog.Key) setting.Given {
	place := r.place(e)
	if key.Type == catalog.Password {
		return withheld(place, e)
	}
	if e.Unknown != "" {
		if canBeInvalid(key) {
			r.note(e, cluster.Unresolved, e.Unknown)
		}
		return setting.Unknown(place, e.Unknown)
	}
	value, err := key.Parse(e.Value)
	if err == nil {
		err = key.Check(value)
	}
	if err != nil {
		line := r.note(e, cluster.Invalid, e.Key+" "+err.Error()+likelyCause(e.Value))
		if !setting.HoldsSecret(e.Value) {
			line.Value = cluster.ValueOf(catalog.Trim(e.Value))
		}
		return setting.Unknown(place, "the line that sets it is invalid")
	}
	if setting.HoldsSecret(e.Value) {
		return withheld(place, e)
	}
	if inlineComment.MatchString(e.Value) {
		r.note(e, cluster.Garbled,
			"a # starts a comment only at the start of a line, so Kafka reads this one as part of the value")
	}
	return setting.At(place, value)
}

func withheld(place cluster.Place, e Entry) setting.Given {
	given := setting.Withheld(place)
	given.Secret = e.HoldsSecret()
	return given
}

// canBeInvalid is false for free text, such as a rack's name or a path.
func canBeInvalid(key *catalog.Key) bool {
	isText := key.Type == catalog.String || key.Type == catalog.List
	freeText := isText && len(key.Allowed) == 0 && key.Format == ""
	return !freeText || strings.Contains(key.Name, "listener")
}

func likelyCause(value string) string {
	value = catalog.Trim(value)
	switch {
	case strings.Contains(value, "#"):
		return "; a # starts a comment only at the start of a line"
	case strings.HasPrefix(value, `"`) || strings.HasPrefix(value, "'"):
		return "; quotes are part of the value"
	case strings.ContainsFunc(value, func(r rune) bool { return r > '~' }):
		return "; it holds a character that is not ASCII, such as a no-break space"
	}
	return ""
}

func (r *Reading) readUnknownKey(e Entry) {
	dropValue := r.explainUnknownKey(e.atKey())
	switch {
	case !dropValue && !setting.IsKey(e.Key):
	case setting.IsSecretKey(e.Key):
		r.Given = append(r.Given, withheld(r.place(e), e))
	case dropValue:
	case e.Unknown != "":
		r.Given = append(r.Given, setting.Unknown(r.place(e), e.Unknown))
	default:
		r.Given = append(r.Given, setting.Uncatalogued(r.place(e), e.Value))
	}
}

// explainUnknownKey notes why Kafka ignores a key. It returns false if the document should still keep the value,
// because a plug-in or a user's rule may read it.
func (r *Reading) explainUnknownKey(e Entry) bool {
	if catalog.HasOtherReader(e.Key) {
		return false
	}
	added, removed := catalog.Lifetime(catalog.Broker, e.Key)
	if !removed.IsZero() && !r.release.Version.Before(removed) {
		r.note(e, cluster.Removed, removed.String())
		return true
	}
	if !added.IsZero() {
		r.note(e, cluster.TooNew, added.String())
		return true
	}
	if topicKey := catalog.LatestKey(catalog.Topic, e.Key); topicKey != nil {
		line := r.note(e, cluster.TopicKey, "")
		if len(topicKey.Synonyms) > 0 {
			line.Detail = topicKey.Synonyms[0].Name
		}
		return true
	}
	if catalog.LatestKey(catalog.Client, e.Key) != nil {
		r.note(e, cluster.ClientKey, catalog.BrokerKeyFor(e.Key))
		return false
	}
	if meant := r.release.NearMiss(catalog.Broker, e.Key); meant != "" {
		line := r.note(e, cluster.Misspelt, meant)
		if catalog.UnitsDiffer(e.Key, meant) {
			line.Fix = "rename it to " + meant + ", and convert the value to that unit"
		}
		return true
	}
	if catalog.HasOwnPrefix(e.Key) && setting.IsKey(e.Key) && !r.file.isForVendorBuild() {
		r.note(e, cluster.NoSuchKey, r.release.Version.String())
		return false
	}
	r.explainStrayLine(e)
	return false
}

// explainStrayLine notes text that Java reads as a key and that was never meant as one.
func (r *Reading) explainStrayLine(e Entry) {
	value := catalog.Trim(e.Value)
	switch {
	case e.Key == "--override" || e.Key == "export":
		word := e.Key
		e.Key, _, _ = strings.Cut(value, "=")
		if catalog.LatestKey(catalog.Broker, e.Key) == nil {
			e.Key = ""
		}
		r.note(e, cluster.Garbled,
			word+" belongs on a command line, and in a file Kafka reads it as the key; remove that word")
	case !setting.IsKey(e.Key) && (strings.HasSuffix(value, `"`) || strings.HasSuffix(value, ";")):
		e.Key = ""
		r.note(e, cluster.Garbled, `this looks like the rest of the line above, which needs a \ as its very last character`)
	}
}
