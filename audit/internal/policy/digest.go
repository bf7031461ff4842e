package policy

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

// Digest identifies the policies, their data and a config.
// It depends only on their text, so it is the same wherever the files are kept.
func (s *Set) Digest(config []byte) string {
	var sums []string
	for _, text := range s.texts {
		sums = append(sums, fmt.Sprintf("%x", sha256.Sum256([]byte(text))))
	}
	slices.Sort(sums)
	return fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Appendf(nil, "%q %#v %q", sums, s.data, config)))
}
