// Package access reads the client.properties file of Kafka's tools, and connects in the way that it describes.
//
// Its errors name keys and lines. They never repeat a value, except for a file's path or a host, and never repeat free
// text from a server or a library, because any of those could hold a secret.
package access

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
)

// Config says how to connect. All its connections share one login. The zero value is plaintext.
type Config struct {
	// Bootstrap is the file's bootstrap.servers.
	Bootstrap string

	// protocolOrigin says where the protocol was chosen, for errors.
	protocolOrigin string
	tls            *tlsConfig
	login          *login
	// peers maps each address that has accepted a connection to its certificate's expiry, or to nil.
	peers sync.Map
}

// Read reads a file and the stores that it names. It opens no connection. An empty path means plaintext.
func Read(path string) (*Config, error) {
	if path == "" {
		return &Config{}, nil
	}
	s, err := readSettings(path)
	if err != nil {
		return nil, err
	}
	const key = "security.protocol"
	protocol := strings.ToUpper(cmp.Or(s.text(key), "PLAINTEXT"))
	c := &Config{Bootstrap: s.text("bootstrap.servers"), protocolOrigin: s.place(key) + " has " + key + "=" + protocol}
	if s.text(key) == "" {
		c.protocolOrigin = path + " sets no " + key
	}
	transport, wantsLogin := strings.CutPrefix(protocol, "SASL_")
	switch transport {
	case "PLAINTEXT":
	case "SSL":
		c.tls, err = readTLS(s)
	default:
		err = s.keyErrorf(key, "must be PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL")
	}
	if err == nil && wantsLogin {
		c.login, err = readLogin(s)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Options returns what a client needs to connect.
func (c *Config) Options() []kgo.Opt {
	opts := []kgo.Opt{kgo.Dialer(c.dial)}
	if c.login != nil {
		opts = append(opts, kgo.SASL(sharedMechanism{c.login.mechanism}))
	}
	return opts
}

// sharedMechanism hides a mechanism's Close method, so that one client cannot close it for all the others.
type sharedMechanism struct{ sasl.Mechanism }

// Prepare gets the token or ticket for an address, unless it is cached. The Kafka client would do that itself, but it
// would ignore ctx, and a failure would be blamed on the broker.
func (c *Config) Prepare(ctx context.Context, address string) error {
	if c.login == nil {
		return nil
	}
	_, _, err := c.login.mechanism.Authenticate(ctx, address)
	return err
}

// Close stops renewing the login.
func (c *Config) Close() {
	if c.login == nil {
		return
	}
	if mechanism, ok := c.login.mechanism.(sasl.ClosingMechanism); ok {
		mechanism.Close()
	}
}

// IssuerError is a failure to get credentials from their issuer, such as a token server.
type IssuerError struct {
	Issuer string
	Err    error
}

func (e *IssuerError) Error() string { return e.Issuer + ": " + e.Err.Error() }
func (e *IssuerError) Unwrap() error { return e.Err }
