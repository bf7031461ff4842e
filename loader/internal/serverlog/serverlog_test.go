package serverlog

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/google/go-cmp/cmp"
	xunicode "golang.org/x/text/encoding/unicode"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/source"
)

var noon = time.Date(2027, 1, 15, 12, 0, 0, 0, time.UTC)

// logged is a line in Kafka's own layout, some time after noon.
func logged(after time.Duration, text string) string {
	return fmt.Sprintf("[%s] %s\n", noon.Add(after).Format("2006-01-02 15:04:05,000"), text)
}

const shrinkText = "INFO [Partition clicks-0 broker=2] Shrinking ISR from 2,3 to 2. " +
	"Leader: (highWatermark: 64, endOffset: 179). (kafka.cluster.Partition)"

func denialText(principal string) string {
	return "INFO Principal = " + principal + " is Denied operation = WRITE from host = 10.0.0.7 " +
		"on resource = Topic:LITERAL:orders for request = Produce with resourceRefCount = 1 " +
		"based on rule DefaultDeny (kafka.authorizer.logger)"
}

func read(tb testing.TB, text string) Result {
	tb.Helper()
	return Read(tb.Context(), []File{stdinFile(strings.NewReader(text))}, Window{})
}

// readFolder writes files to a temporary working folder, and reads them as logs.
func readFolder(t *testing.T, files map[string]string) Result {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		must(t, os.WriteFile(name, []byte(text), 0o600))
	}
	found, errs := find(t, ".")
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	return Read(t.Context(), found, Window{})
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func gzipped(tb testing.TB, text string) string {
	tb.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, text)
	must(tb, err)
	must(tb, w.Close())
	return out.String()
}

// summary returns a line for each event, with its kind, party, count and lists.
func summary(r Result) string {
	var lines []string
	for _, e := range r.Events {
		words := []string{string(e.Kind), e.Topic, e.Group, e.Principal, e.Operation, e.Resource, e.Logger, e.Exception}
		if e.Broker != nil {
			words = append(words, fmt.Sprint("broker ", *e.Broker))
		}
		words = append(words, fmt.Sprint("x", e.Count))
		for _, list := range []any{e.Causes, e.Partitions, e.Dirs, e.Leaders, e.Names} {
			words = append(words, strings.Trim(fmt.Sprint(list), "[]"))
		}
		if e.Nodes != nil {
			words = append(words, fmt.Sprint("on ", e.Nodes))
		}
		if e.Resolved != nil {
			words = append(words, "resolved at "+e.Resolved.Time)
		}
		lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	return strings.Join(lines, "\n")
}

// want checks the events, and the reasons for which lines were lost.
func want(t *testing.T, r Result, events string, lost ...string) {
	t.Helper()
	if diff := cmp.Diff(events, summary(r)); diff != "" {
		t.Errorf("events (-want +got):\n%s", diff)
	}
	reasons := (&cluster.Document{Gaps: r.Gaps}).Failures()
	if len(reasons) != len(lost) {
		t.Fatalf("lost %q, want %q", reasons, lost)
	}
	for i, reason := range reasons {
		if !strings.Contains(reason, lost[i]) {
			t.Errorf("lost %q, want %q", reason, lost[i])
		}
	}
}

func TestNoBreakSpacesAreSpaces(t *testing.T) {
	line := logged(0, shrinkText)
	events := summary(read(t, line))
	if events == "" {
		t.Fatal("the plain line gives no event")
	}
	want(t, read(t, strings.ReplaceAll(line, " ", "\u00a0")), events)
}

func TestCopiesCountOnce(t *testing.T) {
	burst := strings.Repeat(logged(0, denialText("User:shop")), 3)
	early, late := burst+logged(time.Second, shrinkText), logged(time.Minute, shrinkText)
	const events = "denied User:shop Write topic orders x3\nisr-shrink broker 3 x2 clicks-0 on [2]"
	for name, files := range map[string]map[string]string{
		"one file":   {"a": early + late},
		"rotated":    {"server.log": late, "server.log.1.gz": gzipped(t, early)},
		"overlapped": {"a": late, "b": early + late, "c.gz": gzipped(t, early)},
	} {
		t.Run(name, func(t *testing.T) {
			got := readFolder(t, files)
			want(t, got, events)
			e := got.Events[1]
			if e.First.Time != "2027-01-15 12:00:01.000" || e.First.Line != 4 ||
				e.Last.Time != "2027-01-15 12:01:00.000" {
				t.Errorf("from %v to %v", e.First, e.Last)
			}
		})
	}
}

func TestCountsBeyondTheSample(t *testing.T) {
	lines := func(from, to int) string {
		var text strings.Builder
		for i := from; i < to; i++ {
			text.WriteString(logged(time.Duration(i)*time.Millisecond, denialText("User:shop")))
		}
		return text.String()
	}
	all := lines(0, 20000)
	for _, files := range []map[string]string{{"a": all}, {"a": all, "b": all}} {
		if e := readFolder(t, files).Events[0]; e.Count != 20000 || e.Approximate {
			t.Errorf("%d files: %+v", len(files), e)
		}
	}
	e := readFolder(t, map[string]string{"a": lines(0, 15000), "b": lines(5000, 20000)}).Events[0]
	if e.Count < 19000 || e.Count > 21000 || !e.Approximate {
		t.Errorf("overlapping in part: %+v", e)
	}
}

func TestBusiestHour(t *testing.T) {
	for most, seconds := range map[int][]time.Duration{
		1: {0, 1, 2, 3},
		2: {0, 3000, 6000, 9000},
		3: {9000, 0, 5010, 5000, 5020},
	} {
		var text string
		for _, s := range seconds {
			text += logged(s*time.Second, shrinkText)
		}
		if got := read(t, text).Events[0].BusiestHour; got != most {
			t.Errorf("%d: %d, want %d", seconds, got, most)
		}
	}
}

func TestManyGroupsDoNotHideOneThatRecurs(t *testing.T) {
	const groups = 50000
	var text strings.Builder
	for i := range groups {
		group := fmt.Sprint("group-", i)
		if i > groups/2 && i%1000 == 0 {
			group = "looping"
		}
		failed := "INFO [GroupCoordinator 1]: Member m in group " + group + " has failed, removing it from the group"
		text.WriteString(logged(time.Duration(i)*10*time.Millisecond, failed))
	}
	events, total, looping := read(t, text.String()).Events, 0, 0
	for _, e := range events {
		total += e.Count
		if e.Group == "looping" {
			looping = e.BusiestHour
		}
	}
	if len(events) != maxParties+2 || total != groups || looping < 20 {
		t.Errorf("%d events of %d lines, and %d of the loop", len(events), total, looping)
	}
}

func TestDamageLosesNoOtherEvent(t *testing.T) {
	before, after := logged(0, shrinkText), logged(time.Minute, shrinkText)
	garbage := make([]byte, 1<<16)
	_, _ = rand.NewChaCha8([32]byte{}).Read(garbage)
	long := strings.Repeat("x", 10<<20)
	whole := gzipped(t, before+strings.Repeat(logged(0, "INFO filler (kafka.log.LogManager)"), 5000)+after)
	short := gzipped(t, before)
	utf16, err := xunicode.UTF16(xunicode.LittleEndian, xunicode.UseBOM).NewEncoder().String(before + after)
	must(t, err)

	for name, c := range map[string]struct {
		text  string
		count int
		lost  []string
	}{
		"a long line":   {before + long + "\n" + after, 2, []string{"stdin:2: the line is too long"}},
		"a long record": {before + logged(0, "INFO "+long) + after, 2, nil},
		"garbage":       {before + string(garbage) + "\n" + after, 2, []string{"stdin:2: binary data"}},
		"a hole from a crash": {
			before + before[:40] + strings.Repeat("\x00", 4000) + after, 2, []string{"stdin:2: binary data"},
		},
		"copytruncate":         {strings.Repeat("\x00", 3<<20) + before + after, 2, nil},
		"a cut-off gzip":       {whole[:len(whole)/2], 1, []string{"the gzip file is cut off"}},
		"a short cut-off gzip": {short[:len(short)-4], 1, []string{"stdin:1: the gzip file is cut off"}},
		"a wrong checksum":     {whole[:len(whole)-8] + "12345678", 2, []string{"the gzip file is damaged"}},
		"two gzips in one":     {short + gzipped(t, after), 2, nil},
		"a BOM and CRLF":       {"\ufeff" + strings.ReplaceAll(before+after, "\n", "\r\n"), 2, nil},
		"CR alone":             {strings.ReplaceAll(before+after, "\n", "\r"), 2, nil},
		"UTF-16":               {utf16, 2, nil},
		"Latin-1":              {before + "\tat caf\xe9\n" + after, 2, nil},
		"no last newline":      {before + strings.TrimSpace(after), 2, nil},
	} {
		t.Run(name, func(t *testing.T) {
			got := read(t, c.text)
			want(t, got, fmt.Sprintf("isr-shrink broker 3 x%d clicks-0 on [2]", c.count), c.lost...)
			if told := strings.Contains(fmt.Sprint(got.Assumed), "too long: stdin:2"); told != (name == "a long record") {
				t.Errorf("assumed %q", got.Assumed)
			}
		})
	}
}

func TestUnpackingIsLimited(t *testing.T) {
	unpack := func(text string) error {
		packed := countingReader{Reader: strings.NewReader(gzipped(t, text))}
		_, err := io.Copy(io.Discard, &unpacker{packed: packed, allowance: 1 << 20})
		return err
	}
	must(t, unpack(strings.Repeat(logged(0, shrinkText), 100000)))
	err := unpack(strings.Repeat("\n", 16<<20))
	if err == nil || !strings.Contains(err.Error(), "over 500 times its size") {
		t.Error(err)
	}
}

func TestOtherInputIsAGap(t *testing.T) {
	const (
		consumer  = "INFO [Consumer clientId=c, groupId=g] Subscribed (org.apache.kafka.clients.consumer.KafkaConsumer)"
		zooKeeper = "WARN Oops (org.apache.zookeeper.server.NIOServerCnxn)\njava.io.IOException: Too many open files"
		python    = "2027-01-15 12:00:00,000 INFO kafka.conn: connecting to kafka:9092\n"
		otherJSON = `{"when":"2027-01-15T12:00:00.000Z","level":"INFO","message":"Shrinking",` +
			`"logger":"kafka.cluster.Partition"}`
	)
	for text, reason := range map[string]string{
		"":                   "stdin: it is empty",
		"hello\n":            "stdin: it has no line from a Kafka broker",
		"a\x00b\n":           "stdin:1: binary data, and no line",
		"\x1f\x8b":           "stdin: the gzip file is cut off",
		"PK\x03\x04":         "stdin: it is a zip file",
		"BZh11AY&SY":         "stdin: it is a bzip2 file",
		logged(0, consumer):  "no line",
		logged(0, zooKeeper): "no line",
		python:               "no line",
		otherJSON:            "a JSON record",
	} {
		got := read(t, text)
		want(t, got, "", reason)
		if got.Events != nil {
			t.Errorf("%q was taken for a log", text)
		}
	}
}

func TestFolders(t *testing.T) {
	files := map[string]string{
		"server.log": logged(0, shrinkText), "kafka-request.log": "",
		"kafkaServer-gc.log": "[0.007s][info][gc] Using G1\n",
		"00000000000000000000.log": "\x00\x00\x07\x00\x02" + strings.Repeat("x", 5000) + "\n" +
			logged(0, denialText("User:record")),
	}
	const events = "isr-shrink broker 3 x1 clicks-0 on [2]"
	got := readFolder(t, files)
	want(t, got, events)
	assumed := []string{"not a Kafka server's log: 00000000000000000000.log, kafkaServer-gc.log"}
	if diff := cmp.Diff(assumed, got.Assumed); diff != "" {
		t.Error(diff)
	}
	files["controller.log"] = "12:00 a layout with no date\n"
	want(t, readFolder(t, files), events, "controller.log: it has no line")
}

func TestPartlyReadLogIsAGap(t *testing.T) {
	const record = `{"@timestamp": "2027-01-15T12:00:00.000Z", "level": "INFO", ` +
		`"logger_name": "kafka.cluster.Partition", "message": "Shrin` + "\n"
	shrink := logged(0, shrinkText)
	for _, c := range []struct {
		text string
		lost []string
	}{
		{strings.Repeat("\xff\x00\x01", 2000) + "\n" + shrink, []string{"kafka.log:1: binary data"}},
		{shrink + record, []string{"kafka.log:2: a JSON record that is cut off"}},
		{record, []string{"kafka.log:1: a JSON record that is cut off"}},
		{"kafka-1  | " + record, []string{"kafka.log:1: a JSON record that is cut off"}},
		{shrink + strings.Replace(record, "kafka.cluster", "com.example", 1), nil},
	} {
		got := readFolder(t, map[string]string{"server.log": shrink, "kafka.log": c.text})
		want(t, got, "isr-shrink broker 3 x1 clicks-0 on [2]", c.lost...)
	}
}

func TestMissingLogsAreGaps(t *testing.T) {
	stateChange := logged(0, "INFO [Broker id=1] Stopped fetchers (state.change.logger)")
	for missing, files := range map[string]map[string]string{
		"controller.log state-change.log log-cleaner.log kafka-authorizer.log ": {"server.log": logged(0, shrinkText)},
		"server.log controller.log log-cleaner.log ": {
			"state-change.log.1":   stateChange,
			"kafka-authorizer.log": "",
		},
		"controller.log ": {"all.log": stateChange, "controller.log": ""},
		"": {
			"all.log": logged(0, "INFO [Controller id=1 epoch=1] Sending UpdateMetadata request (state.change.logger)"),
		},
	} {
		var got string
		for _, gap := range readFolder(t, files).Gaps {
			got += gap.Resource.Name + " "
		}
		if got != missing {
			t.Errorf("%q, want %q", got, missing)
		}
	}
}

func TestFindEndsAndTakesEachFileOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("logs/old", 0o750))
	must(t, os.WriteFile("logs/server.log", nil, 0o600))
	must(t, os.WriteFile("elsewhere", nil, 0o600))
	for link, target := range map[string]string{
		"logs/old/up": "..", "logs/self": "self", "logs/twin": "server.log", "logs/pod.log": "../elsewhere",
	} {
		must(t, os.Symlink(target, link))
	}
	if err := exec.CommandContext(t.Context(), "mkfifo", filepath.Join("logs", "fifo.log")).Run(); err != nil {
		t.Skip(err)
	}
	for _, paths := range [][]string{{"logs"}, {"logs/server.log", "logs"}, {"logs", "logs/server.log"}} {
		files, errs := find(t, paths...)
		if len(errs) > 0 || len(files) != 2 || files[0].Path != "logs/pod.log" || files[1].Path != "logs/server.log" {
			t.Errorf("%s: %v, %v", paths, files, errs)
		}
	}
}

func TestAnInterruptEndsTheWaitForAPipe(t *testing.T) {
	stdin, w := io.Pipe()
	defer func() { must(t, stdin.Close()) }()
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		_, _ = io.WriteString(w, "a line, and then silence\n")
		interrupt()
	}()
	want(t, Read(ctx, []File{stdinFile(stdin)}, Window{}), "", "stdin: interrupted")
}

func TestNoSecretOrControlCharacterIsKept(t *testing.T) {
	text := logged(0, "INFO KafkaConfig values:\n\tsasl.jaas.config = password=\"hunter2\"\n (kafka.server.KafkaConfig)") +
		logged(0, "ERROR Failed (kafka.Kafka$)\njava.io.IOException: hunter2: Too many open files")
	for i, principal := range []string{
		"User:eyJhbGciOiJIUzI1NiJ9.hunter2.c2ln", "User:bob,password=hunter2", "User:\x1b[2Jeve\xff",
		"User:" + strings.Repeat("é", 9000),
	} {
		text += logged(time.Duration(i)*time.Second, denialText(principal))
	}
	want(t, read(t, text), strings.Join([]string{
		"denied User:(withheld) Write topic orders x1", "denied User:(withheld) Write topic orders x1",
		`denied User:\x1b[2Jeve` + "\ufffd Write topic orders x1",
		"denied User:" + strings.Repeat("é", 125) + "... Write topic orders x1",
		"open-files x1 descriptors",
	}, "\n"))
}

func FuzzRead(f *testing.F) {
	for _, c := range messageCases {
		f.Add(logged(0, c.text))
	}
	for _, wrap := range wrappers {
		f.Add(wrap("a", strings.TrimSpace(logged(0, shrinkText))))
	}
	for _, layout := range jsonLayouts {
		f.Add(strings.Join(jsonLines(layout), "\n"))
	}
	f.Add(failedStartLines(0))
	f.Add(gzipped(f, logged(0, shrinkText)))
	f.Add(decidedLine(3) + recordedLine(0, 3))
	f.Fuzz(func(t *testing.T, text string) {
		got := read(t, text)
		if got.Events == nil && len(got.Gaps) == 0 {
			t.Error("neither events nor a gap")
		}
		for _, e := range got.Events {
			names := fmt.Sprint(e.Topic, e.Group, e.Principal, e.Operation, e.Resource,
				e.Partitions, e.Hosts, e.Dirs, e.Logger, e.Exception, e.Names)
			if e.Count < 1 || e.First.Line < 1 || strings.ContainsFunc(names, unicode.IsControl) {
				out, _ := json.Marshal(e)
				t.Errorf("%s", out)
			}
		}
	})
}

func find(t *testing.T, paths ...string) ([]File, []error) {
	t.Helper()
	tree, err := source.Disk(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return Find(t.Context(), tree, paths, nil)
}
