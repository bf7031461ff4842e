package helm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/template"
)

// usage is a set of ways in which a template's logic depends on a value. A marker in place of such a value may change
// the output's shape.
type usage int

const (
	// testedForEmpty means that it matters whether the value is empty.
	testedForEmpty usage = 1 << iota
	// compared means that the exact value matters.
	compared
	// usedAsCount means that the value says how many times something is printed.
	usedAsCount
)

var (
	functionsByUsage = map[usage]*regexp.Regexp{
		testedForEmpty: regexp.MustCompile(
			`(^|[\s(|-])(if|with|default|and|or|not|empty|coalesce|merge|mustMerge)\s`),
		compared: regexp.MustCompile(`(^|[\s(|])(eq|ne|lt|le|gt|ge|semver\w*|contains|has|hasPrefix|hasSuffix|hasKey|` +
			`regex\w+|ternary|kindIs|typeIs|fromYaml|fromJson|b64dec|split\w*|\S*Files\.\w+)\s`),
		usedAsCount: regexp.MustCompile(`(^|[\s(|])(until|untilStep|seq|repeat)\b`),
	}
	// keyLookup matches a call that uses a value as a key, and captures the arguments that may be keys.
	keyLookup = regexp.MustCompile(`\b(?:(?:index|get)\s+\S+|pluck|dig)\s+([^|]*)`)
	// reference matches a variable or a chain of fields.
	reference  = regexp.MustCompile(`\$\w*(?:\.\w+)*|(?:\.\w+)+`)
	assignment = regexp.MustCompile(`(\$\w+)\s*:?=(.*)`)
	quoted     = regexp.MustCompile(`"[^"]*"`)
)

// usageIndex records how templates use each value, as far as their text shows.
type usageIndex struct {
	// uses is keyed by the end of a value's path, such as "replicas" for $topic.replicas, or by a whole path
	// with a leading dot.
	uses map[string]usage
	// subcharts are the keys under which a subchart's values start, and so a whole path may too.
	subcharts map[string]bool
}

func indexUsage(root *chart, tags map[templateRef][]template.Tag) usageIndex {
	s := usageIndex{uses: map[string]usage{}, subcharts: map[string]bool{}}
	for _, own := range tags {
		variables := map[string]usage{}
		for _, tag := range slices.Backward(own) { // a variable's uses come after its assignment
			code := quoted.ReplaceAllString(tag.Code, `""`)
			for how, function := range functionsByUsage {
				if function.MatchString(code) {
					s.record(code, how, variables)
				}
			}
			for _, m := range keyLookup.FindAllStringSubmatch(code, -1) {
				s.record(m[1], compared, variables)
			}
			if m := assignment.FindStringSubmatch(code); m != nil {
				s.record(m[2], variables[m[1]], variables)
			}
		}
	}
	for _, c := range root.withSubcharts() {
		for _, d := range c.dependencies {
			s.subcharts[d.name] = true
			for condition := range strings.SplitSeq(d.entry.Get("condition").Str(), ",") {
				s.uses["."+strings.TrimSpace(condition)] |= compared
			}
			for _, tag := range d.entry.Get("tags").Items() {
				s.uses[".tags."+tag.Str()] |= compared
			}
		}
	}
	return s
}

// record adds a usage to each value and variable that some code refers to.
func (s usageIndex) record(code string, how usage, variables map[string]usage) {
	for _, name := range reference.FindAllString(code, -1) {
		_, fields, hasFields := strings.Cut(name, ".")
		if _, path, isWhole := strings.Cut(name, ".Values."); isWhole {
			s.uses["."+path] |= how
		} else if hasFields {
			s.uses[fields] |= how
		} else {
			variables[name] |= how
		}
	}
}

// of returns how templates use the value at a path of keys.
func (s usageIndex) of(keys []string) (how usage) {
	for i := range keys {
		end := strings.Join(keys[i:], ".")
		how |= s.uses[end]
		if i == 0 || s.subcharts[keys[i-1]] {
			how |= s.uses["."+end]
		}
	}
	return how
}
