package main

import (
	"context"
	"reflect"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/internal/kafkatest"
)

// faultScope says which later requests a fault also affects.
type faultScope int

const (
	oneRequest faultScope = iota
	wholeAPI
	wholeBroker
)

// responder returns the response that the broker would give without a fault.
type responder = func() kmsg.Response

type fault struct {
	name  string
	scope faultScope
	// harmless means that the run must still give the correct result, and must not exit 2.
	harmless bool
	inject   func(s *simulation, normal responder) kafkatest.Reply
}

var (
	dies = fault{"dies", oneRequest, false, func(s *simulation, _ responder) kafkatest.Reply {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.dead[s.at.broker] = true
		return kafkatest.Reply{}
	}}
	hangs = fault{"hangs", wholeBroker, false, func(s *simulation, _ responder) kafkatest.Reply {
		<-s.done
		return kafkatest.Reply{}
	}}
	deletes = fault{"a topic is deleted", oneRequest, true, func(s *simulation, normal responder) kafkatest.Reply {
		// TestDeletedTopicLeavesItsGroups shows that the deletion works.
		_, _ = s.admin.DeleteTopic(context.Background(), topicToDelete)
		return kafkatest.Reply{Response: normal()}
	}}
	leavesOut = fault{"leaves something out", oneRequest, false, alterReply(leaveOut)}
	throttles = fault{"throttles for long", wholeBroker, false, throttle(time.Minute)}

	faults = []fault{
		dies, hangs, deletes, leavesOut, throttles,
		{"is slow once", oneRequest, true, delay(2 * time.Second)},
		{"is slow from then on", wholeBroker, false, delay(6 * time.Second)},
		{"cuts one reply", oneRequest, true, cutReply},
		{"cuts every reply", wholeAPI, false, cutReply},
		{"throttles", oneRequest, true, throttle(time.Second)},
		{"times out once", oneRequest, true, replyWithError(kerr.RequestTimedOut)},
		{"is not ready once", oneRequest, true, alterReply(notReady)},
		{"keeps timing out", wholeAPI, false, replyWithError(kerr.RequestTimedOut)},
		{"fails for good", wholeAPI, false, replyWithError(kerr.InvalidConfig)},
	}
)

type injector = func(*simulation, responder) kafkatest.Reply

func cutReply(_ *simulation, normal responder) kafkatest.Reply {
	return kafkatest.Reply{Response: normal(), Cut: true}
}

func delay(d time.Duration) injector {
	return func(_ *simulation, normal responder) kafkatest.Reply {
		time.Sleep(d)
		return kafkatest.Reply{Response: normal()}
	}
}

func alterReply(change func(kmsg.Response)) injector {
	return func(_ *simulation, normal responder) kafkatest.Reply {
		resp := normal()
		if resp != nil {
			change(resp)
		}
		return kafkatest.Reply{Response: resp}
	}
}

func throttle(d time.Duration) injector {
	return alterReply(func(resp kmsg.Response) {
		if throttled, ok := resp.(kmsg.SetThrottleResponse); ok {
			throttled.SetThrottle(int32(d.Milliseconds()))
		}
	})
}

func replyWithError(err *kerr.Error) injector {
	return alterReply(func(resp kmsg.Response) { setError(resp, err) })
}

// notReady sets the error that each API returns while a leader, a coordinator or the controller is changing.
func notReady(resp kmsg.Response) {
	switch resp.(type) {
	case *kmsg.ListGroupsResponse:
		setError(resp, kerr.CoordinatorLoadInProgress)
	case *kmsg.DescribeGroupsResponse, *kmsg.OffsetFetchResponse:
		setError(resp, kerr.NotCoordinator)
	case *kmsg.ListPartitionReassignmentsResponse, *kmsg.CreateTopicsResponse:
		setError(resp, kerr.NotController)
	case *kmsg.ListOffsetsResponse, *kmsg.DescribeProducersResponse, *kmsg.DescribeQuorumResponse:
		setError(resp, kerr.NotLeaderForPartition)
	case *kmsg.MetadataResponse:
		setError(resp, kerr.LeaderNotAvailable)
	}
}

// setError replaces a response's content with an error: for each resource, or else for the whole response.
func setError(resp kmsg.Response, err *kerr.Error) {
	switch resp := resp.(type) {
	case *kmsg.ApiVersionsResponse: // a broker answers it from memory
	case *kmsg.MetadataResponse:
		setErrorCodes(reflect.ValueOf(resp.Topics), err)
	case *kmsg.OffsetFetchResponse:
		setErrorCodes(reflect.ValueOf(resp.Groups), err)
	default:
		setErrorCodes(reflect.ValueOf(resp).Elem(), err)
	}
}

// setErrorCodes sets the outermost error codes, and empties the lists beside them.
func setErrorCodes(v reflect.Value, err *kerr.Error) {
	switch v.Kind() {
	case reflect.Slice:
		for i := range v.Len() {
			setErrorCodes(v.Index(i), err)
		}
	case reflect.Struct:
		code := v.FieldByName("ErrorCode")
		for _, field := range v.Fields() {
			if !code.IsValid() {
				setErrorCodes(field, err)
			} else if field.Kind() == reflect.Slice {
				field.SetZero()
			}
		}
		if code.IsValid() {
			code.SetInt(int64(err.Code))
		}
	}
}

// leaveOut drops a resource that was asked for by name, or the first partition of each topic in Metadata.
func leaveOut(resp kmsg.Response) {
	switch resp := resp.(type) {
	case *kmsg.MetadataResponse:
		for i := range resp.Topics {
			kept := resp.Topics[i].Partitions[:0]
			for _, p := range resp.Topics[i].Partitions {
				if p.Partition != 0 {
					kept = append(kept, p)
				}
			}
			resp.Topics[i].Partitions = kept
		}
	case *kmsg.DescribeConfigsResponse:
		resp.Resources = resp.Resources[1:]
	case *kmsg.DescribeGroupsResponse:
		resp.Groups = resp.Groups[1:]
	case *kmsg.OffsetFetchResponse:
		resp.Groups = resp.Groups[1:]
	case *kmsg.ListOffsetsResponse:
		resp.Topics[0].Partitions = resp.Topics[0].Partitions[1:]
	case *kmsg.DescribeProducersResponse:
		resp.Topics = resp.Topics[1:]
	case *kmsg.DescribeQuorumResponse:
		resp.Topics = nil
	case *kmsg.CreateTopicsResponse:
		resp.Topics = nil
	}
}
