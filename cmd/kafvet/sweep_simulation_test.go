package main

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/internal/clitest"
	"github.com/kafvet/kafvet/internal/dial"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

const (
	firstPort       = 9000
	simulationSeeds = "localhost:9000,localhost:9001"
	topicToDelete   = "doomed"
)

// requestID identifies a broker's n-th request of one API, counted from 1.
type requestID struct {
	broker int
	api    kmsg.Key
	n      int
}

func (m requestID) String() string {
	return fmt.Sprintf("%s %d of broker %d", m.api.Name(), m.n, m.broker)
}

// simulation is kfake on an in-memory network and synctest's clock. A broker can therefore hang for the whole timeout
// without slowing the test, however slow the machine is.
type simulation struct {
	network kfake.VirtualNetwork
	admin   *kadm.Client
	done    <-chan struct{}
	fault   fault
	at      requestID

	mu       sync.Mutex
	seen     []requestID
	injected bool
	dead     map[int]bool
}

// simulate builds a cluster on which many rules fail, and calls body with a context whose dialer reaches it. The fault
// starts at the given request.
func simulate(t *testing.T, f fault, at requestID, body func(context.Context)) (s *simulation, took time.Duration) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		s = &simulation{done: ctx.Done(), fault: f, at: at, dead: map[int]bool{}}
		defer time.Sleep(time.Hour) // for every connection to end
		kafka, err := kfake.NewCluster(kfake.ListenFn(s.network.Listen),
			kfake.Ports(firstPort, firstPort+1, firstPort+2), kfake.NumBrokers(3))
		must(t, err)
		defer kafka.Close()
		client, err := kgo.NewClient(kgo.SeedBrokers(kafka.ListenAddrs()...),
			kgo.Dialer(s.network.DialContext), kgo.RecordPartitioner(kgo.ManualPartitioner()))
		must(t, err)
		defer client.Close()
		defer cancel()
		s.admin = kadm.NewClient(client)
		populate(t, kafka, client)
		start := time.Now()
		body(dial.With(ctx, s.dial))
		took = time.Since(start)
	})
	return s, took
}

func populate(t *testing.T, kafka *kfake.Cluster, client *kgo.Client) {
	t.Helper()
	admin := kadm.NewClient(client)
	for _, topic := range []struct {
		name     string
		replicas int16
		leaders  []int32
		config   map[string]*string
	}{
		{"orders", 3, []int32{0, 1, 2}, map[string]*string{
			"min.insync.replicas": new("3"), "unclean.leader.election.enable": new("true"),
		}},
		{"lonely", 1, []int32{2, 2, 2, 2}, nil},
		{topicToDelete, 3, []int32{1}, map[string]*string{"min.insync.replicas": new("2")}},
	} {
		_, err := admin.CreateTopic(t.Context(), int32(len(topic.leaders)), topic.replicas, topic.config, topic.name)
		must(t, err)
		for id, leader := range topic.leaders {
			must(t, kafka.MoveTopicPartition(topic.name, int32(id), leader))
		}
	}
	for id := range int32(3) {
		clitest.ProduceAged(t, client, "orders", id, 20, 48*time.Hour)
	}
	clitest.ProduceAged(t, client, topicToDelete, 0, 20, time.Hour)
	for i := range 6 {
		clitest.CommitOffsets(t, client, fmt.Sprint("group-", i), "orders", int64(3*i), 20, 12)
	}
	clitest.CommitOffsets(t, client, "group-1", topicToDelete, 19)
	_, err := admin.DeleteRecords(t.Context(), kadm.Offsets{"orders": {0: {Topic: "orders", At: 10}}})
	must(t, err)
}

func (s *simulation) dial(ctx context.Context, network, address string) (net.Conn, error) {
	_, port, _ := net.SplitHostPort(address)
	broker, _ := strconv.Atoi(port)
	broker -= firstPort
	time.Sleep(time.Duration(1+broker) * time.Millisecond) // so that broker 0 is the seed
	if s.isDead(broker) {
		return nil, &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
	}
	server, err := s.network.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	near, far := net.Pipe()
	go kafkatest.Relay(far, server, func(req kmsg.Request, forward func() kmsg.Response) kafkatest.Reply {
		if s.isDead(broker) {
			return kafkatest.Reply{}
		}
		normal := func() kmsg.Response { return completeResponse(req, forward) }
		if s.shouldInject(broker, req) {
			return s.fault.inject(s, normal)
		}
		return kafkatest.Reply{Response: normal()}
	})
	return near, nil
}

func (s *simulation) isDead(broker int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.dead[broker]
}

// shouldInject records a request, and reports whether the fault applies to it.
func (s *simulation) shouldInject(broker int, req kmsg.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := requestID{broker, kmsg.Key(req.Key()), 1}
	for slices.Contains(s.seen, now) {
		now.n++
	}
	s.seen = append(s.seen, now)
	if now == s.at {
		s.injected = true
		return true
	}
	inScope := s.fault.scope == wholeBroker || s.fault.scope == wholeAPI && now.api == s.at.api
	return s.injected && broker == s.at.broker && inScope
}

// completeResponse adds what kfake lacks: a quorum, forwarding to it, loggers, a failed disk, and a fenced broker.
func completeResponse(req kmsg.Request, forward func() kmsg.Response) kmsg.Response {
	if quorum, ok := req.ResponseKind().(*kmsg.DescribeQuorumResponse); ok {
		now := time.Now().UnixMilli()
		voters := []kmsg.DescribeQuorumResponseTopicPartitionReplicaState{
			{ReplicaID: 100, LastFetchTimestamp: now, LastCaughtUpTimestamp: now},
			{ReplicaID: 101, LastFetchTimestamp: now, LastCaughtUpTimestamp: now},
		}
		partitions := []kmsg.DescribeQuorumResponseTopicPartition{{LeaderID: 100, CurrentVoters: voters}}
		quorum.Topics = []kmsg.DescribeQuorumResponseTopic{{Partitions: partitions}}
		return quorum
	}
	if created, ok := req.ResponseKind().(*kmsg.CreateTopicsResponse); ok {
		created.Topics = []kmsg.CreateTopicsResponseTopic{{NumPartitions: 1, ReplicationFactor: 1}}
		return created
	}
	answer := forward()
	switch resp := answer.(type) {
	case *kmsg.ApiVersionsResponse:
		describeQuorum := kmsg.ApiVersionsResponseApiKey{ApiKey: kmsg.DescribeQuorum.Int16(), MaxVersion: 1}
		resp.ApiKeys = append(resp.ApiKeys, describeQuorum)
	case *kmsg.DescribeConfigsResponse:
		if len(resp.Resources) > 0 && resp.Resources[0].ResourceType == kmsg.ConfigResourceTypeBrokerLogger {
			resp.Resources[0].ErrorCode = 0
			resp.Resources[0].Configs = []kmsg.DescribeConfigsResponseResourceConfig{{Name: "root", Value: new("TRACE")}}
		}
	case *kmsg.DescribeLogDirsResponse:
		failed := kmsg.DescribeLogDirsResponseDir{Dir: "/failed", ErrorCode: kerr.KafkaStorageError.Code}
		resp.Dirs = append(resp.Dirs, failed)
	case *kmsg.DescribeClusterResponse:
		if req.(*kmsg.DescribeClusterRequest).IncludeFencedBrokers {
			resp.Brokers = append(resp.Brokers, kmsg.DescribeClusterResponseBroker{NodeID: 7, IsFenced: true})
		}
	}
	return answer
}
