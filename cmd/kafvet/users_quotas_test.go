package main

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/clitest"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

// userRules returns the flags that add a rule about SCRAM users and one about quotas.
func userRules(t *testing.T) []string {
	t.Helper()
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "weak.rego"), `package kafvet.rules.weak

findings contains {"resource": {"kind": "cluster", "name": "c"}, "message": concat(" ", [u.name, u.mechanism])} if {
	some u in input.scram_users
	u.iterations < 8192
}
`)
	writeFile(t, filepath.Join(dir, "generous.rego"), `package kafvet.rules.generous

findings contains {"resource": {"kind": "cluster", "name": "c"}, "message": e.type} if {
	some q in input.quotas
	some e in q.entity
	e["default"]
	q.values.producer_byte_rate > 1000000
}
`)
	return []string{"--policy", dir, "--fail-on", "never"}
}

// answerUsers makes a cluster return a SCRAM user and a quota, with code as the responses' error code. A second user
// has the error userCode.
func answerUsers(kafka *kfake.Cluster, code, userCode int16) {
	kafka.ControlKey(kmsg.DescribeUserSCRAMCredentials.Int16(), func(req kmsg.Request) (kmsg.Response, error, bool) {
		kafka.KeepControl()
		resp := req.ResponseKind().(*kmsg.DescribeUserSCRAMCredentialsResponse)
		resp.ErrorCode, resp.ErrorMessage = code, new(kafkatest.Secret)
		resp.Results = []kmsg.DescribeUserSCRAMCredentialsResponseResult{
			{User: "other", ErrorCode: userCode},
			{User: "billing", CredentialInfos: []kmsg.DescribeUserSCRAMCredentialsResponseResultCredentialInfo{
				{Mechanism: 2, Iterations: 4096},
			}},
		}
		return resp, nil, true
	})
	kafka.ControlKey(kmsg.DescribeClientQuotas.Int16(), func(req kmsg.Request) (kmsg.Response, error, bool) {
		kafka.KeepControl()
		resp := req.ResponseKind().(*kmsg.DescribeClientQuotasResponse)
		resp.ErrorCode, resp.ErrorMessage = code, new(kafkatest.Secret)
		resp.Entries = []kmsg.DescribeClientQuotasResponseEntry{{
			Entity: []kmsg.DescribeClientQuotasResponseEntryEntity{{Type: "user"}},
			Values: []kmsg.DescribeClientQuotasResponseEntryValue{
				{Key: "producer_byte_rate", Value: 1 << 30}, {Key: "request_percentage", Value: math.Inf(1)},
			},
		}}
		return resp, nil, true
	})
}

func TestRulesReadUsersAndQuotas(t *testing.T) {
	kafka, bootstrap := fakeCluster(t, "orders")
	answerUsers(kafka, 0, kerr.ResourceNotFound.Code)
	saved := kafvet(t, "snapshot", "-b", bootstrap).Stdout
	path := writeFile(t, filepath.Join(t.TempDir(), "snapshot.json"), saved)
	for _, input := range [][]string{{"-b", bootstrap}, {path}} {
		got := check(t, append(userRules(t), input...)...)
		got.Finding(t, "weak", "cluster c", "billing SCRAM-SHA-512")
		got.Finding(t, "generous", "cluster c", "user")
	}
	check(t, append(userRules(t), "../../examples/healthy")...).Want(t, audit.NotApplicable, "weak", "generous")

	for _, damage := range []struct{ old, new, phrase string }{
		{`"iterations": 4096`, `"iterations": 0`, `SCRAM user "billing"`},
		{`"default": true`, `"default": false`, `quota "1"`},
		{`"quotas",`, ``, "must both have quotas"},
	} {
		damaged := writeFile(t, path, strings.Replace(saved, damage.old, damage.new, 1))
		kafvet(t, "check", damaged).WantRefusal(t, damage.phrase)
	}
}

func TestUsersAndQuotasThatAreRefused(t *testing.T) {
	for answer, code := range map[*kerr.Error]int{
		kerr.UnsupportedVersion: 0, kerr.ClusterAuthorizationFailed: 0, kerr.InvalidRequest: 0, kerr.UnknownServerError: 0,
		kerr.InvalidConfig: 2,
	} {
		t.Run(answer.Message, func(t *testing.T) {
			kafka, bootstrap := fakeCluster(t, "orders")
			answerUsers(kafka, answer.Code, 0)
			got, saved := check(t, append(userRules(t), "-b", bootstrap)...), kafvet(t, "snapshot", "-b", bootstrap)
			got.Want(t, audit.Undecided, "weak", "generous")
			if got.Code != code || saved.Code != code {
				t.Errorf("exit %d and %d, want %d\n%s", got.Code, saved.Code, code, saved.Stderr)
			}
			clitest.WantNoSecret(t, saved)
		})
	}
	t.Run("one user", func(t *testing.T) {
		kafka, bootstrap := fakeCluster(t, "orders")
		answerUsers(kafka, 0, kerr.UnknownServerError.Code)
		check(t, append(userRules(t), "-b", bootstrap)...).Want(t, audit.Undecided, "weak")
	})
	t.Run("an old broker", func(t *testing.T) {
		_, bootstrap := fakeHostedCluster(t, "old", []string{"orders"},
			kmsg.DescribeUserSCRAMCredentials, kmsg.DescribeClientQuotas)
		got := check(t, append(userRules(t), "-b", bootstrap)...)
		got.Want(t, audit.Undecided, "weak", "generous")
		wantPhrases(t, got.Stdout, "does not offer DescribeClientQuotas")
		if got.Code != 0 {
			t.Errorf("exit %d\n%s", got.Code, got.Stderr)
		}
	})
}

func TestUsersAndQuotasAreReadOnlyWhenWanted(t *testing.T) {
	rules := strings.Join(userRules(t), " ")
	for command, want := range map[string]int{
		"snapshot": 1, "check " + rules: 1,
		"check": 0, "gate": 0, "plan election": 0, "plan restart": 0, "leaders": 0, "lag": 0,
	} {
		kafka, bootstrap := fakeCluster(t, "orders")
		requests := recordRequests(t, kafka)
		kafvet(t, append(strings.Fields(command), "-b", bootstrap)...)
		got := requests()
		if got["DescribeUserSCRAMCredentials"] != want || got["DescribeClientQuotas"] != want || got["Metadata"] != 1 {
			t.Errorf("%s: the requests were %v", command, got)
		}
	}
}

// No built-in rule reads them, so they are asked for only where the report shows them.
func TestHTMLShowsUsersAndQuotas(t *testing.T) {
	kafka, bootstrap := fakeCluster(t, "orders")
	answerUsers(kafka, 0, kerr.ResourceNotFound.Code)
	wantPhrases(t, kafvet(t, "check", "-b", bootstrap, "-f", "html").Stdout,
		"SCRAM-SHA-512, 4096 iterations", "default user")
}
