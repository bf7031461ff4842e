package kubernetes

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// strimziNetwork returns the listeners that a cluster's brokers open to clients. It leaves out the operator's own
// listeners, which are always secured with mutual TLS.
func strimziNetwork(r *resource) *nodeconfig.Network {
	list := r.Get("spec", "kafka", "listeners")
	network := &nodeconfig.Network{Unknown: list.Partial()}
	if len(list.Items()) == 0 {
		network.Unknown = cmp.Or(r.partial(list), r.Path()+" has no list of spec.kafka.listeners")
	}
	for i, item := range list.Items() {
		listener := cluster.Listener{
			Name:     cmp.Or(item.Get("name").Literal(), "#"+strconv.Itoa(i+1)),
			Position: cluster.Position{File: r.Path(), Line: item.Line},
		}
		tls := cmp.Or(item.Get("tls").Entry(), &nodeconfig.Entry{})
		if on, err := strconv.ParseBool(tls.Value); err == nil {
			listener.TLS = &on
		} else {
			network.Unknown = cmp.Or(network.Unknown, tls.Unknown, "a listener's tls is neither true nor false")
		}
		if kind := item.Get("type"); kind.Unknown() != "" {
			network.Unknown = cmp.Or(network.Unknown, kind.Unknown())
		} else if kind.Text() != "internal" && kind.Text() != "cluster-ip" {
			listener.Exposure = kind.Text()
		}
		var why string
		listener.Authentication, why = listenerAuthentication(item.Get("authentication"))
		network.Listeners = append(network.Listeners, listener)
		network.Unknown = cmp.Or(network.Unknown, why)
	}
	return network
}

// listenerAuthentication returns a listener's authentication method, or why that is not known.
func listenerAuthentication(f yamlnode.Field) (method, unknown string) {
	kind := f.Get("type").Entry()
	switch {
	case kind == nil:
		return cluster.NoAuthentication, ""
	case kind.Value != "custom":
		return kind.Value, kind.Unknown
	}
	sasl := cmp.Or(f.Get("sasl").Entry(), &nodeconfig.Entry{})
	certificates := cmp.Or(f.Get("listenerConfig", "ssl.client.auth").Entry(), &nodeconfig.Entry{})
	if sasl.Value == "true" || certificates.Value == "required" {
		return kind.Value, ""
	}
	if why := cmp.Or(sasl.Unknown, certificates.Unknown); why != "" {
		return "", why
	}
	return cluster.NoAuthentication, ""
}

// strimziAuthorization returns the authorizer and the super users of spec.kafka.authorization. The operator adds super
// users of its own.
func strimziAuthorization(r *resource, mode cluster.Mode) []nodeconfig.Entry {
	f := r.specField("kafka.authorization")
	hasNone := f.Entry() == nil && r.config().Partial() == ""
	if r.isPatch || !r.isComplete() || hasNone {
		return nil
	}
	classes := map[string]string{
		"simple":   aclAuthorizer(mode),
		"keycloak": "io.strimzi.kafka.oauth.server.authorizer.KeycloakAuthorizer",
		"opa":      "org.openpolicyagent.kafka.OpaAuthorizer",
		"custom":   f.Get("authorizerClass").Literal(),
	}
	return []nodeconfig.Entry{authorizerEntry(f, classes), superUsersEntry(f, "User:")}
}

// aclAuthorizer returns the class of Kafka's own authorizer.
func aclAuthorizer(mode cluster.Mode) string {
	if mode == cluster.ZooKeeper {
		return "kafka.security.authorizer.AclAuthorizer"
	}
	return "org.apache.kafka.metadata.authorizer.StandardAuthorizer"
}

// authorizerEntry returns authorizer.class.name for an authorization's type. The value is "" if there is no type.
func authorizerEntry(authorization yamlnode.Field, classes map[string]string) nodeconfig.Entry {
	kind := authorization.Get("type")
	e := nodeconfig.Entry{Key: "authorizer.class.name", Value: classes[kind.Literal()], Line: kind.Line}
	if e.Value == "" && kind.Entry() != nil {
		e.Unknown = cmp.Or(kind.Unknown(), "the resource's authorization does not show the authorizer's class")
	}
	return e
}

// superUsersEntry returns super.users as Kafka receives it, with prefix before each name that an authorization lists.
func superUsersEntry(authorization yamlnode.Field, prefix string) nodeconfig.Entry {
	f := authorization.Get("superUsers")
	var users []string
	for _, item := range f.Items() {
		users = append(users, prefix+item.Literal())
	}
	return nodeconfig.Entry{Key: "super.users", Value: strings.Join(users, ";"), Line: f.Line, Unknown: f.Unknown()}
}

// strimziPlugins returns the settings that the resource passes to plug-ins, outside spec.kafka.config.
func strimziPlugins(r *resource) []nodeconfig.Entry {
	spec := r.Get("spec", "kafka")
	entries := spec.Get("tieredStorage", "remoteStorageManager", "config").Entries()
	for _, listener := range spec.Get("listeners").Items() {
		entries = slices.Concat(entries, listener.Get("authentication", "listenerConfig").Entries())
	}
	return entries
}
