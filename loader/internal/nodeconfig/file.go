// Package nodeconfig reads a node's static config as a given Kafka release
// would: what it takes from each line, what it ignores and what it refuses.
package nodeconfig

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
)

// File is a node's static config as written, whatever the format.
type File struct {
	Path    string
	Entries []Entry
	// Partial, if set, says why the node may have settings that are not among the entries.
	Partial string
	// Lines are the problems that the format itself found.
	Lines []cluster.Line

	// The rest is for formats that wrap a config.

	// Name names the node if no setting gives it an id. It is the name of a service or a node pool.
	Name string
	// Count is how many nodes a pool or a scaled service stands for. It is 0 if that is unknown, and for a single node
	// that is not a managed pool.
	Count int
	// Replicas and Volumes are as in [cluster.Node].
	Replicas *cluster.Field
	Volumes  []cluster.Volume
	// Network and MisplacedData are as in [cluster.Node].
	Network       *cluster.Network
	MisplacedData *cluster.MisplacedData
	// Start is the line that declares the node. Missing settings are reported there.
	Start int
	// Defaults are the image's or the platform's replacements for Kafka's defaults. They have no line.
	Defaults []Entry
	// Derived are the settings that a platform generates from its own fields. Each has the line of that field. Unlike
	// Defaults, they apply even if the file is partial.
	Derived []Entry
	// OtherVariables are assignments next to the node's settings that are not Kafka's, such as an image's own variables.
	OtherVariables []Entry
	// EnvPrefix is set if the settings are environment variables, so that a fix can spell their names.
	EnvPrefix string
	// Ephemeral, if set, is the field that gives the node ephemeral storage. If the kind of storage
	// cannot be known, its Unknown says why.
	Ephemeral *Entry
	// Managed, if set, means that a platform writes the node's id, roles, listeners, quorum and folders.
	Managed *Managed
}

// Managed describes a node whose platform writes some of its settings.
type Managed struct {
	Roles []cluster.Role
	// Network is nil if kafvet does not read the platform's listeners.
	Network *Network
	// ReadOnly are the keys that the platform lets no one change.
	ReadOnly []string
}

// Network is the listeners that a platform is told to open.
type Network struct {
	Listeners []cluster.Listener
	// Unknown, if set, says why there may be more, or why one lacks a field.
	Unknown string
}

// Entry is one assignment.
type Entry struct {
	Key, Value string
	// File is set if the entry is in a different file from its owner.
	File string
	Line int
	// KeyAt is set if the key is written elsewhere than the value, as in a template that takes it from a variable.
	KeyAt cluster.Position
	// Unknown, if set, says why Value is not what Kafka will see.
	Unknown string
	// Overrider, if set, names something unseen that could set the key again. See [MarkOverridable].
	Overrider string
	// Written, if set, is the value as it is on the line, before variables were expanded to give Value.
	Written string
}

// At returns the entry's position, given its owner's file.
func (e Entry) At(owner string) cluster.Position {
	return cluster.Position{File: cmp.Or(e.File, owner), Line: e.Line}
}

// MarkOverridable records that something unseen follows the entries, and could set any of their keys again. Rules can
// fail on such entries, but not pass. An entry that is marked already keeps its overrider.
func MarkOverridable(entries []Entry, overrider string) {
	for i := len(entries) - 1; i >= 0 && entries[i].Overrider == ""; i-- {
		entries[i].Overrider = overrider
	}
}

// Unconfirmed says why the entry may not be in force, or returns "".
func (e Entry) Unconfirmed(owner string) string {
	if e.Overrider == "" {
		return ""
	}
	at := e.At(owner)
	return fmt.Sprintf("%s could override the settings up to %s:%d", e.Overrider, at.File, at.Line)
}

// Field returns the entry as a platform's field, given its owner's file.
func (e Entry) Field(owner string) *cluster.Field {
	if e.Unknown != "" {
		return &cluster.Field{Position: e.At(owner), Unknown: true}
	}
	return &cluster.Field{Position: e.At(owner), Value: e.Value}
}

// atKey returns the entry moved to where its key is written. That is the line to edit if the key is wrong.
func (e Entry) atKey() Entry {
	if e.KeyAt.Line > 0 {
		e.File, e.Line = e.KeyAt.File, e.KeyAt.Line
	}
	return e
}

// Note records a problem that the format found.
func (f *File) Note(line int, key string, problem cluster.Problem, detail string) {
	f.Lines = append(f.Lines, cluster.Line{File: f.Path, Line: line, Key: key, Problem: problem, Detail: detail})
}

// lookup returns the effective entry for the first of the keys that is set, with its value trimmed. It searches the
// file's entries before the defaults.
func (f *File) lookup(keys ...string) (Entry, bool) {
	for _, entries := range [][]Entry{f.Entries, f.Defaults} {
		for _, key := range keys {
			for _, e := range slices.Backward(entries) {
				if e.Key == key {
					e.Value = catalog.Trim(e.Value)
					return e, true
				}
			}
		}
	}
	return Entry{}, false
}

// ID returns the node's id, if the file gives one literally.
func (f *File) ID() (int32, bool) {
	e, ok := f.lookup("node.id", "broker.id")
	id, err := strconv.ParseInt(e.Value, 10, 32)
	return int32(id), ok && e.Unknown == "" && err == nil && id >= 0
}

// LacksID reports whether the file gives no id literally.
func (f *File) LacksID() bool {
	_, ok := f.ID()
	return !ok
}

// Line returns the line that best stands for the node as a whole.
func (f *File) Line() int {
	e, _ := f.lookup("process.roles", "node.id", "broker.id")
	return cmp.Or(f.Start, e.Line, 1)
}

// Mode returns where the node looks for metadata, or "" if the file does not tell.
func (f *File) Mode() cluster.Mode {
	if roles, _ := f.lookup("process.roles"); roles.Value != "" {
		return cluster.KRaft
	}
	if _, ok := f.lookup("zookeeper.connect"); ok {
		return cluster.ZooKeeper
	}
	if _, ok := f.lookup("controller.quorum.voters", "controller.quorum.bootstrap.servers"); ok {
		return cluster.KRaft
	}
	return ""
}

// HasKnownRoles reports whether the node's roles are known for certain.
func (f *File) HasKnownRoles() bool {
	e, ok := f.lookup("process.roles")
	return ok && e.Unknown == "" || f.Mode() == cluster.ZooKeeper || f.Managed != nil
}

// Roles returns the node's roles. If the file does not say, the node counts as a broker: treating it as a controller
// could pass a value that nothing reads.
func (f *File) Roles() []cluster.Role {
	if f.Managed != nil {
		return f.Managed.Roles
	}
	e, _ := f.lookup("process.roles")
	var roles []cluster.Role
	for _, role := range []cluster.Role{cluster.Broker, cluster.Controller} {
		if e.Unknown == "" && slices.Contains(splitList(e.Value), string(role)) {
			roles = append(roles, role)
		}
	}
	if roles == nil {
		return []cluster.Role{cluster.Broker}
	}
	return roles
}

// MetadataAddresses returns the addresses of the node's controllers or, if it runs on ZooKeeper, of its ZooKeepers.
func (f *File) MetadataAddresses() []string {
	if f.Mode() == cluster.ZooKeeper {
		return f.zooKeepers()
	}
	return f.controllers()
}

// ClusterAddresses returns the addresses that all nodes of a cluster share: the [File.MetadataAddresses] or, during a
// migration to KRaft, both the ZooKeepers and the controllers.
func (f *File) ClusterAddresses() []string {
	if f.IsMigrating() {
		return append(f.zooKeepers(), f.controllers()...)
	}
	return f.MetadataAddresses()
}

// IsMigrating reports whether the node takes part in a move from ZooKeeper to KRaft.
func (f *File) IsMigrating() bool {
	e, _ := f.lookup("zookeeper.metadata.migration.enable")
	return strings.EqualFold(e.Value, "true")
}

func (f *File) zooKeepers() []string {
	e, _ := f.lookup("zookeeper.connect")
	hosts, chroot, _ := strings.Cut(e.Value, "/")
	addresses := splitList(hosts)
	for i := range addresses {
		addresses[i] += "/" + chroot
	}
	return addresses
}

func (f *File) controllers() []string {
	var addresses []string
	for _, key := range []string{"controller.quorum.voters", "controller.quorum.bootstrap.servers"} {
		e, _ := f.lookup(key)
		for _, item := range splitList(e.Value) {
			addresses = append(addresses, item[strings.Index(item, "@")+1:])
		}
	}
	return addresses
}

// DataDirs returns the folders that hold the node's logs and metadata, each as an entry. It leaves out unknown ones.
func (f *File) DataDirs() (dirs []Entry) {
	for _, keys := range [][]string{{"log.dirs", "log.dir"}, {"metadata.log.dir"}} {
		e, _ := f.lookup(keys...)
		if e.Unknown != "" || e.Line == 0 && f.Partial != "" {
			continue
		}
		for _, dir := range splitList(e.Value) {
			e.Value = dir
			dirs = append(dirs, e)
		}
	}
	return dirs
}

// AllDataDirs returns every folder that holds the node's logs or metadata, and false if some are not known.
func (f *File) AllDataDirs() ([]string, bool) {
	logs, isSet := f.lookup("log.dirs", "log.dir")
	metadata, _ := f.lookup("metadata.log.dir")
	if logs.Unknown != "" || metadata.Unknown != "" || logs.Line == 0 && f.Partial != "" {
		return nil, false
	}
	if !isSet {
		logs.Value = "/tmp/kafka-logs" // Kafka's default
	}
	return append(splitList(logs.Value), splitList(metadata.Value)...), true
}

// Host returns the host of the first listener that names one, or "".
func (f *File) Host() string {
	for _, key := range []string{advertisedKey, listenersKey} {
		e, _ := f.lookup(key)
		for _, item := range splitList(e.Value) {
			if m := listenerPattern.FindStringSubmatch(item); m != nil && m[2] != "" && m[2] != "0.0.0.0" {
				return m[2]
			}
		}
	}
	return ""
}

// isFragment reports whether the file is only part of a config: Kafka could not start on it alone,
// and it does not say which node it is for.
func (f *File) isFragment() bool {
	_, ok := f.lookup("process.roles", "node.id", "broker.id", "zookeeper.connect")
	return !ok && f.Name == "" && f.Managed == nil
}

// isForVendorBuild reports whether the file has keys for a vendor's own broker, which reads extra
// keys under Kafka's prefixes.
func (f *File) isForVendorBuild() bool {
	return slices.ContainsFunc(f.Entries, func(e Entry) bool {
		return strings.HasPrefix(e.Key, "confluent.") || strings.HasPrefix(e.Key, "automq.")
	})
}

func splitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r <= ' ' })
}
