package access

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/spell"
)

// The lists hold patterns of keys. A pattern that ends in * matches every key with that prefix.
var (
	tlsKeys = []string{
		"ssl.truststore.type", "ssl.truststore.location", "ssl.truststore.password", "ssl.truststore.certificates",
		"ssl.keystore.type", "ssl.keystore.location", "ssl.keystore.password", "ssl.key.password",
		"ssl.keystore.key", "ssl.keystore.certificate.chain",
		"ssl.endpoint.identification.algorithm", "ssl.protocol", "ssl.enabled.protocols", "ssl.cipher.suites",
		"ssl.keymanager.algorithm", "ssl.trustmanager.algorithm",
	}
	usedKeys = append([]string{
		"bootstrap.servers", "security.protocol", "sasl.mechanism", "sasl.jaas.config",
		"sasl.client.callback.handler.class", "sasl.login.callback.handler.class", "sasl.kerberos.service.name",
		"sasl.oauthbearer.token.endpoint.url", "sasl.oauthbearer.scope", "sasl.oauthbearer.header.urlencode",
		"sasl.oauthbearer.client.credentials.client.id", "sasl.oauthbearer.client.credentials.client.secret",
		"sasl.oauthbearer.jwt.retriever.class", "sasl.oauthbearer.jwt.validator.class",
	}, tlsKeys...)

	// ignoredKeys are safe to ignore, because they affect neither whom a client trusts nor who it is.
	ignoredKeys = []string{
		// These tune the logins of a long-running client.
		"sasl.login.refresh.*", "sasl.login.retry.*", "sasl.login.connect.timeout.ms", "sasl.login.read.timeout.ms",
		"sasl.kerberos.kinit.cmd", "sasl.kerberos.min.time.before.relogin", "sasl.kerberos.ticket.renew.*",
		"ssl.secure.random.implementation",
		// Only a broker uses these.
		"ssl.client.auth", "ssl.principal.mapping.rules", "ssl.allow.dn.changes", "ssl.allow.san.changes",
		"security.inter.broker.protocol", "sasl.enabled.mechanisms", "sasl.mechanism.inter.broker.protocol",
		"sasl.mechanism.controller.protocol", "sasl.server.*", "sasl.kerberos.principal.to.local.rules",
		"sasl.oauthbearer.jwks.*", "sasl.oauthbearer.expected.*", "sasl.oauthbearer.allow.unverified.*",
		"sasl.oauthbearer.clock.skew.seconds", "sasl.oauthbearer.scope.claim.name", "sasl.oauthbearer.sub.claim.name",
	}

	securityKeys = []string{"ssl.*", "sasl.*", "security.*", "enable.ssl.*"}

	// librdkafkaToJava maps the keys of librdkafka and kcat to those that Kafka's own tools take instead.
	librdkafkaToJava = map[string]string{
		"sasl.username": "sasl.jaas.config", "sasl.password": "sasl.jaas.config", "sasl.mechanisms": "sasl.mechanism",
		"sasl.kerberos.keytab": "sasl.jaas.config", "sasl.kerberos.principal": "sasl.jaas.config",
		"ssl.ca.location": "ssl.truststore.location", "ssl.ca.pem": "ssl.truststore.certificates",
		"ssl.certificate.location": "ssl.keystore.location", "ssl.key.location": "ssl.keystore.location",
	}

	// afterSecretKey finds what may be a secret inside a key: on a line that lacks its =, the value joins the key.
	afterSecretKey = regexp.MustCompile(`(?i)(password|secret|passphrase|jaas\.config|keystore\.key).+|[^\w.-].*`)
)

func matchesAny(patterns []string, key string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, isWildcard := strings.CutSuffix(pattern, "*")
		return key == pattern || isWildcard && strings.HasPrefix(key, prefix)
	})
}

// checkKeys returns an error for the first unsupported security key, so that none is silently ignored.
func checkKeys(s settings) error {
	for _, key := range s.keys() {
		isUnset := s.text(key) == "" && !afterSecretKey.MatchString(key)
		if isUnset || matchesAny(usedKeys, key) || matchesAny(ignoredKeys, key) {
			continue
		}
		if java, ok := librdkafkaToJava[key]; ok {
			return s.keyErrorf(key, "is librdkafka's key; kafvet, like Kafka's own tools, takes %s", java)
		}
		name := afterSecretKey.ReplaceAllString(key, "$1...")
		switch meant := spell.Closest(strings.ToLower(key), usedKeys, 2); {
		case meant != "":
			return fmt.Errorf("%s: %s is not supported; did you mean %s?", s.place(key), name, meant)
		case matchesAny(securityKeys, strings.ToLower(key)):
			return fmt.Errorf("%s: %s is not supported", s.place(key), name)
		}
	}
	return nil
}

// checkOneOf returns an error if a key is set to anything but one of the supported values, ignoring case.
func (s settings) checkOneOf(key string, supported ...string) error {
	text := s.text(key)
	if text == "" || slices.ContainsFunc(supported, func(v string) bool { return strings.EqualFold(v, text) }) {
		return nil
	}
	return s.keyErrorf(key, "has a value that is not supported here; kafvet knows %s", strings.Join(supported, ", "))
}
