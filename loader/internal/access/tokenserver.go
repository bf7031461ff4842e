package access

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// tokenServer exchanges client credentials for tokens. Package oauth2 is no use here: it always escapes the
// credentials, which Kafka does only on request, and its errors repeat the server's reply.
type tokenServer struct {
	id, secret, scope, audience string

	url       string
	transport *http.Transport
}

// oauthErrors are the error codes of RFC 6749. They are the only part of a reply that is safe to repeat.
var oauthErrors = []string{
	"invalid_request", "invalid_client", "invalid_grant", "unauthorized_client", "unsupported_grant_type",
	"invalid_scope", "access_denied",
}

// newSource returns a source of tokens from the URL that a key holds. It takes its TLS settings from ssl because, as in
// Kafka, the brokers' trust store does not apply to the token server.
func (t tokenServer) newSource(s settings, key string, ssl settings) (tokenSource, error) {
	t.url = s.text(key)
	u, err := url.Parse(t.url)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, s.keyErrorf(key, "is not an http or https URL")
	}
	if strings.Contains(t.url, "@") { // credentials with a slash would be parsed as the host, which errors show
		return nil, s.keyErrorf(key, "has an @; credentials in the URL are not supported")
	}
	t.transport = &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	if u.Scheme == "https" {
		config, err := readTLS(ssl)
		if err != nil {
			return nil, err
		}
		config.trustStore = cmp.Or(config.trustStore,
			"the system's store; name another with the login module's option "+ssl.prefix+"ssl.truststore.location")
		t.transport.TLSClientConfig = config.forHost(u.Hostname())
	}
	return newCredentialCache("the token server at "+u.Host, t.fetch).get, nil
}

func (t tokenServer) fetch(ctx context.Context) (string, time.Time, error) {
	form := url.Values{"grant_type": {"client_credentials"}}
	for name, text := range map[string]string{"scope": t.scope, "audience": t.audience} {
		if text != "" {
			form.Set(name, text)
		}
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, t.url, strings.NewReader(form.Encode()))
	if err != nil {
		return "", time.Time{}, explainHTTPError(err)
	}
	req.SetBasicAuth(t.id, t.secret)
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	req.Header.Set("Accept", "application/json")
	resp, err := t.transport.RoundTrip(req) // follows no redirect
	if err != nil {
		return "", time.Time{}, explainHTTPError(err)
	}
	defer resp.Body.Close() //nolint:errcheck // all that matters has been read
	body, err := io.ReadAll(io.LimitReader(resp.Body, 1<<20))
	if err != nil {
		return "", time.Time{}, explainHTTPError(err)
	}
	return parseTokenReply(resp.StatusCode, body)
}

func parseTokenReply(status int, body []byte) (token string, expiry time.Time, err error) {
	var reply struct {
		AccessToken string      `json:"access_token"`
		IDToken     string      `json:"id_token"`
		ExpiresIn   json.Number `json:"expires_in"` // some servers quote it
		Error       string      `json:"error"`
	}
	_ = json.Unmarshal(body, &reply) // what it cannot read stays empty
	answer := fmt.Sprintf("HTTP %d", status)
	if slices.Contains(oauthErrors, reply.Error) {
		answer += ", " + reply.Error
	}
	token = cmp.Or(reply.AccessToken, reply.IDToken)
	switch {
	case status == http.StatusUnauthorized, reply.Error == "invalid_client":
		return "", expiry, fmt.Errorf("wrong client id or secret (%s)", answer)
	case status/100 != 2, token == "":
		return "", expiry, fmt.Errorf("it gave no token (%s)", answer)
	}
	if seconds, err := reply.ExpiresIn.Int64(); err == nil && seconds > 0 {
		expiry = time.Now().Add(time.Duration(min(seconds, 86400)) * time.Second)
	}
	return token, expiry, nil
}

// explainHTTPError returns the part of an HTTP client's error that quotes neither the request nor the reply.
func explainHTTPError(err error) error {
	if untrusted, ok := errors.AsType[certificateError](err); ok {
		return untrusted
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return failed
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("it closed the connection")
	}
	return errors.New("it does not speak the protocol that the URL names")
}
