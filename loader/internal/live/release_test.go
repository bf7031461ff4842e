package live

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/state"
)

func apiVersionsResponse(apis *kversion.Versions) *kmsg.ApiVersionsResponse {
	resp := kmsg.NewPtrApiVersionsResponse()
	apis.EachMaxKeyVersion(func(key, highest int16) {
		resp.ApiKeys = append(resp.ApiKeys, kmsg.ApiVersionsResponseApiKey{ApiKey: key, MaxVersion: highest})
	})
	return resp
}

func TestStatedReleaseAppliesOnlyToAFork(t *testing.T) {
	fork := kversion.V2_8_0()
	fork.SetMaxKeyVersion(kmsg.Produce.Int16(), 3)
	fork.SetMaxKeyVersion(kmsg.Fetch.Int16(), 15)
	for want, apis := range map[string]*kversion.Versions{"2.8": kversion.V2_8_0(), "3.6": fork} {
		r := &reader{Options: Options{Version: catalog.Version{Major: 3, Minor: 6}}}
		node := &state.Node{}
		r.detectRelease(apiVersionsResponse(apis))
		r.applyAPIs(node, apiVersionsResponse(apis))
		if r.Kafka.Version != want || node.Release != want {
			t.Errorf("the cluster is on %s and the node on %s, want %s", r.Kafka.Version, node.Release, want)
		}
	}

	r, node := &reader{}, &state.Node{}
	r.detectRelease(apiVersionsResponse(fork))
	r.applyAPIs(node, apiVersionsResponse(fork))
	if node.Release != "" || len(r.Assumed) != 1 {
		t.Errorf("with no word from the user, a fork's node is on %q, and assumed is %q", node.Release, r.Assumed)
	}
}

func TestTheNewestFeaturesWin(t *testing.T) {
	finalized := func(epoch int64, level int16) *kmsg.ApiVersionsResponse {
		return &kmsg.ApiVersionsResponse{
			FinalizedFeaturesEpoch: epoch,
			FinalizedFeatures: []kmsg.ApiVersionsResponseFinalizedFeature{
				{Name: cluster.MetadataVersion, MaxVersionLevel: level},
			},
		}
	}
	r := &reader{}
	for _, answer := range []*kmsg.ApiVersionsResponse{finalized(5, 14), finalized(9, 21), finalized(6, 14), {}} {
		r.applyFeatures(answer)
	}
	if got, want := r.Features[cluster.MetadataVersion], (cluster.Feature{Level: 21, Name: "3.9-IV0"}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
