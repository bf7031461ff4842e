package snapshot

import "github.com/kafvet/kafvet/cluster"

// readerByDetail maps the Detail texts that kafvet's first release wrote to the readers that they mean. Old snapshots
// contain these exact texts, so they must never change.
var readerByDetail = map[string]cluster.Reader{
	"the controller":         cluster.ReadByController,
	"a broker":               cluster.ReadByBroker,
	"a cluster on ZooKeeper": cluster.ReadOnZooKeeper,
}

// fillReaders sets Line.Reader in a snapshot that was written before that field existed.
func fillReaders(doc *cluster.Document) {
	for i := range doc.Lines {
		if line := &doc.Lines[i]; line.Problem == cluster.Unread && line.Reader == "" {
			line.Reader = readerByDetail[line.Detail]
		}
	}
}
