package clients

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/source"
)

var profileFile = regexp.MustCompile(`^(application|bootstrap)-(.+)$`)

// layer is a document together with the profiles that activate it.
type layer struct {
	document
	// fileProfile is the profile in the file's name, if there is one.
	fileProfile string
	// profiles activate the layer; any one is enough. With none, the layer always applies.
	profiles []string
}

// application holds the layers of the files that Spring reads together, lowest precedence first.
type application []layer

// springSetups returns each application's clients, by default and under each profile that changes them.
func springSetups(files []source.File) (setups []setup, errs []error) {
	// A .properties file overrides YAML, so it comes later.
	rank := func(f source.File) int { return strings.Count(path.Ext(f.Path), "properties") }
	files = slices.SortedStableFunc(slices.Values(files), func(a, b source.File) int {
		return cmp.Compare(rank(a), rank(b))
	})
	applications := map[string]application{}
	for _, file := range files {
		docs, fileErrs := readDocuments(file)
		errs = append(errs, fileErrs...)
		name, profile := strings.TrimSuffix(path.Base(file.Path), path.Ext(file.Path)), ""
		if m := profileFile.FindStringSubmatch(name); m != nil {
			name, profile = m[1], m[2]
		}
		name = path.Join(path.Dir(file.Path), name)
		for _, d := range docs {
			applications[name] = append(applications[name], layer{d, profile, d.profiles(profile)})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(applications)) {
		setups = append(setups, applications[name].setups()...)
	}
	return setups, errs
}

// profiles returns the profiles that activate a document. A condition that is more than a list of names is treated as
// one profile, named after the whole condition.
func (d *document) profiles(fileProfile string) []string {
	var conditions []string
	if fileProfile != "" {
		conditions = append(conditions, fileProfile)
	}
	if e, ok := d.lookup("spring.config.activate.onprofile", "spring.profiles"); ok && e.Value+e.Unknown != "" {
		conditions = append(conditions, cmp.Or(e.Value, "?"))
	}
	if e, ok := d.lookup("spring.config.activate.oncloudplatform"); ok {
		conditions = append(conditions, "on "+e.Value)
	}
	all := strings.Join(slices.Compact(conditions), " & ")
	if strings.ContainsAny(all, "!&($") || strings.HasPrefix(all, "on ") {
		return []string{all}
	}
	return splitProfiles(strings.Join(conditions, ","))
}

func splitProfiles(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == '|' || r == ' ' })
}

func (app application) setups() []setup {
	var profiles []string
	for _, l := range app {
		profiles = append(profiles, l.profiles...)
	}
	slices.Sort(profiles)
	byDefault := app.setupsFor(app.startingProfiles())
	setups := slices.Clone(byDefault)
	for _, profile := range slices.Compact(profiles) {
		for _, s := range app.setupsFor([]string{profile}) {
			s.Profile = profile
			if !slices.ContainsFunc(byDefault, s.duplicates) {
				setups = append(setups, s)
			}
		}
	}
	return setups
}

// startingProfiles returns the profiles that apply when the application is started without any. Spring uses the default
// profiles only if none is active or included.
func (app application) startingProfiles() []string {
	active, known := app.profilesAt("spring.profiles.active", nil)
	included, includedKnown := app.profilesAt("spring.profiles.include", nil)
	if len(active)+len(included) > 0 || !known || !includedKnown {
		return active
	}
	defaults, _ := app.profilesAt("spring.profiles.default", []string{"default"})
	return defaults
}

// profilesAt returns the profiles that a key names in the layers that always apply. known is false if
// the value has a variable.
func (app application) profilesAt(key string, unset []string) (names []string, known bool) {
	for _, l := range slices.Backward(app) {
		switch e, ok := l.lookup(key); {
		case !ok || len(l.profiles) > 0:
		case e.Unknown != "":
			return nil, false
		default:
			return splitProfiles(e.Value), true
		}
	}
	return unset, true
}

// duplicates reports whether a client is the same as another, apart from its profile and position.
func (s setup) duplicates(other setup) bool {
	return s.Kind == other.Kind && s.scope == other.scope && s.Partial == other.Partial &&
		slices.Equal(s.Assignments, other.Assignments) && slices.Equal(s.Secrets, other.Secrets)
}

// setupsFor returns the clients when the given profiles are active. A profile's own file overrides the other files, and
// a later profile's file overrides an earlier one's.
func (app application) setupsFor(active []string) []setup {
	isActive := func(profile string) bool { return slices.Contains(active, profile) }
	layers := slices.DeleteFunc(slices.Clone(app), func(l layer) bool {
		return len(l.profiles) > 0 && !slices.ContainsFunc(l.profiles, isActive)
	})
	rank := func(l layer) int {
		if l.fileProfile == "" {
			return -1
		}
		return max(0, slices.Index(active, l.fileProfile))
	}
	slices.SortStableFunc(layers, func(a, b layer) int { return cmp.Compare(rank(a), rank(b)) })

	var entries []nodeconfig.Entry
	var partial string
	var start cluster.Position // the first Kafka entry of the last layer that has one
	for _, l := range layers {
		own := slices.DeleteFunc(slices.Clone(l.entries), func(e nodeconfig.Entry) bool { return !isKafkaEntry(e) })
		entries = append(entries, own...)
		partial = cmp.Or(partial, l.partial)
		if len(own) > 0 {
			start = own[0].At("")
		}
	}
	if len(entries) == 0 {
		return nil
	}
	var setups []setup
	for _, kind := range kindsAmong(entries, springKind) {
		client := cluster.Client{Kind: kind, File: start.File, Line: start.Line, Secrets: secretsIn(entries)}
		setups = append(setups, newSetup(client, bind(entries, kind), partial))
	}
	if setsStreamsProducer(entries) {
		client := cluster.Client{Kind: cluster.Producer, File: start.File, Line: start.Line, Secrets: secretsIn(entries)}
		s := newSetup(client, streamsProducer(bind(entries, streamsScope)), partial)
		s.scope = streamsScope
		setups = append(setups, s)
	}
	return setups
}
