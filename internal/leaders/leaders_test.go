package leaders

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kafvet/kafvet/cluster"
)

func TestRackAddsUpItsBrokers(t *testing.T) {
	load := func(n int) cluster.Load {
		return cluster.Load{
			Replicas: n, Leaders: n, Preferred: n, LedElsewhere: n,
			BytesHeld: new(int64(n)), BytesLed: new(int64(n)), RecordsPerSecond: new(float64(n)),
		}
	}
	var r Report
	r.addBroker(Broker{ID: 1, Rack: "a", Load: load(1)})
	r.addBroker(Broker{ID: 2, Rack: "b", Load: load(2)})
	r.addBroker(Broker{ID: 3, Rack: "a", Load: load(4)})
	if diff := cmp.Diff([]Rack{{"a", load(5)}, {"b", load(2)}}, r.Racks); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
