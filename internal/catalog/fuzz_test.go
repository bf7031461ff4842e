package catalog

import (
	"encoding/json"
	"testing"

	"github.com/kafvet/kafvet/cluster"
)

// A value must mean the same once it is printed in a fix, or stored in a snapshot.
func FuzzParse(f *testing.F) {
	var keys []*Key
	for _, release := range []*Release{Releases()[0], Newest()} {
		for _, scope := range []Scope{Broker, Topic} {
			for _, name := range release.Names(scope) {
				keys = append(keys, release.Key(scope, name))
			}
		}
	}
	for _, seed := range []string{
		"TRUE", " -9223372036854775808", "0x1.8p1f", "-Infinity", "NaN", "a , b,,a", "1@h:9093", "3.9-IV0", "4.1.0", "a.B$C",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if v, err := ParseVersion(text); err == nil {
			if again, _ := ParseVersion(v.String()); again != v {
				t.Errorf("version %q is %v, and then %v", text, v, again)
			}
		}
		for _, key := range keys {
			value, err := key.Parse(text)
			if err != nil {
				continue
			}
			_ = key.Check(value) // it must not panic
			if key.Type == String || key.Type == List || value.Any() == any(text) {
				continue
			}
			if again, err := key.Parse(value.String()); err != nil || !again.Equal(value) {
				t.Fatalf("%s: %q is %v, and once printed %v, %v", key.Name, text, value, again, err)
			}
			stored, err := json.Marshal(value)
			if err != nil || json.Unmarshal(stored, new(cluster.Value)) != nil {
				t.Fatalf("%s: %q cannot be stored: %v", key.Name, text, err)
			}
		}
	})
}
