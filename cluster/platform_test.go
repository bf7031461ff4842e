package cluster

import (
	"slices"
	"testing"
)

func TestPlatforms(t *testing.T) {
	topics := []string{
		"orders", "__consumer_offsets", "__amazon_msk_canary", "_confluent-metrics", "_redpanda.audit_log", "__redpanda.x",
	}
	want := map[string]struct {
		hosted bool
		keeps  []string
	}{
		Apache: {}, Confluent: {}, Strimzi: {}, Aiven: {hosted: true},
		MSK:            {true, []string{"__amazon_msk_canary"}},
		MSKServerless:  {true, []string{"__amazon_msk_canary"}},
		ConfluentCloud: {true, []string{"_confluent-metrics"}},
		Redpanda:       {true, []string{"_redpanda.audit_log", "__redpanda.x"}},
	}
	wantEqual(t, len(Platforms()), len(want))
	for _, name := range append(Platforms(), "unheard-of") {
		kafka := Kafka{Hosted: !want[name].hosted}
		kafka.SetPlatform(name)
		kept := slices.DeleteFunc(slices.Clone(topics), func(topic string) bool { return !kafka.KeepsTopic(topic) })
		if kafka.Platform != name || kafka.Hosted != want[name].hosted || !slices.Equal(kept, want[name].keeps) {
			t.Errorf("%s is %+v, and keeps %q", name, kafka, kept)
		}
	}
}
