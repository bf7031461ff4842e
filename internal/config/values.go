package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gobwas/glob"
	"go.yaml.in/yaml/v3"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/internal/spell"
)

// The values that must be one of a few words.
type (
	// Profile is a [cluster.Profile].
	Profile string
	// TierName is a [cluster.Tier].
	TierName string
	// Platform is one of [cluster.Platforms].
	Platform string
	// Severity is error, warning or info.
	Severity string
)

// UnmarshalText accepts the profiles.
func (p *Profile) UnmarshalText(text []byte) error {
	return oneOf(p, text, string(cluster.Production), string(cluster.Development))
}

// UnmarshalText accepts the tiers.
func (t *TierName) UnmarshalText(text []byte) error {
	return oneOf(t, text, string(cluster.Critical), string(cluster.Standard), string(cluster.BestEffort))
}

// UnmarshalText accepts the platforms.
func (p *Platform) UnmarshalText(text []byte) error { return oneOf(p, text, cluster.Platforms()...) }

// UnmarshalText accepts the severities.
func (s *Severity) UnmarshalText(text []byte) error {
	return oneOf(s, text, "error", "warning", "info")
}

func oneOf[T ~string](into *T, text []byte, words ...string) error {
	if !slices.Contains(words, string(text)) {
		return fmt.Errorf("%q is not one of %s%s", text, strings.Join(words, ", "), spell.Hint(string(text), words))
	}
	*into = T(text)
	return nil
}

// KafkaVersion is X.Y or X.Y.Z.
type KafkaVersion string

// UnmarshalText accepts what the catalogue does.
func (v *KafkaVersion) UnmarshalText(text []byte) error {
	*v = KafkaVersion(text)
	_, err := catalog.ParseVersion(string(text))
	return err
}

// Glob is a pattern in which * crosses dots. The zero Glob matches everything.
type Glob struct{ pattern *glob.Pattern }

// UnmarshalText compiles the pattern.
func (g *Glob) UnmarshalText(text []byte) (err error) {
	const limit = 64 << 10 // the library parses nested braces recursively
	if len(text) > limit {
		return errors.New("the pattern is over the limit of 64 KiB")
	}
	if g.pattern, err = glob.Compile(string(text)); err != nil {
		return fmt.Errorf("%q is not a valid pattern: %w", text, err)
	}
	return nil
}

// Match reports whether the whole of a name fits the pattern.
func (g Glob) Match(name string) bool { return g.pattern == nil || g.pattern.Match(name) }

func (g Glob) String() string {
	if g.pattern == nil {
		return "*"
	}
	return g.pattern.String()
}

// Date is a day. The zero Date never passes.
type Date struct{ start time.Time }

// UnmarshalText accepts YYYY-MM-DD.
func (d *Date) UnmarshalText(text []byte) (err error) {
	if d.start, err = time.Parse(time.DateOnly, string(text)); err != nil {
		return fmt.Errorf("%q is not a date such as 2027-06-30", text)
	}
	return nil
}

// Passed reports whether the day has ended, in UTC, by now.
func (d Date) Passed(now time.Time) bool {
	return !d.start.IsZero() && !now.Before(d.start.AddDate(0, 0, 1))
}

func (d Date) String() string {
	if d.start.IsZero() {
		return ""
	}
	return d.start.Format(time.DateOnly)
}

// Param is the value of a rule's parameter, whose type only the rule knows.
type Param struct {
	*yaml.Node
	File string
}
