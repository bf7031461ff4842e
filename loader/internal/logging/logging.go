// Package logging reads the configs of a broker's logging: log4j's, log4j2's and logrotate's files, and Strimzi's
// inline loggers.
//
// These configs may hold passwords, so the package takes only names, levels and paths, and its errors quote nothing.
package logging

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// IsBrokerConfig reports whether a file's own text shows that it configures a broker's logging.
func IsBrokerConfig(f source.File) bool {
	_, read := recognise(f, isBrokerLog4j)
	return read != nil
}

// MayBeBrokerConfig is like [IsBrokerConfig], but also accepts a config that is a broker's only if a
// node's properties are in the same folder.
func MayBeBrokerConfig(f source.File) bool {
	if !stockName.MatchString(path.Base(f.Path)) {
		return IsBrokerConfig(f)
	}
	_, read := recognise(f, mayBeBrokerLog4j)
	return read != nil
}

// Read returns the config in a file that [MayBeBrokerConfig] accepts.
func Read(f source.File) (format.LogConfig, error) {
	file, read := recognise(f, mayBeBrokerLog4j)
	logging, err := read(file)
	logging.File = f.Path
	return format.LogConfig{Logging: logging, Gaps: file.gaps}, err
}

// reader reads a config in one syntax.
type reader func(*configFile) (cluster.Logging, error)

// configFile is a file that is being read.
type configFile struct {
	path  string
	mark  textfile.Mark
	hasCR bool
	masked
	gaps []cluster.Gap
}

// A gap's key names the field that is unknown. A gap with no key applies to every field.
const (
	levelKey  = "level"
	writesKey = "writes"
	limitKey  = "limit"
	methodKey = "method"
)

// recognise returns the reader for a file's syntax, or nil if the file has nothing to do with a broker's logs.
func recognise(f source.File, wanted func(file, text string) bool) (*configFile, reader) {
	text := f.Text
	if !mentionsKafkaLogging(f.Path, text) {
		return nil, nil
	}
	file := &configFile{path: f.Path, mark: f.Mark, masked: mask(bytes.ToValidUTF8(text, []byte("?")))}
	file.hasCR = bytes.ContainsRune(text, '\r')
	if read := log4jReader(file.text); read != nil && wanted(f.Path, file.text) {
		return file, read
	}
	if isLogrotate(file) {
		return file, readLogrotate
	}
	return nil, nil
}

func (f *configFile) addGap(key, reason string) {
	resource := cluster.Resource{Kind: cluster.KindFile, Name: f.path}
	gap := cluster.Gap{Resource: resource, Key: key, Cause: cluster.Unknowable, Reason: reason}
	if !slices.Contains(f.gaps, gap) {
		f.gaps = append(f.gaps, gap)
	}
}

func (f *configFile) errorf(line int, format string, args ...any) error {
	return textfile.Errorf(f.path, line, format, args...)
}

// splitList splits a value at its commas.
func splitList(value string) []string {
	items := strings.Split(value, ",")
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	return items
}
