package clientconfig

import (
	"net"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/format"
)

// ResolveWorker resolves the setup of a Connect worker. The part that it returns joins the cluster at its bootstrap
// address.
func (s Setup) ResolveWorker(name string) format.ClientConfig {
	client, gaps := s.Resolve(name)
	return format.ClientConfig{File: s.File, Clients: []cluster.Client{client}, Gaps: gaps, IsWorker: true}
}

// Address is a host, in lower case, and a port.
type Address struct{ Host, Port string }

// Bootstrap returns a worker's bootstrap addresses, as far as they are known.
func Bootstrap(worker format.ClientConfig) (addresses []Address) {
	for _, server := range worker.Clients[0].Config["bootstrap.servers"].List() {
		if _, rest, hasProtocol := strings.Cut(server, "://"); hasProtocol {
			server = rest
		}
		if host, port, err := net.SplitHostPort(server); err == nil {
			addresses = append(addresses, Address{strings.ToLower(host), port})
		}
	}
	return addresses
}
