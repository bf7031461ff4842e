package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/sections"
)

func (r *reader) readSCRAMUsers(ctx context.Context) {
	if r.requireAPI(kmsg.DescribeUserSCRAMCredentials, cluster.SCRAMUsers) {
		users, err := askAny(ctx, r, usersLane, describeSCRAMUsers)
		if r.observeUnlessRefused(cluster.SCRAMUsers, asDenial(err, aclDescribeCluster)) {
			r.SCRAMUsers = users
		}
	}
}

func (r *reader) readQuotas(ctx context.Context) {
	if r.requireAPI(kmsg.DescribeClientQuotas, cluster.Quotas) {
		quotas, err := askAdmin(ctx, r, usersLane, describeQuotas)
		if r.observeUnlessRefused(cluster.Quotas, asDenial(err, aclClusterConfigs)) {
			r.Quotas = quotas
		}
	}
}

// observeUnlessRefused records how the read of a section ended, and reports whether it succeeded. Many services that
// speak Kafka's protocol keep their users elsewhere, and each refuses in its own way, so a refusal is not a failure.
func (r *reader) observeUnlessRefused(section cluster.Section, err error) bool {
	switch {
	case err == nil:
		r.markObserved(section)
	case isDeclined(err), errors.Is(err, kerr.SecurityDisabled), errors.Is(err, kerr.UnknownServerError):
		reason := fmt.Sprintf("the cluster does not show its %s: %s", sections.Of(section), r.pool.explain(err))
		r.recordUnknowable(section, reason)
	default:
		r.fail(section, "the "+sections.Of(section).String(), err)
	}
	return err == nil
}

// describeSCRAMUsers asks for all users with an empty list. kadm's DescribeUserSCRAMs sends
// a null one, and a broker that wants to refuse such a request never answers it.
func describeSCRAMUsers(ctx context.Context, broker kmsg.Requestor) ([]cluster.SCRAMUser, error) {
	req := kmsg.NewPtrDescribeUserSCRAMCredentialsRequest()
	req.Users = []kmsg.DescribeUserSCRAMCredentialsRequestUser{}
	resp, err := req.RequestWith(ctx, broker)
	if err != nil {
		return nil, err
	}
	if err := kafkaError(resp.ErrorCode); err != nil {
		return nil, err
	}
	users := []cluster.SCRAMUser{}
	for _, user := range resp.Results {
		// A user that is not found was deleted while the broker answered.
		if err := kafkaError(user.ErrorCode); err != nil && !errors.Is(err, kerr.ResourceNotFound) {
			return nil, err
		}
		for _, c := range user.CredentialInfos {
			mechanism := kadm.ScramMechanism(c.Mechanism).String()
			users = append(users, cluster.SCRAMUser{Name: user.User, Mechanism: mechanism, Iterations: c.Iterations})
		}
	}
	slices.SortFunc(users, func(a, b cluster.SCRAMUser) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Mechanism, b.Mechanism))
	})
	return users, nil
}

func describeQuotas(ctx context.Context, admin *kadm.Client) ([]cluster.Quota, error) {
	described, err := admin.DescribeClientQuotas(ctx, false, nil) // a filter that is empty and not strict matches all
	if refusal, ok := errors.AsType[*kadm.ErrAndMessage](err); ok {
		// Drop the message. It could quote a user's config, which on ZooKeeper also holds the SCRAM secrets.
		return nil, refusal.Err
	} else if err != nil {
		return nil, err
	}
	quotas := []cluster.Quota{}
	for _, d := range described {
		quota := cluster.Quota{Values: map[string]float64{}}
		for _, e := range d.Entity {
			quota.Entity = append(quota.Entity, cluster.QuotaEntity{Type: e.Type, Name: e.Name, Default: e.Name == nil})
		}
		slices.SortFunc(quota.Entity, compareEntities)
		for _, v := range d.Values {
			if math.IsInf(v.Value, 0) || math.IsNaN(v.Value) { // it limits nothing, and JSON cannot hold it
				continue
			}
			quota.Values[v.Key] = v.Value
		}
		if len(quota.Values) > 0 {
			quotas = append(quotas, quota)
		}
	}
	slices.SortFunc(quotas, func(a, b cluster.Quota) int {
		return slices.CompareFunc(a.Entity, b.Entity, compareEntities)
	})
	return quotas, nil
}

// compareEntities orders by type, and puts a type's default before its names.
func compareEntities(a, b cluster.QuotaEntity) int {
	key := func(e cluster.QuotaEntity) []string {
		if e.Default {
			return []string{e.Type}
		}
		return []string{e.Type, *e.Name}
	}
	return slices.Compare(key(a), key(b))
}
