package platforms

import "testing"

func TestAivenFixNamesOnlyItsOptions(t *testing.T) {
	for key, want := range map[string]string{
		"auto.create.topics.enable":    "avn service update SERVICE -c kafka.auto_create_topics_enable=false",
		"auto.leader.rebalance.enable": NoAivenOption,
		"unclean.leader.election.enable": "set unclean_leader_election_enable to false on each topic; " +
			"an Aiven service has no such option",
	} {
		if got := setOnAiven(key, "false"); got != want {
			t.Errorf("the fix for %s is %q, want %q", key, got, want)
		}
	}
}
