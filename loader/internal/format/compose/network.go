package compose

import (
	"cmp"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// maxPorts is the size of the largest port range that is expanded.
const maxPorts = 100

// portMapping matches [[IP:]HOST_PORTS:]PORTS[/PROTOCOL], and has a group for each of the last three.
var portMapping = regexp.MustCompile(`^(?:(?:.*:)?([^:]*):)?(\d{1,5}(?:-\d{1,5})?)(?:/(\w+))?$`)

// resolverKeys are the fields that let a service resolve names from outside its project.
var resolverKeys = []string{"dns", "dns_search", "domainname", "external_links", "extra_hosts", "network_mode"}

// network returns how a service is connected. incomplete means that some of the project's files could not be read.
func (p *project) network(s *service, incomplete bool) *cluster.Network {
	if incomplete || s.IsOverlay() {
		return &cluster.Network{Mode: cluster.UnknownNetwork}
	}
	network := &cluster.Network{Mode: p.networkMode(s), Names: s.hostNames(), OtherNames: s.addedHosts()}
	for _, other := range p.services {
		if s.usesNetworkOf(other) {
			network.Names = append(network.Names, other.hostNames()...)
		} else if other != s {
			network.OtherNames = append(network.OtherNames, other.hostNames()...)
		}
	}
	slices.Sort(network.OtherNames)
	network.OtherNames = slices.Compact(network.OtherNames)

	isUnknown := func(name string) bool { return strings.Contains(name, "$") }
	var arePortsKnown bool
	network.Published, arePortsKnown = s.publishedPorts()
	hasUnknownName := slices.ContainsFunc(slices.Concat(network.Names, network.OtherNames), isUnknown)
	resolvesOutside := slices.ContainsFunc(resolverKeys, func(key string) bool { return s.get(key).Exists() })
	network.Closed = arePortsKnown && len(p.unread) == 0 && !p.isOnOutsideNetwork(s) &&
		!hasUnknownName && !resolvesOutside
	network.Names = slices.DeleteFunc(network.Names, isUnknown)
	network.OtherNames = slices.DeleteFunc(network.OtherNames, isUnknown)
	return network
}

func (p *project) networkMode(s *service) cluster.NetworkMode {
	isJoined := slices.ContainsFunc(p.services, func(other *service) bool { return other.usesNetworkOf(s) })
	isOnHost := slices.ContainsFunc(s.networks(), func(name string) bool {
		return name == "host" || p.topLevel("networks", name, "name").Text() == "host"
	})
	switch mode := s.get("network_mode").value(); {
	case mode == "host", isOnHost:
		return cluster.HostNetwork
	case strings.Contains(mode, "$"):
		return cluster.UnknownNetwork
	case isJoined, strings.HasPrefix(mode, "service:"), strings.HasPrefix(mode, "container:"):
		return cluster.SharedNetwork
	}
	return cluster.ContainerNetwork
}

// usesNetworkOf reports whether a service uses the network interfaces of another.
func (s *service) usesNetworkOf(other *service) bool {
	kind, name, _ := strings.Cut(s.get("network_mode").value(), ":")
	return (kind == "service" || kind == "container") && slices.Contains(other.hostNames(), strings.ToLower(name))
}

// hostNames returns the names under which the project's containers reach a service, its own name first.
func (s *service) hostNames() []string {
	names := []string{s.Name, s.get("container_name").value()}
	if hostname := s.get("hostname").value(); net.ParseIP(hostname) == nil { // an IP address is never looked up
		names = append(names, hostname)
	}
	for _, l := range s.collect("networks") {
		for _, network := range l.Members() {
			for _, alias := range append(network.Get("aliases").Items(), network.Get("ipv4_address")) {
				names = append(names, l.with(alias).value())
			}
		}
	}
	var distinct []string
	for _, name := range names {
		if name = strings.ToLower(name); name != "" && !slices.Contains(distinct, name) {
			distinct = append(distinct, name)
		}
	}
	return distinct
}

// addedHosts returns the names that a service's extra_hosts and links give it.
func (s *service) addedHosts() (names []string) {
	for _, l := range s.collect("extra_hosts") {
		for _, m := range l.Members() {
			names = append(names, strings.ToLower(m.Key))
		}
		for _, item := range l.Items() {
			name, _, _ := strings.Cut(strings.Replace(l.with(item).value(), "=", ":", 1), ":")
			names = append(names, strings.ToLower(name))
		}
	}
	for _, l := range s.collect("links") {
		for _, item := range l.Items() {
			if _, alias, ok := strings.Cut(l.with(item).value(), ":"); ok {
				names = append(names, strings.ToLower(alias))
			}
		}
	}
	return names
}

// networks returns the keys of the networks that a service is on.
func (s *service) networks() (keys []string) {
	for _, l := range s.collect("networks") {
		for _, m := range l.Members() {
			keys = append(keys, m.Key)
		}
		for _, item := range l.Items() {
			keys = append(keys, l.with(item).value())
		}
	}
	if keys == nil {
		return []string{"default"}
	}
	return keys
}

// isOnOutsideNetwork reports whether a service is on a network that other projects' containers may join.
func (p *project) isOnOutsideNetwork(s *service) bool {
	return slices.ContainsFunc(s.networks(), func(key string) bool {
		network := p.topLevel("networks", key)
		isDeclared := key == "default" || slices.ContainsFunc(p.files, func(file string) bool {
			declared := p.root(file).Get("networks").Members()
			return slices.ContainsFunc(declared, func(m yamlnode.Member) bool { return m.Key == key })
		})
		return !isDeclared || network.Get("external").Exists() || network.Get("name").Exists() ||
			cmp.Or(network.Get("driver").Text(), "bridge") != "bridge"
	})
}

// publishedPorts returns a service's TCP ports that the host forwards, and false if some are not known.
func (s *service) publishedPorts() (ports []cluster.PublishedPort, complete bool) {
	complete = true
	for _, l := range s.collect("ports") {
		for _, item := range l.Items() {
			written := l.with(item).value()
			if item.IsMapping() {
				written = l.with(item.Get("published")).value() + ":" + l.with(item.Get("target")).value() + "/" +
					cmp.Or(item.Get("protocol").Text(), "tcp")
			}
			parsed, ok := parsePorts(written)
			ports = append(ports, parsed...)
			complete = complete && ok
		}
	}
	return ports, complete
}

// parsePorts parses one item of ports, in the short syntax. It returns false if the item is invalid or too wide a
// range.
func parsePorts(written string) (ports []cluster.PublishedPort, ok bool) {
	m := portMapping.FindStringSubmatch(written)
	if m == nil {
		return nil, false
	}
	hostFirst, hostLast := portRange(m[1])
	first, last := portRange(m[2])
	if last-first >= maxPorts {
		return nil, false
	}
	if protocol := cmp.Or(m[3], "tcp"); protocol != "tcp" {
		return nil, true
	}
	for port := first; port <= last; port++ {
		published := cluster.PublishedPort{Port: port}
		if hostFirst > 0 && hostLast-hostFirst == last-first { // else Docker picks one
			published.HostPort = hostFirst + port - first
		}
		ports = append(ports, published)
	}
	return ports, true
}

// portRange reads a port or FIRST-LAST. It returns zeros for anything else.
func portRange(text string) (first, last int) {
	from, to, _ := strings.Cut(text, "-")
	first, _ = strconv.Atoi(from)
	last, _ = strconv.Atoi(cmp.Or(to, from))
	return first, last
}
