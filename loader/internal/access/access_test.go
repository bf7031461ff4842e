package access

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/kafvet/kafvet/internal/kafkatest"
)

const (
	secret = kafkatest.Secret

	plainLogin = "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\n" +
		"sasl.jaas.config=" + plainModule + " required "
	oauthLogin = "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=OAUTHBEARER\nsasl.jaas.config=" + oauthPackage +
		`OAuthBearerLoginModule required clientId="a" clientSecret="` + secret + "\";\n"
	kerberosLogin = "security.protocol=SASL_PLAINTEXT\nsasl.kerberos.service.name=kafka\n" +
		"sasl.jaas.config=com.sun.security.auth.module.Krb5LoginModule required "
	ssl           = "security.protocol=SSL\n"
	withProviders = "config.providers=env,file,vault\nconfig.providers.vault.class=com.example.Vault\n" +
		"config.providers.env.class=" + providerPackage + "EnvVarConfigProvider\n" +
		"config.providers.file.class=" + providerPackage + "FileConfigProvider\n"
)

// inFolder runs the test in a folder that has some files, and with none of the machine's own settings.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("KAFKA_OPTS", "")
	t.Setenv("KRB5_CONFIG", kafkatest.Krb5Conf(t, "127.0.0.1:1"))
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func readText(t *testing.T, text string) (*Config, error) {
	t.Helper()
	if err := os.WriteFile("c", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read("c")
}

func TestErrorsNameTheLineAndNoSecret(t *testing.T) {
	ca := kafkatest.NewCA(t, "root")
	inFolder(t, map[string]string{
		"secrets":    "password=" + secret,
		"cut.jks":    "\xfe\xed\xfe\xed\x00\x00\x00\x02\x00\x00\x00\x01",
		"cut.p12":    "0\x82" + secret,
		"cut.keytab": "\x05\x02\x00\x00\x01\x00" + secret,
		"mixed.pem":  ca.KeyPEM() + kafkatest.NewCA(t, "other").ChainPEM(),
	})
	t.Setenv("PASSWORD", secret)
	for _, test := range []struct{ text, want string }{
		{"security.protocol=SASL_SSL " + secret, "c:1: security.protocol must be"},
		{"security.protocol=SASL_SSL", "c:1: security.protocol asks for SASL, but sasl.jaas.config is not set"},
		{"acks=all\nssl.engine.factory.class=" + secret, "c:2: ssl.engine.factory.class is not supported"},
		{"security.providers=" + secret, "c:1: security.providers is not supported"},
		{"sasl.oauthbearer.assertion.file=" + secret, "c:1: sasl.oauthbearer.assertion.file is not supported"},
		{"securty.protocol=SSL", "did you mean security.protocol?"},
		{"ssl.keystore.password" + secret, "c:1: ssl.keystore.password... is not supported"},
		{"sasl.password=" + secret, "c:1: sasl.password is librdkafka's key"},
		{"\nssl.key.password=\\u" + secret, `c:2: \u must be followed`},
		{"\x00\x00\x00" + secret, "c: this is not a properties file"},

		{plainLogin + `username="a" password="` + secret + `"`, "c:3: sasl.jaas.config does not end in a semicolon"},
		{plainLogin + `username="a" password="` + secret + `;`, "does not end in a semicolon"},
		{plainLogin + "\nusername=\"a\"\npassword=\"" + secret + `";`, "does not end in a semicolon"},
		{plainLogin + `username="a" password="x"` + secret + `";`, "option (number 3)"},
		{
			plainLogin + `username="a" password="x" ` + secret + `="y";`,
			"c:3: option number 3 of the login module is not supported",
		},
		{plainLogin + `username="a" pasword="` + secret + `";`, "did you mean password?"},
		{plainLogin + `username="a";`, "needs the option password"},
		{plainLogin + `username="a" password=x;` + secret, "goes on after its semicolon"},
		{plainLogin + ";\nsasl.jaas.config=" + secret, "c:4: sasl.jaas.config must start with"},
		{plainLogin + ";\nsasl.jaas.config=" + secret + " required;", "c:4: the login module must be"},
		{plainLogin + ";\nsasl.mechanism=", "c sets no sasl.mechanism, which means GSSAPI"},
		{plainLogin + ";\nsasl.mechanism=" + secret, "c:4: sasl.mechanism has a value that is not supported"},
		{
			plainLogin + ";\nsasl.login.callback.handler.class=com.example.Own",
			"c:4: sasl.login.callback.handler.class has a value that is not supported",
		},

		{oauthLogin, "sasl.oauthbearer.token.endpoint.url is not set"},
		{oauthLogin + tokenURLKey + "=https://a:" + secret + "@127.0.0.1/", "c:4: " + tokenURLKey + " has an @"},
		{oauthLogin + tokenURLKey + "=https://" + secret + ":1/x@127.0.0.1/", "has an @"},
		{oauthLogin + tokenURLKey + "=https://127.0.0.1/%" + secret, "is not an http or https URL"},
		{oauthLogin + tokenURLKey + "=file:absent", "names absent, which cannot be read"},

		{kerberosLogin + `useKeyTab=true keyTab="cut.keytab" principal="a";`, "c:3: keyTab names a file that is damaged"},
		{kerberosLogin + `useTicketCache=true ticketCache="cut.keytab";`, "finds no login in the ticket cache"},
		{kerberosLogin + `serviceName="other";`, "differs from the login module's serviceName"},
		{kerberosLogin + ";", "needs useKeyTab=true or useTicketCache=true"},

		{
			ssl + "ssl.truststore.location=absent.jks",
			"c:2: ssl.truststore.location names absent.jks, which cannot be read from the working folder",
		},
		{ssl + "ssl.truststore.location=certs\\\nssl.truststore.password=" + secret, "names a file that cannot be read"},
		{ssl + "ssl.truststore.location=secrets", "it is not JKS, PKCS12 or PEM"},
		{ssl + "ssl.truststore.location=cut.jks", "it is damaged"},
		{ssl + "ssl.truststore.location=cut.p12", "it is damaged"},
		{ssl + "ssl.truststore.password=" + secret, "is set, but ssl.truststore.location is not"},
		{ssl + "ssl.truststore.certificates=" + ca.ChainPEM(), "must end in a backslash"},
		{ssl + "ssl.keystore.location=mixed.pem", "no certificate belongs to the private key"},
		{ssl + "ssl.keystore.key=" + secret, "is set, but ssl.keystore.certificate.chain is not"},
		{ssl + "ssl.keystore.type=PKCS11", "c:2: ssl.keystore.type has a value that is not supported"},
		{ssl + "ssl.endpoint.identification.algorithm=none", "has a value that is not supported"},
		{ssl + "ssl.enabled.protocols=TLSv1.1", "neither TLSv1.2 nor TLSv1.3"},
		{ssl + "ssl.cipher.suites=TLS_DHE_RSA_WITH_AES_256_GCM_SHA384", "has no suite that kafvet supports"},

		{"ssl.key.password=${env:PASSWORD}", "c:1: ssl.key.password uses a provider that is not declared"},
		{
			withProviders + "ssl.key.password=${env:KAFVET_UNSET}",
			"c:5: ssl.key.password uses ${env:KAFVET_UNSET}, but that variable is not set",
		},
		{withProviders + "ssl.key.password=${env:PASSWORD:" + secret + "}", "takes no path and no default"},
		{
			withProviders + "ssl.key.password=${env:PASSWORD}\nconfig.providers.env.param.allowlist.pattern=PASS",
			"c:6 does not allow that variable",
		},
		{withProviders + "ssl.key.password=${file:secrets:other}", "that file has no such key"},
		{withProviders + "ssl.key.password=${file:absent:password}", "that file cannot be read"},
		{
			withProviders + "ssl.key.password=${file:in/../secrets:password}\nconfig.providers.file.param.allowed.paths=in",
			"c:6 does not allow that path",
		},
		{withProviders + "ssl.key.password=${vault:a:b}", "the class at c:2 is not supported"},
		{withProviders + ssl + "ssl.truststore.location=${env:PASSWORD}", "names a file that cannot be read"},
	} {
		_, err := readText(t, test.text)
		isExpected := err != nil && strings.Contains(err.Error(), test.want)
		if !isExpected || strings.Contains(err.Error(), secret) || strings.Contains(err.Error(), "\n") {
			t.Errorf("for:\n%s\ngot %v\nwant %s", test.text, err, test.want)
		}
	}
}

func TestEncodingsAndLineEndings(t *testing.T) {
	inFolder(t, nil)
	clean := plainLogin + "\\\n  username=\"a\" \\\n  password=\" ${x:y} \";\n" +
		"ssl.client.auth=none\nssl.provider=\ngroup.id=${env:UNSET}\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), utf16} {
		c, err := readText(t, text)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if _, sent, _ := c.login.mechanism.Authenticate(t.Context(), ""); string(sent) != "\x00a\x00 ${x:y} " {
			t.Errorf("%q sends %q", text, sent)
		}
	}
}

func TestCorpusHasNoUnsupportedKey(t *testing.T) {
	for _, path := range kafkatest.Corpus(t, "client") {
		if _, err := readSettings(path); err != nil { // not Read, because the stores that they name are absent
			t.Error(err)
		}
	}
}

func TestCredentialCache(t *testing.T) {
	fetches := 0
	var expiry time.Time
	var refusal error
	cache := newCredentialCache("issuer", func(ctx context.Context) (int, time.Time, error) {
		fetches++
		return fetches, expiry, errors.Join(ctx.Err(), refusal)
	})
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := cache.get(ended); !errors.Is(err, context.Canceled) {
		t.Fatalf("with no time left: %v", err)
	}

	fetches = 0
	expiry = time.Now().Add(-time.Second)
	if n, err := cache.get(t.Context()); n != 1 || err != nil {
		t.Fatalf("after another caller gave up: %d, %v", n, err)
	}

	expiry = time.Time{}
	refusal = errors.New("no")
	var wg sync.WaitGroup
	for range 10 {
		wg.Go(func() {
			if _, err := cache.get(t.Context()); !errors.Is(err, refusal) {
				t.Errorf("credentials that had ended were used again: %v", err)
			}
		})
	}
	wg.Wait()
	if fetches != 2 {
		t.Errorf("%d fetches, want 2", fetches)
	}
}
