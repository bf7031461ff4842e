package config

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/textfile"
)

// Base is an entry of extends.
type Base struct {
	Line int    `yaml:"-"`
	Path string `yaml:"-"` // as it is written
}

// UnmarshalText accepts a local path. The error does not quote a URL, which may hold a token.
func (b *Base) UnmarshalText(text []byte) error {
	b.Path = string(text)
	if strings.Contains(b.Path, "://") || strings.HasPrefix(b.Path, "git@") {
		return errors.New("this is a URL, and kafvet fetches nothing; check the file out, and give its path")
	}
	return nil
}

// baseReader reads the files that a config extends, directly or not.
type baseReader struct {
	files []*File // each once, lowest precedence first
}

// read adds the files that f extends. The chain holds the files that led to f.
func (r *baseReader) read(f *File, chain []*File) error {
	chain = append(slices.Clone(chain), f)
	for _, entry := range f.Extends {
		if entry.Path == "" {
			return f.Errorf(cmp.Or(entry.Line, 1), "an entry of extends is empty")
		}
		path := f.resolvePath(entry.Path)
		isPath := func(other *File) bool { return sameFile(other.Path, path) }
		if at := slices.IndexFunc(chain, isPath); at >= 0 {
			return f.Errorf(entry.Line, "extends makes a cycle: %s", describeCycle(chain[at:]))
		}
		if slices.ContainsFunc(r.files, isPath) {
			continue
		}
		data, err := textfile.ReadRegular(path)
		if err != nil {
			return f.Errorf(entry.Line, "extends: %v", textfile.ReadError(err))
		}
		base, err := parseFile(path, data)
		if err != nil {
			return err
		}
		if err := r.read(base, chain); err != nil {
			return err
		}
		r.files = append(r.files, base)
	}
	return nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func describeCycle(files []*File) string {
	var text strings.Builder
	for _, f := range files {
		text.WriteString(f.Path + " extends ")
	}
	return text.String() + files[0].Path
}

// inherit copies from a base file whatever f does not set itself.
func (f *File) inherit(base *File) {
	f.Text = slices.Concat(f.Text, []byte{0}, base.Text) // YAML holds no NUL
	f.Profile = cmp.Or(f.Profile, base.Profile)
	f.KafkaVersion = cmp.Or(f.KafkaVersion, base.KafkaVersion)
	f.Policies = slices.Concat(base.Policies, f.Policies)
	f.Data = slices.Concat(base.Data, f.Data)
	f.baseExcludes = slices.Concat(base.Excludes(), f.baseExcludes)
	f.Tiers = append(f.Tiers, base.Tiers...)
	f.Waivers = append(f.Waivers, base.Waivers...)

	for id, rule := range f.Rules {
		if parent, ok := base.Rules[id]; ok {
			rule.Enabled = cmp.Or(rule.Enabled, parent.Enabled)
			rule.Severity = cmp.Or(rule.Severity, parent.Severity)
			rule.Params = union(rule.Params, parent.Params)
			f.Rules[id] = rule
		}
	}
	f.Rules = union(f.Rules, base.Rules)

	for _, parent := range base.Clusters {
		if own := f.clusterNamed(parent.Name); own != nil {
			own.inherit(parent)
		} else {
			f.Clusters = append(f.Clusters, parent)
		}
	}
}

// inherit copies from a base file's entry the keys and the defaults that c does not set itself.
func (c *Cluster) inherit(parent Cluster) {
	if c.Paths == nil && parent.Paths != nil {
		c.File, c.Line = parent.File, parent.Line
	}
	own, _ := fieldsOf(reflect.ValueOf(c).Elem())
	inherited, _ := fieldsOf(reflect.ValueOf(parent))
	for _, key := range parent.Keys {
		if !slices.Contains(c.Keys, key) {
			own[key].Set(inherited[key])
			c.Keys = append(c.Keys, key)
		}
	}
	c.Defaults = slices.Concat(c.Defaults, parent.Defaults)
	slices.SortStableFunc(c.Defaults, compareDefaults)
	c.Defaults = slices.CompactFunc(c.Defaults, func(a, b Default) bool { return a.Key == b.Key })
}

// union returns the entries of both maps. Where both have a key, the winner's value is kept.
func union[V any](winner, loser map[string]V) map[string]V {
	all := map[string]V{}
	maps.Copy(all, loser)
	maps.Copy(all, winner)
	return all
}
