package nodeconfig

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/setting"
)

// HoldsSecret reports whether the entry's own line has a secret in it.
func (e Entry) HoldsSecret() bool {
	return setting.IsLiteralSecret(e.Key, cmp.Or(e.Written, e.Value), e.Unknown != "" || e.Written != "")
}

// Secrets returns the lines that hold a secret, whether or not Kafka uses them.
func (f *File) Secrets() []cluster.Secret {
	var secrets []cluster.Secret
	for _, e := range f.Entries {
		if e.HoldsSecret() {
			if !setting.IsKey(e.Key) {
				e.Key = ""
			}
			secrets = append(secrets, cluster.Secret{Key: e.Key, Position: e.At(f.Path)})
		}
	}
	for _, e := range f.OtherVariables {
		if e.HoldsSecret() {
			secrets = append(secrets, cluster.Secret{Key: e.Key, Position: e.At(f.Path)})
		}
	}
	return secrets
}

// tokenText matches secrets that have a recognisable form: an HTTP header, a JWT, a provider's token or a webhook.
var tokenText = regexp.MustCompile(`(?i:\b(bearer|basic) [\w+/=.-]{12,})|\beyJ[\w-]{8,}\.|` +
	`\b(AKIA|gh[pos]_|glpat-|xox[abp]-)[\w-]{12,}|` +
	`(?i:hooks?\.\w+\.com/|/webhooks?/|[?&]sig=|"\w*(passw|secret|token|key)\w*"\s*:)`)

// WithoutSecrets returns the annotations or tags whose keys and values do not look like secrets. It may return nil.
func WithoutSecrets(notes map[string]string) map[string]string {
	var kept map[string]string
	for key, value := range notes {
		isSecretKey := setting.IsSecretKey(strings.ReplaceAll(key, "/", "."))
		if isSecretKey || setting.HoldsSecret(value) || tokenText.MatchString(value) {
			continue
		}
		if kept == nil {
			kept = map[string]string{}
		}
		kept[key] = value
	}
	return kept
}
