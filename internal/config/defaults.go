package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/internal/spell"
)

// Default is a value that a cluster's topics inherit, as the user states it.
type Default struct {
	// Key is a topic key, default.replication.factor or num.partitions. Value is in that key's unit, as Kafka writes it.
	Key, Value string
	File       string
	Line       int
}

// countKeys are the broker keys that give a new topic its replica and partition counts. They have no topic key.
var countKeys = []string{"default.replication.factor", "num.partitions"}

func compareDefaults(a, b Default) int { return cmp.Compare(a.Key, b.Key) }

func (f *File) decodeDefaults(node *yaml.Node, into *[]Default) error {
	var values map[string]yaml.Node
	if node.Decode(&values) != nil {
		return f.Errorf(node.Line, "defaults must be a mapping of keys to values")
	}
	byLine := func(a, b string) int { return cmp.Or(values[a].Line-values[b].Line, cmp.Compare(a, b)) }
	writtenAs := map[string]string{}
	for _, name := range slices.SortedFunc(maps.Keys(values), byLine) {
		line := keyLine(node, name)
		found, err := findDefaultKey(name)
		if err != nil {
			return f.Errorf(line, "%v", err)
		}
		if first, ok := writtenAs[found.key]; ok {
			return f.Errorf(line, "%s and %s are the same default; keep one", first, name)
		}
		writtenAs[found.key] = name
		value, err := found.parse(values[name])
		if err != nil {
			return f.Errorf(line, "%s %v", name, err)
		}
		*into = append(*into, Default{Key: found.key, Value: value.String(), File: f.Path, Line: line})
	}
	slices.SortFunc(*into, compareDefaults)
	return nil
}

// defaultKey relates the name under which the user wrote a default to the key under which it is stored.
type defaultKey struct {
	scope catalog.Scope
	name  string // as written
	key   string // as stored in Default.Key
	scale int64  // from the unit of name to that of key
}

func findDefaultKey(name string) (defaultKey, error) {
	switch {
	case slices.Contains(countKeys, name):
		return defaultKey{catalog.Broker, name, name, 1}, nil
	case catalog.LatestKey(catalog.Topic, name) != nil:
		return defaultKey{catalog.Topic, name, name, 1}, nil
	}
	known := slices.Clone(countKeys)
	for _, release := range slices.Backward(catalog.Releases()) {
		for _, key := range release.Names(catalog.Topic) {
			known = append(known, key)
			for _, synonym := range release.Key(catalog.Topic, key).Synonyms {
				if synonym.Name == name {
					return defaultKey{catalog.Broker, name, key, synonym.Scale}, nil
				}
				known = append(known, synonym.Name)
			}
		}
	}
	if catalog.LatestKey(catalog.Broker, name) != nil {
		return defaultKey{}, fmt.Errorf("%s is a broker's key that topics do not inherit, so it has no place in defaults",
			name)
	}
	meant := catalog.Newest().NearMiss(catalog.Broker, name)
	if !slices.Contains(known, meant) {
		meant = name
	}
	return defaultKey{}, fmt.Errorf("unknown key %q in defaults%s", name, spell.Hint(meant, known))
}

// parse returns a node's value in the unit of the stored key. An error is worded to follow the key's name.
func (k defaultKey) parse(node yaml.Node) (cluster.Value, error) {
	text, err := propertyText(node)
	if err != nil {
		return cluster.Value{}, err
	}
	value, err := parseInAnyRelease(k.scope, k.name, text)
	n, isInt := value.Int()
	switch {
	case err != nil:
		return value, err
	case slices.Contains(countKeys, k.key) && n < 1:
		return value, errors.New("must be at least 1")
	case k.name == k.key || !isInt:
		return value, nil
	case n < 0 && k.key == "retention.ms": // a broker treats any negative retention as no limit
		return cluster.ValueOf[int64](-1), nil
	case n > math.MaxInt64/k.scale:
		return value, errors.New("is too large")
	}
	return parseInAnyRelease(catalog.Topic, k.key, fmt.Sprint(n*k.scale))
}

// propertyText returns a scalar or a list as it would be written in a properties file.
func propertyText(node yaml.Node) (string, error) {
	var text *string
	var list []string
	switch {
	case node.Decode(&text) == nil && text == nil:
		return "", errors.New("needs a value")
	case node.Decode(&list) == nil:
		return strings.Join(list, ","), nil
	case node.Decode(&text) == nil:
		return *text, nil
	}
	return "", errors.New("must be a single value or a list")
}

// parseInAnyRelease parses a value that at least one release accepts, because the cluster's release is not known yet.
// If none accepts it, the error is that of the newest release that has the key.
func parseInAnyRelease(scope catalog.Scope, name, text string) (cluster.Value, error) {
	var firstErr error
	for _, release := range slices.Backward(catalog.Releases()) {
		key := release.Key(scope, name)
		if key == nil {
			continue
		}
		value, err := key.Parse(text)
		if err == nil {
			err = key.Check(value)
		}
		if err == nil {
			return value, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return cluster.Value{}, firstErr
}
