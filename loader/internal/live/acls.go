package live

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/cluster"
)

// readACLs reads the ACLs. A cluster without an authorizer has no list of ACLs, which differs from an empty list.
func (r *reader) readACLs(ctx context.Context) {
	if !r.requireAPI(kmsg.DescribeACLs, cluster.ACLs) {
		return
	}
	acls, err := askAdmin(ctx, r, mainLane, describeACLs)
	switch {
	case errors.Is(err, kerr.SecurityDisabled):
		r.Kafka.NoAuthorizer = true
	case errors.Is(err, kerr.UnsupportedVersion):
		r.recordUnknowable(cluster.ACLs, "the cluster does not offer DescribeACLs")
	case errors.Is(err, kerr.UnknownServerError):
		// This is how an authorizer declines if it keeps its rules elsewhere, as OPA's does.
		r.recordUnknowable(cluster.ACLs, "the cluster's authorizer does not list its ACLs")
	case err != nil:
		r.fail(cluster.ACLs, "the ACLs", asDenial(err, aclDescribeCluster))
	default:
		r.ACLs = acls
		r.markObserved(cluster.ACLs)
	}
}

func describeACLs(ctx context.Context, admin *kadm.Client) ([]cluster.ACL, error) {
	// Each part of the filter must be set to "any" explicitly. By default the pattern matches only literal ACLs.
	all := kadm.NewACLs().AnyResource().ResourcePatternType(kadm.ACLPatternAny).Operations().
		Allow().AllowHosts().Deny().DenyHosts()
	results, err := admin.DescribeACLs(ctx, all)
	if err != nil {
		return nil, err
	}
	acls := []cluster.ACL{}
	for _, result := range results {
		if result.Err != nil { // kadm reports a denial here, not in err
			return nil, result.Err
		}
		for _, acl := range result.Described {
			acls = append(acls, cluster.ACL{
				Principal: acl.Principal, Host: acl.Host, Permission: acl.Permission.String(), Operation: acl.Operation.String(),
				ResourceType: acl.Type.String(), ResourceName: acl.Name, PatternType: acl.Pattern.String(),
			})
		}
	}
	slices.SortFunc(acls, compareACLs)
	return acls, nil
}

func compareACLs(a, b cluster.ACL) int {
	return cmp.Or(
		cmp.Compare(a.ResourceType, b.ResourceType), cmp.Compare(a.ResourceName, b.ResourceName),
		cmp.Compare(a.PatternType, b.PatternType), cmp.Compare(a.Principal, b.Principal), cmp.Compare(a.Host, b.Host),
		cmp.Compare(a.Operation, b.Operation), cmp.Compare(a.Permission, b.Permission),
	)
}
