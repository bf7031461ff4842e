package live

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/kafvet/kafvet/cluster"
)

// The search runs against a log with known timestamps. An age must never be too high, and must reach agePrecision with
// a few groups on one partition.
func TestAgesAreFound(t *testing.T) {
	const now = int64(1_800_000_000_000)
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var times []int64
		for range 30 {
			burst := now - int64(math.Pow(10, 2+8*random.Float64()))
			times = append(times, slices.Repeat([]int64{burst}, 1+random.IntN(20))...)
		}
		slices.Sort(times)
		var ages []*ageSearch
		for range 1 + random.IntN(5) {
			ages = append(ages, &ageSearch{offset: random.Int64N(int64(len(times))), high: math.Inf(1)})
		}
		for range maxWaves {
			for _, probe := range nextProbes(ages) {
				asked, first := timestampOf(probe, now), listedOffset{offset: -1}
				if at, _ := slices.BinarySearch(times, asked); at < len(times) {
					first = listedOffset{offset: int64(at), timestamp: times[at]}
				}
				for _, a := range ages {
					a.narrow(now, asked, first)
				}
			}
		}
		for _, a := range ages {
			if want := float64(now - times[a.offset]); a.low > want || !a.isSettled() || a.high < want {
				t.Fatalf("a record of %.0f ms is put between %.0f and %.0f, among %d groups", want, a.low, a.high, len(ages))
			}
		}
	}
}

func TestStandstillStartsWithTheFirstRecord(t *testing.T) {
	type seen struct {
		state          cluster.GroupState
		member         string
		committed, end int64
	}
	stable := func(committed, end int64) seen { return seen{cluster.GroupStable, "app", committed, end} }
	for name, c := range map[string]struct {
		scans []seen // a minute apart, where one offset may be a marker
		want  int64
	}{
		"stuck":                   {[]seen{stable(5, 9), stable(5, 9), stable(5, 9)}, 120},
		"stuck half way":          {[]seen{stable(1, 9), stable(5, 9), stable(5, 9)}, 60},
		"idle":                    {[]seen{stable(5, 5), stable(5, 5), stable(5, 5)}, 0},
		"a marker, then a record": {[]seen{stable(5, 6), stable(5, 6), stable(5, 8)}, 0},
		"just started":            {[]seen{{cluster.GroupEmpty, "", 5, 9}, {cluster.GroupEmpty, "", 5, 9}, stable(5, 9)}, 0},
		"evicted and back":        {[]seen{stable(5, 9), {cluster.GroupRebalancing, "", 5, 9}, stable(5, 9)}, 120},
		"never assigned":          {[]seen{{cluster.GroupRebalancing, "", 5, 9}, {cluster.GroupRebalancing, "", 5, 9}}, 0},
	} {
		histories, at := map[string]*groupHistory{}, time.Now()
		var group *cluster.Group
		for _, s := range c.scans {
			at = at.Add(time.Minute)
			p := cluster.GroupPartition{Member: s.member, Committed: &s.committed, End: &s.end, MaxMarkers: 1}
			group = &cluster.Group{State: s.state, Partitions: []cluster.GroupPartition{p}}
			(&groupScan{at: at, groups: map[string]*cluster.Group{"g": group}}).addToHistories(histories, nil)
		}
		histories["g"].applyWindow(group, at)
		if group.Partitions[0].StillSeconds != c.want {
			t.Errorf("%s: still for %d s, want %d", name, group.Partitions[0].StillSeconds, c.want)
		}
	}
}

func TestSawtoothLagIsNotATrend(t *testing.T) {
	for want, lags := range map[cluster.Trend][]int64{
		cluster.Steady:  {10, 90, 170, 250, 20, 100, 180, 260, 30, 110, 190},
		cluster.Rising:  {10, 90, 170, 150, 230, 310, 290, 370, 450, 430, 510},
		cluster.Falling: {900, 950, 700, 750, 500, 550, 300, 350, 100, 150, 0},
		"":              {5},
	} {
		if got := ratesOf(1, 1, lags).Trend; got != want {
			t.Errorf("%v is %q, want %q", lags, got, want)
		}
	}
}
