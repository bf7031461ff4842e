package terraform

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// publicModule is a well-known remote module. Its source is not fetched. Instead, its inputs are mapped to the
// arguments of the resources that it creates.
type publicModule struct {
	source *regexp.Regexp
	// inputs are the inputs that are evaluated. toggle is the one that can turn the module off.
	inputs []string
	toggle string
	// deploymentInputs are evaluated only in the [accessPass].
	deploymentInputs []string
	// resources returns the resources that the module creates. Their addresses start with prefix.
	resources func(prefix string, inputs *node) []resource
}

// cloudPosseLabel are the inputs from which Cloud Posse's module makes the name of its cluster.
var cloudPosseLabel = []string{"namespace", "tenant", "environment", "stage", "name", "attributes", "context"}

var publicModules = []publicModule{
	{
		source: moduleSource("terraform-aws-modules", "msk-kafka-cluster"),
		inputs: []string{
			"create", "kafka_version", "number_of_broker_nodes", "broker_node_client_subnets", "broker_node_instance_type",
			"storage_mode", "client_authentication",
			"encryption_in_transit_client_broker", "encryption_in_transit_in_cluster",
			"create_configuration", "configuration_arn", "configuration_revision", "configuration_server_properties",
			"topics",
		},
		deploymentInputs: []string{
			"name", "region", "broker_node_az_distribution", "broker_node_security_groups",
			"encryption_at_rest_kms_key_arn",
		},
		toggle: "create", resources: awsModulesMSK,
	},
	{
		source: moduleSource("cloudposse", "msk-apache-kafka-cluster"),
		inputs: []string{
			"enabled", "kafka_version", "number_of_broker_nodes", "broker_per_zone", "subnet_ids", "broker_instance_type",
			"client_broker", "encryption_in_cluster", "client_allow_unauthenticated", "client_sasl_iam_enabled",
			"client_sasl_scram_enabled", "client_tls_auth_enabled", "certificate_authority_arns", "properties",
		},
		deploymentInputs: append([]string{
			"create_security_group", "associated_security_group_ids", "broker_volume_size",
			"encryption_at_rest_kms_key_arn",
		}, cloudPosseLabel...),
		toggle: "enabled", resources: cloudPosseMSK,
	},
}

// moduleSource matches the ways to name a module for AWS, in a registry or on GitHub.
func moduleSource(owner, name string) *regexp.Regexp {
	registry := `(registry\.(terraform\.io|opentofu\.org)/)?` + owner + "/" + name + "/aws"
	git := `(git::)?((https|ssh)://)?([^/@]+@)?github\.com[:/]` + owner + "/terraform-aws-" + name + `(\.git)?`
	return regexp.MustCompile(`(?i)^(` + registry + "|" + git + `)(/|//\.?)?(\?.*)?$`)
}

// publicModuleOf returns the public module that a block calls, or nil.
func publicModuleOf(b *hclsyntax.Block) *publicModule {
	source := sourceOf(b)
	for i := range publicModules {
		if publicModules[i].source.MatchString(source) {
			return &publicModules[i]
		}
	}
	return nil
}

// callPublic adds the resources that each instance of a call to a public module creates.
func (s *scope) callPublic(b *hclsyntax.Block) {
	module := publicModuleOf(b)
	names := module.inputs
	if s.pass == accessPass {
		names = slices.Concat(names, module.deploymentInputs)
	}
	for _, in := range s.expand(b) {
		inputs := in.env.body(b.Body, names)
		inputs.place = in.site
		if inputs.get(module.toggle).known() == "false" {
			continue
		}
		for _, r := range module.resources(s.prefix+"module."+b.Labels[0]+in.subscript+".", inputs) {
			r.place = in.site
			r.block = placeOf(b.TypeRange)
			r.inPublicModule = true
			if s.pass.arguments(r.kind) != nil {
				s.resources = append(s.resources, r)
			}
		}
	}
}

// fields are the arguments of a resource or of a block.
type fields = map[string]*node

func object(f fields) *node { return &node{fields: f} }

// awsModulesMSK mirrors terraform-aws-modules/msk-kafka-cluster/aws. An input that is not given is null. The module
// ignores changes to the size of the volume.
func awsModulesMSK(prefix string, in *node) (resources []resource) {
	cluster, configuration := prefix+mskCluster+".this[0]", prefix+mskConfiguration+".this[0]"
	info := fields{"arn": {text: configuration}}
	switch create := in.get("create_configuration"); {
	case create.unknown() != "":
		info["arn"] = create
	case create.known() == "false":
		info = fields{"arn": in.get("configuration_arn"), "revision": in.get("configuration_revision")}
	default:
		resources = append(resources, resource{kind: mskConfiguration, address: configuration, node: object(fields{
			"server_properties": in.get("configuration_server_properties"),
		})})
	}
	resources = append(resources, resource{kind: mskCluster, address: cluster, node: object(fields{
		"cluster_name":           cmp.Or(in.get("name"), &node{text: "msk"}),
		"region":                 in.get("region"),
		"kafka_version":          in.get("kafka_version"),
		"number_of_broker_nodes": in.get("number_of_broker_nodes"),
		"storage_mode":           in.get("storage_mode"),
		"client_authentication":  in.get("client_authentication"),
		"configuration_info":     object(info),
		"broker_node_group_info": object(fields{
			"client_subnets":  in.get("broker_node_client_subnets"),
			"instance_type":   in.get("broker_node_instance_type"),
			"security_groups": in.get("broker_node_security_groups"),
			"az_distribution": in.get("broker_node_az_distribution"),
		}),
		"encryption_info": object(fields{
			"encryption_at_rest_kms_key_arn": in.get("encryption_at_rest_kms_key_arn"),
			"encryption_in_transit": object(fields{
				"client_broker": in.get("encryption_in_transit_client_broker"),
				"in_cluster":    in.get("encryption_in_transit_in_cluster"),
			}),
		}),
	})})

	addTopic := func(subscript, key string, topic *node) {
		address := prefix + mskTopic + ".this" + subscript
		resources = append(resources, resource{kind: mskTopic, address: address, node: object(fields{
			"name":               cmp.Or(topic.get("name"), &node{text: key}),
			"cluster_arn":        {unknownCause: unknownCause{ref: cluster, reason: "it is known only after apply"}},
			"partition_count":    topic.get("partition_count"),
			"replication_factor": topic.get("replication_factor"),
			"configs":            topic.get("configs"),
		})})
	}
	if topics := in.get("topics"); topics != nil {
		for _, key := range slices.Sorted(maps.Keys(topics.fields)) {
			addTopic("["+strconv.Quote(key)+"]", key, topics.fields[key])
		}
		if topics.reason != "" { // one resource stands for all the unknown topics
			addTopic("", "", &node{place: topics.place, unknownCause: topics.unknownCause})
		}
	}
	return resources
}

// cloudPosseMSK mirrors cloudposse/msk-apache-kafka-cluster/aws. Its defaults are the provider's, except that it puts
// one broker in each zone.
func cloudPosseMSK(prefix string, in *node) []resource {
	configuration := prefix + mskConfiguration + ".config[0]"
	brokers := in.get("number_of_broker_nodes") // the module's first releases took the total
	perZone, err := strconv.Atoi(cmp.Or(in.get("broker_per_zone"), &node{text: "1"}).known())
	if zones := len(in.get("subnet_ids").elements()); brokers == nil && err == nil && zones > 0 {
		brokers = &node{text: strconv.Itoa(perZone * zones)}
	} else if brokers == nil && in.get("subnet_ids").unknown() != "" { // the count changes if either input does
		brokers = &node{list: []*node{in.get("broker_per_zone"), in.get("subnet_ids")}}
	}
	name := &node{}
	for _, input := range cloudPosseLabel {
		name.list = append(name.list, in.get(input))
	}
	groups := &node{list: []*node{in.get("associated_security_group_ids")}}
	if create := in.get("create_security_group"); create.known() != "false" {
		groups.list = append(groups.list, &node{text: "the module's own"})
	}
	size := cmp.Or(in.get("broker_volume_size"), &node{text: "1000"})
	var tls *node
	if enabled := in.get("client_tls_auth_enabled"); enabled.known() == "true" {
		tls = object(fields{"certificate_authority_arns": in.get("certificate_authority_arns")})
	} else if enabled.unknown() != "" {
		tls = enabled
	}
	return []resource{
		{kind: mskConfiguration, address: configuration, node: object(fields{
			"server_properties": in.get("properties"),
		})},
		{kind: mskCluster, address: prefix + mskCluster + ".default[0]", node: object(fields{
			"cluster_name":           name,
			"kafka_version":          in.get("kafka_version"),
			"number_of_broker_nodes": brokers,
			"configuration_info":     object(fields{"arn": {text: configuration}}),
			"broker_node_group_info": object(fields{
				"client_subnets":  in.get("subnet_ids"),
				"instance_type":   in.get("broker_instance_type"),
				"security_groups": groups,
				"storage_info":    object(fields{"ebs_storage_info": object(fields{"volume_size": size})}),
			}),
			"encryption_info": object(fields{
				"encryption_at_rest_kms_key_arn": in.get("encryption_at_rest_kms_key_arn"),
				"encryption_in_transit": object(fields{
					"client_broker": in.get("client_broker"), "in_cluster": in.get("encryption_in_cluster"),
				}),
			}),
			"client_authentication": {place: in.place, fields: fields{
				"unauthenticated": in.get("client_allow_unauthenticated"),
				"sasl": object(fields{
					"iam": in.get("client_sasl_iam_enabled"), "scram": in.get("client_sasl_scram_enabled"),
				}),
				"tls": tls,
			}},
		})},
	}
}
