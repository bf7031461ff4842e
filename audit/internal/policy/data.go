package policy

import (
	"encoding/json"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/kafvet/kafvet/internal/config"
	"github.com/kafvet/kafvet/internal/textfile"
)

// readData merges the user's YAML and JSON files into the value of data.user.
func readData(paths []string) (any, error) {
	var all any = map[string]any{}
	seen := map[string]bool{}
	for _, path := range paths {
		if path = textfile.DisplayPath(path); seen[path] {
			continue
		}
		root, err := config.ReadYAML(path)
		if err != nil {
			return nil, err
		}
		if root == nil {
			return nil, fmt.Errorf("%s: the data file is empty", path)
		}
		if len(seen) == 0 {
			all = jsonValue(root)
		} else if clash := merge(all, jsonValue(root), "data.user"); clash != "" {
			return nil, fmt.Errorf("%s: an earlier data file already sets %s", path, clash)
		}
		seen[path] = true
	}
	return all, nil
}

// merge merges one object into another. If both have a value at some path, it returns that path.
func merge(into, from any, path string) (clash string) {
	target, isObject := into.(map[string]any)
	source, alsoObject := from.(map[string]any)
	if !isObject || !alsoObject {
		return path
	}
	for key, value := range source {
		if _, taken := target[key]; !taken {
			target[key] = value
			continue
		}
		inner := merge(target[key], value, path+"."+key)
		if inner != "" && (clash == "" || inner < clash) {
			clash = inner
		}
	}
	return clash
}

// jsonValue converts a node of a valid YAML file to a JSON value. Keys and dates stay as they were written.
func jsonValue(node *yaml.Node) any {
	switch node.Kind {
	case yaml.AliasNode:
		return jsonValue(node.Alias)
	case yaml.SequenceNode:
		list := make([]any, len(node.Content))
		for i, item := range node.Content {
			list[i] = jsonValue(item)
		}
		return list
	case yaml.MappingNode:
		var members map[string]yaml.Node
		// Decode applies merge keys. It fails only on a key that is not a scalar, which JSON cannot hold.
		_ = node.Decode(&members)
		object := make(map[string]any, len(members))
		for key, member := range members {
			object[key] = jsonValue(&member)
		}
		return object
	}
	var value any
	if node.Decode(&value) != nil || node.Tag == "!!timestamp" {
		return node.Value
	}
	if node.Tag != "!!int" && node.Tag != "!!float" {
		return value
	}
	if text, err := json.Marshal(value); err == nil {
		return json.Number(text)
	}
	return node.Value // .inf or .nan
}

// ParseParam returns a configured parameter as JSON, if it has the type of its default.
func ParseParam(node *yaml.Node, defaultValue json.RawMessage) (json.RawMessage, error) {
	value, err := json.Marshal(jsonValue(node))
	if want := jsonKind(defaultValue); err == nil && want != "null" && want != jsonKind(value) {
		err = fmt.Errorf("must be %s, as its default %s is", want, defaultValue)
	}
	return value, err
}

func jsonKind(value []byte) string {
	switch value[0] {
	case '"':
		return "text"
	case '[':
		return "a list"
	case '{':
		return "a mapping"
	case 't', 'f':
		return "true or false"
	case 'n':
		return "null"
	}
	return "a number"
}
