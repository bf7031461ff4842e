//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"net"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/clitest"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

// aclCluster is a cluster with an authorizer, on which each user has other rights.
type aclCluster struct{ *kafkatest.Cluster }

func (c aclCluster) loginFlags(t *testing.T, user string) []string {
	t.Helper()
	return []string{
		"-b", c.Listener("USERS"), "--command-config", kafkatest.ClientFile(t, kafkatest.PlainLogin(user)),
		"--fail-on", "never",
	}
}

// right is one of the ACLs that docs/fleet.md tells users to grant.
type right struct {
	name string
	acl  func(*kadm.ACLBuilder) *kadm.ACLBuilder
	// needed is a rule that cannot pass without it.
	needed string
}

var rights = []right{
	{
		"Describe on the cluster",
		func(b *kadm.ACLBuilder) *kadm.ACLBuilder { return b.Clusters().Operations(kadm.OpDescribe) },
		"broker-missing",
	},
	{
		"DescribeConfigs on the cluster",
		func(b *kadm.ACLBuilder) *kadm.ACLBuilder { return b.Clusters().Operations(kadm.OpDescribeConfigs) },
		"controlled-shutdown",
	},
	{
		"Describe on topic *",
		func(b *kadm.ACLBuilder) *kadm.ACLBuilder { return b.Topics("*").Operations(kadm.OpDescribe) },
		"partition-offline",
	},
	{
		"DescribeConfigs on topic *",
		func(b *kadm.ACLBuilder) *kadm.ACLBuilder { return b.Topics("*").Operations(kadm.OpDescribeConfigs) },
		"unclean-election",
	},
	{
		"Describe on group *",
		func(b *kadm.ACLBuilder) *kadm.ACLBuilder { return b.Groups("*").Operations(kadm.OpDescribe) },
		"consumer-data-loss",
	},
}

func (c aclCluster) createACLs(t *testing.T, acls *kadm.ACLBuilder) {
	t.Helper()
	created, err := c.Admin(t).CreateACLs(t.Context(), acls.ResourcePatternType(kadm.ACLPatternLiteral))
	must(t, err)
	for _, acl := range created {
		must(t, acl.Err)
	}
}

func TestRealRights(t *testing.T) {
	users := []string{"node", "kafvet", "nobody", "denied"}
	for i := range rights {
		users = append(users, fmt.Sprint("without", i))
	}
	proxy := kafkatest.NewProxy(t)
	_, proxyPort, _ := net.SplitHostPort(proxy.Address())
	superUsers := kafkatest.Settings{"super.users": "User:ANONYMOUS;User:node", "offsets.topic.replication.factor": "1"}
	kafka := aclCluster{kafkatest.Start(t, kafkatest.Options{
		Brokers: 1, Authorizer: true, Broker: superUsers, Controller: superUsers,
		Listeners: []kafkatest.Listener{
			kafkatest.PlainListener("USERS", users...), kafkatest.PlainListener(kafkatest.ControllerListener, users...),
			{Name: "WATCHED", Protocol: "PLAINTEXT", Port: proxyPort},
		},
	})}
	kafka.CreateTopic(t, "orders", nil, []int32{1})
	kafka.CreateTopic(t, "salaries", nil, []int32{1})
	kafkatest.Eventually(t, "a group to commit", func() bool {
		offsets := kadm.Offsets{}
		offsets.AddOffset("orders", 0, 0, -1)
		return kafka.Admin(t).CommitAllOffsets(t.Context(), "billing", offsets) == nil
	})
	kafka.createACLs(t, kadm.NewACLs().Deny("User:denied").Topics("salaries").Operations(kadm.OpDescribe))
	for i, r := range rights {
		holders := slices.DeleteFunc(slices.Clone(users[3:]), func(user string) bool {
			return user == fmt.Sprint("without", i)
		})
		builder := kadm.NewACLs().Allow(holders...)
		builder.PrefixUser()
		kafka.createACLs(t, r.acl(builder))
	}
	// These come last, and so show that all the ACLs have reached the broker.
	aclCommand := regexp.MustCompile(`(?m)^kafka-acls.sh .*`)
	for _, command := range aclCommand.FindAllString(readFile(t, "../docs/fleet.md"), -1) {
		words := strings.Fields(strings.NewReplacer("HOST", kafka.Running(), "'", "").Replace(command))
		kafka.Tool(t, words[0], words[1:]...)
	}
	await(t, kafka.loginFlags(t, "kafvet"), audit.Passed, "consumer-data-loss")

	t.Run("the documented set is enough", func(t *testing.T) { leastIsEnough(t, kafka) })
	t.Run("each right is needed, and named", func(t *testing.T) {
		for i, r := range rights {
			got := check(t, kafka.loginFlags(t, fmt.Sprint("without", i))...)
			hasOtherCause := func(e string) bool { return !strings.Contains(e, "lacks the ACL "+r.name) }
			if got.Code != 2 || slices.ContainsFunc(got.Errors, hasOtherCause) {
				t.Errorf("without %s: exit %d\n%s", r.name, got.Code, got.Stderr)
			}
			got.Want(t, audit.Undecided, r.needed)
			if len(got.Findings) == 0 {
				t.Errorf("without %s, what can be read was not judged", r.name)
			}
		}
	})
	t.Run("no rights is no pass", func(t *testing.T) {
		args := kafka.loginFlags(t, "nobody")
		got := check(t, args...)
		at := slices.IndexFunc(got.Outcomes, func(o audit.Outcome) bool { return o.Status == audit.Passed })
		if got.Code != 2 || at >= 0 {
			t.Errorf("exit %d, and a pass at %d:\n%s", got.Code, at, got.Stdout)
		}
		wantPhrases(t, got.Stderr, "ACLs may hide topics")
		if lag := kafvet(t, append([]string{"lag"}, args[:4]...)...); lag.Code != 2 {
			t.Errorf("lag: exit %d\n%s", lag.Code, lag.Stdout)
		}
	})
	t.Run("a denied topic is found", func(t *testing.T) {
		args := kafka.loginFlags(t, "denied")
		wantPhrases(t, check(t, args...).Stderr, "ACLs hide the topic salaries: a Deny")
		wantPhrases(t, kafvet(t, append([]string{"snapshot"}, args[:4]...)...).Stdout, `"permission": "DENY"`)
		if got := gate(t, args[:4]...); got.Verdict != audit.Unsure {
			t.Errorf("the gate says %s of a cluster that it does not wholly see", got.Verdict)
		}
	})
	t.Run("every command only reads", func(t *testing.T) { onlyReads(t, kafka, proxy) })
}

func leastIsEnough(t *testing.T, kafka aclCluster) {
	t.Helper()
	controller := []string{"--bootstrap-controller", kafka.BootstrapController()}
	least := check(t, append(kafka.loginFlags(t, "kafvet"), controller...)...)
	all := check(t, append(kafka.loginFlags(t, "node"), controller...)...)
	if least.Code != 0 || len(least.Unknown) > 0 ||
		!slices.Equal(clitest.RulesAndResources(least.Findings), clitest.RulesAndResources(all.Findings)) {
		t.Errorf("exit %d, and unlike a super user's:\n%s%s", least.Code, least.Stdout, least.Stderr)
	}
	wantPhrases(t, least.Finding(t, "min-isr", "topic orders").Fix, "--command-config ")
	for _, command := range []string{
		"snapshot", "gate", "leaders --sample 1s", "lag --sample 1s", "plan election", "explain retention.ms",
	} {
		if got := kafvet(t, append(strings.Fields(command), kafka.loginFlags(t, "kafvet")[:4]...)...); got.Code != 0 {
			t.Errorf("%s: exit %d\n%s", command, got.Code, got.Stderr)
		}
	}
	wantPhrases(t, check(t, append(kafka.loginFlags(t, "kafvet"), "--probe-controller")...).Stderr,
		"lacks the ACL Create on the cluster")
}

// onlyReads has a super user, whom nothing would stop, run every command on a cluster that creates topics on demand.
func onlyReads(t *testing.T, kafka aclCluster, proxy *kafkatest.Proxy) {
	t.Helper()
	var mu sync.Mutex
	sent := map[string]bool{}
	proxy.Forward(t, kafka.Listener("WATCHED"), func(req kmsg.Request) {
		mu.Lock()
		defer mu.Unlock()
		name := kmsg.NameForKey(req.Key())
		if create, ok := req.(*kmsg.CreateTopicsRequest); ok && create.ValidateOnly {
			name += " (validate-only)"
		} else if metadata, ok := req.(*kmsg.MetadataRequest); ok && metadata.AllowAutoTopicCreation {
			name += " (creating)"
		}
		sent[name] = true
	})
	topics := func() []string {
		listed, err := kafka.Admin(t).ListTopicsWithInternal(t.Context())
		must(t, err)
		return listed.Names()
	}
	before := topics()
	file := writeFile(t, filepath.Join(t.TempDir(), "topic.yaml"),
		"apiVersion: kafka.strimzi.io/v1beta2\nkind: KafkaTopic\nmetadata: {name: missing}\nspec: {replicas: 1}\n")
	got := check(t, "-b", proxy.Address(), file)
	got.Finding(t, "config-drift", "topic missing")
	got.Want(t, audit.Failed, "auto-create-topics")
	for _, command := range []string{
		"check --sample 1s", "snapshot --sample 1s", "gate", "gate --stop 1", "leaders --sample 1s", "lag --sample 1s",
		"plan restart", "plan recover", "plan election", "plan reorder", "explain retention.ms --topic missing",
	} {
		if got := kafvet(t, append(strings.Fields(command), "-b", proxy.Address(), file)...); got.Code == 2 {
			t.Errorf("%s: %s", command, got.Stderr)
		}
	}
	wantOnly := func(allowed ...string) {
		mu.Lock()
		defer mu.Unlock()
		extra := slices.DeleteFunc(slices.Sorted(maps.Keys(sent)), func(name string) bool {
			return slices.Contains(allowed, name)
		})
		if len(extra) > 0 || !sent[allowed[0]] {
			t.Errorf("%s was to be sent, and these were not: %q", allowed[0], extra)
		}
	}
	readOnly := []string{
		"OffsetFetch", "ApiVersions", "Metadata", "DescribeConfigs", "DescribeLogDirs", "DescribeCluster",
		"DescribeQuorum", "DescribeACLs", "ListPartitionReassignments", "DescribeTopicPartitions", "ListOffsets",
		"ListGroups", "DescribeGroups", "ConsumerGroupDescribe", "DescribeUserSCRAMCredentials",
		"DescribeClientQuotas", "DescribeProducers", "StreamsGroupDescribe", "SASLHandshake", "SASLAuthenticate",
	}
	wantOnly(readOnly...)
	check(t, "-b", proxy.Address(), "--probe-controller")
	wantOnly(append([]string{"CreateTopics (validate-only)"}, readOnly...)...)
	if after := topics(); !slices.Equal(before, after) {
		t.Errorf("the topics were %q, and are %q", before, after)
	}
}
