package nodeconfig

import (
	"net"
	"net/netip"
	"strings"
)

// HasAddress reports whether the node advertises or binds a host and port.
func (f *File) HasAddress(host, port string) bool {
	for _, key := range []string{advertisedKey, listenersKey} {
		e, isSet := f.lookup(key)
		if !isSet && key == listenersKey && f.Managed == nil && f.Partial == "" {
			e.Value = "PLAINTEXT://:9092" // Kafka's default
		}
		for _, item := range splitList(e.Value) {
			m := listenerPattern.FindStringSubmatch(item)
			if m == nil || m[3] != port {
				continue
			}
			acceptsLoopback := IsLoopback(m[2]) || m[2] == "" || m[2] == "0.0.0.0"
			if strings.EqualFold(m[2], host) || IsLoopback(host) && acceptsLoopback {
				return true
			}
		}
	}
	return false
}

// IsOwnMachine reports whether an address points back at the machine or container that uses it. The address may have a
// port and a ZooKeeper chroot.
func IsOwnMachine(address string) bool {
	host, _, _ := strings.Cut(address, "/")
	if bare, _, err := net.SplitHostPort(host); err == nil {
		host = bare
	}
	return IsLoopback(host) || host == "0.0.0.0"
}

// IsLoopback reports whether a host is localhost or a loopback address.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}
