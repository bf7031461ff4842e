package catalog

import (
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/spell"
)

// commonMistakes maps wrong names to the intended keys, where the spelling alone would not find them.
var commonMistakes = map[string]string{
	"log.retention.days":    "log.retention.hours",
	"log.retention.seconds": "log.retention.ms",
	"min.isr":               "min.insync.replicas",
	"replication.factor":    "default.replication.factor",
}

// units maps each unit that a key may end in to Kafka's spelling of that unit.
var units = map[string]string{
	"ms": "ms", "millis": "ms", "sec": "seconds", "secs": "seconds", "second": "seconds", "seconds": "seconds",
	"min": "minutes", "mins": "minutes", "minute": "minutes", "minutes": "minutes",
	"h": "hours", "hr": "hours", "hrs": "hours", "hour": "hours", "hours": "hours", "day": "days", "days": "days",
	"byte": "bytes", "bytes": "bytes", "kb": "kb", "mb": "mb", "gb": "gb",
}

// unitOf returns the unit with which a name ends, or "".
func unitOf(name string) string {
	return units[strings.ToLower(name[strings.LastIndexAny(name, "._-")+1:])]
}

// UnitsDiffer reports whether two keys end in different units, so that a value for one is wrong for the other.
func UnitsDiffer(a, b string) bool {
	return unitOf(a) != "" && unitOf(b) != "" && unitOf(a) != unitOf(b)
}

// NearMiss returns the key that an unknown name was probably meant to be, or "". When in doubt it returns "": most
// unknown keys belong to a plug-in, and a wrong suggestion would put the value on another setting.
func (r *Release) NearMiss(scope Scope, name string) string {
	if HasOtherReader(name) {
		return ""
	}
	// An environment variable pasted into a file is a common way to get it wrong.
	normalized := strings.ToLower(strings.NewReplacer("_", ".", "-", ".").Replace(name))
	normalized = strings.TrimPrefix(strings.TrimPrefix(normalized, "kafka."), "cfg.")
	if intended := r.correctKnownMistake(scope, normalized); intended != "" {
		return intended
	}
	names := slices.DeleteFunc(r.Names(scope), func(known string) bool {
		return UnitsDiffer(normalized, known) || swapsMinAndMax(normalized, known)
	})
	if intended := uniqueClosest(normalized, names); intended != "" {
		return intended
	}
	words := strings.Split(normalized, ".")
	names = slices.DeleteFunc(names, func(known string) bool { return !sameWordsExceptOne(words, known) })
	if len(words) < 3 || len(names) != 1 {
		return ""
	}
	return names[0]
}

// correctKnownMistake returns the intended key if name is a common mistake, spells its unit differently, or has a
// needless "log." prefix. Otherwise it returns "".
func (r *Release) correctKnownMistake(scope Scope, name string) string {
	candidates := []string{name, commonMistakes[name], name[:strings.LastIndex(name, ".")+1] + unitOf(name)}
	// Most topic keys get their default from the same name after "log.", but not all.
	if rest, ok := strings.CutPrefix(name, "log."); ok {
		if key := r.Key(Topic, rest); key != nil && len(key.Synonyms) > 0 {
			candidates = append(candidates, key.Synonyms[0].Name)
		}
		candidates = append(candidates, rest)
	}
	for _, intended := range candidates {
		if r.Key(scope, intended) != nil {
			return intended
		}
	}
	return ""
}

func swapsMinAndMax(a, b string) bool {
	return strings.Contains(a, "min.") && strings.Contains(b, "max.") && !strings.Contains(b, "min.") ||
		strings.Contains(a, "max.") && strings.Contains(b, "min.") && !strings.Contains(b, "max.")
}

// uniqueClosest returns the key that is a typo or two away from name, or "" if there is none or there is a tie.
func uniqueClosest(name string, keys []string) string {
	limit := min(2, len(name)/7)
	first := spell.Closest(name, keys, limit)
	backward := slices.Clone(keys)
	slices.Reverse(backward)
	if first == "" || first != spell.Closest(name, backward, limit) {
		return ""
	}
	return first
}

// sameWordsExceptOne reports whether got has a key's words in any order, with at most one missing. The first word says
// what the key is about, so it must not be the missing one, unless it is "log".
func sameWordsExceptOne(got []string, key string) bool {
	rest := strings.Split(key, ".")
	subject := rest[0]
	for _, word := range got {
		at := slices.Index(rest, word)
		if at < 0 {
			return false
		}
		rest = slices.Delete(rest, at, at+1)
	}
	return len(rest) == 0 || len(rest) == 1 && (rest[0] != subject || subject == "log")
}
