package bench

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/kafvet/kafvet/cluster"
)

const (
	racks              = 3
	partitionsPerTopic = 10
)

// shape is a cluster to generate.
type shape struct {
	topics, brokers int
	// failing gives every topic a min ISR of 1.
	failing bool
	// unclean turns unclean election on for every topic.
	unclean bool
}

var large = shape{topics: 20_000, brokers: 60}

func brokerFile(id int) string {
	roles, listeners := "broker", fmt.Sprintf("SSL://kafka-%d:9092", id)
	if id <= racks {
		roles, listeners = "broker,controller", fmt.Sprintf("%s,CONTROLLER://kafka-%d:9093", listeners, id)
	}
	return fmt.Sprintf(`process.roles=%s
node.id=%d
broker.rack=zone-%d
listeners=%s
controller.quorum.voters=1@kafka-1:9093,2@kafka-2:9093,3@kafka-3:9093
controller.listener.names=CONTROLLER
listener.security.protocol.map=SSL:SSL,CONTROLLER:SSL
security.inter.broker.protocol=SSL
ssl.client.auth=required
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
super.users=User:CN=kafka
log.dirs=/var/lib/kafka
auto.create.topics.enable=false
default.replication.factor=3
min.insync.replicas=2
`, roles, id, (id-1)%racks, listeners)
}

// document returns a running cluster whose brokers have their whole configs, and whose partitions have a
// replica in each rack.
func (s shape) document(b *testing.B) *cluster.Document {
	b.Helper()
	dir := b.TempDir()
	for id := 1; id <= s.brokers; id++ {
		write(b, filepath.Join(dir, fmt.Sprintf("kafka-%d.properties", id)), []byte(brokerFile(id)))
	}
	files := filepath.Join(b.TempDir(), "files.json")
	run(b, 0, kafvet(b), "snapshot", dir, "--output", files)
	text, err := os.ReadFile(files)
	must(b, err)
	var snapshot cluster.Snapshot
	must(b, json.Unmarshal(text, &snapshot))

	doc := snapshot.Clusters[0]
	doc.Observed = append(doc.Observed, cluster.Topics, cluster.Partitions, cluster.Reassignments, cluster.LogDirs)
	doc.Quorum.Leader, doc.ActiveController = doc.Nodes[0].ID, doc.Nodes[0].ID
	for i := range doc.Quorum.Voters {
		doc.Quorum.Voters[i].LagSeconds = new(int64)
	}
	for i := range doc.Nodes {
		doc.Nodes[i].State = cluster.Up
	}
	doc.Topics = s.runningTopics()
	return doc
}

func (s shape) runningTopics() []cluster.Topic {
	random := rand.New(rand.NewPCG(1, 2))
	topics := make([]cluster.Topic, s.topics)
	for i := range topics {
		topics[i] = s.topic(i, random)
	}
	return topics
}

func (s shape) topic(n int, random *rand.Rand) cluster.Topic {
	topic := cluster.Topic{
		Name: fmt.Sprintf("team-%03d.events.%06d", n/2000, n), Config: cluster.Config{}, Origins: cluster.Origins{},
	}
	set := func(key string, value int64) {
		topic.Config[key] = cluster.ValueOf(value)
		topic.Origins[key] = cluster.Origin{Place: cluster.Place{Source: cluster.FromTopic}}
	}
	set("retention.ms", 86_400_000+random.Int64N(30*86_400_000)|1) // an odd number does not look like another unit
	set("retention.bytes", 1<<33+random.Int64N(1<<40))
	set("max.message.bytes", 1<<20+random.Int64N(1<<23))
	set(cluster.MinISRKey, 2)
	if s.failing {
		set(cluster.MinISRKey, 1)
	}
	if s.unclean {
		topic.Config[cluster.UncleanElectionKey] = cluster.ValueOf(true)
		topic.Origins[cluster.UncleanElectionKey] = cluster.Origin{Place: cluster.Place{Source: cluster.FromTopic}}
	}
	for id := range int32(partitionsPerTopic) {
		first := random.IntN(racks)
		replicas := make([]int32, racks)
		for i := range replicas {
			replicas[i] = int32(1 + (first+i)%racks + racks*random.IntN(s.brokers/racks))
		}
		topic.Partitions = append(topic.Partitions, cluster.Partition{
			ID: id, Leader: replicas[0], Replicas: replicas, ISR: slices.Sorted(slices.Values(replicas)),
		})
	}
	return topic
}

// savedOutput returns the path of a folder with the brokers' files, and with what kafka-topics.sh prints.
func (s shape) savedOutput(b *testing.B) string {
	b.Helper()
	folder := filepath.Join(workDir, "saved-output")
	for id := 1; id <= s.brokers; id++ {
		write(b, filepath.Join(folder, fmt.Sprintf("kafka-%d.properties", id)), []byte(brokerFile(id)))
	}
	write(b, filepath.Join(folder, "topics.txt"), describeTopics(s.runningTopics()))
	return folder
}

// snapshot returns the path of the cluster as kafvet snapshot writes it.
func (s shape) snapshot(b *testing.B) string {
	b.Helper()
	path := filepath.Join(workDir, fmt.Sprintf("snapshot-%d-%d-%t-%t.json", s.topics, s.brokers, s.failing, s.unclean))
	if _, err := os.Stat(path); err != nil {
		writeJSON(b, path, cluster.Snapshot{
			SchemaVersion: cluster.SchemaVersion, Clusters: []*cluster.Document{s.document(b)},
		})
		run(b, 0, kafvet(b), "snapshot", path, "--output", path)
	}
	return path
}

// minimalJSON returns the path of the smallest JSON document from which testdata/peer.rego can judge the cluster.
func (s shape) minimalJSON(b *testing.B) string {
	b.Helper()
	type (
		broker struct {
			ID     int32          `json:"id"`
			Config cluster.Config `json:"config"`
		}
		topic struct {
			Name       string              `json:"name"`
			Config     cluster.Config      `json:"config"`
			Partitions []cluster.Partition `json:"partitions"`
		}
	)
	var facts struct {
		Brokers []broker `json:"brokers"`
		Topics  []topic  `json:"topics"`
	}
	doc := s.document(b)
	for _, node := range doc.Nodes {
		facts.Brokers = append(facts.Brokers, broker{*node.ID, node.Config})
	}
	for _, t := range doc.Topics {
		facts.Topics = append(facts.Topics, topic{t.Name, t.Config, t.Partitions})
	}
	path := filepath.Join(workDir, "bare.json")
	writeJSON(b, path, facts)
	return path
}

func writeJSON(b *testing.B, path string, value any) {
	b.Helper()
	text, err := json.Marshal(value)
	must(b, err)
	write(b, path, text)
}

func write(b *testing.B, path string, text []byte) {
	b.Helper()
	must(b, os.MkdirAll(filepath.Dir(path), 0o700))
	must(b, os.WriteFile(path, text, 0o600))
}
