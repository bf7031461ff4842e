// Package clientconfig works out the settings that a Java client or a Connect worker will use, whatever the format
// of its file.
package clientconfig

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/setting"
)

// maxIdempotentInFlight is how many batches a broker remembers for each producer.
const maxIdempotentInFlight = 5

// Setup is one client's config as written. Its Client is complete except for the name and the settings, which
// [Setup.Resolve] fills in.
type Setup struct {
	cluster.Client
	// Assignments are in order of precedence, lowest first.
	Assignments []Assignment
	// Partial, if set, says why the client may have other assignments.
	Partial string
}

// Assignment is an entry that sets one of Kafka's keys. The entry's Key is as written, and its File is set. An entry
// with no line is an image's or an operator's default.
type Assignment struct {
	nodeconfig.Entry
	KafkaKey string // the key as Kafka spells it
}

// Resolve works out the values that the client will use.
func (s Setup) Resolve(name string) (cluster.Client, []cluster.Gap) {
	c := s.Client
	c.Name, c.Config, c.Origins = name, cluster.Config{}, cluster.Origins{}
	keys := reportedKeys[cluster.Connection]
	if c.Kind != cluster.Connection {
		keys = slices.Concat(keys, reportedKeys[c.Kind])
	}
	var gaps []cluster.Gap
	for _, key := range keys {
		candidates := s.candidates(&key)
		if len(candidates) == 0 {
			continue
		}
		winner := candidates[0]
		if key.Name == idempotenceKey && winner.Source == cluster.FromDefault && !winner.Value.IsZero() {
			winner = s.defaultIdempotence(winner)
		}
		origin := cluster.Origin{Place: winner.Place}
		for _, loser := range candidates[1:] {
			origin.Overrides = append(origin.Overrides, loser.Layer)
		}
		c.Origins[key.Name] = origin
		if winner.Value.IsZero() {
			gap := cluster.Gap{Resource: c.Resource(), Key: key.Name, Cause: winner.Cause, Reason: winner.Reason}
			gaps = append(gaps, gap)
		} else {
			c.Config[key.Name] = winner.Value
		}
	}
	if reason := s.unconfirmed(); reason != "" {
		gaps = append(gaps,
			cluster.Gap{Resource: c.Resource(), Section: cluster.Clients, Cause: cluster.Unknowable, Reason: reason})
	}
	return c, gaps
}

// unconfirmed says why some of the assignments may not be in force, or returns "".
func (s Setup) unconfirmed() (reason string) {
	for _, a := range s.Assignments {
		reason = cmp.Or(a.Unconfirmed(a.File), reason)
	}
	return reason
}

// candidates returns the values given for a key, highest precedence first.
func (s Setup) candidates(key *catalog.Key) []setting.Given {
	var candidates []setting.Given
	for _, a := range slices.Backward(s.Assignments) {
		if a.KafkaKey == key.Name {
			candidates = append(candidates, a.given(key))
		}
	}
	switch defaultPlace := (cluster.Place{Source: cluster.FromDefault}); {
	case s.Partial != "":
		return append(candidates, setting.Unknown(defaultPlace, s.Partial))
	case key.Default != nil:
		return append(candidates, setting.At(defaultPlace, key.DefaultValue()))
	}
	return candidates
}

func (a Assignment) given(key *catalog.Key) setting.Given {
	place := cluster.Place{Source: cluster.FromFile, File: a.File, Line: a.Line}
	if a.Line == 0 {
		place = cluster.Place{Source: cluster.FromDefault}
	} else if a.Key != a.KafkaKey {
		place.Key = a.Key
	}
	switch {
	case a.Unknown != "":
		return setting.Unknown(place, a.Unknown)
	case setting.HoldsSecret(a.Value):
		return setting.Withheld(place)
	}
	value, err := key.Parse(a.Value)
	if err == nil {
		err = key.Check(value)
	}
	if err != nil {
		reason := fmt.Sprintf("%s:%d: %s %s, so the client will refuse to start", a.File, a.Line, a.Key, err)
		return setting.Unknown(place, reason)
	}
	return setting.At(place, value)
}

// defaultIdempotence returns the value of enable.idempotence for a producer that does not set it. As in ProducerConfig,
// it is off if another setting conflicts with it.
func (s Setup) defaultIdempotence(result setting.Given) setting.Given {
	for _, key := range reportedKeys[cluster.Producer] {
		if key.Name != acksKey && key.Name != retriesKey && key.Name != inFlightKey {
			continue
		}
		given := s.candidates(&key)[0]
		n, _ := given.Value.Int()
		switch text := given.Value.String(); {
		case given.Value.IsZero():
			result = setting.Unknown(result.Place, given.Reason)
		case text == "0", key.Name == acksKey && text == "1", key.Name == inFlightKey && n > maxIdempotentInFlight:
			return setting.At(result.Place, cluster.ValueOf(false))
		}
	}
	return result
}
