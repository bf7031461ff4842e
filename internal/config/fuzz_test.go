package config

import (
	"strings"
	"testing"

	"github.com/kafvet/kafvet/cluster"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"version: 1\nprofile: development\nkafka_version: 4.1\nexclude: [a]\n" +
			"tiers:\n- {topics: ['a.*', '{b,c}?[!x-z]'], tier: standard}\n",
		"rules:\n  a: &a {severity: info, enabled: false, max: [1]}\n  b: {<<: *a}\n  c:\n",
		"waivers:\n- {rule: a, resource: '*x', reason: r, expires: 2027-06-30}\n" +
			"clusters:\n- {name: a, paths: [''], platform: msk, probe_controller: true}\n",
		"clusters:\n- {name: a, defaults: {log.retention.hours: 1, cleanup.policy: [compact]}}\nextends: []\n",
		"a: &a [*a]\n---\nb: 1\n", "{\"tiers\": [null]}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := ParseText("c.yaml", text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "c.yaml:") {
				t.Errorf("%q does not name the file", err)
			}
			return
		}
		tier := file.TierOf(cluster.Kafka{}, &cluster.Topic{Name: "a.b"})
		if tier != cluster.Critical && tier != cluster.Standard && tier != cluster.BestEffort {
			t.Errorf("the tier %q was accepted", tier)
		}
		for _, w := range file.Waivers {
			w.Resource.Match("a.b") // it must not panic
			if w.Rule == "" || strings.TrimSpace(w.Reason) == "" || w.Line < 1 {
				t.Errorf("a waiver with no rule, reason or line was accepted: %+v", w)
			}
		}
	})
}
