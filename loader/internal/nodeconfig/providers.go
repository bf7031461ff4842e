package nodeconfig

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/setting"
)

// stockReference matches a reference to one of Kafka's own config providers, under its usual name.
// Any other ${...} may belong to a template.
var stockReference = regexp.MustCompile(`\$\{(env|file|dir|directory):[^-}][^}]*\}`)

// noteUndeclaredProviders notes the references that Kafka will not resolve. It skips images and operators, which
// declare providers of their own.
func (r *Reading) noteUndeclaredProviders(final map[string]Entry) {
	providers := final["config.providers"]
	if r.Partial != "" || r.file.Managed != nil || r.file.EnvPrefix != "" || providers.Unknown != "" {
		return
	}
	declared := strings.FieldsFunc(providers.Value, func(r rune) bool { return r == ',' || r == ' ' })
	for _, e := range r.file.Entries {
		m := stockReference.FindStringSubmatch(e.Value)
		if m == nil || final[e.Key] != e || !setting.IsKey(e.Key) {
			continue
		}
		if provider := m[1]; !slices.Contains(declared, provider) {
			r.note(e, cluster.Garbled, "config.providers does not list "+provider+
				", so the reference is not resolved, and its text is the value")
		}
	}
}
