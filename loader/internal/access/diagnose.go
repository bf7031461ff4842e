package access

import (
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Diagnose returns the reason why a connection to an address failed, or err if it finds none. Kafka often just hangs
// up, so Diagnose may connect again to find out. It sends no password or token.
func (c *Config) Diagnose(ctx context.Context, address string, err error) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	switch {
	case c.login != nil && errors.Is(err, kerr.SaslAuthenticationFailed):
		return fmt.Errorf("the broker refused the %s login: %s", c.login.mechanism.Name(), c.login.refusalHint)
	case c.login != nil && errors.Is(err, kerr.IllegalSaslState):
		return c.mismatchError("does not use SASL")
	case c.login != nil && errors.Is(err, kerr.UnsupportedSaslMechanism):
		if enabled, _ := enabledMechanisms(ctx, c.dial, address); len(enabled) > 0 {
			return fmt.Errorf("the mechanism is not enabled: the port takes %s, but %s",
				strings.Join(enabled, " or "), c.login.mechanismOrigin)
		}
		return errors.New("the mechanism is not enabled: " + c.login.mechanismOrigin)
	case !HungUp(err):
		return err
	}
	enabled, probeErr := enabledMechanisms(ctx, c.dial, address)
	switch {
	case len(enabled) > 0 && c.login == nil:
		return c.mismatchError("wants a SASL login (" + strings.Join(enabled, " or ") + ")")
	case probeErr == nil:
	case c.tls == nil && speaksTLS(ctx, address):
		return c.wantsTLSError()
	case c.tls != nil:
		if _, probeErr := enabledMechanisms(ctx, new(net.Dialer).DialContext, address); probeErr == nil {
			return c.lacksTLSError()
		}
	}
	return err
}

var mechanismName = regexp.MustCompile(`^[A-Z0-9_-]{1,20}$`)

type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// enabledMechanisms returns a listener's SASL mechanisms, if it uses SASL. It asks for a mechanism that does not exist,
// and the refusal lists those that do.
func enabledMechanisms(ctx context.Context, dial dialFunc, address string) ([]string, error) {
	conn, err := dial(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	defer conn.Close() //nolint:errcheck // the response has been read
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
	req := &kmsg.SASLHandshakeRequest{Version: 1, Mechanism: "NONE"}
	formatter := kmsg.NewRequestFormatter(kmsg.FormatterClientID("kafvet"))
	if _, err := conn.Write(formatter.AppendRequest(nil, req, 0)); err != nil {
		return nil, err
	}
	var header struct{ Size, CorrelationID uint32 }
	if err := binary.Read(conn, binary.BigEndian, &header); err != nil {
		return nil, err
	}
	if header.Size < 4 || header.Size > 4096 {
		return nil, errNotKafka
	}
	body := make([]byte, header.Size-4)
	if _, err := io.ReadFull(conn, body); err != nil {
		return nil, err
	}
	resp := kmsg.SASLHandshakeResponse{Version: req.Version}
	if err := resp.ReadFrom(body); err != nil || resp.ErrorCode != kerr.UnsupportedSaslMechanism.Code {
		return nil, err
	}
	slices.Sort(resp.SupportedMechanisms)
	isMalformed := func(name string) bool { return !mechanismName.MatchString(name) }
	return slices.DeleteFunc(resp.SupportedMechanisms, isMalformed), nil
}

// speaksTLS reports whether a port uses TLS. It aborts the handshake once the server has sent its certificate.
func speaksTLS(ctx context.Context, address string) bool {
	errSawCertificate := errors.New("the server has sent its certificate")
	dialer := tls.Dialer{Config: &tls.Config{
		InsecureSkipVerify: true,
		VerifyConnection:   func(tls.ConnectionState) error { return errSawCertificate },
	}}
	_, err := dialer.DialContext(ctx, "tcp", address)
	return errors.Is(err, errSawCertificate)
}
