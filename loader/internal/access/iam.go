package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	"github.com/twmb/franz-go/pkg/sasl"
	msk "github.com/twmb/franz-go/pkg/sasl/aws"
)

func readIAM(_ settings, m loginModule) (*login, error) {
	if err := m.allowOnly(
		"awsProfileName", "awsRoleArn", "awsRoleSessionName", "awsRoleExternalId", "awsStsRegion",
		"awsRoleAccessKeyId", "awsRoleSecretAccessKey", "awsRoleSessionToken",
		"awsDebugCreds", "awsMaxRetries", "awsMaxBackOffTimeMs", "awsAddDefaultProviders",
	); err != nil {
		return nil, err
	}
	if m.has("awsRoleAccessKeyId") || m.has("awsRoleSecretAccessKey") {
		if err := m.require("awsRoleArn", "awsRoleAccessKeyId", "awsRoleSecretAccessKey"); err != nil {
			return nil, err
		}
	}
	if !addsDefaultProviders(m) && m.text("awsProfileName") == "" && m.text("awsRoleArn") == "" {
		return nil, fmt.Errorf(
			"%s: with awsAddDefaultProviders off, the login module needs awsProfileName or awsRoleArn", m.origin)
	}
	keys := newCredentialCache("AWS", func(ctx context.Context) (msk.Auth, time.Time, error) {
		found, err := awsCredentials(ctx, m)
		if err != nil {
			return msk.Auth{}, time.Time{}, explainAWSError(err, m)
		}
		if !found.CanExpire {
			found.Expires = time.Time{}
		}
		return msk.Auth{
			AccessKey:    found.AccessKeyID,
			SecretKey:    found.SecretAccessKey,
			SessionToken: found.SessionToken,
			UserAgent:    "kafvet",
		}, found.Expires, nil
	})
	return &login{
		mechanism:   iamMechanism{msk.ManagedStreamingIAM(keys.get)},
		refusalHint: "the AWS credentials are wrong or have expired, or their policy lacks kafka-cluster:Connect",
	}, nil
}

// addsDefaultProviders reports whether credentials may come from elsewhere than the module's profile or role.
// AWS's module treats any text other than "true" as false.
func addsDefaultProviders(m loginModule) bool {
	return !m.has("awsAddDefaultProviders") || m.rawText("awsAddDefaultProviders") == "true"
}

// iamMechanism improves the error for a host name that does not show its AWS region, which the signature needs.
type iamMechanism struct{ sasl.Mechanism }

func (i iamMechanism) Authenticate(ctx context.Context, address string) (sasl.Session, []byte, error) {
	session, first, err := i.Mechanism.Authenticate(ctx, address)
	if err != nil && strings.Contains(err.Error(), "determine the region") {
		err = errors.New("the host name does not include an AWS region; set AWS_REGION")
	}
	return session, first, err
}

// awsCredentials looks for credentials where every AWS tool does, and then assumes the role, if there is one.
func awsCredentials(ctx context.Context, m loginModule) (aws.Credentials, error) {
	opts := []func(*config.LoadOptions) error{
		config.WithSharedConfigProfile(m.text("awsProfileName")),
		config.WithRegion(m.text("awsStsRegion")),
		config.WithDefaultRegion("aws-global"),
		config.WithLogger(logging.Nop{}),
	}
	if id := m.text("awsRoleAccessKeyId"); id != "" {
		given := credentials.NewStaticCredentialsProvider(id, m.text("awsRoleSecretAccessKey"), m.text("awsRoleSessionToken"))
		opts = append(opts, config.WithCredentialsProvider(given))
	}
	conf, err := config.LoadDefaultConfig(ctx, opts...)
	if err != nil {
		return aws.Credentials{}, err
	}
	if m.text("awsRoleArn") == "" {
		if !addsDefaultProviders(m) && !profileHasCredentials(conf) {
			return aws.Credentials{}, errEmptyProfile
		}
		return conf.Credentials.Retrieve(ctx)
	}
	setOptions := func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName = cmp.Or(m.text("awsRoleSessionName"), "kafvet")
		if id := m.text("awsRoleExternalId"); id != "" {
			o.ExternalID = &id
		}
	}
	return stscreds.NewAssumeRoleProvider(sts.NewFromConfig(conf), m.text("awsRoleArn"), setOptions).Retrieve(ctx)
}

var errEmptyProfile = errors.New("the profile has no credentials, and awsAddDefaultProviders is off")

// profileHasCredentials reports whether the profile says where its credentials are.
// If it does not, the SDK goes on to those of the container or the instance.
func profileHasCredentials(conf aws.Config) bool {
	for _, source := range conf.ConfigSources {
		if p, ok := source.(config.SharedConfig); ok {
			return p.Credentials.HasKeys() ||
				cmp.Or(p.CredentialProcess, p.RoleARN, p.SSOSessionName, p.SSOStartURL, p.LoginSession) != ""
		}
	}
	return false
}

var awsCode = regexp.MustCompile(`^[A-Za-z]+$`)

// explainAWSError replaces the SDK's message, which can quote everything that a credential_process printed.
func explainAWSError(err error, m loginModule) error {
	if errors.Is(err, errEmptyProfile) {
		return err
	}
	if _, ok := errors.AsType[config.SharedConfigProfileNotExistError](err); ok {
		return fmt.Errorf("no such profile; check awsProfileName at %s, and AWS_PROFILE", m.origin)
	}
	if refusal, ok := errors.AsType[smithy.APIError](err); ok && awsCode.MatchString(refusal.ErrorCode()) {
		return fmt.Errorf("it gave no credentials (%s)", refusal.ErrorCode())
	}
	// Outside EC2 the search always ends by failing to reach the instance metadata service, which is not the cause.
	if failed, ok := errors.AsType[*net.OpError](err); ok && !strings.Contains(err.Error(), "ec2imds") {
		return failed
	}
	return errors.New("no credentials were found; aws sts get-caller-identity shows why")
}
