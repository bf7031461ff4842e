package config

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"time"
	_ "time/tzdata" // a static binary may run where there is none on disk

	"github.com/kafvet/kafvet/internal/spell"
)

// override sets some of a rule's limits for some groups, at some times. The rule itself applies it.
type override struct {
	Line     int              `yaml:"-"`
	Groups   []Glob           `yaml:"groups"`
	Hours    hours            `yaml:"hours"`
	Days     []weekday        `yaml:"days"`
	Timezone timeZone         `yaml:"timezone"`
	Limits   map[string]Param `yaml:",inline"`
}

type (
	hours    string
	weekday  string
	timeZone string
)

var hoursPattern = regexp.MustCompile(`^((?:[01]\d|2[0-3]):[0-5]\d)-((?:[01]\d|2[0-3]):[0-5]\d|24:00)$`)

func (h *hours) UnmarshalText(text []byte) error {
	if m := hoursPattern.FindStringSubmatch(string(text)); m == nil || m[1] == m[2] {
		return fmt.Errorf("%q is not a span of the day such as 01:00-05:30 or 22:00-06:00", text)
	}
	*h = hours(text)
	return nil
}

func (w *weekday) UnmarshalText(text []byte) error {
	return oneOf(w, text, "mon", "tue", "wed", "thu", "fri", "sat", "sun")
}

// UnmarshalText rejects Local, which would make a verdict depend on the machine.
func (z *timeZone) UnmarshalText(text []byte) error {
	*z = timeZone(text)
	if _, err := time.LoadLocation(string(text)); err != nil || *z == "" || *z == "Local" {
		return fmt.Errorf("%q is not a time zone such as Europe/Berlin or UTC", text)
	}
	return nil
}

// CheckOverrides returns an error if one of a rule's overrides cannot be applied as written. Limits are the names of
// the parameters that an override may set.
func CheckOverrides(list Param, limits []string) error {
	f := &File{Path: list.File}
	var overrides []override
	if err := f.decode(list.Node, reflect.ValueOf(&overrides).Elem(), "overrides"); err != nil {
		return err
	}
	for _, o := range overrides {
		for _, name := range slices.Sorted(maps.Keys(o.Limits)) {
			node, value := o.Limits[name], -1.0
			if !slices.Contains(limits, name) {
				hint := spell.Hint(name, append(limits, "groups", "hours", "days", "timezone"))
				return f.Errorf(node.Line, "unknown key %q in an override%s", name, hint)
			}
			if node.Decode(&value) != nil || !(value >= 0) { // this form rejects NaN too
				return f.Errorf(node.Line, "%s must be a number, and not below zero", name)
			}
		}
		switch timed := o.Hours != "" || o.Days != nil; {
		case len(o.Limits) == 0:
			return f.Errorf(o.Line, "an override must set one of %v", limits)
		case timed && o.Timezone == "":
			return f.Errorf(o.Line, "an override with hours or days needs a timezone, such as Europe/Berlin or UTC")
		case !timed && o.Groups == nil:
			return f.Errorf(o.Line, "an override needs groups, hours or days")
		}
	}
	return nil
}
