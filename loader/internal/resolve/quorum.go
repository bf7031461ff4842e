package resolve

import (
	"cmp"
	"strconv"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// addQuorum adds the voters that the files give, unless the cluster has shown its own.
func (b *builder) addQuorum() {
	if len(b.files) == 0 || b.Kafka.Mode != cluster.KRaft && !b.isMigrating() {
		return
	}
	knowsVoterCount := b.spec.Voters != nil && b.spec.Voters.Unknown == ""
	switch {
	case b.reached == nil && b.files[0].Managed == nil:
		b.addQuorumFromFiles()
	case b.reached == nil, b.fromSavedOutput && b.Quorum == nil && knowsVoterCount:
		b.addDeclaredQuorum()
	}
}

func (b *builder) addQuorumFromFiles() {
	for _, node := range b.Nodes {
		if ids := nodeconfig.VoterIDs(node.Config["controller.quorum.voters"]); len(ids) > 0 {
			b.Quorum = &cluster.Quorum{}
			for _, id := range ids {
				b.Quorum.Voters = append(b.Quorum.Voters, cluster.Voter{ID: id})
			}
			b.Observe(cluster.QuorumState)
			return
		}
	}
	b.addGap(b.Resource(), cluster.Gap{
		Section: cluster.QuorumState, Cause: cluster.Unknowable,
		Reason: "the files do not list the quorum's voters; -b reads them from the cluster",
	})
}

// addDeclaredQuorum adds as many voters as the platform's file declares. It adds nothing if the platform manages the
// quorum itself.
func (b *builder) addDeclaredQuorum() {
	voters := b.spec.Voters
	if voters == nil {
		return
	}
	count, err := strconv.ParseUint(voters.Value, 10, 10)
	if err != nil || voters.Unknown != "" {
		b.addGap(b.Resource(), cluster.Gap{
			Section: cluster.QuorumState, Cause: cluster.Unknowable,
			Reason: cmp.Or(voters.Unknown, "the files do not give the number of controllers"),
		})
		return
	}
	b.Quorum = &cluster.Quorum{Voters: []cluster.Voter{}, Declared: new(voters.At(b.spec.File))}
	for id := range int32(count) {
		b.Quorum.Voters = append(b.Quorum.Voters, cluster.Voter{ID: id})
	}
	b.Observe(cluster.QuorumState)
}
