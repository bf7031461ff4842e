package cluster

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Value is a setting's typed value. The zero Value is no value.
type Value struct{ v any }

// ValueOf wraps one of the types that Kafka's settings have.
func ValueOf[T bool | int64 | float64 | string | []string](v T) Value { return Value{v} }

// Any returns the bool, int64, float64, string or []string within, or nil.
func (v Value) Any() any { return v.v }

// IsZero reports whether there is no value.
func (v Value) IsZero() bool { return v.v == nil }

// Int returns the value if it is an integer.
func (v Value) Int() (int64, bool) {
	n, ok := v.v.(int64)
	return n, ok
}

// Bool returns the value if it is a boolean.
func (v Value) Bool() (value, ok bool) {
	value, ok = v.v.(bool)
	return value, ok
}

// List returns the value if it is a list, else nil.
func (v Value) List() []string {
	list, _ := v.v.([]string)
	return list
}

// Equal reports whether two values would be written the same way.
func (v Value) Equal(other Value) bool {
	return v.IsZero() == other.IsZero() && v.String() == other.String()
}

// String returns the value as it would be written in a properties file.
func (v Value) String() string {
	switch x := v.v.(type) {
	case nil:
		return ""
	case string:
		return x
	case int64:
		return strconv.FormatInt(x, 10)
	case []string:
		return strings.Join(x, ",")
	default:
		return fmt.Sprint(x)
	}
}

// MarshalJSON writes the bare value.
func (v Value) MarshalJSON() ([]byte, error) { return json.Marshal(v.v) }

// UnmarshalJSON reads a bare value. Integers stay exact, however large.
func (v *Value) UnmarshalJSON(data []byte) error {
	if n, err := strconv.ParseInt(string(data), 10, 64); err == nil {
		v.v = n
		return nil
	}
	if bytes.HasPrefix(data, []byte("[")) {
		var list []string
		err := json.Unmarshal(data, &list)
		v.v = list
		return err
	}
	if bytes.HasPrefix(data, []byte("{")) {
		return errors.New("a setting's value cannot be an object")
	}
	return json.Unmarshal(data, &v.v)
}
