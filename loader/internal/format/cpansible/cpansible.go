// Package cpansible reads the inventories of cp-ansible, Confluent's collection for Ansible.
package cpansible

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strconv"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/image"
	"github.com/kafvet/kafvet/loader/internal/inventory"
	"github.com/kafvet/kafvet/loader/internal/jinja"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/properties"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// The groups of hosts on which the collection installs Kafka.
const (
	brokerGroup     = "kafka_broker"
	controllerGroup = "kafka_controller"
)

// Format reads YAML inventories, with the group_vars and host_vars beside them.
type Format struct{}

// Name returns "cp-ansible".
func (Format) Name() string { return "cp-ansible" }

// groupKey matches the start of either group in block style. It recognises an inventory that does not parse.
var groupKey = regexp.MustCompile(`(?m)^kafka_(broker|controller):\s*\n\s+(hosts|children|vars):`)

// Claims reports whether a file is an inventory with brokers or controllers.
func (Format) Claims(file source.File) bool {
	namesGroup := bytes.Contains(file.Text, []byte(brokerGroup)) || bytes.Contains(file.Text, []byte(controllerGroup))
	if !namesGroup || !slices.Contains([]string{"", ".yml", ".yaml", ".json"}, path.Ext(file.Path)) {
		return false
	}
	inv, err := inventory.Read(file)
	if err != nil {
		return groupKey.Match(file.Text) && bytes.Contains(file.Text, []byte("_custom_properties")) &&
			!bytes.Contains(file.Text, []byte("{%"))
	}
	return len(inv.Hosts(brokerGroup))+len(inv.Hosts(controllerGroup)) > 0
}

// Read returns a cluster for each inventory.
func (Format) Read(files []source.File, tree format.Tree) format.Result {
	r := &reader{tree: tree, files: map[string]*variableFile{}, layers: map[string][]inventory.Layer{}}
	for _, file := range files {
		inv, err := inventory.Read(file)
		if err != nil {
			r.result.Errors = append(r.result.Errors, err)
			continue
		}
		r.files[file.Path] = newVariableFile(file.Text)
		r.readInventory(inv)
	}
	r.leaveUnusedVariables()
	return r.result
}

type reader struct {
	tree   format.Tree
	result format.Result
	files  map[string]*variableFile     // by path
	layers map[string][]inventory.Layer // by a name such as group_vars/all
}

// host is a broker or a controller with its variables.
type host struct {
	*inventory.Host
	role      cluster.Role
	layers    []inventory.Layer
	variables inventory.Variables
	engine    *jinja.Engine
}

func (r *reader) readInventory(inv *inventory.Inventory) {
	brokers := r.hosts(inv, brokerGroup, cluster.Broker)
	controllers := r.hosts(inv, controllerGroup, cluster.Controller)
	hosts := slices.Concat(brokers, controllers)
	if !usesCollection(inv, hosts) {
		return
	}
	c := format.Cluster{
		Ref: inv.Path, File: inv.Path, Line: inv.GroupLine(groupOf(hosts[0].role)), Platform: "confluent",
		BrokerCount: len(brokers), Version: hosts[0].version(),
	}
	switch hasZooKeeper := len(inv.Hosts("zookeeper")) > 0; {
	case len(controllers) > 0 && !hasZooKeeper:
		c.Mode = cluster.KRaft
		c.Voters = &nodeconfig.Entry{
			Key: "hosts", Value: strconv.Itoa(len(controllers)), Line: inv.GroupLine(controllerGroup),
		}
	case len(controllers) == 0 && hasZooKeeper:
		c.Mode = cluster.ZooKeeper
	}
	c.NodeVersions = map[string]string{}
	for _, h := range hosts {
		node := r.node(inv, h)
		if h.role == cluster.Controller && slices.ContainsFunc(brokers, func(b host) bool { return b.Host == h.Host }) {
			node.Name += " controller"
		}
		c.NodeVersions[node.Name] = h.version()
		c.Nodes = append(c.Nodes, node)
		if h.version() != c.Version {
			c.Version = ""
		}
		r.recordUse(inv.Path, h)
	}
	r.result.Clusters = append(r.result.Clusters, c)
}

func groupOf(role cluster.Role) string {
	if role == cluster.Controller {
		return controllerGroup
	}
	return brokerGroup
}

func (r *reader) hosts(inv *inventory.Inventory, group string, role cluster.Role) (hosts []host) {
	for _, member := range inv.Hosts(group) {
		h := host{Host: member, role: role, layers: inv.Layers(member, r.loadLayers), variables: inventory.Variables{}}
		for _, layer := range h.layers {
			h.variables.Add(layer.File, layer.Node, true) // the collection refuses to run without hash_behaviour=merge
		}
		h.engine = &jinja.Engine{Variable: func(name string) jinja.Value {
			if v, ok := h.variables[name]; ok {
				return v
			}
			return jinja.Value{Data: jinja.Unknown{}} // the collection's own defaults may give it
		}}
		hosts = append(hosts, h)
	}
	return hosts
}

var collectionVariable = regexp.MustCompile(`^confluent_|^kafka_(broker|controller)_custom_`)

// usesCollection reports whether an inventory is for cp-ansible. Other playbooks may use the same group names.
func usesCollection(inv *inventory.Inventory, hosts []host) bool {
	for _, h := range hosts {
		for name := range h.variables {
			if collectionVariable.MatchString(name) {
				return true
			}
		}
	}
	return inv.GroupLine("control_center") > 0
}

// evaluate returns one of the host's variables.
func (h host) evaluate(name string) (jinja.Value, error) {
	h.engine.Used = append(h.engine.Used, name)
	return h.engine.Evaluate(context.Background(), h.variables.Get(name)) // the engine's own limits bound the time
}

// version returns the release of Apache Kafka that the host gets, or "".
func (h host) version() string {
	v, _ := h.evaluate("confluent_package_version") // after an error it is unknown
	text, _ := h.engine.Text(v)
	return image.ConfluentVersion(text)
}

// node returns a host's settings. They are always partial, because the collection derives many more from
// other variables.
func (r *reader) node(inv *inventory.Inventory, h host) nodeconfig.File {
	node := nodeconfig.File{
		Path: inv.Path, Start: h.Line, Name: h.Name, Count: 1,
		Partial: "cp-ansible writes settings of its own",
		Managed: &nodeconfig.Managed{Roles: []cluster.Role{h.role}},
	}
	name := groupOf(h.role) + "_custom_properties"
	written := h.variables.Get(name).At
	custom, err := h.evaluate(name)
	settings, ok := custom.Data.(*jinja.Dict)
	switch {
	case err != nil:
		r.addError(textfile.Errorf(written.File, written.Line, "%w", err))
	case ok:
		for _, pair := range settings.Pairs {
			node.Entries = append(node.Entries, h.entries(pair, written)...)
		}
	case written.File != "":
		h.engine.Used = nil // so the variable stays unread
	}
	return node
}

// entries returns what Kafka reads from the line that the collection writes for one custom property.
func (h host) entries(pair jinja.Pair, fallback source.Position) []nodeconfig.Entry {
	key, _ := h.engine.Text(pair.Key)
	value, known := h.engine.Text(pair.Value)
	entries := []nodeconfig.Entry{{Key: key, Unknown: "the value needs a variable that the inventory does not give"}}
	if known {
		entries = properties.ReadNode(source.NewFile("", []byte(key+"="+value))).Entries
	}
	keyAt := cmp.Or(pair.Key.At, fallback)
	valueAt := cmp.Or(pair.Value.At, keyAt)
	for i := range entries {
		entries[i].File, entries[i].Line = valueAt.File, valueAt.Line
		if keyAt != valueAt {
			entries[i].KeyAt = cluster.Position{File: keyAt.File, Line: keyAt.Line}
		}
	}
	return entries
}

// addError records an error, unless an identical one is already recorded.
func (r *reader) addError(err error) {
	if !slices.ContainsFunc(r.result.Errors, func(known error) bool { return known.Error() == err.Error() }) {
		r.result.Errors = append(r.result.Errors, err)
	}
}
