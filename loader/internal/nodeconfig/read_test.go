package nodeconfig

import (
	"strings"
	"testing"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
)

const (
	onKRaft = `process.roles=broker,controller node.id=1 controller.listener.names=C listeners=PLAINTEXT://a:1,C://a:2
		controller.quorum.voters=1@a:2,2@b:2,3@c:2 `
	onZooKeeper = "broker.id=1 zookeeper.connect=z:1 "
	withACLs    = authorizerKey + "=" + catalog.StandardAuthorizer + " "
	withOldACLs = authorizerKey + "=" + catalog.ACLAuthorizer + " "
	overTLS     = "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,C:SSL "
)

// fileOf returns a file with a line for each KEY=VALUE. If a key is repeated, the later value replaces the earlier.
func fileOf(text string) *File {
	file, lineOf := &File{Path: "server.properties"}, map[string]int{}
	for field := range strings.FieldsSeq(text) {
		key, value, _ := strings.Cut(field, "=")
		if lineOf[key] == 0 {
			file.Entries = append(file.Entries, Entry{})
			lineOf[key] = len(file.Entries)
		}
		file.Entries[lineOf[key]-1] = Entry{Key: key, Value: value, Line: lineOf[key]}
	}
	return file
}

func TestFaultyLines(t *testing.T) {
	for name, c := range map[string]struct {
		release, file string
		problem       cluster.Problem // "" if the file has no fault
		says          string
	}{
		"a wildcard voter":       {"3.8", onKRaft + votersKey + "=1@0.0.0.0:2", cluster.Invalid, "0.0.0.0"},
		"one before it mattered": {"3.7", onKRaft + votersKey + "=1@0.0.0.0:2", "", ""},

		"a removed class":         {"4.0", onKRaft + withOldACLs, cluster.Invalid, "removed in Kafka 4.0"},
		"a class to come":         {"3.1", onZooKeeper + withACLs, cluster.Invalid, "new in Kafka 3.2"},
		"none yet for KRaft":      {"3.1", onKRaft + withACLs, cluster.Invalid, "upgrade to Kafka 3.2"},
		"no ZooKeeper for ACLs":   {"3.9", onKRaft + withOldACLs, cluster.Invalid, "StandardAuthorizer"},
		"ZooKeeper only for ACLs": {"3.9", onKRaft + withOldACLs + "zookeeper.connect=z:1", "", ""},
		"no KRaft for ACLs":       {"3.9", onZooKeeper + withACLs, cluster.Invalid, "AclAuthorizer"},
		"a third party's class":   {"4.4", onKRaft + authorizerKey + "=com.example.StandardAuthorizer", "", ""},
		"a class in quotes":       {"4.4", onKRaft + authorizerKey + `="com.example.A"`, cluster.Invalid, "quotes"},
		"an unused listener's class": {
			"4.4", onKRaft + "listener.name.x.principal.builder.class=kafka.DefaultKafkaPrincipalBuilder", "", "",
		},

		"anonymous voters":      {"4.4", onKRaft + withACLs + "super.users=User:a", cluster.Unworkable, anonymous},
		"anonymous super users": {"4.4", onKRaft + withACLs + "super.users=User:a;User:ANONYMOUS", "", ""},
		"TLS without a login":   {"4.4", onKRaft + withACLs + overTLS + "super.users=User:a", cluster.Unworkable, anonymous},
		"TLS with a login": {
			"4.4", onKRaft + withACLs + overTLS + "super.users=User:a listener.name.c.ssl.client.auth=required", "", "",
		},
		"no super users": {
			"4.4", onKRaft + withACLs + overTLS + "ssl.client.auth=required", cluster.Unworkable, "is empty",
		},
		"other principals": {
			"4.4", onKRaft + withACLs + "super.users=User:a principal.builder.class=com.example.B", "", "",
		},
		"one voter": {"4.4", onKRaft + withACLs + votersKey + "=1@a:2", cluster.Unresolved, "only if an ACL"},
		"one voter, open to all": {
			"4.4", onKRaft + withACLs + votersKey + "=1@a:2 allow.everyone.if.no.acl.found=true", "", "",
		},

		"a client's key":        {"4.4", onKRaft + "max.request.size=1", cluster.ClientKey, "message.max.bytes"},
		"a key in another unit": {"4.4", onKRaft + "log.retention.days=7", cluster.Misspelt, "convert"},
		"no such key":           {"4.4", onKRaft + "log.archive.folder=/a", cluster.NoSuchKey, "4.4"},
		"a vendor's key":        {"4.4", onKRaft + "log.archive.folder=/a confluent.tier.feature=true", "", ""},
		"a key that 2.8 had":    {"3.0", onZooKeeper + "port=9092", cluster.Removed, "3.0"},
		"the same on 2.8":       {"2.8", onZooKeeper + "port=9092", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			version, _ := catalog.ParseVersion(c.release)
			lines := fileOf(c.file).Read(catalog.For(version)).Lines
			if len(lines) == 0 && c.problem == "" {
				return
			}
			if len(lines) != 1 || lines[0].Problem != c.problem || !strings.Contains(lines[0].Detail+lines[0].Fix, c.says) {
				t.Errorf("got %+v, want %q with %q", lines, c.problem, c.says)
			}
		})
	}
}

func TestFitDoesNotPickAnOldReleaseToHideAFault(t *testing.T) {
	for file, want := range map[string]string{
		onKRaft + votersKey + "=1@0.0.0.0:2":               "4.4",
		onKRaft + "broker.id=2":                            "4.4",
		onKRaft + "port=9092":                              "4.4",
		onKRaft + withOldACLs:                              "4.4",
		onKRaft + withOldACLs + "zookeeper.connect=z:1":    "3.9",
		onZooKeeper + "port=9092 zookeeper.sync.time.ms=1": "3.9",
		// No later release starts with this.
		onZooKeeper + authorizerKey + "=kafka.security.auth.SimpleAclAuthorizer": "2.8",
	} {
		if got := GuessRelease([]*File{fileOf(file)}).Release.Version.String(); got != want {
			t.Errorf("%s\nis taken for %s, want %s", file, got, want)
		}
	}
}
