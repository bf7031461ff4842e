// Package kafkachart reads the values for Bitnami's Kafka chart, without the chart itself. It knows the settings in the
// values, and the chart's default numbers of nodes, partitions and replicas. Every other setting is unknown.
package kafkachart

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/image"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// Release is an installation of the chart.
type Release struct {
	Values
	// Name is the cluster's name. It is "" if only a values file declares the release.
	Name string
	// Namespace and HelmName are the namespace and release name that Helm is given, or "" if the files do not say.
	Namespace, HelmName string
	// KeptBy and ProtectedBy are as in [cluster.Deployment].
	KeptBy, ProtectedBy string
	// At is where the release is declared.
	At cluster.Position
	// Version is the chart's version, a constraint on it, or "" if it is not known. "*" installs the newest.
	Version string
	Assumed []string
}

// Result is what a release deploys.
type Result struct {
	Cluster format.Cluster
	Topics  []format.Topic
	// Unread are the values that configure Kafka and cannot be judged.
	Unread []yamlnode.Field
	// ToSniff are the values that were not read and may configure Kafka, such as scripts.
	ToSniff []yamlnode.Field
}

type reader struct {
	Release
	// versions is the range of chart versions that may be in use.
	versions versionRange
}

// Read returns the release's cluster, and the topics that it provisions.
func (release Release) Read() Result {
	r := &reader{Release: release}
	c := format.Cluster{
		Name: r.Name, Ref: cmp.Or(r.Name, r.At.File), File: r.At.File, Line: r.At.Line,
		Platform: cluster.Apache, Assumed: r.Assumed,
	}
	var isGiven bool
	r.versions, isGiven = parseVersion(r.Version)
	switch {
	case r.Version == "*":
		r.versions, r.Version = withOverrides, "32"
		c.Assumed = append(c.Assumed, "version 32 or later of Bitnami's chart, as the release installs the newest")
	case !isGiven:
		r.versions = compatibleVersions(&r.Values)
		if r.versions != anyVersion {
			c.Assumed = append(c.Assumed, "a version of Bitnami's chart that reads all these values")
		}
	}
	c.Mode = r.mode()
	c.Deployments = []cluster.Deployment{r.deployment()}
	r.addKafkaVersion(&c)
	r.addNodes(&c)
	result := Result{Cluster: c}
	r.addTopics(&result)
	r.addToSniff(&result)
	return result
}

func (r *reader) mode() cluster.Mode {
	switch {
	case r.versions.within(withOverrides), r.equals("kraft.enabled", "true"):
		return cluster.KRaft
	case r.equals("kraft.enabled", "false"):
		return cluster.ZooKeeper
	case r.entry("kraft.enabled") != nil:
		return ""
	case r.versions.within(kraftByDefault):
		return cluster.KRaft
	case r.versions.intersect(kraftByDefault).isEmpty(), r.equals("zookeeper.enabled", "true"):
		return cluster.ZooKeeper
	}
	return ""
}

func (r *reader) addKafkaVersion(c *format.Cluster) {
	at := r.At
	if tag := r.entry("image.tag"); tag != nil {
		c.Version = image.Parse("bitnami/kafka:" + r.get("image.tag").Literal()).Version()
		at = tag.At(at.File)
	} else {
		c.Version = r.versions.kafkaVersion()
	}
	if c.Version != "" {
		c.Deployments[0].Release = &cluster.Field{Position: at, Value: c.Version}
	}
	if last := (versionRange{r.versions.last, r.versions.last}).kafkaVersion(); c.Version == "" && last != "" {
		c.Version = last
		c.Assumed = append(c.Assumed, "Kafka "+last+", the newest that such a chart ships (--kafka-version)")
	}
}

// pool is a StatefulSet of the chart.
type pool struct {
	name string
	// sections are the top-level keys that hold the pool's own values.
	sections []string
	// prefix starts the paths of the pool's replicaCount and persistence.
	prefix string
	roles  []cluster.Role
	size   nodeconfig.Entry
}

func (r *reader) pools(mode cluster.Mode) []pool {
	broker, both := []cluster.Role{cluster.Broker}, []cluster.Role{cluster.Broker, cluster.Controller}
	if !r.versions.within(withPools) {
		p := pool{name: "kafka", sections: []string{"controller", "broker"}, roles: both, size: r.replicaCount("", "1")}
		if mode == cluster.ZooKeeper || r.equals("kraft.processRoles", "broker") {
			p.roles = broker
		}
		if !r.versions.within(oneStatefulSet) {
			p.size.Unknown = "the number of nodes depends on the chart's version, which the files do not give"
		}
		return []pool{p}
	}
	controllers := pool{"controller", []string{"controller"}, "controller.", both, r.replicaCount("controller.", "3")}
	brokers := pool{"broker", []string{"broker"}, "broker.", broker, r.replicaCount("broker.", "0")}
	if only := r.entryOr("controller.controllerOnly", "false"); only.Value == "true" {
		controllers.roles = []cluster.Role{cluster.Controller}
	} else if only.Unknown != "" && only.Line > 0 {
		controllers.size.Unknown = only.Unknown
	}
	if mode == cluster.ZooKeeper {
		return []pool{brokers}
	}
	return []pool{controllers, brokers}
}

// replicaCount returns a pool's replicaCount: a number, unless it is unknown.
func (r *reader) replicaCount(prefix, fallback string) nodeconfig.Entry {
	e := r.entryOr(prefix+"replicaCount", fallback)
	if e.Line == 0 {
		e.File, e.Line = r.At.File, r.At.Line
	}
	if _, err := strconv.ParseUint(e.Value, 10, 16); err != nil {
		e.Unknown = cmp.Or(e.Unknown, "replicaCount is not given as a number")
	}
	if r.equals(prefix+"autoscaling.enabled", "true") || r.equals(prefix+"autoscaling.hpa.enabled", "true") {
		e.Unknown = "an autoscaler decides the number of nodes"
	}
	return e
}

func (r *reader) addNodes(c *format.Cluster) {
	isCounted := true
	pools := r.pools(c.Mode)
	for i, p := range pools {
		count, _ := strconv.Atoi(p.size.Value)
		if p.size.Unknown != "" {
			count = 0
		}
		if slices.Contains(p.roles, cluster.Broker) {
			c.BrokerCount += count
			isCounted = isCounted && p.size.Unknown == ""
		}
		if slices.Contains(p.roles, cluster.Controller) {
			c.Voters = &pools[i].size
		}
		// A pool that the values never mention has nothing of its own to judge.
		isUnmentioned := p.name == "broker" && !r.isSet("broker")
		isIdle := count == 0 && (p.size.Unknown == "" || isUnmentioned)
		if isLast := i == len(pools)-1; !isIdle || isLast && c.Nodes == nil {
			c.Nodes = append(c.Nodes, r.node(p, count))
		}
	}
	if !isCounted {
		c.BrokerCount = 0
	}
	if c.Mode == "" && c.Voters != nil {
		c.Voters.Unknown = "the values do not show whether the cluster uses ZooKeeper"
	}
}

func (r *reader) node(p pool, count int) nodeconfig.File {
	file := nodeconfig.File{
		Path: r.At.File, Start: r.At.Line, Name: p.name, Count: count,
		Replicas: p.size.Field(r.At.File), Volumes: r.volumes(p),
		Partial: "Bitnami's chart writes settings of its own; set the key in the values, or check the rendered chart",
		Managed: &nodeconfig.Managed{Roles: p.roles, Network: r.network()},
	}
	if e := r.entryOr(p.prefix+"persistence.enabled", "true"); e.Value != "true" {
		file.Ephemeral = &e
	}
	r.addSettings(&file, p.sections)
	return file
}

// protocols maps the chart's names for a listener's protocol to whether it has TLS, and how it authenticates clients.
var protocols = map[string]struct {
	hasTLS         bool
	authentication string
}{
	"PLAINTEXT": {false, cluster.NoAuthentication}, "plaintext": {false, cluster.NoAuthentication},
	"SASL_PLAINTEXT": {false, "sasl"}, "sasl": {false, "sasl"},
	"SASL_SSL": {true, "sasl"}, "sasl_tls": {true, "sasl"},
	"SSL": {true, ""}, "tls": {true, ""}, "mtls": {true, "tls"},
}

// network returns the listeners whose protocol the values set.
func (r *reader) network() *nodeconfig.Network {
	network := &nodeconfig.Network{Unknown: "Bitnami's chart opens listeners that the values do not describe"}
	var clientPath, interBrokerPath string
	switch {
	case r.isSet("config"), r.isSet("existingConfigmap"), r.isSet("listeners.securityProtocolMap"),
		r.isSet("listenerSecurityProtocolMap"):
		return network
	case r.versions.within(withPools):
		clientPath, interBrokerPath = "listeners.client.protocol", "listeners.interbroker.protocol"
	case r.versions.within(oneStatefulSet):
		clientPath, interBrokerPath = "auth.clientProtocol", "auth.interBrokerProtocol"
	default:
		return network
	}
	for _, listener := range []struct{ name, path string }{{"client", clientPath}, {"interbroker", interBrokerPath}} {
		f := r.get(listener.path)
		if protocol, ok := protocols[f.Text()]; ok && f.Unknown() == "" {
			network.Listeners = append(network.Listeners, cluster.Listener{
				Name: listener.name, TLS: &protocol.hasTLS, Authentication: protocol.authentication,
				Position: cluster.Position{File: f.Path(), Line: f.Line},
			})
		}
	}
	return network
}

// addToSniff lists the values that run something, or that bring in settings from elsewhere.
func (r *reader) addToSniff(result *Result) {
	for _, prefix := range []string{"", "controller.", "broker.", "provisioning."} {
		for _, name := range []string{
			"command", "args", "lifecycleHooks", "initContainers", "sidecars", "extraDeploy",
			"extraProvisioningCommands", "preScript", "postScript",
		} {
			if r.isSet(prefix + name) {
				result.ToSniff = append(result.ToSniff, r.get(prefix+name))
			}
		}
	}
}
