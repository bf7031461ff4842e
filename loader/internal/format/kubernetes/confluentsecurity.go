package kubernetes

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/kubeobject"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// confluentNetwork returns the listeners that a Kafka or a KRaftController describes. A broker always has the internal
// listener. It returns nil for a patch, or if the overrides could change a listener's protocol.
func confluentNetwork(r *resource, overrides []nodeconfig.Entry) *nodeconfig.Network {
	setsProtocols := func(e nodeconfig.Entry) bool { return e.Key == "listener.security.protocol.map" }
	if r.isPatch || slices.ContainsFunc(overrides, setsProtocols) {
		return nil
	}
	network := &nodeconfig.Network{
		Unknown: "Confluent for Kubernetes may open listeners that spec.listeners does not describe",
	}
	listeners := r.specField("listeners")
	for _, name := range []string{"internal", "external", "replication", "controller"} {
		if f := listeners.Get(name); f.Exists() || name == "internal" && r.kind == confluentKafka {
			network.Listeners = append(network.Listeners, confluentListener(name, f))
		}
	}
	for i, f := range listeners.Get("custom").Items() {
		name := cmp.Or(f.Get("name").Literal(), "#"+strconv.Itoa(i+1))
		network.Listeners = append(network.Listeners, confluentListener(name, f))
	}
	return network
}

func confluentListener(name string, f yamlnode.Field) cluster.Listener {
	listener := cluster.Listener{
		Name: name, Position: kubeobject.Position(f),
		Authentication: f.Get("authentication", "type").Literal(), Exposure: f.Get("externalAccess", "type").Literal(),
	}
	if f.Get("authentication").Entry() == nil {
		listener.Authentication = cluster.NoAuthentication
	}
	if tls := f.Get("tls", "enabled"); tls.Unknown() == "" {
		listener.TLS = new(isTrue(tls))
	}
	return listener
}

// confluentAuthorization returns the authorizer and the super users of spec.authorization.
func confluentAuthorization(r *resource, mode cluster.Mode) []nodeconfig.Entry {
	f := r.specField("authorization")
	// A controller with no authorization of its own may use the authorizer of its brokers.
	mayFollowBrokers := r.kind == confluentController && !f.Exists()
	if r.isPatch || r.specField("configOverrides.server").Unknown() != "" || mayFollowBrokers {
		return nil
	}
	classes := map[string]string{
		"simple": aclAuthorizer(mode),
		"rbac":   "io.confluent.kafka.security.authorizer.ConfluentServerAuthorizer",
	}
	return []nodeconfig.Entry{authorizerEntry(f, classes), superUsersEntry(f, "")}
}
