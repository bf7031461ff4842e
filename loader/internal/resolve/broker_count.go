package resolve

import (
	"fmt"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// countBrokers sets the number of brokers. It leaves that unknown if the inputs may show only some of them.
func (b *builder) countBrokers() {
	if b.spec.File != "" && (b.reached == nil || b.fromSavedOutput) {
		b.BrokerCount = b.spec.BrokerCount
		if b.BrokerCount > 0 {
			b.Observe(cluster.BrokerCount)
		}
		return
	}
	oneFileEach := len(b.files) > 1 && b.duplicateIDs == nil && !slices.ContainsFunc(b.files, (*nodeconfig.File).LacksID)
	if b.fromSavedOutput || b.reached == nil && !oneFileEach {
		return
	}
	for _, node := range b.Nodes {
		isCombined := node.Is(cluster.Broker) && node.Is(cluster.Controller)
		if b.reached == nil && isCombined && b.hasVoterWithoutFile(&node) {
			b.BrokerCount = 0
			return
		}
		if node.Is(cluster.Broker) && (b.reached == nil || node.State != "") {
			b.BrokerCount++
		}
	}
	if b.BrokerCount > 0 {
		b.Observe(cluster.BrokerCount)
	}
}

// hasVoterWithoutFile reports whether a node's file names a voter that has no file.
func (b *builder) hasVoterWithoutFile(node *cluster.Node) bool {
	voters := nodeconfig.VoterIDs(node.Config["controller.quorum.voters"])
	return len(node.Config["controller.quorum.bootstrap.servers"].List()) > len(b.Nodes) ||
		slices.ContainsFunc(voters, func(id int32) bool { return b.Node(fmt.Sprint(id)) == nil })
}
