package config

import (
	"encoding"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kafvet/kafvet/internal/spell"
)

// decode fills a value from a node. It replaces the library's decoder, which has no required keys and no suggestions,
// and reports no line when a type rejects a value.
func (f *File) decode(node *yaml.Node, into reflect.Value, name string) error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	switch target := into.Addr().Interface().(type) {
	case *Param:
		*target = Param{node, f.Path}
		return nil
	case *[]Default:
		return f.decodeDefaults(node, target)
	}
	unmarshaler, isUnmarshaler := reflect.TypeAssert[encoding.TextUnmarshaler](into.Addr())
	switch kind := into.Kind(); {
	case node.Tag == "!!null" && kind != reflect.Struct:
	case isUnmarshaler && node.Kind == yaml.ScalarNode:
		if err := unmarshaler.UnmarshalText([]byte(node.Value)); err != nil {
			return f.Errorf(node.Line, "%s: %v", name, err)
		}
		f.setPosition(into, node.Line)
	case isUnmarshaler:
		return f.Errorf(node.Line, "%s must be a single value", name)
	case kind == reflect.Slice:
		return f.decodeList(node, into, name)
	case kind == reflect.Struct, kind == reflect.Map:
		return f.decodeMapping(node, into, name)
	default:
		if err := node.Decode(into.Addr().Interface()); err != nil {
			return f.Errorf(node.Line, "%s must be %s", name, expectedByKind[kind])
		}
	}
	return nil
}

// expectedByKind says, for an error, what a field of each kind accepts.
var expectedByKind = map[reflect.Kind]string{
	reflect.String:  "a single value",
	reflect.Int:     "a whole number",
	reflect.Pointer: "true or false",
	reflect.Bool:    "true or false",
}

func (f *File) decodeList(node *yaml.Node, into reflect.Value, name string) error {
	if node.Kind != yaml.SequenceNode {
		return f.Errorf(node.Line, "%s must be a list, such as [a, b]", name)
	}
	into.Set(reflect.MakeSlice(into.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		if err := f.decode(item, into.Index(i), "an entry of "+name); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) decodeMapping(node *yaml.Node, into reflect.Value, name string) error {
	var values map[string]yaml.Node // decoding applies merge keys
	if node.Decode(&values) != nil {
		return f.Errorf(node.Line, "%s must be a mapping of keys to values", name)
	}
	fields, catchAll := fieldsOf(into)
	var given []string
	byLine := func(a, b string) int { return values[a].Line - values[b].Line }
	for _, key := range slices.SortedFunc(maps.Keys(values), byLine) {
		value := values[key]
		target, known := fields[key]
		if !known && !catchAll.IsValid() {
			hint := spell.Hint(key, slices.Sorted(maps.Keys(fields)))
			return f.Errorf(keyLine(node, key), "unknown key %q in %s%s", key, name, hint)
		}
		if !known {
			target = reflect.New(catchAll.Type().Elem()).Elem()
		}
		if err := f.decode(&value, target, key); err != nil {
			return err
		}
		if !known {
			f.setPosition(target, keyLine(node, key))
			catchAll.SetMapIndex(reflect.ValueOf(key), target)
		}
		if value.Tag != "!!null" {
			given = append(given, key)
		}
	}
	f.setPosition(into, node.Line)
	setMetadataField(into, "Keys", given)
	for i := 0; into.Kind() == reflect.Struct && i < into.NumField(); i++ {
		field := into.Type().Field(i)
		if field.Tag.Get("required") != "" && isBlank(into.Field(i)) {
			return f.Errorf(node.Line, "%s needs a %s", name, field.Tag.Get("yaml"))
		}
	}
	return nil
}

func isBlank(v reflect.Value) bool {
	return v.IsZero() || v.Kind() == reflect.String && strings.TrimSpace(v.String()) == ""
}

// fieldsOf returns a struct's fields by key, and the map that takes any other key, if there is one.
func fieldsOf(v reflect.Value) (fields map[string]reflect.Value, catchAll reflect.Value) {
	fields = map[string]reflect.Value{}
	if v.Kind() == reflect.Map {
		catchAll = v
	}
	for i := 0; v.Kind() == reflect.Struct && i < v.NumField(); i++ {
		switch key := v.Type().Field(i).Tag.Get("yaml"); key {
		case "-", "":
		case ",inline":
			catchAll = v.Field(i)
		default:
			fields[key] = v.Field(i)
		}
	}
	if catchAll.IsValid() {
		catchAll.Set(reflect.MakeMap(catchAll.Type()))
	}
	return fields, catchAll
}

func (f *File) setPosition(v reflect.Value, line int) {
	setMetadataField(v, "File", f.Path)
	setMetadataField(v, "Line", line)
}

// setMetadataField sets a field that describes an entry and has no YAML key, if v is a struct with such a field.
func setMetadataField(v reflect.Value, name string, value any) {
	if v.Kind() != reflect.Struct {
		return
	}
	if field, ok := v.Type().FieldByName(name); ok && field.Tag.Get("yaml") == "-" {
		v.FieldByIndex(field.Index).Set(reflect.ValueOf(value))
	}
}

func keyLine(mapping *yaml.Node, key string) int {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i].Line
		}
	}
	return mapping.Line
}
