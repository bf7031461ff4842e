package nodeconfig

import (
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/setting"
)

// ReadTopic reads the entries as a topic's settings. Kafka ignores an unknown key in a node's file,
// but refuses a topic that has one.
func (f *File) ReadTopic(release *catalog.Release) *Reading {
	r := &Reading{file: f, release: release}
	for _, e := range f.Entries {
		switch key := release.Key(catalog.Topic, e.Key); {
		case key != nil:
			r.Given = append(r.Given, r.readKnownKey(e, key))
		case !setting.IsKey(e.Key):
			e.Key = ""
			r.note(e.atKey(), cluster.Invalid, "this is not a topic's key")
		default:
			r.readUnknownTopicKey(e)
		}
	}
	return r
}

func (r *Reading) readUnknownTopicKey(e Entry) {
	added, removed := catalog.Lifetime(catalog.Topic, e.Key)
	switch meant := r.release.NearMiss(catalog.Topic, e.Key); {
	case !removed.IsZero() && !r.release.Version.Before(removed):
		r.note(e.atKey(), cluster.Removed, removed.String())
	case !added.IsZero():
		r.note(e.atKey(), cluster.TooNew, added.String())
	case catalog.LatestKey(catalog.Broker, e.Key) != nil:
		r.note(e.atKey(), cluster.Invalid, e.Key+" is a broker's key, and not a topic's"+r.topicKeyHint(e.Key))
	case meant != "" && !catalog.HasOtherReader(e.Key):
		r.note(e.atKey(), cluster.Invalid, e.Key+" is not a topic's key; the nearest is "+meant)
	default: // it may be a vendor's key
		r.Given = append(r.Given, e.Given(nil, r.place(e)))
	}
}

// topicKeyHint returns the end of a message that names the topic key whose default a broker key sets, or "".
func (r *Reading) topicKeyHint(brokerKey string) string {
	for _, name := range r.release.Names(catalog.Topic) {
		for _, synonym := range r.release.Key(catalog.Topic, name).Synonyms {
			if synonym.Name == brokerKey {
				return "; a topic has " + name
			}
		}
	}
	return ""
}
