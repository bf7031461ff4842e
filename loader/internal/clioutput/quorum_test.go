package clioutput

import "testing"

func TestVoterLagMayPass32Bits(t *testing.T) {
	const month = 30 * 24 * 60 * 60
	quorum := combineQuorum(readAll("ClusterId: c\nLeaderId: 1\nLeaderEpoch: 1\n" +
		"MaxFollowerLagTimeMs: 2592000000\nCurrentVoters: [1,2]\n"))
	if lag := quorum.Voters[1].LagSeconds; lag == nil || *lag != month {
		t.Errorf("the follower's lag is %v, want %d seconds", lag, month)
	}
}

func TestLaterStatusReplacesTheLag(t *testing.T) {
	quorum := combineQuorum(readAll(quorumStatus(1, 0) + quorumStatus(1, -1)))
	if lag := quorum.Voters[1].LagSeconds; lag != nil {
		t.Errorf("the follower's lag is %d, want it unknown", *lag)
	}
}
