package live

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/setting"
)

// A topic's description is about 2 KB, so a batch's answer stays near 2 MB.
const topicsPerRequest = 1000

type topicConfigResult = result[[]kmsg.DescribeConfigsResponseResourceConfig]

type topicConfigs = map[string]topicConfigResult

// readTopicConfigs reads every topic's config, and drops the topics that were deleted since Metadata was read. An
// unknown topic is retried first, because a broker that has just become the seed may not know the newest topics yet.
func (r *reader) readTopicConfigs(ctx context.Context) {
	deleted := map[string]bool{}
	var mu sync.Mutex
	read := func(topics []cluster.Topic, lane lane) {
		for batch := range slices.Chunk(topics, topicsPerRequest) {
			names := make([]string, len(batch))
			for i := range batch {
				names[i] = batch[i].Name
			}
			answers, err := askAny(ctx, r, lane, describeTopicsNamed(names))
			mu.Lock()
			for i := range batch {
				answer, ok := answers[names[i]]
				if !ok {
					answer.err = err
				}
				deleted[names[i]] = r.applyConfigResult(&batch[i], answer)
			}
			mu.Unlock()
		}
	}
	// Use two connections for many topics. A broker handles a connection's requests one at a time, and these requests take
	// most of the time of a large read.
	half := len(r.Topics)
	if half > topicsPerRequest/4 {
		half /= 2
	}
	var wg sync.WaitGroup
	wg.Go(func() { read(r.Topics[half:], configsLane) })
	read(r.Topics[:half], mainLane)
	wg.Wait()
	r.Topics = slices.DeleteFunc(r.Topics, func(t cluster.Topic) bool { return deleted[t.Name] })
}

func (r *reader) applyConfigResult(topic *cluster.Topic, answer topicConfigResult) (deleted bool) {
	switch {
	case answer.err == nil:
		r.applyTopicConfig(topic, answer.value)
	case errors.Is(answer.err, kerr.UnknownTopicOrPartition):
		return true
	default:
		r.failAt(cluster.Gap{Resource: topic.Resource()}, "topic configs", asDenial(answer.err, aclTopicConfigs))
	}
	return false
}

// describeTopicsNamed returns a result for every topic or for none. Its error is the most retriable of the topics'.
func describeTopicsNamed(names []string) requestFunc[topicConfigs] {
	return func(ctx context.Context, broker kmsg.Requestor) (topicConfigs, error) {
		req := kmsg.NewPtrDescribeConfigsRequest()
		answers := make(topicConfigs, len(names))
		for _, name := range names {
			resource := kmsg.DescribeConfigsRequestResource{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: name}
			req.Resources = append(req.Resources, resource)
			answers[name] = topicConfigResult{err: errLeftOut}
		}
		resp, err := req.RequestWith(ctx, broker)
		if err != nil {
			return nil, err
		}
		for _, topic := range resp.Resources {
			answer := answers[topic.ResourceName]
			answer.value, answer.err = topic.Configs, kafkaError(topic.ErrorCode)
			answers[topic.ResourceName] = answer
			err = moreRetriable(err, answer.err)
		}
		return answers, err
	}
}

// applyTopicConfig keeps the values that are set on the topic itself. The inherited values are only the answering
// broker's view, which is wrong for the keys that the controller reads.
func (r *reader) applyTopicConfig(topic *cluster.Topic, configs []kmsg.DescribeConfigsResponseResourceConfig) {
	topic.Config, topic.Origins = cluster.Config{}, cluster.Origins{}
	for _, c := range configs {
		if c.Source == kmsg.ConfigSourceDynamicTopicConfig {
			given := r.typedSetting(catalog.Topic, cluster.Place{Source: cluster.FromTopic, Key: c.Name}, c.Value, c.ConfigType)
			for _, gap := range setting.SetOnTopic(topic, given) {
				r.recordGap(gap)
			}
		} else if r.Kafka.Hosted {
			r.noteInherited(c)
		}
	}
}

func (r *reader) noteInherited(c kmsg.DescribeConfigsResponseResourceConfig) {
	if r.Inherited == nil {
		r.Inherited = cluster.Config{}
	}
	value := r.typedSetting(catalog.Topic, cluster.Place{Key: c.Name}, c.Value, c.ConfigType).Value
	if earlier, seen := r.Inherited[c.Name]; seen && !earlier.Equal(value) {
		value = cluster.Value{}
	}
	r.Inherited[c.Name] = value
}
