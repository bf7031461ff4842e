// Package setting turns the values that sources give for a key into the one
// that Kafka uses, and keeps secrets out of the result.
package setting

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
)

// Given is a value that one place gives for a key. [Resolve] and [SetOnTopic] need Layer.Key to be set.
type Given struct {
	cluster.Layer
	// Cause and Reason say why there is no Value.
	Cause  cluster.Cause
	Reason string
	Secret bool
	// Stale marks a file's line that the running node has not loaded. It never wins.
	Stale bool
}

// Resolved is a resource's effective settings. The caller fills in the resource of each gap.
type Resolved struct {
	Config  cluster.Config
	Origins cluster.Origins
	Gaps    []cluster.Gap
}

// Resolve applies Kafka's precedence: the strongest source wins and, within a source, the most precise synonym, such as
// log.retention.ms over log.retention.hours.
func Resolve(given []Given) Resolved {
	byKey := make(map[string][]*Given, len(given))
	for i := range given {
		byKey[given[i].Key] = append(byKey[given[i].Key], &given[i])
	}
	keys := slices.AppendSeq(catalog.WithSynonyms(), maps.Keys(byKey))
	slices.Sort(keys)

	r := Resolved{Config: make(cluster.Config, len(byKey)), Origins: make(cluster.Origins, len(byKey))}
	var candidates []*Given
	for _, key := range slices.Compact(keys) {
		candidates = candidates[:0]
		for _, spelling := range catalog.Synonyms(key) {
			candidates = append(candidates, byKey[spelling.Name]...)
		}
		slices.SortStableFunc(candidates, func(a, b *Given) int {
			return cmp.Or(compareBool(a.Stale, b.Stale), a.Source.Compare(b.Source))
		})
		if len(candidates) > 0 && !candidates[0].Stale {
			r.setWinner(key, candidates[0], candidates[1:])
		}
	}
	return r
}

func (r *Resolved) setWinner(key string, winner *Given, losers []*Given) {
	origin := cluster.Origin{Place: winner.layerFor(key).Place, Secret: winner.Secret}
	for _, loser := range losers {
		origin.Overrides = append(origin.Overrides, loser.layerFor(key))
	}
	if winner.Value.IsZero() {
		r.Gaps = append(r.Gaps, cluster.Gap{Key: key, Cause: winner.Cause, Reason: winner.Reason})
	} else {
		r.Config[key] = Convert(key, winner.Layer)
		if !r.Config[key].Equal(winner.Value) {
			origin.Written = winner.Value
		}
	}
	r.Origins[key] = origin
}

// layerFor returns the layer to put in the origin of key. It keeps its own key only if that is a synonym.
func (g Given) layerFor(key string) cluster.Layer {
	if g.Key == key {
		g.Key = ""
	}
	return g.Layer
}

// Convert returns a layer's value in the unit of key.
func Convert(key string, layer cluster.Layer) cluster.Value {
	n, ok := layer.Value.Int()
	if !ok {
		return layer.Value
	}
	for _, spelling := range catalog.Synonyms(key) {
		if spelling.Name == layer.Key {
			n *= spelling.Scale
		}
	}
	if key == "log.retention.ms" {
		n = max(n, -1) // any negative time means for ever
	}
	return cluster.ValueOf(n)
}

// Defaults returns a release's defaults for a node.
func Defaults(release *catalog.Release) []Given {
	names := release.Names(catalog.Broker)
	defaults := make([]Given, 0, len(names))
	for _, name := range names {
		if value := release.Key(catalog.Broker, name).DefaultValue(); !value.IsZero() {
			defaults = append(defaults, At(cluster.Place{Source: cluster.FromDefault, Key: name}, value))
		}
	}
	return defaults
}

// At returns a known value.
func At(place cluster.Place, value cluster.Value) Given {
	return Given{Layer: cluster.Layer{Place: place, Value: value}}
}

// Unknown returns a value that is given, but cannot be known.
func Unknown(place cluster.Place, reason string) Given {
	return Given{Layer: cluster.Layer{Place: place}, Cause: cluster.Unknowable, Reason: reason}
}

func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
