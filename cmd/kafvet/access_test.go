package main

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/kafvet/kafvet/internal/clitest"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

const oauthModule = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule"

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestTokenServerThatFails(t *testing.T) {
	_, bootstrap := fakeCluster(t)
	reply := func(status int, body string) string {
		return serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/"+kafkatest.Secret)
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		})
	}
	garbled := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			fmt.Fprintf(conn, "%s\r\n\r\n", kafkatest.Secret)
			_ = conn.Close()
		}
	})
	identity := kafkatest.NewCA(t, "root").Issue(t, "tokens", time.Now().Add(time.Hour), "127.0.0.1")
	untrusted := kafkatest.StartTokenServer(t, identity)
	invalidScope := `{"error": "invalid_scope", "error_description": "` + kafkatest.Secret + `"}`
	for want, url := range map[string]string{
		"connection refused":                          "http://" + clitest.ClosedAddress(t),
		"no answer within the timeout of 3s":          "http://" + clitest.Listen(t).Addr().String(),
		"it gave no token (HTTP 400, invalid_scope)":  reply(400, invalidScope),
		"it gave no token (HTTP 500)":                 reply(500, `{"error": "`+kafkatest.Secret+`"}`),
		"it gave no token (HTTP 200)":                 reply(200, `access_token=`+kafkatest.Secret),
		"it gave no token (HTTP 302)":                 reply(302, ""),
		"it does not speak the protocol that the URL": garbled,
		"unknown CA": untrusted.SecureURL,
	} {
		t.Run(want, func(t *testing.T) {
			jaas := fmt.Sprintf(`%s required clientId="audit" clientSecret=%q;`, oauthModule, kafkatest.Password("audit"))
			file := kafkatest.ClientFile(t, kafkatest.Settings{
				"security.protocol": "SASL_PLAINTEXT", "sasl.mechanism": "OAUTHBEARER",
				"sasl.oauthbearer.token.endpoint.url": url + "/" + kafkatest.Secret + "?key=" + kafkatest.Secret,
				"sasl.jaas.config":                    jaas,
			})
			args := []string{"-b", bootstrap, "--timeout", "3s", "--command-config", file}
			cli.WantRefusal(t, args, bootstrap+": the token server at 127.0.0.1", want)
		})
	}
}

// Unlike Kafka, a proxy in front of it may hang up on plaintext with no alert.
func TestPortThatIsNotKafkas(t *testing.T) {
	identity := kafkatest.NewCA(t, "root").Issue(t, "proxy", time.Now().Add(time.Hour), "127.0.0.1")
	proxy := httptest.NewUnstartedServer(http.NotFoundHandler())
	proxy.TLS = &tls.Config{Certificates: []tls.Certificate{identity.TLS()}}
	proxy.Config.ErrorLog = log.New(io.Discard, "", 0)
	proxy.StartTLS()
	defer proxy.Close()
	cli.WantRefusal(t, []string{"-b", proxy.Listener.Addr().String()}, "the port wants TLS")

	notKafka := clitest.Listen(t)
	go func() {
		for conn, err := notKafka.Accept(); err == nil; conn, err = notKafka.Accept() {
			fmt.Fprint(conn, "220 ready\r\n")
			_, _ = io.Copy(io.Discard, conn)
			_ = conn.Close()
		}
	}()
	cli.WantRefusal(t, []string{"-b", notKafka.Addr().String()}, "the port answers, but not as Kafka does")
}

func TestSilentTLSEndsWithinTheTimeout(t *testing.T) {
	file := kafkatest.ClientFile(t, kafkatest.Settings{"security.protocol": "SSL"})
	args := []string{"-b", clitest.Listen(t).Addr().String(), "--timeout", "500ms", "--command-config", file}
	cli.WantRefusal(t, args, "no answer within the timeout of 500ms")
}
