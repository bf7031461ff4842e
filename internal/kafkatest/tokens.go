package kafkatest

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// TokenServer gives signed tokens for client credentials, on loopback. A client's
// secret is its [Password], and a token's audience is the scope that it asks for.
type TokenServer struct {
	// URL and SecureURL are the token endpoint over HTTP and over HTTPS.
	URL, SecureURL string
	// Requests counts the requests for a token.
	Requests atomic.Int32

	keysURL string
	key     *rsa.PrivateKey
}

var base64URL = base64.RawURLEncoding.EncodeToString

// StartTokenServer starts a server that ends with the test.
func StartTokenServer(tb testing.TB, identity *Identity) *TokenServer {
	tb.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	check(tb, err)
	s := &TokenServer{key: key}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /keys", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"keys": [{"kty": "RSA", "kid": "1", "alg": "RS256", "use": "sig", "e": "AQAB", "n": %q}]}`,
			base64URL(key.N.Bytes()))
	})
	mux.HandleFunc("POST /token", func(w http.ResponseWriter, r *http.Request) {
		s.Requests.Add(1)
		id, secret, _ := r.BasicAuth()
		if secret != Password(id) || r.PostFormValue("grant_type") != "client_credentials" {
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprintf(w, `{"error": "invalid_client", "error_description": "%s is not the secret"}`, secret)
			return
		}
		fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer", "expires_in": 3600}`,
			s.Token(id, r.PostFormValue("scope")))
	})
	plain, secure := httptest.NewServer(mux), httptest.NewUnstartedServer(mux)
	secure.TLS = &tls.Config{Certificates: []tls.Certificate{identity.TLS()}}
	secure.StartTLS()
	tb.Cleanup(plain.Close)
	tb.Cleanup(secure.Close)
	s.URL, s.SecureURL, s.keysURL = plain.URL+"/token", secure.URL+"/token", plain.URL+"/keys"
	return s
}

// Token returns a JWT that lasts an hour.
func (s *TokenServer) Token(subject, audience string) string {
	now := time.Now().Unix()
	signed := base64URL([]byte(`{"alg": "RS256", "kid": "1"}`)) + "." +
		base64URL(fmt.Appendf(nil, `{"iss": "kafkatest", "sub": %q, "aud": %q, "iat": %d, "exp": %d}`,
			subject, audience, now, now+3600))
	sum := sha256.Sum256([]byte(signed))
	signature, _ := rsa.SignPKCS1v15(nil, s.key, crypto.SHA256, sum[:]) // the key and the hash fit
	return signed + "." + base64URL(signature)
}

// Validator returns the settings of a listener that takes this server's tokens for the audience "kafka".
func (s *TokenServer) Validator() Settings {
	const oauth = "org.apache.kafka.common.security.oauthbearer."
	return Settings{
		"sasl.enabled.mechanisms":                        "OAUTHBEARER",
		"oauthbearer.sasl.jaas.config":                   oauth + "OAuthBearerLoginModule required;",
		"oauthbearer.sasl.server.callback.handler.class": oauth + "OAuthBearerValidatorCallbackHandler",
		"sasl.oauthbearer.jwks.endpoint.url":             s.keysURL,
		"sasl.oauthbearer.expected.audience":             "kafka",
		"sasl.oauthbearer.expected.issuer":               "kafkatest",
	}
}

// Allow returns the argument for Options.JVM that lets Kafka 4 open this server's URLs, and any more that are given.
func (s *TokenServer) Allow(more ...string) string {
	return "-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=" +
		strings.Join(append(more, s.URL, s.SecureURL, s.keysURL), ",")
}
