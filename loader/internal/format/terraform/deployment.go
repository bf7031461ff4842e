package terraform

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

// deploymentType describes a resource type that creates a hosted cluster. Its paths are dotted, with no indexes.
type deploymentType struct {
	platform  string
	immutable []immutableArgument
	// release is the path of Kafka's version.
	release string
}

// immutableArgument is an argument that the provider can change only by replacing the cluster.
type immutableArgument struct {
	path string
	// fallback is the provider's default.
	fallback string
	// computed means that the cluster keeps its value when the argument is removed.
	computed bool
	// inherited means that the value comes from the provider's configuration if the argument is not set.
	inherited bool
	// onlyTo, if set, is the only new value that replaces the cluster.
	onlyTo string
	// synonyms maps the other spelling of a value to its usual one.
	synonyms map[string]string
}

// deploymentTypes mirrors the providers' ForceNew and CustomizeDiff, in the releases that docs/platforms.md names.
var deploymentTypes = map[string]deploymentType{
	mskCluster: {platform: cluster.MSK, release: "kafka_version", immutable: []immutableArgument{
		{path: "cluster_name"},
		{path: "region", inherited: true},
		{path: "broker_node_group_info.az_distribution", fallback: "DEFAULT"},
		{path: "broker_node_group_info.client_subnets"},
		{path: "broker_node_group_info.security_groups"},
		{path: "encryption_info.encryption_at_rest_kms_key_arn", computed: true},
		{path: "encryption_info.encryption_in_transit.in_cluster", fallback: "true"},
		{path: "storage_mode", fallback: "LOCAL", computed: true, onlyTo: "LOCAL"},
	}},
	mskServerless: {platform: cluster.MSK, immutable: []immutableArgument{
		{path: "cluster_name"},
		{path: "region", inherited: true},
		{path: "client_authentication.sasl.iam.enabled"},
		{path: "vpc_config.subnet_ids"},
		{path: "vpc_config.security_group_ids", computed: true},
	}},
	confluentCluster: {platform: cluster.ConfluentCloud, immutable: []immutableArgument{
		{path: "availability", synonyms: map[string]string{"LOW": "SINGLE_ZONE", "HIGH": "MULTI_ZONE"}},
		{path: "cloud"},
		{path: "region"},
		{path: "environment.id"},
		{path: "network.id", computed: true},
		{path: "byok_key.id", computed: true},
	}},
	aivenService: {platform: cluster.Aiven, release: "kafka_user_config.kafka_version", immutable: []immutableArgument{
		{path: "project"},
		{path: "service_name"},
		{path: "kafka_user_config.inkless.enabled", fallback: "false"},
	}},
}

const (
	brokerCountPath = "number_of_broker_nodes"
	volumeSizePath  = "broker_node_group_info.storage_info.ebs_storage_info.volume_size"
	// oldVolumeSizePath is where the AWS provider had the size before its version 5.
	oldVolumeSizePath = "broker_node_group_info.ebs_volume_size"
)

// releaseNumber matches the number in such releases as 2.8.2.tiered and 3.7.x.kraft.
var releaseNumber = regexp.MustCompile(`^\d+\.\d+(\.\d+)?`)

func (r resource) isDeployment() bool { return deploymentTypes[r.kind].platform != "" }

// deploymentArguments returns the arguments of a resource type that only a review needs.
func deploymentArguments(kind string) (names []string) {
	for _, argument := range deploymentTypes[kind].immutable {
		name, _, _ := strings.Cut(argument.path, ".")
		names = append(names, name)
	}
	return append(names, protectionArguments[kind])
}

// field returns the value at a path, or nil if it is not set. The values of a set are sorted and joined.
func (r resource) field(path string) *cluster.Field {
	steps := strings.Split(path, ".")
	leaves := r.leaves(steps...)
	if leaves == nil {
		return nil
	}
	field := &cluster.Field{Position: r.position()}
	if written := r.get(steps...); written != nil && written.file != "" {
		field.Position = written.position()
	}
	var values []string
	for _, leaf := range leaves {
		value, complete := leaf.symbolicText()
		field.Hidden = field.Hidden || leaf.sensitive || !complete && leaf.enclosing.expr != nil
		field.Unknown = field.Unknown || leaf.reason != ""
		values = append(values, value)
	}
	slices.Sort(values)
	field.Value = strings.Join(slices.Compact(values), ", ")
	return field
}

// changeableField is like field, but also returns nil if Terraform would ignore a change to the value, or is replacing
// the cluster anyway.
func (r resource) changeableField(path string) *cluster.Field {
	if path == "" || r.ignores(path) || r.replaced {
		return nil
	}
	return r.field(path)
}

// addDeployment records the resource as a deployment of c. A plan needs no immutable arguments, because it says itself
// whether it replaces the cluster.
func (r resource) addDeployment(c *format.Cluster, isPlan bool) {
	d := cluster.Deployment{
		Position: r.position(), Owner: r.owner, Replaced: r.replaced, ProtectedBy: r.protectedBy(),
		Release: r.changeableField(deploymentTypes[r.kind].release),
	}
	if d.Release != nil && !d.Release.Unknown {
		if d.Release.Value = releaseNumber.FindString(d.Release.Value); d.Release.Value == "" {
			d.Release = nil
		}
	}
	if !isPlan {
		instance := r.instanceOf()
		d.Immutable, instance.Ignored = r.immutableFields()
		c.Instances = append(c.Instances, *instance)
	}
	c.Deployments = append(c.Deployments, d)
	if r.kind == mskCluster && len(c.Nodes) > 0 {
		r.sizeBrokers(&c.Nodes[0])
	}
}

// immutableFields returns the arguments whose change replaces the cluster. ignored names the ones that will not replace
// it this time, whatever their earlier value was.
func (r resource) immutableFields() (fields map[string]cluster.Field, ignored []string) {
	fields = map[string]cluster.Field{}
	for _, argument := range deploymentTypes[r.kind].immutable {
		field := r.field(argument.path)
		isHarmless := field != nil && !field.Unknown && argument.onlyTo != "" && field.Value != argument.onlyTo
		if r.ignores(argument.path) || field == nil && argument.computed || isHarmless {
			ignored = append(ignored, argument.path)
		}
		switch {
		case field != nil:
			field.Value = cmp.Or(argument.synonyms[field.Value], field.Value)
			fields[argument.path] = *field
		case argument.inherited:
			fields[argument.path] = cluster.Field{Position: r.position(), Value: "the provider's", Unknown: true}
		case argument.fallback != "":
			fields[argument.path] = cluster.Field{Position: r.position(), Value: argument.fallback}
		}
	}
	return fields, ignored
}

// sizeBrokers sets the number and the disk size of an MSK cluster's brokers. Express brokers have no disk.
func (r resource) sizeBrokers(brokers *nodeconfig.File) {
	brokers.Replicas = r.changeableField(brokerCountPath)
	if isExpress(r.node) {
		return
	}
	volume := cluster.Volume{Position: r.position(), Name: "ebs"}
	volume.Size = cmp.Or(r.changeableField(volumeSizePath), r.changeableField(oldVolumeSizePath))
	if size := volume.Size; size != nil && !size.Unknown {
		gibibytes, _ := strconv.ParseInt(size.Value, 10, 32)
		size.Value += "Gi"
		volume.Bytes = gibibytes << 30
	}
	brokers.Volumes = []cluster.Volume{volume}
}
