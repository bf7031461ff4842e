package sniff

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// example is a file of an archive in testdata. Its heading is "PATH" for a near miss, and "PATH:LINE
// part of the reason" for a hit.
type example struct {
	name, path string
	text       []byte
	line       int
	reason     string
}

func examples(tb testing.TB) []example {
	tb.Helper()
	archives, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(archives) == 0 {
		tb.Fatalf("no archives: %v", err)
	}
	var all []example
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			tb.Fatal(err)
		}
		for _, file := range archive.Files {
			path, want, isHit := strings.Cut(file.Name, ":")
			group := strings.TrimSuffix(filepath.Base(name), ".txtar")
			e := example{name: group + "/" + path, path: path, text: file.Data}
			if isHit {
				if _, err := fmt.Sscan(want, &e.line); err != nil {
					tb.Fatalf("%s: %v", e.name, err)
				}
				_, e.reason, _ = strings.Cut(want, " ")
			}
			all = append(all, e)
		}
	}
	return all
}

func TestFind(t *testing.T) {
	for _, e := range examples(t) {
		t.Run(e.name, func(t *testing.T) {
			for _, lineEnd := range []string{"\n", "\r\n"} {
				got, found := Find(e.path, bytes.ReplaceAll(e.text, []byte("\n"), []byte(lineEnd)))
				if found != (e.line > 0) || got.Line != e.line || !strings.Contains(got.Reason, e.reason) {
					t.Fatalf("with %q: got line %d %q, want line %d %q", lineEnd, got.Line, got.Reason, e.line, e.reason)
				}
			}
		})
	}
}

func TestEverySignHasAnExample(t *testing.T) {
	first := map[int]bool{}
	for _, e := range examples(t) {
		f := newFile(newFileName(e.path), e.text)
		for i, s := range signs {
			if _, ok := s.find(f); ok && e.line > 0 {
				first[i] = true
				break
			}
		}
	}
	for i, s := range signs {
		if !first[i] {
			t.Errorf("no example is found by sign %d: %s", i, s.reason)
		}
	}
}

func TestEveryKeyIsFound(t *testing.T) {
	for _, k := range knownKeys() {
		spellings := []string{"KAFKA_CFG_" + strings.ToUpper(strings.ReplaceAll(k.name, ".", "_"))}
		if k.rarity >= shortKey {
			spellings = append(spellings, "kafka_"+strings.ReplaceAll(k.name, ".", "_"))
		}
		if k.rarity >= longKey {
			spellings = append(spellings, k.name)
		}
		if k.rarity == uniqueKey {
			spellings = append(spellings, strings.ReplaceAll(k.name, ".", "_"), strings.ReplaceAll(k.name, ".", ""))
		}
		for _, spelling := range spellings {
			if _, ok := Find("settings", []byte(spelling+"=1\n")); !ok {
				t.Errorf("%s is not found", spelling)
			}
		}
	}
}

func TestBinaryFile(t *testing.T) {
	if got, ok := Find("segment", []byte("\x00\x01\nmin.insync.replicas=1\n")); ok {
		t.Errorf("got %v", got)
	}
}

func FuzzFind(f *testing.F) {
	for _, e := range examples(f) {
		f.Add(e.path, e.text)
	}
	f.Fuzz(func(t *testing.T, path string, text []byte) {
		original := bytes.Clone(text)
		got, ok := Find(path, text)
		if !bytes.Equal(text, original) {
			t.Fatal("the text was changed")
		}
		if !ok {
			return
		}
		if got.Line < 1 || got.Line > 1+bytes.Count(text, []byte("\n")) {
			t.Errorf("there is no line %d", got.Line)
		}
		isOdd := func(r rune) bool { return r < ' ' || r > '~' || r == '%' }
		if got.Reason == "" || len(got.Reason) > 320 || strings.ContainsFunc(got.Reason, isOdd) {
			t.Errorf("the reason is not one plain line: %q", got.Reason)
		}
	})
}

// BenchmarkFind has 3,000 Deployments of 2 kB. In the second case, each is a client of Kafka.
func BenchmarkFind(b *testing.B) {
	for name, variable := range map[string]string{"ordinary": "DATABASE_URL", "clients": "KAFKA_BOOTSTRAP_SERVERS"} {
		text := []byte("apiVersion: apps/v1\nkind: Deployment\nspec:\n  template:\n    spec:\n      containers:\n" +
			strings.Repeat(`        - name: shop
          image: registry.example.com/team/shop:1.4.2
          args: [--port=8080, --log-level=info]
          env:
            - name: `+variable+`
              value: backend.shop.svc.cluster.local:9000
          resources:
            requests: {cpu: 100m, memory: 128Mi}
          readinessProbe:
            httpGet: {path: /healthz, port: 8080}
`, 5))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for range 3000 {
					if _, ok := Find("apps/shop/deployment.yaml", text); ok {
						b.Fatal("found")
					}
				}
			}
		})
	}
}
