package access

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/sasl/oauth"

	"github.com/kafvet/kafvet/internal/textfile"
)

const tokenURLKey = "sasl.oauthbearer.token.endpoint.url"

// tokenSource returns a bearer token.
type tokenSource func(context.Context) (string, error)

func readOAuth(s settings, m loginModule) (*login, error) {
	read, extensionPrefix := kafkaTokenSource, "extension_"
	if s.text("sasl.login.callback.handler.class") == strimziHandler {
		read, extensionPrefix = strimziTokenSource, "oauth.sasl.extension."
	}
	tokens, err := read(s, m)
	if err != nil {
		return nil, err
	}
	extensions := map[string]string{}
	for _, key := range m.keys() {
		if name, ok := strings.CutPrefix(key, extensionPrefix); ok {
			extensions[name] = m.rawText(key)
		}
	}
	return &login{
		refusalHint: "it does not accept the token; " +
			"compare the token's issuer, audience, scope and end with what the broker expects",
		mechanism: oauth.Oauth(func(ctx context.Context) (oauth.Auth, error) {
			token, err := tokens(ctx)
			return oauth.Auth{Token: token, Extensions: extensions}, err
		}),
	}, nil
}

// kafkaTokenSource reads the settings of Kafka's own login handler. The file's keys override the module's options.
func kafkaTokenSource(s settings, m loginModule) (tokenSource, error) {
	if s.text(tokenURLKey) == "" {
		return nil, s.keyErrorf("sasl.mechanism",
			"is OAUTHBEARER, but %s is not set; unsecured tokens are not supported", tokenURLKey)
	}
	if err := cmp.Or(
		s.checkOneOf("sasl.oauthbearer.jwt.retriever.class",
			oauthPackage+"DefaultJwtRetriever", oauthPackage+"ClientCredentialsJwtRetriever", oauthPackage+"FileJwtRetriever"),
		s.checkOneOf("sasl.oauthbearer.jwt.validator.class",
			oauthPackage+"DefaultJwtValidator", oauthPackage+"ClientJwtValidator"),
		m.allowOnly(slices.Concat([]string{"clientId", "clientSecret", "scope", "extension_*"}, tlsKeys)...),
	); err != nil {
		return nil, err
	}
	if u, err := url.Parse(s.text(tokenURLKey)); err == nil && u.Scheme == "file" {
		v := s.values[tokenURLKey]
		v.text = cmp.Or(u.Path, u.Opaque)
		return tokenFromFile(settings{path: s.path, values: map[string]value{tokenURLKey: v}}, tokenURLKey)
	}
	const credentials = "sasl.oauthbearer.client.credentials.client."
	server := tokenServer{
		id:     cmp.Or(s.text(credentials+"id"), m.text("clientId")),
		secret: cmp.Or(s.text(credentials+"secret"), m.text("clientSecret")),
		scope:  cmp.Or(s.text("sasl.oauthbearer.scope"), m.text("scope")),
	}
	if server.id == "" || server.secret == "" {
		return nil, s.keyErrorf(tokenURLKey,
			"needs %[1]sid and %[1]ssecret, or the login module's clientId and clientSecret", credentials)
	}
	if s.isTrue("sasl.oauthbearer.header.urlencode") {
		server.id, server.secret = url.QueryEscape(server.id), url.QueryEscape(server.secret)
	}
	return server.newSource(s, tokenURLKey, m.settings)
}

func strimziTokenSource(_ settings, m loginModule) (tokenSource, error) {
	known := []string{
		"oauth.token.endpoint.uri", "oauth.client.id", "oauth.client.secret", "oauth.scope", "oauth.audience",
		"oauth.access.token", "oauth.access.token.location", "oauth.sasl.extension.*",
		"oauth.ssl.truststore.location", "oauth.ssl.truststore.password", "oauth.ssl.truststore.type",
		"oauth.ssl.truststore.certificates", "oauth.ssl.endpoint.identification.algorithm",
		// These are safe to ignore. They tune the requests or say how to parse a token, and kafvet only passes it on.
		"oauth.connect.timeout.seconds", "oauth.read.timeout.seconds", "oauth.http.retries", "oauth.http.retry.pause.millis",
		"oauth.username.claim", "oauth.access.token.is.jwt", "oauth.max.token.expiry.seconds",
	}
	switch err := m.allowOnly(known...); {
	case err != nil:
		return nil, err
	case m.has("oauth.access.token.location"):
		return tokenFromFile(m.settings, "oauth.access.token.location")
	case m.has("oauth.access.token"):
		return fixedToken(m.text("oauth.access.token")), m.require("oauth.access.token")
	}
	if err := m.require("oauth.token.endpoint.uri", "oauth.client.id", "oauth.client.secret"); err != nil {
		return nil, err
	}
	o := m.withPrefix("oauth.")
	server := tokenServer{
		id:       o.text("client.id"),
		secret:   o.text("client.secret"),
		scope:    o.text("scope"),
		audience: o.text("audience"),
	}
	return server.newSource(o, "token.endpoint.uri", o)
}

func tokenFromFile(s settings, key string) (tokenSource, error) {
	data, err := s.loadFile(key)
	if err != nil {
		return nil, err
	}
	text := textfile.Decode(data)
	words := strings.Fields(string(text))
	if len(words) != 1 {
		return nil, s.keyErrorf(key, "names a file that holds no token, or more than a token")
	}
	return fixedToken(words[0]), nil
}

func fixedToken(token string) tokenSource {
	return func(context.Context) (string, error) { return token, nil }
}
