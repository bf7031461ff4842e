package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
)

const defaultTimeout = 30 * time.Second

// checker is kafvet check with its rules compiled once, which is most of a run's work.
type checker struct {
	src     *source
	auditor *audit.Auditor

	mu             sync.Mutex
	resultsByInput map[string]*audit.Result
}

func newChecker(t *testing.T, args ...string) *checker {
	t.Helper()
	var in inputFlags
	cmd := &cobra.Command{}
	cmd.SetContext(t.Context())
	in.register(cmd)
	must(t, cmd.ParseFlags(append(args, "-b", simulationSeeds)))
	src, auditor, err := in.sourceAndAuditor(cmd, nil)
	must(t, err)
	src.stderr = nil
	return &checker{src: src, auditor: auditor, resultsByInput: map[string]*audit.Result{}}
}

func (c *checker) run(t *testing.T, f fault, at requestID) (*audit.Result, *simulation) {
	t.Helper()
	var docs []*cluster.Document
	s, took := simulate(t, f, at, func(ctx context.Context) { docs, _ = c.src.load(ctx) })
	if took > defaultTimeout {
		t.Errorf("%s: took %s", at, took)
	}
	key, err := json.Marshal(docs)
	must(t, err)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.resultsByInput[string(key)] == nil {
		c.resultsByInput[string(key)] = c.auditor.Check(t.Context(), docs)
	}
	return c.resultsByInput[string(key)], s
}

// timeDependent matches the output that a delay changes.
var timeDependent = regexp.MustCompile(`\d\d:\d\d:\d\d|"(seconds|value)": \d{4,}|over \d+ ?s`)

// topicID matches what each fake cluster draws at random.
var topicID = regexp.MustCompile(`"id": "[\w-]{22}"`)

func runSimulated(t *testing.T, f fault, at requestID, command string) (outcome, *simulation, time.Duration) {
	t.Helper()
	var got outcome
	s, took := simulate(t, f, at, func(ctx context.Context) {
		var stdout, stderr bytes.Buffer
		code := run(ctx, append(strings.Fields(command), "-b", simulationSeeds), nil, &stdout, &stderr)
		printed := topicID.ReplaceAllString(timeDependent.ReplaceAllString(stdout.String(), ""), "")
		got = outcome{Code: code, Stdout: printed, Stderr: stderr.String()}
	})
	return got, s, took
}

func TestLostBrokerCostsOnlyItsOwnShare(t *testing.T) {
	c := newChecker(t)
	for _, f := range []fault{dies, hangs} {
		// Broker 0 is the seed, and this is its first request after Metadata.
		for _, at := range []requestID{{0, kmsg.DescribeConfigs, 1}, {0, kmsg.Metadata, 1}, {1, kmsg.ApiVersions, 2}} {
			result, _ := c.run(t, f, at)
			got := checkRun{Result: *result}
			got.Finding(t, "unclean-election", "topic orders")
			got.Want(t, audit.Failed, "controller-quorum", "broker-missing")
			measured := func(g audit.Group) bool { return g.Status != "unknown" }
			blamesOtherBroker := func(e string) bool {
				return !strings.Contains(e, fmt.Sprint("broker ", at.broker)) && !strings.Contains(e, "offsets of topic")
			}
			anyMeasured := slices.ContainsFunc(got.Clusters[0].Groups, measured)
			if !anyMeasured || len(got.Errors) == 0 || slices.ContainsFunc(got.Errors, blamesOtherBroker) {
				t.Errorf("%s at %s: the groups are %v, and the errors %q", f.name, at, got.Clusters[0].Groups, got.Errors)
			}
		}
	}
}

func TestDeletedTopicLeavesItsGroups(t *testing.T) {
	const command = "lag --partitions --group group-1"
	clean, _, _ := runSimulated(t, fault{}, requestID{}, command)
	wantPhrases(t, clean.Stdout, topicToDelete)
	for n := 1; n < 8; n++ {
		got, _, _ := runSimulated(t, deletes, requestID{1, kmsg.ListOffsets, n}, command)
		if got.Code != 0 || strings.Contains(got.Stdout, topicToDelete) || !strings.Contains(got.Stdout, "orders") {
			t.Errorf("at request %d: %+v", n, got)
		}
	}
}

func TestThrottlingIsNamed(t *testing.T) {
	got, _, _ := runSimulated(t, throttles, requestID{2, kmsg.DescribeConfigs, 1}, "snapshot")
	wantPhrases(t, got.Stderr, "broker 2", "throttles this client")
}

func TestBrokerWithNoLogFoldersIsNoPass(t *testing.T) {
	empties := fault{"shows no folders", wholeAPI, false, alterReply(func(resp kmsg.Response) {
		resp.(*kmsg.DescribeLogDirsResponse).Dirs = nil
	})}
	got, _, _ := runSimulated(t, empties, requestID{1, kmsg.DescribeLogDirs, 1}, "check --verbose")
	wantPhrases(t, got.Stdout, "broker 1 at localhost:9001: it shows no log folders")
}

func TestZooKeepersControllerIsFollowed(t *testing.T) {
	var resigned atomic.Bool
	resigns := fault{"resigns", wholeBroker, true, alterReply(func(answer kmsg.Response) {
		switch resp := answer.(type) {
		case *kmsg.ApiVersionsResponse:
			resp.ApiKeys[len(resp.ApiKeys)-1].ApiKey = kmsg.LeaderAndISR.Int16() // in place of DescribeQuorum
		case *kmsg.MetadataResponse:
			if !resigned.Load() {
				resp.ControllerID = 0
			}
		case *kmsg.ListPartitionReassignmentsResponse:
			resigned.Store(true)
			resp.ErrorCode = kerr.NotController.Code
		}
	})}
	got, s, _ := runSimulated(t, resigns, requestID{0, kmsg.ApiVersions, 1}, "plan election")
	if got.Code != 0 || !resigned.Load() || !slices.Contains(s.seen, requestID{2, kmsg.ListPartitionReassignments, 1}) {
		t.Errorf("got %+v, after %v", got, s.seen)
	}
}
