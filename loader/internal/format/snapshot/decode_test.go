package snapshot

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"testing"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// The fast decoder must give exactly what the standard library does.
func FuzzDecode(f *testing.F) {
	for _, partitions := range []string{
		`[{"id": 0,"leader": -1,"replicas": [1,2],"isr": []}, ` +
			`{"id":1,"leader":2,"replicas":[2],"isr":[2],"bytes":9007199254740993}]`,
		`[{"leader": 1, "id": 0, "replicas": [1], "isr": null, "adding": [1]}]`,
		`[{"id": 1.5, "leader": 1, "replicas": [1], "isr": [1]}]`,
		`[{"id": 0, "leader": 1, "replicas": [1e2], "isr": [4294967297]}]`,
		`[{"id": 0, "leader": 1, "replicas": [1], "isr": [4294967297]}]`,
		`[]`, `null`, `[null]`, `{}`, `[{"id": 0,`,
	} {
		f.Add(`{"schema_version": 1, "clusters": [{"Name": "c", "nodes": [], ` +
			`"topics": [null, {"config": {"a": 1}, "partitions": ` + partitions + `}]}]}`)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var want cluster.Snapshot
		wantErr := json.Unmarshal([]byte(text), &want)
		repeatsName := json.Valid([]byte(text)) && !jsontext.Value(text).IsValid() // JSON leaves open what that means
		file := source.NewFile("snapshot.json", []byte(text))
		got, err := decodeFile(source.File{Text: []byte(text)})
		agrees := (err == nil) == (wantErr == nil) && reflect.DeepEqual(got, want)
		if !agrees && !repeatsName {
			t.Errorf("got %+v and %v, want %+v and %v", got, err, want, wantErr)
		}
		_, _ = read(file) // it must not panic
	})
}

// BenchmarkDecode compares this package's own decoding with the libraries'.
func BenchmarkDecode(b *testing.B) {
	doc := &cluster.Document{Topics: make([]cluster.Topic, 20_000)}
	for i := range doc.Topics {
		doc.Topics[i] = cluster.Topic{
			Name:       fmt.Sprint("topic-", i),
			Config:     cluster.Config{"retention.ms": cluster.ValueOf(int64(i))},
			Origins:    cluster.Origins{"retention.ms": {Place: cluster.Place{Source: cluster.FromTopic}}},
			Partitions: slices.Repeat([]cluster.Partition{{Leader: 1, Replicas: []int32{1, 2, 3}, ISR: []int32{1, 2, 3}}}, 10),
		}
	}
	text, err := json.Marshal(cluster.Snapshot{Clusters: []*cluster.Document{doc}})
	if err != nil {
		b.Fatal(err)
	}
	run := func(name string, decode func() error) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := decode(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("encoding-json", func() error { return json.Unmarshal(text, new(cluster.Snapshot)) })
	run("json-v2", func() error { return jsonv2.Unmarshal(text, new(cluster.Snapshot), v1Names) })
	run("kafvet", func() error {
		_, err := decodeFast(source.File{Text: text})
		return err
	})
}
