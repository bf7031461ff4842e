//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/clitest"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

// withAuthorizer gives a cluster an authorizer, and the tests every right.
var withAuthorizer = kafkatest.Settings{
	"authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer", "super.users": "User:ANONYMOUS",
}

func TestRealAuthorizer(t *testing.T) {
	kafka := kafkatest.Start(t, kafkatest.Options{
		Mode: kafkatest.Combined, Brokers: 1, Broker: withAuthorizer,
		Node: map[int]kafkatest.Settings{
			1: {"listener.name.controller.ssl.client.auth": "required"},
		},
	})
	live := []string{"-b", kafka.Bootstrap()}

	t.Run("a guarded cluster on loopback passes", func(t *testing.T) {
		got := check(t, live...)
		got.Want(t, audit.Passed, "authorizer-missing", "acl-wildcard", "acl-broad")
		got.Want(t, audit.NotApplicable, "listener-plaintext", "tls-weak") // all on loopback, and in plain text
		wantPhrases(t, kafvet(t, "snapshot", "-b", kafka.Bootstrap()).Stdout,
			`"listener.name.controller.ssl.client.auth": "required"`)
	})

	t.Run("the printed commands remove the open ACLs, and no others", func(t *testing.T) {
		admin := kafka.Admin(t)
		allow := func(principal string, pattern kadm.ACLPattern, operations ...kadm.ACLOperation) *kadm.ACLBuilder {
			return kadm.NewACLs().Allow(principal).ResourcePatternType(pattern).Operations(operations...)
		}
		for _, acls := range []*kadm.ACLBuilder{
			allow("User:*", kadm.ACLPatternLiteral, kadm.OpWrite, kadm.OpAlterConfigs, kadm.OpRead).Topics("*"),
			allow("User:ANONYMOUS", kadm.ACLPatternPrefixed, kadm.OpDelete).Groups("app.").AllowHosts("127.0.0.1"),
			allow("User:*", kadm.ACLPatternLiteral, kadm.OpAll, kadm.OpClusterAction).Clusters(),
			allow("User:checkout", kadm.ACLPatternLiteral, kadm.OpWrite).Topics("orders"),
		} {
			_, err := admin.CreateACLs(t.Context(), acls)
			must(t, err)
		}
		count := func() int { return strings.Count(kafvet(t, "snapshot", "-b", kafka.Bootstrap()).Stdout, `"principal"`) }
		kafkatest.Eventually(t, "the ACLs to be listed", func() bool { return count() == 7 })
		got := check(t, live...)
		got.Finding(t, "acl-wildcard", "topic *", "User:* has AlterConfigs, Write on topic *.")
		got.Finding(t, "acl-wildcard", "group app.*", "User:ANONYMOUS has Delete on group app.*, from 127.0.0.1.")

		for _, f := range got.Of("acl-wildcard") {
			lines := slices.Collect(strings.Lines(f.Fix))
			// No word has a space or a quote of its own.
			words := strings.Fields(strings.ReplaceAll(lines[len(lines)-1], "'", ""))
			kafka.Tool(t, words[0], words[1:]...)
		}
		await(t, live, audit.Passed, "acl-wildcard")
		if n := count(); n != 2 {
			t.Errorf("%d ACLs are left, want the one to read and checkout's", n)
		}
	})

	restartWith := func(t *testing.T, lines string) {
		t.Helper()
		kafka.Kill(1)
		clitest.SetProperties(t, kafka.File(1), lines)
		kafka.Boot(t, 1)
	}

	t.Run("only its file shows that a broker allows everyone", func(t *testing.T) {
		restartWith(t, "allow.everyone.if.no.acl.found=true\n")
		got := check(t, live...)
		got.Want(t, audit.Undecided, "authorizer-missing")
		wantPhrases(t, got.Stdout, "a running node hides its value")
		check(t, append(live, kafka.ConfigDir)...).Finding(t, "authorizer-missing", "node 1",
			"allow.everyone.if.no.acl.found is true")
	})

	t.Run("with no authorizer there are no ACLs to judge", func(t *testing.T) {
		restartWith(t, "authorizer.class.name=\n")
		got := check(t, live...)
		got.Finding(t, "authorizer-missing", "node 1", "There is no authorizer")
		got.Want(t, audit.NotApplicable, "acl-wildcard")
		if !got.Clusters[0].Kafka.NoAuthorizer || len(got.Errors) > 0 {
			t.Errorf("the broker's answer was not understood: %+v, %v", got.Clusters[0].Kafka, got.Errors)
		}
	})
}
