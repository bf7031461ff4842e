package main

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/audit"
)

func TestACLsThatAreRefused(t *testing.T) {
	for _, c := range []struct {
		answer *kerr.Error
		status audit.Status
		phrase string
		code   int
	}{
		{kerr.SecurityDisabled, audit.NotApplicable, "There is no authorizer", 0},
		{kerr.UnsupportedVersion, audit.Undecided, "does not offer DescribeACLs", 0},
		{kerr.ClusterAuthorizationFailed, audit.Undecided, "lacks the ACL Describe on the cluster", 2},
	} {
		t.Run(c.answer.Message, func(t *testing.T) {
			kafka, bootstrap := fakeCluster(t)
			kafka.ControlKey(kmsg.DescribeACLs.Int16(), func(req kmsg.Request) (kmsg.Response, error, bool) {
				kafka.KeepControl()
				resp := req.ResponseKind().(*kmsg.DescribeACLsResponse)
				resp.ErrorCode = c.answer.Code
				return resp, nil, true
			})
			got := check(t, "-b", bootstrap, "--fail-on", "never")
			got.Want(t, c.status, "acl-wildcard")
			wantPhrases(t, got.Stdout, c.phrase)
			if got.Code != c.code {
				t.Errorf("exit %d, want %d\n%s", got.Code, c.code, got.Stderr)
			}
		})
	}
}
