package cluster

import (
	"cmp"
	"slices"
)

// The settings that durability depends on. Topics and brokers use the same keys for them.
const (
	MinISRKey          = "min.insync.replicas"
	UncleanElectionKey = "unclean.leader.election.enable"
)

// Config holds typed values by key.
type Config map[string]Value

// Origins says, by key, where each value comes from.
type Origins map[string]Origin

// Source is a place where a setting can be given.
type Source string

// The sources, the strongest first.
const (
	FromTopic          Source = "topic"
	FromDescribed      Source = "described" // kafka-topics.sh lists it: the topic sets it or inherits it
	FromDynamicBroker  Source = "dynamic-broker"
	FromDynamicDefault Source = "dynamic-default"
	FromFile           Source = "file"
	FromStatic         Source = "static" // a live node's file, which was not seen
	FromStated         Source = "stated" // a topic default that the user states in kafvet's config
	FromDefault        Source = "default"
)

var precedence = []Source{
	FromTopic, FromDescribed, FromDynamicBroker, FromDynamicDefault, FromFile, FromStatic, FromStated, FromDefault,
}

// Compare orders sources, the one that wins first.
func (s Source) Compare(other Source) int {
	return slices.Index(precedence, s) - slices.Index(precedence, other)
}

// Dynamic reports whether the value is kept in the cluster's metadata and not in a file.
func (s Source) Dynamic() bool { return s != "" && s.Compare(FromFile) < 0 }

// Place says where a setting is given.
type Place struct {
	Source Source `json:"source"`
	// Key is the key as written there, if that is a synonym of the key that was looked up.
	Key string `json:"key,omitempty"`
	// Node is the node that has the setting, if that is not the resource that was looked up.
	Node string `json:"node,omitempty"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Indirect means that the line has the value and not the key, as a variable's or a chart's value does.
	Indirect bool `json:"indirect,omitempty"`
}

// Layer is a value given in one place, in the unit of the key written there.
type Layer struct {
	Place
	Value Value `json:"value,omitzero"`
}

// Origin says where an effective value comes from, and what it overrides.
type Origin struct {
	Place
	// Written is the value as written there, if Key is a synonym with another unit.
	Written   Value   `json:"written,omitzero"`
	Overrides []Layer `json:"overrides,omitempty"`
	// Secret means that the file holds a secret here, and not a reference to one.
	Secret bool `json:"secret,omitempty"`
}

// Setting is an effective value and its origin. Either is zero if it is not known.
type Setting struct {
	Value  Value  `json:"value,omitzero"`
	Origin Origin `json:"origin,omitzero"`
}

// Layers returns the winner, and then all that it overrides.
func (s Setting) Layers() []Layer {
	if s.Origin.Source == "" {
		return nil
	}
	winner := Layer{s.Origin.Place, s.Value}
	if !s.Origin.Written.IsZero() {
		winner.Value = s.Origin.Written
	}
	return append([]Layer{winner}, s.Origin.Overrides...)
}

// Setting returns the node's effective value for a key.
func (n *Node) Setting(key string) Setting { return Setting{n.Config[key], n.Origins[key]} }

// TopicDefault returns what a topic that does not set a key inherits.
func (d *Document) TopicDefault(key string) Setting {
	return Setting{d.TopicDefaults[key], d.TopicDefaultOrigins[key]}
}

// TopicSetting returns a topic's effective value for a key, its own or inherited.
func (d *Document) TopicSetting(t *Topic, key string) Setting {
	if t.Config == nil {
		return Setting{}
	}
	inherited := d.TopicDefault(key)
	if !t.hasOwnValue(key) {
		return inherited
	}
	own := Setting{t.Config[key], t.Origins[key]}
	own.Origin.Source = cmp.Or(own.Origin.Source, FromTopic)
	if own.Origin.Source != FromDescribed {
		own.Origin.Overrides = slices.Concat(own.Origin.Overrides, inherited.Layers())
	}
	return own
}

// topicValue is [Document.TopicSetting] without the origin.
func (d *Document) topicValue(t *Topic, key string) Value {
	if t.Config == nil || t.hasOwnValue(key) {
		return t.Config[key]
	}
	return d.TopicDefaults[key]
}

// hasOwnValue reports whether the topic has a value of its own, known or not.
func (t *Topic) hasOwnValue(key string) bool {
	_, hasValue := t.Config[key]
	_, hasOrigin := t.Origins[key]
	return hasValue || hasOrigin
}
