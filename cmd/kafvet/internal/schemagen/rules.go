package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/invopop/jsonschema"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/config"
)

// addRules limits each built-in rule's entry to its own parameters. Other ids stay open, as they may be users' rules.
func addRules(schema *jsonschema.Schema) error {
	auditor, err := audit.New(nil)
	if err != nil {
		return err
	}
	common := schema.Definitions["Rule"]
	describe(common, reflect.TypeFor[config.Rule]())
	controls := listOf("string")
	controls.Description = "Controls of your own for which the rule gives evidence."
	common.Properties.Set("controls", controls)
	common.AdditionalProperties = nil

	byID, waiverRule := schema.Properties.Value("rules"), schema.Definitions["Waiver"].Properties.Value("rule")
	byID.Properties = jsonschema.NewProperties()
	for _, rule := range auditor.Rules() {
		entry := &jsonschema.Schema{
			Description: rule.Title, Type: "object",
			Properties: jsonschema.NewProperties(), AdditionalProperties: jsonschema.FalseSchema,
		}
		for key := range common.Properties.KeysFromOldest() {
			entry.Properties.Set(key, &jsonschema.Schema{Ref: "#/$defs/Rule/properties/" + key})
		}
		for _, name := range slices.Sorted(maps.Keys(rule.Params)) {
			param, err := paramSchema(rule.Params[name])
			if err != nil {
				return fmt.Errorf("%s of rule %s: %w", name, rule.ID, err)
			}
			entry.Properties.Set(name, param)
		}
		if overrides, ok := entry.Properties.Get("overrides"); ok {
			overrides.Items = overrideSchema(rule)
		}
		byID.Properties.Set(rule.ID, entry)
		waiverRule.Examples = append(waiverRule.Examples, rule.ID)
	}
	return nil
}

// paramSchema gives a parameter the type of its default.
func paramSchema(defaultValue json.RawMessage) (*jsonschema.Schema, error) {
	schema := &jsonschema.Schema{}
	err := json.Unmarshal(defaultValue, &schema.Default)
	switch schema.Default.(type) {
	case bool:
		schema.Type = "boolean"
	case float64:
		schema.Type = "number"
	case string:
		schema.Type = "string"
	case []any:
		schema.Type = "array"
	case map[string]any:
		schema.Type = "object"
	}
	return schema, err
}

// overrideSchema describes an entry that sets a rule's other parameters for some groups, at some times.
func overrideSchema(rule audit.Rule) *jsonschema.Schema {
	days := listOf("string")
	days.Items.Enum = []any{"mon", "tue", "wed", "thu", "fri", "sat", "sun"}
	keys := jsonschema.NewProperties()
	keys.Set("groups", &jsonschema.Schema{Type: "array", Items: anyOf("string", "number")})
	keys.Set("hours", &jsonschema.Schema{Type: "string", Pattern: `^\d\d:\d\d-\d\d:\d\d$`})
	keys.Set("days", days)
	keys.Set("timezone", &jsonschema.Schema{Type: "string"})
	for _, limit := range slices.Sorted(maps.Keys(rule.Params)) {
		if limit != "overrides" {
			keys.Set(limit, &jsonschema.Schema{Type: "number", Minimum: "0"})
		}
	}
	return &jsonschema.Schema{
		Type: "object", Properties: keys, AdditionalProperties: jsonschema.FalseSchema,
		DependentRequired: map[string][]string{"hours": {"timezone"}, "days": {"timezone"}},
	}
}
