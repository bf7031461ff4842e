package cluster

import "testing"

func TestDeriveGroup(t *testing.T) {
	type partitions = []GroupPartition
	worst := func(value int64, partition string, count int) *Worst {
		return &Worst{Value: value, Partition: partition, Partitions: count}
	}
	for _, c := range []struct {
		name       string
		partitions partitions
		want       Group
	}{
		{
			"nothing committed", partitions{{End: new(int64(9)), Member: "a@h"}},
			Group{Assigned: 1, Uncommitted: &Worst{Value: 9, Partition: "t-0", Member: "a@h", Partitions: 1}},
		},
		{
			"lags add up, and none is negative",
			partitions{
				{Committed: new(int64(2)), End: new(int64(9))},
				{Committed: new(int64(0)), End: new(int64(3))},
				{Committed: new(int64(8)), End: new(int64(5))},
			},
			Group{
				Lag: new(int64(10)), Backlog: 10,
				PastEnd: &Worst{Value: 3, Partition: "t-2", Partitions: 1, End: new(int64(5))},
			},
		},
		{
			"an incomplete group has no lag",
			partitions{{Committed: new(int64(2)), End: new(int64(9))}}, Group{Incomplete: true, Backlog: 7},
		},
		{
			"a trailing marker is no backlog",
			partitions{{Committed: new(int64(8)), End: new(int64(9)), MaxMarkers: 1, OnlyMarkers: true, StillSeconds: 60}},
			Group{Lag: new(int64(1))},
		},
		{
			"the oldest record",
			partitions{
				{Committed: new(int64(0)), End: new(int64(1)), Seconds: new(int64(5))},
				{Committed: new(int64(0)), End: new(int64(1)), Seconds: new(int64(50))},
			},
			Group{Lag: new(int64(2)), Backlog: 2, Oldest: worst(50, "t-1", 2)},
		},
		{
			"only the longest standstills count",
			partitions{
				{Committed: new(int64(0)), End: new(int64(1)), StillSeconds: 5},
				{Committed: new(int64(0)), End: new(int64(1)), StillSeconds: 60},
				{Committed: new(int64(0)), End: new(int64(1)), StillSeconds: 60},
				{Committed: new(int64(0)), End: new(int64(1)), StillSeconds: 9},
			},
			Group{Lag: new(int64(4)), Backlog: 4, Still: worst(60, "t-1", 2)},
		},
		{
			"a standstill before what may be markers",
			partitions{{Committed: new(int64(0)), End: new(int64(2)), MaxMarkers: 2, StillSeconds: 60}},
			Group{Lag: new(int64(2)), Backlog: 1, MaybeStill: worst(60, "t-0", 1)},
		},
		{
			"held by an open transaction, which is no standstill",
			partitions{{
				Committed: new(int64(4)), End: new(int64(9)), OpenTransaction: new(int64(4)),
				Seconds: new(int64(70)), StillSeconds: 60,
			}},
			Group{
				Lag: new(int64(5)), Backlog: 5,
				Oldest: &Worst{Value: 70, Partition: "t-0", Partitions: 1, HeldAt: new(int64(4))},
			},
		},
		{
			"records deleted unread",
			partitions{
				{Committed: new(int64(2)), Start: new(int64(7)), End: new(int64(7))},
				{Committed: new(int64(7)), Start: new(int64(7)), End: new(int64(7))},
				{Committed: new(int64(6)), Start: new(int64(7)), End: new(int64(7)), MaxMarkers: 1},
			},
			Group{Lag: new(int64(6)), Backlog: 5, Lost: worst(5, "t-0", 1), MaybeLost: worst(1, "t-2", 1)},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			for i := range c.partitions {
				c.partitions[i].Topic, c.partitions[i].ID = "t", int32(i)
			}
			// A snapshot may hold stale figures like these, and Derive must replace them.
			doc := Document{Groups: []Group{{
				Partitions: c.partitions, Incomplete: c.want.Incomplete, Lag: new(int64(99)), Backlog: 99, Lost: worst(99, "", 1),
			}}}
			doc.Derive()
			got := doc.Groups[0]
			got.Partitions = nil
			wantEqual(t, got, c.want)
		})
	}
}

func TestMemberName(t *testing.T) {
	wantEqual(t, MemberName("billing-1", "/10.0.0.7"), "billing-1@10.0.0.7")
}
