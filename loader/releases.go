package loader

import (
	"fmt"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
)

func (o Options) validateReleases() error {
	if _, err := catalog.ParseVersion(o.KafkaVersion); err != nil && o.KafkaVersion != "" {
		return err
	}
	if o.UpgradeTo == "" {
		return nil
	}
	target, err := catalog.ParseVersion(o.UpgradeTo)
	if err != nil {
		return fmt.Errorf("--upgrade-to: %w", err)
	}
	// The nearest release cannot stand in for another, as the question is what differs between releases.
	if catalog.For(target).Version != target {
		return fmt.Errorf("--upgrade-to: kafvet does not know Kafka %s; it knows the releases from %s to %s",
			target, catalog.Releases()[0].Version, catalog.Newest().Version)
	}
	return nil
}

// noteOtherReleases tells the user about each cluster that kept its own release in spite of --kafka-version.
func (o Options) noteOtherReleases(docs []*cluster.Document) {
	given, err := catalog.ParseVersion(o.KafkaVersion)
	if err != nil || o.Note == nil {
		return
	}
	for _, doc := range docs {
		if doc.Kafka.Version != "" && doc.Kafka.Version != given.String() {
			o.Note(fmt.Sprintf("cluster %s is on Kafka %s, and is judged as that in spite of --kafka-version %s; "+
				"to ask about a newer release, use check --upgrade-to", doc.Name, doc.Kafka.Version, given))
		}
	}
}
