package terraform

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/properties"
)

// mskVersion matches such releases as 2.8.2.tiered and 3.7.x.kraft.
var mskVersion = regexp.MustCompile(`^(\d+)\.\d+`)

// mskClusters returns a cluster for each aws_msk_cluster, and for each configuration that none of them uses.
func mskClusters(resources []resource) []format.Cluster {
	configurations := ofKind(resources, mskConfiguration)
	var clusters []format.Cluster
	used := map[string]bool{}
	for _, r := range ofKind(resources, mskCluster) {
		c := newMSKCluster(r, r.node, r.get("kafka_version").known())
		if arn := r.get("configuration_info", "arn"); arn != nil {
			if i := slices.IndexFunc(configurations, func(c resource) bool { return c.hasARN(arn) }); i >= 0 {
				used[configurations[i].address] = true
				applyConfiguration(&c.Nodes[0], configurations[i])
				c.Unconfirmed = whyUnconfirmed(r.get("configuration_info", "revision"), configurations[i])
			} else {
				c.Nodes[0].Partial = "its MSK configuration is not among the files"
			}
		}
		if isExpress(r.node) {
			dropExpressReadOnly(&c.Nodes[0])
		}
		clusters = append(clusters, c)
	}
	for _, r := range configurations {
		if used[r.address] || r.isContextOnly {
			continue
		}
		version := ""
		if versions := r.get("kafka_versions").elements(); len(versions) == 1 {
			version = versions[0].known()
		}
		noCluster := unknownCause{reason: "no aws_msk_cluster among the files is known to use this configuration"}
		c := newMSKCluster(r, &node{unknownCause: noCluster}, version)
		c.Mode = "" // A configuration can serve a KRaft or a ZooKeeper cluster.
		applyConfiguration(&c.Nodes[0], r)
		clusters = append(clusters, c)
	}
	return clusters
}

func (r resource) hasARN(arn *node) bool {
	id := arn.identity()
	return id != "" && (id == r.address || id == r.get("arn").known())
}

// whyUnconfirmed says why a cluster may not run the server_properties in the files, which are the configuration's
// latest revision. It returns "" if the cluster follows the latest revision.
func whyUnconfirmed(revision *node, configuration resource) string {
	const advice = ", so the server_properties in the files may not be in force; " +
		"check the cluster with -b, or roll them out by setting revision to the configuration's latest_revision"
	isNew := configuration.get("arn").unknown() != "" // in a plan that creates it
	number := revision.known()
	isLatest := number != "" && number == configuration.get("latest_revision").known() || number == "1" && isNew
	switch {
	case revision == nil, isLatest:
		return ""
	case number != "":
		return "the cluster pins revision " + number + " of its MSK configuration" + advice
	case revision.source.expr == nil: // a plan that changes the configuration
		return ""
	}
	_, isComputed := revision.source.expr.(*hclsyntax.BinaryOpExpr)
	if !isComputed && withinAddress(configuration.address, revision.ref) {
		return ""
	}
	return "the revision of the cluster's MSK configuration is not known" + advice
}

// expressReadOnly are the keys that MSK protects from change on Express brokers.
var expressReadOnly = strings.Fields(`broker.id broker.rack default.replication.factor fetch.max.bytes group.max.size
	inter.broker.listener.name inter.broker.protocol.version listeners log.message.format.version min.insync.replicas
	num.io.threads num.network.threads replica.fetch.response.max.bytes request.timeout.ms transaction.state.log.min.isr
	transaction.state.log.replication.factor unclean.leader.election.enable`)

func isExpress(args *node) bool {
	return strings.HasPrefix(args.get("broker_node_group_info", "instance_type").known(), "express.")
}

// dropExpressReadOnly removes the read-only keys from the config of Express brokers, and notes each line that set one.
func dropExpressReadOnly(file *nodeconfig.File) {
	file.Managed.ReadOnly = expressReadOnly
	file.Entries = slices.DeleteFunc(file.Entries, func(e nodeconfig.Entry) bool {
		if !slices.Contains(expressReadOnly, e.Key) {
			return false
		}
		at := cmp.Or(e.KeyAt, e.At(file.Path))
		file.Lines = append(file.Lines, cluster.Line{
			File: at.File, Line: at.Line, Key: e.Key, Problem: cluster.Overruled,
			Detail: "the key is read-only on MSK's Express brokers",
		})
		return true
	})
}

// newMSKCluster returns the cluster that a resource declares. args are the arguments of its aws_msk_cluster.
func newMSKCluster(r resource, args *node, version string) format.Cluster {
	c := format.Cluster{File: r.file, Line: r.line, Platform: "msk"}
	if m := mskVersion.FindStringSubmatch(version); m != nil {
		c.Version, c.Mode = m[0], cluster.ZooKeeper
		if major, _ := strconv.Atoi(m[1]); major >= 4 || strings.HasSuffix(version, ".kraft") {
			c.Mode = cluster.KRaft
		}
	}
	if n, err := strconv.Atoi(args.get("number_of_broker_nodes").known()); err == nil {
		c.BrokerCount = max(n, 0)
	}
	c.Nodes = []nodeconfig.File{{
		Path: r.file, Name: r.owner, Start: r.line, Count: c.BrokerCount,
		Managed: &nodeconfig.Managed{
			Roles: []cluster.Role{cluster.Broker, cluster.Controller}, Network: mskNetwork(r, args),
		},
		Defaults: mskDefaults(args, c.BrokerCount),
	}}
	return c
}

// mskDefaults returns the defaults that MSK uses instead of Kafka's.
func mskDefaults(args *node, brokers int) []nodeconfig.Entry {
	instance := args.get("broker_node_group_info", "instance_type")
	express := isExpress(args)

	replicas := nodeconfig.Entry{Key: "default.replication.factor"}
	minISR := nodeconfig.Entry{Key: "min.insync.replicas"}
	subnets := args.get("broker_node_group_info", "client_subnets")
	// A cluster has two or three zones, with the same number of brokers in each.
	switch zones := len(subnets.elements()); {
	case express, zones >= 3, zones == 0 && brokers%3 == 0 && brokers%2 != 0:
		replicas.Value, minISR.Value = "3", "2"
	case zones == 2, zones == 0 && brokers%2 == 0 && brokers%3 != 0:
		replicas.Value, minISR.Value = "2", "1"
	default:
		why := cmp.Or(subnets.unknown(), "client_subnets does not show it")
		replicas.Unknown = "MSK's default depends on the number of zones: " + why
		minISR.Unknown = replicas.Unknown
	}

	unclean := nodeconfig.Entry{Key: "unclean.leader.election.enable"}
	storage := args.get("storage_mode")
	switch why := cmp.Or(storage.unknown(), instance.unknown()); {
	case express, storage.known() == "TIERED":
		unclean.Value = "false"
	case why != "":
		unclean.Unknown = "MSK's default depends on the storage mode and the instance type: " + why
	default:
		unclean.Value = "true"
	}

	defaults := []nodeconfig.Entry{
		replicas, minISR, unclean,
		{Key: "authorizer.class.name", Unknown: "MSK runs an authorizer of its own"},
		{Key: "allow.everyone.if.no.acl.found", Value: "true"},
		{Key: "auto.create.topics.enable", Value: "false"},
	}
	if brokers == 2 {
		defaults = append(defaults, nodeconfig.Entry{Key: "offsets.topic.replication.factor", Value: "2"})
	}
	for _, threads := range []nodeconfig.Entry{
		{Key: "num.network.threads", Value: "5"},
		{Key: "num.replica.fetchers", Value: "2"},
	} {
		if express {
			threads.Value, threads.Unknown = "", "MSK sizes it to the Express broker"
		}
		defaults = append(defaults, threads)
	}
	return defaults
}

// applyConfiguration gives a node the server_properties of an MSK configuration.
func applyConfiguration(file *nodeconfig.File, configuration resource) {
	const partial = "server_properties is not fully known: "
	doc := configuration.get("server_properties")
	if why := doc.unknown(); why != "" {
		file.Partial = partial + why
	}
	if doc != nil && doc.fields != nil { // a public module takes a map
		file.Entries, _ = doc.entries(file.Path)
		return
	}
	for _, e := range properties.Entries(doc.known()) {
		line := textLine{place: doc.place}
		if e.Line <= len(doc.lines) {
			line = doc.lines[e.Line-1]
		}
		why := cmp.Or(line.reason, "a part of the line cannot be evaluated")
		switch {
		case strings.Contains(e.Key, unknownMarker):
			file.Partial = cmp.Or(file.Partial, partial+why)
			nodeconfig.MarkOverridable(file.Entries, "a line of server_properties that is not known")
			continue
		case strings.Contains(e.Value, unknownMarker):
			e.Unknown = why
		}
		value := node{
			place: cmp.Or(line.valueAt, line.place), keyAt: line.place,
			text: e.Value, unknownCause: unknownCause{reason: e.Unknown},
		}
		file.Entries = append(file.Entries, *value.entry(e.Key, file.Path))
	}
}
