package main

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/atomicfile"
	"github.com/kafvet/kafvet/loader"
)

func snapshotCommand() *cobra.Command {
	var in inputFlags
	var output string
	cmd := &cobra.Command{
		Use:   "snapshot [PATH...]",
		Short: "Print the document that the rules would judge",
		Long: `Snapshot prints all that kafvet knows of each cluster, as JSON with no secrets in it.
Any command takes a snapshot as a PATH, and check finds in it what it would have found in its source.`,
		Example: `  kafvet snapshot -b kafka:9092 --output prod.json
  kafvet snapshot config/ | jq '.clusters[0].topic_defaults'`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			src, err := in.newSource(cmd, paths)
			if err != nil {
				return err
			}
			loaded, inputErrs := src.read(cmd.Context())
			docs := loaded.Documents
			errs := slices.Concat(inputErrs, readFailures(docs))
			isObserved := func(doc *cluster.Document) bool { return !isUnobserved(doc) }
			if !slices.ContainsFunc(docs, isObserved) {
				return errs
			}
			if output != "" {
				return cmp.Or(writeSnapshot(output, loaded, inputErrs), errs.orNil())
			}
			text, err := encodeSnapshot(loaded, inputErrs)
			if err == nil {
				_, err = cmd.OutOrStdout().Write(text)
			}
			return cmp.Or(err, errs.orNil())
		},
	}
	in.register(cmd)
	in.registerSample(cmd)
	in.logs.register(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE` in place of stdout")
	return cmd
}

func writeSnapshot(path string, loaded *loader.Result, inputErrs problems) error {
	text, err := encodeSnapshot(loaded, inputErrs)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, text)
}

// encodeSnapshot also records the clusters that did not answer and the inputs that could not be read, so that a later
// check of the snapshot cannot pass without them.
func encodeSnapshot(loaded *loader.Result, inputErrs problems) ([]byte, error) {
	snapshot := cluster.Snapshot{
		SchemaVersion: cluster.SchemaVersion, Clusters: loaded.Documents, Errors: inputErrs, Unread: loaded.Unread,
	}
	var indented bytes.Buffer
	if err := encodeJSON(&indented, snapshot); err != nil {
		return nil, err
	}
	return compactPartitions(indented.Bytes()), nil
}

// compactPartitions puts each partition of an indented snapshot on one line, which halves the size of a large file.
// It works in place: the output never overtakes the line that is being read.
func compactPartitions(indented []byte) []byte {
	const fieldIndent = "          " // of a topic's fields
	text := indented[:0]
	inPartitions := false
	for line := range bytes.Lines(indented) {
		rest, isInTopic := bytes.CutPrefix(line, []byte(fieldIndent))
		switch {
		case !inPartitions || !isInTopic || rest[0] != ' ':
			inPartitions = isInTopic && string(rest) == `"partitions": [`+"\n"
		case rest[2] == '{':
			line = line[:len(line)-1]
		case rest[2] == '}':
			line = rest[2:]
		default:
			line = bytes.TrimSpace(rest)
		}
		text = append(text, line...)
	}
	return text
}
