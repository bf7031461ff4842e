package kubernetes

import (
	"strings"
	"testing"

	"github.com/kafvet/kafvet/loader/internal/format/formattest"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// A chart's templates may be in any folder, and render the values that only the deployer knows as ${unknown}.
func TestRenderedFilesFormOneCluster(t *testing.T) {
	const pool = `apiVersion: apps/v1
kind: StatefulSet
metadata: {name: bus-NAME}
spec:
  replicas: 2
  template:
    spec:
      containers:
        - name: kafka
          image: apache/kafka:${unknown}
          env:
            - {name: KAFKA_ZOOKEEPER_CONNECT, value: "zk:2181"}
            - {name: KAFKA_NUM_PARTITIONS, value: "${unknown}"}
            - {name: KAFKA_MIN_INSYNC_REPLICAS, valueFrom: {configMapKeyRef: {name: sizes, key: isr}}}
`
	var files []source.File
	for _, f := range [][2]string{
		{"templates/a/pool.yaml", strings.Replace(pool, "NAME", "a", 1)},
		{"templates/b/pool.yaml", strings.Replace(pool, "NAME", "b", 1)},
		{"templates/sizes.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: sizes}\ndata: {isr: '2'}\n"},
	} {
		file := source.NewFile(f[0], []byte(f[1]))
		file.Origins = []source.Origin{source.OriginAt(f[0], 1)}
		if (Format{}).Claims(file) {
			files = append(files, file)
		}
	}
	var out strings.Builder
	describe(&out, (Format{}).Read(files, formattest.Tree(nil)))
	for _, want := range []string{
		`cluster "bus" templates/a/pool.yaml:1 apache "" "", 4 brokers`,
		"templates/sizes.yaml:4 min.insync.replicas = 2",
		":13 num.partitions = ? ",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
}
