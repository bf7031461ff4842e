package serverlog

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

// busyBrokerLine returns a line of a log in which one line in ten is an event, and one in four is of a stack trace.
func busyBrokerLine(i int) string {
	at := time.Duration(i) * time.Millisecond
	switch i % 20 {
	case 0:
		return logged(at, shrinkText)
	case 1:
		return logged(at, denialText("User:shop"))
	case 2:
		return logged(at, "WARN [ReplicaFetcher replicaId=1, leaderId=2, fetcherId=0] "+
			"Error in response for fetch request (kafka.server.ReplicaFetcherThread)")
	case 3:
		return "java.io.IOException: Connection to 2 was disconnected before the response was read\n"
	case 4, 5, 6, 7:
		return "\tat org.apache.kafka.clients.NetworkClientUtils.sendAndReceive(NetworkClientUtils.java:100)\n"
	case 8, 9:
		return logged(at, coordinator4+preparing+"(reason: Adding new member c-1 with group instance id null). "+
			"(org.apache.kafka.coordinator.group.GroupMetadataManager)")
	}
	return logged(at, fmt.Sprintf("INFO [LocalLog partition=orders-%d, dir=/var/lib/kafka] "+
		"Rolled new log segment at offset %d in 2 ms. (kafka.log.LocalLog)", i%97, i*7919))
}

// BenchmarkRead reads logs of two sizes. live-MB is the heap that is in use as the last byte is read.
func BenchmarkRead(b *testing.B) {
	for _, c := range []struct {
		name string
		line func(i int) string
	}{
		{"plain", busyBrokerLine},
		{"gzip", busyBrokerLine},
		{"json-file", func(i int) string {
			return wrappers["json-file"]("", strings.TrimSuffix(busyBrokerLine(i), "\n")) + "\n"
		}},
		{"kubectl", func(i int) string {
			return wrappers["kubectl --prefix"](fmt.Sprint("kafka-", i/20%3), busyBrokerLine(i))
		}},
		{"ecs", func(i int) string {
			head, message, ok := strings.Cut(strings.TrimSpace(busyBrokerLine(i)), "] INFO ")
			if !ok {
				head, message = "[2027-01-15 12:00:00,000", "Loaded"
			}
			const layout = `{"@timestamp":%q,"log.level":"INFO","message":%q,"log.logger":"kafka.log.LocalLog"}` + "\n"
			return fmt.Sprintf(layout, head[1:], message)
		}},
		{"distinct-principals", func(i int) string {
			return logged(time.Duration(i)*time.Millisecond, denialText(fmt.Sprint("User:client-", i)))
		}},
		{"distinct-groups", func(i int) string {
			return logged(time.Duration(i)*time.Millisecond, fmt.Sprintf(
				"%sMember consumer-1-b7254017-2ab1-4eb8-943b-d635991054e3 "+
					"in group group-%d has failed, removing it from the group.", coordinator4, i))
		}},
	} {
		for _, megabytes := range []int{64, 512} {
			b.Run(fmt.Sprintf("%s/%dMB", c.name, megabytes), func(b *testing.B) {
				file, size := writeLog(b, megabytes<<20, c.name == "gzip", c.line)
				b.SetBytes(int64(size))
				gauge := &heapGauge{}
				for b.Loop() {
					stdin := io.MultiReader(io.NewSectionReader(file, 0, int64(size)), gauge)
					if got := Read(b.Context(), []File{stdinFile(stdin)}, Window{}); len(got.Events) < 2 {
						b.Fatalf("%+v", got)
					}
				}
				b.ReportMetric(float64(gauge.live)/1e6, "live-MB")
			})
		}
	}
}

func writeLog(b *testing.B, atLeast int, pack bool, line func(int) string) (file *os.File, size int) {
	b.Helper()
	file, err := os.Create(filepath.Join(b.TempDir(), "server.log"))
	must(b, err)
	b.Cleanup(func() { file.Close() })
	var out io.WriteCloser = nopCloser{file}
	if pack {
		out = gzip.NewWriter(file)
	}
	w := bufio.NewWriter(out)
	for i := 0; size < atLeast; i++ {
		n, _ := w.WriteString(line(i)) // Flush returns the error
		size += n
	}
	must(b, w.Flush())
	must(b, out.Close())
	return file, size
}

type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }

// heapGauge is an empty reader that measures the heap.
type heapGauge struct{ live uint64 }

func (g *heapGauge) Read([]byte) (int, error) {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	g.live = stats.HeapAlloc
	return 0, io.EOF
}
