// Package config reads .kafvet.yaml.
package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/textfile"
)

// Version is the version of the file's format.
const Version = 1

var fileNames = []string{".kafvet.yaml", ".kafvet.yml"}

// File is a config file, merged with those that it extends. The zero File holds the defaults. Reading makes its paths
// relative to the working folder instead of the file.
type File struct {
	Path string `yaml:"-"`
	// Text is the file's text followed by that of the files that it extends, in UTF-8 and with Unix line ends.
	Text []byte `yaml:"-"`
	// ProfileOverride outranks every profile in the file. The command sets it from --profile.
	ProfileOverride cluster.Profile `yaml:"-"`

	Version      int             `yaml:"version"`
	Extends      []Base          `yaml:"extends"`
	Profile      Profile         `yaml:"profile"`
	KafkaVersion KafkaVersion    `yaml:"kafka_version"`
	Policies     []string        `yaml:"policies"`
	Data         []string        `yaml:"data"`
	Exclude      []string        `yaml:"exclude"` // this file's own patterns; Excludes has every file's
	Tiers        []Tier          `yaml:"tiers"`
	Rules        map[string]Rule `yaml:"rules"`
	Waivers      []Waiver        `yaml:"waivers"`
	Clusters     []Cluster       `yaml:"clusters"`

	baseExcludes []Exclude
}

// Exclude is one config file's patterns, which are relative to its folder.
type Exclude struct {
	Folder   string
	Patterns []string
}

// Tier puts topics in a tier.
type Tier struct {
	Topics []Glob   `yaml:"topics" required:"true"`
	Tier   TierName `yaml:"tier"   required:"true"`
}

// Rule tunes a rule.
type Rule struct {
	File     string           `yaml:"-"`
	Line     int              `yaml:"-"`
	Enabled  *bool            `yaml:"enabled"`
	Severity Severity         `yaml:"severity"`
	Params   map[string]Param `yaml:",inline"`
}

// Waiver accepts findings and unknowns. A pattern that is left out matches all.
type Waiver struct {
	File     string `yaml:"-"`
	Line     int    `yaml:"-"`
	Rule     string `yaml:"rule"     required:"true"`
	Cluster  Glob   `yaml:"cluster"`
	Resource Glob   `yaml:"resource"`
	Key      Glob   `yaml:"key"`
	Reason   string `yaml:"reason"   required:"true"`
	Expires  Date   `yaml:"expires"`
}

// Cluster declares a cluster.
type Cluster struct {
	// File and Line locate the entry. If several entries were merged, they locate the one that sets Paths, if any does.
	File string `yaml:"-"`
	Line int    `yaml:"-"`
	// Keys are the keys that the entry sets, even if only to false.
	Keys []string `yaml:"-"`

	Name                string       `yaml:"name"             required:"true"`
	Paths               []string     `yaml:"paths"`
	Values              []string     `yaml:"values"`
	BootstrapServer     string       `yaml:"bootstrap_server"`
	CommandConfig       string       `yaml:"command_config"`
	BootstrapController string       `yaml:"bootstrap_controller"`
	ControllerConfig    string       `yaml:"controller_config"`
	ProbeController     bool         `yaml:"probe_controller"`
	Platform            Platform     `yaml:"platform"`
	Profile             Profile      `yaml:"profile"`
	KafkaVersion        KafkaVersion `yaml:"kafka_version"`
	Defaults            []Default    `yaml:"defaults"` // sorted by key
}

// Find reads the config file in the working folder or the nearest above it.
// With none, it returns the defaults.
func Find() (*File, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	for up := "."; ; up, dir = filepath.Join(up, ".."), filepath.Dir(dir) {
		for _, name := range fileNames {
			path := filepath.Join(up, name)
			if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
				continue
			}
			data, err := textfile.ReadRegular(path)
			if err != nil {
				return nil, textfile.ReadError(err)
			}
			return Parse(path, data)
		}
		if dir == filepath.Dir(dir) {
			return &File{}, nil
		}
	}
}

// Excludes returns the patterns of each file that has some, this file's last.
func (f *File) Excludes() []Exclude {
	if len(f.Exclude) == 0 {
		return f.baseExcludes
	}
	return append(slices.Clone(f.baseExcludes), Exclude{Folder: filepath.Dir(f.Path), Patterns: f.Exclude})
}

// ClusterNames returns the names of the clusters.
func (f *File) ClusterNames() []string {
	names := make([]string, len(f.Clusters))
	for i, c := range f.Clusters {
		names[i] = c.Name
	}
	return names
}
