package state

import (
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

// Trend compares the first third of the lag samples with the last third, rounding a third up. Fewer than two samples
// have no trend.
func Trend(lags []int64) cluster.Trend {
	third := (len(lags) + 2) / 3
	switch early, late := lags[:third], lags[len(lags)-third:]; {
	case len(lags) < 2:
		return ""
	case slices.Min(late) > slices.Max(early):
		return cluster.Rising
	case slices.Max(late) < slices.Min(early):
		return cluster.Falling
	}
	return cluster.Steady
}
