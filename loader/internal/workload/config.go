package workload

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/image"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/properties"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

const variableOrConfig = "the image may take the value from this variable or from the mounted config"

var (
	dottedWord = regexp.MustCompile(`[a-z]+(\.[a-z]+)+`)
	// bitnamiPlaceholder matches what Bitnami's chart writes where its init container puts a password or an address.
	bitnamiPlaceholder = regexp.MustCompile(`[\w-]*-placeholder[\w-]*`)
)

// serverConfig returns the file that kafka-server-start is given. No entrypoint runs, so no variable is a setting.
func (c *container) serverConfig() nodeconfig.File {
	configPath := c.script.configPath
	file, ok := c.mountedConfig(configPath)
	if !ok {
		_, isOnVolume := c.mountAt(configPath)
		isInImage := !isOnVolume && path.IsAbs(configPath) && !strings.Contains(configPath, "$")
		file, ok = c.copiedConfig(c.script.isOpaque || !isInImage)
		if !ok {
			file = nodeconfig.File{Path: c.spec.Path(), Start: c.pod.workload.Line}
			c.markPartial(&file, "starts Kafka on a config that is not among the files")
		}
	}
	for _, v := range c.Env {
		file.OtherVariables = append(file.OtherVariables, v.Entry())
	}
	return file
}

// entrypointConfig returns the config that the image's entrypoint builds from the container's variables and mounts.
func (c *container) entrypointConfig(n *image.Node) nodeconfig.File {
	if c.script.isOpaque {
		n.MarkPartial("has a command of its own, which could set any key")
	}
	for _, m := range c.mounts {
		n.CheckMount(m.target)
	}
	if config, ok := c.mountedConfig(n.ConfigPath()); ok {
		n.MountConfig(config)
		n.RunEntrypoint()
		if n.IgnoresVariables() {
			return ownedByConfig(n.File, config)
		}
		return n.File
	}
	// A mount above the config's folder is for data, and seldom holds a config.
	if m, ok := c.mountAt(n.ConfigPath()); ok && m.hasOtherFiles && len(m.target) >= len(path.Dir(n.ConfigPath())) {
		n.MountUnknown("mounts a config that cannot be read")
	}
	own, replacesOwn := c.mountAt(n.OwnConfigPath())
	config, hasConfig := c.copiedConfig(c.script.isOpaque || replacesOwn || !c.Image.IsKafka())
	if hasConfig {
		n.MarkPartial("mounts a config that a script may turn into Kafka's config")
	}
	n.RunEntrypoint()
	if hasConfig {
		return mergeConfig(n.File, config, replacesOwn)
	}
	if replacesOwn && own.target == n.OwnConfigPath() {
		n.MarkUnknown(variableOrConfig)
	}
	return n.File
}

// mergeConfig combines a mounted config with the settings from variables, when it is not known which of the two wins.
func mergeConfig(file, config nodeconfig.File, replacesOwn bool) nodeconfig.File {
	merged := ownedByConfig(file, config)
	merged.Entries = config.Entries
	merged.Lines = append(merged.Lines, config.Lines...)
	merged.Partial = config.Partial
	for _, e := range file.Entries {
		e.File = cmp.Or(e.File, file.Path)
		at := slices.IndexFunc(merged.Entries, func(other nodeconfig.Entry) bool { return other.Key == e.Key })
		isKnownInConfig := at >= 0 && merged.Entries[at].Unknown == ""
		switch {
		case isKnownInConfig && merged.Entries[at].Value == e.Value:
			continue
		case isKnownInConfig, replacesOwn:
			e.Unknown = cmp.Or(e.Unknown, variableOrConfig)
		}
		setEntry(&merged, e)
	}
	return merged
}

// ownedByConfig returns file with config as the place to edit its settings, instead of the container's variables.
func ownedByConfig(file, config nodeconfig.File) nodeconfig.File {
	for _, entries := range [][]nodeconfig.Entry{file.Entries, file.OtherVariables} {
		for i := range entries {
			entries[i].File = cmp.Or(entries[i].File, file.Path)
		}
	}
	file.Path, file.Start, file.EnvPrefix = config.Path, config.Start, ""
	return file
}

// mountedConfig returns the config that a ConfigMap mounts at a path. It is read-only, so no script can change it.
func (c *container) mountedConfig(configPath string) (nodeconfig.File, bool) {
	member, ok := c.fileAt(configPath)
	if !ok {
		return nodeconfig.File{}, false
	}
	return c.readConfig(member), true
}

func (c *container) readConfig(member yamlnode.Field) nodeconfig.File {
	c.usedMembers = append(c.usedMembers, member)
	return properties.ReadEmbedded(member)
}

// copiedConfig returns a config that the pod mounts somewhere other than where Kafka reads it. If something may copy it
// into place, the lines that no script seems to change are trusted. Otherwise every line is unknown.
func (c *container) copiedConfig(mayBeCopied bool) (nodeconfig.File, bool) {
	containers := []*container{c}
	for _, spec := range c.pod.spec.Get("initContainers").Items() {
		containers = append(containers, c.pod.container(spec))
	}
	member, ok := onlyNodeConfig(containers)
	if !ok {
		return nodeconfig.File{}, false
	}
	file := c.readConfig(member)
	c.initContainers = containers[1:]
	c.markPartial(&file, "prepares its config when it starts, which could set any key")
	for _, other := range containers {
		other.script.markChanged(file.Entries)
	}
	if !mayBeCopied {
		for i := range file.Entries {
			file.Entries[i].Unknown = "the config is mounted where Kafka is not known to read it"
		}
	}
	return file, true
}

// markChanged marks an entry as unknown if the script names its key or replaces a part of it.
func (s *script) markChanged(entries []nodeconfig.Entry) {
	named := map[string]bool{}
	for _, text := range s.literals {
		for _, key := range dottedWord.FindAllString(text, -1) {
			named[key] = catalog.LatestKey(catalog.Broker, key) != nil
		}
		named["listeners"] = named["listeners"] || text == "listeners" || strings.HasPrefix(text, "listeners=")
	}
	for i := range entries {
		e := &entries[i]
		written := e.Value
		e.Value = bitnamiPlaceholder.ReplaceAllLiteralString(e.Value, "${unknown}")
		edit := slices.IndexFunc(s.sedPatterns, func(edit *regexp.Regexp) bool {
			return edit.MatchString(e.Key+"="+written) || edit.MatchString(written)
		})
		if edit >= 0 { // the text that sed replaces is a placeholder, so it must not be reported as a secret
			e.Value = s.sedPatterns[edit].ReplaceAllLiteralString(e.Value, "${unknown}")
		}
		if named[e.Key] || edit >= 0 || e.Value != written {
			e.Unknown = cmp.Or(e.Unknown, "a script may change the value when the pod starts")
		}
	}
}
