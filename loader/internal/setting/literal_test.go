package setting

import "testing"

func TestIsLiteralSecret(t *testing.T) {
	const (
		jaas     = "listener.name.a.plain.sasl.jaas.config"
		plain    = "org.apache.kafka.common.security.plain.PlainLoginModule required "
		kerberos = "com.sun.security.auth.module.Krb5LoginModule required "
	)
	for _, c := range []struct {
		key, value      string
		templated, want bool
	}{
		{key: "ssl.key.password", value: "p@ss", want: true},
		{key: "ssl.key.password", value: "$tart", want: true},
		{key: "ssl.keystore.key", value: "-----BEGIN PRIVATE KEY----- x", want: true},
		{key: "rsm.config.aws.secret.access.key", value: "x", want: true},
		{key: "KAFKA_CLIENT_PASSWORDS", value: "a,b", want: true},
		{key: "KAFKA_OPTS", value: "-Djavax.net.ssl.keyStorePassword=x -Xmx1g", want: true},
		{key: "plugin.url", value: "https://me:x@example.com", want: true},
		{key: "basic.auth.user.info", value: "me:x", want: true},
		{key: jaas, value: plain + `username="a" password="x";`, want: true},
		{key: jaas, value: plain + `user_alice='x';`, want: true},
		{key: jaas, value: plain + `username="${env:U}" password="p@ss";`, templated: true, want: true},

		{key: "ssl.key.password", value: "${file:/run/secrets:key}"},
		{key: "ssl.key.password", value: "$KEY_PASSWORD", templated: true},
		{key: "ssl.key.password", value: "null"},
		{key: "ssl.key.password", value: " "},
		{key: "ssl.truststore.certificates", value: "-----BEGIN CERTIFICATE----- x"},
		{key: "plugin.private.key", value: "/etc/kafka/key.pem"},
		{key: "plugin.password.file", value: "/run/secrets/password"},
		{key: "basic.auth.credentials.source", value: "USER_INFO"},
		{key: "ALLOW_EMPTY_PASSWORD", value: "yes"},
		{key: jaas, value: "org.apache.kafka.common.security.scram.ScramLoginModule required;"},
		{key: jaas, value: kerberos + `storeKey=true keyTab="/k" principal="kafka/a@B";`},
		{key: jaas, value: plain + `username="a" password="${env:P}";`, templated: true},
		{key: jaas, value: plain + `username="a" password="<password>";`, templated: true},
	} {
		if got := IsLiteralSecret(c.key, c.value, c.templated); got != c.want {
			t.Errorf("%s=%s: got %t", c.key, c.value, got)
		}
	}
}
