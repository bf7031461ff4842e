package cpansible

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/inventory"
)

// variableFile is an inventory, or a file of group_vars or host_vars.
type variableFile struct {
	text []byte
	// names holds the file's variables by line, and judged the names of those that a node was read from.
	names  map[int][]string
	judged map[string]bool
}

func newVariableFile(text []byte) *variableFile {
	return &variableFile{text: text, names: map[int][]string{}, judged: map[string]bool{}}
}

// loadLayers reads the files for a name such as group_vars/all.
func (r *reader) loadLayers(name string) []inventory.Layer {
	layers, loaded := r.layers[name]
	if loaded {
		return layers
	}
	for _, path := range inventory.Files(r.tree, name) {
		file, err := r.tree.ReadFile(path)
		if err != nil {
			r.addError(textfile.ReadError(err))
			continue
		}
		layer := inventory.Layer{File: path}
		if !inventory.IsEncrypted(file.Text) {
			if layer.Node, err = inventory.Parse(file); err != nil {
				r.addError(err)
				continue
			}
		}
		r.files[path] = newVariableFile(file.Text)
		layers = append(layers, layer)
	}
	r.layers[name] = layers
	return layers
}

// recordUse records the files that a host's node was read from, and which of their variables it used.
func (r *reader) recordUse(inventoryPath string, h host) {
	for _, layer := range h.layers {
		use, file := format.Use{File: layer.File, For: inventoryPath}, r.files[layer.File]
		if layer.File != inventoryPath && !slices.Contains(r.result.Used, use) {
			r.result.Used = append(r.result.Used, use)
		}
		for _, member := range layer.Members() {
			if !slices.Contains(file.names[member.Line], member.Key) {
				file.names[member.Line] = append(file.names[member.Line], member.Key)
			}
		}
		for _, name := range h.engine.Used {
			file.judged[name] = true
		}
	}
}

// nodeVariable matches the variables from which the collection writes a node's other settings.
var nodeVariable = regexp.MustCompile(`^(kafka_(broker|controller)(_|$)|ssl_|sasl_|rbac_|kraft_|` +
	`zookeeper_(ssl|sasl|chroot)|default_internal_replication)`)

// leaveUnusedVariables reports as unread each file with variables that configure Kafka but were not judged.
func (r *reader) leaveUnusedVariables() {
	for _, path := range slices.Sorted(maps.Keys(r.files)) {
		file := r.files[path]
		isUsed := slices.ContainsFunc(r.result.Used, func(use format.Use) bool { return use.File == path })
		switch rest, first := file.unjudgedText(); {
		case isUsed && inventory.IsEncrypted(file.text):
			r.result.Unread = append(r.result.Unread, format.Unread{
				File: path, Line: 1, Text: file.text,
				Reason: "ansible-vault has encrypted these variables of a Kafka node; " +
					"check the running cluster with -b",
			})
		case first > 0:
			r.result.Unread = append(r.result.Unread, format.Unread{
				File: path, Line: first, Text: rest,
				Reason: "of cp-ansible's variables only the custom properties are judged; " +
					"check the running cluster with -b",
			})
		case len(bytes.TrimSpace(rest)) > 0:
			r.result.AddUnreadRest(path, rest)
		}
	}
}

// unjudgedText returns the file with every line blanked, except those of the variables that were not judged. It also
// returns the line of the first such variable that configures a node, or 0.
func (f *variableFile) unjudgedText() (rest []byte, first int) {
	copyIndent := -1 // the indent of the variable that is being copied, or -1 if none is
	for i, line := range textfile.Lines(f.text) {
		content := strings.TrimLeft(line, " ")
		indent := len(line) - len(content)
		hasContent := content != "" && content[0] != '#'
		if hasContent && (indent < copyIndent || indent == copyIndent && content[0] != '-') {
			copyIndent = -1
		}
		for _, name := range f.names[i+1] {
			if f.judged[name] || strings.HasPrefix(name, "ansible_") {
				continue
			}
			copyIndent = indent
			if first == 0 && nodeVariable.MatchString(name) {
				first = i + 1
			}
		}
		if copyIndent >= 0 {
			rest = append(rest, line...)
		}
		rest = append(rest, '\n')
	}
	return rest, first
}
