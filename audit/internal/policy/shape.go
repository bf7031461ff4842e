package policy

import (
	"encoding/json"
	"reflect"
	"sync"
	"time"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/sections"
)

// shape describes a value: its type, and the members that it can have. A nil shape allows anything.
type shape struct {
	// path names the value in errors, and is its key in tables such as [settingOfField].
	path   string
	fields map[string]*shape
	// each is the shape of any member, for a collection.
	each *shape
	// open means that it takes keys beyond its fields.
	open bool

	kind kind
	// allowed are the only strings that the value can be, and literal is its text if it is a string literal.
	allowed []string
	literal string
}

func toStrings[T ~string](values ...T) []string {
	list := make([]string, len(values))
	for i, value := range values {
		list[i] = string(value)
	}
	return list
}

var enums = map[reflect.Type][]string{
	reflect.TypeFor[cluster.Role]():    toStrings(cluster.Broker, cluster.Controller),
	reflect.TypeFor[cluster.State]():   toStrings(cluster.Up, cluster.Down, cluster.Silent),
	reflect.TypeFor[cluster.Tier]():    toStrings(cluster.Critical, cluster.Standard, cluster.BestEffort),
	reflect.TypeFor[cluster.Mode]():    toStrings(cluster.KRaft, cluster.ZooKeeper),
	reflect.TypeFor[cluster.Profile](): toStrings(cluster.Production, cluster.Development),
	reflect.TypeFor[cluster.Section](): toStrings(sections.Names()...),
	reflect.TypeFor[cluster.Source](): toStrings(cluster.FromTopic, cluster.FromDescribed, cluster.FromDynamicBroker,
		cluster.FromDynamicDefault, cluster.FromFile, cluster.FromStatic, cluster.FromStated, cluster.FromDefault),
	reflect.TypeFor[cluster.Reader](): toStrings(cluster.ReadByController, cluster.ReadByBroker, cluster.ReadOnZooKeeper),
}

var kindOfGoKind = map[reflect.Kind]kind{
	reflect.Bool: boolKind, reflect.String: stringKind,
	reflect.Int: numberKind, reflect.Int32: numberKind, reflect.Int64: numberKind, reflect.Float64: numberKind,
	reflect.Slice: listKind, reflect.Map: objectKind, reflect.Struct: objectKind,
}

var inputShape = sync.OnceValue(func() *shape { return shapeOfType(reflect.TypeFor[input](), "input") })

func shapeOfType(t reflect.Type, path string) *shape {
	s := &shape{path: path, kind: kindOfGoKind[t.Kind()], allowed: enums[t]}
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[cluster.Value](), t == reflect.TypeFor[json.RawMessage]():
		return nil
	case t == reflect.TypeFor[time.Time]():
		s.kind = stringKind
	case kind == reflect.Pointer:
		return shapeOfType(t.Elem(), path)
	case kind == reflect.Slice, kind == reflect.Map:
		s.each = shapeOfType(t.Elem(), path+"[_]")
		s.open = kind == reflect.Map
	case kind == reflect.Struct:
		s.fields = map[string]*shape{}
		for _, f := range jsonFields(t) {
			s.fields[f.name] = shapeOfType(f.fieldType, path+"."+f.name)
		}
	}
	return s
}

// shapeOfData returns a shape that covers all the values, so a field is valid if any member of a list has it.
func shapeOfData(path string, values ...any) *shape {
	if len(values) == 0 {
		return nil
	}
	var members []any
	byName := map[string][]any{}
	for _, value := range values {
		switch value := value.(type) {
		case []any:
			members = append(members, value...)
		case map[string]any:
			for name, member := range value {
				byName[name] = append(byName[name], member)
				members = append(members, member)
			}
		}
	}
	s := &shape{path: path, fields: map[string]*shape{}, each: shapeOfData(path+"[_]", members...)}
	// A shape for each field would multiply at each level, so below the third level all fields share one.
	for name, values := range byName {
		if pathDepth(path) < 3 {
			s.fields[name] = shapeOfData(path+"."+name, values...)
		} else {
			s.fields[name] = s.each
		}
	}
	return s
}

func pathDepth(path string) (n int) {
	for _, r := range path {
		if r == '.' || r == '[' {
			n++
		}
	}
	return n - 1 // data.user is the top
}
