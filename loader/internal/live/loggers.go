package live

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/state"
)

// mainLoggers have their own levels in Kafka's stock config, so they do not change when a parent's level is lowered.
var mainLoggers = []string{"kafka", "org.apache.kafka", "kafka.request.logger", "kafka.authorizer.logger"}

// readLoggers reads the logger levels of a broker that has answered. It runs for all brokers concurrently.
func (r *reader) readLoggers(ctx context.Context, e kmsg.Requestor, broker *state.Node) {
	configs, err := ask(ctx, e, describeNode(kmsg.ConfigResourceTypeBrokerLogger, broker.Name))
	levels := map[string]string{} // effective levels; Kafka does not say which are inherited
	for _, c := range configs {
		if c.Value != nil {
			levels[c.Name] = *c.Value
		}
	}
	switch {
	case errors.Is(err, kerr.InvalidRequest),
		errors.Is(err, errLeftOut) && r.Kafka.Hosted,
		err == nil && levels[cluster.RootLogger] == "":
		r.recordUnknowable(cluster.Loggers, "the cluster does not show its loggers")
	case err != nil:
		r.fail(cluster.Loggers, "the loggers of broker "+broker.Name, err)
	default:
		r.markObserved(cluster.Loggers)
		r.mu.Lock()
		defer r.mu.Unlock()
		logging := cluster.Logging{Kind: cluster.LiveLoggers, Node: broker.Name, Loggers: notableLoggers(levels)}
		r.Logging = append(r.Logging, logging)
		slices.SortFunc(r.Logging, func(a, b cluster.Logging) int {
			return cmp.Or(cmp.Compare(len(a.Node), len(b.Node)), cmp.Compare(a.Node, b.Node))
		})
	}
}

// notableLoggers picks from a broker's hundreds of loggers the root, the main ones, and those whose level
// differs from their parent's.
func notableLoggers(levels map[string]string) []cluster.Logger {
	loggers := []cluster.Logger{{Name: cluster.RootLogger, Level: levels[cluster.RootLogger]}}
	for _, name := range slices.Sorted(maps.Keys(levels)) {
		if levels[name] != parentLevel(levels, name) || slices.Contains(mainLoggers, name) {
			loggers = append(loggers, cluster.Logger{Name: name, Level: levels[name]})
		}
	}
	return loggers
}

func parentLevel(levels map[string]string, name string) string {
	for dot := strings.LastIndexByte(name, '.'); dot > 0; dot = strings.LastIndexByte(name[:dot], '.') {
		if level, ok := levels[name[:dot]]; ok {
			return level
		}
	}
	return levels[cluster.RootLogger]
}
