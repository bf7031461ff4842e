package clioutput

import (
	"cmp"
	"iter"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/cluster"
)

var (
	statusLine = regexp.MustCompile(
		`(?:^|\s)(ClusterId|LeaderId|LeaderEpoch|MaxFollowerLagTimeMs|CurrentVoters):\s+(\S.*)$`)
	voterID = regexp.MustCompile(`(?:"id": ?|id=)(\d+)`)
	// The times are milliseconds since 1970 or, with --human-readable, "5 ms ago".
	replicaRow = regexp.MustCompile(`^(\d+)\s+(?:\S{22}\s+)?-?\d+\s+-?\d+\s+` +
		`-?\d+(?: ms ago)?\s+(-?\d+)( ms ago)?\s+(Leader|Follower|Observer)$`)
)

// neverCaughtUp is the lag of a voter that the leader has never seen caught up.
const neverCaughtUp = math.MaxInt64

// quorumOutput is what one call of describe --status or describe --replication prints.
type quorumOutput struct {
	line int // where it starts
	// labels are those of the status lines that have been read.
	labels    []string
	clusterID string
	leader    *int32
	voters    []int32
	// worstLag, in milliseconds, is all that --status says of how far voters are behind.
	worstLag *int64
	hasTable bool
	// hasObservers shows that no voter was cut off, because observers follow the voters in the table.
	hasObservers bool
	// caughtUp holds the time at which each voter was last caught up, or nil if it never was.
	caughtUp map[int32]*int64
}

// ClusterID returns the cluster's id, or "" if the output does not show it.
func (o *Output) ClusterID() (id string) {
	for _, q := range o.quorums {
		id = cmp.Or(id, q.clusterID)
	}
	return id
}

func (o *Output) readQuorumLine(number int, text string) bool {
	var q *quorumOutput
	if len(o.quorums) > 0 {
		q = o.quorums[len(o.quorums)-1]
	}
	if m := statusLine.FindStringSubmatch(text); m != nil {
		startsStatus := m[1] == "ClusterId" // Kafka prints it first
		if q == nil || q.hasTable || startsStatus || slices.Contains(q.labels, m[1]) {
			q = &quorumOutput{line: number}
			o.quorums = append(o.quorums, q)
		}
		q.applyStatus(m[1], m[2])
		return true
	}
	if replicaTitle.MatchString(text) {
		o.startTable(number)
		return true
	}
	m := replicaRow.FindStringSubmatch(text)
	if m != nil && m[4] == "Leader" && (q == nil || q.leader != nil) {
		q = o.startTable(number) // it was saved without its heading
	}
	first, _, _ := strings.Cut(strings.ReplaceAll(text, "\t", " "), " ")
	id, err := strconv.ParseInt(first, 10, 32)
	if q == nil || !q.hasTable || err != nil {
		return false
	}
	switch {
	case m == nil:
		o.addUnreadable(cluster.QuorumState, number, "the line is cut short")
	case m[4] == "Observer":
		q.hasObservers = true
	case slices.Contains(q.voters, int32(id)):
		o.addUnreadable(cluster.QuorumState, number, "the table already has a row for voter %d", id)
	default:
		q.addVoter(int32(id), m[2], m[3] != "", m[4] == "Leader")
	}
	return true
}

func (o *Output) startTable(line int) *quorumOutput {
	q := &quorumOutput{line: line, hasTable: true, caughtUp: map[int32]*int64{}}
	o.quorums = append(o.quorums, q)
	return q
}

func (q *quorumOutput) applyStatus(label, value string) {
	q.labels = append(q.labels, label)
	n, err := strconv.ParseInt(value, 10, 64)
	switch {
	case label == "ClusterId":
		q.clusterID = value
	case label == "LeaderId" && err == nil && n == int64(int32(n)):
		q.leader = new(int32(n))
	case label == "MaxFollowerLagTimeMs":
		if err != nil || n < 0 {
			n = neverCaughtUp
		}
		q.worstLag = &n
	case label == "CurrentVoters" && isWholeList(value):
		q.voters, _ = parseIDs(strings.Trim(value, "[]"))
		for _, m := range voterID.FindAllStringSubmatch(value, -1) {
			id, _ := parseIDs(m[1])
			q.voters = append(q.voters, id...)
		}
	}
}

// isWholeList reports whether a list in square brackets, which may nest, has not been cut short.
func isWholeList(text string) bool {
	return strings.HasSuffix(text, "]") && strings.Count(text, "[") == strings.Count(text, "]")
}

func (q *quorumOutput) addVoter(id int32, caughtUpAt string, isRelative, isLeader bool) {
	q.voters = append(q.voters, id)
	ms, _ := strconv.ParseInt(caughtUpAt, 10, 64) // the pattern admits only digits
	switch {
	case isRelative:
		q.caughtUp[id] = new(-ms)
	case ms >= 0:
		q.caughtUp[id] = &ms
	default:
		q.caughtUp[id] = nil
	}
	if isLeader {
		q.leader = &id
	}
}

// listsEveryVoter reports whether the output shows that it is not cut between two voters.
func (q *quorumOutput) listsEveryVoter() bool {
	return q.hasObservers || !q.hasTable && q.voters != nil
}

func (q *quorumOutput) isWhole() bool { return q.leader != nil && len(q.voters) > 0 }

// isExcerpt reports whether the output is lines that a script took from a status, as with grep. Several lines that
// include ClusterId or CurrentVoters look like a status that was cut short, so they are no excerpt.
func (q *quorumOutput) isExcerpt() bool {
	hasAnEnd := slices.Contains(q.labels, "ClusterId") || slices.Contains(q.labels, "CurrentVoters")
	return !q.hasTable && (len(q.labels) == 1 || !hasAnEnd)
}

// checkQuorum finds descriptions that are cut short. Beside a whole one, it allows excerpts.
func (o *Output) checkQuorum() {
	hasWhole := slices.ContainsFunc(o.quorums, (*quorumOutput).isWhole)
	for _, q := range o.quorums {
		if isAllowed := q.isWhole() || hasWhole && q.isExcerpt(); !isAllowed {
			o.addUnreadable(cluster.QuorumState, q.line, "the quorum's description is cut short")
		}
	}
}

// allQuorums yields each description of the quorum, with the output that holds it.
func allQuorums(outputs []*Output) iter.Seq2[*Output, *quorumOutput] {
	return func(yield func(*Output, *quorumOutput) bool) {
		for _, o := range outputs {
			for _, q := range o.quorums {
				if !yield(o, q) {
					return
				}
			}
		}
	}
}

// checkVoters finds a table that is cut between two rows. A whole table has a row for every running broker.
func (c *combiner) checkVoters() {
	if c.anyOutput(func(o *Output) bool { return slices.ContainsFunc(o.quorums, (*quorumOutput).listsEveryVoter) }) {
		return
	}
	for o, q := range allQuorums(c.outputs) {
		for _, node := range c.Nodes() {
			if q.hasTable && node.State == cluster.Up && !slices.Contains(q.voters, *node.ID) {
				reason := "the table is cut short: it lacks broker " + node.Name
				c.Gaps = append(c.Gaps, o.unreadableGap(cluster.QuorumState, q.line, reason))
				c.Quorum = nil
				c.Observed = slices.DeleteFunc(c.Observed, func(s cluster.Section) bool { return s == cluster.QuorumState })
				return
			}
		}
	}
}

// lags returns how many milliseconds each voter in the table is behind the leader.
func (q *quorumOutput) lags() map[int32]int64 {
	if q.leader == nil || q.caughtUp[*q.leader] == nil {
		return nil
	}
	now, lags := *q.caughtUp[*q.leader], map[int32]int64{}
	for id, at := range q.caughtUp {
		lags[id] = neverCaughtUp
		if at != nil {
			lags[id] = max(0, now-*at)
		}
	}
	return lags
}

// combineQuorum returns the quorum that --status and --replication show between them, or nil. Where they differ on a
// lag, the worst counts.
func combineQuorum(outputs []*Output) *cluster.Quorum {
	var (
		leader       *int32
		voters       []int32
		worstInTable int64
		// worstInStatus is -1 if no output has it.
		worstInStatus int64 = -1
	)
	lags := map[int32]int64{}
	for _, q := range allQuorums(outputs) {
		leader = cmp.Or(leader, q.leader)
		voters = append(voters, q.voters...)
		if q.worstLag != nil {
			worstInStatus = max(worstInStatus, *q.worstLag)
		}
		for id, lag := range q.lags() {
			lags[id], worstInTable = max(lags[id], lag), max(worstInTable, lag)
		}
	}
	if leader == nil || len(voters) == 0 {
		return nil
	}
	// The status gives the worst lag, but not whose it is. It is counted for each follower whose lag in the table comes
	// near it. If none does, it is counted for all of them.
	isNearStatus := func(lagInTable int64) bool { return lagInTable >= worstInStatus/2 }
	slices.Sort(voters)
	quorum := &cluster.Quorum{Leader: leader}
	for _, id := range slices.Compact(voters) {
		voter := cluster.Voter{ID: id}
		switch lag, inTable := lags[id]; {
		case id == *leader:
			voter.LagSeconds = new(int64)
		case lag == neverCaughtUp:
			voter.Silent = true
		case inTable && isNearStatus(worstInTable) && !isNearStatus(lag):
			voter.LagSeconds = new(lag / 1000)
		case (inTable || worstInStatus >= 0) && worstInStatus != neverCaughtUp:
			voter.LagSeconds = new(max(lag, worstInStatus) / 1000)
		}
		quorum.Voters = append(quorum.Voters, voter)
	}
	return quorum
}
