// Package catalog knows Kafka's broker and topic keys, release by release:
// their types, defaults, valid values and synonyms.
package catalog

import (
	_ "embed"
	"encoding/json"
	"maps"
	"slices"
	"sync"
)

//go:generate go run ./gen

//go:embed keys.json
var keysJSON []byte

// Scope says what a key configures.
type Scope string

// The scopes. Controllers take the brokers' keys.
const (
	Broker Scope = "broker"
	Topic  Scope = "topic"
	// Client holds the producer and consumer keys that brokers do not have. Only their names are known.
	Client Scope = "client"
	// PlugIn holds class names instead of keys: the plug-ins that ship with Kafka and that a config may name.
	PlugIn Scope = "plug-in"
)

// Type is a ConfigDef type.
type Type string

// The types.
const (
	Boolean  Type = "boolean"
	Short    Type = "short"
	Int      Type = "int"
	Long     Type = "long"
	Double   Type = "double"
	String   Type = "string"
	Class    Type = "class"
	List     Type = "list"
	Password Type = "password"
)

// Key is one definition of a key, as Kafka's ConfigDef has it.
type Key struct {
	Scope    Scope   `json:"scope"`
	Name     string  `json:"name"`
	First    Version `json:"first"` // the first and the last release with this definition
	Last     Version `json:"last"`
	Type     Type    `json:"type,omitempty"`
	Default  *string `json:"default,omitempty"` // nil where Kafka's is null
	Required bool    `json:"required,omitempty"`

	Min      string   `json:"min,omitempty"`
	Max      string   `json:"max,omitempty"`
	Allowed  []string `json:"allowed,omitempty"` // for a number, values accepted outside its range
	AnyCase  bool     `json:"any_case,omitempty"`
	NonEmpty bool     `json:"non_empty,omitempty"`
	NoBlanks bool     `json:"no_blanks,omitempty"` // a list takes no empty item
	Distinct bool     `json:"distinct,omitempty"`  // a list drops repeated items
	Format   string   `json:"format,omitempty"`
	// LooseHosts means that an address may have any text before its HOST:PORT, which Kafka then skips.
	LooseHosts bool `json:"loose_hosts,omitempty"`

	Internal bool `json:"internal,omitempty"` // DescribeConfigs leaves it out
	Dynamic  bool `json:"dynamic,omitempty"`  // kafka-configs.sh can change it on a running broker
	Client   bool `json:"client,omitempty"`   // producers or consumers have a key of this name too

	// Synonyms are the broker keys from which a topic key inherits, highest precedence first.
	Synonyms []Synonym `json:"synonyms,omitempty"`
}

// Synonym is another key for the same setting. Multiplying its value by Scale gives the setting's value.
type Synonym struct {
	Name  string `json:"name"`
	Scale int64  `json:"scale"`
}

// definitions holds each key's definitions, oldest first.
var definitions = sync.OnceValue(func() map[Scope]map[string][]*Key {
	var keys []*Key
	if err := json.Unmarshal(keysJSON, &keys); err != nil {
		panic("catalog: keys.json: " + err.Error())
	}
	all := map[Scope]map[string][]*Key{Broker: {}, Topic: {}, Client: {}, PlugIn: {}}
	for _, key := range keys {
		all[key.Scope][key.Name] = append(all[key.Scope][key.Name], key)
	}
	return all
})

// sortedNames holds the names of the keys of all releases, by scope.
var sortedNames = sync.OnceValue(func() map[Scope][]string {
	names := map[Scope][]string{}
	for scope, keys := range definitions() {
		names[scope] = slices.Sorted(maps.Keys(keys))
	}
	return names
})

// Release is the keys of one minor release.
type Release struct{ Version Version }

// Releases returns the catalogued releases, oldest first.
var Releases = sync.OnceValue(func() []*Release {
	versions := map[Version]bool{}
	for _, keys := range definitions()[Broker] {
		for _, key := range keys {
			versions[key.First], versions[key.Last] = true, true
		}
	}
	var releases []*Release
	for _, version := range slices.SortedFunc(maps.Keys(versions), Version.Compare) {
		releases = append(releases, &Release{version})
	}
	return releases
})

// Recent returns the releases from 3.9, the last with ZooKeeper, oldest first. An input that does not name its release
// is assumed to be one of these. Older releases validate less, so they would excuse an invalid or obsolete key.
func Recent() []*Release { return Releases()[slices.Index(Releases(), For(Version{3, 9})):] }

// Newest returns the latest catalogued release.
func Newest() *Release { return Releases()[len(Releases())-1] }

// For returns a version's release, or the nearest one if the version is outside the catalogue.
func For(version Version) *Release {
	for _, release := range Releases() {
		if !release.Version.Before(version) {
			return release
		}
	}
	return Newest()
}

// Key returns the release's definition of a key, or nil.
func (r *Release) Key(scope Scope, name string) *Key {
	for _, key := range definitions()[scope][name] {
		if !r.Version.Before(key.First) && !key.Last.Before(r.Version) {
			return key
		}
	}
	return nil
}

// Names returns the release's keys, sorted.
func (r *Release) Names(scope Scope) []string {
	isMissing := func(name string) bool { return r.Key(scope, name) == nil }
	return slices.DeleteFunc(slices.Clone(sortedNames()[scope]), isMissing)
}

// LatestKey returns the latest definition of a key in any release since 3.0, or nil. It ignores older releases because
// callers treat a known key as a sign of a Kafka config, and keys that 3.0 dropped, such as port and host.name, appear
// in many other programs' configs.
func LatestKey(scope Scope, name string) *Key {
	if keys := definitions()[scope][name]; len(keys) > 0 && keys[len(keys)-1].Last.AtLeast(3, 0) {
		return keys[len(keys)-1]
	}
	return nil
}

// Lifetime returns the first catalogued release that has a key, and the one
// that dropped it. Either is the zero Version if there is none.
func Lifetime(scope Scope, name string) (added, removed Version) {
	keys := definitions()[scope][name]
	if len(keys) == 0 {
		return added, removed
	}
	releases := Releases()
	if next := slices.Index(releases, For(keys[len(keys)-1].Last)) + 1; next < len(releases) {
		removed = releases[next].Version
	}
	return keys[0].First, removed
}

// Synonyms returns the synonyms that can set a broker key, highest precedence first. Most keys have only themselves.
func Synonyms(name string) []Synonym {
	if list, ok := brokerSynonyms()[name]; ok {
		return list
	}
	return []Synonym{{name, 1}}
}

var brokerSynonyms = sync.OnceValue(func() map[string][]Synonym {
	// KafkaConfig resolves these in code, so no ConfigDef records them.
	all := map[string][]Synonym{
		"log.dirs":  {{"log.dirs", 1}, {"log.dir", 1}},
		"node.id":   {{"node.id", 1}, {"broker.id", 1}},
		"broker.id": {{"broker.id", 1}, {"node.id", 1}},
	}
	for _, name := range Newest().Names(Topic) {
		if key := Newest().Key(Topic, name); len(key.Synonyms) > 1 {
			all[key.Synonyms[0].Name] = key.Synonyms
		}
	}
	return all
})

// WithSynonyms returns the broker keys that have synonyms.
func WithSynonyms() []string { return slices.Sorted(maps.Keys(brokerSynonyms())) }

// PreferredSynonym returns the synonym of a broker key that has the highest precedence, such as log.retention.ms for
// log.retention.hours.
func PreferredSynonym(name string) string {
	if name == "broker.id" {
		return "node.id"
	}
	for _, list := range brokerSynonyms() {
		if list[0].Name != "broker.id" && slices.ContainsFunc(list, func(s Synonym) bool { return s.Name == name }) {
			return list[0].Name
		}
	}
	return name
}
