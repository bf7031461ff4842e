package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kafvet/kafvet/internal/textfile"
)

// ReadYAML returns the root of a file that holds one YAML or JSON document, or nil if it is empty.
func ReadYAML(path string) (*yaml.Node, error) {
	data, err := textfile.Read(path, textfile.MaxSize)
	if err != nil {
		return nil, textfile.ReadError(err)
	}
	return parseYAML(path, data)
}

func parseYAML(path string, data []byte) (*yaml.Node, error) {
	text := textfile.Decode(data)
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var root *yaml.Node
	for {
		var doc yaml.Node
		var content any
		err := decoder.Decode(&doc)
		if err == nil {
			err = doc.Decode(&content) // this refuses repeated keys, and aliases that loop or explode
		}
		switch {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil && strings.HasSuffix(err.Error(), "excessive aliasing"):
			return nil, textfile.Errorf(textfile.DisplayPath(path), 0,
				"its aliases expand past the limit of 99%% of the values in a small file, and less in a large one; use fewer")
		case err != nil:
			line, cause := textfile.SplitYAMLError(text, err)
			return nil, textfile.Errorf(textfile.DisplayPath(path), line, "%s", cause)
		case content != nil && root != nil:
			return nil, fmt.Errorf("%s:%d: a second YAML document; merge it into the first",
				textfile.DisplayPath(path), doc.Line)
		case content != nil:
			root = doc.Content[0]
		}
	}
}

// Read reads a config file that the user has named.
func Read(path string) (*File, error) {
	data, err := textfile.Read(path, textfile.MaxSize)
	if err != nil {
		return nil, textfile.ReadError(err)
	}
	return Parse(path, data)
}

// Parse reads the text of a config file, and the files that it extends.
// Whatever it does not understand is an error, with a file and a line.
func Parse(path string, data []byte) (*File, error) {
	f, err := parseFile(path, data)
	if err != nil {
		return nil, err
	}
	var bases baseReader
	if err := bases.read(f, nil); err != nil {
		return nil, err
	}
	for _, base := range slices.Backward(bases.files) {
		f.inherit(base)
	}
	return f, nil
}

// ParseText is [Parse] for a config that is in no file, and so can extend none.
func ParseText(name, text string) (*File, error) {
	f, err := parseFile(name, []byte(text))
	if err == nil && len(f.Extends) > 0 {
		return nil, f.Errorf(f.Extends[0].Line, "only a config in a file can extend another")
	}
	return f, err
}

func parseFile(path string, data []byte) (*File, error) {
	root, err := parseYAML(path, data)
	if err != nil {
		return nil, err
	}
	text := textfile.Decode(data)
	f := &File{Path: textfile.DisplayPath(path), Text: bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))}
	if root == nil {
		return f, nil
	}
	var header struct{ Version int }
	if root.Decode(&header) == nil && header.Version > Version {
		return nil, fmt.Errorf("%s: the file has version %d, and this kafvet reads up to %d: upgrade kafvet",
			f.Path, header.Version, Version)
	}
	if err := f.decode(root, reflect.ValueOf(f).Elem(), "the file"); err != nil {
		return nil, err
	}
	f.resolvePaths(f.Policies, f.Data)
	for _, path := range slices.Concat(f.Policies, f.Data) {
		if err := textfile.CheckRegular(path); err != nil {
			return nil, fmt.Errorf("%s: %w", f.Path, textfile.ReadError(err))
		}
	}
	for i, c := range f.Clusters {
		if slices.ContainsFunc(f.Clusters[:i], func(other Cluster) bool { return other.Name == c.Name }) {
			return nil, f.Errorf(c.Line, "a second cluster named %q", c.Name)
		}
		f.resolvePaths(c.Paths, c.Values)
		f.Clusters[i].CommandConfig = f.resolvePath(c.CommandConfig)
		f.Clusters[i].ControllerConfig = f.resolvePath(c.ControllerConfig)
	}
	return f, nil
}

// Errorf returns an error at a line of this file. Do not use it for an entry that has its own File field, because that
// entry may come from a base file.
func (f *File) Errorf(line int, format string, args ...any) error {
	return textfile.Errorf(f.Path, line, format, args...)
}

func (f *File) resolvePaths(lists ...[]string) {
	for _, paths := range lists {
		for i, path := range paths {
			paths[i] = f.resolvePath(cmp.Or(path, "."))
		}
	}
}

// resolvePath makes a path in the config relative to the working folder instead of the config file.
func (f *File) resolvePath(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(f.Path), path)
}
