package kubernetes

import (
	"cmp"
	"slices"

	"github.com/kafvet/kafvet/internal/platforms"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// completeNAISTopic translates NAIS's fields into Kafka's keys. It adds the operator's defaults at spec.config's line.
func completeNAISTopic(t *declaredTopic, r *resource) {
	t.Ref = cmp.Or(r.specField("pool").Literal(), "nais")
	if r.namespace != "" && r.name != "" {
		t.Name = r.namespace + "." + r.name
	}
	config := r.config()
	fallback := func(field, value string) *nodeconfig.Entry {
		return &nodeconfig.Entry{Key: field, Value: value, Line: config.Line}
	}
	t.Partitions = cmp.Or(t.Partitions, fallback("partitions", "1"))
	t.Replicas = cmp.Or(t.Replicas, fallback("replication", "3"))
	t.Spelling = platforms.NAISSpelling
	t.Entries = nil
	known := []string{"partitions", "replication"}
	for _, field := range platforms.NAISFields {
		known = append(known, field.Name)
		e := r.entry(config.Get(field.Name))
		if e == nil && field.Default == "" {
			continue
		}
		e = cmp.Or(e, fallback(field.Name, field.Default))
		e.Key, e.Value = field.Key, field.ToKafka(e.Value)
		t.Entries = append(t.Entries, *e)
	}
	for _, f := range config.Members() {
		if meant, ok := platforms.NAISFieldFor(f.Key); ok {
			noteIgnoredField(t, f.Line, f.Key, "NAIS does not read "+f.Key+"; write "+meant.Name)
		} else if !slices.Contains(known, f.Key) {
			noteIgnoredField(t, f.Line, f.Key, "NAIS does not read "+f.Key)
		}
	}
}
