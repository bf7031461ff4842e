package cluster

import (
	"fmt"
	"strings"
)

// Group is a consumer group, with the facts that [Document.Derive] computes from its partitions.
// A group that could not be read has only its name, and a gap.
type Group struct {
	Name string `json:"name"`
	// Type is classic, consumer (KIP-848) or streams. Saved output does not show it.
	Type    string     `json:"type,omitempty"`
	State   GroupState `json:"state,omitempty"`
	Members *int       `json:"members,omitempty"`
	// Incomplete means that some committed offsets or end offsets could not be read.
	// The group then has no Lag, and its other figures cover only the partitions that were read.
	Incomplete bool             `json:"incomplete,omitempty"`
	Partitions []GroupPartition `json:"partitions,omitzero"`
	Window     *GroupWindow     `json:"window,omitempty"`
	// Trend is how the lag changed over several saved listings. Those have no timestamps, and so give no Window.
	Trend Trend `json:"trend,omitempty"`

	// Lag is the sum over the partitions. It is also absent if nothing was ever committed.
	Lag *int64 `json:"lag,omitempty"`
	// Backlog is the lag, minus one for each partition in which the offset at the commit may be a transaction marker.
	Backlog int64 `json:"backlog"`
	// Assigned counts the partitions that have a member.
	Assigned int `json:"assigned,omitempty"`
	// Oldest measures seconds behind, Still seconds without a commit, and Lost records that were deleted unread.
	Oldest *Worst `json:"oldest,omitempty"`
	Still  *Worst `json:"still,omitempty"`
	Lost   *Worst `json:"lost,omitempty"`
	// MaybeStill and MaybeLost are like Still and Lost, but for offsets that may all be transaction markers.
	MaybeStill *Worst `json:"maybe_still,omitempty"`
	MaybeLost  *Worst `json:"maybe_lost,omitempty"`
	// PastEnd measures how many offsets a commit lies beyond the log's end.
	PastEnd *Worst `json:"past_end,omitempty"`
	// Uncommitted measures the records in a partition that has a member but has never had a commit.
	Uncommitted *Worst `json:"uncommitted,omitempty"`
	// RetentionUsed measures how close the oldest unread record is to deletion, by age or size, in percent.
	RetentionUsed *Worst `json:"retention_used,omitempty"`
	// UnknownRetention is a topic in which the group is behind, and whose retention is not known.
	UnknownRetention string `json:"unknown_retention,omitempty"`
}

// GroupState is a group's state in Kafka, reduced to values that apply to every type of group.
type GroupState string

// The states.
const (
	GroupStable      GroupState = "stable"
	GroupRebalancing GroupState = "rebalancing"
	GroupEmpty       GroupState = "empty"
)

// GroupWindow is what a group did while it was watched.
type GroupWindow struct {
	Seconds int64 `json:"seconds"`
	// LowestLag is the lowest lag in any sample.
	LowestLag int64 `json:"lowest_lag"`
	// Rebalancing means that the group was rebalancing in every sample.
	Rebalancing bool  `json:"rebalancing,omitempty"`
	Rates       Rates `json:"rates"`
}

// Rates say how fast the committed and end offsets advanced, in offsets per second, and what that did to the lag.
type Rates struct {
	Consumed float64 `json:"consumed_per_second"`
	Produced float64 `json:"produced_per_second"`
	Trend    Trend   `json:"trend,omitempty"`
}

// Trend says how a lag changed, ignoring its normal rise and fall between two commits.
type Trend string

// The trends.
const (
	Rising  Trend = "rising"
	Falling Trend = "falling"
	Steady  Trend = "steady"
)

// GroupPartition is a group's position in one partition.
type GroupPartition struct {
	Topic string `json:"topic"`
	ID    int32  `json:"id"`
	// Member is the client id and host of the member that it is assigned to.
	Member    string `json:"member,omitempty"`
	Committed *int64 `json:"committed,omitempty"`
	Start     *int64 `json:"start,omitempty"`
	End       *int64 `json:"end,omitempty"`
	// OpenTransaction is the offset at which an open transaction holds up read_committed consumers.
	OpenTransaction *int64 `json:"open_transaction,omitempty"`
	// MaxMarkers is how many of the offsets from the commit on may be transaction markers, which consumers never
	// receive. OnlyMarkers means that everything the group could read is a marker.
	MaxMarkers  int64 `json:"max_markers,omitempty"`
	OnlyMarkers bool  `json:"only_markers,omitempty"`
	// Seconds is the age of the oldest unread record, rounded down.
	Seconds *int64 `json:"seconds,omitempty"`
	// StillSeconds is how long the commit was seen not to move, although there was a member and something to read.
	StillSeconds int64  `json:"still_seconds,omitempty"`
	Rates        *Rates `json:"rates,omitempty"`
	// Trend is as [Group.Trend].
	Trend Trend `json:"trend,omitempty"`

	// Lag is the end offset minus the committed offset, and is never negative.
	Lag *int64 `json:"lag,omitempty"`
}

// Worst is the partition with the highest value of some figure.
type Worst struct {
	Value     int64  `json:"value"`
	Partition string `json:"partition"`
	Member    string `json:"member,omitempty"`
	// Partitions counts the partitions that have the figure.
	// For a standstill or the retention used, it counts only those that share the highest value.
	Partitions int `json:"partitions"`
	// End is the partition's end offset. It is set only for [Group.PastEnd].
	End *int64 `json:"end,omitempty"`
	// HeldAt is the offset at which an open transaction begins, if the group has read everything before it.
	HeldAt *int64 `json:"held_at,omitempty"`
}

// The keys of a group's gaps. Each names a figure that the input does not give.
const (
	SecondsKey = "seconds"
	StartKey   = "start"
	MembersKey = "members"
)

// Resource names the group.
func (g *Group) Resource() Resource { return Resource{KindGroup, g.Name} }

// MemberName formats a member for [GroupPartition.Member]. It takes the host as Kafka writes it, with a leading slash.
func MemberName(clientID, host string) string { return clientID + "@" + strings.TrimPrefix(host, "/") }

// Name returns the partition as Kafka writes it.
func (p *GroupPartition) Name() string { return fmt.Sprintf("%s-%d", p.Topic, p.ID) }

// Behind returns the lag, and false if the commit or the end is not known.
func (p *GroupPartition) Behind() (int64, bool) {
	if p.Committed == nil || p.End == nil {
		return 0, false
	}
	return max(0, *p.End-*p.Committed), true
}

// Backlog returns the lag, minus one if the offset at the commit may be a transaction marker.
func (p *GroupPartition) Backlog() int64 {
	lag, _ := p.Behind()
	return max(0, lag-min(1, p.MaxMarkers))
}

// Readable returns how much of the lag lies before any open transaction.
func (p *GroupPartition) Readable() int64 {
	lag, _ := p.Behind()
	if lag > 0 && p.OpenTransaction != nil {
		return max(0, *p.OpenTransaction-*p.Committed)
	}
	return lag
}
