package kafkachart

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/image"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/properties"
)

// namedSettings maps the top-level values of the chart's oneStatefulSet layout to the keys that they set.
var namedSettings = map[string]string{
	"allowEveryoneIfNoAclFound":            "allow.everyone.if.no.acl.found",
	"authorizerClassName":                  "authorizer.class.name",
	"autoCreateTopicsEnable":               "auto.create.topics.enable",
	"defaultReplicationFactor":             "default.replication.factor",
	"deleteTopicEnable":                    "delete.topic.enable",
	"logFlushIntervalMessages":             "log.flush.interval.messages",
	"logFlushIntervalMs":                   "log.flush.interval.ms",
	"logRetentionBytes":                    "log.retention.bytes",
	"logRetentionCheckIntervalMs":          "log.retention.check.interval.ms",
	"logRetentionHours":                    "log.retention.hours",
	"logSegmentBytes":                      "log.segment.bytes",
	"logsDirs":                             "log.dirs",
	"maxMessageBytes":                      "message.max.bytes",
	"numIoThreads":                         "num.io.threads",
	"numNetworkThreads":                    "num.network.threads",
	"numPartitions":                        "num.partitions",
	"numRecoveryThreadsPerDataDir":         "num.recovery.threads.per.data.dir",
	"offsetsTopicReplicationFactor":        "offsets.topic.replication.factor",
	"socketReceiveBufferBytes":             "socket.receive.buffer.bytes",
	"socketRequestMaxBytes":                "socket.request.max.bytes",
	"socketSendBufferBytes":                "socket.send.buffer.bytes",
	"superUsers":                           "super.users",
	"transactionStateLogMinIsr":            "transaction.state.log.min.isr",
	"transactionStateLogReplicationFactor": "transaction.state.log.replication.factor",
	"zookeeperConnectionTimeoutMs":         "zookeeper.connection.timeout.ms",
}

// underscoresStripped are the namedSettings from which the chart removes each _. Users write one to keep a large number
// a string.
var underscoresStripped = []string{
	"logFlushIntervalMessages", "logRetentionBytes", "logSegmentBytes", "maxMessageBytes", "socketRequestMaxBytes",
}

// settingsSource is a chart value that holds Kafka settings.
type settingsSource struct {
	path   string
	readBy versionRange
	read   func(v *Values, path string) []nodeconfig.Entry
	// appliesWithConfig means that the chart reads this value even when the "config" value replaces its own config.
	appliesWithConfig bool
}

// settingsSources returns the values that add settings to the nodes of the given sections. Later ones take precedence.
func settingsSources(sections ...string) []settingsSource {
	var all []settingsSource
	for _, name := range slices.Sorted(maps.Keys(namedSettings)) {
		all = append(all, settingsSource{path: name, readBy: oneStatefulSet, read: readNamed})
	}
	for _, s := range []settingsSource{
		{path: "extraConfig", readBy: withExtraConfig, read: readConfig},
		{path: "extraConfigYaml", readBy: withExtraConfigYaml, read: readConfig},
		{path: "overrideConfiguration", readBy: withOverrides, read: readConfig, appliesWithConfig: true},
		{path: "secretConfig", readBy: withPools, read: readSecretConfig, appliesWithConfig: true},
	} {
		all = append(all, s)
		for _, section := range sections {
			all = append(all, settingsSource{section + "." + s.path, s.readBy, s.read, s.appliesWithConfig})
		}
	}
	return all
}

func readNamed(v *Values, name string) []nodeconfig.Entry {
	e := printedEntry(v.get(name))
	if e == nil {
		return nil
	}
	e.Key = namedSettings[name]
	if slices.Contains(underscoresStripped, name) {
		e.Value = strings.ReplaceAll(e.Value, "_", "")
	}
	return []nodeconfig.Entry{*e}
}

// readConfig reads settings that are written either as the text of a properties file or as a mapping.
func readConfig(v *Values, path string) (entries []nodeconfig.Entry) {
	if f := v.get(path); f.IsScalar() {
		return properties.ReadEmbedded(f).Entries
	}
	for _, member := range v.members(path) {
		if e := entryOf(member); e != nil {
			entries = setEntries(entries, *e)
		}
	}
	return entries
}

// readSecretConfig keeps only the keys, as the chart puts the text into a Secret.
func readSecretConfig(v *Values, path string) []nodeconfig.Entry {
	return markUnknown(readConfig(v, path), "the value comes from a Secret")
}

func markUnknown(entries []nodeconfig.Entry, reason string) []nodeconfig.Entry {
	for i := range entries {
		entries[i].Unknown = cmp.Or(entries[i].Unknown, reason)
	}
	return entries
}

// setEntries adds overrides to entries, replacing any with the same keys.
func setEntries(entries []nodeconfig.Entry, overrides ...nodeconfig.Entry) []nodeconfig.Entry {
	isOverridden := func(e nodeconfig.Entry) bool {
		return slices.ContainsFunc(overrides, func(other nodeconfig.Entry) bool { return other.Key == e.Key })
	}
	return append(slices.DeleteFunc(entries, isOverridden), overrides...)
}

// addSettings gives a node the settings from the top level of the values, and from the given sections.
func (r *reader) addSettings(file *nodeconfig.File, sections []string) {
	paths := func(name string) []string {
		return slices.DeleteFunc(pathsIn(sections, name), func(path string) bool { return !r.isSet(path) })
	}
	configs := paths("config")
	if len(configs) > 0 {
		file.Entries = readConfig(&r.Values, configs[len(configs)-1])
	}
	for _, s := range settingsSources(sections...) {
		mayBeRead := !r.versions.intersect(s.readBy).isEmpty()
		if mayBeRead && (len(configs) == 0 || s.appliesWithConfig) && r.couldSetAnyKey(s.path) {
			nodeconfig.MarkOverridable(file.Entries, "a template in "+s.path)
		}
		switch {
		case !r.isSet(s.path):
		case !mayBeRead:
			r.noteIgnored(file, s, "version "+r.Version+" of the chart does not read "+s.path+"; "+r.whereToSet())
		case len(configs) > 0 && !s.appliesWithConfig:
			r.noteIgnored(file, s, "the chart does not read "+s.path+" when config is set; set the key there")
		case !r.versions.within(s.readBy):
			reason := "only some versions of the chart read " + s.path + ", and the files do not say which is installed"
			file.Entries = setEntries(file.Entries, markUnknown(s.read(&r.Values, s.path), reason)...)
		default:
			file.Entries = setEntries(file.Entries, s.read(&r.Values, s.path)...)
		}
	}
	for _, path := range paths("extraEnvVars") {
		r.readVariables(file, path, len(configs) > 0)
	}
	for _, path := range slices.Backward(pathsIn(sections, "config")) {
		if r.isSet(path) {
			break
		}
		if r.couldSetAnyKey(path) { // it holds only a template, which may replace all the above
			nodeconfig.MarkOverridable(file.Entries, "a template in "+path)
		}
	}
	if len(paths("existingSecretConfig")) > 0 && !r.versions.intersect(withPools).isEmpty() {
		nodeconfig.MarkOverridable(file.Entries, "the Secret that existingSecretConfig names")
	}
	if len(paths("existingConfigmap")) > 0 {
		markUnknown(file.Entries, "the nodes take their config from the ConfigMap that existingConfigmap names")
	}
}

// pathsIn returns the paths of a value at the top level, and in each of the sections.
func pathsIn(sections []string, name string) []string {
	paths := []string{name}
	for _, section := range sections {
		paths = append(paths, section+"."+name)
	}
	return paths
}

// couldSetAnyKey reports whether the settings at a path have a template's line or a variable in place of a key.
func (r *reader) couldSetAnyKey(path string) bool {
	switch f := r.get(path); {
	case namedSettings[path] != "":
		return false
	case f.Text() != "":
		return properties.ReadEmbedded(f).Partial != ""
	default:
		return f.Partial() != ""
	}
}

// noteIgnored notes a source that the chart does not read.
func (r *reader) noteIgnored(file *nodeconfig.File, s settingsSource, detail string) {
	f := r.get(s.path)
	file.Lines = append(file.Lines, cluster.Line{
		File: f.Path(), Line: f.Line, Key: cmp.Or(namedSettings[s.path], s.path), Problem: cluster.Overruled, Detail: detail,
	})
	file.OtherVariables = append(file.OtherVariables, s.read(&r.Values, s.path)...)
}

func (r *reader) whereToSet() string {
	switch {
	case r.versions.within(withOverrides):
		return "set the key in overrideConfiguration"
	case r.versions.within(withPools):
		return "set the key in extraConfig"
	}
	return "set the key in extraEnvVars"
}

// readVariables reads a list of extraEnvVars. The image passes them on only if the chart mounts no config.
func (r *reader) readVariables(file *nodeconfig.File, path string, hasConfig bool) {
	for _, item := range r.get(path).Items() {
		name := item.Get("name").Literal()
		e := cmp.Or(entryOf(item.Get("value")), &nodeconfig.Entry{
			File: item.Path(), Line: item.Line, Unknown: "the value is only known in the running pod",
		})
		key, isSetting := image.BitnamiSetting(name)
		e.Key = cmp.Or(key, name)
		if !isSetting {
			file.OtherVariables = append(file.OtherVariables, *e)
			continue
		}
		if strings.Contains(e.Value, "$(") {
			e.Unknown = "the value is only known in the running pod"
		}
		if hasConfig || !r.versions.within(oneStatefulSet) {
			e.Unknown = cmp.Or(e.Unknown, "the image may ignore this variable, as the chart may mount a whole config")
		}
		file.Entries = setEntries(file.Entries, *e)
	}
}
