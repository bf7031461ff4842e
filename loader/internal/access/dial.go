package access

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"
)

var errNotKafka = errors.New("the port answers, but not as Kafka does")

// HasConnected reports whether an address has accepted a connection.
func (c *Config) HasConnected(address string) bool {
	_, ok := c.peers.Load(address)
	return ok
}

// CertificateExpiry returns the earliest expiry in the certificate chain that an address presented, or nil.
func (c *Config) CertificateExpiry(address string) *time.Time {
	peer, _ := c.peers.Load(address)
	expiry, _ := peer.(*time.Time)
	return expiry
}

func (c *Config) dial(ctx context.Context, network, address string) (net.Conn, error) {
	raw, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	c.peers.LoadOrStore(address, nil)
	conn := &explainingConn{Conn: raw, config: c}
	if c.tls == nil {
		return conn, nil
	}
	host, _, _ := net.SplitHostPort(address) // it has just been dialled
	config := c.tls.forHost(host)
	config.GetClientCertificate = conn.chooseCertificate
	secured := tls.Client(raw, config)
	if err := secured.HandshakeContext(ctx); err != nil {
		_ = raw.Close()
		return nil, conn.explain(err)
	}
	conn.Conn = secured
	byExpiry := func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) }
	expiry := slices.MinFunc(secured.ConnectionState().PeerCertificates, byExpiry).NotAfter
	c.peers.Store(address, &expiry)
	return conn, nil
}

// explainingConn is a connection that explains the errors that occur before the broker's first response. Under TLS 1.3,
// a client learns only then that its certificate was refused.
type explainingConn struct {
	net.Conn
	config   *Config
	answered atomic.Bool
	// certError is set once the broker has asked for a client certificate. It is the error to report if the broker
	// then ends the connection.
	certError error
}

func (c *explainingConn) chooseCertificate(request *tls.CertificateRequestInfo) (*tls.Certificate, error) {
	c.certError = errors.New("the broker wants a client certificate; set ssl.keystore.location")
	chosen := &tls.Certificate{}
	for _, identity := range c.config.tls.identities {
		if request.SupportsCertificate(&identity) != nil {
			c.certError = fmt.Errorf(
				"the broker wants a client certificate, and does not trust the key store's, which comes from %q",
				identity.Leaf.Issuer)
			continue
		}
		chosen = &identity
		problem := validityProblem([]*x509.Certificate{identity.Leaf})
		detail := cmp.Or(problem, strconv.Quote(identity.Leaf.Subject.String()))
		c.certError = errors.New("the broker refused the client certificate: " + detail)
		if problem == "" {
			break
		}
	}
	return chosen, nil
}

func (c *explainingConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	return n, c.explain(err)
}

func (c *explainingConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	// A Kafka response starts with its length, and the first response is short, so its first byte is zero. Anything else
	// must be caught here, or the client would take it for a huge length.
	if n == 0 || c.answered.Swap(true) || p[0] == 0 {
		return n, c.explain(err)
	}
	const tlsAlert = 21
	if p[0] == tlsAlert && c.config.tls == nil {
		return 0, c.config.wantsTLSError()
	}
	return 0, errNotKafka
}

func (c *explainingConn) explain(err error) error {
	if err == nil || c.answered.Load() {
		return err
	}
	failed, _ := errors.AsType[*net.OpError](err)
	alerted := failed != nil && failed.Op == "remote error"
	_, garbled := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case c.certError != nil && (alerted || HungUp(err)):
		return c.certError
	case alerted:
		return fmt.Errorf("the broker ended the TLS handshake (%w); "+
			"it may have no version or cipher suite in common with this client", failed.Err)
	case garbled:
		return c.config.lacksTLSError()
	}
	return err
}

// HungUp reports whether an error means that the other side closed the connection.
func HungUp(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}

// mismatchError contrasts how a port behaves with the protocol that the file asks for.
func (c *Config) mismatchError(portBehaviour string) error {
	return fmt.Errorf("the port %s, but %s", portBehaviour, cmp.Or(c.protocolOrigin, "there is no --command-config"))
}

func (c *Config) wantsTLSError() error { return c.mismatchError("wants TLS") }
func (c *Config) lacksTLSError() error { return c.mismatchError("is plaintext, with no TLS") }
