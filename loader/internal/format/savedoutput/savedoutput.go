// Package savedoutput reads files that hold what Kafka's tools printed.
package savedoutput

import (
	"github.com/kafvet/kafvet/loader/internal/clioutput"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// Format reads the output of kafka-topics.sh, kafka-configs.sh, kafka-consumer-groups.sh and kafka-metadata-quorum.sh.
type Format struct{}

// Name returns "saved-output".
func (Format) Name() string { return "saved-output" }

// Claims reports whether a file holds such output.
func (f Format) Claims(file source.File) bool { return !format.OnlyQuotes(file) && f.ClaimsHead(file) }

// ClaimsHead reports whether such output begins somewhere in head.
func (Format) ClaimsHead(head source.File) bool { return clioutput.ContainsOutput(head.Text) }

// Read returns each file's output. What is cut short or garbled becomes a gap in its cluster.
func (Format) Read(files []source.File, _ format.Tree) (result format.Result) {
	for _, file := range files {
		result.Outputs = append(result.Outputs, clioutput.Read(file.Path, file.Text))
	}
	return result
}
