package sniff

import (
	"path"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode"
)

// file is a text prepared for the signs. Its comments, and the parts that only mention Kafka, are overwritten with
// spaces, so its offsets match the original's.
type file struct {
	fileName
	text, lower string
	// entries are the outline, in the order of the text.
	entries []*entry
	// namesKafka means that the text or the path names Kafka, Redpanda or MSK.
	namesKafka bool
	// namesOtherQueue means that the text names a product that has topics too.
	namesOtherQueue bool
	// hasClientAddress means that the text tells a client where to connect.
	hasClientAddress bool
	// commands parses the text as a script. It is lazy, because few files need it.
	commands func() []command
}

func newFile(name fileName, original []byte) *file {
	text := slices.Clone(original)
	blankComments(name, text)
	entries := dropMentions(name, outline(string(text)), text)
	f := &file{fileName: name, text: string(text), lower: lowerASCII(text), entries: entries}
	f.namesKafka = hasKafkaWord(f.lower) || hasKafkaWord(name.base+"/"+name.folder(1)+"/"+name.folder(2))
	f.namesOtherQueue = containsAny(f.lower, otherQueues...)
	f.hasClientAddress = containsAny(f.lower, addressWords...)
	f.commands = sync.OnceValue(func() []command { return findCommands(f) })
	return f
}

var addressWords = strings.Fields("bootstrap broker.list broker_list kafka_brokers kafka_host kafka_url")

var mskWord = regexp.MustCompile(`(\b|_)msk(\b|_)`)

func hasKafkaWord(lower string) bool {
	return containsAny(lower, "kafka", "redpanda") || strings.Contains(lower, "msk") && mskWord.MatchString(lower)
}

// entryAt returns the last entry that starts at or before an offset, or nil.
func (f *file) entryAt(offset int) *entry {
	after := sort.Search(len(f.entries), func(i int) bool { return f.entries[i].start > offset })
	if after == 0 {
		return nil
	}
	return f.entries[after-1]
}

// search returns the first match of a pattern in the lower-case text.
func (f *file) search(pattern *regexp.Regexp) (match, bool) {
	at := pattern.FindStringIndex(f.lower)
	if at == nil {
		return match{}, false
	}
	return match{offset: at[0]}, true
}

// fileName is a path in lower case.
type fileName struct {
	folders []string
	// base and ext leave out a template's extension: for values.yaml.j2 they are values.yaml and .yaml.
	base, ext string
	// isTemplate means that there was such an extension.
	isTemplate bool
}

var templateExtensions = strings.Fields(`.dist .epp .erb .example .gotmpl .in .j2 .jinja .jinja2
	.sample .template .tftpl .tmpl .tpl`)

func newFileName(file string) fileName {
	dir, base := path.Split(strings.ToLower(file))
	isTemplate := slices.Contains(templateExtensions, path.Ext(base))
	if isTemplate {
		base = strings.TrimSuffix(base, path.Ext(base))
	}
	folders := strings.Split(strings.TrimSuffix(dir, "/"), "/")
	return fileName{folders: folders, base: base, ext: path.Ext(base), isTemplate: isTemplate}
}

// folder returns the name of an enclosing folder, or "". Level 1 is the file's own folder. Signs look no higher than
// level 2, because the folders above that may be outside the repository.
func (n fileName) folder(level int) string {
	if level > len(n.folders) {
		return ""
	}
	return n.folders[len(n.folders)-level]
}

func (n fileName) stem() string { return strings.TrimSuffix(n.base, n.ext) }

func (n fileName) isScript() bool {
	return oneOf(n.ext, ".sh", ".bash", ".ksh", ".zsh", ".mk") || n.base == "makefile"
}

func (n fileName) hasHint() bool {
	return containsAny(n.base, hints...) || isBrokerName(n.folder(1)) || isBrokerName(n.folder(2))
}

var (
	productWords = strings.Fields("kafka msk redpanda")
	// brokerWords may follow the product's name in the name of something that deploys a broker.
	brokerWords = strings.Fields(`acl acls ansible aws broker brokers chart cluster clusters config controller controllers
		dev ha helm install kraft module native prod role server servers setup staging topic topics users kafka`)
	confluentBrokers = strings.Fields("confluent-local cp-helm-charts cp-server")
)

// isBrokerName reports whether a chart, image, role or module is named for Kafka itself, as acme-kafka and
// kafka_broker are. A program that works with Kafka is not: kafka-ui, or logs-to-kafka.
func isBrokerName(name string) bool {
	name = strings.ToLower(name)
	if !containsAny(name, productWords...) {
		return slices.Contains(confluentBrokers, name)
	}
	words := splitWords(name)
	at := slices.IndexFunc(words, func(word string) bool { return slices.Contains(productWords, word) })
	if at < 0 || at > 0 && oneOf(words[at-1], "to", "for", "from", "external") {
		return false
	}
	return !slices.ContainsFunc(words[at+1:], func(word string) bool {
		return !slices.Contains(brokerWords, word) && !isDigit(word[0])
	})
}

var (
	// vendorWords may come before the product's name, and confirm that the thing is Kafka itself.
	vendorWords = strings.Fields("apache bitnami confluent cp docker enterprise helm k8s kubernetes strimzi")
	// brokerHints are words that a file which deploys a broker tends to have.
	brokerHints = regexp.MustCompile(`909[2-4]\b|zookeeper|kraft|statefulset|listeners`)
)

// namesBroker is [isBrokerName] for an image or a folder. Such a name is ambiguous: acme-kafka may be a broker and
// orders-kafka a client. So the rest of the file decides.
func (f *file) namesBroker(name string) bool {
	if !isBrokerName(name) {
		return false
	}
	first := splitWords(strings.ToLower(name))[0]
	if oneOf(first, productWords...) || oneOf(first, vendorWords...) {
		return true
	}
	return !f.hasClientAddress && brokerHints.MatchString(f.lower)
}

// referenceName returns the last part of an image or chart reference, without its tag.
func referenceName(reference string) string {
	name := path.Base(reference)
	if end := strings.IndexAny(name, ":@"); end >= 0 {
		name = name[:end]
	}
	return strings.TrimSuffix(name, ".tgz")
}

// splitWords returns the words of a name in lower case, whether it is dotted, in snake case or in camel case.
func splitWords(name string) []string {
	var spaced strings.Builder
	var previous rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			spaced.WriteRune(unicode.ToLower(r))
		} else {
			spaced.WriteByte(' ')
		}
		previous = r
	}
	return strings.Fields(spaced.String())
}

// lowerASCII keeps each byte at its offset, which strings.ToLower does not.
func lowerASCII(text []byte) string {
	lower := make([]byte, len(text))
	for i, c := range text {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		lower[i] = c
	}
	return string(lower)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func oneOf(word string, choices ...string) bool { return slices.Contains(choices, word) }

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
