package clitest

import (
	"encoding/json"
	"net"
	"regexp"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

// WantConnects checks that kafvet snapshot reads the whole cluster, and returns the cluster's document.
func (p Program) WantConnects(t *testing.T, args ...string) cluster.Document {
	t.Helper()
	got := p.Run(t, append([]string{"snapshot"}, args...)...)
	if got.Code != 0 || !strings.Contains(got.Stdout, `"orders"`) {
		t.Fatalf("exit %d: %s", got.Code, got.Stderr)
	}
	WantNoSecret(t, got)
	var snapshot struct{ Clusters []cluster.Document }
	Must(t, json.Unmarshal([]byte(got.Stdout), &snapshot))
	return snapshot.Clusters[0]
}

var progressLine = regexp.MustCompile(`(?m)^(connecting to|reading the) .* \.\.\.\n`)

// WantRefusal checks that kafvet check exits 2 with one line on stderr, and that the line has each phrase.
func (p Program) WantRefusal(t *testing.T, args []string, phrases ...string) {
	t.Helper()
	got := p.Run(t, append([]string{"check"}, args...)...)
	line := progressLine.ReplaceAllString(got.Stderr, "")
	t.Log(line)
	if got.Code != 2 || strings.Count(line, "\n") != 1 {
		t.Errorf("want exit 2 and one line, got exit %d", got.Code)
	}
	WantPhrases(t, line, phrases...)
	WantNoSecret(t, got)
}

// WantNoSecret checks that a run printed none of kafkatest's passwords, keys and tokens.
func WantNoSecret(t *testing.T, got Outcome) {
	t.Helper()
	for _, secret := range []string{kafkatest.Secret, "PRIVATE KEY", "eyJ"} { // the last starts every JWT
		if strings.Contains(got.Stdout+got.Stderr, secret) {
			t.Errorf("%s is in the output:\n%s%s", secret, got.Stdout, got.Stderr)
		}
	}
}

// Listen listens on a free loopback port until the test ends.
func Listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// ClosedAddress returns a loopback address on which nothing listens.
func ClosedAddress(t *testing.T) string {
	t.Helper()
	listener := Listen(t)
	Must(t, listener.Close())
	return listener.Addr().String()
}
