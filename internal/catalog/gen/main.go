// Command gen writes the catalogue's keys.json from the ConfigDefs of real
// Kafka releases. It needs Java 17 and Maven:
//
//	go generate ./internal/catalog
package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"reflect"
	"slices"

	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

func main() {
	text, err := generate(context.Background(), "gen/Dump.java")
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile("keys.json", text, 0o600); err != nil {
		log.Fatal(err)
	}
}

// generate returns one line for each definition of a key, with the range of releases that share it.
func generate(ctx context.Context, source string) ([]byte, error) {
	var all []*catalog.Key
	var previous []*catalog.Key // the definitions in the release before
	for _, release := range kafkatest.Releases {
		keys, err := dumpKeys(ctx, source, release)
		if err != nil {
			return nil, err
		}
		version, err := catalog.ParseVersion(release)
		if err != nil {
			return nil, err
		}
		for i, key := range keys {
			isSame := func(old *catalog.Key) bool { return sameDefinition(*old, *key) }
			if at := slices.IndexFunc(previous, isSame); at >= 0 {
				keys[i] = previous[at]
			} else {
				key.First = version
				all = append(all, key)
			}
			keys[i].Last = version
		}
		previous = keys
	}
	slices.SortStableFunc(all, func(a, b *catalog.Key) int {
		return cmp.Or(cmp.Compare(a.Scope, b.Scope), cmp.Compare(a.Name, b.Name))
	})
	lines := make([][]byte, len(all))
	for i, key := range all {
		var err error
		if lines[i], err = json.Marshal(key); err != nil {
			return nil, err
		}
	}
	return fmt.Appendf(nil, "[\n%s\n]\n", bytes.Join(lines, []byte(",\n"))), nil
}

// sameDefinition reports whether two definitions differ in nothing but their releases.
func sameDefinition(a, b catalog.Key) bool {
	a.First, a.Last = b.First, b.Last
	return a.Name == b.Name && reflect.DeepEqual(a, b)
}

func dumpKeys(ctx context.Context, source, release string) ([]*catalog.Key, error) {
	cmd, err := kafkatest.Java(ctx, release, source)
	if err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("reading the keys of Kafka %s: %w\n%s", release, err, &stderr)
	}
	var keys []*catalog.Key
	err = json.Unmarshal(out, &keys)
	return keys, err
}
