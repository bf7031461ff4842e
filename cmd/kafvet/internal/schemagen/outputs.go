package main

import (
	"reflect"
	"slices"

	"github.com/invopop/jsonschema"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/baseline"
)

// jsonReport is the envelope in which package report writes a result.
type jsonReport struct {
	SchemaVersion int    `json:"schema_version"`
	Version       string `json:"kafvet_version"`
	audit.Result
}

// outputSchemas returns the schemas of the files that kafvet writes, by name.
func outputSchemas(enums enumValues) map[string]*jsonschema.Schema {
	mapper := func(t reflect.Type) *jsonschema.Schema {
		if t != reflect.TypeFor[cluster.Value]() {
			return enums.schemaFor(t)
		}
		value := anyOf("boolean", "number", "string")
		value.AnyOf = append(value.AnyOf, listOf("string"))
		return value
	}
	reflector := jsonschema.Reflector{Anonymous: true, ExpandedStruct: true, Mapper: mapper}
	versioned := func(file any, version int, description string) *jsonschema.Schema {
		schema := reflector.Reflect(file)
		schema.Description = description
		schema.Properties.Value("schema_version").Const = version
		return schema
	}

	snapshot := versioned(cluster.Snapshot{}, cluster.SchemaVersion, "What kafvet snapshot and --save-snapshot write.")
	baselineSchema := versioned(baseline.File{}, baseline.SchemaVersion, "What --write-baseline writes.")
	baselineSchema.Definitions["Entry"].Properties.Set("severity", enums.schemaFor(reflect.TypeFor[audit.Severity]()))
	result := versioned(jsonReport{}, 1, "What kafvet check and kafvet gate write with --format json.")
	makeOptional(result, "policy_digest")
	makeOptional(result, "unread")
	return map[string]*jsonschema.Schema{"snapshot": snapshot, "baseline": baselineSchema, "report": result}
}

// makeOptional is for a field that is always written now, but that files from an earlier release lack.
func makeOptional(schema *jsonschema.Schema, field string) {
	schema.Required = slices.DeleteFunc(schema.Required, func(name string) bool { return name == field })
}
