package live

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/setting"
	"github.com/kafvet/kafvet/loader/internal/state"
)

var (
	configSources = map[kmsg.ConfigSource]cluster.Source{
		kmsg.ConfigSourceDynamicBrokerConfig:        cluster.FromDynamicBroker,
		kmsg.ConfigSourceDynamicDefaultBrokerConfig: cluster.FromDynamicDefault,
		kmsg.ConfigSourceStaticBrokerConfig:         cluster.FromStatic,
		kmsg.ConfigSourceDefaultConfig:              cluster.FromDefault,
	}
	configTypes = map[kmsg.ConfigType]catalog.Type{
		kmsg.ConfigTypeBoolean: catalog.Boolean, kmsg.ConfigTypeShort: catalog.Short, kmsg.ConfigTypeInt: catalog.Int,
		kmsg.ConfigTypeLong: catalog.Long, kmsg.ConfigTypeDouble: catalog.Double, kmsg.ConfigTypeList: catalog.List,
	}
)

// brokerReport holds the results of readBroker that cannot be applied until the other reads have finished,
// because those use the same data.
type brokerReport struct {
	silent  bool
	apis    *kmsg.ApiVersionsResponse
	logDirs []kmsg.DescribeLogDirsResponseDir
	// listsAllTopics means that logDirs has every topic that the broker holds.
	listsAllTopics bool
}

func (r *reader) readBroker(ctx context.Context, broker *state.Node) (report brokerReport) {
	e := deadlineBroker{r, hostPort(broker.Host, broker.Port)}
	what := fmt.Sprintf("broker %s at %s", broker.Name, e.address)
	wantsDirs := r.wants(cluster.LogDirs) && r.requireAPI(kmsg.DescribeLogDirs, cluster.LogDirs)
	// A broker that has died or hung stays in Metadata, and in every ISR, for many seconds.
	probeCtx, cancel := r.withPatience(ctx)
	defer cancel()
	apis, err := ask(probeCtx, endpoint{pool: r.pool, address: e.address}, apiVersions)
	if err != nil {
		if isTimeout(err) {
			r.noteHung(e.address, err)
		}
		broker.Failure = r.fail(cluster.Nodes, what, err)
		for _, section := range []cluster.Section{cluster.LogDirs, cluster.Loggers} {
			if r.wants(section) {
				r.fail(section, what, err)
			}
		}
		return brokerReport{silent: isBrokersFault(err)}
	}
	report.apis = apis
	broker.CertificateExpires = r.pool.certificateExpiry(e.address)
	if err := r.readNodeConfig(ctx, e, broker); err != nil && !r.isWithheld(cluster.Nodes, err) {
		broker.Failure = r.fail(cluster.Nodes, what, err)
		report.silent = isBrokersFault(err) && !gotAnswer(err)
	} else if err != nil {
		broker.DescribedKeys = map[string]bool{}
	}
	if r.wants(cluster.Loggers) {
		r.readLoggers(ctx, e, broker)
	}
	mayHide := mayHaveAuthorizer(broker) && r.supports(kmsg.DescribeLogDirs, 0)
	if wantsDirs || mayHide {
		everyTopic := mayHide || r.wants(cluster.Sizes)
		dirs, err := ask(ctx, e, describeLogDirs(everyTopic))
		report.logDirs = dirs
		report.listsAllTopics = everyTopic && err == nil
		if wantsDirs && err != nil {
			r.fail(cluster.LogDirs, what, err)
		}
	}
	return report
}

// isBrokersFault reports whether a failure counts against the broker. It does not if kafvet was interrupted.
func isBrokersFault(err error) bool { return !errors.Is(err, context.Canceled) }

func (r *reader) applyReport(broker *state.Node, report brokerReport) {
	if report.silent {
		broker.State = cluster.Silent
	}
	if report.apis != nil {
		r.applyAPIs(broker, report.apis)
	}
	if report.logDirs != nil && r.wants(cluster.LogDirs) {
		r.applyLogDirs(broker, report.logDirs)
	}
}

// readNodeConfig reads a node's config, including the values that each setting overrides.
func (r *reader) readNodeConfig(ctx context.Context, e kmsg.Requestor, node *state.Node) error {
	configs, err := ask(ctx, e, describeNode(kmsg.ConfigResourceTypeBroker, node.Name))
	if err != nil {
		return err
	}
	node.DescribedKeys = map[string]bool{}
	seen := map[cluster.Place]bool{}
	for _, c := range configs {
		node.DescribedKeys[c.Name] = true
		synonyms := c.ConfigSynonyms
		if len(synonyms) == 0 && c.Value != nil {
			synonyms = []kmsg.DescribeConfigsResponseResourceConfigConfigSynonym{
				{Name: c.Name, Value: c.Value, Source: c.Source},
			}
		}
		for _, synonym := range synonyms {
			place := cluster.Place{Source: configSources[synonym.Source], Key: synonym.Name}
			if place.Source != "" && !seen[place] && setting.IsKey(place.Key) {
				seen[place] = true
				node.Given = append(node.Given, r.typedSetting(catalog.Broker, place, synonym.Value, c.ConfigType))
			}
		}
	}
	return nil
}

// describeNode asks a node for its own config or loggers.
func describeNode(kind kmsg.ConfigResourceType, name string) requestFunc[[]kmsg.DescribeConfigsResponseResourceConfig] {
	return func(ctx context.Context, node kmsg.Requestor) ([]kmsg.DescribeConfigsResponseResourceConfig, error) {
		req := kmsg.NewPtrDescribeConfigsRequest()
		req.IncludeSynonyms = kind == kmsg.ConfigResourceTypeBroker
		req.Resources = []kmsg.DescribeConfigsRequestResource{{ResourceType: kind, ResourceName: name}}
		resp, err := req.RequestWith(ctx, node)
		if err != nil {
			return nil, err
		}
		if len(resp.Resources) != 1 {
			return nil, errLeftOut
		}
		return resp.Resources[0].Configs, asDenial(kafkaError(resp.Resources[0].ErrorCode), aclClusterConfigs)
	}
}

// typedSetting parses a value with its type from the catalogue or, for an unknown key, the type that the node reports.
func (r *reader) typedSetting(
	scope catalog.Scope, place cluster.Place, text *string, kind kmsg.ConfigType,
) setting.Given {
	key := r.release.Key(scope, place.Key)
	if key == nil {
		key = &catalog.Key{Scope: scope, Name: place.Key, Type: configTypes[kind]}
	}
	return setting.FromCluster(key, place, text)
}
