//go:build e2e

package e2e

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/clitest"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

func TestRealUsersAndQuotas(t *testing.T) {
	for name, opts := range map[string]kafkatest.Options{
		"latest":    {Mode: kafkatest.Combined},
		"3.9":       {Mode: kafkatest.Combined, Version: kafkatest.LastZK},
		"ZooKeeper": {Mode: kafkatest.ZooKeeper},
	} {
		t.Run(name, func(t *testing.T) {
			opts.Brokers, opts.Authorizer = 1, true
			opts.Listeners = []kafkatest.Listener{kafkatest.PlainListener("USERS", "kafvet", "describer", "configs")}
			kafka := aclCluster{kafkatest.Start(t, opts)}
			kafka.createACLs(t, kadm.NewACLs().Allow("User:describer").Clusters().Operations(kadm.OpDescribe))
			kafka.createACLs(t, kadm.NewACLs().Allow("User:configs").Clusters().Operations(kadm.OpDescribeConfigs))
			for _, r := range rights {
				kafka.createACLs(t, r.acl(kadm.NewACLs().Allow("User:kafvet")))
			}

			t.Run("none is an empty list", func(t *testing.T) {
				kafka.awaitUsers(t, []cluster.SCRAMUser{}, []cluster.Quota{})
			})
			t.Run("the least rights show all", func(t *testing.T) {
				kafka.awaitUsers(t, addSCRAMUsers(t, kafka.Admin(t)), addQuotas(t, kafka.Admin(t)))
			})
			t.Run("each needs one right", func(t *testing.T) {
				kafka.wantOnly(t, "describer", cluster.SCRAMUsers, cluster.Quotas, "DescribeConfigs on the cluster")
				kafka.wantOnly(t, "configs", cluster.Quotas, cluster.SCRAMUsers, "Describe on the cluster")
			})
		})
	}
}

func (c aclCluster) snapshot(t *testing.T, user string) (cluster.Document, outcome) {
	t.Helper()
	got := kafvet(t, append([]string{"snapshot"}, c.loginFlags(t, user)[:4]...)...)
	clitest.WantNoSecret(t, got)
	var snapshot cluster.Snapshot
	if err := json.Unmarshal([]byte(got.Stdout), &snapshot); err != nil {
		t.Fatalf("%v\n%s", err, got.Stderr)
	}
	return *snapshot.Clusters[0], got
}

// awaitUsers waits until an account with the least rights gets exit 0, and just these users and quotas.
func (c aclCluster) awaitUsers(t *testing.T, users []cluster.SCRAMUser, quotas []cluster.Quota) {
	t.Helper()
	kafkatest.Eventually(t, "the users and quotas", func() bool {
		doc, got := c.snapshot(t, "kafvet")
		diff := cmp.Diff(users, doc.SCRAMUsers) + cmp.Diff(quotas, doc.Quotas)
		t.Log(diff, got.Stderr)
		return got.Code == 0 && diff == "" && doc.Has(cluster.SCRAMUsers) && doc.Has(cluster.Quotas)
	})
}

// wantOnly checks that a user sees one section, and is told which right the other needs.
func (c aclCluster) wantOnly(t *testing.T, user string, shown, refused cluster.Section, lacks string) {
	t.Helper()
	doc, _ := c.snapshot(t, user)
	at := slices.IndexFunc(doc.Gaps, func(g cluster.Gap) bool { return g.Section == refused })
	if !doc.Has(shown) || doc.Has(refused) || at < 0 {
		t.Fatalf("%s sees %v, with the gaps %v", user, doc.Observed, doc.Gaps)
	}
	wantPhrases(t, doc.Gaps[at].Reason, "lacks the ACL "+lacks)
}

func addSCRAMUsers(t *testing.T, admin *kadm.Client) []cluster.SCRAMUser {
	t.Helper()
	for _, user := range []kadm.UpsertSCRAM{
		{User: "billing", Mechanism: kadm.ScramSha512, Iterations: 8192},
		{User: "billing", Mechanism: kadm.ScramSha256, Iterations: 4096},
		{User: "CN=a b,O=c", Mechanism: kadm.ScramSha512, Iterations: 4096},
	} {
		user.Password = kafkatest.Password("scram")
		altered, err := admin.AlterUserSCRAMs(t.Context(), nil, []kadm.UpsertSCRAM{user})
		must(t, err)
		must(t, altered.Error())
	}
	return []cluster.SCRAMUser{
		{Name: "CN=a b,O=c", Mechanism: "SCRAM-SHA-512", Iterations: 4096},
		{Name: "billing", Mechanism: "SCRAM-SHA-256", Iterations: 4096},
		{Name: "billing", Mechanism: "SCRAM-SHA-512", Iterations: 8192},
	}
}

func addQuotas(t *testing.T, admin *kadm.Client) []cluster.Quota {
	t.Helper()
	billing := cluster.QuotaEntity{Type: "user", Name: new("billing")}
	quotas := []cluster.Quota{
		{
			Entity: []cluster.QuotaEntity{{Type: "client-id", Default: true}, billing},
			Values: map[string]float64{"request_percentage": 12.5},
		},
		{
			Entity: []cluster.QuotaEntity{{Type: "ip", Name: new("127.0.0.2")}},
			Values: map[string]float64{"connection_creation_rate": 7},
		},
		{
			Entity: []cluster.QuotaEntity{{Type: "user", Default: true}},
			Values: map[string]float64{"consumer_byte_rate": 2048},
		},
		{
			Entity: []cluster.QuotaEntity{billing},
			Values: map[string]float64{"producer_byte_rate": 1 << 20, "consumer_byte_rate": 1 << 30},
		},
	}
	// Kafka 3.9 takes an infinite quota, which the document must leave out. 4.4 refuses it.
	_, err := admin.AlterClientQuotas(t.Context(), []kadm.AlterClientQuotaEntry{{
		Entity: kadm.ClientQuotaEntity{{Type: "user", Name: new("free")}},
		Ops:    []kadm.AlterClientQuotaOp{{Key: "request_percentage", Value: math.Inf(1)}},
	}})
	must(t, err)
	for _, quota := range quotas {
		var entry kadm.AlterClientQuotaEntry
		for _, e := range quota.Entity {
			entry.Entity = append(entry.Entity, kadm.ClientQuotaEntityComponent{Type: e.Type, Name: e.Name})
		}
		for key, value := range quota.Values {
			entry.Ops = append(entry.Ops, kadm.AlterClientQuotaOp{Key: key, Value: value})
		}
		altered, err := admin.AlterClientQuotas(t.Context(), []kadm.AlterClientQuotaEntry{entry})
		must(t, err)
		must(t, altered[0].Err)
	}
	return quotas
}
