package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/state"
)

const controllerEndpoints = 2 // DescribeCluster's EndpointType

// readControllers reads the config of dedicated controllers, which brokers cannot report. A ZooKeeper cluster also has
// such controllers while it migrates to KRaft.
func (r *reader) readControllers(ctx context.Context) {
	ctx, cancel := withHalfTimeLeft(ctx)
	defer cancel()
	unreadable := func(what string, err error) {
		reason := "cannot " + what + r.pool.explain(err)
		r.recordGap(cluster.Gap{Section: cluster.Controllers, Cause: cluster.Unreadable, Reason: reason})
	}
	if r.BootstrapController != "" {
		if err := r.describeControllers(ctx); err != nil {
			unreadable("read the controllers at ", err)
		}
	}
	if r.ProbeController && r.Kafka.Mode == cluster.KRaft {
		if err := r.probeController(ctx); err != nil {
			unreadable("probe the controller with a validate-only CreateTopics: ", asDenial(err, aclCreateTopics))
		}
	}
}

func (r *reader) describeControllers(ctx context.Context) error {
	seeds := splitAddresses(r.BootstrapController)
	_, registered, err := askFirst(ctx, r.controllers, seeds, r.listControllers)
	if err != nil {
		return err
	}
	if registered == nil {
		registered = r.voters
		r.Assumed = append(r.Assumed,
			"that --bootstrap-controller is this cluster's: "+
				"a controller shows its cluster id only to an account that may Alter the cluster")
	}
	var wg sync.WaitGroup
	for _, c := range registered {
		// The list still has controllers that have left the quorum for good.
		if r.Quorum != nil && !slices.ContainsFunc(r.Quorum.Voters, func(v cluster.Voter) bool { return v.ID == c.NodeID }) {
			continue
		}
		node := r.Add(c.NodeID, cluster.Controller)
		if node.State != cluster.Up {
			node.Host = cmp.Or(node.Host, c.Host)
			address := seeds[0]
			if c.Host != "" {
				address = hostPort(c.Host, c.Port)
			}
			wg.Go(func() { r.describeController(ctx, node, address, seeds) })
		}
	}
	wg.Wait()
	r.markObserved(cluster.Controllers)
	return nil
}

// listControllers returns the registered controllers, or nil if the account may not list them. That needs the Alter
// right, which an audit account should not have.
func (r *reader) listControllers(ctx context.Context, e kmsg.Requestor) ([]kmsg.DescribeClusterResponseBroker, error) {
	req := kmsg.NewPtrDescribeClusterRequest()
	req.EndpointType = controllerEndpoints
	resp, err := req.RequestWith(ctx, e)
	if err != nil {
		return nil, err
	}
	switch err := kafkaError(resp.ErrorCode); {
	case errors.Is(err, kerr.MismatchedEndpointType), err == nil && resp.EndpointType != controllerEndpoints:
		return nil, errors.New("this is a broker's listener, not a controller's")
	case errors.Is(err, kerr.ClusterAuthorizationFailed) && r.Quorum != nil:
		return nil, nil
	case err != nil:
		return nil, asDenial(err, aclDescribeCluster)
	case resp.ClusterID != r.Kafka.ClusterID:
		return nil, fmt.Errorf("it belongs to cluster %s, and the brokers to %s", resp.ClusterID, r.Kafka.ClusterID)
	}
	return resp.Brokers, nil
}

// describeController tries the controller's advertised address, and then the user's addresses. Those may be tunnels to
// a controller that cannot be reached directly.
func (r *reader) describeController(ctx context.Context, node *state.Node, advertised string, seeds []string) {
	attemptCtx, cancel := withHalfTimeLeft(ctx)
	defer cancel()
	err := r.readController(attemptCtx, node, advertised)
	for _, seed := range seeds {
		if err != nil && seed != advertised && r.readController(ctx, node, seed) == nil {
			err = nil
		}
	}
	if isDenial(err) {
		node.Failure = err.Error()
	} else if err != nil {
		node.Failure = fmt.Sprintf("cannot read controller %s at %s: %s", node.Name, advertised, r.controllers.explain(err))
	}
}

// readController asks for the config first. An address may lead to a different controller, and only the right
// one answers that request.
func (r *reader) readController(ctx context.Context, node *state.Node, address string) error {
	e := endpoint{pool: r.controllers, address: address}
	if err := r.readNodeConfig(ctx, e, node); err != nil {
		return err
	}
	apis, err := ask(ctx, e, apiVersions)
	if err == nil {
		r.setNodeRelease(node, apis)
	}
	return err
}
