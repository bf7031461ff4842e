//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/kafvet/kafvet/internal/clitest"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

// client is the lines of a client.properties.
type client = kafkatest.Settings

const (
	plainModule    = "org.apache.kafka.common.security.plain.PlainLoginModule required "
	scramModule    = "org.apache.kafka.common.security.scram.ScramLoginModule required "
	oauthModule    = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required "
	kerberosModule = "com.sun.security.auth.module.Krb5LoginModule required "
	providers      = "org.apache.kafka.common.config.provider."
)

func account(module, user, password string) client {
	return client{"sasl.jaas.config": fmt.Sprintf("%susername=%q password=%q;", module, user, password)}
}

// wantBothConnect checks that Kafka's own tool and kafvet both read the cluster with one file.
func wantBothConnect(t *testing.T, kafka *kafkatest.Cluster, address string, settings ...client) {
	t.Helper()
	file := kafkatest.ClientFile(t, settings...)
	wantPhrases(t, kafka.Tool(t, "kafka-topics.sh", "--bootstrap-server", address, "--command-config", file, "--list"),
		"orders")
	cli.WantConnects(t, "-b", address, "--command-config", file)
}

// securedCluster is one broker with a listener for each way in.
type securedCluster struct {
	*kafkatest.Cluster
	ca, user  *kafkatest.Identity
	chainEnd  time.Time
	tokens    *kafkatest.TokenServer
	tokenFile string
}

func startSecured(t *testing.T) securedCluster {
	t.Helper()
	year := time.Now().AddDate(1, 0, 0)
	s := securedCluster{ca: kafkatest.NewCA(t, "root"), chainEnd: time.Now().AddDate(0, 2, 0).Truncate(time.Second)}
	issuer := s.ca.IssueCA(t, "issuer", s.chainEnd)
	broker := issuer.Issue(t, "broker", year, "127.0.0.1")
	s.user = issuer.Issue(t, "audit", year)
	s.tokens = kafkatest.StartTokenServer(t, broker)
	s.tokenFile = "file:" + writeFile(t, filepath.Join(t.TempDir(), "token"), s.tokens.Token("audit", "kafka"))

	plain := kafkatest.PlainListener("PLAIN", "audit")
	plain.Settings["plain.sasl.jaas.config"] = strings.TrimSuffix(plain.Settings["plain.sasl.jaas.config"], ";") +
		` user_odd='a"b\\\\c ;=/* ' user_accent="caf\u00e9";`
	scram := scramModule + ";"
	_, nowhere, err := net.SplitHostPort(clitest.ClosedAddress(t))
	must(t, err)
	s.Cluster = kafkatest.Start(t, kafkatest.Options{
		Mode: kafkatest.Combined, Brokers: 1,
		Broker: kafkatest.Settings{"delegation.token.secret.key": kafkatest.Password("tokens")},
		JVM:    []string{s.tokens.Allow(s.tokenFile)},
		Format: []string{
			"--add-scram", "SCRAM-SHA-256=[name=audit,password=" + kafkatest.Password("audit") + "]",
			"--add-scram", "SCRAM-SHA-512=[name=audit,password=" + kafkatest.Password("audit") + "]",
		},
		Listeners: []kafkatest.Listener{
			plain,
			kafkatest.PlainListener(kafkatest.ControllerListener, "node", "operator"),
			{Name: "TLS", Protocol: "SSL", Settings: broker.KeyStore()},
			{
				Name:     "MUTUAL",
				Protocol: "SSL",
				Settings: kafkatest.Merge(broker.KeyStore(), s.ca.TrustStore(), client{"ssl.client.auth": "required"}),
			},
			{Name: "MISNAMED", Protocol: "SSL", Settings: issuer.Issue(t, "broker", year, "kafka.test").KeyStore()},
			{Name: "COMMON", Protocol: "SSL", Settings: issuer.Issue(t, "localhost", year).KeyStore(), Host: "localhost"},
			{
				Name:     "EXPIRED",
				Protocol: "SSL",
				Settings: issuer.Issue(t, "old", time.Now().AddDate(0, 0, -1), "127.0.0.1").KeyStore(),
			},
			{Name: "LOST", Protocol: "PLAINTEXT", Port: nowhere},
			{Name: "OAUTH", Protocol: "SASL_SSL", Settings: kafkatest.Merge(broker.KeyStore(), s.tokens.Validator())},
			{Name: "SCRAM", Protocol: "SASL_SSL", Settings: kafkatest.Merge(broker.KeyStore(), client{
				"sasl.enabled.mechanisms":        "SCRAM-SHA-256,SCRAM-SHA-512",
				"scram-sha-256.sasl.jaas.config": scram,
				"scram-sha-512.sasl.jaas.config": scram,
			})},
		},
	})
	s.CreateTopic(t, "orders", nil, []int32{1})
	return s
}

func (s securedCluster) ssl() client {
	return kafkatest.Merge(s.ca.TrustStore(), client{"security.protocol": "SSL"})
}

func (s securedCluster) sasl(mechanism string) client {
	return kafkatest.Merge(s.ca.TrustStore(), client{"security.protocol": "SASL_SSL", "sasl.mechanism": mechanism})
}

func (s securedCluster) oauth(options string) client {
	return kafkatest.Merge(s.sasl("OAUTHBEARER"), client{
		"sasl.login.callback.handler.class":   "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler",
		"sasl.oauthbearer.token.endpoint.url": s.tokens.URL,
		"sasl.jaas.config":                    oauthModule + options + ";",
	})
}

func TestRealSecuredCluster(t *testing.T) {
	s := startSecured(t)
	t.Run("stores", s.testStores)
	t.Run("host names", s.testHostNames)
	t.Run("passwords", s.testPasswords)
	t.Run("providers", s.testProviders)
	t.Run("OAUTHBEARER", s.testOAuth)
	t.Run("failures", s.testFailures)

	t.Run("bootstrap.servers and the certificate's end", func(t *testing.T) {
		file := kafkatest.ClientFile(t, s.ssl(), client{"bootstrap.servers": s.Listener("TLS")})
		doc := cli.WantConnects(t, "--live", "--command-config", file)
		if end := doc.Nodes[0].CertificateExpires; end == nil || !end.Equal(s.chainEnd) {
			t.Errorf("the chain ends at %v, want the issuer's %v", end, s.chainEnd)
		}
		if end := cli.WantConnects(t, "-b", s.Bootstrap()).Nodes[0].CertificateExpires; end != nil {
			t.Errorf("with no TLS, the chain ends at %v", end)
		}
	})
	t.Run("the controllers' own login", func(t *testing.T) {
		args := []string{
			"-b", s.Listener("PLAIN"), "--command-config", kafkatest.ClientFile(t, kafkatest.PlainLogin("audit")),
			"--bootstrap-controller", s.BootstrapController(),
		}
		cli.WantRefusal(t, args, "controllers", "wrong password")
		cli.WantConnects(t, append(args, "--controller-config", kafkatest.ClientFile(t, kafkatest.PlainLogin("operator")))...)
	})
}

func (s securedCluster) testHostNames(t *testing.T) {
	wantBothConnect(t, s.Cluster, s.Listener("MISNAMED"), s.ssl(), client{"ssl.endpoint.identification.algorithm": ""})
	wantBothConnect(t, s.Cluster, strings.Replace(s.Listener("COMMON"), "127.0.0.1", "localhost", 1), s.ssl())
}

func (s securedCluster) testPasswords(t *testing.T) {
	login := account(scramModule, "audit", kafkatest.Password("audit"))
	wantBothConnect(t, s.Cluster, s.Listener("PLAIN"), kafkatest.PlainLogin("audit"))
	wantBothConnect(t, s.Cluster, s.Listener("SCRAM"), s.sasl("SCRAM-SHA-256"), login)
	wantBothConnect(t, s.Cluster, s.Listener("SCRAM"), s.sasl("SCRAM-SHA-512"), login)

	t.Run("quoting", func(t *testing.T) {
		wantBothConnect(t, s.Cluster, s.Listener("PLAIN"), client{
			"security.protocol": "sasl_plaintext", "sasl.mechanism": "PLAIN",
			"sasl.jaas.config": strings.Replace(scramModule, "required", "REQUIRED", 1) + `/* who */ username = odd \` + "\n" +
				`  password="a\\"b\\134c ;=/* "; // done`,
		})
	})
	t.Run("delegation token", func(t *testing.T) {
		created := s.Tool(t, "kafka-delegation-tokens.sh", "--bootstrap-server", s.Listener("SCRAM"), "--create",
			"--max-life-time-period", "-1", "--command-config", kafkatest.ClientFile(t, s.sasl("SCRAM-SHA-512"), login))
		token := regexp.MustCompile(`(\S+)\s+(\S+==)\s+User:audit`).FindStringSubmatch(created)
		if token == nil {
			t.Fatalf("no token in:\n%s", created)
		}
		wantBothConnect(t, s.Cluster, s.Listener("SCRAM"), s.sasl("SCRAM-SHA-512"),
			account(scramModule+`tokenauth="true" `, token[1], token[2]))
	})
}

func (s securedCluster) testProviders(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("KAFVET_TEST_USER", "accent")
	writeFile(t, filepath.Join(dir, "ca.crt"), s.ca.ChainPEM())
	secrets := writeFile(t, filepath.Join(dir, "secrets.properties"), "password=café\n")
	declared := client{
		"config.providers":            "env,file,dir",
		"config.providers.env.class":  providers + "EnvVarConfigProvider",
		"config.providers.file.class": providers + "FileConfigProvider",
		"config.providers.dir.class":  providers + "DirectoryConfigProvider",
	}
	wantBothConnect(t, s.Cluster, s.Listener("PLAIN"), declared, kafkatest.PlainLogin(""),
		account(plainModule, "${env:KAFVET_TEST_USER}", "${file:"+secrets+":password}"))
	wantBothConnect(t, s.Cluster, s.Listener("TLS"), declared, s.ssl(), client{
		"ssl.truststore.certificates": "${dir:" + dir + ":ca.crt}",
	})
}

func (s securedCluster) testOAuth(t *testing.T) {
	address := s.Listener("OAUTH")
	options := fmt.Sprintf(`clientId="audit" clientSecret=%q scope="kafka" extension_logicalCluster="one"`,
		kafkatest.Password("audit"))
	wantBothConnect(t, s.Cluster, address, s.oauth(options))
	wantBothConnect(t, s.Cluster, address,
		s.oauth(`clientId="outranked" clientSecret="outranked" scope="outranked"`), client{
			"sasl.oauthbearer.client.credentials.client.id":     "audit",
			"sasl.oauthbearer.client.credentials.client.secret": kafkatest.Password("audit"),
			"sasl.oauthbearer.scope":                            "kafka",
		})
	ca := writeFile(t, filepath.Join(t.TempDir(), "ca.pem"), s.ca.ChainPEM())
	wantBothConnect(t, s.Cluster, address,
		s.oauth(fmt.Sprintf(`%s ssl.truststore.type="PEM" ssl.truststore.location=%q`, options, ca)),
		client{"sasl.oauthbearer.token.endpoint.url": s.tokens.SecureURL})
	wantBothConnect(t, s.Cluster, address, s.oauth(""), client{"sasl.oauthbearer.token.endpoint.url": s.tokenFile})

	// Kafka's own jars lack this handler.
	strimzi := kafkatest.ClientFile(t, s.sasl("OAUTHBEARER"), client{
		"sasl.login.callback.handler.class": "io.strimzi.kafka.oauth.client.JaasClientOauthLoginCallbackHandler",
		"sasl.jaas.config": fmt.Sprintf(`%soauth.token.endpoint.uri=%q oauth.client.id="audit" oauth.client.secret=%q `+
			`oauth.scope="kafka" oauth.ssl.truststore.location=%q oauth.ssl.truststore.type="PEM";`,
			oauthModule, s.tokens.SecureURL, kafkatest.Password("audit"), ca),
	})
	before := s.tokens.Requests.Load()
	cli.WantConnects(t, "-b", address+","+address, "--command-config", strimzi)
	if n := s.tokens.Requests.Load() - before; n != 1 {
		t.Errorf("%d requests for a token, want 1", n)
	}
}

func (s securedCluster) testFailures(t *testing.T) {
	year := time.Now().AddDate(1, 0, 0)
	wrong := kafkatest.Password("wrong")
	other := kafkatest.NewCA(t, "other")
	anyHost, oldTLS := client{"ssl.endpoint.identification.algorithm": ""}, client{"ssl.protocol": "TLSv1.2"}
	scram := account(scramModule, "audit", kafkatest.Password("audit"))
	oauth := func(secret, scope string) client {
		return s.oauth(fmt.Sprintf(`clientId="audit" clientSecret=%q scope=%q`, secret, scope))
	}
	for _, test := range []struct {
		listener, want string
		settings       []client
	}{
		{
			"PLAIN",
			"refused the PLAIN login: wrong password",
			[]client{kafkatest.PlainLogin("audit"), account(plainModule, "audit", wrong)},
		},
		{
			"SCRAM",
			"refused the SCRAM-SHA-512 login: wrong password",
			[]client{s.sasl("SCRAM-SHA-512"), account(scramModule, "audit", wrong)},
		},
		{
			"SCRAM",
			"the delegation token at",
			[]client{s.sasl("SCRAM-SHA-512"), account(scramModule+"tokenauth=true ", "id", wrong)},
		},
		{"OAUTH", "wrong client id or secret", []client{oauth(wrong, "kafka")}},
		{"OAUTH", "it does not accept the token", []client{oauth(kafkatest.Password("audit"), "another")}},
		{
			"SCRAM",
			"not enabled: the port takes SCRAM-SHA-256 or SCRAM-SHA-512",
			[]client{s.sasl("PLAIN"), account(plainModule, "audit", wrong)},
		},
		{"TLS", `unknown CA: its certificate comes from "CN=root"`, []client{s.ssl(), other.TrustStore()}},
		{"TLS", "unknown CA", []client{s.ssl(), other.TrustStore(), anyHost}},
		{"TLS", "not in the system's store", []client{{"security.protocol": "SSL"}}},
		{"MISNAMED", `wrong host name: its certificate is for ["kafka.test"], not 127.0.0.1`, []client{s.ssl()}},
		{"EXPIRED", `its certificate "CN=old" expired on`, []client{s.ssl(), anyHost}},
		{"MUTUAL", "wants a client certificate; set", []client{s.ssl()}},
		{"MUTUAL", "wants a client certificate; set", []client{s.ssl(), oldTLS}},
		{
			"MUTUAL",
			`does not trust the key store's, which comes from "CN=other"`,
			[]client{s.ssl(), other.Issue(t, "audit", year).KeyStore()},
		},
		{
			"MUTUAL",
			`refused the client certificate: "CN=audit" expired on`,
			[]client{s.ssl(), s.ca.Issue(t, "audit", time.Now().Add(-time.Hour)).KeyStore()},
		},
		{
			"TLS",
			"no version or cipher suite in common",
			[]client{s.ssl(), {"ssl.cipher.suites": "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"}},
		},
		{"TLS", "the port wants TLS, but there is no --command-config", nil},
		{"SCRAM", "the port wants TLS", []client{kafkatest.PlainLogin("audit")}},
		{"LOST", "the port is plaintext, with no TLS", []client{s.ssl()}},
		{"PLAIN", "the port is plaintext, with no TLS", []client{s.sasl("SCRAM-SHA-512"), scram}},
		{"PLAIN", "the port wants a SASL login (PLAIN)", nil},
		{"SCRAM", "the port wants a SASL login (SCRAM-SHA-256 or SCRAM-SHA-512)", []client{s.ssl()}},
		{"TLS", "the port does not use SASL", []client{s.sasl("SCRAM-SHA-512"), scram}},
		{"LOST", "connection refused; the broker advertises this address", nil},
	} {
		t.Run(test.want, func(t *testing.T) {
			args := []string{"-b", s.Listener(test.listener)}
			if test.settings != nil {
				args = append(args, "--command-config", kafkatest.ClientFile(t, test.settings...))
			}
			cli.WantRefusal(t, args, test.want)
		})
	}
}
