package terraform

import (
	"cmp"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// mskNetwork returns a cluster's listeners. Each is named after the argument that opens it.
func mskNetwork(r resource, args *node) *nodeconfig.Network {
	network := &nodeconfig.Network{}
	open := func(name string, by *node, tls bool, authentication string) {
		network.Listeners = append(network.Listeners, cluster.Listener{
			Name: name, TLS: &tls, Authentication: authentication, Position: cmp.Or(by, r.node).position(),
		})
	}
	transit, clients := args.get("encryption_info", "encryption_in_transit"), args.get("client_authentication")
	encryption, inCluster := transit.get("client_broker"), transit.get("in_cluster")
	iam, scram := clients.get("sasl", "iam"), clients.get("sasl", "scram")
	authorities, anonymous := clients.get("tls", "certificate_authority_arns"), clients.get("unauthenticated")

	if iam.known() == "true" {
		open("sasl.iam", iam, true, "iam")
	}
	if scram.known() == "true" {
		open("sasl.scram", scram, true, "scram")
	}
	if len(authorities.elements()) > 0 {
		open("tls", authorities, true, "tls")
	}
	methodUnknown := cmp.Or(iam.unknown(), scram.unknown(), authorities.unknown())
	// A cluster with no authentication method lets everyone in.
	hasNoMethod := len(network.Listeners) == 0 && methodUnknown == "" && anonymous.unknown() == ""
	unauthenticated := anonymous.known() == "true" || hasNoMethod
	if unauthenticated && encryption.known() != "PLAINTEXT" {
		open("unauthenticated", cmp.Or(anonymous, clients), true, cluster.NoAuthentication)
	}
	if mode := encryption.known(); mode == "PLAINTEXT" || mode == "TLS_PLAINTEXT" {
		open("client_broker", encryption, false, cluster.NoAuthentication)
	}
	if inCluster.known() == "false" {
		open("in_cluster", inCluster, false, "internal")
	}
	network.Unknown = cmp.Or(encryption.unknown(), inCluster.unknown(), anonymous.unknown(), methodUnknown)
	return network
}
