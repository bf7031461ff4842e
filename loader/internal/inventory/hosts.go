package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// These limit an inventory's size, since a pattern with several ranges multiplies its hosts.
const (
	maxHosts       = 10_000
	maxMemberships = 200_000
)

// Inventory is a YAML file of hosts.
type Inventory struct {
	Path   string
	groups map[string]*group
	hosts  map[string]*Host
	// memberships counts each host once for each group that lists it.
	memberships int
}

// Host is a host of an inventory.
type Host struct {
	Name string
	Line int

	groups []*group
	vars   []yamlnode.Node
}

type group struct {
	name     string
	line     int
	priority int
	// depth is the length of the longest path down from the group "all".
	depth    int
	children []*group
	parents  []*group
	vars     []yamlnode.Node
}

// Read reads an inventory.
func Read(file source.File) (*Inventory, error) {
	root, err := yamlnode.Parse(file.Path, file.Text)
	if err != nil {
		return nil, err
	}
	inv := &Inventory{Path: file.Path, groups: map[string]*group{}, hosts: map[string]*Host{}}
	all := inv.addGroup(yamlnode.Member{Key: "all"})
	for _, member := range uniqueMembers(root) {
		if member.IsMapping() {
			addChild(all, inv.addGroup(member))
		}
	}
	if inv.isTooLarge() {
		return nil, textfile.Errorf(file.Path, root.Line,
			"the inventory is past the limit of 10,000 hosts, or of 200,000 memberships of groups")
	}
	if !all.setDepth(0, len(inv.groups)) {
		return nil, textfile.Errorf(file.Path, root.Line, "the inventory's groups form a cycle")
	}
	return inv, nil
}

func (inv *Inventory) isTooLarge() bool {
	return len(inv.hosts) >= maxHosts || inv.memberships >= maxMemberships
}

// uniqueMembers returns a mapping's members. If a key repeats, the last value wins, as it does in Ansible.
func uniqueMembers(mapping yamlnode.Node) []yamlnode.Member {
	members, last := mapping.Members(), map[string]yamlnode.Member{}
	for _, member := range members {
		last[member.Key] = member
	}
	return slices.DeleteFunc(members, func(m yamlnode.Member) bool { return last[m.Key] != m })
}

func (inv *Inventory) addGroup(member yamlnode.Member) *group {
	g := inv.groups[member.Key]
	if g == nil {
		g = &group{name: member.Key, line: member.Line, priority: 1, depth: -1}
		inv.groups[g.name] = g
	}
	g.vars = append(g.vars, member.Get("vars"))
	if priority, err := strconv.Atoi(member.Get("vars", "ansible_group_priority").Text()); err == nil {
		g.priority = priority
	}
	for _, entry := range sectionMembers(member.Get("hosts")) {
		if inv.isTooLarge() {
			break // the inventory is refused
		}
		for _, name := range expandHostPattern(entry.Key, maxHosts) {
			host := cmp.Or(inv.hosts[name], &Host{Name: name, Line: entry.Line})
			host.groups = append(host.groups, g)
			host.vars = append(host.vars, entry.Node)
			inv.hosts[name] = host
			inv.memberships++
		}
	}
	for _, child := range sectionMembers(member.Get("children")) {
		addChild(g, inv.addGroup(child))
	}
	return g
}

// sectionMembers returns the members of a hosts or children section. The section may also be a single name.
func sectionMembers(n yamlnode.Node) []yamlnode.Member {
	if n.IsScalar() {
		return []yamlnode.Member{{Key: n.Text(), Node: n}}
	}
	return uniqueMembers(n)
}

func addChild(parent, child *group) {
	if child.name != "all" {
		parent.children = append(parent.children, child)
		child.parents = append(child.parents, parent)
	}
}

// setDepth sets the depth of a group and its descendants. It returns false if the groups form a cycle.
func (g *group) setDepth(depth, limit int) bool {
	if depth <= g.depth {
		return true
	}
	g.depth = depth
	if depth > limit {
		return false
	}
	for _, child := range g.children {
		if !child.setDepth(depth+1, limit) {
			return false
		}
	}
	return true
}

var (
	hostRange = regexp.MustCompile(`\[(?:(\d{0,9}):(\d{1,9})|([a-zA-Z]):([a-zA-Z]))(?::([1-9]\d{0,8}))?\]`)
	hostPort  = regexp.MustCompile(`^([^:]+):\d+$`)
)

// expandHostPattern returns the hosts of a pattern such as kafka[01:03].example.com, up to a limit.
func expandHostPattern(pattern string, limit int) (names []string) {
	m := hostRange.FindStringSubmatch(pattern)
	if m == nil {
		return []string{hostPort.ReplaceAllString(pattern, "$1")}
	}
	from, _ := strconv.Atoi(m[1]) // 0 if it is left out
	to, _ := strconv.Atoi(m[2])
	step, _ := strconv.Atoi(cmp.Or(m[5], "1"))
	verb := "%0" + strconv.Itoa(len(m[1])) + "d"
	if m[3] != "" {
		from, to, verb = int(m[3][0]), int(m[4][0]), "%c"
	}
	for i := from; i <= to && len(names) < limit; i += step {
		more := expandHostPattern(strings.Replace(pattern, m[0], fmt.Sprintf(verb, i), 1), limit-len(names))
		if len(more) == 0 {
			break
		}
		names = append(names, more...)
	}
	return names
}

// GroupLine returns the line at which a group first appears, or 0 if there is no such group.
func (inv *Inventory) GroupLine(name string) int { return cmp.Or(inv.groups[name], &group{}).line }

// Hosts returns the hosts of a group and of its children, sorted by name.
func (inv *Inventory) Hosts(name string) (hosts []*Host) {
	for _, key := range slices.Sorted(maps.Keys(inv.hosts)) {
		if host := inv.hosts[key]; slices.Contains(host.allGroups(), inv.groups[name]) {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// allGroups returns the groups that a host is in, directly or not, from the lowest precedence to the highest.
func (h *Host) allGroups() (groups []*group) {
	seen := map[*group]bool{}
	for queue := slices.Clone(h.groups); len(queue) > 0; queue = queue[1:] {
		if g := queue[0]; !seen[g] {
			seen[g] = true
			groups = append(groups, g)
			queue = append(queue, g.parents...)
		}
	}
	slices.SortFunc(groups, func(a, b *group) int {
		return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(a.priority, b.priority), cmp.Compare(a.name, b.name))
	})
	return groups
}

// Layer is a mapping of variables.
type Layer struct {
	File string
	yamlnode.Node
}

// Layers returns a host's variables, from the lowest precedence to the highest. load reads the files for a name such
// as group_vars/all.
func (inv *Inventory) Layers(host *Host, load func(name string) []Layer) (layers []Layer) {
	addInline := func(mappings []yamlnode.Node) {
		for _, mapping := range mappings {
			layers = append(layers, Layer{inv.Path, mapping})
		}
	}
	addFromFolder := func(folder, name string) {
		if !strings.ContainsAny(name, `/\`) { // a name must not lead out of the folder
			layers = append(layers, load(path.Join(path.Dir(inv.Path), folder)+"/"+name)...)
		}
	}
	groups := host.allGroups()
	for _, g := range groups {
		addInline(g.vars)
	}
	for _, g := range groups {
		addFromFolder("group_vars", g.name)
	}
	addInline(host.vars)
	addFromFolder("host_vars", host.Name)
	return layers
}
