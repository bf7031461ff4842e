package terraform

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// decoder reads valid JSON into nodes.
type decoder struct {
	*json.Decoder
	data   []byte
	at     place
	offset int64
}

// decodeJSON returns the value in data, and false if data is not valid JSON.
func decodeJSON(file string, data []byte) (*node, bool) {
	if !json.Valid(data) {
		return nil, false
	}
	return newDecoder(file, data).node(), true
}

func newDecoder(file string, data []byte) *decoder {
	d := &decoder{Decoder: json.NewDecoder(bytes.NewReader(data)), data: data, at: place{file, 1}}
	d.UseNumber()
	return d
}

func (d *decoder) next() json.Token {
	token, _ := d.Token()
	d.at.line += bytes.Count(d.data[d.offset:d.InputOffset()], []byte("\n"))
	d.offset = d.InputOffset()
	return token
}

func (d *decoder) node() *node {
	token := d.next()
	n := &node{place: d.at}
	switch token := token.(type) {
	case nil:
		return nil
	case string:
		n.text = token
	case bool:
		n.text = strconv.FormatBool(token)
	case json.Number:
		n.text = token.String()
		if strings.ContainsAny(n.text, ".eE") { // Terraform spells 3.0 as 3, and 1e3 as 1000
			if v, err := cty.ParseNumberVal(n.text); err == nil {
				n.text, _ = asString(v)
			}
		}
	case json.Delim:
		if token == '{' {
			n.fields = map[string]*node{}
		}
		for d.More() {
			if token == '{' {
				key, _ := d.next().(string)
				n.fields[key] = d.node()
			} else {
				n.list = append(n.list, d.node())
			}
		}
		d.next()
	}
	return n
}

// decoded parses a string as JSON, and returns the value with the place of each part.
func (n *node) decoded() *node {
	if n == nil {
		return nil
	}
	call, isCall := n.source.expr.(*hclsyntax.FunctionCallExpr)
	if isCall && call.Name == "jsonencode" && len(call.Args) == 1 {
		return n.source.sub(call.Args[0]).node()
	}
	if n.reason != "" {
		return n
	}
	if n.text == "" {
		return nil
	}
	value, ok := decodeJSON(n.file, []byte(n.text))
	if !ok {
		return &node{place: n.place, unknownCause: unknownCause{reason: "it is not valid JSON"}}
	}
	var lines []textLine
	if n.source.expr != nil {
		lines = n.source.textNode().lines
	}
	value.walk(func(part *node) {
		if part.line <= len(lines) {
			part.place = lines[part.line-1].place
		} else {
			part.place = n.place
		}
	})
	return value
}
