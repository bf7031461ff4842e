package live

import (
	"errors"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
)

// requiredACL is an ACL that a read needs.
type requiredACL struct{ operation, resource string }

// These are all the ACLs that kafvet ever needs.
var (
	aclDescribeCluster = requiredACL{"Describe", "the cluster"}
	aclClusterConfigs  = requiredACL{"DescribeConfigs", "the cluster"}
	aclDescribeTopics  = requiredACL{"Describe", "topic *"}
	aclTopicConfigs    = requiredACL{"DescribeConfigs", "topic *"}
	aclDescribeGroups  = requiredACL{"Describe", "group *"}
	aclCreateTopics    = requiredACL{"Create", "the cluster"} // only for --probe-controller
)

func (a requiredACL) String() string { return a.operation + " on " + a.resource }

// denial is the error for a request that was refused because the account lacks an ACL.
type denial struct{ lacks requiredACL }

func (d denial) Error() string {
	if d.lacks == aclDescribeGroups || d.lacks == aclTopicConfigs {
		return fmt.Sprintf("the account lacks the ACL %s, or a Deny outranks it", d.lacks)
	}
	return fmt.Sprintf("the account lacks the ACL %s", d.lacks)
}

// asDenial turns an authorization error into a denial that names the needed ACL. It returns other errors unchanged.
func asDenial(err error, needed requiredACL) error {
	if kafka, ok := errors.AsType[*kerr.Error](err); ok && strings.HasSuffix(kafka.Message, "AUTHORIZATION_FAILED") {
		return denial{needed}
	}
	return err
}

func isDenial(err error) bool {
	_, ok := errors.AsType[denial](err)
	return ok
}
