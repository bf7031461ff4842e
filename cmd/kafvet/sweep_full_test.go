//go:build e2e

package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/audit"
)

// The full sweeps are slow. They are not in e2e because they run the command in process, on a fake clock.

// sampleRequests returns the requests of a clean run in a fixed order. It keeps a broker's first five of each API and
// then every tenth, because the search for record ages sends many ListOffsets.
func (s *simulation) sampleRequests() []requestID {
	all := slices.DeleteFunc(slices.Clone(s.seen), func(m requestID) bool { return m.n > 5 && m.n%10 != 0 })
	slices.SortFunc(all, func(a, b requestID) int { return strings.Compare(a.String(), b.String()) })
	return all
}

// verdicts lists a result's findings and unknowns, except those about the topic that a fault deletes.
func verdicts(result *audit.Result) (lines []string) {
	for _, f := range result.Findings {
		lines = append(lines, fmt.Sprint(f.Rule, " fails for ", f.Resource))
	}
	for _, u := range result.Unknown {
		lines = append(lines, fmt.Sprint(u.Rule, " is unknown for ", u.Resource))
	}
	slices.Sort(lines)
	return slices.DeleteFunc(slices.Compact(lines), func(line string) bool {
		return strings.HasSuffix(line, topicToDelete)
	})
}

// wantCorrectOrExit2 checks for the correct findings or exit 2. In both cases, a rule that should fail must not pass.
func wantCorrectOrExit2(t *testing.T, f fault, at requestID, correct, got *audit.Result) {
	t.Helper()
	diff := cmp.Diff(verdicts(correct), verdicts(got))
	hasErrors := len(got.Errors) > 0
	if diff != "" && !hasErrors || f.harmless && hasErrors {
		t.Errorf("%s: the errors are %q, and (-right +got):\n%s", at, got.Errors, diff)
	}
	for i, o := range got.Outcomes {
		if correct.Outcomes[i].Status == audit.Failed && o.Status != audit.Failed && o.Status != audit.Undecided {
			t.Errorf("%s: %s failed, and is now %s", at, o.ID, o.Status)
		}
	}
}

// Every fault, at every request of a check.
func TestSweep(t *testing.T) {
	c := newChecker(t, "--probe-controller")
	clean, s := c.run(t, fault{}, requestID{})
	checkRun{Result: *clean}.Want(t, audit.Failed, "min-isr", "replication-factor", "unclean-election",
		"controller-quorum", "broker-missing", "consumer-data-loss")
	if len(clean.Errors) > 0 || len(s.sampleRequests()) < 50 {
		t.Fatalf("the clean run has the errors %q, after %d requests", clean.Errors, len(s.sampleRequests()))
	}
	afterDelete, _ := c.run(t, deletes, requestID{0, kmsg.ApiVersions, 1})
	for _, f := range faults {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			injected, failed := 0, 0
			for _, at := range s.sampleRequests() {
				got, sim := c.run(t, f, at)
				if sim.injected {
					injected++
				}
				if len(got.Errors) > 0 {
					failed++
				}
				if f.name == deletes.name && slices.Equal(verdicts(afterDelete), verdicts(got)) {
					wantCorrectOrExit2(t, f, at, afterDelete, got)
				} else {
					wantCorrectOrExit2(t, f, at, clean, got)
				}
			}
			t.Logf("struck %d times, of which %d ended in exit 2", injected, failed)
			if injected < len(s.sampleRequests()) || !f.harmless && failed == 0 {
				t.Errorf("of %d requests it struck %d, and broke %d runs", len(s.sampleRequests()), injected, failed)
			}
		})
	}
}

// Every fault, at one request of each of the other commands.
func TestSweepOfCommands(t *testing.T) {
	for command, limit := range map[string]time.Duration{
		"gate --stop 2": defaultTimeout, "plan restart": defaultTimeout, "plan election": defaultTimeout,
		"plan reorder": defaultTimeout, "snapshot": defaultTimeout, "lag": defaultTimeout, "leaders": defaultTimeout,
		// Each end of a window has the timeout too.
		"lag --sample 5s": 3*defaultTimeout + 5*time.Second, "leaders --sample 5s": 3*defaultTimeout + 5*time.Second,
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			clean, s, _ := runSimulated(t, fault{}, requestID{}, command)
			if clean.Code == 2 {
				t.Fatalf("the clean run: %s", clean.Stderr)
			}
			random, requests := rand.New(rand.NewPCG(1, uint64(len(command)))), s.sampleRequests()
			for _, f := range faults {
				at := requests[random.IntN(len(requests))]
				got, _, took := runSimulated(t, f, at, command)
				switch {
				case took > limit:
					t.Errorf("%s at %s: took %s", f.name, at, took)
				case got.Code == 2 && !f.harmless:
					wantPhrases(t, got.Stderr, "kafvet: cannot ")
				case got.Code != clean.Code:
					t.Errorf("%s at %s: exit %d, want %d: %s", f.name, at, got.Code, clean.Code, got.Stderr)
				case got.Stdout != clean.Stdout && f.name != deletes.name && clean.Code == 0: // a refusal may have more reasons
					t.Errorf("%s at %s (-clean +got):\n%s", f.name, at, cmp.Diff(clean.Stdout, got.Stdout))
				}
			}
		})
	}
}
