package access

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// login is a SASL mechanism with its credentials.
type login struct {
	mechanism sasl.Mechanism
	// refusalHint says what it means when a broker refuses the login.
	refusalHint string
	// mechanismOrigin says where the mechanism was chosen, for errors.
	mechanismOrigin string
}

// mechanismSpec says how a SASL mechanism is configured.
type mechanismSpec struct {
	read        func(settings, loginModule) (*login, error)
	moduleClass string
	// These are the values of sasl.client.callback.handler.class and sasl.login.callback.handler.class whose
	// behaviour kafvet implements.
	clientHandlers, loginHandlers []string
}

const (
	securityPackage = "org.apache.kafka.common.security."
	oauthPackage    = securityPackage + "oauthbearer."
	mskPackage      = "software.amazon.msk.auth.iam."
	strimziHandler  = "io.strimzi.kafka.oauth.client.JaasClientOauthLoginCallbackHandler"

	plainModule = securityPackage + "plain.PlainLoginModule"
	scramModule = securityPackage + "scram.ScramLoginModule"

	defaultClientHandler = securityPackage + "authenticator.SaslClientCallbackHandler"
	defaultLoginHandler  = securityPackage + "authenticator.AbstractLogin$DefaultLoginCallbackHandler"
)

var mechanismSpecs = map[string]mechanismSpec{
	"PLAIN":         {read: readPlain, moduleClass: plainModule},
	"SCRAM-SHA-256": {read: readSCRAM(scram.Auth.AsSha256Mechanism), moduleClass: scramModule},
	"SCRAM-SHA-512": {read: readSCRAM(scram.Auth.AsSha512Mechanism), moduleClass: scramModule},
	"GSSAPI":        {read: readKerberos, moduleClass: "com.sun.security.auth.module.Krb5LoginModule"},
	"AWS_MSK_IAM": {
		read:           readIAM,
		moduleClass:    mskPackage + "IAMLoginModule",
		clientHandlers: []string{mskPackage + "IAMClientCallbackHandler"},
	},
	"OAUTHBEARER": {
		read:        readOAuth,
		moduleClass: oauthPackage + "OAuthBearerLoginModule",
		loginHandlers: []string{
			oauthPackage + "OAuthBearerLoginCallbackHandler",
			oauthPackage + "secured.OAuthBearerLoginCallbackHandler",
			strimziHandler,
		},
	},
}

func readLogin(s settings) (*login, error) {
	const key = "sasl.mechanism"
	if err := s.checkOneOf(key, slices.Sorted(maps.Keys(mechanismSpecs))...); err != nil {
		return nil, err
	}
	name := strings.ToUpper(cmp.Or(s.text(key), "GSSAPI"))
	origin := fmt.Sprintf("%s has %s=%s", s.place(key), key, name)
	if s.text(key) == "" {
		origin = fmt.Sprintf("%s sets no %s, which means GSSAPI", s.path, key)
	}
	spec := mechanismSpecs[name]
	m, err := readModule(s)
	if err = cmp.Or(
		s.checkOneOf("sasl.client.callback.handler.class", append(spec.clientHandlers, defaultClientHandler)...),
		s.checkOneOf("sasl.login.callback.handler.class", append(spec.loginHandlers, defaultLoginHandler)...),
		err,
	); err != nil {
		return nil, err
	}
	// The PLAIN and SCRAM modules only supply a name and a password, so Kafka accepts either for both mechanisms.
	if m.class != spec.moduleClass && (!takesPassword(m.class) || !takesPassword(spec.moduleClass)) {
		return nil, fmt.Errorf("%s: the login module must be %s, as %s", m.origin, spec.moduleClass, origin)
	}
	l, err := spec.read(s, m)
	if err != nil {
		return nil, err
	}
	l.mechanismOrigin = origin
	return l, nil
}

func takesPassword(class string) bool {
	return class == plainModule || class == scramModule
}

// readPlain allows user_NAME options. They are a broker's list of accounts, and people often copy them
// along with the broker's line.
func readPlain(_ settings, m loginModule) (*login, error) {
	return &login{
		mechanism:   plain.Auth{User: m.rawText("username"), Pass: m.rawText("password")}.AsMechanism(),
		refusalHint: "wrong password or user name at " + m.origin,
	}, cmp.Or(m.allowOnly("username", "password", "user_*"), m.require("username", "password"))
}

func readSCRAM(mechanism func(scram.Auth) sasl.Mechanism) func(settings, loginModule) (*login, error) {
	return func(_ settings, m loginModule) (*login, error) {
		auth := scram.Auth{User: m.rawText("username"), Pass: m.rawText("password"), IsToken: m.isTrue("tokenauth")}
		hint := "wrong password or user name at " + m.origin + ", or the user has no password for this mechanism"
		if auth.IsToken {
			hint = "the delegation token at " + m.origin + " is wrong or has expired"
		}
		return &login{mechanism: mechanism(auth), refusalHint: hint},
			cmp.Or(m.allowOnly("username", "password", "tokenauth", "user_*"), m.require("username", "password"))
	}
}
