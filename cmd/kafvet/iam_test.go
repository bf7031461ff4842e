package main

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/internal/clitest"
	"github.com/kafvet/kafvet/internal/kafkatest"
)

// isolateAWS hides the machine's own credentials from the SDK, and points all its requests at sts.
func isolateAWS(t *testing.T, sts string) (config string) {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
			must(t, os.Unsetenv(name))
		}
	}
	config = writeFile(t, filepath.Join(t.TempDir(), "config"), "")
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_ENDPOINT_URL", sts)
	t.Setenv("AWS_CONFIG_FILE", config)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	t.Setenv("AWS_REGION", "eu-west-1")
	return config
}

// verifiedKeyID returns the access key id that signed an AWS_MSK_IAM login. It signs the request again with the SDK and
// that key's secret, and returns "" if the signatures differ.
func verifiedKeyID(t *testing.T, payload []byte) string {
	t.Helper()
	var login map[string]string
	if json.Unmarshal(payload, &login) != nil || login["version"] != "2020_10_22" || login["host"] != "127.0.0.1" {
		return ""
	}
	id, _, _ := strings.Cut(login["x-amz-credential"], "/")
	keys := aws.Credentials{AccessKeyID: id, SecretAccessKey: kafkatest.Password(id)}
	if id == "role" {
		keys.SessionToken = kafkatest.Password("session")
	}
	at, _ := time.Parse("20060102T150405Z", login["x-amz-date"])
	// The request is only signed, and never sent.
	const target = "https://127.0.0.1/?Action=kafka-cluster%3AConnect&X-Amz-Expires=900"
	req := httptest.NewRequestWithContext(t.Context(), http.MethodGet, target, nil)
	const emptyBody = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
	signed, _, _ := v4.NewSigner().PresignHTTP(t.Context(), keys, req, emptyBody, "kafka-cluster", "eu-west-1", at)
	if u, err := url.Parse(signed); err != nil || u.Query().Get("X-Amz-Signature") != login["x-amz-signature"] {
		return ""
	}
	return id
}

// fakeMSK starts a cluster that checks signatures. It returns a function that gives the arguments to reach it with some
// JAAS options, and the set of key ids that have logged in.
func fakeMSK(t *testing.T) (argsWith func(options string) []string, logins *sync.Map) {
	t.Helper()
	ca := kafkatest.NewCA(t, "root")
	identity := ca.Issue(t, "broker", time.Now().Add(time.Hour), "127.0.0.1").TLS()
	kafka, err := kfake.NewCluster(kfake.NumBrokers(3), kfake.SeedTopics(1, "orders"),
		kfake.TLS(&tls.Config{Certificates: []tls.Certificate{identity}}))
	must(t, err)
	t.Cleanup(kafka.Close)
	logins = new(sync.Map)
	kafka.ControlKey(kmsg.SASLHandshake.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		kafka.KeepControl()
		resp := r.ResponseKind().(*kmsg.SASLHandshakeResponse)
		if r.(*kmsg.SASLHandshakeRequest).Mechanism != "AWS_MSK_IAM" {
			resp.ErrorCode = kerr.UnsupportedSaslMechanism.Code
		}
		return resp, nil, true
	})
	kafka.ControlKey(kmsg.SASLAuthenticate.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		kafka.KeepControl()
		payload := r.(*kmsg.SASLAuthenticateRequest).SASLAuthBytes
		resp := r.ResponseKind().(*kmsg.SASLAuthenticateResponse)
		if id := verifiedKeyID(t, payload); id != "" {
			logins.Store(id, nil)
			resp.SASLAuthBytes = []byte(`{"version": "2020_10_22", "request-id": "1"}`)
		} else {
			resp.ErrorCode, resp.ErrorMessage = kerr.SaslAuthenticationFailed.Code, new("Access denied: "+string(payload))
		}
		return resp, nil, true
	})
	return func(options string) []string {
		file := kafkatest.ClientFile(t, ca.TrustStore(), kafkatest.Settings{
			"security.protocol": "SASL_SSL", "sasl.mechanism": "AWS_MSK_IAM",
			"sasl.jaas.config":                   "software.amazon.msk.auth.iam.IAMLoginModule required " + options + ";",
			"sasl.client.callback.handler.class": "software.amazon.msk.auth.iam.IAMClientCallbackHandler",
		})
		return []string{"-b", kafka.ListenAddrs()[0], "--command-config", file}
	}, logins
}

func TestMSKIAM(t *testing.T) {
	var assumed atomic.Int32
	sts := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		usesGivenKey := strings.Contains(r.Header.Get("Authorization"), "Credential=given/")
		if r.PostFormValue("ExternalId") != "outside" || !usesGivenKey {
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprintf(w, "<ErrorResponse><Error><Code>AccessDenied</Code><Message>%s</Message></Error></ErrorResponse>",
				kafkatest.Secret)
			return
		}
		assumed.Add(1)
		fmt.Fprintf(w, `<AssumeRoleResponse><AssumeRoleResult><Credentials>`+
			`<AccessKeyId>role</AccessKeyId><SecretAccessKey>%s</SecretAccessKey>
			<SessionToken>%s</SessionToken><Expiration>%s</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>`,
			kafkatest.Password("role"), kafkatest.Password("session"), time.Now().Add(time.Hour).UTC().Format(time.RFC3339))
	}))
	defer sts.Close()
	profiles := fmt.Sprintf("[profile audit]\naws_access_key_id = profile\naws_secret_access_key = %s\n"+
		"[profile empty]\nregion = eu-west-1\n[profile broken]\ncredential_process = echo %s\n",
		kafkatest.Password("profile"), kafkatest.Secret)
	writeFile(t, isolateAWS(t, sts.URL), profiles)
	argsWith, logins := fakeMSK(t)
	wantLogin := func(id, options string) {
		t.Helper()
		cli.WantConnects(t, argsWith(options)...)
		if _, ok := logins.Load(id); !ok {
			t.Errorf("%s has not logged in", id)
		}
	}

	cli.WantRefusal(t, argsWith(""), "AWS: no credentials were found")
	cli.WantRefusal(t, argsWith(`awsProfileName="broken"`), "AWS: no credentials were found")
	cli.WantRefusal(t, argsWith(`awsProfileName="absent"`), "no such profile")

	t.Setenv("AWS_ACCESS_KEY_ID", "static")
	t.Setenv("AWS_SECRET_ACCESS_KEY", kafkatest.Password("static"))
	wantLogin("static", "")
	wantLogin("profile", `awsProfileName="audit"`)

	const noDefaults = `awsAddDefaultProviders="false" `
	cli.WantConnects(t, argsWith(`awsAddDefaultProviders="true"`)...)
	cli.WantConnects(t, argsWith(noDefaults+`awsProfileName="audit"`)...)
	cli.WantRefusal(t, argsWith(noDefaults), "needs awsProfileName or awsRoleArn")
	cli.WantRefusal(t, argsWith(noDefaults+`awsProfileName="empty"`), "the profile has no credentials")

	const role = `awsRoleArn="arn:aws:iam::123456789012:role/audit" `
	cli.WantRefusal(t, argsWith(role), "AWS: it gave no credentials (AccessDenied)")
	wantLogin("role", role+noDefaults+`awsRoleExternalId="outside" awsRoleAccessKeyId="given" awsRoleSecretAccessKey="x"`)
	if n := assumed.Load(); n != 1 {
		t.Errorf("the role was assumed %d times for three brokers, want once", n)
	}

	t.Setenv("AWS_SESSION_TOKEN", kafkatest.Password("stale"))
	cli.WantRefusal(t, argsWith(""), "refused the AWS_MSK_IAM login", "kafka-cluster:Connect")
	t.Setenv("AWS_REGION", "")
	cli.WantRefusal(t, argsWith(""), "set AWS_REGION")
	t.Setenv("AWS_ENDPOINT_URL", "http://"+clitest.Listen(t).Addr().String())
	cli.WantRefusal(t, append(argsWith(role), "--timeout", "1s"), "AWS: no answer within the timeout of 1s")
}
