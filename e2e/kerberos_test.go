//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/internal/clitest"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

func keytabLogin(principal, keytab string) string {
	return fmt.Sprintf("%suseKeyTab=true storeKey=true keyTab=%q principal=%q;", kerberosModule, keytab,
		principal+"@"+kafkatest.Realm)
}

func TestRealKerberos(t *testing.T) {
	kdc := kafkatest.StartKDC(t)
	t.Setenv("KAFKA_OPTS", "")
	t.Setenv("KRB5_CONFIG", kdc.Config)
	stale, keytab := kdc.Keytab(t, "audit"), kdc.Keytab(t, "audit")
	kafka := kafkatest.Start(t, kafkatest.Options{
		Mode: kafkatest.Combined, Brokers: 1,
		JVM:    []string{"-Djava.security.krb5.conf=" + kdc.Config},
		Broker: kafkatest.Settings{"sasl.kerberos.service.name": "kafka"},
		Listeners: []kafkatest.Listener{{
			Name: "KERBEROS", Protocol: "SASL_PLAINTEXT", Host: "localhost",
			Settings: kafkatest.Settings{
				"gssapi.sasl.jaas.config": keytabLogin("kafka/localhost", kdc.Keytab(t, "kafka/localhost")),
			},
		}},
	})
	kafka.CreateTopic(t, "orders", nil, []int32{1})
	address := strings.Replace(kafka.Listener("KERBEROS"), "127.0.0.1", "localhost", 1)
	base := client{"security.protocol": "SASL_PLAINTEXT", "sasl.kerberos.service.name": "kafka"}
	login := client{"sasl.jaas.config": keytabLogin("audit", keytab)}
	with := func(settings ...client) []string {
		return []string{"-b", address, "--command-config", kafkatest.ClientFile(t, base, kafkatest.Merge(settings...))}
	}

	t.Run("keytab", func(t *testing.T) {
		wantBothConnect(t, kafka, address, base, login, client{"sasl.mechanism": "GSSAPI"})
	})
	t.Run("by address", func(t *testing.T) { wantBothConnect(t, kafka, kafka.Listener("KERBEROS"), base, login) })
	t.Run("ticket cache", func(t *testing.T) {
		wantBothConnect(t, kafka, address, base, client{
			"sasl.jaas.config": fmt.Sprintf("%suseTicketCache=true ticketCache=%q;", kerberosModule,
				kdc.Kinit(t, "audit", keytab)),
		})
	})
	t.Run("KAFKA_OPTS, and one login", func(t *testing.T) {
		jaas := writeFile(t, filepath.Join(t.TempDir(), "jaas.conf"), "KafkaClient {\n  "+login["sasl.jaas.config"]+"\n};\n")
		t.Setenv("KRB5_CONFIG", kafkatest.Krb5Conf(t, clitest.ClosedAddress(t)))
		t.Setenv("KAFKA_OPTS", "-Xmx1g -Djava.security.auth.login.config="+jaas+" -Djava.security.krb5.conf="+kdc.Config)
		before := strings.Count(kdc.Log(t), "ISSUE")
		cli.WantConnects(t, with()...)
		if n := strings.Count(kdc.Log(t), "ISSUE") - before; n != 2 {
			t.Errorf("the KDC issued %d tickets, want one for the login and one for the broker", n)
		}
	})
	t.Run("failures", func(t *testing.T) {
		cli.WantRefusal(t, with(client{"sasl.jaas.config": keytabLogin("audit", stale)}),
			"the keytab does not have the principal's current key")
		cli.WantRefusal(t, with(client{"sasl.jaas.config": keytabLogin("nobody", keytab)}),
			"principal has no key in the keytab")
		cli.WantRefusal(t, with(login, client{"sasl.kerberos.service.name": "other"}),
			"it does not know the service other/localhost")

		t.Setenv("KRB5_CONFIG", kafkatest.Krb5Conf(t, clitest.ClosedAddress(t)))
		cli.WantRefusal(t, with(login), "the KDC of KAFVET.TEST: connection refused")
		t.Setenv("KRB5_CONFIG", kafkatest.Krb5Conf(t, clitest.Listen(t).Addr().String()))
		cli.WantRefusal(t, append(with(login), "--timeout", "1s"),
			"the KDC of KAFVET.TEST: no answer within the timeout of 1s")

		t.Setenv("KRB5_CONFIG", kdc.Config)
		kdc.Keytab(t, "kafka/localhost") // a new key, which the broker does not have
		cli.WantRefusal(t, with(login), "it does not accept the Kerberos ticket")
	})
}
