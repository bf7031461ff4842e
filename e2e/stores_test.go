//go:build e2e

package e2e

import (
	"path/filepath"
	"testing"

	"github.com/kafvet/kafvet/internal/kafkatest"
)

// testStores makes each store as its users do, with keytool and openssl.
func (s securedCluster) testStores(t *testing.T) {
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	password, keyPassword := kafkatest.Password("store"), kafkatest.Password("key")
	ca := writeFile(t, in("ca.pem"), s.ca.ChainPEM())
	chain := writeFile(t, in("chain.pem"), s.user.ChainPEM())
	key := writeFile(t, in("key.pem"), s.user.KeyPEM())
	keytool := func(args ...string) {
		kafkatest.Run(t, "keytool", append(args, "-noprompt", "-J-XX:TieredStopAtLevel=1")...)
	}
	kafkatest.Run(t, "openssl", "pkcs12", "-export", "-in", chain, "-inkey", key, "-name", "audit",
		"-out", in("key.p12"), "-passout", "pass:"+password)
	for name, kind := range map[string]string{"trust.jks": "JKS", "trust.p12": "PKCS12", "both.p12": "PKCS12"} {
		keytool("-importcert", "-alias", "ca", "-file", ca, "-keystore", in(name), "-storetype", kind, "-storepass", password)
	}
	copyKey := []string{
		"-importkeystore", "-srckeystore", in("key.p12"), "-srcstorepass", password, "-srcalias", "audit",
		"-deststorepass", password,
	}
	keytool(append(copyKey, "-destkeystore", in("key.jks"), "-deststoretype", "JKS", "-destkeypass", keyPassword)...)
	keytool(append(copyKey, "-destkeystore", in("both.p12"))...)
	sealed := kafkatest.Run(t, "openssl", "pkcs8", "-topk8", "-in", key, "-v1", "PBE-SHA1-3DES",
		"-passout", "pass:"+keyPassword)

	file := func(store, kind, path, password string) client {
		settings := client{"security.protocol": "SSL", "ssl." + store + ".location": path}
		if kind != "" {
			settings["ssl."+store+".type"] = kind
		}
		if password != "" {
			settings["ssl."+store+".password"] = password
		}
		return settings
	}
	trust := func(kind, name, password string) client { return file("truststore", kind, in(name), password) }
	own := func(kind, name, password string) client { return file("keystore", kind, in(name), password) }
	unlock := client{"ssl.key.password": keyPassword}
	writeFile(t, in("plain.pem"), s.user.KeyPEM()+s.user.ChainPEM())
	writeFile(t, in("sealed.pem"), sealed+s.user.ChainPEM())

	for name, test := range map[string]struct {
		listener string
		settings []client
	}{
		"JKS with no password": {"TLS", []client{trust("", "trust.jks", "")}},
		"TLS 1.2 and one suite": {"TLS", []client{
			s.ssl(),
			{"ssl.enabled.protocols": "TLSv1.2,TLSv1.1", "ssl.cipher.suites": "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384"},
		}},
		"JKS": {
			"MUTUAL", []client{trust("JKS", "trust.jks", password), own("JKS", "key.jks", password), unlock},
		},
		"PKCS12": {
			"MUTUAL", []client{trust("PKCS12", "trust.p12", password), own("PKCS12", "key.p12", password)},
		},
		"PKCS12 with no type": {"MUTUAL", []client{trust("", "trust.p12", password), own("", "key.p12", password)}},
		"one PKCS12 for both": {"MUTUAL", []client{trust("", "both.p12", password), own("", "both.p12", password)}},
		"PEM":                 {"MUTUAL", []client{trust("PEM", "ca.pem", ""), own("PEM", "plain.pem", "")}},
		"PEM, encrypted":      {"MUTUAL", []client{trust("PEM", "ca.pem", ""), own("PEM", "sealed.pem", ""), unlock}},
		"PEM inline":          {"MUTUAL", []client{s.ssl(), s.user.KeyStore()}},
		"PEM inline, encrypted": {
			"MUTUAL", []client{s.ssl(), s.user.KeyStore(), {"ssl.keystore.key": kafkatest.InlinePEM(sealed)}, unlock},
		},
	} {
		t.Run(name, func(t *testing.T) { wantBothConnect(t, s.Cluster, s.Listener(test.listener), test.settings...) })
	}

	// Whether Kafka reads OpenSSL's default depends on the release of Java.
	modern := client{
		"ssl.keystore.key": kafkatest.InlinePEM(kafkatest.Run(t, "openssl", "pkcs8", "-topk8", "-in", key,
			"-passout", "pass:"+keyPassword)),
	}
	with := func(settings ...client) []string {
		return []string{"-b", s.Listener("MUTUAL"), "--command-config", kafkatest.ClientFile(t, settings...)}
	}
	cli.WantConnects(t, with(s.ssl(), s.user.KeyStore(), modern, unlock)...)

	wrong := kafkatest.Password("wrong")
	wrongKey := client{"ssl.key.password": wrong}
	cli.WantRefusal(t, with(trust("", "trust.jks", wrong)),
		"client.properties:3: ssl.truststore.password is the wrong password")
	cli.WantRefusal(t, with(trust("", "trust.p12", wrong)), "ssl.truststore.password is the wrong password")
	cli.WantRefusal(t, with(trust("", "trust.p12", "")), "ssl.truststore.password is not set")
	cli.WantRefusal(t, with(own("", "key.p12", wrong)), "ssl.keystore.password is the wrong password")
	cli.WantRefusal(t, with(own("", "key.jks", password)), "ssl.key.password is not set")
	cli.WantRefusal(t, with(own("", "key.jks", password), wrongKey), "ssl.key.password is the wrong password")
	cli.WantRefusal(t, with(own("PEM", "sealed.pem", ""), wrongKey), "ssl.key.password is the wrong password")
	cli.WantRefusal(t, with(s.ssl(), s.user.KeyStore(), modern, wrongKey), "ssl.key.password is the wrong password")
	cli.WantRefusal(t, with(own("", "trust.p12", password)), "it holds no private key")
}
