package properties

import (
	"slices"

	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// ReadEmbedded reads a node's config from a YAML scalar. Its entries get the lines of the YAML file.
func ReadEmbedded(f yamlnode.Field) nodeconfig.File {
	file := ReadNode(source.File{Entry: source.Entry{Path: f.Path()}, Text: []byte(f.Embedded())})
	file.Start = f.Line
	if file.Partial != "" {
		file.Partial = f.Key + " has a template line that could set any key"
	}
	// Bitnami's chart writes logs.dir beside log.dir, for log4j. Correcting it as a typo would move the data there.
	setsDataDir := func(e nodeconfig.Entry) bool { return e.Key == "log.dir" || e.Key == "log.dirs" }
	if slices.ContainsFunc(file.Entries, setsDataDir) {
		file.Entries = slices.DeleteFunc(file.Entries, func(e nodeconfig.Entry) bool { return e.Key == "logs.dir" })
	}
	for i, e := range file.Entries {
		file.Entries[i].File, file.Entries[i].Line = f.Path(), f.EmbeddedLine(e.Line, e.Key)
	}
	for i, line := range file.Lines {
		file.Lines[i].Line = f.EmbeddedLine(line.Line, line.Key)
	}
	return file
}
