package sniff

import (
	"regexp"
	"sync"
)

// lazyRegexp compiles a pattern on first use. Patterns with counted repeats are too costly to compile
// at every start-up.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
