package clients

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

const (
	kafkaPrefix = "spring.kafka."
	// maxFields stops aliases that loop or multiply. No real file comes near it.
	maxFields, maxDepth = 100_000, 20
)

var (
	// buildToken is what Maven fills in, and until then is not YAML.
	buildToken   = regexp.MustCompile(`([:-][ \t]+)@[\w.-]+@`)
	springInFlow = regexp.MustCompile(`[{,]\s*["']?spring[\w.-]*["']?\s*:`)
	kafkaInFlow  = regexp.MustCompile(`[{,]\s*["']?(spring\.)?kafka[\w.-]*["']?\s*:`)
	separator    = regexp.MustCompile(`^[#!]---\s*$`)
	ornament     = regexp.MustCompile(`[^a-z0-9.]`)
	unbracket    = strings.NewReplacer(".[", ".", "[", ".", "]", "")
)

// sheet is one document of a Spring file. Its entries' keys are whole paths, and it has only those that matter here.
type sheet struct {
	entries []nodeconfig.Entry
	partial string
}

// relaxed returns a path as Spring compares it: by its letters and digits alone.
func relaxed(key string) string { return ornament.ReplaceAllString(strings.ToLower(key), "") }

func isKafka(e nodeconfig.Entry) bool { return strings.HasPrefix(relaxed(e.Key), kafkaPrefix) }

// leadsToKafka reports whether a path is one to Kafka's settings or to those that pick a profile, or is within them.
func leadsToKafka(key string) bool {
	key = relaxed(key) + "."
	return slices.ContainsFunc([]string{kafkaPrefix, "spring.profiles.", "spring.config.activate."}, func(wanted string) bool {
		return strings.HasPrefix(key, wanted) || strings.HasPrefix(wanted, key)
	})
}

func isYAML(file string, text []byte) bool {
	return !strings.Contains(path.Base(file), ".properties") && yamlnode.Plausible(file, text)
}

// isSpring reports whether a file sets spring.kafka, or is broken and looks as if it did.
func isSpring(file source.File) bool {
	text := file.Text
	startsWith := func(word string) bool {
		return startsLine(text, func(key string) bool { return strings.HasPrefix(strings.ToLower(strings.Trim(key, `"'`)), word) })
	}
	inYAML := isYAML(file.Path, text)
	readable := inYAML || strings.Contains(file.Path, ".properties") || file.Path == source.StdinName
	inFlow := inYAML && path.Ext(file.Path) != ".json" && bytes.Contains(text, []byte("spring")) && springInFlow.Match(text)
	if !readable || !inFlow && !startsWith("spring") {
		return false
	}
	sheets, errs := readSheets(file)
	isBroken := errs != nil && (sheets == nil || sheets[0].partial != "")
	if isBroken && yamlnode.HasTopKey(text, isSpringKey) &&
		(startsWith("kafka") || startsWith("spring.kafka") || kafkaInFlow.Match(text)) {
		return true
	}
	return slices.ContainsFunc(sheets, func(s sheet) bool { return slices.ContainsFunc(s.entries, isKafka) })
}

func isSpringKey(key string) bool { return strings.HasPrefix(key, "spring") }

// readSheets returns the sound documents of a file. A broken one could set any key, so the rest are then partial.
func readSheets(file source.File) (sheets []sheet, errs []error) {
	text := file.Text
	if !isYAML(file.Path, text) {
		return propertySheets(file.Path, text), nil
	}
	partial := ""
	for _, doc := range yamlnode.Read(file.Path, buildToken.ReplaceAll(text, []byte("$1$${build}"))) {
		if doc.Err != nil {
			errs = append(errs, doc.Err)
		}
		if doc.Broken {
			partial = file.Path + " has a broken document, which could set any key"
			continue
		}
		var s sheet
		if err := s.flatten(doc.Field, nil, new(maxFields)); err != nil {
			return nil, []error{err}
		}
		sheets = append(sheets, s)
	}
	for i := range sheets {
		sheets[i].partial = cmp.Or(sheets[i].partial, partial)
	}
	return sheets, errs
}

func propertySheets(file string, text []byte) []sheet {
	var ends []int
	for i, line := range textfile.Lines(text) {
		if separator.MatchString(line) {
			ends = append(ends, i+1)
		}
	}
	sheets := make([]sheet, len(ends)+1)
	entries, partial := readProperties(file, string(text))
	for _, e := range entries {
		if at, _ := slices.BinarySearch(ends, e.Line); leadsToKafka(unbracket.Replace(e.Key)) {
			e.Key = unbracket.Replace(e.Key)
			sheets[at].entries, sheets[at].partial = append(sheets[at].entries, e), partial
		}
	}
	return sheets
}

// flatten adds the values in a mapping. Budget is how many more fields it may meet.
func (s *sheet) flatten(mapping yamlnode.Field, parents []string, budget *int) error {
	if len(parents) > 0 {
		s.partial = cmp.Or(s.partial, mapping.Partial())
	}
	for _, member := range mapping.Members() {
		names := append(slices.Clone(parents), member.Key)
		key := unbracket.Replace(strings.Join(names, "."))
		switch *budget--; {
		case *budget < 0:
			return member.Errorf("the settings, with their aliases written out, are past the limit of %d", maxFields)
		case len(names) > maxDepth:
			return member.Errorf("the settings nest past the limit of %d levels", maxDepth)
		case !leadsToKafka(key):
		case member.IsMapping() || !member.IsScalar() && member.Items() == nil && member.Partial() != "":
			if err := s.flatten(member, names, budget); err != nil {
				return err
			}
		default:
			e := *cmp.Or(member.Entry(), &nodeconfig.Entry{Line: member.Line}) // Spring reads null as an empty string
			if e.Key, e.File = key, member.Path(); e.Unknown != "" && strings.Contains(member.Text(), "${") {
				e.Value = member.Text() // the rest of it may be a secret
			}
			s.entries = append(s.entries, e)
		}
	}
	return nil
}

// value returns the last entry at one of some relaxed paths.
func (s *sheet) value(keys ...string) (nodeconfig.Entry, bool) {
	for _, e := range slices.Backward(s.entries) {
		if slices.Contains(keys, relaxed(e.Key)) {
			return e, true
		}
	}
	return nodeconfig.Entry{}, false
}
