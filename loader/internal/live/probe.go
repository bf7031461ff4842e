package live

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/setting"
)

// probeController asks the controller which settings it would give a new topic. It creates nothing.
func (r *reader) probeController(ctx context.Context) error {
	if !r.supports(kmsg.CreateTopics, 5) {
		return errors.New("the cluster is too old to answer it")
	}
	topic, err := askAny(ctx, r, probeLane, validateCreateTopic(-1))
	defaultFits := !errors.Is(err, kerr.InvalidReplicationFactor)
	if !defaultFits { // fewer brokers are up than the default asks for
		topic, err = askAny(ctx, r, probeLane, validateCreateTopic(1))
	}
	if err != nil {
		return err
	}
	static := func(key string, n int64) setting.Given {
		return setting.At(cluster.Place{Source: cluster.FromStatic, Key: key}, cluster.ValueOf(n))
	}
	r.Probed = []setting.Given{static("num.partitions", int64(topic.NumPartitions))}
	if defaultFits {
		r.Probed = append(r.Probed, static("default.replication.factor", int64(topic.ReplicationFactor)))
	}
	for _, c := range topic.Configs {
		place := cluster.Place{Source: configSources[kmsg.ConfigSource(c.Source)], Key: c.Name}
		isWanted := c.Name == cluster.MinISRKey || c.Name == cluster.UncleanElectionKey
		if isWanted && place.Source != cluster.FromDynamicDefault {
			r.Probed = append(r.Probed, r.typedSetting(catalog.Broker, place, c.Value, 0))
		}
	}
	r.markObserved(cluster.Controllers)
	return nil
}

func validateCreateTopic(replicas int16) requestFunc[*kmsg.CreateTopicsResponseTopic] {
	return func(ctx context.Context, broker kmsg.Requestor) (*kmsg.CreateTopicsResponseTopic, error) {
		req := kmsg.NewPtrCreateTopicsRequest()
		req.ValidateOnly = true
		req.Topics = []kmsg.CreateTopicsRequestTopic{
			{Topic: "kafvet-probe-" + rand.Text(), NumPartitions: -1, ReplicationFactor: replicas},
		}
		resp, err := req.RequestWith(ctx, broker)
		if err != nil {
			return nil, err
		}
		if len(resp.Topics) != 1 {
			return nil, errLeftOut
		}
		return &resp.Topics[0], kafkaError(cmp.Or(resp.Topics[0].ErrorCode, resp.Topics[0].ConfigErrorCode))
	}
}
