// Package live reads a running cluster. It sends no request that changes or creates anything. It asks about topics
// and groups in batches, so the number of requests depends mostly on the number of brokers.
package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/internal/interrupt"
	"github.com/kafvet/kafvet/loader/internal/access"
	"github.com/kafvet/kafvet/loader/internal/state"
)

// Options say what to read.
type Options struct {
	Bootstrap           string
	BootstrapController string
	ProbeController     bool
	// CommandConfig is the path of a client.properties. ControllerConfig is a second one, for controllers
	// that need different settings.
	CommandConfig, ControllerConfig string
	Timeout                         time.Duration
	// Fallbacks are more brokers to try, in case those in Bootstrap are down.
	Fallbacks []string
	// Patience, if set, is how long a broker or the quorum gets to show that it is alive.
	Patience time.Duration
	// Sample, if set, is how long to watch the traffic. That happens last, and does not count towards Timeout.
	Sample time.Duration
	// Version, if set, is the release to assume when the brokers' APIs match no release exactly.
	Version catalog.Version
	// Platform, if set, overrides the detected platform.
	Platform string
	// Skip lists sections that no one needs. Nodes, topics, partitions and the quorum cannot be skipped.
	Skip []cluster.Section
	// WantsGroup, if set, picks the groups to read.
	WantsGroup func(name string) bool
	// Progress is told what is being read.
	Progress func(string)
}

type reader struct {
	Options
	pool         *pool
	controllers  *pool
	apis         *kversion.Versions
	release      *catalog.Release
	singleBroker bool // if so, a request need not leave time for other brokers

	statedRelease string // Options.Version, if it was used
	featuresEpoch int64

	voters []kmsg.DescribeClusterResponseBroker // from DescribeQuorum, which has no addresses before Kafka 3.9

	// Reads run concurrently, and each fills its own fields. They share Observed, Gaps, Logging and the
	// fields below, which mu guards.
	state.Cluster
	mu           sync.Mutex
	recordedGaps map[cluster.Gap]bool
	seeds        []string         // broker addresses, in the order to try for requests that any broker can answer
	hung         map[string]error // the timeout error of each broker that has hung, by address
}

// Read reads a cluster within the timeout, and then takes the sample, if one is wanted. A failure becomes a gap in the
// result, even a failure to connect.
func Read(ctx context.Context, opts Options) *state.Cluster {
	r := &reader{Options: opts, recordedGaps: map[cluster.Gap]bool{}, hung: map[string]error{}}
	r.Kafka.BootstrapServer, r.Kafka.CommandConfig = opts.Bootstrap, opts.CommandConfig
	if err := r.configure(ctx); err != nil {
		r.failAll(err.Error())
		return &r.Cluster
	}
	defer r.pool.close()
	defer r.controllers.close()
	if r.read(ctx) && opts.Sample > 0 {
		r.sample(ctx)
	}
	return &r.Cluster
}

func (r *reader) configure(ctx context.Context) error {
	read := func(path string) (*access.Config, error) {
		return interrupt.Wait(ctx, func() (*access.Config, error) { return access.Read(path) }) // it may be a pipe
	}
	brokers, err := read(r.CommandConfig)
	controllers := brokers
	if err == nil && r.ControllerConfig != "" {
		controllers, err = read(r.ControllerConfig)
	}
	if err != nil {
		return err
	}
	if r.Bootstrap == "" && brokers != nil {
		r.Bootstrap = brokers.Bootstrap
		r.Kafka.BootstrapServer = brokers.Bootstrap
	}
	if r.Bootstrap == "" {
		return errors.New(r.CommandConfig + " has no bootstrap.servers, and no other address is given")
	}
	r.pool, r.controllers = newPool(ctx, r.Timeout, brokers), newPool(ctx, r.Timeout, controllers)
	return nil
}

func (r *reader) wants(section cluster.Section) bool { return !slices.Contains(r.Skip, section) }

// read reads everything but the sample, and reports whether the cluster answered.
func (r *reader) read(ctx context.Context) bool {
	// Stop a little early, to leave time to report what went wrong.
	ctx, cancel := context.WithTimeout(ctx, r.Timeout-min(r.Timeout/10, 500*time.Millisecond))
	defer cancel()
	r.Progress("connecting to " + r.Bootstrap)
	metadata, err := r.connect(ctx)
	if err != nil {
		r.failAll("cannot read the cluster at " + err.Error())
		return false
	}
	r.applyMetadata(metadata)
	r.detectPlatform(metadata)
	r.Progress(fmt.Sprintf("reading the cluster (brokers: %d, topics: %d)", len(metadata.Brokers), len(r.Topics)))
	r.readDetails(ctx)
	r.LearnDefaults()
	r.detectPlatformByConfig()
	return true
}

func (r *reader) readDetails(ctx context.Context) {
	var moves *kmsg.ListPartitionReassignmentsResponse
	var wg sync.WaitGroup
	listed := slices.DeleteFunc(r.Nodes(), func(n *state.Node) bool { return n.State != cluster.Up })
	reports := make([]brokerReport, len(listed))
	for i, broker := range listed {
		wg.Go(func() { reports[i] = r.readBroker(ctx, broker) })
	}
	controller := r.controllerAddress()
	if r.wants(cluster.Reassignments) {
		wg.Go(func() { moves = r.readReassignments(ctx, controller) })
	}
	wg.Go(func() { r.readTopicConfigs(ctx) })
	if r.wants(cluster.ACLs) {
		wg.Go(func() { r.readACLs(ctx) })
	}
	if r.wants(cluster.SCRAMUsers) {
		wg.Go(func() { r.readSCRAMUsers(ctx) })
	}
	if r.wants(cluster.Quotas) {
		wg.Go(func() { r.readQuotas(ctx) })
	}
	r.readKRaftNodes(ctx)
	r.readControllers(ctx)
	wg.Wait()

	r.applyReassignments(moves)
	r.blameQuorum()
	for i, broker := range listed {
		r.applyReport(broker, reports[i])
	}
	r.addMigrationControllers()
	r.findHiddenTopics(ctx, listed, reports)
	if r.wants(cluster.OfflineLogs) {
		r.readRecovery(ctx)
	}
	// Groups come last, because by now it is known which brokers answer and which topics were deleted.
	if r.wants(cluster.Groups) {
		r.readGroups(ctx)
	}
}
