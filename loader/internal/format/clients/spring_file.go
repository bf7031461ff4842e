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
	// These limits stop YAML aliases that loop or multiply. No real file comes near them.
	maxFields, maxDepth = 100_000, 20
)

var (
	// mavenToken matches an @property@ that Maven fills in. Until it does, the file is not valid YAML.
	mavenToken        = regexp.MustCompile(`([:-][ \t]+)@[\w.-]+@`)
	springInFlow      = regexp.MustCompile(`[{,]\s*["']?spring[\w.-]*["']?\s*:`)
	kafkaInFlow       = regexp.MustCompile(`[{,]\s*["']?(spring\.)?kafka[\w.-]*["']?\s*:`)
	documentSeparator = regexp.MustCompile(`^[#!]---\s*$`)
	listIndex         = regexp.MustCompile(`\[\d+\]$`)
	ignoredInPath     = regexp.MustCompile(`[^a-z0-9.]`)
	unbracket         = strings.NewReplacer(".[", ".", "[", ".", "]", "")
)

// document is one document of a Spring file. It holds only the entries about Kafka or profiles, with
// whole paths as their keys.
type document struct {
	entries []nodeconfig.Entry
	partial string
}

// relaxed returns a path as Spring compares it: by its letters and digits alone.
func relaxed(key string) string { return ignoredInPath.ReplaceAllString(strings.ToLower(key), "") }

func isKafkaEntry(e nodeconfig.Entry) bool { return strings.HasPrefix(relaxed(e.Key), kafkaPrefix) }

// isRelevantPath reports whether a path is above or below Kafka's settings, or the settings that select a profile.
func isRelevantPath(key string) bool {
	key = relaxed(key) + "."
	prefixes := []string{kafkaPrefix, "spring.profiles.", "spring.config.activate."}
	return slices.ContainsFunc(prefixes, func(wanted string) bool {
		return strings.HasPrefix(key, wanted) || strings.HasPrefix(wanted, key)
	})
}

func isYAML(file string, text []byte) bool {
	return !strings.Contains(path.Base(file), ".properties") && yamlnode.LooksLikeYAML(file, text)
}

// isSpring reports whether a file sets spring.kafka, or is broken and looks as if it did.
func isSpring(file source.File) bool {
	text := file.Text
	startsWith := func(word string) bool {
		return anyLineStartsWith(text, func(key string) bool {
			return strings.HasPrefix(strings.ToLower(strings.Trim(key, `"'`)), word)
		})
	}
	inYAML := isYAML(file.Path, text)
	readable := inYAML || strings.Contains(file.Path, ".properties") || file.Path == source.StdinName
	inFlow := inYAML && path.Ext(file.Path) != ".json" &&
		bytes.Contains(text, []byte("spring")) && springInFlow.Match(text)
	if !readable || !inFlow && !startsWith("spring") {
		return false
	}
	docs, errs := readDocuments(file)
	isBroken := errs != nil && (docs == nil || docs[0].partial != "")
	if isBroken && yamlnode.HasTopKey(text, isSpringKey) &&
		(startsWith("kafka") || startsWith("spring.kafka") || kafkaInFlow.Match(text)) {
		return true
	}
	return slices.ContainsFunc(docs, func(d document) bool { return slices.ContainsFunc(d.entries, isKafkaEntry) })
}

func isSpringKey(key string) bool { return strings.HasPrefix(key, "spring") }

// readDocuments returns the documents of a file that parse. A broken one could set any key, so it
// makes the others partial.
func readDocuments(file source.File) (docs []document, errs []error) {
	text := file.Text
	if !isYAML(file.Path, text) {
		return propertyDocuments(file.Path, text), nil
	}
	partial := ""
	for _, parsed := range yamlnode.Read(file.Path, mavenToken.ReplaceAll(text, []byte("$1$${build}"))) {
		if parsed.Err != nil {
			errs = append(errs, parsed.Err)
		}
		if parsed.Broken {
			partial = file.Path + " has a broken document, which could set any key"
			continue
		}
		var d document
		if err := d.flatten(parsed.Field, nil, new(maxFields)); err != nil {
			return nil, []error{err}
		}
		docs = append(docs, d)
	}
	for i := range docs {
		docs[i].partial = cmp.Or(docs[i].partial, partial)
	}
	return docs, errs
}

func propertyDocuments(file string, text []byte) []document {
	var ends []int
	for i, line := range textfile.Lines(text) {
		if documentSeparator.MatchString(line) {
			ends = append(ends, i+1)
		}
	}
	docs := make([]document, len(ends)+1)
	entries, partial := readProperties(file, string(text))
	for _, e := range entries {
		if isRelevantPath(unbracket.Replace(e.Key)) {
			at, _ := slices.BinarySearch(ends, e.Line)
			docs[at].addProperty(e)
			docs[at].partial = partial
		}
	}
	return docs
}

// addProperty adds a line of a properties file. It joins the items of a list, such as key[0] and key[1], into one
// entry, as Spring binds both forms alike.
func (d *document) addProperty(e nodeconfig.Entry) {
	index := listIndex.FindString(e.Key)
	e.Key = unbracket.Replace(strings.TrimSuffix(e.Key, index))
	at := -1
	if index != "" {
		at = slices.IndexFunc(d.entries, func(other nodeconfig.Entry) bool { return other.Key == e.Key })
	}
	if at < 0 {
		d.entries = append(d.entries, e)
		return
	}
	list := &d.entries[at]
	list.Value += "," + e.Value
	list.Unknown = cmp.Or(list.Unknown, e.Unknown)
}

// flatten adds the values in a mapping as entries. budget is how many more fields it may visit.
func (d *document) flatten(mapping yamlnode.Field, parents []string, budget *int) error {
	if len(parents) > 0 {
		d.partial = cmp.Or(d.partial, mapping.Partial())
	}
	for _, member := range mapping.Members() {
		names := append(slices.Clone(parents), member.Key)
		key := unbracket.Replace(strings.Join(names, "."))
		*budget--
		switch {
		case *budget < 0:
			return member.Errorf("the settings, with their aliases written out, are past the limit of %d", maxFields)
		case len(names) > maxDepth:
			return member.Errorf("the settings nest past the limit of %d levels", maxDepth)
		case !isRelevantPath(key):
		case member.IsMapping() || !member.IsScalar() && member.Items() == nil && member.Partial() != "":
			if err := d.flatten(member, names, budget); err != nil {
				return err
			}
		default:
			e := *cmp.Or(member.Entry(), &nodeconfig.Entry{Line: member.Line}) // Spring reads null as an empty string
			e.Key, e.File = key, member.Path()
			if e.Unknown != "" && strings.Contains(member.Text(), "${") {
				e.Value = member.Text() // the rest of it may be a secret
			}
			d.entries = append(d.entries, e)
		}
	}
	return nil
}

// lookup returns the last entry that has one of the relaxed paths.
func (d *document) lookup(keys ...string) (nodeconfig.Entry, bool) {
	for _, e := range slices.Backward(d.entries) {
		if slices.Contains(keys, relaxed(e.Key)) {
			return e, true
		}
	}
	return nodeconfig.Entry{}, false
}
