package cluster

import (
	"encoding/json"
	"math"
	"testing"
)

func TestValueForms(t *testing.T) {
	for _, c := range []struct {
		value      Value
		json, text string
	}{
		{Value{}, `null`, ""},
		{ValueOf(false), `false`, "false"},
		{ValueOf[int64](-1), `-1`, "-1"},
		{ValueOf[int64](math.MaxInt64), `9223372036854775807`, "9223372036854775807"},
		{ValueOf(0.25), `0.25`, "0.25"},
		{ValueOf("3"), `"3"`, "3"},
		{ValueOf(""), `""`, ""},
		{ValueOf([]string{}), `[]`, ""},
		{ValueOf([]string{"compact", "delete"}), `["compact","delete"]`, "compact,delete"},
	} {
		t.Run(c.json, func(t *testing.T) {
			written, err := json.Marshal(c.value)
			wantEqual(t, err, nil)
			wantEqual(t, string(written), c.json)
			var read Value
			wantEqual(t, json.Unmarshal(written, &read), nil)
			wantEqual(t, read, c.value)
			wantEqual(t, read.String(), c.text)
		})
	}
}

func TestValueRejectsUnsupportedJSON(t *testing.T) {
	for _, text := range []string{`{"a": 1}`, `[1]`, `[["a"]]`} {
		if err := json.Unmarshal([]byte(text), new(Value)); err == nil {
			t.Errorf("%s was read", text)
		}
	}
}

func TestValueEqual(t *testing.T) {
	for _, c := range []struct {
		a, b Value
		want bool
	}{
		{ValueOf[int64](1), ValueOf(1.0), true},
		{ValueOf("a,b"), ValueOf([]string{"a", "b"}), true},
		{ValueOf([]string{"b", "a"}), ValueOf([]string{"a", "b"}), false},
		{ValueOf(""), Value{}, false},
		{Value{}, Value{}, true},
	} {
		if c.a.Equal(c.b) != c.want || c.b.Equal(c.a) != c.want {
			t.Errorf("%#v equals %#v: %v", c.a, c.b, !c.want)
		}
	}
}

func TestValueIsNotConverted(t *testing.T) {
	_, isInt := ValueOf("1").Int()
	_, isBool := ValueOf("true").Bool()
	if list := ValueOf("a,b").List(); isInt || isBool || list != nil {
		t.Errorf("a string was taken for an integer (%v), a boolean (%v) or a list (%q)", isInt, isBool, list)
	}
}
