package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/kerberos"
)

// gssapi logs in once, and keeps a ticket for each host.
type gssapi struct {
	service, issuer string

	mu     sync.Mutex // the client is not safe for two requests at once
	client *client.Client
	err    error // why the login failed, or that it was closed
}

func (*gssapi) Name() string { return "GSSAPI" }

// Authenticate returns when ctx ends, but the Kerberos client takes no context, so its request runs on in the
// background until its own timeouts end it.
func (k *gssapi) Authenticate(ctx context.Context, address string) (sasl.Session, []byte, error) {
	host := canonicalHost(ctx, address)
	var session sasl.Session
	var first []byte
	done := make(chan error, 1)
	go func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		done <- catchPanic(func() (err error) {
			if k.err == nil && ctx.Err() == nil {
				k.err = explainKerberosError(k.client.AffirmLogin(), "")
			}
			if err = cmp.Or(k.err, context.Cause(ctx)); err != nil {
				return err
			}
			session, first, err = kerberos.Auth{Client: k.client, Service: k.service}.AsMechanism().Authenticate(ctx, host)
			return explainKerberosError(err, k.service+"/"+host)
		})
	}()
	select {
	case err := <-done:
		if err != nil {
			return nil, nil, &IssuerError{k.issuer, err}
		}
		return session, first, nil
	case <-ctx.Done():
		return nil, nil, &IssuerError{k.issuer, context.Cause(ctx)}
	}
}

func (k *gssapi) Close() {
	go func() { // it may have to wait for a KDC that is dead
		k.mu.Lock()
		defer k.mu.Unlock()
		k.err = net.ErrClosed
		k.client.Destroy()
	}()
}

// canonicalHost returns the host as Java puts it in a service principal: it resolves an IP address to its name, and a
// short name to the full one.
func canonicalHost(ctx context.Context, address string) string {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		host = address
	}
	host = strings.ToLower(host)
	isAddress := net.ParseIP(host) != nil
	if !isAddress && strings.Contains(host, ".") {
		return host
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if ips, _ := net.DefaultResolver.LookupHost(ctx, host); len(ips) > 0 {
		names, _ := net.DefaultResolver.LookupAddr(ctx, ips[0])
		if len(names) > 0 && (isAddress || strings.HasPrefix(strings.ToLower(names[0]), host+".")) {
			return strings.ToLower(strings.TrimSuffix(names[0], "."))
		}
	}
	return host
}

var kerberosCode = regexp.MustCompile(`\b(KDC|KRB)_[A-Z_]*ERR_[A-Z_]+`)

// explainKerberosError rewords an error of the Kerberos library. It has to match on the text, because the
// library does not wrap errors.
func explainKerberosError(err error, service string) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
	}
	switch {
	case has("KDC_ERR_S_PRINCIPAL_UNKNOWN") && service != "":
		return fmt.Errorf("it does not know the service %s; "+
			"check sasl.kerberos.service.name, and the broker's host name", service)
	case has("KDC_ERR_C_PRINCIPAL_UNKNOWN"):
		return errors.New("it does not know the principal")
	case has("KDC_ERR_PREAUTH_FAILED", "Decrypting_Error", "matching key not found"):
		return errors.New("the keytab does not have the principal's current key")
	case has("KRB_AP_ERR_SKEW", "clock skew"):
		return errors.New("its clock and this machine's are too far apart")
	case has("no valid existing session", "KRB_AP_ERR_TKT_EXPIRED"):
		return errors.New("the ticket has expired; run kinit")
	case kerberosCode.MatchString(text):
		return errors.New("it answered " + kerberosCode.FindString(text))
	case has("no KDC", "defined KDCs"):
		return errors.New("the Kerberos config names none; KRB5_CONFIG says which file that is")
	case has("connection refused"):
		return errors.New("connection refused")
	case has("Networking_Error"):
		return errors.New("it cannot be reached, or does not answer")
	}
	return errors.New("its reply cannot be used")
}
