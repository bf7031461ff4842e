package live

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/platforms"
	"github.com/kafvet/kafvet/internal/sections"
	"github.com/kafvet/kafvet/loader/internal/setting"
	"github.com/kafvet/kafvet/loader/internal/state"
)

// detectPlatform sets the platform, if the user named it or Metadata reveals it.
func (r *reader) detectPlatform(metadata *kmsg.MetadataResponse) {
	if r.Platform != "" {
		r.Kafka.SetPlatform(r.Platform)
		return
	}
	var hosts, topics []string
	for _, broker := range metadata.Brokers {
		hosts = append(hosts, broker.Host)
	}
	for _, topic := range r.Topics {
		topics = append(topics, topic.Name)
	}
	r.setPlatformIf("the brokers' host names", func(p platforms.Platform) bool { return matchesAny(p.Host, hosts...) })
	r.setPlatformIf("the cluster's id", func(p platforms.Platform) bool {
		return matchesAny(p.ClusterID, r.Kafka.ClusterID)
	})
	r.setPlatformIf("a topic of the provider's", func(p platforms.Platform) bool { return matchesAny(p.Topic, topics...) })
}

func matchesAny(pattern *regexp.Regexp, names ...string) bool {
	return pattern != nil && slices.ContainsFunc(names, pattern.MatchString)
}

// detectPlatformByConfig detects the platforms that only a broker's config reveals.
func (r *reader) detectPlatformByConfig() {
	has := func(is func(setting.Given) bool) bool {
		return slices.ContainsFunc(r.Nodes(), func(n *state.Node) bool { return slices.ContainsFunc(n.Given, is) })
	}
	r.setPlatformIf("the brokers' listeners", func(p platforms.Platform) bool {
		return p.InterBrokerListener != "" && has(func(g setting.Given) bool {
			return g.Key == "inter.broker.listener.name" && g.Value.String() == p.InterBrokerListener
		})
	})
	r.setPlatformIf("the brokers' settings", func(p platforms.Platform) bool {
		return p.KeyPrefix != "" && has(func(g setting.Given) bool {
			return g.Source == cluster.FromDefault && strings.HasPrefix(g.Key, p.KeyPrefix)
		})
	})
}

// setPlatformIf sets the platform that fits some evidence, unless the platform is already known.
func (r *reader) setPlatformIf(evidence string, fits func(platforms.Platform) bool) {
	if r.Kafka.Platform != "" {
		return
	}
	if p, ok := platforms.Find(fits); ok {
		r.Kafka.SetPlatform(p.Name)
		r.Assumed = append(r.Assumed, fmt.Sprintf("the platform %s, by %s (--platform)", p.Name, evidence))
	}
}

// isWithheld reports whether an error only means that the cluster does not offer a section, to any account.
func (r *reader) isWithheld(section cluster.Section, err error) bool {
	if errors.Is(err, kerr.UnsupportedVersion) {
		return r.Kafka.Hosted || sections.Of(section).Live != sections.Essential
	}
	if !r.Kafka.Hosted {
		return false
	}
	isProviderOnly := slices.Contains([]cluster.Section{cluster.QuorumState, cluster.Loggers}, section) ||
		r.hidesBrokers() && slices.Contains([]cluster.Section{cluster.LogDirs, cluster.Reassignments}, section)
	return errors.Is(err, kerr.InvalidRequest) || errors.Is(err, kerr.PolicyViolation) || isDenial(err) && isProviderOnly
}

// isDeclined reports whether an error is a permanent refusal, as opposed to something going wrong.
func isDeclined(err error) bool {
	return isDenial(err) || errors.Is(err, kerr.UnsupportedVersion) ||
		errors.Is(err, kerr.InvalidRequest) || errors.Is(err, kerr.PolicyViolation)
}

func (r *reader) hidesBrokers() bool { return platforms.Of(r.Kafka.Platform).HidesBrokers }
