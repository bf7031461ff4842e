package live

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
)

// connect finds a broker that answers, makes it the seed, detects its release, and returns its Metadata.
func (r *reader) connect(ctx context.Context) (*kmsg.MetadataResponse, error) {
	addresses := splitAddresses(r.Bootstrap)
	if len(addresses) == 0 {
		return nil, errors.New("an empty address")
	}
	for _, address := range r.Fallbacks {
		if !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	seed, apis, err := askFirst(ctx, r.pool, addresses, brokerAPIVersions)
	if err != nil {
		return nil, err
	}
	for _, address := range slices.Insert(addresses, 0, seed) {
		r.addSeed(address)
	}
	r.detectRelease(apis)
	metadata, err := askAny(ctx, r, mainLane, readMetadata)
	if metadata == nil {
		return nil, fmt.Errorf("%s: %s", seed, r.pool.explain(err))
	}
	// Drop the user's other addresses: they have not answered, so they might lead anywhere.
	r.seeds = r.seeds[:1]
	r.singleBroker = len(metadata.Brokers) == 1
	for _, b := range metadata.Brokers {
		r.addSeed(r.pool.noteAdvertised(b.Host, b.Port))
	}
	return metadata, nil
}

// brokerAPIVersions is apiVersions, but fails if the node turns out to be a controller.
func brokerAPIVersions(ctx context.Context, broker kmsg.Requestor) (*kmsg.ApiVersionsResponse, error) {
	resp, err := apiVersions(ctx, broker)
	if err == nil && !kversion.FromApiVersionsResponse(resp).HasKey(kmsg.Metadata.Int16()) {
		err = errors.New("this is a controller's listener; give it as --bootstrap-controller, and a broker's as -b")
	}
	return resp, err
}

func apiVersions(ctx context.Context, broker kmsg.Requestor) (*kmsg.ApiVersionsResponse, error) {
	req := kmsg.NewPtrApiVersionsRequest()
	req.ClientSoftwareName, req.ClientSoftwareVersion = "kafvet", "1"
	resp, err := req.RequestWith(ctx, broker)
	if err != nil {
		return nil, err
	}
	return resp, kafkaError(resp.ErrorCode)
}

func (r *reader) supports(key kmsg.Key, version int16) bool {
	highest, ok := r.apis.LookupMaxKeyVersion(key.Int16())
	return ok && highest >= version
}
