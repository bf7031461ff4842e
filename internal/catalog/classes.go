package catalog

import (
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/spell"
)

// Kafka's authorizers. The first keeps its ACLs in ZooKeeper, and the second in KRaft's metadata log.
const (
	ACLAuthorizer      = "kafka.security.authorizer.AclAuthorizer"
	StandardAuthorizer = "org.apache.kafka.metadata.authorizer.StandardAuthorizer"
)

// plugInSuffixes maps each key for which Kafka ships plug-ins to the suffix of those classes' names.
var plugInSuffixes = map[string]string{
	"authorizer.class.name":              "Authorizer",
	"principal.builder.class":            "PrincipalBuilder",
	"replica.selector.class":             "ReplicaSelector",
	"sasl.client.callback.handler.class": "CallbackHandler",
	"sasl.login.callback.handler.class":  "CallbackHandler",
	"sasl.server.callback.handler.class": "CallbackHandler",
}

// NamesPlugIn reports whether Kafka ships classes for a broker key.
func NamesPlugIn(key string) bool { return plugInSuffixes[key] != "" }

// LacksClass reports whether a key's value is meant to name one of Kafka's own classes, but this release does not have
// that class. If the class to use instead is clear, it returns that too.
//
// Third parties put classes in Kafka's packages. So a name counts as Kafka's only if some release has that class, or
// one that differs only by a typo or by its package.
func (r *Release) LacksClass(key, class string) (lacks bool, suggestion string) {
	inKafkaPackage := strings.HasPrefix(class, "kafka.") || strings.HasPrefix(class, "org.apache.kafka.")
	if !inKafkaPackage || !NamesPlugIn(key) || r.Key(PlugIn, class) != nil {
		return false, ""
	}
	isOtherKind := func(name string) bool { return !strings.HasSuffix(name, plugInSuffixes[key]) }
	everShipped := slices.DeleteFunc(slices.Clone(sortedNames()[PlugIn]), isOtherKind)
	if nearestClass(class, everShipped) == "" {
		return false, ""
	}
	shipped := slices.DeleteFunc(r.Names(PlugIn), isOtherKind)
	if len(shipped) == 1 {
		return true, shipped[0]
	}
	return true, nearestClass(class, shipped)
}

func nearestClass(class string, known []string) string {
	if suggestion := spell.Closest(class, known, 1); suggestion != "" {
		return suggestion
	}
	simpleName := func(name string) string { return name[strings.LastIndex(name, ".")+1:] }
	for _, name := range known {
		if strings.EqualFold(simpleName(name), simpleName(class)) {
			return name
		}
	}
	return ""
}
