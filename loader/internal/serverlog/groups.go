package serverlog

import (
	"bytes"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// pollTimeout is the reason that the Java consumer gives for leaving when it was not polled in time.
const pollTimeout = "client reason: consumer poll timeout has expired"

func (r *reader) countGroupTimeout(group, member []byte, cause string) bool {
	if len(group) == 0 {
		return false
	}
	r.count(lineEvent{kind: groupTimeout, group: group, member: member, cause: cause})
	return true
}

// readClassicMember reads "M in group G has failed" and, from Kafka 3, "M has left group G through ...".
func (r *reader) readClassicMember(_, rest []byte) bool {
	if about, _, failed := bytes.Cut(rest, []byte(" has failed, removing it from the group")); failed {
		member, group := cut(about, " in group ")
		return r.countGroupTimeout(group, member, "session")
	}
	member, _ := cut(rest, ",")
	return contains(rest, pollTimeout) &&
		r.countGroupTimeout(between(rest, " has left group ", " through explicit "), member, "poll")
}

func (r *reader) readAbsentMembers(_, rest []byte) bool {
	return r.countGroupTimeout(between(rest, "", " removed dynamic members who haven't joined"), nil, "rebalance")
}

// readGroupMember reads "G] Member M ..." from Kafka 4's coordinator. It may also speak of a static,
// dynamic or Streams member.
func (r *reader) readGroupMember(_, rest []byte) bool {
	timeout := func(about []byte, cause string) bool {
		group, member := cut(about, "] ")
		if at := bytes.LastIndex(about, []byte("] Member ")); at >= 0 {
			group, member = about[:at], about[at:]
		}
		return r.countGroupTimeout(group, member, cause)
	}
	if about, why := cut(rest, " fenced from the group because "); contains(why, "session expired") {
		return timeout(about, "session")
	} else if why != nil {
		return timeout(about, "rebalance")
	}
	if about, why := cut(rest, " has left group through explicit "); contains(why, pollTimeout) {
		return timeout(about, "poll")
	}
	if about := between(rest, "", " left the consumer group"); about != nil {
		r.departed.add(about)
	}
	about := between(rest, "", " joins the consumer group")
	return about != nil && r.departed.remove(about) && timeout(about, "return")
}

// departedMembers remembers some of the members that have left KIP-848 groups. That protocol gives no reason for
// leaving. But a member keeps its id for as long as its consumer lives, so one that comes back had not closed.
type departedMembers [1 << 12]uint64

func (d *departedMembers) add(member []byte) {
	sum := xxhash.Sum64(member)
	d[sum%uint64(len(d))] = sum
}

func (d *departedMembers) remove(member []byte) bool {
	sum := xxhash.Sum64(member)
	slot := &d[sum%uint64(len(d))]
	if *slot != sum {
		return false
	}
	*slot = 0
	return true
}

var (
	joinsAndLeaves = []string{
		"Adding new member", "Adding new static member", "Removing member", "explicit `LeaveGroup`",
		"Group's selectedProtocol will change",
	}
	// followUps are the reasons that clients give for the extra rounds that cooperative and Streams groups take by design.
	followUps = []string{
		"need to revoke partitions", "followup rebalance", "probing rebalance", "rebalance enforced by user",
	}
)

func (r *reader) readRebalance(_, rest []byte) bool {
	group, rest := cut(rest, " in state ")
	_, reason := cut(rest, "(reason: ")
	if len(reason) == 0 {
		return false
	}
	switch {
	case slices.ContainsFunc(joinsAndLeaves, func(start string) bool { return hasPrefix(reason, start) }):
	case slices.ContainsFunc(followUps, func(phrase string) bool { return contains(reason, phrase) }):
	case contains(reason, " on pending sync request expiration"): // no other line at INFO reports this
		r.countGroupTimeout(group, nil, "rebalance")
	default:
		r.count(lineEvent{kind: groupRebalance, group: group})
	}
	return true
}
