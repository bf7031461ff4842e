package live

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/sections"
)

// unknowableError is the reason for a gap that does not count as a failure.
type unknowableError string

func (u unknowableError) Error() string { return string(u) }

func isUnknowable(err error) bool {
	_, ok := errors.AsType[unknowableError](err)
	return ok
}

// recordGap is the only place where a gap is added. It ignores duplicates.
func (r *reader) recordGap(gap cluster.Gap) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.recordedGaps[gap] {
		r.recordedGaps[gap] = true
		r.Gaps = append(r.Gaps, gap)
	}
}

// fail records that all or part of a section could not be read, and returns the gap's reason.
func (r *reader) fail(section cluster.Section, what string, err error) string {
	return r.failAt(cluster.Gap{Section: section}, what, err)
}

// failAt is like fail, but takes a gap that names the section, resource or key.
func (r *reader) failAt(gap cluster.Gap, what string, err error) string {
	gap.Cause = cluster.Unreadable
	gap.Reason = fmt.Sprintf("cannot read %s: %s", what, r.pool.explain(err))
	switch {
	case isUnknowable(err):
		gap.Cause = cluster.Unknowable
	case gap.Resource == cluster.Resource{} && r.isWithheld(gap.Section, err):
		gap.Cause = cluster.Unknowable
		gap.Reason = "the cluster does not show its " + strings.ReplaceAll(string(gap.Section), "_", " ")
	case isDenial(err): // all the reads that lack the same ACL give the same reason
		gap.Reason = err.Error()
	}
	r.recordGap(gap)
	return gap.Reason
}

// failAll records that nothing could be read.
func (r *reader) failAll(reason string) {
	readByDefault := func(s sections.Section) bool { return s.Live != sections.NotByDefault && !s.Extra }
	for _, section := range sections.Where(readByDefault) {
		if r.wants(section) {
			r.recordGap(cluster.Gap{Section: section, Cause: cluster.Unreadable, Reason: reason})
		}
	}
}

// recordUnknowable records that the cluster does not show a section, which is not a failure.
func (r *reader) recordUnknowable(section cluster.Section, reason string) {
	r.recordGap(cluster.Gap{Section: section, Cause: cluster.Unknowable, Reason: reason})
}

// requireAPI reports whether the cluster has an API, and records a gap if not.
func (r *reader) requireAPI(key kmsg.Key, section cluster.Section) bool {
	if !r.supports(key, 0) {
		r.recordUnknowable(section, "the cluster does not offer "+key.Name())
	}
	return r.supports(key, 0)
}

// markObserved records that a section was read, at least in part.
func (r *reader) markObserved(section cluster.Section) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.Observed, section) {
		r.Observed = append(r.Observed, section)
	}
}
