package main

import (
	"reflect"

	"github.com/invopop/jsonschema"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/config"
)

// help is what an editor shows for each key, by type.
var help = map[string]string{
	"File.version":       "The version of this format.",
	"File.extends":       "Config files to build on, by local paths. This file wins, and then the later of them.",
	"File.profile":       "How much to demand. Development makes no demands on redundancy or security.",
	"File.kafka_version": "The release that files are judged as, X.Y. A running cluster shows its own.",
	"File.policies":      "Folders of your own Rego rules, as --policy.",
	"File.data":          "YAML or JSON files for your rules, as --data.",
	"File.exclude":       "Files to leave unread, as lines of a .gitignore beside this file.",
	"File.tiers":         "The first entry that matches a topic gives its tier. A topic that matches none is critical.",
	"File.rules":         "Switches, severities and parameters, by rule id.",
	"File.waivers":       "Findings and unknowns that are accepted, each for a reason.",
	"File.clusters":      "Clusters by name: which files form each, and how to reach it.",

	"Tier.topics": "Patterns for topics' names, in which * crosses dots.",
	"Tier.tier":   "Durability is demanded as errors, as warnings, or not at all.",

	"Rule.enabled":  "False turns the rule off.",
	"Rule.severity": "The severity of the rule's findings.",

	"Waiver.rule":     "The id of the rule.",
	"Waiver.cluster":  "A pattern for the cluster's name. All, if left out.",
	"Waiver.resource": "A pattern for the name of the topic, node, group, client or file. All, if left out.",
	"Waiver.key":      "A pattern for the setting. All, if left out.",
	"Waiver.reason":   "Why it is accepted. Reports show it.",
	"Waiver.expires":  "The last day on which it holds, in UTC: YYYY-MM-DD.",

	"Cluster.name":                 "It keys fingerprints and baselines.",
	"Cluster.paths":                "Files and folders that belong to this cluster. They may be globs.",
	"Cluster.values":               "Files of values for its charts, roles or Terraform modules, in order.",
	"Cluster.bootstrap_server":     "HOST:PORT[,HOST:PORT...], where --live reaches the cluster.",
	"Cluster.command_config":       "The client.properties with which to connect, as --command-config.",
	"Cluster.bootstrap_controller": "HOST:PORT of the controllers' listener, as --bootstrap-controller.",
	"Cluster.controller_config":    "The client.properties for the controllers, as --controller-config.",
	"Cluster.probe_controller":     "Learn the controller's defaults from a validate-only CreateTopics.",
	"Cluster.platform":             "What the cluster runs on, in the place of what is detected.",
	"Cluster.profile":              "How much to demand of this cluster.",
	"Cluster.kafka_version":        "The release that this cluster's files are judged as, X.Y.",
	"Cluster.defaults":             "What topics inherit where no input shows it, by topic key.",
}

// configSchema returns the schema of .kafvet.yaml, which knows the built-in rules and their parameters.
func configSchema(enums enumValues) (*jsonschema.Schema, error) {
	reflector := jsonschema.Reflector{
		Anonymous: true, ExpandedStruct: true, FieldNameTag: "yaml", RequiredFromJSONSchemaTags: true,
		Mapper: func(t reflect.Type) *jsonschema.Schema { return configValueSchema(enums, t) },
	}
	schema := reflector.Reflect(config.File{})
	schema.Description = "The config file, .kafvet.yaml."
	schema.Properties.Value("version").Const = config.Version
	if err := addRules(schema); err != nil {
		return nil, err
	}
	describe(schema, reflect.TypeFor[config.File]())
	for _, t := range []reflect.Type{
		reflect.TypeFor[config.Tier](), reflect.TypeFor[config.Waiver](), reflect.TypeFor[config.Cluster](),
	} {
		describe(schema.Definitions[t.Name()], t)
	}
	return schema, nil
}

// configValueSchema returns the schema of a type that has its own decoding, or nil. Some text types also accept a
// number, because YAML reads text such as 4.1 as one.
func configValueSchema(enums enumValues, t reflect.Type) *jsonschema.Schema {
	switch t {
	case reflect.TypeFor[config.Profile]():
		return enums.schemaFor(reflect.TypeFor[cluster.Profile]())
	case reflect.TypeFor[config.TierName]():
		return enums.schemaFor(reflect.TypeFor[cluster.Tier]())
	case reflect.TypeFor[config.Severity]():
		return enums.schemaFor(reflect.TypeFor[audit.Severity]())
	case reflect.TypeFor[config.Platform]():
		schema := &jsonschema.Schema{Type: "string"}
		for _, name := range cluster.Platforms() {
			schema.Enum = append(schema.Enum, name)
		}
		return schema
	case reflect.TypeFor[config.KafkaVersion]():
		schema := anyOf("string", "number")
		schema.Pattern = `^v?(\d{1,2})\.(\d{1,2})(\.\d+)?$`
		return schema
	case reflect.TypeFor[config.Glob]():
		return anyOf("string", "number")
	case reflect.TypeFor[config.Base]():
		return &jsonschema.Schema{Type: "string"}
	case reflect.TypeFor[[]config.Default]():
		return &jsonschema.Schema{Type: "object", AdditionalProperties: anyOf("string", "number", "boolean", "array")}
	case reflect.TypeFor[config.Date]():
		return &jsonschema.Schema{Type: "string", Format: "date"}
	case reflect.TypeFor[config.Param]():
		return jsonschema.TrueSchema
	}
	return nil
}

// describe adds the help texts and the required keys to a struct's schema. It lets an optional list or mapping be null.
func describe(schema *jsonschema.Schema, t reflect.Type) {
	for field := range t.Fields() {
		key := field.Tag.Get("yaml")
		property, ok := schema.Properties.Get(key)
		if !ok {
			continue
		}
		switch kind := field.Type.Kind(); {
		case field.Tag.Get("required") != "":
			schema.Required = append(schema.Required, key)
		case kind == reflect.Slice, kind == reflect.Map:
			property = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{property, {Type: "null"}}}
			schema.Properties.Set(key, property)
		}
		property.Description = help[t.Name()+"."+key]
	}
}
