package audit

import (
	"cmp"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/config"
)

// Config is a config file, with those that it extends.
type Config = config.File

// ReadConfig reads a config file for [New]. Given "", it reads .kafvet.yaml in the working folder or the nearest
// above it, as the command does, and returns the defaults if there is none.
func ReadConfig(path string) (*Config, error) {
	if path == "" {
		return config.Find()
	}
	return config.Read(path)
}

// withProfileAndTiers returns a copy of a document with its profile and its topics' tiers set.
// The caller's document stays as it is, so that one auditor's config cannot sway another's verdict.
func (a *Auditor) withProfileAndTiers(given *cluster.Document) *cluster.Document {
	if given == nil {
		return nil
	}
	doc := *given
	doc.Topics = slices.Clone(given.Topics)
	doc.Previous = nil
	a.config.Classify([]*cluster.Document{&doc})
	if a.keepProfileAndTiers {
		doc.Profile = cmp.Or(given.Profile, doc.Profile)
		for i := range doc.Topics {
			doc.Topics[i].Tier = cmp.Or(given.Topics[i].Tier, doc.Topics[i].Tier)
		}
	}
	doc.Previous = a.withProfileAndTiers(given.Previous)
	return &doc
}
