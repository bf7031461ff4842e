// Package spell suggests what a mistyped name was meant to be.
package spell

import (
	"fmt"

	"github.com/agnivade/levenshtein"
)

// Closest returns the candidate with the smallest edit distance from name, or "" if that distance is over limit. The
// first candidate wins a tie.
func Closest(name string, candidates []string, limit int) string {
	best := ""
	for _, candidate := range candidates {
		if max(len(name)-len(candidate), len(candidate)-len(name)) > limit {
			continue
		}
		if distance := levenshtein.ComputeDistance(name, candidate); distance <= limit {
			best, limit = candidate, distance-1
		}
	}
	return best
}

// Hint returns a "did you mean" suffix for an error about name, or "" if no candidate is close.
func Hint(name string, candidates []string) string {
	if meant := Closest(name, candidates, 1+len(name)/3); meant != "" {
		return fmt.Sprintf("; did you mean %s?", meant)
	}
	return ""
}
