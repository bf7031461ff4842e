package clioutput

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
)

var (
	configHeading   = regexp.MustCompile(`(?:^|\s)(?:(Dynamic|All) c|C)onfigs for (\w[\w-]*) '?([^\s']+)'? are:?(.*)$`)
	defaultHeading  = regexp.MustCompile(`Default configs? for brokers in the cluster are:`)
	configEntryLine = regexp.MustCompile(`(?:^|\s)([\w.-]+)=(.*) sensitive=(true|false) synonyms=\{(.*)\}$`)
	entryStart      = regexp.MustCompile(`^[a-z][\w-]*(\.[\w-]*)+(=|$)`)
	synonymStart    = regexp.MustCompile(`(?:^|, )([A-Z_]+_CONFIG):([\w.-]+)=`)

	configSources = map[string]cluster.Source{
		"DYNAMIC_TOPIC_CONFIG": cluster.FromTopic, "DYNAMIC_BROKER_CONFIG": cluster.FromDynamicBroker,
		"DYNAMIC_DEFAULT_BROKER_CONFIG": cluster.FromDynamicDefault, "STATIC_BROKER_CONFIG": cluster.FromStatic,
		"DEFAULT_CONFIG": cluster.FromDefault,
	}
)

// configBlock is what kafka-configs.sh prints for one entity.
type configBlock struct {
	// ownSource is the source of the entity's own values. It is "" if the entity is neither a topic nor a broker.
	ownSource    cluster.Source
	name         string
	line         int
	listsAllKeys bool
	entries      []configEntry
}

type configEntry struct {
	key string
	// synonyms are the key's values from every source, with the effective one first.
	synonyms []synonym
}

type synonym struct {
	source cluster.Source
	key    string
	text   *string // nil for a secret
}

func (o *Output) readConfigLine(number int, text string) bool {
	if defaultHeading.MatchString(text) {
		o.configs = append(o.configs, &configBlock{ownSource: cluster.FromDynamicDefault, line: number})
		return true
	}
	if m := configHeading.FindStringSubmatch(text); m != nil {
		o.startConfigBlock(number, m[1] == "All", m[2], m[3], strings.TrimSpace(m[4]))
		return true
	}
	if len(o.configs) == 0 {
		return false
	}
	block := o.configs[len(o.configs)-1]
	m := configEntryLine.FindStringSubmatch(text)
	switch {
	case m != nil:
		block.add(m[1], m[2], m[3] == "true", m[4])
	case entryStart.MatchString(text) && block.ownSource != "" && !strings.Contains(text, "Exception"):
		o.addUnreadable(block.section(), number, "the line is cut short")
	default:
		return false
	}
	return true
}

func (o *Output) startConfigBlock(number int, listsAllKeys bool, entity, name, inline string) {
	block := &configBlock{name: name, line: number, listsAllKeys: listsAllKeys}
	entity = strings.TrimSuffix(entity, "s")
	switch {
	case entity == "topic":
		block.ownSource = cluster.FromTopic
	case entity == "broker" && name == "<default>":
		block.ownSource = cluster.FromDynamicDefault
	case entity == "broker":
		block.ownSource = cluster.FromDynamicBroker
	}
	// Through --zookeeper, the values follow on the same line.
	for _, p := range parsePairs(inline) {
		block.add(p.key, p.value, false, "")
	}
	o.configs = append(o.configs, block)
}

func (b *configBlock) add(key, value string, sensitive bool, synonymList string) {
	text := func(value string) *string {
		if sensitive {
			return nil
		}
		return &value
	}
	entry := configEntry{key: key}
	starts := synonymStart.FindAllStringSubmatchIndex(synonymList, -1)
	for i, at := range starts {
		end := len(synonymList)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		source, name, raw := synonymList[at[2]:at[3]], synonymList[at[4]:at[5]], synonymList[at[1]:end]
		entry.synonyms = append(entry.synonyms, synonym{configSources[source], name, text(raw)})
	}
	switch {
	case b.ownSource == cluster.FromTopic && len(entry.synonyms) > 0:
		// Keep the entry's own value, which unlike a broker's synonym is in the unit of the topic's key.
		entry.synonyms = []synonym{{entry.synonyms[0].source, key, text(value)}}
	case len(entry.synonyms) > 0, b.listsAllKeys && value == "null":
	case b.listsAllKeys:
		entry.synonyms = []synonym{{cluster.FromDefault, key, text(value)}}
	default:
		entry.synonyms = []synonym{{b.ownSource, key, text(value)}}
	}
	b.entries = append(b.entries, entry)
}

func (b *configBlock) section() cluster.Section {
	if b.ownSource == cluster.FromTopic {
		return cluster.Topics
	}
	return cluster.Nodes
}

func (b *configBlock) has(key string) bool {
	return slices.ContainsFunc(b.entries, func(e configEntry) bool { return e.key == key })
}

// checkConfigs finds the listings of all keys that are cut short. It looks for a key that every release has,
// and that sorts near the end.
func (o *Output) checkConfigs() {
	o.configs = slices.DeleteFunc(o.configs, func(b *configBlock) bool { return b.ownSource == "" })
	for _, block := range o.configs {
		if block.listsAllKeys && !block.has(cluster.UncleanElectionKey) {
			o.addUnreadable(block.section(), block.line, "the configs of %s are cut short", block.name)
		}
	}
}
