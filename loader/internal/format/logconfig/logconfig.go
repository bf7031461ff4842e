// Package logconfig is the format for the files that configure a broker's logging: log4j, log4j2 and logrotate.
package logconfig

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/logging"
	"github.com/kafvet/kafvet/loader/internal/properties"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// Format reads these files.
type Format struct{}

// Name returns "log-config".
func (Format) Name() string { return "log-config" }

// Claims reports whether a file configures a broker's logging, or might if a node's properties are in the same folder.
func (Format) Claims(f source.File) bool { return logging.MayBeBrokerConfig(f) }

// Read returns the config in each file that turns out to be a broker's.
func (Format) Read(files []source.File, tree format.Tree) (result format.Result) {
	for _, f := range files {
		if !logging.IsBrokerConfig(f) && !isBesideNode(f, tree) {
			if f.Named {
				result.Errors = append(result.Errors, textfile.Errorf(f.Path, 0,
					"not a Kafka input: nothing shows it to be a broker's, and its folder has no node's file"))
			}
			continue
		}
		config, err := logging.Read(f)
		if err != nil {
			result.Errors = append(result.Errors, err)
			continue
		}
		result.LogConfigs = append(result.LogConfigs, config)
	}
	return result
}

func isBesideNode(f source.File, tree format.Tree) bool {
	neighbours, _ := tree.ReadDir(path.Dir(f.Path)) // if the folder cannot be listed, no node is found
	return slices.ContainsFunc(neighbours, func(neighbour fs.DirEntry) bool {
		if !strings.Contains(neighbour.Name(), ".properties") && path.Ext(neighbour.Name()) != ".conf" {
			return false
		}
		file, err := tree.ReadFile(path.Join(path.Dir(f.Path), neighbour.Name()))
		return err == nil && properties.IsNode(file)
	})
}
