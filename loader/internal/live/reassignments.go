package live

import (
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/cluster"
)

// controllerAddress returns the controller's address on ZooKeeper, where it is a broker. On KRaft it returns "".
func (r *reader) controllerAddress() string {
	if r.ActiveController != nil {
		if controller := r.Lookup(*r.ActiveController); controller != nil {
			return hostPort(controller.Host, controller.Port)
		}
	}
	return ""
}

// readReassignments reads the reassignments in flight. On KRaft any broker forwards the request, but on ZooKeeper only
// the controller answers it.
func (r *reader) readReassignments(
	ctx context.Context, controller string,
) (moves *kmsg.ListPartitionReassignmentsResponse) {
	if !r.requireAPI(kmsg.ListPartitionReassignments, cluster.Reassignments) {
		return nil
	}
	ctx, cancel := r.withPatience(ctx)
	defer cancel()
	var err error
	if controller == "" {
		moves, err = askAny(ctx, r, reassignmentsLane, listReassignments)
	} else {
		moves, err = retry(ctx, func() (*kmsg.ListPartitionReassignmentsResponse, error) {
			moves, err := listReassignments(ctx, endpoint{r.pool, controller, reassignmentsLane})
			if retryClassOf(err) != noRetry {
				controller = r.currentController(ctx, controller)
			}
			return moves, err
		})
	}
	if err != nil {
		r.fail(cluster.Reassignments, "the reassignments in flight from the controller", asDenial(err, aclDescribeCluster))
		return nil
	}
	r.markObserved(cluster.Reassignments)
	return moves
}

func listReassignments(ctx context.Context, broker kmsg.Requestor) (*kmsg.ListPartitionReassignmentsResponse, error) {
	resp, err := kmsg.NewPtrListPartitionReassignmentsRequest().RequestWith(ctx, broker)
	if err != nil {
		return nil, err
	}
	return resp, kafkaError(resp.ErrorCode)
}

// currentController looks up the address of a ZooKeeper cluster's controller. If that fails it returns the old one.
func (r *reader) currentController(ctx context.Context, controller string) string {
	if metadata, _ := askAny(ctx, r, mainLane, readMetadata); metadata != nil {
		for _, b := range metadata.Brokers {
			if b.NodeID == metadata.ControllerID {
				return r.pool.noteAdvertised(b.Host, b.Port)
			}
		}
	}
	return controller
}

func (r *reader) applyReassignments(moves *kmsg.ListPartitionReassignmentsResponse) {
	if moves == nil {
		return
	}
	for _, t := range moves.Topics {
		for _, move := range t.Partitions {
			// Ignore a move that began after Metadata was read, as it does not match the replicas that were read.
			if p := r.partitionAt(t.Topic, move.Partition); p != nil && slices.Equal(p.Replicas, move.Replicas) {
				p.Adding, p.Removing = move.AddingReplicas, move.RemovingReplicas
			}
		}
	}
}
