package loader

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kafvet/kafvet/internal/kafkatest"
	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/render/helm"
)

// extractRepo writes an archive of testdata into a new folder, with some words replaced, and changes to its repo
// folder.
func extractRepo(t *testing.T, name string, replacements ...string) {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	root := t.TempDir()
	replacer := strings.NewReplacer(append(replacements, "ROOT", root)...)
	for _, file := range archive.Files {
		path, text := filepath.Join(root, file.Name), replacer.Replace(string(file.Data))
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			err = os.Symlink(strings.TrimSpace(target), path)
		} else {
			err = os.WriteFile(path, []byte(text), 0o700) //nolint:gosec // some are the programs that must not run
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(filepath.Join(root, "repo"))
}

// countConnections listens on loopback, and returns the address and a count of all who have connected so far.
func countConnections(t *testing.T) (address string, count func() int64) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	var accepted atomic.Int64
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			accepted.Add(1) // before the client sees the end, and so before it can return
			_ = conn.Close()
		}
	}()
	return listener.Addr().String(), accepted.Load
}

// Each archive puts the listener's address wherever a URL is allowed, has programs that leave a file behind if they
// run, refers to a topic outside its repository, and renders a Secret.
func TestRenderingIsContained(t *testing.T) {
	for _, name := range []string{"contained_kustomize.txtar", "contained_helm.txtar"} {
		t.Run(name, func(t *testing.T) {
			if strings.Contains(name, "helm") {
				kafkatest.Need(t, "helm")
			}
			address, connections := countConnections(t)
			extractRepo(t, name, "LISTENER", address)
			outside, _ := filepath.Abs("../outside")
			t.Setenv("HELM_PLUGINS", outside+"/plugins")
			t.Setenv("KUSTOMIZE_PLUGIN_HOME", outside+"/plugins")
			t.Setenv("TOPIC_FROM_ENVIRONMENT", "leaked")

			result := Read(t.Context(), Options{Paths: []string{"."}})
			var topics []string
			for _, doc := range result.Documents {
				for _, topic := range doc.Topics {
					topics = append(topics, fmt.Sprint(topic.Name, " ", topic.ReplicationFactor))
				}
			}
			if !slices.Equal(topics, []string{"orders 3"}) || len(result.Unread) == 0 {
				t.Errorf("topics %q, unread %v, errors %v", topics, result.Unread, result.Errors)
			}
			if n := connections(); n > 0 {
				t.Errorf("%d connections were opened", n)
			}
			if _, err := os.Stat(outside + "/ran"); err == nil {
				t.Error("a plug-in was run")
			}
			output := fmt.Sprint(encode(t, result.Documents...), result.Inputs, result.Errors)
			for _, secret := range []string{"hunter2", "aHVudGVyMg", "leaked"} {
				if strings.Contains(output, secret) {
					t.Errorf("%s is in the output: %s", secret, output)
				}
			}
		})
	}
}

func TestRunawayChart(t *testing.T) {
	kafkatest.Need(t, "helm")
	defer func(all []render.Renderer) { renderers = all }(renderers)
	for want, test := range map[string]struct {
		body     string
		deadline time.Duration
	}{
		"did not end within 1s": {`{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}`, time.Second},
		"limit of 2 GiB":        {`# {{ repeat 3000000000 "x" | len }}`, 5 * time.Minute},
		"print over 64 MiB":     {`{{ range until 70 }}# {{ repeat 1000000 "x" }}` + "\n{{ end }}", 5 * time.Minute},
	} {
		t.Run(want, func(t *testing.T) {
			if strings.Contains(want, "GiB") && runtime.GOOS != "linux" {
				t.Skip("helm's memory is limited only on Linux")
			}
			renderers = []render.Renderer{helm.Renderer{Deadline: test.deadline}}
			extractRepo(t, "runaway_helm.txtar", "BODY", test.body)
			_, errs := Load(t.Context(), Options{Paths: []string{"."}})
			if len(errs) != 1 || !strings.HasPrefix(errs[0].Error(), "Chart.yaml: ") ||
				!strings.Contains(errs[0].Error(), want) {
				t.Errorf("got %v", errs)
			}
		})
	}
}
